"""The JSON values in a file, one at a time, however the file was saved."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from typing import IO, Any

from facedown.match.records.record import RecordError

MOST_CHARACTERS = 64 * 2**20
MOST_NESTING = 32

_CHUNK = 2**16
_GZIP = b"\x1f\x8b"
# Files that were joined with `cat` have byte order marks between their values too.
_BLANK = " \t\r\n\ufeff"


def json_values(file: IO[bytes]) -> Iterator[tuple[int, Any]]:
    """Each value, with the line that it begins on. Only one is in memory at a time."""
    try:
        yield from _values(_decoded(file))
    except UnicodeError as error:
        if getattr(error, "reason", "") in ("unexpected end of data", "truncated data"):
            raise RecordError("The file is truncated: it stops inside a character.") from None
        raise RecordError("The file is not text in UTF-8 or UTF-16.") from None
    except EOFError:
        raise RecordError("The file is truncated: its gzip data stops short.") from None
    except (gzip.BadGzipFile, zlib.error):
        raise RecordError("The file's gzip data is damaged.") from None


def too_deep(line: int) -> RecordError:
    return RecordError(f"The JSON on line {line} is nested more than {MOST_NESTING} levels deep.")


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MOST_NESTING):
        nested = (item for item in level if isinstance(item, dict | list))
        level = [x for item in nested for x in (item.values() if isinstance(item, dict) else item)]
    return any(isinstance(item, dict | list) for item in level)


def _decoded(file: IO[bytes]) -> IO[str]:
    data = io.BufferedReader(_Borrowed(file))
    if data.peek(2).startswith(_GZIP):
        data = io.BufferedReader(_Borrowed(gzip.GzipFile(fileobj=data)))
    return io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]))


class _Borrowed(io.RawIOBase):
    """Lets any file be peeked into, and leaves it open afterwards."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        # A pipe may give less than the four bytes that tell a file's encoding.
        while len(data) < 4 and (more := self._file.read(len(buffer) - len(data))):
            data += more
        buffer[: len(data)] = data
        return len(data)


def _values(text: IO[str]) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    buffer, line, ended = "", 1, False
    while True:
        start = len(buffer) - len(buffer.lstrip(_BLANK))
        begins_on = line + buffer.count("\n", 0, start)
        if ended and start == len(buffer):
            return
        try:
            value, end = decoder.raw_decode(buffer, start)
        except json.JSONDecodeError as error:
            if ended or not _wants_more(error):
                raise _not_json(error, line, begins_on) from None
            if len(buffer) >= MOST_CHARACTERS:
                raise RecordError(
                    f"The record on line {begins_on} is over the limit of "
                    f"{MOST_CHARACTERS // 2**20} MiB."
                ) from None
            more = text.read(min(max(_CHUNK, len(buffer)), MOST_CHARACTERS - len(buffer)))
            buffer, ended = buffer + more, not more
        except RecursionError:
            raise too_deep(begins_on) from None
        except ValueError as error:
            cause = error if isinstance(error, RecordError) else "a number has too many digits"
            raise RecordError(f"In the JSON on line {begins_on}, {cause}.") from None
        else:
            yield begins_on, value
            buffer, line = buffer[end:], line + buffer.count("\n", 0, end)


def _wants_more(error: json.JSONDecodeError) -> bool:
    """Whether the error could be only that the text stops in the middle of a value."""
    rest = error.doc[error.pos : error.pos + 16].rstrip()
    in_last_word = len(error.doc) - error.pos < 16 and not set(rest) & set('{}[],:"')
    return error.msg.startswith("Unterminated") or in_last_word


def _not_json(error: json.JSONDecodeError, line: int, begins_on: int) -> RecordError:
    begun = error.doc.lstrip(_BLANK).startswith(("{", "["))
    if begun and _wants_more(error):
        return RecordError(f"The file is truncated: the record on line {begins_on} does not end.")
    cause = error.msg.removesuffix(" at").lower()
    return RecordError(f"Line {line + error.lineno - 1} is not valid JSON: {cause}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Parsers disagree on which of two values counts, so one file could tell two stories.
    # To protobuf, match_id and matchId are one key.
    if len({key.replace("_", "").lower() for key, _ in pairs}) < len(pairs):
        raise RecordError("an object has the same key twice")
    return dict(pairs)
