"""The most characters that a cell may hold, by how a check's work grows with its length,
and the most CPU time that a parser gets for a short cell."""

LINEAR = 10_000_000
PARSED = 1_000_000
QUADRATIC = 200_000
SEARCHED = 20_000
# An output is measured against each of its answers, up to this many times the limit in all.
REPEATS = 5

PARSE_SECONDS = 1.0
SQL_SECONDS = 0.4  # With the time to import sqlglot, under a second.
