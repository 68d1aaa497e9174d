"""Sixteen float32 values that a kernel handles as one, on whatever vector unit the machine has.

numba does not vectorise loops this short. Every operation here is plain IEEE arithmetic, so
results do not depend on the instruction set. The functions can be called only from kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import DTypeLike, NDArray

from teamform.core.runtime.compiling import inlined

WIDTH = 16
Lanes = Any

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_CACHE_LINE = 64


def aligned_zeros(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that no load of its lanes straddles two."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(dtype)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_LANES = _LanesType()


def _instruction(result: Any, *operands: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a kernel function of one that emits LLVM code. None stands for a float32 array."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            given = zip(cgutils.unpack_tuple(builder, packed[0]), signature.args[0], strict=True)
            values = [
                context.cast(builder, value, kind, wanted)
                if wanted
                else context.make_array(kind)(context, builder, value).data
                for (value, kind), wanted in zip(given, operands, strict=True)
            ]
            return emit(builder, *values)

        def typed(_: Any, *arguments: Any) -> Any:
            return result(types.StarArgTuple.from_types(arguments)), generate

        return intrinsic(typed)

    return define


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, WIDTH), ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, _INTEGERS([0] * WIDTH))


def _address(builder: Any, array: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(array, [start]), _FLOATS.as_pointer())


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))


@_instruction(_LANES, None, types.intp)
def load(builder: Any, array: Any, start: Any) -> Any:
    """The sixteen values from `array[start]` on."""
    return builder.load(_address(builder, array, start), align=4)


@_instruction(types.none, None, types.intp, _LANES)
def store(builder: Any, array: Any, start: Any, lanes: Any) -> Any:
    builder.store(lanes, _address(builder, array, start), align=4)
    return cgutils.voidptr_t(None)


@_instruction(_LANES, types.float32)
def spread(builder: Any, value: Any) -> Any:
    """One value in every lane."""
    return _repeat(builder, value)


@_instruction(_LANES, _LANES, types.int32, types.float32)
def with_lane(builder: Any, lanes: Any, lane: Any, value: Any) -> Any:
    """A copy in which one lane holds `value`."""
    chosen = builder.icmp_signed("==", _repeat(builder, lane), _INTEGERS(list(range(WIDTH))))
    return builder.select(chosen, _repeat(builder, value), lanes)


@_instruction(_LANES, _LANES, _LANES)
def larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_instruction(_LANES, _LANES, _LANES)
def smaller(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@_instruction(types.int64, _LANES, _LANES)
def at_most(builder: Any, left: Any, right: Any) -> Any:
    """A bit for each lane in which `left <= right`."""
    return _bits(builder, builder.fcmp_ordered("<=", left, right))


@_instruction(types.int64, _LANES, _LANES)
def unequal(builder: Any, left: Any, right: Any) -> Any:
    """A bit for each lane in which the two differ."""
    return _bits(builder, builder.fcmp_unordered("!=", left, right))


@_instruction(types.int64, types.int64)
def lowest_bit(builder: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return builder.cttz(bits, cgutils.false_bit)


@_instruction(types.int32, _LANES)
def checksum(builder: Any, lanes: Any) -> Any:
    """The sum of the lanes' bit patterns."""
    signature = ir.FunctionType(ir.IntType(32), [_INTEGERS])
    name = f"llvm.vector.reduce.add.v{WIDTH}i32"
    total = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(total, [builder.bitcast(lanes, _INTEGERS)])


@_instruction(_LANES, _LANES)
def _as_exponent(builder: Any, lanes: Any) -> Any:
    """The floats whose exponent fields are the lowest bits of these."""
    shifted = builder.shl(builder.bitcast(lanes, _INTEGERS), _INTEGERS([23] * WIDTH))
    return builder.bitcast(shifted, _FLOATS)


def _define_operator(symbol: Any, name: str) -> None:
    apply = _instruction(_LANES, _LANES, _LANES)(lambda builder, a, b: getattr(builder, name)(a, b))

    # Not strict, which would have the lambdas repeat the annotations.
    @overload(symbol, strict=False, jit_options={"forceinline": True})
    def _(left: Any, right: Any) -> Any:
        if left == _LANES:
            if right == _LANES:
                return lambda left, right: apply(left, right)
            return lambda left, right: apply(left, spread(right))
        return None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

_LOG2_E = float(np.log2(np.e))
# Adding this rounds a float32 to a whole number, and leaves that plus 127 in its lowest bits.
_ROUNDER = 1.5 * 2**23 + 127
# A polynomial for 2**x on [-0.5, 0.5], good to the precision of float32.
_C1, _C2, _C3, _C4, _C5 = 0.69314686, 0.24022238, 0.05550893, 0.00967171, 0.00132187


@inlined
def put(array: Any, index: int, value: Any) -> None:
    """`array[index] = value`, for an array that is about to be loaded as lanes.

    A load stalls on a recent store of only some of its lanes, so this one writes them all.
    Adding zero keeps LLVM from narrowing it again.
    """
    first = index & -WIDTH
    store(array, first, with_lane(load(array, first), index - first, value) + 0)


@inlined
def logistic(sums: Lanes) -> Lanes:
    """1 / (1 + exp(-x)) in every lane, to within 1e-6."""
    power = smaller(larger(sums * -_LOG2_E, spread(-60)), spread(60))
    rounded = power + _ROUNDER
    x = power - (rounded - _ROUNDER)
    square = x * x
    series = (x * _C1 + 1) + square * (x * _C3 + _C2) + (square * square) * (x * _C5 + _C4)
    return spread(1) / (series * _as_exponent(rounded) + 1)
