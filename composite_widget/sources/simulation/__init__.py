"""A model plays customers against the user's agent."""

from composite_widget.sources.simulation.simulator import Ended, OnTurn, asimulate, simulate

__all__ = ["Ended", "OnTurn", "asimulate", "simulate"]
