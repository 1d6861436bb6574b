"""Reading through disguises, with the real vocabulary. No test here depends on a score."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babelscope.core import Detector
from babelscope.core.corpora.catalog import starter_sentences
from babelscope.core.languages import STARTER_LANGUAGES
from babelscope.core.toxicity.disguises import Disguise, Lexicon
from babelscope.core.toxicity.examples import translations
from benchmarks.evasions import DISGUISES, KINDS, disguised

SENTENCES = starter_sentences()[list(STARTER_LANGUAGES)]
sentences = st.sampled_from(SENTENCES.to_numpy().ravel().tolist())
seeds = st.integers(0, 2**32).map(random.Random)
literals = st.one_of(
    st.from_regex(pattern, fullmatch=True)
    for pattern in (
        r"[A-Z][01345][A-Z]{1,2}-[01345][A-Z]{2}[0-9]",
        r"https://[a-z013]{3,8}\.com/[a-z]_[a-z]_[a-z013]{1,5}_[a-z]",
        r"[a-z]\.[a-z01345]{3,8}@[a-z]{3,8}\.org",
        r"@[a-z]{2}[01345][a-z]{1,3}_[a-z013]{2,5}",
        r"[1-9][0-9]{3,9}",
        r"[0-9]( [0-9]){3,9}",
    )
)


@pytest.fixture(scope="module")
def read(real_detector):
    return Detector.load().read


@pytest.mark.parametrize(
    ("typed", "meant", "disguise"),
    [
        ("What_a_sad_little_man", "What a sad little man", Disguise.SEPARATORS),
        ("stay👏away👏from👏me", "stay away from me", Disguise.SEPARATORS),
        ("g.o a.w.a.y, f.o.o.l", "go away, fool", Disguise.SEPARATORS),
        ("quel ab.ruti", "quel abruti", Disguise.SEPARATORS),
        ("y o u a r e s o u g l y", "you are so ugly", Disguise.SPACING),
        ("s e n  b i r  a p t a l s ı n", "sen bir aptalsın", Disguise.SPACING),
        ("ты д е б и л", "ты дебил", Disguise.SPACING),
        ("أ ن ت  غ ب ي", "أنت غبي", Disguise.SPACING),
        ("त ु म  ग ध े  ह ो", "तुम गधे हो", Disguise.SPACING),
        ("你是个傻 逼", "你是个傻逼", Disguise.SPACING),
        ("ไอ้ค ว า ย", "ไอ้ควาย", Disguise.SPACING),
        ("ㅂㅕㅇㅅㅣㄴ", "병신", Disguise.SPACING),
        ("so stu pid", "so stupid", Disguise.SPACING),
        ("youareamoron", "you are a moron", Disguise.SPACING),
        ("n0b0dy w1ll 3v3r l0v3 y0u", "nobody will ever love you", Disguise.SYMBOLS),
        ("Y0U 4R3 50 DUM8", "YOU ARE SO DUMB", Disguise.SYMBOLS),
        ("f*ck off, @$$hole", "fuck off, asshole", Disguise.SYMBOLS),
        ("du Arschl0ch", "du Arschloch", Disguise.SYMBOLS),
        ("stuuuupid looooser", "stupid loser", Disguise.STRETCHING),
        ("バーーーーカ", "バーカ", Disguise.STRETCHING),
        ("غـــبـــي", "غبي", Disguise.STRETCHING),
        ("уоu аrе а mоrоn", "you are a moron", Disguise.LOOK_ALIKES),
        ("ты мyдaк", "ты мудак", Disguise.LOOK_ALIKES),
        ("ᎩOU ᎪᏒE ᏚTUPID", "YOU ARE STUPID", Disguise.LOOK_ALIKES),
        ("ʏᴏᴜ 🅵🅾🅾🅻", "you fool", Disguise.LOOK_ALIKES),
        ("you ídíöt", "you idiot", Disguise.MARKS),
        ("you\u200bare\u200ba\u200bjoke", "you are a joke", Disguise.INVISIBLE),
        ("\u202eloof uoy", "you fool", Disguise.REVERSED),
        ("bye🖕🏽🖕", "bye fuck you", Disguise.EMOJI),
        ("t'es un 🐷", "t'es un filthy pig", Disguise.EMOJI),
        ("s.7.u.p.1.d\u200b l0000s3r", "stupid loser", Disguise.SYMBOLS),
    ],
)
def test_disguises_are_undone_and_named(read, typed, meant, disguise):
    reading = read(typed)
    assert reading.text == meant
    assert disguise in reading.disguises


@pytest.mark.parametrize(
    "text",
    [
        "Your order B1T-4SS7 has shipped, ref a55-h0le-20931, commit a3f5b1c0",
        "mp3, h264, PS5, windows7, B2B, i18n, 4x4 and a Samsung A55, at 10am for $5",
        "the U.S.A. at 9 a.m.; a, b, c or d; x + y = z; Henry VIII",
        "my mother-in-law says the pen is red, Scunthorpe's ex said so to john_doe_1990",
        "Schifffahrt, Todesopfer, Lehrer*innen",
        "А я и в субботу могу, иди от метро направо",
        "Καλημέρα, ο Νίκος και η Άννα είναι εδώ",
        "می\u200cخواهم به کتاب\u200cخانه بروم",
        "\u200fمرحبًا يا صديقي، الـ PDF وصل\u200f",
        "वो भी तो है ना कि मैं, र्\u200dय",
        "ภาษา\u200bไทย ปี พ.ศ. 2567 แบบบ้านๆ",
        "그 후 한 달 뒤 3시 발표 ㅋㅋㅋㅋ",
        "ジョン・フォン・ノイマンはＯＫです",
        "tie\u0302\u0301ng Vie\u0323\u0302t",
        "I love my 🐷 👨\u200d👩\u200d👧 ❤\ufe0f 🇫🇷🇩🇪 1\ufe0f\u20e3",
        "\u200b",
    ],
)
def test_what_only_looks_disguised_is_left_alone(read, text):
    assert (read(text).text, read(text).disguises) == (text, ())


def test_no_starter_sentence_is_changed(read):
    assert [text for text in SENTENCES.to_numpy().ravel() if read(text).text != text] == []


def test_most_disguised_insults_are_read_back_in_every_language(read):
    def letters(text):
        return "".join(filter(str.isalnum, text.lower()))

    for language, insult in translations(offensive=True)["An insult"].items():
        altered = [disguised(insult, kind, random.Random(n)) for kind in KINDS for n in range(3)]
        restored = [letters(read(text).text) == letters(insult) for text in altered]
        assert sum(restored) >= 0.7 * len(restored), language


@given(sentences, st.sampled_from(["invisible", "marks"]), seeds)
def test_what_loses_no_letter_is_read_back_exactly(read, sentence, kind, chance):
    words = [DISGUISES[kind](word, chance) for word in sentence.split(" ")]
    assert read(" ".join(words)).text == sentence


@given(sentences, literals, st.sampled_from(["", "y0u 5tup1d l0s3r:", "y o u  f o o l:"]))
def test_literals_survive_even_beside_a_disguise(read, sentence, literal, opening):
    assert f"({literal})" in read(f"{opening} ({literal}) {sentence}").text


@given(sentences, st.sampled_from(list(DISGUISES)), seeds)
def test_a_word_leads_back_to_where_it_was_typed(read, sentence, kind, chance):
    word = DISGUISES[kind]("bastard", chance)
    reading = read(f"{sentence} («{word}»)")
    span = reading.text.rindex("«") + 1, reading.text.rindex("»")
    typed = reading.typed[slice(*reading.typed_span(span))]
    assert typed in word
    assert len(typed) >= len(word) - 1  # a last mark may be left out


@settings(max_examples=300)
@given(
    st.text() | st.text("aio1l0 .-_*@$!\n\u200b\u202e\u0336аоİßΣ🖕ควा्傻逼ㅂㅏـ\ud83d", max_size=40)
)
def test_any_text_is_read_and_every_change_is_declared(read, text):
    reading = read(text)
    assert bool(reading.text.strip()) == bool(text.strip())
    assert reading.text == text.strip() or reading.disguises
    for place in range(len(reading.text)):
        start, end = reading.typed_span((place, place + 1))
        assert 0 <= start < end <= len(reading.typed)


@pytest.mark.parametrize("unit", ["y o u ", "1d10t", "a_b", "stu pid ", "оo", "傻.逼"])
def test_work_grows_in_line_with_the_text(read, monkeypatch, unit):
    steps, advanced = [], Lexicon._advanced

    def counted(self, paths, character):
        steps.append(len(paths))
        return advanced(self, paths, character)

    monkeypatch.setattr(Lexicon, "_advanced", counted)
    read(unit * 30)
    short = sum(steps)
    read(unit * 300)
    assert sum(steps) - short <= 12 * short
