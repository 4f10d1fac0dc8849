"""A researcher's own functions, and the parameters that they have set."""

import importlib
import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tagbrowser.core.parameters import Parameter, Value
from tagbrowser.errors import InputError
from tagbrowser.evaluation.options import Function


@dataclass(frozen=True)
class CustomFunction:
    """A researcher's function. Its failures are raised as `InputError`, with their file and line."""

    name: str
    source: str  # from which it can be loaded again
    function: Callable[..., Any]
    defaults: Mapping[str, Value] = field(default_factory=dict)  # of its keyword parameters

    def __call__(self, *given: Any, **parameters: Value) -> Any:
        try:
            return self.function(*given, **parameters)
        except Exception as error:
            raise _failure(self.name, error) from error


def _failure(name: str, error: BaseException) -> InputError:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename != __file__ and each.line]
    place = f" at {frames[0].filename}, line {frames[0].lineno}" if frames else ""
    return InputError(f"{name} failed{place}: {type(error).__name__}: {error}")


def loaded(given: Sequence[Function], taken: Sequence[str]) -> list[CustomFunction]:
    """Load the functions. Each is named after its function, and numbered if that name is `taken`."""
    found: list[CustomFunction] = []
    for each in given:
        function = _imported(each) if isinstance(each, str) else each
        if not callable(function):
            raise InputError(f"{each} is not a function.")
        if isinstance(each, str):
            module, _, name = each.rpartition(":")
        else:
            module, name = getattr(each, "__module__", ""), getattr(each, "__name__", type(each).__name__)
        module = str(Path(module).expanduser().absolute()) if module.endswith(".py") else module
        used = [*taken, *(other.name for other in found)]
        unique = next(n for n in (name, *(f"{name} {count}" for count in range(2, len(used) + 3))) if n not in used)
        found.append(CustomFunction(unique, f"{module}:{name}", function, _defaults(function)))
    return found


def _defaults(function: Callable[..., Any]) -> dict[str, Value]:
    with suppress(ValueError):  # some that are written in C have no signature
        each = inspect.signature(function).parameters.values()
        return {one.name: one.default for one in each if type(one.default) in (int, float, str)}
    return {}


def _imported(text: str) -> Any:
    module, _, name = text.rpartition(":")
    if not module or not name:
        raise InputError(f"“{text}” is not MODULE:FUNCTION, such as mine:votes for a function in mine.py.")
    file = Path(module).expanduser() if module.endswith(".py") else None
    sys.path.insert(0, place := str(file.absolute().parent if file else Path.cwd()))
    try:
        importlib.invalidate_caches()
        names = runpy.run_path(str(file)) if file else vars(importlib.import_module(module))
    except Exception as error:
        raise _failure(f"Loading {module}", error) from error
    finally:
        sys.path.remove(place)
    if name not in names:
        raise InputError(f"{module} has no function “{name}”.")
    return names[name]


class ParameterOverrides:
    """The values given with `--set`. One without METHOD. goes to each method that has that parameter and accepts it."""

    def __init__(self, given: Mapping[str, Value]) -> None:
        self._given, self._used = given, set[str]()
        self._refusals, self._known = dict[str, InputError](), set[str]()

    def of(self, method: str, table: Sequence[Parameter]) -> dict[str, Value]:
        found = {}
        self._known.update(parameter.name for parameter in table)
        for key in sorted(self._given, key=lambda key: "." in key):
            whose, _, name = key.rpartition(".")
            for parameter in (each for each in table if each.name == name and whose.lower() in ("", method.lower())):
                try:
                    found[name] = parameter.checked(self._given[key])
                    self._used.add(key)
                except InputError as error:
                    self._refusals[key] = error
        return found

    def of_own(self, own: CustomFunction) -> dict[str, Value]:
        """Return the values for a researcher's function, with each parameter's type taken from its default."""
        texts = tuple(map(str, self._given.values()))
        table = [
            Parameter(n, v, "", -1e300, 1e300, texts if isinstance(v, str) else ()) for n, v in own.defaults.items()
        ]
        return self.of(own.name, table)

    def check(self) -> None:
        for key in sorted(self._given.keys() - self._used):
            unknown = f"No method of this run has a parameter “{key}”. They have {', '.join(sorted(self._known))}."
            raise self._refusals.get(key) or InputError(unknown)
