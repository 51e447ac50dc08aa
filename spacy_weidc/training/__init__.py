"""Training, labelling and export. Nothing here imports spaCy."""
