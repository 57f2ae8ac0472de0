"""The one reader of what users type: CSV sheets and YAML settings. A fault names its line.

Every value is read as the text that was typed, and is then checked as what its key calls for.
YAML's own guesses would make 64 of 0100, and 1 of yes.
"""

import csv
import difflib
import io
import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from cage_audit.core.errors import InputError, explain

MAX_SHEET_BYTES, MAX_SETTINGS_BYTES = 8 * 2**20, 2**20
MAX_DEPTH = 16  # of settings within settings
MAX_VALUES = 20_000  # in one file of settings, with each alias written out
_DELIMITERS = ",;\t|"
_TWO_WAYS = re.compile(r"[+-]?\d{1,3}([.,]\d{3})+")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # without the empty ones


def plain_key(text: object) -> str:
    """`First Seed` and `first-seed` are both `first_seed`."""
    return re.sub(r"[\s-]+", "_", str(text).strip().lower())


def unknown(kind: str, name: str, known: Collection[str]) -> InputError:
    close = difflib.get_close_matches(name, known, n=1)
    choices = ", ".join(known) or "none"
    fix = f"Did you mean {close[0]!r}?" if close else f"The known ones are: {choices}."
    return InputError(f"The {kind} {name!r} is unknown. {fix}")


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` in front of any fault that the block finds in its input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except ValueError as error:
        if not hasattr(error, "errors"):  # all but pydantic's are faults of ours
            raise
        raise InputError(f"{place}: {explain(error)}") from None


def check_one_way(key: str, text: object) -> None:
    """Of a whole number as typed: 1.000 is one to some, and a thousand to others."""
    if _TWO_WAYS.fullmatch(str(text).strip()):
        raise InputError(f"{key} is {text!r}, which can be read two ways. Write digits alone.")


def checked_alone(model: Any, key: str, value: object, **others: Any) -> Any:
    """One setting as a pydantic `model` reads it, so that a fault can be named at its own line."""
    if key not in model.model_fields:
        raise unknown("key", key, model.model_fields)
    if isinstance(value, bool):  # it would pass for 1 or 0
        value = str(value).lower()
    validator = model.__pydantic_validator__
    checked = getattr(
        validator.validate_assignment(model.model_construct(**others), key, value), key
    )
    if type(checked) is int:
        check_one_way(key, value)
    return checked


def read_text(path: Path, limit: int = MAX_SETTINGS_BYTES) -> str:
    if not path.is_file():
        raise InputError(f"The file {path} does not exist.")
    if path.stat().st_size > limit:
        raise InputError(f"{path} is over the limit of {limit // 2**20} MB. Is it the right file?")
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: The encoding is not Unicode. Save it as UTF-8."
        ) from None


def _lines(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def _from_header(path: Path, columns: Collection[str]) -> list[tuple[int, list[str]]]:
    """The header is the first line that names the most columns, whatever its delimiter."""
    text, best, found = read_text(path, MAX_SHEET_BYTES), 0, []
    for delimiter in _DELIMITERS:
        try:
            lines = _lines(text, delimiter)
        except csv.Error as error:
            raise InputError(f"{path} is not a CSV file ({error}). Save it as CSV.") from None
        for index, (_, cells) in enumerate(lines):
            if (named := len({plain_key(cell) for cell in cells}.intersection(columns))) > best:
                best, found = named, lines[index:]
    if not found:
        raise InputError(f"{path} has no header. Add a line of columns: {','.join(columns)}")
    return found


def read_sheet(path: Path, columns: Collection[str]) -> list[Row]:
    (line, titles), *lines = _from_header(path, columns)
    header = [plain_key(title) for title in titles]
    with at(f"{path}, line {line}"):
        for key in filter(None, header):
            if key not in columns:
                raise unknown("column", key, columns)
            if header.count(key) > 1:
                raise InputError(f"The column {key!r} is there twice. Remove one.")
    rows = []
    for line, cells in lines:
        if [plain_key(cell) for cell in cells] == header:
            continue
        named = {key: cell for key, cell in zip(header, cells, strict=False) if key and cell}
        if len(named) < sum(map(bool, cells)):
            raise InputError(f"{path}, line {line}: A cell is under no column. Count the cells.")
        rows.append(Row(line, named))
    return rows


class _Loader(yaml.SafeLoader):
    """It guesses no type but that of an empty value, and stops at the limits."""

    yaml_implicit_resolvers: Any = {
        start: [each for each in resolvers if each[0].endswith((":null", ":merge"))]
        for start, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._values = 0
        self._sizes: dict[yaml.Node | None, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, before = self.peek_event(), self._values
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._fault(event, f"Settings are nested over the limit of {MAX_DEPTH} deep.")
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise self._fault(event, "Tags such as !!int are not read. Write the value alone.")
        node = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):  # one that names its own parent has no end
            self._values += self._sizes.get(node, MAX_VALUES)
        else:
            self._values += 1
            self._sizes[node] = self._values - before
            _check_plain(node)
        if self._values > MAX_VALUES:
            raise self._fault(
                event, f"With its aliases, the file is over the limit of {MAX_VALUES:,} values."
            )
        return node

    @staticmethod
    def _fault(event: Any, message: str) -> InputError:
        return InputError(f"line {event.start_mark.line + 1}: {message}")


def _check_plain(node: Any) -> None:
    """Refuse what YAML would misread in silence: a repeated key, or the 000 of 1,000 in a list."""
    if isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for name, _ in node.value:
            line = name.start_mark.line + 1
            if not isinstance(name, yaml.ScalarNode):
                raise InputError(f"line {line}: A key must be a word. Quote text that has braces.")
            if (key := plain_key(name.value)) in lines:
                raise InputError(
                    f"line {line}: The key {key!r} is already set on line {lines[key]}."
                )
            lines[key] = line
    elif isinstance(node, yaml.SequenceNode):
        for before, item in pairwise(node.value):
            is_glued = item.start_mark.index == before.end_mark.index + 1
            are_words = isinstance(before.value, str) and isinstance(item.value, str)
            digits = f"{before.value},{item.value}" if is_glued and are_words else ""
            if re.fullmatch(r"\d{1,3},\d{3}", digits):
                raise InputError(
                    f"line {item.start_mark.line + 1}: {digits} can be read two ways. Write "
                    "digits alone, and a space after each comma of a list."
                )


def read_yaml(path: Path) -> yaml.Node | None:
    """The file's nodes, which know their lines. None if it is empty."""
    text = read_text(path)
    try:
        return _Loader(text).get_single_node()
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: This is not valid YAML ({error.problem}). Check its brackets, "
            "and indent with spaces."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not plain text. Save it as UTF-8.") from None


def read_settings(path: Path) -> dict[str, tuple[int, Any]]:
    """Each key of a YAML file, with its line and its value: text, None, or lists and dicts."""
    root, loader = read_yaml(path), _Loader("")
    if not isinstance(root, yaml.MappingNode):
        raise InputError(f"{path} must hold lines such as `episodes: 100`.")
    try:
        loader.flatten_mapping(root)
        return {
            plain_key(key.value): (key.start_mark.line + 1, loader.construct_object(value, True))
            for key, value in root.value
        }
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{path} is not valid YAML ({error.problem}).") from None
