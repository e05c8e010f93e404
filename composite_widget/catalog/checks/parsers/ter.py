"""The edits of TER, by sacrebleu, whose search for moves can take minutes on long texts."""

from collections.abc import Callable


def edit_counter() -> Callable[[str, str], tuple[int, int]]:
    """A function of an output and its expected text, giving the edits and the expected words."""
    from sacrebleu.metrics.ter import TER

    metric = TER()

    def count(output: str, expected: str) -> tuple[int, int]:
        if output == expected:  # sacrebleu would search all the same.
            return 0, len(expected.split())
        try:
            found = metric.sentence_score(output, [expected])
        except MemoryError:
            raise ValueError("TER's table for these texts is too large. Split them.") from None
        finally:
            metric.tokenizer.__call__.cache_clear()  # It would keep 65,536 texts of any length.
        return int(found.num_edits), int(found.ref_length)

    return count
