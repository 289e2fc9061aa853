"""A game is whole in its package: Facedown needs no word of it."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[1]


def files_that_mention(pattern, *folders):
    """Git leaves out what is built or installed there."""
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *folders]
    names = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    texts = {name: (ROOT / name).read_bytes() for name in names if (ROOT / name).exists()}
    assert texts
    return {name for name, text in texts.items() if re.search(pattern, text, re.IGNORECASE)}


def test_no_file_of_the_product_mentions_the_example_game():
    folders = ("service", "proto", "eventstore", "clients")
    assert files_that_mention(rb"liar.{0,8}dice", *folders) == set()


def test_the_service_names_a_game_only_in_its_folder_and_in_the_built_web_table():
    allowed = ("service/facedown/games/", "service/facedown/server/static/")
    allowed += ("service/facedown/conformance/table.py",)  # It sits at a table, as a client does.
    naming = files_that_mention(rb"bluff", "service", "eventstore")
    assert naming and [name for name in naming if not name.startswith(allowed)] == []
