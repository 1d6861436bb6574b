"""Fetching the recipe's files, from model-written files in their publishers' shapes."""

import hashlib
import io
import json
import re
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

from babelscope.core.errors import BabelscopeError
from babelscope.core.progress import silent
from babelscope.core.training import sources
from babelscope.core.training.recipe import SHIPPED_RECIPE, Recipe

RUDE, KIND, OTHER = "you soggy turnip", "what a tidy garden", "the tram is late"
SECRET = "Only ever a test."
PUBLISHED = sources.publications()
SIX = "toxic,severe_toxic,obscene,threat,insult,identity_hate"
BOTH, CHAT = {RUDE: 1, KIND: 0}, {KIND: 0}


def lines(*rows):
    return "".join(f"{row}\r\n" for row in rows).encode()


def table(header, rude, kind, *more):
    return lines(header, rude.format(RUDE), kind.format(KIND), *more)


def workbook():
    rows = {"Id": [1, 2], "Comment": [RUDE, KIND], "Majority_Label": ["Offensive", "Non-Offensive"]}
    pd.DataFrame(rows).to_excel(content := io.BytesIO(), index=False)
    return content.getvalue()


def told_splits():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("1annotator/ptbr_validation_1annotator.csv", f"text,toxic\n{KIND},0\n")
        archive.writestr("1annotator/ptbr_test_1annotator.csv", f"text,toxic\n{OTHER},0\n")
    return content.getvalue()


def uli(question, *answers):
    rows = zip((RUDE, KIND, OTHER), answers, strict=True)
    return lines("text,key,hi_a1,hi_a2", *(f"{t},question_{question},,{a}" for t, a in rows))


