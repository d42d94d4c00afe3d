"""Plugins declare their parameters once, as annotated class fields."""

import inspect
import json
import re
from typing import Annotated, Any, ClassVar, Self, TypeAlias, dataclass_transform, get_origin

from annotated_types import Ge, Gt, Interval

from mdabench.harness.errors import InputError, unknown
from mdabench.harness.spec import format_spec

Count: TypeAlias = Annotated[int, Ge(1)]
Positive: TypeAlias = Annotated[float, Gt(0)]
NonNegative: TypeAlias = Annotated[float, Ge(0)]
Share: TypeAlias = Annotated[float, Interval(ge=0, le=1)]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Configurable:
    """A plugin whose annotated fields are validated, listed and recorded."""

    name: ClassVar[str]
    citation: ClassVar[str] = ""
    parameter_types: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", cls.__name__)
            cls.name = words.lower()
        declared = {
            field: hint
            for field, hint in inspect.get_annotations(cls, eval_str=True).items()
            if not field.startswith("_")
            and not hasattr(Configurable, field)
            and field != "name"
            and ClassVar not in (hint, get_origin(hint))
        }
        cls.parameter_types = {
            field: hint
            for base in reversed(cls.__mro__[1:])
            for field, hint in vars(base).get("parameter_types", {}).items()
        } | declared

    def __init__(self, **values: Any) -> None:
        self._assign(values)
        for field in self.parameter_types:
            if not hasattr(self, field):
                raise InputError(f"{self.name} needs a value: write {self.name}[{field}=...].")

    def _assign(self, values: dict[str, Any]) -> None:
        for field, value in values.items():
            if field not in self.parameter_types:
                raise unknown(f"parameter of {self.name}", field, self.parameter_types)
            setattr(self, field, self._validated(field, value))

    def _validated(self, field: str, value: Any) -> Any:
        from pydantic import ConfigDict, TypeAdapter, ValidationError  # Slow to import.

        config = ConfigDict(
            arbitrary_types_allowed=True, coerce_numbers_to_str=True, allow_inf_nan=False
        )
        adapter: TypeAdapter[Any] = TypeAdapter(self.parameter_types[field], config=config)
        try:
            return adapter.validate_python(value)
        except ValidationError as error:
            reasons = "; ".join(problem["msg"] for problem in error.errors())
            raise InputError(f"{self.name}: {field}={value!r} is not valid. {reasons}.") from None

    def replace(self, **values: Any) -> Self:
        """A copy with some parameters changed."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._assign(values)
        return twin

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter's value, as JSON would hold it."""
        values = {field: getattr(self, field) for field in self.parameter_types}
        return dict(_plain(values))

    @property
    def label(self) -> str:
        """The name, followed by the parameters that differ from their defaults."""
        changed = {
            field: value
            for field, value in self.parameters.items()
            if not hasattr(type(self), field) or value != _plain(getattr(type(self), field))
        }
        return format_spec(self.name, changed)

    @classmethod
    def summary(cls) -> str:
        """The first paragraph of the docstring."""
        return " ".join((cls.__doc__ or "").split("\n\n")[0].split())


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))
