"""Results' values as plain JSON, derived from their fields."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

Json = dict[str, Any]
_PLAIN = {str, int, float, bool, type(None)}


def as_json(value: Any) -> Any:
    """The value as dictionaries, lists and plain values.

    A named tuple or a dataclass gives its fields, or else the attributes in its `json_fields`. A
    class that needs another shape, or more speed, has its own `to_dict`.
    """
    kind: Any = type(value)
    return value if kind in _PLAIN else _converter(kind)(value)


def attributes_as_json(value: object, names: Iterable[str]) -> Json:
    return {name: as_json(getattr(value, name)) for name in names}


@cache
def _converter(kind: Any) -> Callable[[Any], Any]:
    if hasattr(kind, "to_dict"):
        return lambda value: value.to_dict()
    if issubclass(kind, Mapping):
        return lambda value: {str(key): as_json(item) for key, item in value.items()}
    names = getattr(kind, "json_fields", None) or getattr(kind, "_fields", None)
    if names is None and is_dataclass(kind):
        names = [field.name for field in fields(kind)]
    if names is not None:
        return lambda value: attributes_as_json(value, names)
    if hasattr(kind, "tolist"):  # NumPy's arrays and numbers
        return lambda value: value.tolist()
    return lambda value: [item if type(item) in _PLAIN else as_json(item) for item in value]
