import pytest
from typer.testing import CliRunner

from facedown.cli.commands import app

MATCH_ID = "0" * 20


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["export", MATCH_ID, "--server", "http://127.0.0.1:8080"], "gRPC address"),
        (["verify", MATCH_ID], f"facedown export {MATCH_ID} -o FILE"),
    ],
)
def test_a_natural_mistake_is_told_what_would_be_right(arguments, advice):
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code != 0 and advice in result.stderr
