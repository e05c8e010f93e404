"""Table files, as people really save them."""

from composite_widget.sources.tables.table_reader import read_table

__all__ = ["read_table"]
