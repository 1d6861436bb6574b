"""Guessing the code page of text that is not Unicode."""

import charset_normalizer

CODE_PAGES = {"cp1252": "Western European", "cp1251": "Cyrillic"}


def guess_code_page(content: bytes) -> str | None:
    best = charset_normalizer.from_bytes(content, cp_isolation=list(CODE_PAGES)).best()
    return best.encoding if best else None
