"""A small network (dense, BatchNorm, tanh, dropout, dense) and its training, for any number of devices."""

from collections.abc import Callable, Sequence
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
    """Each device draws only its own rows of the global dropout mask, by skipping ahead in one stream."""
    features = _generator(seed, _DATA, step).normal(size=(size, FEATURES))[samples.start : samples.stop]
    mask = _generator(seed, _DROPOUT, step, skip=samples.start * HIDDEN).random((len(samples), HIDDEN)) < _KEEP
    return Batch(features.astype(np.float32), features[:, :CLASSES].argmax(axis=1), mask)


def loss_and_gradients(
    parameters: Sequence[Values], batches: Sequence[Batch], all_reduce: AllReduce
) -> tuple[Sequence[Values], Sequence[Values]]:
    """On each device, over the global batch. Devices learn of one another only through `all_reduce`."""
    size = sum(len(batch.labels) for batch in batches)
    devices = [_Device(_named(own), batch, size) for own, batch in zip(parameters, batches, strict=True)]
    sums = all_reduce([device.first_layer() for device in devices])
    losses = all_reduce([device.forward(own) for device, own in zip(devices, sums, strict=True)])
    sums = all_reduce([device.back_to_norm() for device in devices])
    return losses, all_reduce([device.backward(own) for device, own in zip(devices, sums, strict=True)])


def updated(parameters: Values, velocity: Values, gradient: Values) -> tuple[Values, Values]:
    velocity = _MOMENTUM * velocity + gradient
    return parameters - _RATE * velocity, velocity


class _Device:
    """One step, cut where it needs a sum over all devices. Each part returns this device's share of that sum."""

    def __init__(self, weights: dict[str, Values], batch: Batch, global_size: int) -> None:
        self._weights, self._batch, self._size = weights, batch, global_size

    def first_layer(self) -> Values:
        self._raw = self._batch.features @ self._weights["first"]
        return np.concatenate([self._raw.sum(axis=0), (self._raw**2).sum(axis=0)])

    def forward(self, sums: Values) -> Values:
        weights, batch = self._weights, self._batch
        mean, mean_square = sums.reshape(2, HIDDEN) / self._size
        self._scale = 1 / np.sqrt(np.maximum(mean_square - mean**2, 0) + _EPSILON)
        self._normal = (self._raw - mean) * self._scale
        # Not ReLU, whose kink would turn a last-bit difference into a different gradient.
        self._active = np.tanh(self._normal * weights["gain"] + weights["shift"])
        self._kept = self._active * batch.mask / _KEEP
        scores = self._kept @ weights["last"] + weights["bias"]
        scores -= scores.max(axis=1, keepdims=True)
        self._log_odds = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
        loss: Values = -self._log_odds[np.arange(len(batch.labels)), batch.labels].sum(keepdims=True) / self._size
        return loss

    def back_to_norm(self) -> Values:
        batch = self._batch
        self._to_scores = (np.exp(self._log_odds) - (batch.labels[:, None] == np.arange(CLASSES))) / self._size
        self._to_norm = self._to_scores @ self._weights["last"].T * batch.mask / _KEEP * (1 - self._active**2)
        self._own_sums: Values = np.concatenate([self._to_norm.sum(axis=0), (self._to_norm * self._normal).sum(axis=0)])
        return self._own_sums

    def backward(self, sums: Values) -> Values:
        plain, weighted = sums.reshape(2, HIDDEN) / self._size
        to_raw = (self._to_norm - plain - self._normal * weighted) * self._weights["gain"] * self._scale
        gradients = {
            "first": self._batch.features.T @ to_raw,
            "gain": self._own_sums[HIDDEN:],
            "shift": self._own_sums[:HIDDEN],
            "last": self._kept.T @ self._to_scores,
            "bias": self._to_scores.sum(axis=0),
        }
        return np.concatenate([gradients[name].ravel() for name in _SHAPES])


def _named(parameters: Values) -> dict[str, Values]:
    ends = np.cumsum([np.prod(shape) for shape in _SHAPES.values()])
    parts = np.split(parameters, ends[:-1])
    return {name: part.reshape(shape) for (name, shape), part in zip(_SHAPES.items(), parts, strict=True)}


def _generator(seed: int, purpose: int, step: int, skip: int = 0) -> np.random.Generator:
    bits = np.random.Philox(key=seed, counter=[0, 0, step, purpose])
    return np.random.Generator(bits.advance(skip // _DRAWS_A_COUNT))
