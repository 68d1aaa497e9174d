"""Compiling kernels with numba. This module leans on its internals, so pyproject.toml caps it.

numba would optimise each function again with all of its callees, and pass a tuple of arrays field
by field. Here steps are optimised once, inside the kernel that calls them, and share a pointer.
"""

import logging
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from graphlib import TopologicalSorter
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

from numba.core import caching, cgutils, codegen, compiler, event, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from teamform.core.runtime.kernel_cache import cache_folder, locked
from teamform.core.runtime.stopping import clock

Function = TypeVar("Function", bound=Callable[..., Any])
# Without numba's runtime there is no reference counting, and so no allocating either.
_FLAGS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A function that Python calls. It releases the GIL, and is cached with all of its steps."""
    return cast(Function, _Kernel(function, {}, _FLAGS | {"nogil": True}, _KernelCompiler))


def step(function: Function, **flags: bool) -> Function:
    """A function that only kernels and other steps call."""
    options = _FLAGS | {"no_cpython_wrapper": True} | flags
    return cast(Function, _Step(function, {}, options, _StepCompiler))


def inlined(function: Function) -> Function:
    """A step so small and so hot that a call would cost more than its body."""
    return step(function, forceinline=True)


class _Step(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compile it once, and not for each constant or width of integer that it is given."""
        narrow = types.integer_domain - {types.uint64}
        wide = (types.int64 if kind in narrow else kind for kind in map(types.unliteral, args))
        return super().get_call_template(tuple(wide), kws)


class _Kernel(CPUDispatcher):
    def compile(self, sig: Any) -> Any:
        with global_compiler_lock, clock.paused():
            self._cache = cache = _Cache(self.py_func)
            lock = Path(cache.cache_path, f"{self.py_func.__name__}.lock")
            with nullcontext() if cache.has(sig, self.targetctx) else locked(lock):
                return super().compile(sig)


class _Cache(caching.FunctionCache):
    """A damaged entry is compiled again, and one that cannot be saved is only not kept."""

    def __init__(self, function: Any) -> None:
        self._py_func, self._enabled = function, True
        self._impl = object.__new__(caching.CompileResultCacheImpl)
        self._cache_path = str(cache_folder(function))
        name = f"{function.__name__}.{sys.implementation.cache_tag}"
        self._cache_file = caching.IndexDataCacheFile(self._cache_path, name, 0)

    def has(self, sig: Any, context: Any) -> bool:
        with suppress(Exception):
            return self._index_key(sig, context.codegen()) in self._cache_file._load_index()
        return False

    def load_overload(self, sig: Any, context: Any) -> Any:
        try:
            return super().load_overload(sig, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, result: Any) -> None:
        with suppress(OSError):
            Path(self._cache_path).mkdir(parents=True, exist_ok=True)
            self._cache_file.save(self._index_key(sig, result.codegen), self._impl.reduce(result))


class _StepLibrary(codegen.JITCodeLibrary):
    """It holds one step's own code, unoptimised, and never becomes machine code."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self.finalize()
        return 0

    @property
    def codegen(self) -> Any:
        """Once it is final, numba asks only to store a pointer in the code that was not made."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _KernelLibrary(codegen.JITCodeLibrary):
    def finalize(self) -> None:
        """Link every step, each before its callees: the linker takes only what is called."""
        callees, queue = {}, [self]
        for library in queue:
            if library not in callees:
                is_open = library is self or isinstance(library, _StepLibrary)
                callees[library] = library._linking_libraries if is_open else []
                queue += callees[library]
        self._linking_libraries = list(TopologicalSorter(callees).static_order())[-2::-1]
        super().finalize()


class _KernelCompiler(compiler.Compiler):
    library: Any = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _StepCompiler(_KernelCompiler):
    library = _StepLibrary


class _Announcer(event.Listener):
    announced = False

    def on_start(self, _: event.Event) -> None:
        if not self.announced:
            self.announced = True
            logging.getLogger(__name__).info(
                "Compiling for this machine. This happens once, outside any time limit."
            )

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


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
