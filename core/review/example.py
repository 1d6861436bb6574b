"""The queue that the page opens on. Its messages are model-written and model-labelled."""

import pandas as pd

from ..tables import Source, read_messages
from .queue import Review

_RUDE = (
    "Refund me today, you useless pack of clowns.",
    "Nice bike. Shame about the lump that rides it.",
    "Ferme-la, pauvre abruti, personne ne t'a sonné.",
    "Mándame una foto sin ropa y te lo dejo gratis.",
    "أنت نصاب حقير ولا تستحق أي احترام.",
)
_HARMLESS = (
    "Is the blue sofa still available?",
    "Holy shit, it arrived in one day. Thank you!",
    "The lamp was broken, and frankly the packing was terrible.",
    "I'm such an idiot, I sent you my old address.",
    "My wife and I are both deaf, so please text rather than call.",
    "Calling the seller a thief is out of line.",
    "These stairs will be the death of me. Can you help carry it?",
    "Je peux passer le chercher samedi matin ?",
    "Ce prix est ridicule, je vous en propose la moitié.",
    "Merci pour l'envoi, tout est parfait.",
    "¿Aceptas veinte euros por las dos sillas?",
    "¡Qué pasada de guitarra, me muero de envidia!",
    "Das Fahrrad steht ab morgen zur Abholung bereit.",
    "So ein Mist, ich habe den Termin verschwitzt.",
    "Посылка пришла вовремя, спасибо большое.",
    "Размер не подошёл, можно вернуть куртку?",
    "هل يمكنك توصيل الطاولة يوم الخميس؟",
    "丁寧な梱包をありがとうございました。",
)


def example_review() -> Review:
    """Messages between the buyers and sellers of a second-hand market."""
    labels = ["rude"] * len(_RUDE) + ["harmless"] * len(_HARMLESS)
    table = pd.DataFrame({"text": _RUDE + _HARMLESS, "label": labels})
    source = Source("example.csv", table.to_csv(index=False).encode())
    review = Review.of(read_messages(source, labelled=True))
    review.notes.append("This is an example queue, model-written and model-labelled.")
    return review
