"""Checks a result against plain formulas in float64, before it is timed."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from .problem import NORM_POWER, Problem

# A formula maps TADs, one to a row, to their values and to the scale that the error bound is a multiple of.
Formula = Callable[..., tuple[Tensor, Tensor | float]]


class WrongResult(Exception):
    pass


def _sum_of(terms: Tensor, divisor: int = 1) -> tuple[Tensor, Tensor]:
    return terms.sum(1) / divisor, terms.abs().sum(1) / divisor


def _relative(value: Tensor, factor: float = 1) -> tuple[Tensor, Tensor]:
    return value, factor * value.abs()


def _norm(x: Tensor) -> Tensor:
    return (x * x).sum(1).sqrt()


def _variance(x: Tensor) -> Tensor:
    shifted = x - x[:, :1]
    shifted -= shifted.mean(1, keepdim=True)
    return (shifted * shifted).sum(1) / max(x.shape[1] - 1, 1)


def _product(x: Tensor) -> tuple[Tensor, Tensor]:
    # Through logarithms, since a running product may leave the range and come back. Each factor rounds once.
    logs, log_scale = _sum_of(x.abs().log())
    value = logs.exp() * (1 - 2 * ((x < 0).sum(1) % 2))
    return value, value.abs() * (1 + (x.shape[1] + log_scale) / 16)


def _logsumexp(x: Tensor) -> tuple[Tensor, Tensor]:
    value = x.logsumexp(1)
    return value, 1 + value.abs()


def _jaccard(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    (low, low_scale), (high, high_scale) = _sum_of(x.minimum(y)), _sum_of(x.maximum(y))
    return 1 - low / high, 1 + (low_scale + high_scale * (low / high).abs()) / high.abs()


FORMULAS: dict[str, Formula] = {
    "argmax": lambda x: (x.argmax(1), 0),
    "argmin": lambda x: (x.argmin(1), 0),
    "argamax": lambda x: (x.abs().argmax(1), 0),
    "max": lambda x: (x.amax(1), 0),
    "min": lambda x: (x.amin(1), 0),
    "amax": lambda x: (x.abs().amax(1), 0),
    "count_nonzero": lambda x: ((x != 0).sum(1), 0),
    "is_inf": lambda x: (x.isinf().any(1), 0),
    "sum": _sum_of,
    "asum": lambda x: _sum_of(x.abs()),
    "mean": lambda x: _sum_of(x, x.shape[1]),
    "prod": _product,
    "norm2": lambda x: _relative(_norm(x)),
    "norm_p": lambda x: _relative((x.abs() ** NORM_POWER).sum(1) ** (1 / NORM_POWER)),
    "entropy": lambda x: _sum_of(-torch.xlogy(x, x)),
    "logsumexp": _logsumexp,
    "variance": lambda x: _relative(_variance(x), 4),
    "stddev": lambda x: _relative(_variance(x).sqrt(), 4),
    "dot": lambda x, y: _sum_of(x * y),
    "manhattan": lambda x, y: _sum_of((x - y).abs()),
    "euclidean": lambda x, y: _relative(_norm(x - y)),
    "cosine_similarity": lambda x, y: ((x * y).sum(1) / (_norm(x) * _norm(y)), 2),
    "jaccard": _jaccard,
    "hamming": lambda x, y: _relative((x != y).sum(1).double() / x.shape[1]),
}


class Reference:
    """Expected values for every output, or for as many as read about `sample` elements, the last included."""

    def __init__(self, problem: Problem, sample: int | None = None) -> None:
        self._outputs = math.prod(problem.output_shape)
        length = math.prod(problem.x.shape[d] for d in problem.geometry.dims)
        self._picks = None
        if sample is not None and max(sample // length, 1) < self._outputs:
            count = max(sample // length, 1)
            steps = torch.arange(count, 0, -1, device=problem.x.device)
            self._picks = steps * (self._outputs - 1) // count

        picks = [self._picks, self._picks]
        if problem.geometry.all_pairs:
            assert self._picks is not None, "all pairs would not fit in memory"
            picks = [self._picks // problem.output_shape[-1], self._picks % problem.output_shape[-1]]
        tads = [_tads(problem, *chosen).reshape(-1, length) for chosen in zip(problem.operands, picks, strict=False)]

        self._scale: Tensor | float = 0
        if problem.geometry.op == "prod" and not problem.x.is_floating_point():
            self._values = tads[0].long().prod(1)
        else:
            self._values, self._scale = FORMULAS[problem.geometry.op](*(tad.double() for tad in tads))
        # Tadpole's documented bound is 64 roundings. Where it too works in float64, the reference has its own 64.
        narrow = problem.x.is_floating_point() and problem.x.itemsize < 8
        self.tadpole_error = 64 * 2.0**-24 if narrow else 128 * 2.0**-53

    def check(self, result: Tensor, error: float) -> None:
        """Raises WrongResult unless values are within `error` times their scale, and integers are exact."""
        if result.numel() != self._outputs:
            raise WrongResult(f"{result.numel()} outputs, expected {self._outputs}")
        got = result.reshape(-1) if self._picks is None else result.reshape(-1)[self._picks]
        right = got == self._values.to(got.dtype)
        if got.is_floating_point():
            limits = torch.finfo(got.dtype)
            bound = error * self._scale + limits.eps * (self._values.abs() + limits.smallest_normal)
            right |= ((got.double() - self._values).abs() <= bound) & self._values.isfinite()
            right |= got.isnan() & self._values.isnan()
        if not right.all():
            first = int(right.byte().argmin())
            position = first if self._picks is None else int(self._picks[first])
            raise WrongResult(f"output {position} is {got[first].item()}, expected {self._values[first].item()}")


def _tads(problem: Problem, operand: Tensor, picks: Tensor | None) -> Tensor:
    if operand.ndim < problem.x.ndim:
        return operand
    tads = operand.permute(problem.kept_dims + problem.geometry.dims)
    if picks is None:
        return tads
    coordinates: list[Tensor] = []
    for extent in reversed(tads.shape[: len(problem.kept_dims)]):
        coordinates.insert(0, picks % extent)
        picks = picks // extent
    return tads[tuple(coordinates)]
