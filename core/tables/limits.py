"""How much a file may hold. Each limit is checked while reading, before the memory is spent."""

import zipfile

from ..errors import BabelscopeError

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
MAX_NESTING = 32
MAX_CELL_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 10_000_000

_SPLIT = "Split it into smaller files."


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise BabelscopeError(f"{name} is larger than {MAX_BYTES // 10**6} MB. {_SPLIT}")


def check_unpacked_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BabelscopeError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. {_SPLIT}"
        )


def check_members(name: str, members: list[zipfile.ZipInfo]) -> None:
    check_unpacked_size(name, sum(member.file_size for member in members))
    for member in members:
        # zipfile unpacks the other methods without regard to the size that was announced.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BabelscopeError(f"{name} is compressed in an unusual way. Unpack it first.")
        if member.flag_bits & 1:
            raise BabelscopeError(f"{name} is protected by a password. Unpack it first.")


def check_rows(name: str, count: int) -> None:
    if count > MAX_ROWS:
        raise BabelscopeError(f"{name} has more than {MAX_ROWS:,} lines or rows. {_SPLIT}")


def check_columns(name: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise BabelscopeError(
            f"{name} has more than {MAX_COLUMNS:,} columns. Keep those that you need, and clear "
            "any stray cells far from the table."
        )


def check_cells(name: str, count: int) -> None:
    if count > MAX_CELLS:
        raise BabelscopeError(f"{name} has more than {MAX_CELLS:,} cells or values. {_SPLIT}")


def check_nesting(place: str, depth: int) -> None:
    if depth > MAX_NESTING:
        raise too_deep(place)


def too_deep(place: str) -> BabelscopeError:
    return BabelscopeError(
        f"{place} is nested more than {MAX_NESTING} levels deep. Keep the fields that you need."
    )


def check_cell_length(place: str, characters: int) -> None:
    if characters > MAX_CELL_CHARACTERS:
        raise BabelscopeError(
            f"{place} has a text of more than {MAX_CELL_CHARACTERS:,} characters. Shorten it, or "
            "split it over several rows."
        )
