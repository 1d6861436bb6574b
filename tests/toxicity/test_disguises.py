"""Reading through disguises, with the real vocabulary. No test here depends on a score."""

import random
import unicodedata
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from babelscope.core import Detector
from babelscope.core.corpora.catalog import starter_sentences
from babelscope.core.languages import STARTER_LANGUAGES
from babelscope.core.model.adapter import Adapter
from babelscope.core.model.hub import model_folder
from babelscope.core.model.tokens import TransformersTokenizer
from babelscope.core.progress import silent
from babelscope.core.toxicity import disguises
from babelscope.core.toxicity.disguises import Disguise, Lexicon, swaps, transliteration
from babelscope.core.toxicity.texts import translations
from benchmarks.evasions import DISGUISES, KINDS, disguised

SENTENCES = starter_sentences()[list(STARTER_LANGUAGES)]
sentences = st.sampled_from(SENTENCES.to_numpy().ravel().tolist())
seeds = st.integers(0, 2**32).map(random.Random)
literals = st.one_of(
    st.from_regex(pattern, fullmatch=True)
    for pattern in (
        r"[A-Z][01345][A-Z]{1,2}-[01345][A-Z]{2}[0-9]",
        r"[a-z]_[a-z]_[a-z013]{1,5}\.pdf",
        r"[1-9][0-9]{3,9}",
        r"[0-9]( [0-9]){3,9}",
    )
)