JIGSAW = table(
    f"id,comment_text,original_text,{SIX}",
    "a,{0},{0},0,0,0,0,1,0",
    "b,{0},{0},0,0,0,0,0,0",
    f"c,{SECRET},{SECRET},0,0,0,0,0,0",
    f"d,{OTHER},{OTHER},0,0,0,0,0,0",
)
HATECHECK = table(
    "functionality,test_case,label_gold,target_ident", "a,{} ,hateful,x", "b,{} ,non-hateful,x"
)
RATERS = [
    f"Annotator{number}_{answer}"
    for number in (1, 2, 3)
    for answer in ("is_abuse.1", "is_abuse.-2", "sex_harassment")
]
# By converted file: each published file's content, in a list that repeats, and the labels to get.
SHAPES = {
    "jigsaw_en": ([JIGSAW], BOTH),
    "jigsaw_en_heldout": ([JIGSAW], {SECRET: 0}),
    "jigsaw_multi_test_subset": (
        [table("id,content,lang", "0,{},tr", "1,{},ru"), lines("id,toxic", "0,1", "1,0")],
        BOTH,
    ),
    "hatecheck_en": ([HATECHECK], BOTH),
    "hatecheck_multi": ([HATECHECK], BOTH),
    "wiki_toxic_en": ([table("rev_id,comment,toxic", "1,  {},True", "2,{},False")], BOTH),
    "japanese_toxic": (
        [
            table(
                "text,Not Toxic,Hard to Say,Toxic,Very Toxic,annotation_num",
                "{},2,0,1,1,4",
                "{},3,1,0,0,4",
                f"{OTHER},3,0,1,0,4",
            )
        ],
        BOTH,
    ),
    "thai_toxicity_tweet": (
        [table("Message,Hatespeech", "{},hatespeech", "{},nonhatespeech")],
        BOTH,
    ),
    "jigsaw_multi_val": ([table("id,comment_text,lang,toxic", "0,{},es,1", "1,{},it,0")], BOTH),
    "jigsaw_mt": ([table("\tcomment_text\ttoxic", "7\t{}\t1", "8\t{}\t0", "9\tErr:509\t1")], BOTH),
    "jigsaw_mt_fr": (
        [table(f"msg_id,{SIX},content", "a,1,0,0,0,0,0,{}", "b,0,0,0,0,0,0,{}")],
        BOTH,
    ),
    "civil_types": (
        [
            table("comment_id,comment_text", "7,{}", "8,{}"),
            lines("annotation,comment_id,not toxic", "0,7,False", "1,7,False", "2,8,True"),
            lines("annotation,type,start,end", "0,Insult,0,3", "0,Insult,4,9", "2,Threat,0,4"),
        ],
        {RUDE: 1},
    ),
    "wiki_context": ([table("id,text,label,api,parent", "1,{},1,0.9,", "2,{},0,0.1,")], BOTH),
    "convabuse": (
        [
            table(
                ",".join(["user", *RATERS]),
                '{},0,1,1,"0, 0","1, 1","0, 0",1,0,0',
                "{},,,,1,0,0,1,0,0",
                f"{OTHER},,,,1,0,0,0,1,0",
            )
        ],
        BOTH,
    ),
    "edos": (
        [
            table(
                "text,label_sexist,label_category,split",
                "{},sexist,2. derogation,train",
                "{},not sexist,none,dev",
                "[USER] see [URL],not sexist,none,test",
            )
        ],
        BOTH | {"@user see URL": 0},
    ),
    "hatemoji_build": (
        [
            table(
                "entry_id,text,type,label_gold,matched_id",
                "10,{},threateninglanguage,1,9",
                "9,{},none,0,10",
            )
        ],
        BOTH,
    ),
    "gahd": ([table("gahd_id,text,label,split", "a,{},1,train", "b,{},0,dev")], BOTH),
    "offendes": ([table("comment_id\tcomment\tlabel", "1\t{}\tOFP", "2\t{}\tNOE")], BOTH),
    "told_br": (
        [
            table(
                "text,homophobia,obscene,insult,racism,misogyny,xenophobia",
                "{},0.0,1.0,2.0,0.0,0.0,0.0",
                "{}" + ",0.0" * 6,
                OTHER + ",0.0" * 6,
            ),
            *[told_splits()] * 2,
        ],
        BOTH | {OTHER: 0},
    ),
    "russe_detox_ru": (
        [lines("toxic_comment\tneutral_comment1", f"{RUDE}\t{KIND}", f"{OTHER}\t{OTHER}")],
        BOTH,
    ),
    "offenseval_tr": (
        [lines(f"1\t{RUDE}\tOFF", f'2\t"{KIND} @USER\tNOT')],
        {RUDE: 1, f'"{KIND} @user': 0},
    ),
    "cold": ([table("\ufeff,split,topic,label,TEXT", "1,x,race,1,{}", "2,x,race,0,{}")], BOTH),
    "korean_beep": ([table("comments\tbias\thate", "{}\tnone\toffensive", "{}\tnone\tnone")], BOTH),
    "korean_curse": ([lines(f"{RUDE}|1", "this | that|0")], {RUDE: 1, "this | that": 0}),
    "mpold_ar": ([workbook()], BOTH),
    "hatethaisent": ([table("text,label", "{},1", "{},0", "a\rb,0")], BOTH | {"a b": 0}),
    "poleval_pl": ([lines(RUDE, "", f'"{KIND}"'), lines(1, 1, 0)], BOTH),
    "ruhsold": ([lines(f"{RUDE}\t0", f" {KIND}\t1")], BOTH),
    "uli": ([uli(1, 0.0, 0.0, 1.0), uli(2, 0.0, 0.0, 0.0), uli(3, 1.0, 0.0, 0.0)], BOTH),
    "surge_toxicity": ([table("text,is_toxic", "{},Toxic", "{},Not Toxic")], BOTH),
    "toxifrench": ([table("msg_id,content,label", "a,{},1", "b,{},0")], BOTH),
    "germeval2018": (
        [lines(f"{RUDE}\tOFFENSE\tINSULT", "@Gast tea |LBR| &amp; https://t.test/1\tOTHER\tOTHER")],
        {RUDE: 1, "@user tea & URL": 0},
    ),
    "chat_msbot": ([lines(f"# ? {KIND}", f"- {RUDE}", "**Filters:**", "- editorial = x")], CHAT),
    "chat_goemotions": ([lines("ru_text,text,labels", f"{KIND},{RUDE},[0]")], CHAT),
    "chat_wisesight_th": ([lines(RUDE, KIND)], CHAT),
    "chat_hinglish_top": ([table("en_query\tcs_query\tdomain", "a\t{}\tb", "a\t{}\tb")], CHAT),
    "chat_xpersona": ([json.dumps([{"persona": [], "dialogue": [[RUDE, KIND]]}]).encode()], CHAT),
    "chat_realpersona_ja": (
        [json.dumps({"utterances": [{"text": KIND, "timestamp": ""}]}, indent=4).encode()],
        CHAT,
    ),
}
DETAILS = {
    "jigsaw_en": {"insult": 1, "threat": 0, "split": "train"},
    "jigsaw_mt": {"pair_id": "mf7", "lang": "es"},
    "civil_types": {"toxicity": 1.0, "insult": 0.5, "threat": 0.0},
    "convabuse": {"sex_harassment": 0.333, "split": "test"},  # it is in all three splits
    "hatemoji_build": {"threat": 1, "pair_id": 9},
    "offendes": {"fine_label": "OFP", "lang": "es"},
    "told_br": {"max_votes": 2, "split": "train"},
    "russe_detox_ru": {"pair_id": "train0"},
    "uli": {"lang": "hi-Latn"},
}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def publish(cache, tmp_path, monkeypatch):
    """Serves our files, with their checksums, at a publication's addresses on a loopback mirror."""
    with np.load(sources.FINGERPRINTS) as shipped:
        chosen = {name: [KIND] if "chat" in name else [RUDE, KIND] for name in shipped}
    chosen[sources.HELD_OUT] = [SECRET, "held out, and in no copy"]
    known = {name: sources.fingerprints(pd.Series(texts)) for name, texts in chosen.items()}
    np.savez(tmp_path / "fingerprints.npz", **known)
    monkeypatch.setattr(sources, "FINGERPRINTS", tmp_path / "fingerprints.npz")
    served = {}
    monkeypatch.setattr(sources, "publications", lambda: served)

    def add(stem, contents=None):
        name = next(name for name in PUBLISHED if name.endswith(f"/{stem}.csv.gz"))
        contents, files = contents or SHAPES[stem][0], []
        for number, file in enumerate(PUBLISHED[name].files):
            content = contents[number % len(contents)]
            path = (
                tmp_path / "raw.githubusercontent.com" / file.repository / file.commit / file.path
            )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            files.append(replace(file, sha256=file.sha256 and hashlib.sha256(content).hexdigest()))
        served[name] = replace(PUBLISHED[name], files=files)
        return name

    handler = partial(QuietHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("BABELSCOPE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        yield add
        server.shutdown()


def test_every_file_of_the_shipped_recipe_is_published_and_pinned():
    recipe = Recipe.read(SHIPPED_RECIPE)
    named = {*recipe.never_train_on, *(source.file for source in recipe.sources if source.file)}
    assert named <= set(PUBLISHED)
    for name, publication in PUBLISHED.items():
        for file in publication.files:
            assert re.fullmatch("[0-9a-f]{40}", file.commit)
            assert "realpersona" in name or re.fullmatch("[0-9a-f]{64}", file.sha256)


def test_the_shipped_fingerprints_keep_the_held_out_texts_apart():
    # Shipped checksums are of this definition, and would match nothing under another.
    assert sources.fingerprints(pd.Series(["Tidy  garden!"])).tolist() == [1282603163]
    with np.load(sources.FINGERPRINTS) as known:
        assert len(known[sources.HELD_OUT]) == 6000
        assert not np.isin(known["jigsaw_en"], known[sources.HELD_OUT]).any()


@pytest.mark.parametrize("stem", [name.split("/")[1].split(".")[0] for name in PUBLISHED])
def test_a_publishers_files_become_our_columns(stem, publish, tmp_path):
    name = publish(stem)
    rows = pd.read_csv(sources.provide(tmp_path / "data", name, silent))
    assert dict(zip(rows["text"], rows["label"], strict=True)) == SHAPES[stem][1]
    assert rows["lang"].notna().all()
    details = DETAILS.get(stem, {})
    assert rows[rows["label"] == rows["label"].max()].iloc[0][list(details)].to_dict() == details
    for source in Recipe.read(SHIPPED_RECIPE).sources:
        if source.file == name:
            used = {*source.kinds.values(), *(key for rule in source.rules for key in rule.where)}
            assert used <= set(rows.columns)


def test_a_recipe_fetches_what_its_folder_lacks_and_learns_no_test_row(publish, tmp_path):
    more = [f"c,{SECRET},0,train", 'd,"HELD OUT, and in no copy!",0,train', f"e,{OTHER},0,test"]
    gahd = publish("gahd", [SHAPES["gahd"][0][0] + lines(*more)])
    (recipe := tmp_path / "recipe.toml").write_text(
        f'never_train_on = ["{publish("jigsaw_en_heldout")}"]\n'
        f'[[sources]]\nname = "a"\nfile = "{gahd}"\norigin = ""\nlicence = ""\n'
        "rules = [{ label = 1, where = { label = [1] } }, { label = 0 }]\n"
    )
    rude, harmless = Recipe.read(recipe).tables(tmp_path / "data", 0, silent)
    assert (rude["text"].tolist(), harmless["text"].tolist()) == ([RUDE], [KIND])


def test_a_file_in_the_folder_or_not_published_is_left_alone(publish, tmp_path):
    (own := tmp_path / publish("gahd")).parent.mkdir()
    own.write_bytes(b"mine")
    assert sources.provide(tmp_path, "train/gahd.csv.gz", silent).read_bytes() == b"mine"
    assert not sources.provide(tmp_path, "train/unknown.csv.gz", silent).exists()


@pytest.mark.parametrize(
    ("content", "cause"), [(b"changed", "checksum"), (None, "404")], ids=["changed", "gone"]
)
def test_a_failed_download_writes_nothing_and_names_the_file(content, cause, publish, tmp_path):
    name = publish("gahd")
    served = next(tmp_path.rglob("gahd.csv"))
    served.write_bytes(content) if content else served.unlink()
    with pytest.raises(BabelscopeError, match=rf"{cause}.*gahd\.csv\.gz"):
        sources.provide(tmp_path / "data", name, silent)
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("stem", "contents"),
    [
        ("gahd", [lines("comment,class", "hello,1")]),
        ("korean_curse", [lines("no label here")]),
        ("poleval_pl", [lines(RUDE, KIND), lines(1)]),
    ],
)
def test_a_file_of_another_shape_is_refused(stem, contents, publish, tmp_path):
    with pytest.raises(BabelscopeError, match=f"Cannot make .*{stem}"):
        sources.provide(tmp_path / "data", publish(stem, contents), silent)
    assert not (tmp_path / "data").exists()


def test_told_br_takes_its_splits_from_the_publishers_archive(publish, tmp_path):
    rows = pd.read_csv(sources.provide(tmp_path / "data", publish("told_br"), silent))
    assert rows.set_index("text")["split"].to_dict() == {RUDE: "train", KIND: "dev", OTHER: "test"}
