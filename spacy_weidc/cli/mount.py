"""Importing this adds `python -m spacy weidc`; spaCy does so through an entry point."""

from spacy.cli import app as spacy_app

from . import app

spacy_app.add_typer(app, name="weidc")
