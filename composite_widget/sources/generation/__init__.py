"""Run the user's app on each row of a table."""

from composite_widget.sources.generation.generation import (
    LIMITS,
    App,
    Generation,
    app_calls,
    generate,
)

__all__ = ["LIMITS", "App", "Generation", "app_calls", "generate"]
