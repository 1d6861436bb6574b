"""How much a file may hold. Sizes and counts are checked before the memory is spent."""

from ..errors import BabelscopeError

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
MAX_NESTING = 32
MAX_CELL_CHARACTERS = 1_000_000

_SPLIT = "Split it into smaller files."


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise BabelscopeError(f"{name} is larger than {MAX_BYTES // 10**6} MB. {_SPLIT}")


def check_unpacked_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BabelscopeError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. {_SPLIT}"
        )


def check_shape(name: str, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    if rows > MAX_ROWS:
        raise BabelscopeError(f"{name} has more than {MAX_ROWS:,} lines or rows. {_SPLIT}")
    if columns > MAX_COLUMNS:
        raise BabelscopeError(
            f"{name} has more than {MAX_COLUMNS:,} columns. Keep those that you need, and clear "
            "any stray cells far from the table."
        )
    if max(cells, rows * columns) > MAX_CELLS:
        raise BabelscopeError(f"{name} has more than {MAX_CELLS:,} cells or values. {_SPLIT}")


def too_deep(name: str) -> BabelscopeError:
    return BabelscopeError(
        f"{name} is nested more than {MAX_NESTING} levels deep. Keep the fields that you need."
    )


def too_long(name: str, row: int) -> BabelscopeError:
    return BabelscopeError(
        f"Data row {row:,} of {name} has a text of more than {MAX_CELL_CHARACTERS:,} characters. "
        "Shorten it, or split it over several rows."
    )
