"""A small network (dense, BatchNorm, tanh, dropout, dense) and its training, for any number of devices."""

from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np

from hcclcheck.numeric.arithmetic import Values

FEATURES, HIDDEN, CLASSES = 16, 32, 4
_SHAPES = {
    "first": (FEATURES, HIDDEN),
    "gain": (HIDDEN,),
    "shift": (HIDDEN,),
    "last": (HIDDEN, CLASSES),
    "bias": (CLASSES,),
}
PARAMETERS = sum(int(np.prod(shape)) for shape in _SHAPES.values())
_KEEP, _EPSILON, _RATE, _MOMENTUM = 0.75, 1e-3, 0.1, 0.9
# Philox gives four numbers for each step of its counter.
_DRAWS_A_COUNT = 4
_WEIGHTS, _DATA, _DROPOUT = range(3)

# From one array for each device to their sum on each.
AllReduce = Callable[[Sequence[Values]], Sequence[Values]]


class Batch(NamedTuple):
    """One device's share."""

    features: Values
    labels: Values
    mask: Values


def initial_parameters(seed: int) -> Values:
    parameters = _generator(seed, _WEIGHTS, 0).normal(0, 0.25, PARAMETERS)
    _named(parameters)["gain"][:] = 1
    return parameters.astype(np.float32)


def batch_share(seed: int, step: int, size: int, samples: range) -> Batch:
    """One device's samples. It draws only its rows of the global dropout mask, by skipping ahead in one stream."""
    features = _generator(seed, _DATA, step).normal(size=(size, FEATURES))[samples.start : samples.stop]
    mask = _generator(seed, _DROPOUT, step, skip=samples.start * HIDDEN).random((len(samples), HIDDEN)) < _KEEP
    return Batch(features.astype(np.float32), features[:, :CLASSES].argmax(axis=1), mask)


def loss_and_gradients(
    parameters: Sequence[Values], batches: Sequence[Batch], all_reduce: AllReduce
) -> tuple[Sequence[Values], Sequence[Values]]:
    """Each device's loss and gradients over the global batch. Devices exchange data only through `all_reduce`."""
    size = sum(len(batch.labels) for batch in batches)
    devices = [_step(_named(weights), batch, size) for weights, batch in zip(parameters, batches, strict=True)]

    def next_sums(sums: Sequence[Values]) -> Sequence[Values]:
        return all_reduce([device.send(total) for device, total in zip(devices, sums, strict=True)])

    statistics = all_reduce([next(device) for device in devices])
    losses = next_sums(statistics)
    norm_gradients = next_sums(losses)
    return losses, next_sums(norm_gradients)


def updated(parameters: Values, velocity: Values, gradient: Values) -> tuple[Values, Values]:
    velocity = _MOMENTUM * velocity + gradient
    return parameters - _RATE * velocity, velocity


def _step(weights: dict[str, Values], batch: Batch, global_size: int) -> Generator[Values, Values, None]:
    """One device's step. Where it needs a sum over all devices, it yields its share and is sent the sum."""
    raw = batch.features @ weights["first"]
    statistics = yield np.concatenate([raw.sum(axis=0), (raw**2).sum(axis=0)])

    mean, mean_square = statistics.reshape(2, HIDDEN) / global_size
    scale = 1 / np.sqrt(np.maximum(mean_square - mean**2, 0) + _EPSILON)
    normal = (raw - mean) * scale
    # Not ReLU, whose kink would turn a last-bit difference into a different gradient.
    active = np.tanh(normal * weights["gain"] + weights["shift"])
    kept = active * batch.mask / _KEEP
    scores = kept @ weights["last"] + weights["bias"]
    scores -= scores.max(axis=1, keepdims=True)
    log_odds = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    yield -log_odds[np.arange(len(batch.labels)), batch.labels].sum(keepdims=True) / global_size  # the loss

    to_scores = (np.exp(log_odds) - (batch.labels[:, None] == np.arange(CLASSES))) / global_size
    to_norm = to_scores @ weights["last"].T * batch.mask / _KEEP * (1 - active**2)
    to_shift, to_gain = to_norm.sum(axis=0), (to_norm * normal).sum(axis=0)
    norm_gradients = yield np.concatenate([to_shift, to_gain])

    plain, weighted = norm_gradients.reshape(2, HIDDEN) / global_size
    to_raw = (to_norm - plain - normal * weighted) * weights["gain"] * scale
    gradients = {
        "first": batch.features.T @ to_raw,
        "gain": to_gain,
        "shift": to_shift,
        "last": kept.T @ to_scores,
        "bias": to_scores.sum(axis=0),
    }
    yield np.concatenate([gradients[name].ravel() for name in _SHAPES])


def _named(parameters: Values) -> dict[str, Values]:
    ends = np.cumsum([np.prod(shape) for shape in _SHAPES.values()])
    parts = np.split(parameters, ends[:-1])
    return {name: part.reshape(shape) for (name, shape), part in zip(_SHAPES.items(), parts, strict=True)}


def _generator(seed: int, purpose: int, step: int, skip: int = 0) -> np.random.Generator:
    bits = np.random.Philox(key=seed, counter=[0, 0, step, purpose])
    return np.random.Generator(bits.advance(skip // _DRAWS_A_COUNT))
