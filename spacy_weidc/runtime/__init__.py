"""Running a saved tagger, without spaCy."""
