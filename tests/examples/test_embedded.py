import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "embedded.py"

WITH_NO_NETWORK = """
import runpy, sys

def forbid(event, _):
    assert event not in ("socket.bind", "socket.connect"), event

sys.addaudithook(forbid)
runpy.run_path(sys.argv[1], run_name="__main__")
assert "grpc" not in sys.modules  # Its sockets would escape the hook.
"""


def test_the_embedded_game_is_played_to_its_end_with_no_network():
    command = [sys.executable, "-c", WITH_NO_NETWORK, EXAMPLE]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout in ("Ann wins\n", "Bot 2 wins\n", "Bot 3 wins\n")
