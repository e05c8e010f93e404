"""What a run took."""

from dataclasses import dataclass


@dataclass
class Usage:
    calls: int = 0  # Model calls made for cells, not counting retries.
    retries: int = 0
    cache_hits: int = 0  # Judge cells answered from the reply cache or by an equal row.
    reused: int = 0  # Cells taken from an earlier result.
    calls_saved: int = 0  # Judge cells that `verdict_only` skipped.
    input_tokens: int = 0
    cached_input_tokens: int = 0  # The part of the input that the provider billed as cached.
    output_tokens: int = 0
    tokens_estimated: bool = False  # Some replies reported no usage, so their text was measured.
    cost: float | None = 0.0  # Dollars. None when a model that was called has no known price.
    abandoned: int = 0  # Calls that were sent, and so may be billed, but not waited for.
    still_running: int = 0  # Calls of users' checks that could not be stopped.
    seconds: float = 0.0
