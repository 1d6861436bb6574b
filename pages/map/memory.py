"""A visitor's recent maps and their figures, so that going back to a layer costs nothing."""

from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from babelscope.core.maps import MapPlan
from babelscope.core.progress import Progress
from babelscope.pages.widgets import jobs

Result = TypeVar("Result")

_MOST_POINTS = 30_000  # a map of the usual size and its figure, at every layer of both poolings
_FEWEST_KEPT = 6


def kept(plan: MapPlan, key: Hashable, make: Callable[[], Result]) -> Result:
    """What `make` gives for this plan and key. None is not kept."""
    recent: LRUCache[Hashable, tuple[int, Any]] = st.session_state.setdefault(
        "map_memory", LRUCache(_MOST_POINTS, getsizeof=itemgetter(0))
    )
    result: Result = recent[plan, key][1] if (plan, key) in recent else make()
    if result is not None:
        points = max(1, plan.samples * len(plan.languages))
        recent[plan, key] = min(points, _MOST_POINTS // _FEWEST_KEPT), result
    return result


def finished(
    name: str, plan: MapPlan, key: Hashable, work: Callable[[Progress], Result]
) -> Result | None:
    """Like `jobs.finished`. Going back to a kept result also ends the job that it replaces."""
    job = plan, key
    if (earlier := st.session_state.get(f"{name}-job", job)) != job:
        jobs.forget(name, earlier)
    st.session_state[f"{name}-job"] = job
    return kept(plan, (name, key), lambda: jobs.finished(name, job, work))
