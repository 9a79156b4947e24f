"""Tadpole through ctypes."""

import ctypes
import functools
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_void_p, pointer
from pathlib import Path

import torch

from .contestant import Contestant
from .problem import NORM_POWER, PAIR_OPS, TYPES, Problem, storage_type

_ALL_PAIRS_FAMILY = 6
_ShapeInfo = c_int64 * 68


class TadpoleError(Exception):
    pass


class Context(ctypes.Structure):
    _fields_ = (("device", c_int32), ("threads", c_int32), ("stream", c_void_p), ("skip_nan", c_int32))


class _Tensor(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("shape_info", POINTER(c_int64)))


class _Arguments(ctypes.Structure):
    _fields_ = (
        ("context", POINTER(Context)),
        ("family", c_int32),
        ("op_num", c_int32),
        ("x", POINTER(_Tensor)),
        ("y", POINTER(_Tensor)),
        ("params", POINTER(_Tensor)),
        ("dims", POINTER(c_int64)),
        ("dim_count", c_int64),
        ("z", POINTER(_Tensor)),
    )


def _words(values: tuple[int, ...]) -> "ctypes.Array[c_int64]":
    return (c_int64 * len(values))(*values)


class Library:
    """libtadpole.so and the benchmarks' native helpers, from one build directory."""

    def __init__(self, build: Path) -> None:
        self.build = build.resolve()
        self.api = ctypes.CDLL(str(self.build / "libtadpole.so"))
        self.helpers = ctypes.CDLL(str(self.build / "libtadpole_bench.so"))
        for function in self.api.tadpole_last_error, self.api.tadpole_instruction_set, self.helpers.bench_explain:
            function.restype = c_char_p

    def last_error(self) -> str:
        return str(self.api.tadpole_last_error().decode())

    def check(self, status: int) -> None:
        if status:
            raise TadpoleError(self.last_error())

    def instruction_set(self) -> str:
        name: bytes | None = self.api.tadpole_instruction_set()
        self.check(name is None)
        return (name or b"").decode()

    def use_instruction_set(self, name: str) -> None:
        self.check(self.api.tadpole_use_instruction_set(name.encode()))

    def find_op(self, name: str) -> tuple[int, int]:
        family, op_num = c_int32(), c_int32()
        self.check(self.api.tadpole_find_op(name.encode(), byref(family), byref(op_num)))
        return family.value, op_num.value

    def output_type(self, op: str, dtype: str) -> str:
        """The type that Tadpole picks."""
        x = self.describe(torch.empty(1), dtype).shape_info
        family, op_num = self.find_op(op)
        y = x if op in PAIR_OPS else None
        z, number, length = _ShapeInfo(), c_int32(), c_int64()
        self.check(self.api.tadpole_output_shape_info(family, op_num, x, y, None, c_int64(0), 0, z))
        self.check(self.api.tadpole_read_shape_info(z, byref(number), byref(length)))
        return next(name for name, (known, _) in TYPES.items() if known == number.value)

    def describe(self, tensor: torch.Tensor, dtype: str) -> _Tensor:
        shape_info, extents, strides = _ShapeInfo(), _words(tensor.shape), _words(tensor.stride())
        self.check(self.api.tadpole_make_shape_info(TYPES[dtype][0], tensor.ndim, extents, strides, shape_info))
        return _Tensor(tensor.data_ptr(), shape_info)


class Reduction:
    """One call of Tadpole, packed once and made many times."""

    _POWER = torch.tensor([NORM_POWER], dtype=torch.float64)

    def __init__(self, library: Library, context: Context, problem: Problem) -> None:
        geometry = problem.geometry
        output_type = library.output_type(geometry.op, geometry.dtype)
        self._z = problem.x.new_empty(problem.output_shape, dtype=storage_type(output_type))
        self.bytes = problem.input_bytes + self._z.nbytes
        self._library, self._problem = library, problem

        family, op_num = library.find_op(geometry.op)
        x, *y = (pointer(library.describe(operand, geometry.dtype)) for operand in problem.operands)
        self._arguments = byref(
            _Arguments(
                pointer(context),
                _ALL_PAIRS_FAMILY if geometry.all_pairs else family,
                op_num,
                x,
                y[0] if y else None,
                pointer(library.describe(self._POWER, "float64")) if geometry.op == "norm_p" else None,
                _words(geometry.dims),
                len(geometry.dims),
                pointer(library.describe(self._z, output_type)),
            )
        )

    def contestant(self) -> Contestant:
        return Contestant(functools.partial(self._library.helpers.bench_reduce, self._arguments), self._result)

    def repeat(self, calls: int) -> None:
        """Calls from a native loop, with no Python in between."""
        self._library.check(self._library.helpers.bench_repeat(self._arguments, calls))

    def explain(self) -> str:
        text: bytes | None = self._library.helpers.bench_explain(self._arguments)
        self._library.check(text is None)
        return (text or b"").decode()

    def _result(self) -> torch.Tensor:
        # An output that the call skips must not pass with what an earlier call left there.
        self._z.view(-1).view(torch.uint8).fill_(0x55)
        self.repeat(1)
        return self._z
