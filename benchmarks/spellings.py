"""How each peer's users write each op. Where there are several natural ways, all are timed and the fastest counts."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as functional

from .problem import Geometry

Spelling = Callable[..., Any]


def _axis(geometry: Geometry) -> Any:
    if len(geometry.dims) == len(geometry.shape):
        return None
    return geometry.dims[0] if len(geometry.dims) == 1 else geometry.dims


def torch_spellings(geometry: Geometry) -> list[Spelling]:
    """The first is the one that torch.compile gets."""
    dim, norm = _axis(geometry), torch.linalg.vector_norm
    if geometry.all_pairs:
        power = {"manhattan": 1, "euclidean": 2}[geometry.op]
        return [lambda x, y: torch.cdist(x, y, power, compute_mode="donot_use_mm_for_euclid_dist")]
    whole = dim is None
    spellings: dict[str, list[Spelling]] = {
        "sum": [lambda x: x.sum(dim)],
        "mean": [lambda x: x.mean(dim)],
        "max": [lambda x: x.amax(geometry.dims)],
        "argmax": [lambda x: x.argmax(dim)] + ([] if whole else [lambda x: x.max(dim).indices]),
        "argmin": [lambda x: x.argmin(dim)],
        "argamax": [lambda x: x.abs().argmax(dim)],
        "count_nonzero": [lambda x: torch.count_nonzero(x, dim)],
        "norm2": [lambda x: norm(x, dim=dim)],
        "variance": [lambda x: x.var(dim)],
        "stddev": [lambda x: x.std(dim)],
        "logsumexp": [lambda x: x.logsumexp(geometry.dims)],
        "dot": [lambda x, y: (x * y).sum(dim), torch.dot if whole else lambda x, y: torch.einsum("ij,ij->i", x, y)],
        "euclidean": [lambda x, y: norm(x - y, dim=dim)],
        "cosine_similarity": [
            lambda x, y: functional.cosine_similarity(x, y, dim),
            lambda x, y: x @ y / (norm(x, dim=dim) * norm(y)),
        ],
    }
    return spellings[geometry.op]


def array_spellings(xp: Any, geometry: Geometry) -> list[Spelling]:
    """For NumPy, CuPy or jax.numpy as `xp`. The first is the one that jax.jit gets."""
    axis, norm = _axis(geometry), xp.linalg.norm

    def inner(x: Any, y: Any) -> Any:
        return xp.dot(x, y) if axis is None else xp.einsum("ij,ij->i", x, y)

    def logsumexp(x: Any) -> Any:
        top = x.max(axis, keepdims=True)
        return xp.log(xp.exp(x - top).sum(axis)) + top.squeeze(axis)

    def euclidean(x: Any, y: Any) -> Any:
        difference = x - y
        return xp.sqrt(inner(difference, difference))

    spellings: dict[str, list[Spelling]] = {
        "sum": [lambda x: x.sum(axis)],
        "mean": [lambda x: x.mean(axis)],
        "max": [lambda x: x.max(axis)],
        "argmax": [lambda x: x.argmax(axis)],
        "argmin": [lambda x: x.argmin(axis)],
        "argamax": [lambda x: xp.abs(x).argmax(axis)],
        "count_nonzero": [lambda x: xp.count_nonzero(x, axis)],
        "norm2": [lambda x: norm(x, axis=axis)],
        "variance": [lambda x: x.var(axis, ddof=1)],
        "stddev": [lambda x: x.std(axis, ddof=1)],
        "logsumexp": [logsumexp],
        "dot": [lambda x, y: (x * y).sum(axis), inner],
        "euclidean": [lambda x, y: norm(x - y, axis=axis), euclidean],
        "cosine_similarity": [
            lambda x, y: (x * y).sum(axis) / (norm(x, axis=axis) * norm(y)),
            lambda x, y: x @ y / xp.sqrt(inner(x, x) * (y @ y)),
        ],
    }
    return spellings[geometry.op]
