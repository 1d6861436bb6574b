"""Parquet files."""

from collections.abc import Iterator

from . import limits
from .records import chunks_of_records
from .source import Source, damaged
from .table import CHUNK_ROWS, Chunks

_BUFFER_BYTES = 2**20  # without one, a whole row group is read at once
_MIN_BATCH_ROWS = 16


def is_parquet(source: Source) -> bool:
    file = source.reader()
    file.seek(max(0, source.size - 4))
    return source.head[:4] == b"PAR1" and (source.extension == "parquet" or file.read() == b"PAR1")


def parquet_chunks(source: Source) -> Chunks:
    return chunks_of_records(source.name, _records(source))


def _records(source: Source) -> Iterator[object]:
    import pyarrow
    import pyarrow.parquet

    name, size = source.name, 0
    try:
        file = pyarrow.parquet.ParquetFile(
            source.reader(), buffer_size=_BUFFER_BYTES, pre_buffer=False
        )
        limits.check_rows(name, file.metadata.num_rows)
        limits.check_columns(name, file.metadata.num_columns)
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        parts = [group.column(at) for group in groups for at in range(group.num_columns)]
        limits.check_cells(name, sum(part.num_values for part in parts))
        sizes = [part.total_uncompressed_size for part in parts]
        limits.check_unpacked_size(name, sum(sizes))
        # Those sizes count a repeated value once. So measure while reading, in batches that stay
        # small even if one value is all of a column's size and fills each of its rows.
        rows = limits.MAX_UNPACKED_BYTES // 10 // max([1, *sizes])
        for batch in file.iter_batches(
            max(_MIN_BATCH_ROWS, min(rows, CHUNK_ROWS)), use_threads=False
        ):
            size += batch.nbytes
            limits.check_unpacked_size(name, size)
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise damaged(name, "Parquet file", error) from error
