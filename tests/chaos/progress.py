"""The legs of a run that have passed. They are saved, so that an interrupted run can go on."""

import hashlib
import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_UNDER_TRIAL = ("service", "eventstore", "clients/python", "tests/chaos")


class Progress:
    def __init__(self, path, plan):
        """With no path, it saves nothing."""
        self._path, self._run = path, f"{asdict(plan)} on {_digest_of_the_code()}"
        saved = json.loads(path.read_text()) if path and path.exists() else {"run": self._run}
        if saved["run"] != self._run:
            raise SystemExit(f"{path} is from other flags or other code. Delete it to start again.")
        self.legs = saved.get("legs", [])

    def add(self, figures):
        self.legs.append(figures)
        if self._path:
            draft = self._path.with_suffix(".draft")
            draft.write_text(json.dumps({"run": self._run, "legs": self.legs}))
            draft.replace(self._path)

    def totals(self):
        """Each part stands under its whole."""
        totals, wholes = Counter(), {}
        for figures in self.legs:
            whole = ""
            for name, count in figures.items():
                whole = whole if name.startswith(" ") else name
                totals[wholes.setdefault(whole, len(wholes)), name != whole, name] += count
        return {name: count for (*_, name), count in sorted(totals.items())}


def _digest_of_the_code():
    files = sorted(file for folder in _UNDER_TRIAL for file in (_ROOT / folder).rglob("*.py"))
    used = (file.read_bytes() for file in files if not file.name.startswith("test_"))
    return hashlib.sha256(b"".join(used)).hexdigest()
