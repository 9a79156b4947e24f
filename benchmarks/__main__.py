"""Times Tadpole on the host or a GPU. Every result is checked first; the exit status is 1 if one was wrong."""

import argparse
import os
import sys
import time
from pathlib import Path

_TABLES = ("workloads", "sweep", "all-pairs", "beyond-cache", "ragged", "top-k", "nearest")
_DEFAULT_PEERS = {"host": ["torch", "numpy"], "gpu": ["torch", "cub"]}
_OTHER_PEERS = {"host": ["compiled"], "gpu": ["compiled", "jax", "cupy"]}


def _names(text: str) -> list[str]:
    return text.split(",")


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("tables", nargs="+", choices=_TABLES, metavar="TABLE", help=", ".join(_TABLES))
    add("--device", choices=("host", "gpu"), default="host")
    add("--build", type=Path, default=Path("build/release"), help="a build with -DTADPOLE_BUILD_BENCHMARKS=ON")
    add("--out", type=Path, default=Path("build/results"), help="the directory for TSV files")
    add("--isa", help="Tadpole's instruction set: avx512, avx2 or baseline; avx2 holds the peers to it too")
    add("--threads", type=int, default=0, help="host threads for every contestant (default: each decides)")
    add("--seed", type=int, default=1)
    add("--plans", action="store_true", help="print how Tadpole ran each row; the TSV files always say")

    add = parser.add_argument_group("workloads").add_argument
    add("--rows", type=_names, default=["*"], help="names or patterns, such as 'whole-*,row-sum'")
    add("--rounds", type=int, help="turns for each contestant (default: 3 on the host, 1 on a GPU)")
    add("--peers", type=_names, help="none, all, or some of torch,numpy,compiled (host) or torch,cub,compiled,jax,cupy")

    add = parser.add_argument_group("sweep").add_argument
    add("--cases", type=int, default=1500)
    add("--megabytes", type=int, help="MiB a case (default: 128 on the host, 256 on a GPU, 1024 for beyond-cache)")
    add("--ops", type=_names, help="such as sum,argmax")
    add("--types", type=_names, help="such as float32,uint8")
    add("--axes", type=_names, help="some of last,first,middle,outer,all")
    add("--layouts", type=_names, help="some of c,f,misaligned,step2,crop1")
    add("--data", type=_names, help="some of random,sorted,constant,nan")
    add("--lengths", type=int, nargs=2, default=(2, 1 << 24), metavar=("SHORTEST", "LONGEST"))
    add("--worst", type=int, default=20, help="how many of the worst cases to print")

    options = parser.parse_args()
    known = _DEFAULT_PEERS[options.device] + _OTHER_PEERS[options.device]
    if options.peers is None:
        options.peers = _DEFAULT_PEERS[options.device]
    elif options.peers in (["all"], ["none"]):
        options.peers = known if options.peers == ["all"] else []
    elif unknown := set(options.peers) - set(known):
        parser.error(f"--peers: {', '.join(sorted(unknown))} is not one of {', '.join(known)}")
    if not (options.build / "libtadpole_bench.so").exists():
        parser.error(f"--build: {options.build} has no libtadpole_bench.so; build with -DTADPOLE_BUILD_BENCHMARKS=ON")
    return options


def _set_environment(threads: int, isa: str | None) -> None:
    """Peers read these as they load."""
    for override in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        os.environ.pop(override, None)
    # Idle workers spin for about 5 ms: through a contestant's turn, but not into the next one's.
    os.environ |= {"KMP_BLOCKTIME": "5", "OPENBLAS_THREAD_TIMEOUT": "24"}
    os.environ |= {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", "JAX_ENABLE_X64": "1"}
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    if isa == "avx2":
        os.environ |= {"ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2", "OPENBLAS_CORETYPE": "Haswell"}
        os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"
    if threads:
        os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))


def main() -> int:
    start = time.perf_counter()
    options = _parse()
    _set_environment(options.threads, options.isa)
    from . import peers, ragged, selection, sweep, workloads
    from .library import Library
    from .machine import Gpu, Host

    library = Library(options.build)
    if options.isa:
        library.use_instruction_set(options.isa)
    machine = Gpu(library) if options.device == "gpu" else Host(library, options.threads)
    machine.rounds = options.rounds or machine.rounds
    roofs = (f"{machine.read_speed_at(size << 20) / 1e9:.0f} at {size} MiB" for size in (1, 16, 256, 1024))
    print(f"{machine.description}. Read roof in GB/s: {', '.join(roofs)}")

    runs = (
        workloads.run_workloads,
        sweep.run_sweep,
        workloads.run_all_pairs,
        sweep.run_beyond_cache,
        ragged.run_ragged,
        selection.run_top_k,
        selection.run_nearest,
    )
    failures = 0
    for table in options.tables:
        sys.stdout.flush()
        failures += sum(row["failed"] for row in runs[_TABLES.index(table)](machine, options))
    print(f"\n{failures} failed. {time.perf_counter() - start:.0f} s, with {peers.versions()}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
