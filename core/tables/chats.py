"""Chat platforms' exports in JSON or CSV, as one row a message.

A platform is known by the fields of its messages, wherever in the file they are. So one chat, a
whole account and appended pages of a web service's replies all read alike.
"""

import csv
import html
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from ..errors import BabelscopeError
from ..wording import counted
from .columns import LABEL_NAMES, bare
from .records import Record, records_table
from .source import Text
from .table import Table

_SAMPLE_ITEMS = 30
_SAMPLE_RECORDS = 2000
_LABEL_NAMES = frozenset(map(bare, LABEL_NAMES))


@dataclass
class Chat:
    platform: str
    messages: list[Record] = field(default_factory=list)
    dropped: int = 0

    def add(self, time: str, sender: str, channel: str, text: str, others: Record) -> None:
        """A system line is added with no text."""
        if text.strip():
            row = {"time": time, "sender": sender, "channel": channel, "text": text}
            kept = {f"original_{key}" if key in row else key: others[key] for key in others}
            self.messages.append(row | kept)
        else:
            self.dropped += 1


def chat_table(name: str, chats: Sequence[Chat]) -> Table:
    platforms = " and ".join(dict.fromkeys(chat.platform for chat in chats))
    notes = [f"Read as an export of {platforms}, with one row for each message."]
    if dropped := sum(chat.dropped for chat in chats):
        notes.append(f"Dropped {counted(dropped, 'line')}: system notices, or no text.")
    if not (messages := [message for chat in chats for message in chat.messages]):
        raise BabelscopeError(f"{name} is an export of {platforms}, but has no written message.")
    table = records_table(name, messages).after(notes)
    return replace(table, left_out="the rest of the export")


@dataclass(frozen=True)
class _Platform:
    """A path is written `author.name`, with `*` for any item. The first one found counts."""

    name: str
    marks: tuple[str, ...]
    """A message has every path of one of these."""
    text: str
    sender: str = ""
    time: str = ""
    channel: str = ""
    chat: str = ""
    """Where the object that holds the messages has its name."""
    title: str = ""
    has_csv: bool = False
    """Without a CSV export of its own, a CSV with these headers is just a table."""
    is_wrapper: Callable[[Record], object] = lambda record: False
    """Whether it is the platform's own holder of `messages` or `data`, which then need no marks."""
    is_notice: Callable[[Record], object] = lambda record: False
    restore: Callable[[str], str] = str
    """Undoes the platform's own spelling of a text."""


