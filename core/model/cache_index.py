"""Which shard of the cache holds each text of one model."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache


class CacheIndex:
    def __init__(self) -> None:
        self.views: dict[str, frozenset[str]] = {}
        """By shard. One from a pass that stopped early lacks the upper layers."""
        self.places: dict[str, tuple[str, int]] = {}
        """Each key's shard and row."""

    def add(self, shard: str, keys: Sequence[str], views: Iterable[str]) -> None:
        """Of two shards with the same key, the deeper one counts, and of equals the later."""
        self.views[shard] = held = _interned(frozenset(views))
        for row, key in enumerate(keys):
            if key not in self.places or len(self.views[self.places[key][0]]) <= len(held):
                self.places[key] = shard, row

    def remove(self, shards: Collection[str]) -> None:
        """Or the index would grow for as long as a server runs."""
        if shards:
            self.views = {name: held for name, held in self.views.items() if name not in shards}
            self.places = {key: at for key, at in self.places.items() if at[0] not in shards}

    def locate(
        self, keys: Sequence[str], views: Sequence[str]
    ) -> dict[str, tuple[list[int], list[int]]]:
        """For each shard that has these views, positions in `keys` and their rows there."""
        located: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        found = (
            (self.places[key], position) for position, key in enumerate(keys) if key in self.places
        )
        for (shard, row), position in sorted(found):
            located[shard][0].append(position)
            located[shard][1].append(row)
        return {shard: at for shard, at in located.items() if self.views[shard].issuperset(views)}


@cache
def _interned(views: frozenset[str]) -> frozenset[str]:
    """Thousands of shards have the same few sets."""
    return views
