"""Says where two messages differ."""

from collections.abc import Sequence
from typing import Any

from google.protobuf.message import Message


def difference(found: Message, expected: Message, path: str = "") -> str:
    for oneof in found.DESCRIPTOR.oneofs:
        theirs, ours = found.WhichOneof(oneof.name), expected.WhichOneof(oneof.name)
        if theirs != ours:
            return f"it has {path}{theirs or oneof.name}, where the rules give {ours or 'nothing'}"
    for field in found.DESCRIPTOR.fields:
        name = path + field.name
        theirs, ours = getattr(found, field.name), getattr(expected, field.name)
        if isinstance(theirs, Message):
            if theirs != ours:
                return difference(theirs, ours, f"{name}.")
        elif theirs != ours:
            return _values_differ(field, name, theirs, ours)
    return f"{path.rstrip('.') or 'it'} has fields that the rules do not give, or lacks some"


def _values_differ(field: Any, name: str, theirs: Any, ours: Any) -> str:
    if isinstance(theirs, Sequence) and not isinstance(theirs, str | bytes):
        if len(theirs) != len(ours):
            return f"{name} has {len(theirs)} entries, where the rules give {len(ours)}"
        index = next(i for i, entry in enumerate(theirs) if entry != ours[i])
        name, theirs, ours = f"{name}[{index}]", theirs[index], ours[index]
        if isinstance(theirs, Message):
            return difference(theirs, ours, f"{name}.")
    return f"{name} is {_shown(field, theirs)}, where the rules give {_shown(field, ours)}"


def _shown(field: Any, value: Any) -> str:
    if field.enum_type and value in field.enum_type.values_by_number:
        return str(field.enum_type.values_by_number[value].name)
    return value[:32].hex() or "empty" if isinstance(value, bytes) else ascii(value)[:80]
