"""How the search's steps are compiled, and how they share one state cheaply.

numba passes a tuple of arrays field by field, some 200 machine words for our state. That makes
calls slow and compiling slower, so the entry kernel hands its steps a pointer instead.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_jitable,
    register_model,
)

Function = TypeVar("Function", bound=Callable[..., Any])
# Without numba's runtime there is no reference counting.
FLAGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def step(function: Function) -> Function:
    """A function that only kernels call. It is compiled into them, and cached with them."""
    return register_jitable(**FLAGS)(function)


def inlined(function: Function) -> Function:
    """A step so small and so hot that a call would cost more than its body."""
    return register_jitable(forceinline=True, **FLAGS)(function)


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self.target


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: _Reference) -> None:
        pointer = manager.lookup(reference.target).get_value_type().as_pointer()
        super().__init__(manager, reference, pointer)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:  # type: ignore[override]
        return reference.target[reference.target.fields.index(name)]


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _load_field(_: Any, builder: Any, reference: _Reference, pointer: Any, name: str) -> Any:
    field = reference.target.fields.index(name)
    return builder.load(cgutils.gep_inbounds(builder, pointer, 0, field))


@intrinsic
def by_reference(_: Any, fields: Any) -> Any:
    """A named tuple as a pointer with the same attributes, valid until the caller returns."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return _Reference(fields)(fields), generate
