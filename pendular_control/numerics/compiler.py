"""Numba's compiler, arranged so that no work is done twice.

Left to itself, Numba optimises every function and makes machine code of it, and then does both
again in each caller, all the way up. Here a function that only kernels call is a *part*. It is
translated once for each set of argument types, and optimised only within a kernel.
"""

from __future__ import annotations

import gc
import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding
from numba import config, typeof, types
from numba.core import compiler, typed_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import register_pass
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from pendular_control.numerics.lowering import Lower, call_unchecked, may_raise

Function = Callable[..., Any]
OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
# These fuse array expressions, and mark where to release arrays.
_FOR_NEW_ARRAYS = (typed_passes.NopythonRewrites, typed_passes.IRLegalization)
_makes_arrays: dict[Function, bool] = {}
_resolve = types.Function.get_call_type
_resolved: dict[tuple[Any, ...], tuple[Any, Any]] = {}


class _Part(JITCodeLibrary):
    """One function's LLVM code as it was translated, with a list of all that it calls."""

    may_raise = False

    def add_ir_module(self, module: Any) -> None:
        self.may_raise |= may_raise(module)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def finalize(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):
    """A kernel, with private copies of its parts."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.name.startswith("_ZN") and function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        # Numba would first run a lighter pipeline too, which gains nothing here.
        tuning = binding.create_pipeline_tuning_options(speed_level=config.OPT)
        # Interleaving pays in loops of hundreds of turns, and ours have tens.
        tuning.loop_vectorization, tuning.loop_interleaving = True, False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name, lowering_class = "pendular_lowering", Lower


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        steps = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        steps.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, text)
            for step, text in steps.passes
            if self.state.flags.nrt or step not in _FOR_NEW_ARRAYS
        ]
        steps.finalize()
        return [steps]


class KernelPipeline(_Pipeline):
    """The `pipeline_class` of a kernel. It leaves Python and Numba as it found them."""

    def compile_extra(self, function: Function) -> Any:
        self.state.library = _Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting, resolve = gc.isenabled(), types.Function.get_call_type
        gc.disable()  # it would search the same growing heap over and over
        types.Function.get_call_type = _resolve_once
        try:
            return super().compile_extra(function)
        finally:
            types.Function.get_call_type = resolve
            if collecting:
                gc.enable()

    # CPython maps and unmaps memory whenever its stack crosses the end of a 16 kB block, and the
    # compiler's deep calls do so for a tenth of their time. A huge frame gets a block with room.
    compile_extra.__code__ = compile_extra.__code__.replace(co_stacksize=2**16)


def _resolve_once(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """Numba would search all the meanings of `+` or `[]` again, several times for each use."""
    flags = ConfigStack.top_or_none()
    if keywords or flags is None:
        return _resolve(function, context, arguments, keywords)
    key = function, tuple(arguments), flags.nrt
    if key not in _resolved:
        found = _resolve(function, context, arguments, keywords)
        _resolved[key] = found, function.get_impl_key(found)
    found, implementation = _resolved[key]
    function._impl_keys[found.args] = implementation
    return found


@cache
def _translate(function: Function, arguments: tuple[Any, ...]) -> Any:
    flags, target = compiler.Flags(), cpu_target.target_context
    options = {"nopython": True, "no_cpython_wrapper": True, "_nrt": _makes_arrays[function]}
    cpu_target.options.parse_as_flags(flags, OPTIONS | options)
    flags.no_compile = True
    part = _Part(target.codegen(), function.__qualname__)
    return compiler.compile_extra(
        cpu_target.typing_context, target, function, arguments, None, flags, {}, part, _Pipeline
    )


def _translated(function: Function, arguments: tuple[Any, ...]) -> Any:
    """A record's array has its shape in its type, yet is passed as any other array is."""
    plain = (
        types.Array(kind.dtype, kind.ndim, "C") if isinstance(kind, types.NestedArray) else kind
        for kind in arguments
    )
    return _translate(function, tuple(plain))


def add_part(function: Function, makes_arrays: bool) -> None:
    """Let compiled code call `function`. Only if it makes arrays does it count references."""
    _makes_arrays[function] = makes_arrays
    route(function, lambda *_: function)

    @lower_builtin((_Part, function), types.VarArg(types.Any))
    def call(context: Any, builder: Any, called: Any, values: Any) -> Any:
        part = _translated(function, called.args)
        context.add_linking_libs(dict.fromkeys([part.library, *part.library._linking_libraries]))
        if part.library.may_raise or isinstance(part.signature.return_type, types.Optional):
            return context.call_internal(builder, part.fndesc, part.signature, values)
        return call_unchecked(context, builder, part.fndesc, values)


def route(name: Function, choose: Callable[..., Function | None]) -> None:
    """In compiled code, `name` calls the part that `choose` gives for the arguments' types."""

    class Template(AbstractTemplate):
        key = name

        def generic(self, arguments: Any, keywords: Any) -> Any:
            if (function := choose(*arguments)) is None:
                return None
            declared = inspect.signature(function)
            given = declared.bind(*arguments, **keywords).arguments
            kinds = tuple(
                types.unliteral(given[each.name]) if each.name in given else typeof(each.default)
                for each in declared.parameters.values()
            )
            returned = _translated(function, kinds).signature.return_type
            return signature(returned, *kinds).replace(pysig=declared)

        def get_impl_key(self, called: Any) -> Any:
            return _Part, choose(*called.args)

    infer_global(name, types.Function(Template))
