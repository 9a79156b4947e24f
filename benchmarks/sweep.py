"""Tadpole alone at a constant number of bytes: the sweep for cliffs, and the host's table beyond the cache."""

import itertools
import statistics
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator

import torch

from .cases import CHEAP_OPS, Case, is_dense_and_cheap, sample
from .library import Reduction
from .machine import Machine
from .problem import Problem, fill, storage_type
from .reference import Reference
from .table import Row, noting_failure, print_table, print_target, write_tsv

_CASE_COLUMNS = ["op", "type", "axis", "layout", "data", "shape"]
_SHOWN_FAILURES = 10


def _measure(machine: Machine, case: Case, size: int, buffer: torch.Tensor, row: Row) -> None:
    geometry = case.geometry(size, storage_type(machine.library.output_type(case.op, case.type)).itemsize)
    row["shape"] = "x".join(map(str, geometry.shape))
    problem = Problem(geometry, buffer)
    reduction = Reduction(machine.library, machine.context, problem)
    row["plan"] = reduction.explain()
    tadpole = reduction.contestant()
    reference = Reference(problem, sample=1 << 16)
    reference.check(tadpole.result(), reference.tadpole_error)
    seconds = machine.time(tadpole, machine.turn_seconds / 4).seconds
    row |= {"MB": reduction.bytes / 1e6, "us": seconds * 1e6, "GBps": reduction.bytes / seconds / 1e9}


def _measure_all(machine: Machine, cases: list[Case], size: int, seed: int) -> Iterator[Row]:
    """One buffer serves all cases, and is filled once for each type and kind of data."""
    padding = 1 << 16
    memory = machine.allocate(size + padding, "uint8")
    for (dtype, data), group in itertools.groupby(sorted(set(cases)), lambda case: (case.type, case.data)):
        buffer = memory.view(storage_type(dtype))
        fill(buffer, dtype, data, seed)
        for case in group:
            row: Row = vars(case).copy()
            notes: list[str] = []
            with noting_failure(notes, "tadpole"):
                _measure(machine, case, size, buffer, row)
                row["roof_share"] = round(row["GBps"] * 1e9 / machine.roof(buffer), 3)
            yield row | {"failed": bool(notes), "notes": "".join(notes)}


def _run(machine: Machine, table: str, cases: list[Case], megabytes: int, options: Namespace) -> list[Row]:
    path = options.out / f"{table}-{machine.name}.tsv"
    columns = [*_CASE_COLUMNS, "length", "MB", "us", "GBps", "roof_share", "plan", "notes"]
    rows = write_tsv(path, columns, _measure_all(machine, cases, megabytes << 20, options.seed))
    failed = [row for row in rows if row["failed"]]
    print(f"\n{table}: {len(rows)} cases of {megabytes} MiB, {len(failed)} failed, all in {path}")
    for row in failed[:_SHOWN_FAILURES]:
        print("FAILED", *(row.get(column) for column in _CASE_COLUMNS), row["notes"])
    return rows


def _print_medians(rows: list[Row], score: str) -> None:
    for column in "op", "type", "pattern", "data":
        groups = defaultdict(list)
        for row in rows:
            groups[row[column]].append(row[score])
        medians = sorted((statistics.median(scores), name) for name, scores in groups.items())
        print(f"median {score} by {column}:", ", ".join(f"{name} {median:.2f}" for median, name in medians))


def run_sweep(machine: Machine, options: Namespace) -> list[Row]:
    on_host = machine.name == "host"
    cases = sample(options)
    if on_host:
        # The host's limit is relative to the best shape, which a sample may miss: long dense rows stand in for it.
        cases += [Case(case.type, "random", case.op, "last", "c", 1 << 16) for case in cases if case.op in CHEAP_OPS]
    rows = _run(machine, "sweep", cases, options.megabytes or (128 if on_host else 256), options)

    judged = [row for row in rows if not row["failed"] and is_dense_and_cheap(row)]
    best: dict[tuple[str, str], float] = defaultdict(float)
    for row in judged:
        best[row["op"], row["type"]] = max(best[row["op"], row["type"]], row["GBps"])
    for row in judged:
        row["best_share"] = round(row["GBps"] / best[row["op"], row["type"]], 3)
        row["pattern"] = row["plan"].split()[0].rstrip(":,")
    if judged:
        score, floor, claim = (
            ("best_share", 1 / 3, "a third of their best shape") if on_host else ("roof_share", 0.7, "70% of the roof")
        )
        judged.sort(key=lambda row: row[score])
        print("The worst dense cases of cheap ops:")
        print_table([*_CASE_COLUMNS, "GBps", score, "plan" if options.plans else "pattern"], judged[: options.worst])
        _print_medians(judged, score)
        under = sum(row[score] < floor for row in judged)
        print_target(f"dense cases of cheap ops at {claim}", f"{under} of {len(judged)} are under", under == 0)
    return rows


def run_beyond_cache(machine: Machine, options: Namespace) -> list[Row]:
    ops = ("sum", "max", "argmax", "count_nonzero", "dot", "variance")
    types = options.types or ("float32", "float64", "bfloat16", "int32", "uint8")
    shapes = {("last", 1 << 22): "long_rows", ("last", 1000): "rows", ("first", 1 << 16): "columns"}
    cases = [Case(dtype, "random", op, axis, "c", length) for dtype in types for op in ops for axis, length in shapes]
    rows = _run(machine, "beyond-cache", cases, options.megabytes or 1024, options)

    shares: dict[tuple[str, str], Row] = defaultdict(dict)
    for row in rows:
        shares[row["op"], row["type"]] |= row | {shapes[row["axis"], row["length"]]: row.get("roof_share")}
    print("Share of the read roof:")
    print_table(["op", "type", *shapes.values()], list(shares.values()))
    under = sum(row.get("roof_share", 0) < 0.8 for row in rows)
    print_target("80% of the roof", f"{under} of {len(rows)} are under", under == 0)
    return rows
