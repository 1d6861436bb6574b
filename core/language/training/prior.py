"""The languages of the head, and how often a message is expected to be in each."""

from ...languages import UNDETERMINED

# Judged, not measured: a short text that fits two languages should go to the commoner one.
_TIERS = {
    60: "en",
    20: "es pt fr de ru zh ar",
    12: "it nl pl tr ja ko hi",
    7: "id",
    4: "bg bn cs da el fa fi he hu ms nb ro sv th tl uk ur vi",
    3: "hr sk sl sr",
    2: "af az bs ca et gu hy ka kk kn lt lv mk ml mr ne nn pa sq sw ta te uz",
    1: "am be cy eu ga ha is km ky lo mn my ps si so tg xh yo zu",
    0.5: "ba bo br ckb dv eo fo gd gl ig ku la lb mg mi mt ny om rw sd sm sn ti tk tn tt ug wo yi",
}
_NOISE_WEIGHT = 2
_WEIGHTS = {code: weight for weight, codes in _TIERS.items() for code in codes.split()}

LANGUAGES = tuple(sorted(_WEIGHTS))
PRIOR = {
    code: _WEIGHTS.get(code, _NOISE_WEIGHT) / (sum(_WEIGHTS.values()) + _NOISE_WEIGHT)
    for code in (*LANGUAGES, UNDETERMINED)
}
