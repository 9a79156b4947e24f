"""What gets checked and timed, and what timing it gives."""

from collections.abc import Callable
from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Contestant:
    call: Callable[[], object]
    """Starts one reduction, at the least cost in Python."""

    result: Callable[[], torch.Tensor]
    """Runs one and returns its output."""

    wait: Callable[[object], object] | None = None
    """Waits for what `call` returned. Only for a GPU library whose own stream cannot be captured."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    launches: float | None = None
    """Graph nodes a call, where it was replayed as a CUDA graph."""
