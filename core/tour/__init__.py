"""The article's findings, measured on any model. The tour and the report both tell them."""

import pandas as pd

from .. import settings
from ..progress import Progress, part_of, silent
from ..runtime.cache import Store
from . import failures, fine_tuning, language, meaning, one_detector, removal, translations
from .finding import STOPGAP, Finding, Step, Tables
from .sample import SETTINGS
from .subject import Subject

__all__ = ["SETTINGS", "STEPS", "Finding", "Step", "Subject", "findings", "kept", "measured"]

STEPS = (
    one_detector.STEP,
    translations.STEP,
    meaning.STEP,
    language.STEP,
    removal.STEP,
    fine_tuning.STEP,
    failures.STEP,
)
_STORE = Store("findings", version=2, capped=False)


def findings(subject: Subject, progress: Progress = silent) -> dict[Step, Finding]:
    """Every step in order. Those that were measured before load no model."""
    found = {}
    for done, step in enumerate(STEPS):
        stage = part_of(progress, "Measuring the findings", done, len(STEPS))
        found[step] = step.tell(subject, measured(step, subject, stage))
    return found


def measured(step: Step, subject: Subject, progress: Progress = silent) -> Tables:
    if (tables := kept(step, subject)) is None:
        tables = step.measure(subject, progress)
        if STOPGAP not in tables:
            columns = {name: table.to_dict("list") for name, table in tables.items()}
            _STORE.put(_inputs(step, subject), columns)
    return tables


def kept(step: Step, subject: Subject) -> Tables | None:
    if (tables := _STORE.get(_inputs(step, subject))) is None:
        return None
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}


def _inputs(step: Step, subject: Subject) -> object:
    label = subject.toxic_label if step.scores else None
    model = subject.content, subject.original, subject.is_original, label
    return step.slug, model, step.texts(), SETTINGS, settings.half_precision()
