"""Parameter records that know their own ranges, so that one declaration serves checks, help and sliders."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from tagbrowser.errors import InputError

Value = int | float | str


@dataclass(frozen=True)
class Parameter:
    """A whole number, a real number or one of `choices`, as the type of `default` says."""

    name: str
    default: Value
    help: str
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()

    def checked(self, value: Value) -> Value:
        """Convert `value` to this parameter's type, or raise `InputError`. Numbers may be given as text."""
        if self.choices:
            if value not in self.choices:
                raise InputError(f"{self.name} must be one of {', '.join(self.choices)}, not “{value}”.")
            return value
        whole = isinstance(self.default, int)
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = float("nan")
        if not self.low <= number <= self.high or (whole and not number.is_integer()):
            kind = "a whole number" if whole else "a number"
            raise InputError(f"{self.name} must be {kind} from {self.low:g} to {self.high:g}, not “{value}”.")
        return int(number) if whole else number


def number(default: float, low: float, high: float, help: str, scale: Callable[[int], float] | None = None) -> Any:
    """Declare a numeric field. `scale` computes it from the number of photos, where the paper's value does not fit."""
    return field(default=default, metadata={"scale": scale, "about": {"help": help, "low": low, "high": high}})


def choice(default: str, choices: Sequence[str], help: str, scale: Callable[[int], str] | None = None) -> Any:
    return field(default=default, metadata={"scale": scale, "about": {"help": help, "choices": tuple(choices)}})


@dataclass(frozen=True)
class Preset:
    """A record of `number` and `choice` fields, whose defaults are a paper's own values."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            parameter = Parameter(entry.name, entry.default, **entry.metadata["about"])  # type: ignore[arg-type]
            object.__setattr__(self, entry.name, parameter.checked(getattr(self, entry.name)))

    @classmethod
    def scaled(cls, photos: int) -> Self:
        """Return the preset with its values scaled to a number of photos."""
        return cls(**{entry.name: entry.metadata["scale"](photos) for entry in fields(cls) if entry.metadata["scale"]})

    def table(self) -> tuple[Parameter, ...]:
        """List each parameter with its range, and with this record's value as its default."""
        return tuple(Parameter(f.name, getattr(self, f.name), **f.metadata["about"]) for f in fields(self))


def presets(
    kinds: Sequence[type[Preset]], photos: int | None, overrides: Mapping[str, Value], method: str
) -> list[Any]:
    """Build one record of each kind, scaled to `photos` unless that is None, with `overrides` applied by name."""
    known = [entry.name for kind in kinds for entry in fields(kind)]
    for name in overrides:
        if name not in known:
            raise InputError(f"{method} has no parameter “{name}”. It has {', '.join(known)}.")
    records = [kind() if photos is None else kind.scaled(photos) for kind in kinds]
    return [replace(r, **{f.name: overrides[f.name] for f in fields(r) if f.name in overrides}) for r in records]
