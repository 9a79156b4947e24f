"""The cases of the cliff sweep: a seeded sample over ops, types, lengths, axes, layouts and data."""

import math
import random
from argparse import Namespace
from dataclasses import dataclass

from .problem import PAIR_OPS, TYPES, Geometry, Shape, storage_type
from .table import Row

# Ops that cost so little that memory should be their only limit. The others bring in every remaining fold.
CHEAP_OPS = ("sum", "mean", "max", "min", "amax", "argmax", "argmin", "argamax", "count_nonzero", "dot", "variance")
OTHER_OPS = ("asum", "prod", "norm2", "norm_p", "entropy", "logsumexp", "is_inf", *sorted(PAIR_OPS - {"dot"}))

# How often each choice is drawn, by the option that narrows it.
WEIGHTS = {
    "ops": dict.fromkeys(CHEAP_OPS, 3) | dict.fromkeys(OTHER_OPS, 1),
    "types": dict.fromkeys(TYPES, 1) | {"float32": 6, "float64": 2, "float16": 2, "bfloat16": 2, "uint8": 2},
    "axes": {"last": 8, "first": 6, "middle": 3, "outer": 2, "all": 1},
    "layouts": {"c": 5, "f": 2, "misaligned": 2, "step2": 1, "crop1": 1},
    "data": {"random": 3, "sorted": 1, "constant": 1, "nan": 1},
}


def is_dense_and_cheap(row: Row) -> bool:
    """Whether a row of the sweep's table is held to its limits."""
    return row["op"] in CHEAP_OPS and row["layout"] in ("c", "f", "misaligned")


@dataclass(frozen=True, order=True)
class Case:
    """The axes reduce about `length` elements: last [n, length], first [length, n], middle [n, length, inner] and
    outer [length / inner, n, inner]. All reduces the whole of [n, length]. n is what fills the bytes."""

    type: str
    data: str
    op: str
    axis: str
    layout: str
    length: int
    inner: int = 1

    def geometry(self, size: int, output_size: int) -> Geometry:
        """Input and output come to at most `size` bytes."""
        step, border = (2 if self.layout == "step2" else 1), (2 if self.layout == "crop1" else 0)
        element_size = storage_type(self.type).itemsize * (2 if self.op in PAIR_OPS else 1)
        length = min(self.length, size // (element_size * step * (1 + border) ** 2 + 1))

        def shape(n: int, inner: int) -> Shape:
            extents = {
                "first": (length, n),
                "middle": (n, length, inner),
                "outer": (length // inner, n, inner),
            }.get(self.axis, (n, length))
            return (*(extent + border for extent in extents[:-1]), extents[-1] * step + border)

        def cost(n: int, inner: int) -> int:
            outputs = {"all": 1, "middle": n * inner}.get(self.axis, n)
            return math.prod(shape(n, inner)) * element_size + outputs * output_size

        inner = min(self.inner, length) if self.axis == "outer" else self.inner
        while inner > 1 and cost(1, inner) > size:
            inner //= 2
        n = max((size - cost(0, inner)) // (cost(1, inner) - cost(0, inner)), 1)
        dims = {"first": (0,), "outer": (0, 2), "all": (0, 1)}.get(self.axis, (1,))
        return Geometry(self.op, self.type, shape(n, inner), dims, self.layout)


def _draw_length(draw: random.Random, shortest: int, longest: int) -> int:
    """Uniform in the logarithm; a power of two, an odd number, a prime or any number."""
    exponent = draw.uniform(math.log2(shortest), math.log2(longest))
    length = round(2**exponent)
    kind = draw.choice(("power", "odd", "prime", "any"))
    if kind == "power":
        length = 2 ** round(exponent)
    elif kind == "odd":
        length |= 1
    while kind == "prime" and any(length % divisor == 0 for divisor in range(2, math.isqrt(length) + 1)):
        length += 1
    return min(max(length, shortest), longest)


def sample(options: Namespace) -> list[Case]:
    draw = random.Random(options.seed)
    for option, weights in WEIGHTS.items():
        if unknown := set(getattr(options, option) or ()) - set(weights):
            raise SystemExit(f"--{option}: {', '.join(sorted(unknown))} is not one of {', '.join(weights)}")

    def pick(option: str) -> str:
        names = getattr(options, option) or list(WEIGHTS[option])
        return str(draw.choices(names, [WEIGHTS[option][name] for name in names])[0])

    def case() -> Case:
        dtype, data = pick("types"), pick("data")
        if data == "nan" and not storage_type(dtype).is_floating_point:
            data = "random"
        length, inner = _draw_length(draw, *options.lengths), _draw_length(draw, 2, 4096)
        return Case(dtype, data, pick("ops"), pick("axes"), pick("layouts"), length, inner)

    return [case() for _ in range(options.cases)]
