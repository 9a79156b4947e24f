"""Ragged reductions beside CUB or NumPy's reduceat, and DeviceReduce beside CUB."""

import ctypes
import functools
from argparse import Namespace
from collections.abc import Callable
from ctypes import byref, c_int32, c_size_t, c_void_p
from dataclasses import dataclass

import numpy as np
import torch

from .contestant import Contestant
from .machine import Gpu, Machine
from .table import Row, noting_failure, print_table, write_tsv
from .workloads import microseconds, print_floor, race

_ELEMENTS = {"host": 1 << 25, "gpu": 1 << 27}
_REDUCEAT = {"sum": np.add.reduceat, "max": np.maximum.reduceat}
_POWER_LAW = 0


@dataclass(frozen=True)
class _Case:
    form: str
    """offsets, sorted-ids, unsorted-ids or keys, of the C interface; by_key or whole_<op>, of DeviceReduce."""
    length: int
    op: str = "sum"
    columns: int = 1


_TARGETS = {
    "segments-of-8": _Case("offsets", 8),
    "segments-of-64": _Case("offsets", 64),
    "segments-of-16M": _Case("offsets", 1 << 24),
    "segments-power-law": _Case("offsets", _POWER_LAW),
}
_OTHERS = {
    "segments-of-1000": _Case("offsets", 1000),
    "max-power-law": _Case("offsets", _POWER_LAW, "max"),
    "argmax-power-law": _Case("offsets", _POWER_LAW, "argmax"),
    "mean-power-law": _Case("offsets", _POWER_LAW, "mean"),
    "3-columns-power-law": _Case("offsets", _POWER_LAW, columns=3),
    "64-columns-power-law": _Case("offsets", _POWER_LAW, columns=64),
    "sorted-ids-of-8": _Case("sorted-ids", 8),
    "unsorted-ids-of-1000": _Case("unsorted-ids", 1000),
    "keys-of-4": _Case("keys", 4),
}
_DEVICE_REDUCE = {
    **{op: _Case(f"whole_{op}", _ELEMENTS["gpu"], op) for op in ("sum", "max", "argmax")},
    "by-key-runs-of-4": _Case("by_key", 4),
    "by-key-runs-of-1000": _Case("by_key", 1000),
}


class _Arguments(ctypes.Structure):
    _fields_ = (
        ("scratch", c_void_p),
        ("scratch_bytes", c_size_t),
        *((name, c_void_p) for name in ("x", "list", "z", "indices", "runs")),
        ("count", c_int32),
        ("stream", c_void_p),
    )


