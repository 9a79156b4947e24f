"""The libraries that Tadpole is timed against. Each reads the very buffers that Tadpole reads."""

import functools
import importlib
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy
import torch
from torch.utils.dlpack import from_dlpack

from . import cub
from .contestant import Contestant
from .machine import Machine
from .problem import Geometry, Problem, apply_view, storage_type
from .spellings import Spelling, array_spellings, torch_spellings

# Peers promise no error bound, and some add in half precision. This only shows that they compute the same function.
PEER_ERROR = 1e-2


def _contestant(spelling: Spelling, operands: list[Any], to_torch: Callable[[Any], torch.Tensor]) -> Contestant:
    call = functools.partial(spelling, *operands)
    return Contestant(call, lambda: to_torch(call()))


def _torch(machine: Machine, problem: Problem) -> list[Contestant]:
    return [_contestant(spelling, problem.operands, torch.as_tensor) for spelling in torch_spellings(problem.geometry)]


def _compile(problem: Problem) -> Contestant:
    torch.compiler.reset()
    # Choices tuned while `warm_compile_cache` crowds the GPU must not be kept.
    importlib.import_module("torch._inductor.config").autotune_local_cache = False  # type: ignore[attr-defined]
    compiled = torch.compile(torch_spellings(problem.geometry)[0], dynamic=False, fullgraph=True)
    return _contestant(compiled, [operand.detach() for operand in problem.operands], torch.as_tensor)


def _compile_and_discard(geometry: Geometry, device: str) -> None:
    _compile(
        Problem(geometry, torch.zeros(geometry.elements, dtype=storage_type(geometry.dtype), device=device))
    ).call()
    torch.cuda.empty_cache()


def warm_compile_cache(machine: Machine, geometries: list[Geometry]) -> None:
    """Fills torch.compile's cache on disk from parallel processes. Their failures show again when a row is timed."""
    device = str(machine.allocate(1, "uint8").device)
    workers = min(len(os.sched_getaffinity(0)), len(geometries), 13)
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        for geometry in geometries:
            pool.submit(_compile_and_discard, geometry, device)


def _numpy(machine: Machine, problem: Problem) -> list[Contestant]:
    if problem.geometry.dtype == "bfloat16":
        return []
    operands = [operand.numpy() for operand in problem.operands]
    return [_contestant(spelling, operands, torch.as_tensor) for spelling in array_spellings(numpy, problem.geometry)]


def _cupy(machine: Machine, problem: Problem) -> list[Contestant]:
    cupy = importlib.import_module("cupy")
    _cupy_stream(machine.context.stream).use()
    operands = [apply_view(cupy.from_dlpack(dense), problem.geometry.view) for dense in problem.dense]

    def to_torch(result: Any) -> torch.Tensor:
        return from_dlpack(cupy.asarray(result))

    return [_contestant(spelling, operands, to_torch) for spelling in array_spellings(cupy, problem.geometry)]


@functools.cache
def _cupy_stream(handle: int) -> Any:
    return importlib.import_module("cupy").cuda.ExternalStream(handle)


def _jax(machine: Machine, problem: Problem) -> list[Contestant]:
    jax, xp = importlib.import_module("jax"), importlib.import_module("jax.numpy")
    spelling, view = array_spellings(xp, problem.geometry)[0], problem.geometry.view
    # JAX has no strided arrays, so the view is part of the compiled function, which fuses it.
    compiled = jax.jit(lambda *dense: spelling(*(apply_view(operand, view) for operand in dense)))
    machine.settle()
    call = functools.partial(compiled, *(xp.from_dlpack(dense) for dense in problem.dense))
    return [Contestant(call, lambda: from_dlpack(call().block_until_ready()), jax.block_until_ready)]


PEERS: dict[str, Callable[[Machine, Problem], list[Contestant]]] = {
    "torch": _torch,
    "numpy": _numpy,
    "cub": cub.contestants,
    "compiled": lambda machine, problem: [_compile(problem)],
    "jax": _jax,
    "cupy": _cupy,
}


def versions() -> str:
    """Those of the peers that have been loaded."""
    return ", ".join(f"{name} {sys.modules[name].__version__}" for name in PEERS if name in sys.modules)
