"""What the host tells of its work. Nothing here may depend on a card, a token or a name."""


class Meter:
    """Ignores it all. A server counts it for Prometheus."""

    def called(self, rpc: str) -> None:
        pass

    def refused(self, rpc: str, reason: str) -> None:
        pass

    def committed(self, appends: int, seconds: float) -> None:
        pass

    def fired(self, seconds_late: float) -> None:
        pass
