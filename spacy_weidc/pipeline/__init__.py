"""The spaCy tokenizer and pipelines built around it."""
