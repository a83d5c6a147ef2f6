"""How many simulated devices a training step runs on, and who said so."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from hcclcheck.base.errors import InputError, placed
from hcclcheck.base.limits import MAX_RANKS, check_limit
from hcclcheck.base.phrases import plural
from hcclcheck.base.spelling import parse_number

_DEVICES_VARIABLE = "HCCLCHECK_DEVICES"
_VISIBLE_VARIABLES = ("ASCEND_RT_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")
_DEVICE_ID = re.compile(r"[0-9]+|(GPU|MIG)-[\w/-]+")
_END_OF_LIST = re.compile(r"-[0-9]+")


@dataclass(frozen=True)
class Mesh:
    """A line of devices. `origin` names where its size came from."""

    devices: int
    origin: str

    def share(self, batch_size: int) -> int:
        """The samples of a global batch that each device takes."""
        if batch_size % self.devices:
            raise InputError(
                f"a batch of {batch_size} does not divide evenly among {self.devices} devices (from {self.origin})"
            )
        return batch_size // self.devices

    def describe(self) -> str:
        """`4 devices (from --devices)`."""
        alone = ": no mesh and no collectives" if self.devices == 1 else ""
        return f"{plural(self.devices, 'device')} (from {self.origin}){alone}"


def resolve_mesh(flag: int | None, model_file: int | None = None, environ: Mapping[str, str] = os.environ) -> Mesh:
    """The first that is given: the flag, the model file's key, HCCLCHECK_DEVICES, every visible device, 1."""
    variable = next((name for name in _VISIBLE_VARIABLES if name in environ), None)
    visible = _count_visible(variable, environ[variable]) if variable else 0
    if flag is not None:
        mesh = Mesh(flag, "--devices")
    elif model_file is not None:
        mesh = Mesh(model_file, "the model file")
    elif environ.get(_DEVICES_VARIABLE, "").strip():
        with placed(key=_DEVICES_VARIABLE):
            mesh = Mesh(parse_number(environ[_DEVICES_VARIABLE]), _DEVICES_VARIABLE)
    elif variable and visible:
        mesh = Mesh(visible, variable)
    else:
        mesh = Mesh(1, "the default")

    if mesh.devices < 1:
        raise InputError(f"{mesh.origin} asks for {mesh.devices} devices; there must be at least 1")
    check_limit(f"devices (from {mesh.origin})", mesh.devices, MAX_RANKS)
    # People hide every accelerator to stay on the CPU, and one device needs no mesh.
    if variable and mesh.devices > max(visible, 1):
        raise InputError(f"{mesh.origin} asks for {mesh.devices} devices, but {variable} makes only {visible} visible")
    return mesh


def _count_visible(variable: str, listed: str) -> int:
    devices = set()
    for entry in filter(None, (part.strip() for part in listed.split(","))):
        if _END_OF_LIST.fullmatch(entry):
            break
        if not _DEVICE_ID.fullmatch(entry):
            raise InputError(f"{variable}: '{entry[:40]}' is not a device id; list ids with commas, as in 0,1,2,3")
        devices.add(entry.lstrip("0"))
    return len(devices)
