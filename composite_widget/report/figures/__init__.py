"""Matplotlib figures. None uses pyplot or changes rcParams, so any thread may draw one.

They draw the classes of `analysis/`, and know nothing of the views that call them. A `description`
says what a figure shows, for those who cannot see it.
"""

from typing import Literal

Theme = Literal["light", "dark"]
