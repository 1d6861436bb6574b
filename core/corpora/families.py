"""Language families, with Indo-European split into its branches."""

OTHER = "Other"

_MEMBERS = {
    "Germanic": "af ang da de en fo fy gsw is lb nb nds nl nn no sv swg yi",
    "Romance": "ast ca co es fr gl it la oc pms pt rm ro sc",
    "Slavic": "be bg bs cs csb dsb hr hsb mk orv pl ru sh sk sl sr uk",
    "Baltic": "lt lv",
    "Celtic": "br cy ga gd gv kw",
    "Hellenic": "el",
    "Albanian": "sq",
    "Armenian": "hy",
    "Indo-Aryan": "as awa bn dv gu hi mr ne or pa sa sd si ur",
    "Iranian": "ckb fa ku ps tg",
    "Uralic": "chm et fi hu",
    "Turkic": "az ba kk ky tk tr tt ug uz",
    "Mongolic": "mn",
    "Afroasiatic": "am ar arq arz ber ha he kab mey mt om shi so ti",
    "Niger–Congo": "bem ee ff ig lg nd nso ny rw sn ss st sw tn ts ve wo xh yo zu",
    "Dravidian": "kn ml ta te",
    "Sino-Tibetan": "bo dz my wuu yue zh",
    "Japonic": "ja",
    "Koreanic": "ko",
    "Kra–Dai": "lo th",
    "Hmong–Mien": "hmn",
    "Austroasiatic": "km vi",
    "Austronesian": "ceb ch dtp fj id jv mg mi ms pam sm su tl to ty war",
    "Kartvelian": "ka",
    "Basque": "eu",
    "Creole": "cbk ht max",
    "Constructed": "eo ia ie io lfn nov tzl",
}
_FAMILY_OF = {code: family for family, codes in _MEMBERS.items() for code in codes.split()}


def family_of(code: str) -> str:
    return _FAMILY_OF.get(code, OTHER)
