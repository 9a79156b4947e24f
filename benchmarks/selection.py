"""Top-k beside torch.topk, and nearest neighbours beside torch.cdist with argmin or topk."""

import functools
from argparse import Namespace
from collections.abc import Callable
from ctypes import byref, c_int64

import torch
from torch import Tensor

from .contestant import Contestant
from .machine import Machine
from .problem import fill
from .reference import WrongResult
from .table import Row, noting_failure, print_table, write_tsv
from .workloads import listed, microseconds, print_floor, print_mean, race

# Points, candidates, elements of each, and k.
_SEARCHES = {
    "k-means-step": (1 << 20, 256, 32, 1),
    "ten-neighbours": (2048, 16384, 128, 10),
    "one-query": (1, 1 << 18, 128, 10),
}
_CHECKED_POINTS = 256


def _random(machine: Machine, rows: int, columns: int, dtype: str, seed: int) -> Tensor:
    buffer = machine.allocate(rows * columns, dtype)
    fill(buffer, dtype, "random", seed)
    return buffer.view(rows, columns)


def _tadpole(
    machine: Machine, entry: Callable[..., int], choice: int, operands: list[Tensor], dtype: str, k: int
) -> tuple[Contestant, Tensor, Tensor]:
    """Makes one call along axis 1, and returns its values and indices too."""
    library, x = machine.library, operands[0]
    values, indices = x.new_zeros(len(x), k), x.new_zeros(len(x), k, dtype=torch.int64)
    inputs = (byref(library.describe(operand, dtype)) for operand in operands)
    outputs = byref(library.describe(values, dtype)), byref(library.describe(indices, "int64"))
    call = functools.partial(entry, byref(machine.context), choice, *inputs, byref(c_int64(1)), c_int64(1), *outputs)
    library.check(call())
    # The call has only addresses, so the result's closure is what keeps the tensors alive.
    tensors = [*operands, values, indices]
    return Contestant(call, lambda: tensors[-1]), values, indices


def _peer(call: Callable[[], Tensor]) -> tuple[str, Contestant]:
    call()
    return "torch", Contestant(call, call)


def _top_k(machine: Machine, shape: tuple[int, ...], dtype: str, k: int, seed: int) -> list[tuple[str, Contestant]]:
    x = _random(machine, shape[0], shape[1], dtype, seed)
    tadpole, values, indices = _tadpole(machine, machine.library.api.tadpole_top_k, 1, [x], dtype, k)
    expected = x.sort(dim=1, descending=True, stable=True)
    if not (values.equal(expected.values[:, :k]) and indices.equal(expected.indices[:, :k])):
        raise WrongResult("the winners are not those of a stable sort")
    return [("tadpole", tadpole), _peer(lambda: x.topk(k, 1).indices)]


def _nearest(machine: Machine, search: tuple[int, int, int, int], seed: int) -> list[tuple[str, Contestant]]:
    points, candidates, length, k = search
    x, y = _random(machine, points, length, "float32", seed), _random(machine, candidates, length, "float32", seed + 1)
    _, euclidean = machine.library.find_op("euclidean")
    tadpole, values, indices = _tadpole(machine, machine.library.api.tadpole_nearest, euclidean, [x, y], "float32", k)
    sample = slice(None, None, max(points // _CHECKED_POINTS, 1))
    distances = torch.cdist(x[sample].double(), y.double())
    best = distances.topk(k, 1, largest=False).values
    for found in values[sample].double(), distances.gather(1, indices[sample]):
        if not found.allclose(best, rtol=64 * 2**-24, atol=0):
            raise WrongResult("the neighbours are not the nearest in float64")

    def with_torch(mode: str) -> Tensor:
        matrix = torch.cdist(x, y, compute_mode=mode)
        return matrix.argmin(1) if k == 1 else matrix.topk(k, 1, largest=False).indices

    # The exact mode is far slower but for one point, where it saves passes over y.
    modes = ["use_mm_for_euclid_dist", *(["donot_use_mm_for_euclid_dist"] if points == 1 else [])]
    return [("tadpole", tadpole), *(_peer(functools.partial(with_torch, mode)) for mode in modes)]


def _compare(
    machine: Machine, table: str, cases: dict[str, Callable[[], list[tuple[str, Contestant]]]], options: Namespace
) -> list[Row]:
    def measure(name: str) -> Row:
        row: Row = {}
        notes: list[str] = []
        with noting_failure(notes, name):
            times = {who: microseconds(turns) for who, turns in race(machine, cases[name](), notes).items()}
            row = times | {"vs_best": times["torch"] / times["tadpole"]}
        return row | {"name": name, "failed": not row, "notes": "; ".join(notes)}

    columns = ["name", "tadpole", "torch", "vs_best", "notes"]
    path = options.out / f"{table}-{machine.name}.tsv"
    rows = write_tsv(path, columns, map(measure, cases))
    print(f"\n{table}: microseconds a call, also in {path}")
    print_table(columns, rows)
    return rows


def run_top_k(machine: Machine, options: Namespace) -> list[Row]:
    cases: dict[str, Callable[[], list[tuple[str, Contestant]]]] = {
        f"{name}-{k}": functools.partial(_top_k, machine, geometry.shape, geometry.dtype, k, options.seed)
        for name, geometry in listed(machine, ["greedy-token", "greedy-batch", "imagenet-top1"]).items()
        for k in (5, 50)
    }
    rows = _compare(machine, "top-k", cases, options)
    print_mean(rows, ["torch"], 2)
    return rows


def run_nearest(machine: Machine, options: Namespace) -> list[Row]:
    cases: dict[str, Callable[[], list[tuple[str, Contestant]]]] = {
        name: functools.partial(_nearest, machine, search, options.seed) for name, search in _SEARCHES.items()
    }
    rows = _compare(machine, "nearest", cases, options)
    print_floor("2^20 points against 256 centres at least 2x torch.cdist and argmin", rows[:1], "vs_best", 2)
    return rows
