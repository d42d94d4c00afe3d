"""The `name[param=value,...]` notation."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mdabench.harness.errors import InputError

_QUOTED = r""""(?:[^"\\]|\\.)*"|'[^']*'"""
_VALUE = rf"""{_QUOTED}|\[(?:{_QUOTED}|[^\]"'])*\]|[^,]*?"""
_ASSIGNMENT = re.compile(rf"\s*([\w-]+)\s*=\s*({_VALUE})\s*(?:,|$)")
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def parse_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """Split a specification into a name or path and its parameters."""
    parts = re.fullmatch(r"(.+?)\[([^\[\]/]*=.*|)\]", spec.strip(), flags=re.DOTALL)
    if parts is None or names_a_file(spec):
        return spec.strip(), {}
    name, rest = parts.groups()
    values: dict[str, Any] = {}
    while rest.strip():
        assignment = _ASSIGNMENT.match(rest)
        if assignment is None:
            raise InputError(f"Cannot read '{rest}' in '{spec}'. Write name[param=value,...].")
        field = assignment[1].replace("-", "_")
        if field in values:
            raise InputError(f"'{spec}' sets {field} twice.")
        values[field] = _value(assignment[2])
        rest = rest[assignment.end() :]
    return name.strip(), values


def format_spec(name: str, values: Mapping[str, Any]) -> str:
    """The inverse of `parse_spec`."""
    assignments = ",".join(f"{field}={_spelled(value)}" for field, value in values.items())
    return f"{name}[{assignments}]" if values else name


def _spelled(value: Any) -> str:
    if isinstance(value, str) and re.fullmatch(r"[\w./+-]+", value) and _value(value) == value:
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)


def names_a_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:  # A long list of parameters exceeds the limit on a file's name.
        return False


def _value(text: str) -> Any:
    if text.casefold() in _WORDS:
        return _WORDS[text.casefold()]
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        if text.startswith("[") and text.endswith("]"):
            items = re.findall(rf"\s*({_QUOTED}|[^,]+)", text[1:-1])
            return [_value(item.strip()) for item in items]
        return text[1:-1] if re.fullmatch(_QUOTED, text) else text
