"""Lanes: a few numbers side by side, which kernels add and multiply at once, in registers.

Numba vectorises only an innermost loop, whose values go through memory at every step. A filter
runs the other way, along time, and is several times faster if its state stays in registers.
Each lane rounds as a lone number would, so no result depends on the processor's width.
"""

import operator
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

Lanes = Any
"""Only kernels have these. They take +, - and *, with lanes or one such number on the left."""

_CACHE_LINE = 64


def aligned_zeros[Kind: np.generic](shape: tuple[int, ...], kind: type[Kind]) -> NDArray[Kind]:
    """An array that starts on a cache line, so that lanes do not straddle two."""
    spare = np.zeros(prod(shape) + _CACHE_LINE, kind)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + prod(shape)].reshape(shape)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(_LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, lanes.count))


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())


def _repeated(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def load(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """A constant `count` of numbers, from this offset into a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        address = _address(context, builder, signature, values, vector)
        return builder.load(address, typ=vector, align=1)

    if array.layout != "C" or not isinstance(count, types.IntegerLiteral):
        return None
    return _LanesType(array.dtype, count.literal_value)(array, offset, count), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write the lanes from this offset into a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, values[2].type)
        builder.store(values[2], address, align=1)
        return context.get_dummy_value()

    if array.layout != "C" or array.dtype != lanes.dtype:
        return None
    return types.none(array, offset, lanes), generate


@intrinsic  # type: ignore[untyped-decorator]
def full_like(_: Any, lanes: Any, number: Any) -> Any:
    """Such lanes, with this number in each."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _repeated(builder, values[1], values[0].type)

    return lanes(lanes, lanes.dtype), generate


def _define(operation: Any, instruction: str) -> None:
    def result(left: Any, right: Any) -> Any:
        fits = isinstance(right, _LanesType) and left in (right, right.dtype)
        return right if fits else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = values
        left = left if left.type == right.type else _repeated(builder, left, right.type)
        return getattr(builder, instruction)(left, right)

    type_callable(operation)(lambda _: result)
    lower_builtin(operation, types.Any, _LanesType)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
