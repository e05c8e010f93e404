"""Run the user's app on each row of a table."""

from composite_widget.sources.generation.generation import Generation, generate

__all__ = ["Generation", "generate"]
