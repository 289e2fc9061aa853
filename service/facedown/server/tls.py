"""The certificate that both doors present."""

import ssl
from pathlib import Path
from typing import NamedTuple

from facedown.server.addresses import CannotServe


class Tls(NamedTuple):
    certificate: Path
    key: Path

    def check(self) -> None:
        """gRPC would only say that it cannot bind."""
        for path in self:
            path.read_bytes()
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*self, password=b"")
        except OSError:
            raise CannotServe(
                f"{self.certificate} and {self.key} must be a certificate chain and its own "
                "unencrypted private key, both in PEM."
            ) from None
