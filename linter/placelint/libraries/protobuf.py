"""`google.protobuf`'s text and JSON formats, in which a program may write a session's config.

Text that cannot be read leaves the whole message unknown.
"""

from __future__ import annotations

import json
import re
from collections import deque
from typing import TYPE_CHECKING

from placelint.interpreter.modelling import Model, Unknown, Value, current, is_open, is_vague
from placelint.libraries.namespaces import LibraryModule
from placelint.source import HOLE
from placelint.tensorflow.api.config_proto import Message

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary

_TOKEN = re.compile(rf"""#.*|"[^"\\\n]*"|'[^'\\\n]*'|[\w.+\-{HOLE}]+|\S""")
_CLOSERS = {"{": "}", "<": ">"}
_BOOLEANS = {"true": True, "True": True, "t": True, "false": False, "False": False, "f": False}
_MOST_DEPTH = 32


class _Unreadable(Exception):
    """The text is malformed, is unknown where a field's name belongs, or uses a rare part of the format."""


def _read_fields(tokens: deque[str], message: Message, closer: str, depth: int = 0) -> None:
    while (name := tokens.popleft()) != closer:
        if name in (",", ";"):
            continue
        if not name.isidentifier() or name.endswith("_") or depth > _MOST_DEPTH:
            raise _Unreadable
        if tokens[0] == ":":
            tokens.popleft()
        if tokens[0] != "[":
            _read_value(tokens, message, name, depth)
            continue
        tokens.popleft()
        while tokens[0] != "]":
            _read_value(tokens, message, name, depth)
            if tokens[0] == ",":
                tokens.popleft()
        tokens.popleft()


def _read_value(tokens: deque[str], message: Message, name: str, depth: int) -> None:
    token, held = tokens.popleft(), getattr(message, name, None)
    if token not in _CLOSERS:
        value = _scalar(token)
        message.merge_field_(name, [value] if isinstance(held, list) else value)
        return
    inner = held if isinstance(held, Message) else Message()
    _read_fields(tokens, inner, _CLOSERS[token], depth + 1)
    if isinstance(held, dict):  # A map is written as repeated entries.
        key = vars(inner).get("key", "")
        if not isinstance(key, str) or is_vague(key):
            raise _Unreadable
        held[key] = vars(inner).get("value", 0)
    elif inner is not held:
        message.merge_field_(name, [inner] if isinstance(held, list) else inner)


def _scalar(token: str) -> Value:
    if len(token) > 1 and token[0] in "\"'":
        return token[1:-1]
    if not re.match(rf"[\w.+\-{HOLE}]", token):
        raise _Unreadable
    if re.fullmatch(r"0|[1-9][0-9]{0,18}", token):
        return int(token)
    return _BOOLEANS.get(token, Unknown("a value in a text-format message"))


def _forget(message: Value) -> Value:
    if isinstance(message, Unknown):
        message.forget_stored()
    elif isinstance(message, Model):
        message._escape_()
    return message


def _merge_text(text: Value, message: Value, *_: Value, **__: Value) -> Value:
    """`Merge` and `Parse`. Neither clears the message first."""
    text = text.decode(errors="replace") if isinstance(text, bytes) else text
    if not isinstance(message, Message):
        return _forget(message)
    if not isinstance(text, str):
        message.MergeFromString(text)
        return message
    current().spend(len(text) // 10)
    tokens = deque(token for token in _TOKEN.findall(text) if not token.startswith("#"))
    tokens.append("")
    try:
        _read_fields(tokens, message, "")
    except (_Unreadable, IndexError):  # The second is text that ends too soon.
        return _forget(message)
    return message


def _merge_lines(lines: Value, message: Value, *_: Value, **__: Value) -> Value:
    is_text = isinstance(lines, list | tuple) and all(isinstance(line, str) for line in lines)
    return _merge_text("\n".join(lines), message) if is_text else _forget(message)


def _merge_dict(js_dict: Value, message: Value, *_: Value, **__: Value) -> Value:
    """`ParseDict`. Names may be in camel case, and a map or a repeated field is replaced whole."""
    if not isinstance(message, Message) or not isinstance(js_dict, dict) or is_open(js_dict):
        return _forget(message)
    current().spend(1 + len(js_dict))
    for key, value in js_dict.items():
        if not isinstance(key, str) or is_vague(key) or key.endswith("_"):
            return _forget(message)
        name = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)
        if value is not None and isinstance(held := getattr(message, name, None), Message):
            _merge_dict(value, held)
            continue
        message.ClearField(name)
        if value is not None:
            message.merge_field_(name, value)
    return message


def _merge_json(text: Value, message: Value, *_: Value, **__: Value) -> Value:
    if isinstance(message, Message) and isinstance(text, str | bytes) and not is_vague(text):
        current().spend(len(text) // 10)
        try:
            parsed = json.loads(text)
        except ValueError:
            return _forget(message)
        return _merge_dict(parsed, message)
    return _merge_text(text, message) if isinstance(text, Unknown) else _forget(message)


def _to_text(message: Value, *_: Value, **__: Value) -> Unknown:
    return message.SerializeToString() if isinstance(message, Message) else Unknown("a message as text")


def google_module(_library: PythonLibrary) -> LibraryModule:
    text_format = {"Merge": _merge_text, "Parse": _merge_text, "MessageToString": _to_text}
    formats = {
        "text_format": {**text_format, "MergeLines": _merge_lines, "ParseLines": _merge_lines},
        "json_format": {"Parse": _merge_json, "ParseDict": _merge_dict, "MessageToJson": _to_text},
    }
    members = {name: LibraryModule(f"google.protobuf.{name}", each) for name, each in formats.items()}
    return LibraryModule("google", {"protobuf": LibraryModule("google.protobuf", members)})