def _utf8(text: str) -> str:
    """Meta escapes each byte of UTF-8 as if it were a letter."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def _from_slack(text: str) -> str:
    text = re.sub(r"<([@#])\w+\|([^<>]+)>", r"\1\2", text)
    text = re.sub(r"<!(here|channel|everyone)[^<>]*>", r"@\1", text)
    text = re.sub(r"<(\w+:[^<>|]+)\|([^<>]+)>", r"\2 (\1)", text)
    text = re.sub(r"<(\w+:[^<>|]+)>", r"\1", text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _from_html(text: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"<br\s*/?>", "\n", text)))


def _from_takeout(cell: str) -> str:
    with suppress(ValueError, RecursionError):
        return _joined(json.loads(f"[{cell}]")) if cell.startswith('{"') else cell
    return cell


def _from_reddit(text: str) -> str:
    text = re.sub(r"(?:\A|\n\n)\[(?:deleted|removed)\]\Z", "", text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


_TELEGRAM_CHAT = re.compile(
    r"(?:personal|bot)_chat|saved_messages|(?:private|public)_(?:(?:super)?group|channel)"
)
_META_NOTICE = re.compile(
    r"Liked a message|Reacted \S{1,30} to your message ?|.{1,50} sent an attachment\."
)
_SLACK_NOTICE = re.compile(
    r"(?:channel|group|reminder|huddle|sh_room)_|bot_(?!message)|(?:un)?pinned|tombstone"
)
_DISCORD_NOTICE_TYPE = re.compile(
    r"(?:Recipient|Channel|GuildMember|Thread|Poll)\w+|Call|(?!(?:0|19|20|23)\Z)\d+"
)
DISCORD_NOTICE = (
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group"
    r"|(?:Added|Removed) a recipient|Changed the channel (?:icon|name)"
    r"|Started a call(?: that lasted [\d,]+ minutes)?)\."
)
_LIVE = "addChatItemAction.item"
_LIVE_LATER = "replaceChatItemAction.replacementItem"  # fills a placeholder

_PLATFORMS = (
    _Platform(
        "Telegram",
        ("type text date_unixtime", "type text from_id", "type text text_entities"),
        text="text poll.question sticker_emoji",
        sender="from from_id",
        time="date",
        chat="name",
        is_wrapper=lambda record: (
            "messages" in record and _TELEGRAM_CHAT.fullmatch(str(record.get("type")))
        ),
        is_notice=lambda record: record.get("type") == "service",
    ),
    _Platform(
        "Facebook or Instagram messages",
        ("sender_name timestamp_ms", "senderName timestamp isUnsent", "senderName timestamp media"),
        text="content text",
        sender="sender_name senderName",
        time="timestamp_ms timestamp",
        chat="title threadName",
        is_notice=lambda record: (
            record.get("type") in ("Call", "Subscribe", "Unsubscribe")
            or any(map(record.get, ("is_unsent", "isUnsent", "users")))
            or "call_duration" in record
            or _META_NOTICE.fullmatch(_utf8(str(record.get("content"))))
        ),
        restore=_utf8,
    ),
    _Platform(
        "Facebook or Instagram comments",
        ("timestamp data.*.comment.comment", "timestamp data.*.post", "string_map_data.Comment"),
        text="data.*.comment.comment data.*.post string_map_data.Comment.value",
        sender="data.*.comment.author",
        time="timestamp string_map_data.Time.timestamp",
        channel="data.*.comment.group",
        restore=_utf8,
    ),
    _Platform(
        "Slack",
        ("type ts text user", "type ts text subtype"),
        text="text message.text attachments.*.text",
        sender="user_profile.real_name user_profile.name username user",
        time="ts",
        channel="channel.name channel",
        is_notice=lambda record: _SLACK_NOTICE.match(str(record.get("subtype"))),
        restore=_from_slack,
    ),
    _Platform(
        "Discord",
        (
            "content timestamp author.discriminator",
            "content timestamp author.isBot",
            "content timestamp author.nickname",
            "content timestamp author.username channel_id",
            "AuthorID Author Date Content",
            "ID Timestamp Contents",
        ),
        text="content Content Contents forwardedMessage.content "
        "message_snapshots.*.message.content",
        sender="author.name author.username Author",
        time="timestamp Date Timestamp",
        channel="channel_id",
        chat="channel.name",
        is_wrapper=lambda record: {"guild", "channel", "messages"} <= record.keys(),
        is_notice=lambda record: (
            _DISCORD_NOTICE_TYPE.fullmatch(str(record.get("type")))
            or re.fullmatch(DISCORD_NOTICE, str(record.get("Content")))
        ),
        has_csv=True,
    ),
    _Platform(
        "Twitch chat",
        ("commenter message.body", "commenter message.fragments"),
        text="message.body message.fragments",
        sender="commenter.display_name commenter.displayName commenter.name",
        time="created_at createdAt content_offset_seconds contentOffsetSeconds",
        chat="streamer.name",
    ),
    _Platform(
        "Twitch or YouTube live chat",  # as chat-downloader saves them
        ("message message_type author.name", "message time_in_seconds author.name"),
        text="message",
        sender="author.display_name author.name",
        time="timestamp time_in_seconds",
    ),
    _Platform(
        "YouTube live chat",
        (_LIVE, _LIVE_LATER, "snippet.displayMessage", "snippet.textMessageDetails"),
        text=f"{_LIVE}.*.message {_LIVE_LATER}.*.message "
        "snippet.textMessageDetails.messageText snippet.displayMessage",
        sender=f"{_LIVE}.*.authorName {_LIVE_LATER}.*.authorName "
        "authorDetails.displayName snippet.authorChannelId",
        time=f"{_LIVE}.*.timestampUsec {_LIVE_LATER}.*.timestampUsec snippet.publishedAt",
        is_notice=lambda record: _at(record, f"{_LIVE}.liveChatViewerEngagementMessageRenderer"),
    ),
    _Platform(
        "YouTube comments",
        (
            "snippet.textOriginal",
            "text author parent like_count",
            "text author_id parent",
            "text author parent timestamp",
            "text author cid",
        ),
        text="snippet.textOriginal text",
        sender="snippet.authorDisplayName author",
        time="snippet.publishedAt timestamp time_parsed time",
        channel="snippet.videoId",
        chat="title",
    ),
    _Platform(
        "YouTube comments",
        ("snippet.textDisplay",),
        text="snippet.textDisplay",
        sender="snippet.authorDisplayName",
        time="snippet.publishedAt",
        channel="snippet.videoId",
        restore=_from_html,
    ),
    _Platform(
        "YouTube, from Google Takeout",
        ("commentid channelid commenttext", "livechatid channelid livechattext"),
        text="commenttext livechattext",
        sender="channelid",
        time="commentcreatetimestamp livechatcreatetimestamp",
        channel="videoid",
        restore=_from_takeout,
        has_csv=True,
    ),
    _Platform(
        "Reddit",
        ("body subreddit", "body parent_id link_id", "title selftext"),
        text="body selftext",
        title="title",
        sender="author",
        time="created_utc date",
        channel="subreddit",
        is_wrapper=lambda record: record.get("kind") in ("t1", "t3") and "data" in record,
        restore=_from_reddit,
        has_csv=True,
    ),
)


def chat_in_json(
    documents: Sequence[Any], channel: str = "", names: Mapping[str, str] | None = None
) -> Chat | None:
    """`channel` is for messages that name none, and `names` says who or what an id stands for."""
    sample = islice(_sample(documents), _SAMPLE_RECORDS)
    platform = next(filter(None, map(_platform_of, sample)), None)
    if platform is None:
        return None
    chat = Chat(platform.name)
    for record, place in _messages_in(platform, documents, channel):
        _add(chat, platform, record, place, names or {})
    return chat


def chat_in_csv(text: Text, channel: str = "") -> Chat | None:
    header = next(csv.reader(text.head.splitlines()[:1]), [])
    if {"commentid", "livechatid"} & set(map(bare, header)):
        header = list(map(bare, header))  # Takeout has changed their capitals over the years
    # Someone who has added labels is working with the table as it stands.
    if not _LABEL_NAMES.isdisjoint(map(bare, header)):
        return None
    platform = _platform_of(dict.fromkeys(header, ""))
    if not (platform and platform.has_csv) or len(set(header)) < len(header):
        return None
    text.line_end()
    try:
        rows = [row for row in islice(csv.reader(text.opened(), strict=True), 1, None) if row]
    except csv.Error:
        return None  # the reader of tables names the line
    if any(len(row) != len(header) for row in rows):
        return None
    return chat_in_json([dict(zip(header, row, strict=True)) for row in rows], channel)


def _sample(node: Any, depth: int = 0) -> Iterator[Record]:
    """The first objects of each list. One with a label is a row of somebody's own table,
    and one with a text is a message, whatever else it holds."""
    if isinstance(node, dict):
        if not _LABEL_NAMES.isdisjoint(map(bare, islice(node, 200))):
            return
        yield node
        if isinstance(node.get("text"), str):
            return
        children = islice(node.values(), 200)
    else:
        children = islice(node, _SAMPLE_ITEMS)
    for child in children:
        if isinstance(child, dict | list) and depth < 10:
            yield from _sample(child, depth + 1)


def _platform_of(record: Record) -> _Platform | None:
    """None if somebody has put a `text` of their own beside the platform's."""
    found = next((platform for platform in _PLATFORMS if _is_of(platform, record)), None)
    return None if found and "text" in record and "text" not in found.text.split() else found


