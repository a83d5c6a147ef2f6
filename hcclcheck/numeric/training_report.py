"""A training run as text and as JSON."""

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

from hcclcheck.base.phrases import plural
from hcclcheck.numeric.network import CLASSES, FEATURES, HIDDEN, PARAMETERS
from hcclcheck.numeric.training import TOLERANCE, Training
from hcclcheck.reports.tables import table_lines
from hcclcheck.reports.terminal import Part
from hcclcheck.reports.text import MARKS


def training_text(run: Training) -> Iterator[Sequence[Part]]:
    layers = f"dense {FEATURES}x{HIDDEN}, BatchNorm, tanh, dropout, dense {HIDDEN}x{CLASSES}"
    yield [f"Mesh:        {run.mesh.describe()}"]
    yield [f"Batch:       {plural(run.batch_size, 'sample')}, {run.mesh.share(run.batch_size):,} on each device"]
    yield [f"Model:       {layers}; {PARAMETERS} fp32 parameters"]
    if run.collectives:
        yield ["Collectives: ", ", ".join(f"{calls} x {name}" for name, calls in run.collectives.items())]
    if run.losses:
        rows = [[str(step), f"{mesh:.7f}", f"{alone:.7f}", ""] for step, (mesh, alone) in enumerate(run.losses, 1)]
        yield []
        yield from table_lines([["step", "loss on the mesh", "on one device", ""], *rows])
        yield []
        errors = f"{run.loss_error:.2g} in the loss, {run.parameter_error:.2g} in a parameter"
        yield [f"Largest error: {errors}; {TOLERANCE:g} is allowed"]
        yield [f"Dropout masks: {'the same as' if run.masks_match else 'not those'} on one device"]
        yield [
            f"Parameters:    {'the same bits on every device' if run.devices_agree else 'they differ between devices'}"
        ]
    yield [MARKS[run.status], run.reason or "the mesh matches one device"]


def training_json(run: Training) -> dict[str, Any]:
    def finite(number: float | None) -> float | None:
        return number if number is not None and isfinite(number) else None

    share = run.mesh.share(run.batch_size)
    return {
        "version": 1,
        "status": run.status,
        "reason": run.reason or None,
        "mesh": {"devices": run.mesh.devices, "origin": run.mesh.origin, "batch_per_device": share},
        "collectives": run.collectives,
        "losses": [finite(mesh) for mesh, _ in run.losses],
        "one_device_losses": [alone for _, alone in run.losses],
        "loss_error": finite(run.loss_error),
        "parameter_error": finite(run.parameter_error),
        "tolerance": TOLERANCE,
        "masks_match": run.masks_match,
        "devices_agree": run.devices_agree,
    }
