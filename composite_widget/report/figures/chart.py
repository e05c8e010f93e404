"""A figure laid out in pixels, which knows the rows behind each of its marks.

Layout engines cost more than the drawing itself, so panels are placed by hand.
"""

import io
import threading
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from composite_widget.analysis.selection import Selection
from composite_widget.evals import validation
from composite_widget.report.figures import Theme
from composite_widget.text.phrases import shortened

LINE = 26  # The height of a row of bars.
ABOVE, BELOW = 34, 30  # Room for a panel's title and for its ticks.
FOOT = 22  # Room for the legend.
MARGIN = 14
NARROWEST, WIDEST = 420, 4000

_DRAWING = threading.Lock()  # Figures share matplotlib's caches of fonts and text sizes.
DPI = 96
NORMAL, SMALL = 9, 8  # Font sizes, in points.

_FONT = "DejaVu Sans"  # It comes with matplotlib.
_WIDE_SCRIPT_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_LONGEST = 200
_HINTING = 1.04  # Fitting letters to whole pixels widens them.


@dataclass(frozen=True)
class Palette:
    """Passed and failed are teal and orange, which colour-blind readers can tell apart."""

    background: str
    text: str
    muted: str
    grid: str
    score: str
    passed: str
    failed: str
    undecided: str
    doubtful: str
    track: str  # The unfilled part of a bar.


PALETTES = {
    "light": Palette(
        *("#ffffff", "#1f2328", "#59636e", "#e4e7eb", "#8fb4e8"),
        *("#5fbfae", "#f0a070", "#bcc2cb", "#d9a5d0", "#f1f3f5"),
    ),
    "dark": Palette(
        *("#161719", "#e8eaed", "#a3abb5", "#30343a", "#3f6db3"),
        *("#22806f", "#b85f2b", "#626a75", "#94558a", "#24272b"),
    ),
}


@dataclass(frozen=True, eq=False)
class Region:
    """A clickable mark, in pixels from the top left of a figure `Chart.width` wide."""

    x: float
    y: float
    width: float
    height: float
    selection: Selection
    count: int


class Chart(Figure):
    """A matplotlib Figure that displays itself in a notebook, with or without pyplot."""

    def __init__(self, theme: Theme, width: int, height: float, description: str) -> None:
        validation.one_of(theme, PALETTES, "theme")
        self.palette = PALETTES[theme]
        self.width = int(min(max(validation.positive_number(width, "width"), NARROWEST), WIDEST))
        self.height = round(height)
        self.description = description  # For those who cannot see it.
        self.regions: list[Region] = []
        size = (self.width / DPI, self.height / DPI)
        super().__init__(size, DPI, facecolor=self.palette.background)
        self.set_layout_engine("none")
        FigureCanvasAgg(self)

    def lettering(self, **changes: Any) -> dict[str, Any]:
        """Keyword arguments for matplotlib text: the theme's font, with no math typesetting."""
        plain = {"parse_math": False, "usetex": False, "fontfamily": font_families()}
        return plain | {"fontsize": NORMAL, "color": self.palette.text} | changes

    def panel(self, x: float, y: float, width: float, height: float, title: str = "") -> Axes:
        """Axes with no ticks yet, whose top left corner is at `x`, `y`."""
        across, down = self.width, self.height
        box = (x / across, 1 - (y + height) / down, width / across, height / down)
        axes = self.add_axes(box, frameon=False, xticks=[], yticks=[])
        axes.tick_params(length=0, pad=5)
        axes.grid(False)
        axes.set_axisbelow(True)
        title = fitted(title, (self.width - x - MARGIN) / 1.15)  # Bold letters are wider.
        # With its `y` given, a title does not measure every tick to find its place.
        axes.set_title(title, loc="left", y=1, pad=8, **self.lettering(fontweight="bold"))
        for axis, corner in ((axes.xaxis, (0.5, -0.2)), (axes.yaxis, (-0.2, 0.5))):
            axis.set_label_coords(*corner)
        return axes

    def scale(self, axes: Axes, along: str, ticks: Sequence[float], labels: Sequence[str]) -> None:
        """Put labelled ticks and grid lines along the "x" or the "y" axis."""
        axis = axes.xaxis if along == "x" else axes.yaxis
        axis.set_ticks(ticks, labels, **self.lettering(color=self.palette.muted, fontsize=SMALL))
        axis.grid(True, color=self.palette.grid, linewidth=0.8, linestyle="-")

    def set_apart_first_line(self) -> None:
        """Rule off the composite's line from its children's."""
        for axes in self.axes:
            axes.axhline(0.5, color=self.palette.muted, linewidth=0.6)

    def mark(
        self,
        axes: Axes,
        across: tuple[float, float],
        down: tuple[float, float],
        selection: Selection,
        count: float,
    ) -> None:
        """Make a box, in data units, clickable to select rows. Set the axes' limits first."""
        if count:
            corners = axes.transData.transform(list(zip(across, down, strict=True)))
            (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
            box = map(float, (left, self.height - top, right - left, top - bottom))
            x, y, width, height = box
            self.regions.append(Region(x, y, width, height, selection, int(count)))

    def png(self, scale: float = 2) -> bytes:
        """An image with `scale` device pixels to each pixel of the layout."""
        output = io.BytesIO()
        with _DRAWING:
            own_dpi = self.dpi
            self.set_dpi(DPI * scale)
            try:
                # Not savefig, which rcParams can make crop the image and so move the regions.
                canvas: Any = FigureCanvasAgg(self)
                canvas.print_png(output, pil_kwargs={"compress_level": 3})
            finally:
                self.set_dpi(own_dpi)
        return output.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png(), {"width": round(self.get_figwidth() * DPI)}

    def __getstate__(self) -> dict[str, Any]:
        # Regions hold functions, which cannot be pickled.
        state: Any = super().__getstate__()
        return {**state, "regions": []}


@cache
def font_families() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [_FONT, *[name for name in _WIDE_SCRIPT_FONTS if name in installed][:1]]


@lru_cache(maxsize=4096)
def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.1
    font = font_manager.get_font(font_manager.findfont(_FONT))
    if not font.get_char_index(ord(character)):
        return 1.1
    font.set_size(100, 72)
    return float(font.load_char(ord(character)).linearHoriAdvance) / 65536 / 100


def text_width(text: str, size: float = NORMAL) -> float:
    """The width of `text` in pixels, worked out without drawing it."""
    return sum(map(_ems, shortened(text, _LONGEST))) * size * DPI / 72 * _HINTING


def fitted(text: str, room: float, size: float = NORMAL) -> str:
    """`text` on one line, shortened until it fits in `room` pixels."""
    length = min(len(text), _LONGEST)
    while length > 4 and (width := text_width(shortened(text, length), size)) > room:
        length = min(length - 1, int(length * room / width) + 1)
    return shortened(text, max(length, 4))
