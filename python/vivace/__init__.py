"""Fast simulation of living matter. See docs/python.md."""

from vivace._core import version as __version__
from vivace._errors import Error, InputError, NumericalError
from vivace._examples import examples, new
from vivace._memory_result import MemoryResult
from vivace._model import Model
from vivace._result import Result, open
from vivace._run import run
from vivace._simulation import Simulation

__all__ = [
    "Error",
    "InputError",
    "MemoryResult",
    "Model",
    "NumericalError",
    "Result",
    "Simulation",
    "__version__",
    "examples",
    "new",
    "open",
    "run",
]
