"""Builds a game's options from plain values, even where the game's package is not installed."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast

from google.protobuf import json_format
from google.protobuf.descriptor import EnumDescriptor, FieldDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from grpc import StatusCode

from facedown_api import v1 as pb
from facedown_client._arguments import as_name, one_of
from facedown_client._durations import as_seconds
from facedown_client._errors import FacedownError, error_for

M = TypeVar("M", bound=Message)

_KINDS = {
    FieldDescriptor.CPPTYPE_BOOL: "true or false",
    FieldDescriptor.CPPTYPE_STRING: "text",
    FieldDescriptor.CPPTYPE_FLOAT: "a number",
    FieldDescriptor.CPPTYPE_DOUBLE: "a number",
}


def pool_of(games: Iterable[pb.GameInfo]) -> DescriptorPool:
    """The games' message types, kept apart from any that this process has imported."""
    pool = DescriptorPool()
    files = {file.name: file for game in games for file in game.descriptors.file}
    for file in files.values():
        pool.Add(file)
    return pool


def set_options(options: M, rules: Mapping[str, object]) -> M:
    """Values are as in protobuf's JSON, and an enum's may also be its last words in lower case."""
    fields = cast(Mapping[str, FieldDescriptor], options.DESCRIPTOR.fields_by_name)
    for written, value in rules.items():
        name = written if written in fields else as_name(str(written))
        if name not in fields:
            raise _refusal(f"There is no option {written!r}.", fields.values())
        try:
            json_format.ParseDict({name: _as_json(fields[name], value)}, options)
        except (json_format.ParseError, FacedownError, OverflowError, TypeError, ValueError):
            raise _refusal(f"The option {name} cannot be {value!r}.", fields.values()) from None
    return options


def _as_json(field: FieldDescriptor, value: object) -> object:
    if isinstance(value, list | tuple):
        return [_as_json_item(field, item) for item in value]
    if field.is_repeated and value is not None and not isinstance(value, Mapping):
        return [_as_json_item(field, value)]
    return _as_json_item(field, value)


def _as_json_item(field: FieldDescriptor, value: Any) -> object:
    is_duration = field.message_type and field.message_type.full_name == "google.protobuf.Duration"
    # JSON has negative durations too, which are left to it.
    if is_duration and value is not None and not str(value).startswith("-"):
        return f"{as_seconds(value):.9f}s"
    if field.enum_type:
        return _enum_name(field.enum_type, value)
    # A command line cannot tell the text 21 from the number.
    if field.type == field.TYPE_STRING and type(value) is int:
        return str(value)
    return value


def _enum_name(enum: EnumDescriptor, value: object) -> str:
    for known in enum.values:
        if {str(value).lower(), as_name(str(value))} & {
            known.name.lower(),
            _short(known.name, enum),
            str(known.number),
        }:
            return str(known.name)
    raise ValueError(value)


def _short(name: str, enum: EnumDescriptor) -> str:
    """RANK_RULE_ASCENDING of RankRule is "ascending"."""
    words = name.lower().split("_")
    for count in range(1, len(words)):
        if "".join(words[:count]) == enum.name.lower():
            return "_".join(words[count:])
    return name.lower()


def _refusal(problem: str, fields: Iterable[FieldDescriptor]) -> FacedownError:
    in_order = sorted(fields, key=lambda field: field.number)
    known = ", ".join(f"{field.name} ({_kind(field)})" for field in in_order)
    advice = f"The options are: {known}." if known else "This game has no options."
    return error_for(StatusCode.INVALID_ARGUMENT, f"{problem} {advice}", "INVALID_FIELD")


def _kind(field: FieldDescriptor) -> str:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return "a mapping"
    if field.is_repeated:
        return "a list"
    if enum := field.enum_type:
        return one_of(_short(value.name, enum) for value in enum.values)
    if field.message_type:
        return f"a {field.message_type.name}"
    return _KINDS.get(field.cpp_type, "a whole number")
