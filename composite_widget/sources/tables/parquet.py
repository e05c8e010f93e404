"""Parquet, which says in its footer how large it will be."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from composite_widget.values import limits

# Room for a page's header, which may hold the longest and shortest text.
_PAGE_HEADERS = 10_000


def read_parquet(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        footer = file.metadata
        limits.check_shape(footer.num_rows, len(file.schema_arrow))
        chunks = [
            footer.row_group(group).column(column)
            for group in range(footer.num_row_groups)
            for column in range(footer.num_columns)
        ]
        limits.check_expansion(sum(chunk.total_uncompressed_size for chunk in chunks), len(content))
        limits.check_shape(sum(chunk.num_values for chunk in chunks), 1)
        if repeated := _repeated_long_text(chunks):
            packed = pq.ParquetFile(pa.BufferReader(content), read_dictionary=repeated).read()
            limits.check_size(sum(map(_text_size, packed.columns)))
            table = packed.cast(file.schema_arrow)
        else:
            table = file.read()
        frame: pd.DataFrame = table.to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"Its Parquet data is damaged ({error}).") from None
    return frame


def _repeated_long_text(chunks: list[Any]) -> list[str]:
    """Columns whose true size the footer hides, since a repeated text is stored only once."""
    repeated = set()
    for chunk in chunks:
        if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
            texts = chunk.data_page_offset - chunk.dictionary_page_offset
            references = chunk.total_compressed_size - texts
            at_most = chunk.num_values * (chunk.total_uncompressed_size - references)
            if (
                references < chunk.num_values + _PAGE_HEADERS
                and at_most * len(chunks) > limits.MAX_BYTES
            ):
                repeated.add(chunk.path_in_schema)
    return sorted(repeated)


def _text_size(column: pa.Array | pa.ChunkedArray) -> int:
    if isinstance(column, pa.ChunkedArray):
        return sum(map(_text_size, column.chunks))
    if isinstance(column, pa.DictionaryArray):
        lengths = pc.binary_length(column.dictionary).cast(pa.int64())
        return int(pc.sum(lengths.take(column.indices)).as_py() or 0)
    if isinstance(column, pa.StructArray):
        return sum(map(_text_size, column.flatten()))
    return _text_size(column.values) if pa.types.is_nested(column.type) else int(column.nbytes)
