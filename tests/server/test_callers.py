import pytest

from facedown.server.callers import address_of, bearer_in


@pytest.mark.parametrize(
    ("peer", "forwarded", "proxies", "expected"),
    [
        ("ipv4:192.0.2.1:4000", "", 0, "192.0.2.1"),
        ("ipv6:%5B2001:db8::7%5D:4000", "", 0, "2001:db8::/64"),
        ("ipv6:[::ffff:192.0.2.1]:4000", "", 0, "192.0.2.1"),
        ("unix:/run/socket", "", 0, "unknown"),
        ("192.0.2.1", "198.51.100.9", 0, "192.0.2.1"),
        ("192.0.2.1", "", 1, "192.0.2.1"),
        ("192.0.2.1", "made up, 198.51.100.9", 1, "198.51.100.9"),
        ("192.0.2.1", "made up, 198.51.100.9:77, 192.0.2.2", 2, "198.51.100.9"),
        ("192.0.2.1", "2001:db8::1:2", 1, "2001:db8::/64"),
    ],
)
def test_callers_are_told_apart_by_what_they_cannot_forge(peer, forwarded, proxies, expected):
    assert address_of(peer, forwarded, proxies) == expected


@pytest.mark.parametrize("header", ["Bearer abc", "bearer  abc ", "abc"])
def test_the_scheme_may_be_in_any_case_or_missing(header):
    assert bearer_in(header) == "abc"
