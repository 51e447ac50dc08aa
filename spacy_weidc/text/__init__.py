"""Characters, tags, corpora and scores. Needs only numpy."""
