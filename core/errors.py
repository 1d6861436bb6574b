"""Failures that a user can mend."""


class BabelscopeError(Exception):
    """Its message is one line that names the cause and the fix, and is shown as it stands."""


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote inside one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".")[:200] if lines else type(error).__name__
