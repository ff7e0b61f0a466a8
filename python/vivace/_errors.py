"""The engine's errors, with the command line's messages and exit statuses."""

import importlib
from types import ModuleType


class Error(Exception):
    """A failure with a message meant for the user. This class itself means the disk, a GPU or a cluster."""

    __module__ = "vivace"
    status = 1


class InputError(Error, ValueError):
    """The case, a file or the memory will not do."""

    __module__ = "vivace"
    status = 2


class NumericalError(Error, ArithmeticError):
    """NaN, overflow, or a solver that does not converge."""

    __module__ = "vivace"
    status = 3


def import_extra(name: str) -> ModuleType:
    """Imports an optional package, whose extra has the same name."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        raise ModuleNotFoundError(f"this needs the package {name}. Run: pip install {name}", name=name) from None
