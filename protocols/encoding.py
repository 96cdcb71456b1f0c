"""Messages as bytes: MessagePack in binary frames, JSON in text frames."""

from typing import Any

import msgspec

from townsfolk.protocols.errors import TownsfolkError
from townsfolk.protocols.messages import VERSION, FromBroker, FromClient, Message

_Decoder = msgspec.msgpack.Decoder[Any] | msgspec.json.Decoder[Any]

_TO_BINARY = msgspec.msgpack.Encoder()
_TO_TEXT = msgspec.json.Encoder()
_FROM_CLIENT: dict[bool, _Decoder] = {
    True: msgspec.msgpack.Decoder(FromClient),
    False: msgspec.json.Decoder(FromClient),
}
_FROM_BROKER: dict[bool, _Decoder] = {
    True: msgspec.msgpack.Decoder(FromBroker),
    False: msgspec.json.Decoder(FromBroker),
}
_MAX_DEPTH = 32
_PLAIN = frozenset({type(None), bool, float, str, bytes})


class BadMessageError(TownsfolkError):
    """Bytes that are no message of this version of the protocol."""


def encode(message: Message, *, binary: bool = True) -> bytes:
    return (_TO_BINARY if binary else _TO_TEXT).encode(message)


def decode_from_client(payload: bytes, *, binary: bool) -> FromClient:
    """Read a client's message, and make sure that it can be passed on in either encoding."""
    message: FromClient = _decode(_FROM_CLIENT[binary], payload)
    _check_values(msgspec.structs.astuple(message), _MAX_DEPTH)
    return message


def decode_from_broker(payload: bytes, *, binary: bool) -> FromBroker:
    message: FromBroker = _decode(_FROM_BROKER[binary], payload)
    return message


def _decode(decoder: _Decoder, payload: bytes) -> Any:
    try:
        message = decoder.decode(payload)
    except (msgspec.DecodeError, UnicodeError, RecursionError, TypeError) as error:
        raise BadMessageError(f"That message cannot be read: {error}.") from None
    if message.v != VERSION:
        raise BadMessageError(
            f"That message is in version {message.v} of the protocol, not version {VERSION}."
        )
    return message


def _check_values(values: Any, depth: int) -> None:
    if depth == 0:
        raise BadMessageError(f"That message is nested more than {_MAX_DEPTH} deep.")
    for value in values:
        kind = type(value)
        if kind in _PLAIN or isinstance(value, msgspec.Struct):
            continue
        if kind is list or kind is tuple:
            _check_values(value, depth - 1)
        elif kind is dict and all(type(key) is str for key in value):
            _check_values(value.values(), depth - 1)
        elif kind is not int or not -(2**63) <= value < 2**63:
            raise BadMessageError(
                "That message holds a value that not every client can read. Use text, bytes, "
                "64-bit numbers, booleans, null, lists, and maps whose keys are text."
            )
