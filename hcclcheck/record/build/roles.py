"""Which target of a user's build has the entries, and which has the AICPU kernels. Their sources tell."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hcclcheck.base.errors import InputError
from hcclcheck.record.build.database import Target, read_targets
from hcclcheck.record.build.pieces import Texts
from hcclcheck.record.folders import DATABASE_NAME
from hcclcheck.record.settings import Settings

_ENTRY = (
    r"Hccl(?:AllReduce|AllGatherV?|AlltoAll(?:VC?)?|Reduce(?:ScatterV?)?|Scatter|Broadcast|Send|BatchSendRecv)"
    r"(?:Custom)?"
)
_DEFINITION = r"\s*\([^;{}()]*\)\s*\{"
_MAIN = re.compile(rb"\nint\s+main\s*\(")
_C_FUNCTION = re.compile(rb'(?:extern "C"|\n(?:unsigned|uint32_t|u32|int)\b)[^;{}()=]*?(\w+)' + _DEFINITION.encode())
_CONFIG_NAME = re.compile(rb'"/?([\w./-]*\w\.json)"')
_CONFIG_FOLDER = re.compile(rb'"/(opp/[\w/-]+)"')
# As far below a build's folder as CMake puts that of a project within it.
_NESTED = ("*", "*/*", "*/*/*")


class Roles(NamedTuple):
    host: Target
    device: Target | None
    others: list[Target]  # without the programs
    databases: list[str]


def find_roles(path: str, settings: Settings, texts: Texts) -> Roles:
    """Raises InputError unless exactly one target has the entries."""
    databases = _distinct(map(_database_at, (path, *settings.builds)))
    roles = _roles_in(databases, settings, texts)
    if roles.device is None:
        folder = os.path.dirname(databases[0])
        nested = [str(file) for depth in _NESTED for file in sorted(Path(folder).glob(f"{depth}/{DATABASE_NAME}"))]
        # The build may be in the top folder of the sources, with builds of other things below it.
        for database in nested:
            kernels = _kernel_targets(roles.host, read_targets(database), texts)
            if kernels:
                return _roles_in([*databases, database], settings, texts)
    return roles


def config_names(host: Target, texts: Texts) -> list[str]:
    """The files that the host may look for under the toolkit's home, as paths or as bare names."""
    sources = [texts[source] for source in host.sources if b'.json"' in texts[source] or b'"/opp/' in texts[source]]
    names = {name.decode() for text in sources for name in _CONFIG_NAME.findall(text) if b".." not in name}
    names |= {file.name for source in host.sources for file in _configs_beside(source.parent)}
    folders = {folder.decode() for text in sources for folder in _CONFIG_FOLDER.findall(text)}
    return sorted(names | {os.path.join(folder, os.path.basename(name)) for folder in folders for name in names})


def _configs_beside(folder: Path) -> Iterable[Path]:
    """A custom operator keeps its kernel's file with the kernel, and may put the name together from parts."""
    return folder.parent.glob("op_kernel*/*.json") if folder.name == "op_host" else ()


def _database_at(path: str) -> str:
    return os.path.join(path, DATABASE_NAME) if os.path.isdir(path) else path


def _distinct(databases: Iterable[str]) -> list[str]:
    return list({os.path.realpath(database): database for database in databases}.values())


def _roles_in(databases: list[str], settings: Settings, texts: Texts) -> Roles:
    targets = [target for database in databases for target in read_targets(database) if target.sources]
    if not any(source.exists() for target in targets for source in target.sources):
        raise InputError("none of its C++ files is there; configure the build again on this machine", databases[0])
    libraries = [target for target in targets if not any(_MAIN.search(texts[source]) for source in target.sources)]
    names = "|".join(map(re.escape, settings.entries)) or _ENTRY
    entry = re.compile(f"(?:{names}){_DEFINITION}".encode())
    hosts = [target for target in libraries if any(entry.search(texts[source]) for source in target.sources)]
    if not hosts:
        wanted = settings.entries[0] if settings.entries else "an entry such as HcclAllReduce"
        raise InputError(f"none of its libraries defines {wanted}; give the host's build too, or --entry", databases[0])
    host = _only(hosts, "entries")
    others = [target for target in libraries if target is not host]
    kernels = _kernel_targets(host, others, texts)
    device = _only(kernels, "the host's AICPU kernels") if kernels else None
    return Roles(host, device, [target for target in others if target is not device], databases)


def _only(targets: Sequence[Target], what: str) -> Target:
    """A static copy of a shared library does not count."""
    first, *more = [target for target in targets if target.is_shared] or targets
    if more:
        message = f"the targets {first.name} and {more[0].name} both have {what}; configure a build with one of them"
        raise InputError(message, more[0].database)
    return first


def _kernel_targets(host: Target, targets: Sequence[Target], texts: Texts) -> list[Target]:
    """The host names a kernel in a string, which may be in a header."""
    folders = {folder for options in host.sources.values() for folder in options.folders}

    def launches(name: bytes) -> bool:
        quoted = b'"%b"' % name
        headers = (header for folder in folders for header in Path(folder).glob("*.h"))
        return any(quoted in texts[file] for file in host.sources) or any(quoted in texts[file] for file in headers)

    def has_kernel(target: Target) -> bool:
        with_c = (texts[source] for source in target.sources if b'extern "C"' in texts[source])
        return any(launches(name) for text in with_c for name in _C_FUNCTION.findall(text) if b"kernel" in name.lower())

    def has_any_launched(target: Target) -> bool:
        return any(launches(name) for source in target.sources for name in _C_FUNCTION.findall(texts[source]))

    return list(filter(has_kernel, targets)) or list(filter(has_any_launched, targets))