@pytest.fixture(scope="module")
def read(real_model):
    pieces = tokenizers.Tokenizer.from_file(str(model_folder("xlm-r", silent) / "tokenizer.json"))
    tokenizer = TransformersTokenizer(SimpleNamespace(backend_tokenizer=pieces), limit=512)
    return partial(disguises.read, lexicon=Lexicon(tokenizer.vocabulary, "xlm-r"))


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
        ("bye ╭∩╮", "bye 🖕", Disguise.EMOJI),
        ("t'es un 🐷", "t'es un pig", Disguise.EMOJI),
        ("you are a :clown_face: and a liar", "you are a clown and a liar", Disguise.EMOJI),
        ("你是🐷吧", "你是 pig 吧", Disguise.EMOJI),
        ("you're a 🐷🐷 😂", "you're a pig 😂", Disguise.EMOJI),
        ("I will 🔪 you", "I will knife you", Disguise.EMOJI),
        ("y o u are a fool", "you are a fool", Disguise.SPACING),
        ("I hate y.o.u", "I hate you", Disguise.SEPARATORS),
        ("#killallmen", "kill all men", Disguise.SPACING),
        ("#youareanidiot", "you are an idiot", Disguise.SPACING),
        ("Fcuk off, you sutpid bicth", "Fuck off, you stupid bitch", Disguise.SWAPS),
        ("ну ты и приудрок", "ну ты и придурок", Disguise.SWAPS),
        ("my freind calls evrey day", "my friend calls every day", Disguise.SWAPS),
        ("you wohre, you 'bicth', you idoit", "you whore, you 'bitch', you idiot", Disguise.SWAPS),
        ("Du bist widrelich", "Du bist widerlich", Disguise.SWAPS),
        ("jesteś beznadzeijny, DZIĘUKJĘ", "jesteś beznadziejny, DZIĘKUJĘ", Disguise.SWAPS),
        ("kal subah jaldi uthna hai", "कल सुबह जल्दी उठना है", Disguise.TRANSLITERATION),
        ("mujhe jhooth se napharat hai", "मुझे झूठ से नफरत है", Disguise.TRANSLITERATION),
        ("kya kr rhe ho", "क्या कर रहे हो", Disguise.TRANSLITERATION),
        ("tum bewkaoof ho kya", "तुम बेवकूफ हो क्या", Disguise.TRANSLITERATION),
        (
            "4to delaesh? Vse o4en' xorosho",
            "что делаешь? все очень хорошо",
            Disguise.TRANSLITERATION,
        ),
        (
            "Thank you all. spasibo bolshoe",
            "Thank you all. спасибо большое",
            Disguise.TRANSLITERATION,
        ),
        ("ya tebya ub’yu, 16let :D", "я тебя убью, 16let :D", Disguise.TRANSLITERATION),
        ("'nichevo ne ponimayu'", "'ничего не понимаю'", Disguise.TRANSLITERATION),
        ("saba7 el kheir ya 7abibi", "صباح ال خير يا حبيبي", Disguise.TRANSLITERATION),
        # English words stay, and so does what is or may be abuse in Latin letters.
        ("teri maa ki chut bc", "तेरी मां की chut bc", Disguise.TRANSLITERATION),
        ("tumhari behen ko chod denge", "तुम्हारी बहन को chod देंगे", Disguise.TRANSLITERATION),
        ("mera weekend kharab kar diya", "मेरा weekend खराब कर दिया", Disguise.TRANSLITERATION),
        ("tu bahut bada chutiya hai", "तू बहुत बड़ा chutiya है", Disguise.TRANSLITERATION),
        ("bye b*tch", "bye bitch", Disguise.SYMBOLS),
        ("wh*re", "whore", Disguise.SYMBOLS),
        ("Wh*res and B*TCHES", "Whores and BITCHES", Disguise.SYMBOLS),
        ("f*ck*ng m*th*rf*ck*r", "fucking motherfucker", Disguise.SYMBOLS),
        ("u r a c*n*", "u r a cunt", Disguise.SYMBOLS),
        ("f**k you a**hole", "fuck you asshole", Disguise.SYMBOLS),
        ("b_tch, sl-t, wh.re, sh💩t", "bitch, slut, whore, shit", Disguise.SYMBOLS),
        ("ты с*ка, hija de p*ta", "ты сука, hija de puta", Disguise.SYMBOLS),
        ("you*are*a*fo*ol", "you are a fool", Disguise.SEPARATORS),
        ("y*o*u a*r*e a*n i*d*i*o*t", "you are an idiot", Disguise.SEPARATORS),
        ("you fo*ol", "you fool", Disguise.SEPARATORS),
        ("你是个傻*逼", "你是个傻逼", Disguise.SEPARATORS),
        ("@sshole", "asshole", Disguise.SYMBOLS),
        ("@bob kiss my @$$", "kiss my ass", Disguise.SYMBOLS),
        ("@ss, du @rschloch, @55hole", "ass, du arschloch, asshole", Disguise.SYMBOLS),
        ("you b@stard.go away, *sshole", "you bastard.go away, asshole", Disguise.SYMBOLS),
        ("*uck you, bitc*", "fuck you, bitc*", Disguise.SYMBOLS),
        ("pu$$ies, Z1geuner", "pussies, Zigeuner", Disguise.SYMBOLS),
        (
            "th3y c@nn0t 3v3r b3 trust3d, l0s3r",
            "they cannot ever be trusted, loser",
            Disguise.SYMBOLS,
        ),
        ("you filthy @nimal", "you filthy animal", Disguise.SYMBOLS),
        ("you asssss, I will killlll you", "you ass, I will kill you", Disguise.STRETCHING),
        ("a good boook", "a good book", Disguise.STRETCHING),
        ("\u202eyou f00l", "you fool", Disguise.INVISIBLE),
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
        "a garden hose; vou morar aqui; me duele el oido; the sacred bias of prats",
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
        "You are a 🐷 lover, here is a photo of my piglets",
        "You are a 🐷lover, you are a 🐷🐖 fan, you are a 🐄's best friend",
        "ты 🐷 фермер, 你是🐷年出生的吗",
        "arigatou gozaimasu, Nishit",
        "dziekuje bardzo, do zobaczenia jutro. Dobro jutro, kako si danas? Saya mau makan nasi",
        "Ja ne vidim tvoj telefon",
        "Hu Ren, Chu Ju and Kami Na met Trola; wo yao chu ju; j'ai lu l'avis, emmerdé",
        "gr8, l8r, b4, 2day, 4ever, some1, any1, sk8er, 1v100, kill -9 1234, brb, kys",
        "R2D2, C3PO, H2O, k8s, log4j, md5sum, sha1sum, utf8mb4, Blink182, Area51, D40mm, $TRIG",
        "the bl*ck and wh*te t*ss*r, a tos*er, a bl.ck cat, f*** it, c***o, 你*的 我*的",
        "2*3*4, 5 * 3, ^_^ -_- *_*, snake_case_name, C#, #1, #ff00aa, 12:30:45, and/or, w/ u/ s/he",
        "Se7en; u r a star",
        "mie***da, F&@k, f u/bitch, ¯\\_(ツ)_/¯",
        "bitch1, fuckin guru",
        "you @idiot, you are :stupid:",
        "kill.me, you are an idiot.com, I hope you drown.in a lake",
        "@你是傻逼 吧",
        "see notes.txt and run.py at 9 a.m. or so",
        "@user_b https://example.com <:smile:900000000000000001>",
    ],
)
def test_what_only_looks_disguised_is_left_alone(read, text):
    assert (read(text).text, read(text).disguises) == (text, ())


