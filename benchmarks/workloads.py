"""Tadpole beside its peers: on the rows of workloads.tsv, and on all-pairs distances."""

import fnmatch
import statistics
from argparse import Namespace
from pathlib import Path

from .contestant import Contestant, Timing
from .library import Reduction
from .machine import Machine, time_batches
from .peers import PEER_ERROR, PEERS, warm_compile_cache
from .problem import Geometry, Problem, fill
from .reference import Reference
from .table import Row, noting_failure, print_table, print_target, read_tsv, write_tsv


def listed(machine: Machine, patterns: list[str]) -> dict[str, Geometry]:
    geometries = {}
    for row in read_tsv(Path(__file__).with_name("workloads.tsv")):
        shape = tuple(map(int, row[f"{machine.name}_shape"].split("x")))
        dims = tuple(range(len(shape)) if row["dims"] == "all" else map(int, row["dims"].split(",")))
        geometries[row["name"]] = Geometry(row["op"], row["dtype"], shape, dims, row["view"])
    for pattern in patterns:
        if not fnmatch.filter(geometries, pattern):
            raise SystemExit(f"--rows: no workload matches {pattern}; the names are in benchmarks/workloads.tsv")
    return {name: geometry for name, geometry in geometries.items() if any(fnmatch.fnmatch(name, p) for p in patterns)}


def _checked_peers(
    machine: Machine, problem: Problem, reference: Reference, peers: list[str], notes: list[str]
) -> list[tuple[str, Contestant]]:
    checked = []
    for peer in peers:
        contestants = []
        with noting_failure(notes, peer):
            contestants = PEERS[peer](machine, problem)
        for contestant in contestants:
            with noting_failure(notes, peer):
                reference.check(contestant.result(), PEER_ERROR)
                checked.append((peer, contestant))
    return checked


def race(machine: Machine, entries: list[tuple[str, Contestant]], notes: list[str]) -> dict[str, list[Timing]]:
    """Contestants take turns, so that a slow spell of the machine hits all. Gives each name's fastest contestant."""
    turns: list[list[Timing]] = [[] for _ in entries]
    for _ in range(machine.rounds):
        for (name, contestant), timings in zip(entries, turns, strict=True):
            with noting_failure(notes, name):
                machine.settle()
                timings.append(machine.time(contestant, machine.turn_seconds))
    finished = [(name, timings) for (name, _), timings in zip(entries, turns, strict=True) if timings]
    return dict(sorted(finished, key=lambda entry: -microseconds(entry[1])))


def microseconds(timings: list[Timing]) -> float:
    return 1e6 * statistics.median(timing.seconds for timing in timings)


def _measure(machine: Machine, geometry: Geometry, peers: list[str], seed: int, notes: list[str]) -> Row:
    buffer = machine.allocate(geometry.elements, geometry.dtype)
    fill(buffer, geometry.dtype, "random", seed)
    problem = Problem(geometry, buffer)
    reference = Reference(problem, 1 << 22 if geometry.all_pairs else None)
    reduction = Reduction(machine.library, machine.context, problem)
    tadpole = reduction.contestant()
    reference.check(tadpole.result(), reference.tadpole_error)

    timings = race(machine, [("tadpole", tadpole), *_checked_peers(machine, problem, reference, peers, notes)], notes)
    if "tadpole" not in timings:
        return {}
    row: Row = {name: microseconds(turns) for name, turns in timings.items()}
    own = [timing.seconds for timing in timings["tadpole"]]
    speed = reduction.bytes / statistics.median(own)
    row |= {"MB": reduction.bytes / 1e6, "GBps": speed / 1e9, "plan": reduction.explain()}
    row["roof_share"] = round(speed / machine.roof(buffer), 3)
    if machine.name == "host":
        row["native"] = 1e6 * time_batches(reduction.repeat, machine.turn_seconds)
        row["spread"] = round(max(own) / min(own) - 1, 2)
    else:
        row["launches"] = timings["tadpole"][0].launches
    if rivals := [row[peer] for peer in peers if peer in row]:
        row["vs_best"] = min(rivals) / row["tadpole"]
    return row


def _compare(
    machine: Machine, table: str, geometries: dict[str, Geometry], peers: list[str], options: Namespace
) -> list[Row]:
    def measure(name: str) -> Row:
        row: Row = {}
        notes: list[str] = []
        with noting_failure(notes, "tadpole"):
            row = _measure(machine, geometries[name], peers, options.seed, notes)
        return row | {"name": name, "failed": not row, "notes": "; ".join(dict.fromkeys(notes))}

    details = ["native", "spread"] if machine.name == "host" else ["launches"]
    columns = ["name", "MB", "tadpole", "GBps", "roof_share", *details, *peers, *(["vs_best"] if peers else [])]
    path = options.out / f"{table}-{machine.name}.tsv"
    rows = write_tsv(path, [*columns, "plan", "notes"], map(measure, geometries))
    print(f"\n{table}: microseconds a call, also in {path}")
    print_table([*columns, *(["plan"] if options.plans else [])], rows)
    for row in rows:
        if row["notes"]:
            print(f"{'FAILED' if row['failed'] else 'note'} {row['name']}: {row['notes']}")
    return rows


def print_mean(rows: list[Row], peers: list[str], target: float) -> None:
    ratios = [min(times) / row["tadpole"] for row in rows if (times := [row[p] for p in peers if p in row])]
    if ratios:
        mean = statistics.geometric_mean(ratios)
        claim = f"geometric mean at least {target}x the best of {', '.join(peers)}"
        print_target(claim, f"{mean:.2f}x over {len(ratios)} rows", mean >= target)


def print_floor(claim: str, rows: list[Row], column: str, floor: float) -> None:
    if rows := sorted((row for row in rows if column in row), key=lambda row: row[column]):
        under = [row for row in rows if row[column] < floor]
        print_target(claim, ", ".join(f"{row['name']} {row[column]:.2f}" for row in under or rows[:1]), not under)


def _print_targets(machine: Machine, rows: list[Row], peers: list[str]) -> None:
    if machine.name == "host":
        print_mean(rows, peers, 5)
        print_floor("no row behind the best peer", rows, "vs_best", 1)
        return
    print_mean(rows, ["torch"], 2)
    print_mean(rows, peers, 1.2)
    print_floor("no row more than 3% behind the best peer", rows, "vs_best", 1 / 1.03)
    print_floor("rows over 100 MB at 90% of the roof", [row for row in rows if row["MB"] > 100], "roof_share", 0.9)
    for row in rows:
        if limit := {"greedy-token": 4, "greedy-batch": 9}.get(row["name"]):
            met = row["tadpole"] <= limit and row["launches"] == 1
            print_target(f"{row['name']} in one launch and {limit} us", f"{row['tadpole']:.2f} us", met)


def run_workloads(machine: Machine, options: Namespace) -> list[Row]:
    geometries = listed(machine, options.rows)
    if "compiled" in options.peers:
        warm_compile_cache(machine, list(geometries.values()))
    rows = _compare(machine, "workloads", geometries, options.peers, options)
    _print_targets(machine, [row for row in rows if not row["failed"]], options.peers)
    return rows


def run_all_pairs(machine: Machine, options: Namespace) -> list[Row]:
    geometries = {op: Geometry(op, "float32", (4096, 128), (1,), all_pairs=True) for op in ("euclidean", "manhattan")}
    rows = _compare(machine, "all-pairs", geometries, ["torch"] if options.peers else [], options)
    print_floor("4096 x 4096 x 128 at least 2x exact torch.cdist", rows, "vs_best", 2)
    return rows
