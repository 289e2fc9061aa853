"""Where a server listens."""

import ipaddress
import socket
from typing import NamedTuple


class CannotServe(Exception):
    """Why the server cannot start, in one line."""


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        host, _, port = text.rpartition(":")
        if not (port.isascii() and port.isdigit() and int(port) < 2**16):
            raise ValueError(f"expected HOST:PORT, such as 127.0.0.1:50051, not {text!r}")
        return cls(host.strip("[]") or "127.0.0.1", int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def bind(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server(self, family=family, backlog=1024)
        except (OSError, UnicodeError, TypeError) as error:
            cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
            raise CannotServe(f"Cannot listen on {self}: {cause}.") from None
