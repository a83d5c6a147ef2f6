"""A few training steps on a mesh, with every exchange through a trace, against the same steps on one device."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from hcclcheck.base.limits import check_limit
from hcclcheck.cases.checking import check_calls
from hcclcheck.generate import catalog
from hcclcheck.mesh import Mesh
from hcclcheck.model.params import Params
from hcclcheck.model.result import Status, error_codes
from hcclcheck.model.trace import Trace
from hcclcheck.numeric import network
from hcclcheck.numeric.arithmetic import Values
from hcclcheck.numeric.devices import Hang, run_collective
from hcclcheck.rules.options import Options
from hcclcheck.subjects.opening import open_subject

# Of the loss and of each parameter, which are all near 1 or below. Sums in another order differ by about 1e-6.
TOLERANCE = 1e-4
MAX_BATCH_SIZE = 65_536
MAX_DEVICES = 256

_Exchange = Callable[[str, Sequence[Values]], Sequence[Values]]


class _Run(NamedTuple):
    losses: list[list[float]]  # by step, then by device
    parameters: Sequence[Values]
    masks: list[Values]  # by step, over the global batch


@dataclass(frozen=True)
class Training:
    mesh: Mesh
    batch_size: int
    collectives: dict[str, int]  # calls, by the name of their trace
    status: Status
    reason: str
    # After a hang, the rest is empty.
    losses: Sequence[tuple[float, float]] = ()  # by step: on the mesh, and on one device
    loss_error: float | None = None
    parameter_error: float | None = None
    masks_match: bool | None = None
    devices_agree: bool | None = None


def train(mesh: Mesh, batch_size: int, steps: int, seed: int, algorithm: str | None, shape: Params) -> Training:
    """How the mesh compares with one device. `shape` has the topology and the CCL size, if they are given."""
    check_limit("batch size", batch_size, MAX_BATCH_SIZE)
    check_limit("devices of a simulated step", mesh.devices, MAX_DEVICES)
    mesh.share(batch_size)
    exchanges = _Exchanges(mesh.devices, algorithm, shape, seed)
    alone = _run(1, batch_size, steps, seed, _no_exchange)
    try:
        with np.errstate(all="ignore"):
            meshed = _run(mesh.devices, batch_size, steps, seed, exchanges if mesh.devices > 1 else _no_exchange)
            loss_error = _largest(np.array(meshed.losses) - np.array(alone.losses))
            parameter_error = _largest(np.array(meshed.parameters) - alone.parameters[0])
    except Hang as hang:
        return Training(mesh, batch_size, exchanges.calls, "failed", hang.message)
    masks_match = np.array_equal(meshed.masks, alone.masks)
    problems = {
        "the loss differs from one device's": loss_error > TOLERANCE,
        "the parameters differ from one device's": parameter_error > TOLERANCE,
        "the dropout masks differ": not masks_match,
    }
    reason = "; ".join(text for text, is_there in problems.items() if is_there)
    status: Status = "failed" if reason else "passed"
    if errors := exchanges.errors():
        status = "failed" if reason else "inconclusive"
        opening = f"{reason};" if reason else "these numbers match, but"
        reason = f"{opening} `hcclcheck sweep` finds {errors}"
    elif reason and masks_match and _amplifies_rounding(alone, batch_size, steps, seed):
        status = "inconclusive"
        reason += ", but this run amplifies rounding even on one device; use a larger batch or fewer steps"
    losses = [(on_mesh[0], single[0]) for on_mesh, single in zip(meshed.losses, alone.losses, strict=True)]
    agree = len({array.tobytes() for array in meshed.parameters}) == 1
    return Training(
        mesh, batch_size, exchanges.calls, status, reason, losses, loss_error, parameter_error, masks_match, agree
    )


def _run(devices: int, batch_size: int, steps: int, seed: int, exchange: _Exchange) -> _Run:
    share = batch_size // devices
    # Only the first device starts with the right parameters, so the broadcast has to work.
    start = network.initial_parameters(seed)
    parameters = exchange("broadcast", [start, *[np.zeros_like(start)] * (devices - 1)])
    velocities: Sequence[Values] = [np.zeros_like(start)] * devices
    losses, masks = [], []
    for step in range(steps):
        batches = [
            network.batch_share(seed, step, batch_size, range(first, first + share))
            for first in range(0, batch_size, share)
        ]
        loss, gradients = network.loss_and_gradients(parameters, batches, partial(exchange, "allreduce"))
        parameters, velocities = zip(*map(network.updated, parameters, velocities, gradients), strict=True)
        losses.append([float(array[0]) for array in loss])
        masks.append(np.concatenate([batch.mask for batch in batches]))
    return _Run(losses, parameters, masks)


def _amplifies_rounding(alone: _Run, batch_size: int, steps: int, seed: int) -> bool:
    """Whether one device ends far off if every sum is off by a last bit. BatchNorm over a few samples does that."""
    random = np.random.default_rng(seed)

    def jitter(_collective: str, arrays: Sequence[Values]) -> Sequence[Values]:
        ways = (random.choice(np.array([-np.inf, np.inf], np.float32), array.shape) for array in arrays)
        return [np.nextafter(array.astype(np.float32), way) for array, way in zip(arrays, ways, strict=True)]

    shaken = _run(1, batch_size, steps, seed, jitter)
    return _largest(shaken.parameters[0] - alone.parameters[0]) > TOLERANCE / 10


def _no_exchange(_collective: str, arrays: Sequence[Values]) -> Sequence[Values]:
    return [array.astype(np.float32) for array in arrays]


def _largest(differences: Values) -> float:
    return float(np.nan_to_num(np.abs(differences), nan=np.inf, posinf=np.inf).max())


class _Exchanges:
    """Runs each collective through its trace, each time in another schedule."""

    def __init__(self, devices: int, algorithm: str | None, shape: Params, seed: int) -> None:
        self._shape = Params(ranks=devices, topology=shape.topology, buffers=shape.buffers, dtype="fp32")
        subject = open_subject(algorithm)
        chosen = subject.label("allreduce")
        serves_both = not subject.files and chosen in catalog.algorithms()["broadcast"]
        self._subjects = {"allreduce": subject, "broadcast": open_subject(chosen if serves_both else None)}
        self._traces: dict[tuple[str, int], Trace] = {}
        self._seeds = count(seed)
        self.calls: Counter[str] = Counter()

    def __call__(self, collective: str, arrays: Sequence[Values]) -> Sequence[Values]:
        key = collective, arrays[0].size
        if key not in self._traces:
            params = self._shape.overridden_by(Params(collective, count=arrays[0].size))
            self._traces[key] = self._subjects[collective].trace(params)
        self.calls[self._traces[key].name] += 1
        return run_collective(self._traces[key], _no_exchange(collective, arrays), next(self._seeds))

    def errors(self) -> str:
        """The codes that the checker finds in these calls, each made twice in a row."""
        results = (check_calls([trace], Options(repeat=2, fixes=False)).result for trace in self._traces.values())
        return ", ".join(error_codes(*results))
