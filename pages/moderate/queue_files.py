"""Which queue is open, and its export. Reviews live in the session, and so outlast pages."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath

import streamlit as st
from streamlit.errors import StreamlitWidgetAlreadyInstantiatedError

from babelscope.core.errors import BabelscopeError
from babelscope.core.review import stored
from babelscope.core.review.example import example_review
from babelscope.core.review.queue import Review
from babelscope.core.tables import Messages, table_bytes
from babelscope.core.wording import counted
from babelscope.pages.moderate.detector import offensive_toggle, set_threshold
from babelscope.pages.widgets import display, upload
from babelscope.pages.widgets.downloads import download_button

_KEY, _LABEL = "queue", "Your own messages, or an export to resume"
_HELP = f"A table with a column of messages, and labels if you have them. {upload.FORMATS}"


@dataclass
class _Desk:
    example: Review = field(default_factory=example_review)
    reviews: dict[tuple[str, str | None], Review] = field(default_factory=dict)
    """By the file's digest and its column of messages, which an export names itself."""
    read_as: dict[str, str] = field(default_factory=dict)
    """For each review, the fingerprint of the file and columns that it was made from."""
    threshold_to_restore: float | None = None

    def forget(self, key: tuple[str, str | None]) -> None:
        self.reviews.pop(key, None)


def open_review(model: str, threshold: float) -> tuple[Review | None, bool]:
    """The user's file or else the example, and whether its rude messages are to stay hidden."""
    if "queue_desk" not in st.session_state:
        st.session_state["queue_desk"] = _Desk()
    desk: _Desk = st.session_state["queue_desk"]
    review: Review | None = desk.example
    hide_rude = False
    with st.container():
        if (file := upload.uploaded_table(_KEY, _LABEL, _HELP)) is None:
            hide_rude = not offensive_toggle()
        elif file.made("is export", None, lambda: stored.is_export(file.table.frame)):
            review = _resumed(desk, file, model)
        else:
            messages = upload.uploaded_messages(_KEY, _LABEL)
            review = _reviewed(desk, file, messages) if messages else None
    if review:
        display.notes(review.notes)
        _export_buttons(review, model, threshold)
    _put_aside(desk, review, _digest(file) if file else None, model, threshold)
    if desk.threshold_to_restore is not None:
        _restore_threshold(desk, desk.threshold_to_restore)
    return review, hide_rude


def unsaved_decisions() -> int:
    """In the open queue and in those put aside."""
    desk: _Desk = st.session_state["queue_desk"]
    return sum(review.decisions.unsaved for review in (desk.example, *desk.reviews.values()))


def _reviewed(desk: _Desk, file: upload.Upload, messages: Messages) -> Review:
    key = _digest(file), messages.columns.text
    earlier = desk.reviews.get(key)
    if earlier and desk.read_as[earlier.key] == messages.fingerprint:
        return earlier
    review = desk.reviews[key] = Review.of(messages)
    desk.read_as[review.key] = messages.fingerprint
    if earlier:
        review.continue_from(earlier)
    return review


def _resumed(desk: _Desk, file: upload.Upload, model: str) -> Review | None:
    with upload.file_bar(_KEY, file):
        upload.preview(file.table.frame, [])
    key = _digest(file), None
    if key not in desk.reviews:
        try:
            review, stamp = stored.resumed(file.source.name, file.table.frame)
        except BabelscopeError as error:
            display.show_error(error)
            return None
        desk.reviews[key] = review
        note = f"Resumed a review with {counted(review.decisions.count, 'decision')}."
        if stamp.model == model:
            desk.threshold_to_restore = stamp.threshold
        else:
            note += " Another model scored it, so its scores and threshold are not used."
        review.notes += [note, *file.table.notes]
    return desk.reviews[key]


def _digest(file: upload.Upload) -> str:
    return file.made("digest", None, lambda: file.source.digest)


@st.fragment(run_every=0.2)
def _restore_threshold(desk: _Desk, threshold: float) -> None:
    """The slider above is drawn already, so it can move only when this fragment runs alone."""
    with suppress(StreamlitWidgetAlreadyInstantiatedError):
        set_threshold(threshold)
        desk.threshold_to_restore = None
        st.rerun()


def _put_aside(
    desk: _Desk, current: Review | None, digest: str | None, model: str, threshold: float
) -> None:
    """A closed file is forgotten unless it has decisions. Those never exported get a reminder."""
    for key, review in list(desk.reviews.items()):
        if review is current:
            continue
        if review.decisions.unsaved:
            with st.container(border=True):
                name = display.literal(review.name)
                st.markdown(f":material/warning: **{name}** is closed. Open it again to go on.")
                _until_exported(review)
                with st.container(horizontal=True):
                    _download(review, model, threshold, "csv", "Export it")
                    st.button("Discard", f"discard-{review.key}", on_click=desk.forget, args=[key])
        elif key[0] != digest and not review.decisions.count:
            desk.forget(key)


def _export_buttons(review: Review, model: str, threshold: float) -> None:
    with st.container(horizontal=True):
        _download(review, model, threshold, "csv", "Export CSV")
        if review.fits_excel:
            _download(review, model, threshold, "xlsx", "Excel")
    if review.decisions.unsaved:
        _until_exported(review)


@st.fragment(run_every=1)
def _until_exported(review: Review) -> None:
    """A download is made outside any run of the page, so its success has to be watched for."""
    if not (unsaved := review.decisions.unsaved):
        st.rerun()
    st.caption(f"Not yet exported: {counted(unsaved, 'decision')}.")


def _download(review: Review, model: str, threshold: float, format: str, label: str) -> None:
    stem = PurePath(review.name.removesuffix(".gz")).stem.removesuffix("-reviewed")

    def content() -> bytes:
        with review.decisions.saving():
            return table_bytes(stored.exported(review, model, threshold), format)

    download_button(label, content, f"{stem}-reviewed.{format}", key=f"{label}-{review.key}")
