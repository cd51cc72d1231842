"""The SQL in sql/: each `-- name: NAME` line starts a query, in which $words are parameters."""

import re
from pathlib import Path
from string import Template


class Queries:
    def __init__(self, name: str) -> None:
        text = (Path(__file__).parent / "sql" / f"{name}.sql").read_text()
        _, *parts = re.split(r"^-- name: (\w+)$", text, flags=re.MULTILINE)
        self._templates = dict(zip(parts[::2], parts[1::2], strict=True))

    def __call__(self, name: str, /, **parameters: object) -> str:
        without_comments = re.sub(r"^ *--.*\n", "", self._templates[name], flags=re.MULTILINE)
        return Template(without_comments).substitute(parameters).strip()
