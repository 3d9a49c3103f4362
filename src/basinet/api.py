"""What every public function shares: documented parameters, and refusals in place of crashes."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from basinet.errors import explaining_memory

_Parameters = ParamSpec("_Parameters")
_Returned = TypeVar("_Returned")


def public(function: Callable[_Parameters, _Returned]) -> Callable[_Parameters, _Returned]:
    return explaining_memory()(function)