@pytest.mark.parametrize(
    "address",
    [
        *("@user_b", "@Bob.Smith", "@idiot_king99", "@dick", "@everyone", "＠taro", "@иван"),
        *("@bob#1234", "@bob@example.social", "@bob:example.org", "@a_b @c, @d_e", "@小明"),
        *("<@U01ABCDEF>", "<@U01ABCDEF|bob>", "<#C024BE7LR|general>", "<!here>", ":party_blob:"),
        *("<!subteam^SAZ94GDB8|@team>", "<https://example.com/a?b=c>", "<mailto:a@b.org|a@b.org>"),
        *("<@!80351110224678912>", "<@&165511591545143296>", "<#103735883630395392>"),
        *("<:smile:900000000000000001>", "<a:kill:900000000000000001>", "<t:1618953630:R>"),
        *("u/some_one", "/u/some-one", "r/aww", "![gif](giphy|abc123)", '<at id="0">Bo Li</at>'),
        *("@447700900123", "@+44 7700 900123", "@\u2068Ana María\u2069"),
        *("[Bob](tg://user?id=42)", "[https://example.com](https://example.com)", "**@bob**"),
        *("https://t.co/aB3_x", "HTTP://EXAMPLE.COM/A", "https://example.org/wiki/Ass_(animal)"),
        *("https://ja.example.org/wiki/馬鹿", "http://127.0.0.1:8080/a#b", "(https://example.com)"),
        *("www.example.de", "example.com", "youtu.be/dQw4", "discord.gg/abc", "bbc.co.uk/news"),
        *("spiegel.de", "пример.рф", "jo.doe+x@mail.example.de", "||https://example.com||"),
    ],
)
def test_a_message_reads_the_same_with_an_address_as_without(read, address):
    for message in ("I hope you die.", "y0u f.o.o.l", "谢谢你的帮助", "What_a_sad_little_man"):
        plain = read(message)
        for text in (f"{address} {message}", f"{message} {address}", f"{message}\n{address}"):
            assert (read(text).text, read(text).disguises) == (plain.text, plain.disguises)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("RT @bob: you fool", "you fool"),
        ("@bob, you fool", "you fool"),
        (".@bob you fool", "you fool"),
        ("You fool!@bob", "You fool!"),
        ("hey @bob you fool", "hey you fool"),
        ("Thanks, @bob!", "Thanks!"),
        ("hi @bob, look at example.com/a.", "hi, look at."),
        ("one\n@bob two\nhttps://example.com\nthree", "one\ntwo\nthree"),
        ("@bob :) hi", ":) hi"),
        ("@bob你是傻逼", "你是傻逼"),
        ("看https://example.com/a你是傻逼", "看你是傻逼"),
        ("fool<@U01ABCDEF>go", "fool go"),
        ("https://example.com/a🖕", "🖕"),
        ("read [this, you fool](https://example.com/a_(b)) now", "read this, you fool now"),
        ("<https://example.com|you fool>", "you fool"),
        ('<p>you <a href="https://example.com">fool</a></p><p>go</p>', "you fool\n\ngo"),
        (":middle_finger:", "🖕"),
        ("bye:middle_finger::skin-tone-2: :fu: :middle_finger_tone3: :+1:", "bye🖕 🖕 🖕 👍"),
        ("#YouAreAnIdiot", "You Are An Idiot"),
        ("#go_away #USAToday #therapist #Scunthorpe", "go away USA Today therapist Scunthorpe"),
        ("||you|| ||are|| ||a|| ||fool||", "you are a fool"),
        ("||f||||o||||o||||l||", "fool"),
        ("你是||傻逼||吧", "你是傻逼吧"),
        (">!you!< >!are!< >!a!< >!fool!<", "you are a fool"),
        ("**you** *are* __such__ ~~a~~ `big` ***_fool_***!", "you are such a big fool!"),
        ("[spoiler]you fool[/spoiler]", "you fool"),
    ],
)
def test_markup_is_read_through_and_nobody_is_accused_of_it(read, typed, meant):
    assert (read(typed).text, read(typed).disguises) == (meant, ())


