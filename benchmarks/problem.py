"""A reduction to time: its op, its operands as views of one buffer, and the data that fills them."""

import math
from dataclasses import dataclass
from typing import Any

import torch

# Each type's number in tadpole.h, and the PyTorch type that holds it. PyTorch has few ops for wide unsigned types,
# so signed ones stand in: no data here sets their top bit.
TYPES = {
    "bool": (1, torch.uint8),
    "int8": (7, torch.int8),
    "uint8": (11, torch.uint8),
    "int16": (8, torch.int16),
    "uint16": (12, torch.int16),
    "int32": (9, torch.int32),
    "uint32": (13, torch.int32),
    "int64": (10, torch.int64),
    "uint64": (14, torch.int64),
    "float16": (3, torch.float16),
    "bfloat16": (17, torch.bfloat16),
    "float32": (5, torch.float32),
    "float64": (6, torch.float64),
}
PAIR_OPS = {"dot", "manhattan", "euclidean", "cosine_similarity", "jaccard", "hamming"}
NORM_POWER = 3.0
LINE_BYTES = 64

Shape = tuple[int, ...]


def storage_type(dtype: str) -> torch.dtype:
    return TYPES[dtype][1]


def apply_view(dense: Any, view: str) -> Any:
    """Takes a view of any library's row-major array."""
    if view == "f":
        return dense.permute(*reversed(range(dense.ndim))) if torch.is_tensor(dense) else dense.T
    if view == "step2":
        return dense[..., ::2]
    if view == "crop1":
        return dense[(slice(1, -1),) * dense.ndim]
    return dense


@dataclass(frozen=True)
class Geometry:
    """`shape` is that of x before it is sliced. Views are c, f, step2, crop1, misaligned and broadcast_y."""

    op: str
    dtype: str
    shape: Shape
    dims: Shape
    view: str = "c"
    all_pairs: bool = False

    @property
    def dense_shapes(self) -> list[Shape]:
        x = self.shape[::-1] if self.view == "f" else self.shape
        if self.op not in PAIR_OPS:
            return [x]
        return [x, tuple(x[d] for d in self.dims) if self.view == "broadcast_y" else x]

    @property
    def elements(self) -> int:
        """The buffer length that `Problem` needs."""
        return sum(self.padded_length(shape) for shape in self.dense_shapes)

    def padded_length(self, shape: Shape) -> int:
        """Leaves the next operand aligned as an allocation of its own would be."""
        return math.ceil((math.prod(shape) + (self.view == "misaligned")) / 512) * 512


class Problem:
    """A geometry laid over the start of `buffer`."""

    def __init__(self, geometry: Geometry, buffer: torch.Tensor) -> None:
        self.geometry = geometry
        self.dense = []
        start = int(geometry.view == "misaligned")
        for shape in geometry.dense_shapes:
            self.dense.append(buffer[start : start + math.prod(shape)].view(shape))
            start += geometry.padded_length(shape)
        self.operands: list[torch.Tensor] = [apply_view(dense, geometry.view) for dense in self.dense]
        self.x = self.operands[0]
        self.kept_dims = tuple(d for d in range(self.x.ndim) if d not in geometry.dims)
        self.output_shape = tuple(self.x.shape[d] for d in self.kept_dims) * (2 if geometry.all_pairs else 1)

    @property
    def input_bytes(self) -> int:
        return sum(_line_bytes(operand) for operand in self.operands)


def _line_bytes(view: torch.Tensor) -> int:
    """The bytes of the cache lines that a view touches: gaps shorter than a line are read too."""
    run, runs = view.itemsize, 1
    for stride, extent in sorted(zip(view.stride(), view.shape, strict=True)):
        if stride * view.itemsize - run < LINE_BYTES:
            run += stride * view.itemsize * (extent - 1)
        else:
            runs *= extent
    return run * runs


def fill(buffer: torch.Tensor, dtype: str, data: str, seed: int) -> None:
    """Writes random, sorted, constant or nan data. Random is standard normal, or uniform in 1..119 for integers."""
    generator = torch.Generator(buffer.device).manual_seed(seed)
    if data == "constant":
        buffer.fill_(1.5 if buffer.is_floating_point() else 1)
    elif data == "sorted":
        _fill_ascending(buffer, dtype)
    elif buffer.is_floating_point():
        buffer.normal_(generator=generator)
        if data == "nan":
            buffer[500::1009] = math.nan
    else:
        low, high = (0, 1) if dtype == "bool" else (1, 119)
        buffer.random_(low, high + 1, generator=generator)


def _fill_ascending(buffer: torch.Tensor, dtype: str) -> None:
    # Integers stop at 2^12, so that the float64 reference holds their sums of products exactly.
    top = 1 if buffer.is_floating_point() else 2 if dtype == "bool" else min(torch.iinfo(buffer.dtype).max, 1 << 12)
    step = top / (1 << buffer.numel().bit_length()) if buffer.is_floating_point() else top / (buffer.numel() + 1)
    start = 1
    for piece in torch.split(buffer, 1 << 24):
        piece.copy_(torch.arange(start, start + piece.numel(), dtype=torch.float64, device=buffer.device) * step)
        start += piece.numel()
