"""What became of each trace."""

from dataclasses import dataclass


@dataclass(slots=True)
class Counts:
    """Each trace is counted once, when its fate is known."""

    scored: int = 0
    # Left out by `sample_rate`.
    sampled_out: int = 0
    # With no input, output or conversation, such as a health check.
    skipped: int = 0
    # Lost to a full queue, a size limit or shutdown.
    dropped: int = 0
    # Its spans could not be read, or the run raised. The cause is logged.
    failed: int = 0
