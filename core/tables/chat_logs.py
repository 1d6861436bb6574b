"""Chats exported as plain text: WhatsApp, Twitch and Discord.

A message starts at a line with a time on it, and runs to the next such line. Times stay as typed,
since no export says whether 01/03 is in January or in March.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from .chats import DISCORD_NOTICE, Chat
from .source import Text

_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_NO_MARKS = dict.fromkeys(map(ord, _MARKS))
_PART = r"[-./年月년월 \u200e\u200f]{1,3}"
_MONTH = r"[^\W\d]{3,4}"
_DATE = rf"(?:\d{{1,4}}{_PART}(?:\d\d?|{_MONTH}){_PART}\d{{1,4}}|{_MONTH} \d\d?, \d{{4}})"
_CLOCK = r"\d\d?(?:[:.]| ?h ?)\d\d(?:(?:[:.]| min )\d\d(?:\.\d+)?)?"
_WORDS = r"[^\d\[\]]{0,20}?"  # such as a comma, "à", "p. m." or "下午"
_TIME_OF_DAY = r"[^\d\[\],;:|\t]{0,24}?"  # such as " in the afternoon"
_STAMP = (
    rf"(?:[{_MARKS}]?{_DATE}{_WORDS}{_CLOCK}|[^\d\[\]]{{0,3}}{_CLOCK}{_WORDS}{_DATE}){_TIME_OF_DAY}"
)
_OFFSET = r"-?\d+(?::\d\d){1,2}(?:\.\d+)?(?: ?[AP]M)?"
_SENDER = re.compile(r"\s*(?:<(?P<nick>[^<>\s]+)> |(?P<name>[^\n]{1,80}?) ?(?::(?:\s|\Z)|：))")
_MIN_SHARE_WITH_SENDER = 0.1

_MEDIA = (
    r"m[eéí]di(?:as?|en|er)\b|multim[eé]d|medya|omitted|attached|медиа|медіа|файл"
    "|媒体|媒體|メディア|미디어|وسائط|מדיה|मीडिया|สื่อ"
)
_EDITED = (
    "edited|editó|editad|modifi|bearbeitet|bewerkt|edytowan|düzenlendi|изменен|编辑|編集|تعديل"
)
_WHATSAPP_ADDITIONS = re.compile(
    rf"""
      \A[{_MARKS}]*<(?=[^<>\n]*(?:{_MEDIA}))(?:[^<>\s]+\ ){{0,3}}[^<>\s]+>$  # <Media omitted>
    | \A[{_MARKS}]*[A-Z]{{3}}-\d{{8}}-WA\d+\.\w+\ \([^()\n]+\)$   # above a caption
    | \A[^\n]{{1,200}}\ \(file\ attached\)$
    | [\u200e\u200f]<[^<>\n]{{1,200}}>\Z                          # iOS: <attached: …>
    | \u200e\w+\ omitted\Z
    | \ <(?=[^<>\n]*(?:{_EDITED}))[^<>\n]{{1,50}}>\Z
    | \A(?:This\ message\ was\ deleted|You\ deleted\ this\ message|Missed\ \w+\ call
        |Se\ eliminó\ este\ mensaje|Mensagem\ apagada|Ce\ message\ a\ été\ supprimé
        |Eliminaste\ este\ mensaje|Esta\ mensagem\ foi\ apagada|Vous\ avez\ supprimé\ ce\ message
        |Diese\ Nachricht\ wurde\ gelöscht|Du\ hast\ diese\ Nachricht\ gelöscht
        |Questo\ messaggio\ è\ stato\ eliminato|Dit\ bericht\ is\ verwijderd|Bu\ mesaj\ silindi
        |Pesan\ ini\ telah\ dihapus|Данное\ сообщение\ удалено)\.?\Z
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_WHATSAPP_NAME = re.compile(
    r"WhatsApp(?:[ -]Chat)? (?:-|with|mit|con|com|avec|met|с) ([^/\\]+)\.\w+"
)
_DISCORD_HEADER = re.compile(r"={20,}\s+Guild: .*\s+Channel: (.*?)\r?\n")
_DISCORD_ADDITIONS = re.compile(
    r"^(?:\{(?:Attachments|Embed|Stickers|Reactions)\}|={20,}\nExported \S+ message\(s\))$.*"
    rf"|\A{DISCORD_NOTICE}\s*\Z",
    re.MULTILINE | re.DOTALL,
)


