"""The models in memory, up to a cap. Asking what is there does not import torch."""

import threading
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakValueDictionary

from .. import settings
from .names import location_of

if TYPE_CHECKING:
    from .loading import LoadedModel

Stamp = frozenset[tuple[Path, tuple[int, ...]]]


class Edition(NamedTuple):
    """A model as its files now stand, on one device and in one precision."""

    location: str
    device: str
    folder: Path
    stamp: Stamp

    @classmethod
    def of(cls, location: str, device: str, folder: Path) -> "Edition":
        return cls(location, device, folder, stamp_of(folder))


def stamp_of(folder: Path) -> Stamp:
    """Changes whenever one of its files is written to."""
    from . import hub  # slow to import, and needed only once a model is loaded

    files = {*filter(Path.is_file, folder.iterdir()), *hub.pipeline_files(folder)}
    return frozenset((path, hub.stamp(path)) for path in files)


_kept: OrderedDict[Edition, "LoadedModel"] = OrderedDict()
# One that is past the cap lives on while a job uses it, and must not be read a second time.
_alive: WeakValueDictionary[Edition, "LoadedModel"] = WeakValueDictionary()
_lock = threading.RLock()


def is_loaded(name: str) -> bool:
    """Whether loading this model would take no time."""
    location = location_of(name)
    with _lock:
        editions = [edition for edition in _alive if edition.location == location]
    with suppress(OSError):
        return any(each == Edition.of(location, each.device, each.folder) for each in editions)
    return False


def take(edition: Edition) -> "LoadedModel | None":
    with _lock:
        if (model := _alive.get(edition)) is not None:
            keep(edition, model)
        return model


def keep(edition: Edition, model: "LoadedModel") -> None:
    with _lock:
        make_room(edition)
        _kept[edition] = _alive[edition] = model


def make_room(newcomer: Edition) -> None:
    """Lets go of its earlier editions, then of the models that were used longest ago."""
    with _lock:
        for edition in list(_kept):
            if (edition.location, edition.device) == (newcomer.location, newcomer.device):
                del _kept[edition]
        while len(_kept) >= settings.most_loaded_models():
            _kept.popitem(last=False)
