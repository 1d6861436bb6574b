"""The button that writes the report."""


def report_button(model: str) -> None:
    """Offers the report on this model, named as `Encoder.load` takes it."""
