"""Turns a directory of the benchmarks' TSV files into charts, and prints Markdown tables of them."""

import argparse
import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .cases import is_dense_and_cheap
from .table import read_tsv

Rows = list[dict[str, str]]

_DEVICES = {"host": "Host", "gpu": "GPU"}
_PEERS = {"torch": "PyTorch", "numpy": "NumPy", "cub": "CUB", "compiled": "torch.compile", "jax": "JAX", "cupy": "CuPy"}
_HEADINGS = {
    "name": "Workload",
    "MB": "MB",
    "tadpole": "Tadpole",
    "GBps": "GB/s",
    "roof_share": "Of roof",
    **_PEERS,
    "vs_best": "Best peer / Tadpole",
}
_LENGTH_BINS = 12
_WIN, _LOSS = "#2a7ab0", "#c8442f"


def _load(results: Path, table: str) -> dict[str, Rows]:
    paths = {label: results / f"{table}-{device}.tsv" for device, label in _DEVICES.items()}
    return {label: read_tsv(path) for label, path in paths.items() if path.exists()}


def _number(column: str, text: str) -> str:
    if not text or column == "name":
        return text or "-"
    value = float(text)
    if column == "roof_share":
        return f"{value:.0%}"
    digits = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    return f"**{digits}**" if column == "vs_best" and value < 1 else digits


def _print_markdown(title: str, headings: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for cells in (headings, ["---"] + ["---:"] * (len(headings) - 1), *lines):
        print(f"| {' | '.join(cells)} |")


def _print_comparison(title: str, rows: Rows) -> None:
    columns = [column for column in _HEADINGS if column in rows[0]]
    lines = [[_number(column, row[column]) for column in columns] for row in rows]
    _print_markdown(f"{title}, in microseconds a call. Losses are bold.", [_HEADINGS[c] for c in columns], lines)
    if ratios := [float(row["vs_best"]) for row in rows if row.get("vs_best")]:
        print(f"\nGeometric mean of the last column: {statistics.geometric_mean(ratios):.2f}.")


def _print_beyond_cache(title: str, rows: Rows) -> None:
    shares: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(rows, key=lambda row: (row["axis"] == "first", -int(row["length"]))):
        shares[row["op"]][row["type"]].append(_number("roof_share", row["roof_share"]))
    types = sorted({row["type"] for row in rows})
    lines = [[op, *(" / ".join(shares[op][dtype]) for dtype in types)] for op in sorted(shares)]
    _print_markdown(f"{title}: share of the read roof for long rows / short rows / columns.", ["Op", *types], lines)


def _draw_ratios(axes: Axes, device: str, rows: Rows) -> None:
    ratios = sorted((float(row["vs_best"]), row["name"]) for row in rows)
    values, names = zip(*ratios, strict=True)
    bars = axes.barh(names, [v - 1 for v in values], left=1, color=[_WIN if v >= 1 else _LOSS for v in values])
    axes.bar_label(bars, [f"{value:.2f}" if value < 2 else f"{value:.1f}" for value in values], padding=2)
    axes.set_xscale("log")
    axes.set_xlim(min(values[0], 1) / 2, values[-1] * 1.6)
    axes.set_xticks([1], ["1"])
    axes.minorticks_off()
    axes.margins(y=0.01)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    peers = [heading for peer, heading in _PEERS.items() if peer in rows[0]]
    axes.set_title(f"{device}: geometric mean {statistics.geometric_mean(values):.2f}x")
    axes.set_xlabel(f"Times as fast as each row's best of\n{', '.join(peers)}")


def _draw_heat_map(axes: Axes, device: str, rows: Rows) -> None:
    """Each cell shows its worst case, since a median would hide a cliff."""
    cells: dict[tuple[str, int], list[float]] = defaultdict(list)
    for row in rows:
        length_bin = min((int(row["length"]).bit_length() - 1) // 2, _LENGTH_BINS - 1)
        for label in row["op"], row["type"], f"axis: {row['axis']}":
            cells[label, length_bin].append(float(row["roof_share"]))
    labels = [label for key in ("op", "type") for label in sorted({row[key] for row in rows})]
    labels += sorted({f"axis: {row['axis']}" for row in rows})
    grid = [[min(cells[label, column], default=math.nan) for column in range(_LENGTH_BINS)] for label in labels]

    axes.pcolormesh(grid, cmap="RdYlBu", vmin=0, vmax=1.2)
    for y, line in enumerate(grid):
        for x, share in enumerate(line):
            if not math.isnan(share):
                color = "black" if 0.2 < share < 1 else "white"
                axes.text(x + 0.5, y + 0.5, f"{100 * share:.0f}", ha="center", va="center", color=color)
    axes.invert_yaxis()
    axes.set_yticks([y + 0.5 for y in range(len(labels))], labels)
    axes.set_xticks(range(0, _LENGTH_BINS + 1, 2), ["2", "16", "256", "4K", "64K", "1M", "16M"])
    axes.set_xlabel("Row length")
    axes.set_title(f"{device}: worst of {len(rows)} dense cases, % of the read roof")


def _save(path: Path, draw: Callable[[Axes, str, Rows], None], tables: dict[str, Rows]) -> None:
    if tables := {device: rows for device, rows in tables.items() if rows}:
        figure = Figure(figsize=(4.6 * len(tables), 6), layout="constrained")
        for axes, (device, rows) in zip(figure.subplots(1, len(tables), squeeze=False)[0], tables.items(), strict=True):
            draw(axes, device, rows)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=110)


def _select(tables: dict[str, Rows], wanted: Callable[[dict[str, str]], object]) -> dict[str, Rows]:
    return {device: list(filter(wanted, rows)) for device, rows in tables.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.report", description=__doc__)
    parser.add_argument("results", type=Path, help="the benchmarks' --out")
    parser.add_argument("charts", type=Path, help="the directory for ratios.png and sweep.png")
    options = parser.parse_args()
    if not any(options.results.glob("*.tsv")):
        parser.error(f"{options.results} has no TSV files")

    for table, title, show in (
        ("workloads", "workloads", _print_comparison),
        ("all-pairs", "all pairs", _print_comparison),
        ("beyond-cache", "data larger than the cache", _print_beyond_cache),
    ):
        for device, rows in _load(options.results, table).items():
            show(f"{device}, {title}", rows)

    matplotlib.rcParams["font.size"] = 8
    compared = _select(_load(options.results, "workloads"), lambda row: row.get("vs_best"))
    _save(options.charts / "ratios.png", _draw_ratios, compared)
    judged = _select(_load(options.results, "sweep"), lambda row: row["roof_share"] and is_dense_and_cheap(row))
    _save(options.charts / "sweep.png", _draw_heat_map, judged)


if __name__ == "__main__":
    main()