def _is_of(platform: _Platform, record: Record) -> bool:
    return any(
        all(_at(record, path) is not None for path in mark.split()) for mark in platform.marks
    ) or bool(platform.is_wrapper(record))


def _messages_in(
    platform: _Platform, node: Any, channel: str, are_messages: bool = False
) -> Iterator[tuple[Record, str]]:
    """Where one item of a list is a message, all are, so that none is lost for lack of a mark."""
    items = node if isinstance(node, list) else [node]
    records = (item for item in items if isinstance(item, dict))
    are_messages = are_messages or any(_is_of(platform, record) for record in records)
    for item in items:
        if isinstance(item, list):
            yield from _messages_in(platform, item, channel)
        elif not isinstance(item, dict):
            continue
        elif platform.is_wrapper(item):
            place = _text_at(item, platform.chat) or channel
            yield from _messages_in(platform, item.get("messages", item.get("data")), place, True)
        elif are_messages:
            yield item, channel
            if replies := item.get("replies"):
                yield from _messages_in(platform, replies, channel)
        else:
            place = _text_at(item, platform.chat) or channel
            for value in item.values():
                if isinstance(value, dict | list):
                    yield from _messages_in(platform, value, place)


def _add(
    chat: Chat, platform: _Platform, record: Record, channel: str, names: Mapping[str, str]
) -> None:
    others = {key: value for key, value in record.items() if not isinstance(value, dict | list)}

    def take(paths: str) -> str:
        for path in paths.split():
            if found := _joined(_at(record, path)):
                others.pop(path, None)
                return found
        return ""

    text = "\n\n".join(filter(None, (take(platform.title), take(platform.text))))
    text = "" if platform.is_notice(record) else platform.restore(text)
    if names:
        text = re.sub(r"<@(\w+)>", lambda at: f"@{names[at[1]]}" if at[1] in names else at[0], text)
    for path in platform.text.split():
        others.pop(path, None)  # else an empty one would rival the column of text
    sender = platform.restore(take(platform.sender))
    channel = platform.restore(take(platform.channel) or channel)
    chat.add(_time(take(platform.time)), names.get(sender, sender), channel, text, others)