class _Problem:
    """float32 data of small whole numbers, so that every result has one right value."""

    def __init__(self, machine: Machine, case: _Case, seed: int) -> None:
        torch.manual_seed(seed)
        self.case, self._machine = case, machine
        rows = _ELEMENTS[machine.name] // case.columns
        self.x = machine.allocate(rows * case.columns, "float32").view(rows, case.columns).random_(-8, 9)
        device = self.x.device
        if case.length == _POWER_LAW:
            # P(length > n) = 1 / n: half of the segments have one row, and the longest have millions.
            ends = (1 / (1 - torch.rand(rows // 4, dtype=torch.float64, device=device))).clamp(max=rows // 8).long()
            ends = ends.cumsum(0)
        else:
            ends = torch.arange(case.length, rows + 1, case.length, device=device)
        self.offsets = torch.cat((ends.new_zeros(1), ends[ends < rows], ends.new_full((1,), rows)))
        self._ids = torch.zeros(rows, dtype=torch.int32, device=device).index_fill_(0, self.offsets[1:-1], 1)
        self._ids = self._ids.cumsum(0, dtype=torch.int32)
        self._expected = self._reference()
        if case.form == "unsorted-ids":
            order = torch.randperm(rows, device=device)
            self.x[:], self._ids = self.x[order], self._ids[order]
        self.list = self.offsets if case.form == "offsets" or case.form.startswith("whole") else self._ids
        self.z = torch.empty_like(self._expected, dtype=torch.int64 if case.op == "argmax" else torch.float32)
        self.unique = self._ids.new_empty(len(self.z) if case.form in ("keys", "by_key") else 0)
        self._spare = self.offsets.new_empty(1)
        self.bytes = sum(tensor.nbytes for tensor in (self.x, self.list, self.z, self.unique))

    def _reference(self) -> torch.Tensor:
        lengths = self.offsets.diff()[:, None]
        if self.case.op in ("sum", "mean"):
            totals = self.x.T.contiguous().cumsum(1, dtype=torch.float64)[:, self.offsets[1:] - 1].T
            sums = totals.diff(dim=0, prepend=torch.zeros_like(totals[:1])).contiguous()
            return sums / lengths if self.case.op == "mean" else sums
        # For each value from the lowest up, the first row that has it in each segment.
        best = torch.zeros_like(lengths, dtype=torch.float64)
        for value in range(-8, 9):
            rows = torch.cat(((self.x[:, 0] == value).nonzero()[:, 0], self.offsets[-1:]))
            first = (rows[torch.searchsorted(rows, self.offsets[:-1])] - self.offsets[:-1])[:, None]
            best = torch.where(first < lengths, first if self.case.op == "argmax" else value, best)
        return best

    def check(self, result: torch.Tensor) -> None:
        if not torch.equal(result.reshape(self.z.shape), self._expected.to(self.z.dtype)):
            raise ArithmeticError("a wrong result")

    def _contestant(self, call: Callable[[], int], check: Callable[[int], None]) -> Contestant:
        def result() -> torch.Tensor:
            self.z.fill_(-77)
            check(call())
            return self.z

        return Contestant(call, result)

    def through_c(self) -> Contestant:
        library, form = self._machine.library, self.case.form
        x, given, z, unique, runs = (
            byref(library.describe(tensor, str(tensor.dtype).removeprefix("torch.")))
            for tensor in (self.x, self.list, self.z, self.unique, self._spare)
        )
        head = (byref(self._machine.context), *library.find_op(self.case.op), x, given)
        if form == "offsets":
            call = functools.partial(library.api.tadpole_reduce_segments, *head, z)
        elif form == "keys":
            call = functools.partial(library.api.tadpole_reduce_by_key, *head, z, unique, runs)
        else:
            call = functools.partial(library.api.tadpole_reduce_by_ids, *head, form == "sorted-ids", z)
        return self._contestant(call, library.check)

    def two_phase(self, entry: str, count: int) -> Contestant:
        gpu = self._machine
        assert isinstance(gpu, Gpu)
        z, indices = (self._spare, self.z) if self.case.op == "argmax" else (self.z, self.unique)
        pointers = (tensor.data_ptr() for tensor in (self.x, self.list, z, indices, self._spare))
        arguments = _Arguments(None, 0, *pointers, count, gpu.stream)
        call = functools.partial(getattr(gpu.helpers, entry), byref(arguments))
        gpu.check(call())
        arguments.owner = self.x.new_empty(arguments.scratch_bytes, dtype=torch.uint8)
        arguments.scratch = arguments.owner.data_ptr()
        return self._contestant(call, gpu.check)

    def reduceat(self) -> Contestant:
        x, z = self.x.squeeze(1).numpy(), self.z.squeeze(1).numpy()
        call = functools.partial(_REDUCEAT[self.case.op], x, self.offsets[:-1].numpy(), out=z)
        return Contestant(call, lambda: torch.from_numpy(call()))


def _contestants(machine: Machine, problem: _Problem) -> dict[str, Contestant]:
    case = problem.case
    if case in _DEVICE_REDUCE.values():
        return {name: problem.two_phase(f"{name}_{case.form}", len(problem.x)) for name in ("tadpole", "cub")}
    entries = {"tadpole": problem.through_c()}
    if machine.name == "host" and case.form == "offsets" and case.op in _REDUCEAT:
        entries["numpy"] = problem.reduceat()
    elif machine.name == "gpu" and case == _Case("offsets", case.length):
        entries["cub"] = problem.two_phase("cub_segments", len(problem.z))
    return entries


def _compare(machine: Machine, table: str, cases: dict[str, _Case], options: Namespace) -> list[Row]:
    peer = "numpy" if machine.name == "host" else "cub"

    def measure(name: str) -> Row:
        row: Row = {}
        notes: list[str] = []
        with noting_failure(notes, name):
            problem = _Problem(machine, cases[name], options.seed)
            entries = _contestants(machine, problem)
            for contestant in entries.values():
                problem.check(contestant.result())
            row = {who: microseconds(turns) for who, turns in race(machine, list(entries.items()), notes).items()}
            speed = problem.bytes / row["tadpole"] * 1e6
            row |= {"MB": problem.bytes / 1e6, "GBps": speed / 1e9, "roof_share": speed / machine.roof(problem.x)}
            if peer in row:
                row["vs_peer"] = row[peer] / row["tadpole"]
        return row | {"name": name, "failed": bool(notes), "notes": "; ".join(notes) or None}

    columns = ["name", "MB", "tadpole", "GBps", "roof_share", peer, "vs_peer", "notes"]
    path = options.out / f"{table}-{machine.name}.tsv"
    rows = write_tsv(path, columns, map(measure, cases))
    print(f"\n{table}: microseconds a call, also in {path}")
    print_table(columns, rows)
    return rows


def run_ragged(machine: Machine, options: Namespace) -> list[Row]:
    rows = _compare(machine, "ragged", _TARGETS | _OTHERS, options)
    targets = [row for row in rows if row["name"] in _TARGETS]
    if machine.name == "host":
        print_floor("segments at least 3x NumPy's reduceat", targets, "vs_peer", 3)
        return rows
    print_floor("segments at 70% of the roof", targets, "roof_share", 0.7)
    rows += _compare(machine, "device-reduce", _DEVICE_REDUCE, options)
    print_floor("no call more than 3% behind CUB", rows, "vs_peer", 1 / 1.03)
    return rows
