"""Python's garbage collector, which is slow among the many objects that torch imports."""

import gc


def collect_seldom() -> None:
    gc.set_threshold(100_000)


def free_nothing() -> None:
    """At exit the system frees it all at once, where Python would spend most of a second."""
    everything = gc.get_objects()
    everything.append(everything)
    gc.freeze()