def _at(node: Any, path: str) -> Any:
    key, _, rest = path.partition(".")
    if key == "*" and isinstance(node, dict | list):
        children = node.values() if isinstance(node, dict) else node
        return next(filter(None, (_at(child, rest) for child in children)), None)
    child = node.get(key) if isinstance(node, dict) else None
    return _at(child, rest) if rest and child is not None else child


def _text_at(record: Record, paths: str) -> str:
    return next(filter(None, (_joined(_at(record, path)) for path in paths.split())), "")


def _joined(value: Any) -> str:
    """A text that is stored in parts, for its bold words, links and emoji."""
    match value:
        case str():
            return value
        case list():
            return "".join(map(_joined, value))
        case {"emoji": {"isCustomEmoji": True, "shortcuts": [str(name), *_]}}:
            return name
        case {"emoji": {"emojiId": str(emoji)}}:
            return emoji
        case dict():
            return _text_at(value, "text runs simpleText takeoutSegments")
        case _:
            return "" if value is None else str(value)


def _time(stamp: str) -> str:
    """Seconds, milliseconds or microseconds since 1970 as a time in UTC. A small count is a time
    into a video. Anything else stays as typed."""
    if not re.fullmatch(r"\d{1,17}(?:\.\d+)?", stamp):
        return stamp
    seconds = float(stamp)
    while seconds > 1e11:
        seconds /= 1000
    if seconds < 1e7:
        return str(timedelta(seconds=int(seconds)))
    return datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
