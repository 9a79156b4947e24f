"""CUB as a peer, where it has the op: sums and arg-extremes of dense rows."""

import ctypes
import functools
import math
from ctypes import byref, c_int64, c_size_t, c_void_p

import torch

from .contestant import Contestant
from .machine import Gpu, Machine
from .problem import Problem


class _Rows(ctypes.Structure):
    _fields_ = (
        ("scratch", c_void_p),
        ("scratch_bytes", c_size_t),
        ("x", c_void_p),
        ("z", c_void_p),
        ("count", c_int64),
        ("length", c_int64),
        ("stream", c_void_p),
    )


def contestants(machine: Machine, problem: Problem) -> list[Contestant]:
    assert isinstance(machine, Gpu)
    geometry, x = problem.geometry, problem.x
    entry = getattr(machine.helpers, f"cub_{geometry.op}_{geometry.dtype}", None)
    if entry is None or geometry.view != "c" or problem.kept_dims != tuple(range(len(problem.kept_dims))):
        return []
    count = math.prod(problem.output_shape)
    z = x.new_zeros(count + 1, dtype=torch.int64)
    rows = _Rows(None, 0, x.data_ptr(), z.data_ptr(), count, x.numel() // count, machine.stream)
    call = functools.partial(entry, byref(rows))
    machine.check(call())
    scratch = x.new_empty(max(rows.scratch_bytes, 1), dtype=torch.uint8)

    def result() -> torch.Tensor:
        rows.scratch = scratch.data_ptr()
        machine.check(call())
        return (z.view(x.dtype) if geometry.op == "sum" else z.view(torch.int32)[::2])[:count]

    return [Contestant(call, result)]