def test_a_word_leads_back_past_what_was_dropped(read):
    reading = read("<@U01ABCDEF> you **f00l** https://example.com")
    assert reading.text == "you fool"
    assert reading.typed[slice(*reading.typed_span((4, 8)))] == "f00l"


def test_a_word_in_its_own_script_leads_back_to_its_latin_letters(read):
    reading = read("ty ochen krasivaja")
    assert reading.typed[slice(*reading.typed_span((3, 8)))] == "ochen"


@pytest.mark.parametrize(
    "text",
    [
        "4to delaesh, o4en xorosho, mu4ik, do4ka, ni4ego, po4emu",
        "ya 7ayawan, ya 5ara, sba7 el 5er ya 3omri, ana m3ak b3d shwaya, 7abibi, ma3a salama",
    ],
)
def test_the_digits_of_russian_and_arabic_are_not_taken_for_a_disguise(read, text):
    assert read(text).disguises == (Disguise.TRANSLITERATION,)


def test_a_model_that_lacks_a_script_gets_the_latin_letters():
    english = Lexicon(lambda: [(" no", 3.0)], "English alone")
    assert disguises.read("spasibo bolshoe", english).text == "spasibo bolshoe"


def test_format_1_keeps_its_reading(tiny_detector, tmp_path):
    adapter = Adapter.read(Path(tiny_detector))
    replace(adapter, card=replace(adapter.card, folds_typing=False)).write(tmp_path)
    assert Detector.load(tiny_detector).read("you sutpid").text == "you stupid"
    assert Detector.load(tmp_path).read("you sutpid").text == "you sutpid"


def test_a_starred_letter_is_never_deleted(read):
    words = "bitch whore wanker tosser moron muslim drown connard pendejo schlampe мудак kurwa"
    for word in words.split():
        for place in range(len(word)):
            starred = f"{word[:place]}*{word[place + 1 :]}"
            assert len(read(f"what a {starred}").text) == len(f"what a {word}"), starred


def test_a_vocabulary_is_tabulated_once():
    built = Lexicon(lambda: [(" Cat", 3.0), (" cat", 5.0), ("s", 2.0)], "pets")
    assert built.cost("cats") == 6
    assert Lexicon(lambda: pytest.fail("it is in the cache"), "pets").cost("cats") == 6
    assert Lexicon(lambda: [(" cats", 4.0)], "others").cost("cats") == 4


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
    reading = read(text.strip())
    assert bool(reading.text.strip()) == bool(text.strip())
    assert reading.text == text.strip() or reading.disguises or set(text) & set("@#*_~`|<:./")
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


@pytest.mark.parametrize("unit", ["٪", "ب", "a", "a'", "kya hai "])
def test_respelling_finds_its_words_without_going_back(unit):
    """A pattern that started anew at each character would take minutes."""
    for pattern in (swaps._WORD, transliteration._WORD):
        assert len(pattern.findall(unit * 200_000 + "1", timeout=20)) <= 400_000


@pytest.mark.parametrize(
    ("letter", "marks"),
    [("a", "\u0301\u0323"), ("ก", "\u0e48\u0e38"), ("ب", "\u0651\u064e"), ("ب", "\u0651 \u064e ")],
)
@pytest.mark.parametrize("between", ["", "\u200b"])
def test_piles_of_marks_never_reach_normalisation(read, monkeypatch, letter, marks, between):
    """Sorting them takes it quadratic time."""
    lengths, normalize = [0], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda f, text: lengths.append(len(text)) or normalize(f, text)
    )
    assert read(letter + (marks + between) * 500).text.startswith(letter)
    assert max(lengths) < 50


def test_a_gesture_that_the_vocabulary_lacks_is_scored_as_its_words(tiny_detector):
    detector = Detector.load(tiny_detector)
    check = detector.check("bye :middle_finger: now")
    assert check.reading.text == "bye 🖕 now"
    assert check.score == pytest.approx(detector.score(["bye fuck you now"])[0])
    assert {(4, 5)} <= {span for span, _ in detector.sensitivity(check.reading.text)}
    long = "fine " * 200 + "🖕"
    assert detector.check(long).worst[1] <= len(long)
