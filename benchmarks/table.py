"""Tables of results: TSV files, and aligned text."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else str(value)


def write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> list[Row]:
    """Writes each row as it comes, so that a run that is cut short keeps what it measured."""
    path.parent.mkdir(parents=True, exist_ok=True)
    written = []
    with path.open("w", buffering=1, newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(columns)
        for row in rows:
            writer.writerow(_cell(row.get(column)) for column in columns)
            written.append(row)
    return written


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def print_table(columns: Sequence[str], rows: Sequence[Row]) -> None:
    lines = [list(columns)] + [[_cell(row.get(column)) or "-" for column in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(" ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def print_target(claim: str, measured: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {claim}: {measured}")


@contextmanager
def noting_failure(notes: list[str], who: str) -> Iterator[None]:
    """Turns a failure into a note, so that one row or peer does not cost the run."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        first_line = str(error).partition("\n")[0]
        notes.append(f"{who}: {type(error).__name__}: {first_line[:200]}")
