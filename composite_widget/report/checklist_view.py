"""Which items of the checklists fail most, in words, a table and a figure."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from composite_widget.analysis.checklist_items import ItemCount, ItemFailures, has_checklist
from composite_widget.report.figures import Theme
from composite_widget.report.numbers import percent
from composite_widget.report.provenance_text import provenance
from composite_widget.report.view import MOST_TABLE_ROWS, WIDTH, TextTable, View
from composite_widget.results.record import Record
from composite_widget.text.phrases import count, shortened, whole

if TYPE_CHECKING:
    from composite_widget.report.figures.chart import Chart

_TITLE = "Checklist items that fail most"
_MOST_IN_A_SUMMARY = 10


class ItemFailuresView(ItemFailures, View):
    title = _TITLE

    @property
    def failing(self) -> list[ItemCount]:
        return [item for item in self.items if item.failed]

    @property
    def sentence(self) -> str:
        if not self.failing:
            answered = sum(item.unanswered < item.rows for item in self.items)
            return f"No item is known to fail, of {count(answered, 'item')} with a verdict."
        worst = self.failing[0]
        return (
            f"{whole(len(self.failing))} of {count(len(self.items), 'item')} failed on some row. "
            f"“{shortened(worst.criterion, 120)}” failed most: on {whole(worst.failed)} of "
            f"{count(worst.rows, 'row')}."
        )

    @property
    def notes(self) -> list[str]:
        penalties = ["An item with negative points, a penalty, fails when it is met."]
        return provenance(self.record) + penalties * any(item.is_penalty for item in self.items)

    @property
    def tables(self) -> list[TextTable]:
        return [_table("", self.items, MOST_TABLE_ROWS)] if self.items else []

    @property
    def has_figure(self) -> bool:
        return bool(self.failing)

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        from composite_widget.report.figures.explore_plots import draw_item_failures

        failed = [(_named(item), item.failed) for item in self.failing]
        return draw_item_failures(failed, self.sentence, theme, width)


def failing_items_table(
    record: Record, may_quote: Callable[[str], bool] = lambda column: True
) -> TextTable | None:
    """For a summary. Items from a column are row text, so `may_quote` must allow that column."""
    failing = ItemFailuresView(record).failing if has_checklist(record) else []
    shown = [item for item in failing if item.column is None or may_quote(item.column)]
    return _table(_TITLE, shown, _MOST_IN_A_SUMMARY) if shown else None


def _table(title: str, items: list[ItemCount], most: int) -> TextTable:
    rows = [
        [item.child, _named(item), *map(whole, (item.rows, item.failed)), _rate(item)]
        for item in items[:most]
    ]
    if rest := items[most:]:
        rows.append(["", count(len(rest), "other item"), "", "", ""])
    return TextTable(title, ("Child", "Item", "Rows", "Failed", "Fail rate"), rows, text_columns=2)


def _named(item: ItemCount) -> str:
    return "Penalty: " * item.is_penalty + shortened(" ".join(item.criterion.split()), 160)


def _rate(item: ItemCount) -> str:
    ends = (item.failed / item.rows, (item.failed + item.unanswered) / item.rows)
    return "–".join(dict.fromkeys(map(percent, ends)))