def _spoken(entry: str) -> tuple[str, str]:
    """The sender and the text. A system line has neither, though it may quote a colon."""
    found = _SENDER.match(entry)
    if not found or (_has_open_quote(found[0]) and not _has_open_quote(entry)):
        return "", ""
    return (found["nick"] or found["name"]).translate(_NO_MARKS).strip(), entry[found.end() :]


def _has_open_quote(text: str) -> bool:
    return sum(map(text.count, '"“”„«»')) % 2 == 1


def _on_android(entry: str) -> tuple[str, str]:
    sender, text = _spoken(entry)
    return sender, _WHATSAPP_ADDITIONS.sub("", text)


def _on_ios(entry: str) -> tuple[str, str]:
    """Its notices have a sender, but start with an invisible mark in every language."""
    sender, text = _on_android(entry)
    return sender, "" if text.startswith("\u200e") and "\n" not in text else text


def _on_twitch(entry: str) -> tuple[str, str]:
    return _spoken(re.sub(r"\n# (?:(?:Start|Stop) logging|Log (?:started|closed):) .*", "", entry))


def _on_discord(entry: str) -> tuple[str, str]:
    sender, _, text = entry.partition("\n")
    return sender.removesuffix(" (pinned)"), _DISCORD_ADDITIONS.sub("", text)


@dataclass(frozen=True)
class _Log:
    platform: str
    opening: re.Pattern[str]
    """What a message's first line starts with."""
    split: Callable[[str], tuple[str, str]]


def _log(platform: str, opening: str, split: Callable[[str], tuple[str, str]]) -> _Log:
    return _Log(platform, re.compile(f"[{_MARKS}]*{opening}"), split)


_DISCORD = _log("Discord", rf"\[(?P<time>{_STAMP})\] ", _on_discord)
_LOGS = (
    _log("Twitch chat", rf"\[(?P<time>{_OFFSET}|{_DATE} {_CLOCK} UTC)\] ", _on_twitch),
    _log("Twitch chat", rf"\[(?P<time>{_STAMP})\] #(?P<channel>\w+) ", _on_twitch),
    _log("Twitch or YouTube live chat", rf"(?P<time>{_OFFSET}|{_STAMP}) \| (?:\(.*?\) )?", _spoken),
    _log("WhatsApp", rf"\[(?P<time>{_STAMP})\][{_MARKS}]* ", _on_ios),
    _log("WhatsApp", rf"(?P<time>{_STAMP})(?: [-–] |: )", _on_android),
)


def chat_in_log(text: Text) -> Chat | None:
    if header := _DISCORD_HEADER.match(text.head):
        return _read(text, _DISCORD, header[1])
    lines = (line for line in text.head.splitlines() if line.strip() and not line.startswith("# "))
    top = list(islice(lines, 3))
    for log in _LOGS:
        # Under a title, it takes two lines with a time to tell a chat from a list of messages.
        stamped = [bool(log.opening.match(line)) for line in top]
        if stamped[:1] == [True] or stamped[1:] == [True, True]:
            named = _WHATSAPP_NAME.search(text.name)
            return _read(text, log, named[1] if named else "")
    return None


def _read(text: Text, log: _Log, channel: str) -> Chat | None:
    chat, senders = Chat(log.platform), 0
    for opening, lines in _entries(text, log):
        if opening is None:
            if log is not _DISCORD:  # whose heading has given the channel
                chat.dropped += len(list(filter(str.strip, lines)))
            continue
        sender, message = log.split("\n".join(lines).rstrip())
        senders += bool(sender)
        time, place = opening["time"].translate(_NO_MARKS), opening.groupdict().get("channel")
        chat.add(time, sender, place or channel, message.strip(), {})
    is_chat = senders > _MIN_SHARE_WITH_SENDER * (len(chat.messages) + chat.dropped)
    return chat if is_chat else None


def _entries(text: Text, log: _Log) -> Iterator[tuple[re.Match[str] | None, list[str]]]:
    """Each opening with the lines after it. The first is None, for what stands above them all."""
    opening: re.Match[str] | None = None
    lines: list[str] = []
    for line in text.lines():
        found = log.opening.match(line)
        if found and not (opening and log.platform == "WhatsApp" and _is_typed(found, opening)):
            yield opening, lines
            opening, lines = found, [line[found.end() :]]
        else:
            lines.append(line)
    yield opening, lines


def _is_typed(found: re.Match[str], above: re.Match[str]) -> bool:
    """A date within a message has no sender after it, and is seldom spelt as the export's are."""

    def punctuation(opening: re.Match[str]) -> list[str]:
        return re.findall(r"[-/:,\[]|(?<=\d)\.", opening[0])

    return not _SENDER.match(found.string, found.end()) and punctuation(found) != punctuation(above)
