"""Commands whose libraries are optional."""

from importlib import import_module

from hcclcheck.base.errors import InputError


def require_extra(extra: str, *modules: str) -> None:
    """Raise InputError, saying how to install the extra, unless all its modules can be imported."""
    for module in modules:
        try:
            import_module(module)
        except ImportError as error:
            state = "is not installed" if error.name == module else f"cannot be imported ({error})"
            raise InputError(
                f"this needs {module}, which {state}. It comes with the extra hcclcheck[{extra}]: "
                f"in a checkout of hcclcheck, run pip install '.[{extra}]'"
            ) from None
