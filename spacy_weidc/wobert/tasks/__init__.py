"""The tasks on which the source compares character BERT with WoBERT."""
