"""The limits past which a check refuses a cell."""

# The most characters in a cell, by how the check's work grows with its length.
LINEAR = 10_000_000
PARSED = 1_000_000
QUADRATIC = 200_000
SEARCHED = 20_000
# An output that is measured against several answers may come to this many times the limit in all.
REPEATS = 5

# The CPU time that a short cell gets in the child process.
PARSE_SECONDS = 1.0
SQL_SECONDS = 0.4  # With the time to import sqlglot, under a second.
TER_SECONDS = 15.0  # sacrebleu can need 9 s for two answers of 200 to 300 words.
