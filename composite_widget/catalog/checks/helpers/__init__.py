"""What the checks are built from: column types, scores, tokens, and the longer rules."""
