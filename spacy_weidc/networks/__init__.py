"""The torch modules. Nothing here imports spaCy."""
