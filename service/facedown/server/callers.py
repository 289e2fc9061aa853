"""Reads who is calling from a call's headers."""


def bearer_in(authorization: str) -> str:
    """A header without the scheme is taken whole, so that it is refused rather than ignored."""
    scheme, _, credential = authorization.strip().partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else authorization
