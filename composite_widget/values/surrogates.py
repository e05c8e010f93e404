"""Half of a surrogate pair, as a cut-off emoji leaves, can be neither sent nor stored."""


def encodable(text: str) -> str:
    """`text` with each lone surrogate written as its escape."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
