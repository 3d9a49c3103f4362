"""Numba's compiler, less the work that kernels have no use for, which is two thirds of it.

A kernel allocates nothing, and has no closure, `with`, recursion or default argument. This file
leans on Numba's internals, so it is checked anew before Numba's upper bound is raised.
"""

from collections.abc import Callable
from copy import copy
from functools import cache, cached_property, partial
from typing import Any

from numba.core import cgutils, ir, typed_passes, types, untyped_passes
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.lowering import Lower
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.types.containers import BaseTuple
from numba.core.types.misc import unliteral
from numba.np import arrayobj

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


class Helper(CPUDispatcher):  # type: ignore[misc]
    """A function that becomes machine code only as a part of each kernel that calls it."""

    def __init__(self, function: Callable[..., Any], *, inline: bool) -> None:
        options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": inline}
        super().__init__(function, targetoptions=options, pipeline_class=_Compiler)

    def get_call_template(self, kinds: Any, keywords: Any) -> Any:
        """Numba would compile a copy for each constant that is passed."""
        return super().get_call_template([*map(unliteral, kinds)], keywords)

    def add_overload(self, compiled: Any) -> None:
        """With no entry point, a function is known by its description."""
        self.overloads[compiled.signature.args] = compiled._replace(entry_point=compiled.fndesc)
        self.targetctx.insert_user_function(compiled.fndesc, compiled.fndesc, [compiled.library])


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A function that Python calls. To another kernel it is a helper, inlined if LLVM sees fit."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions=_OPTIONS, pipeline_class=_Compiler)

    def __reduce__(self) -> str:
        return str(self.__name__)

    @cached_property
    def _helper(self) -> Helper:
        return Helper(self.py_func, inline=False)

    def get_call_template(self, kinds: Any, keywords: Any) -> Any:
        return self._helper.get_call_template(kinds, keywords)

    def get_overload(self, signature: Any) -> Any:
        return self._helper.get_overload(signature)


class _Compiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[PassManager]:
        state, passes = self.state, PassManager("basinet")
        state.flags.no_compile = state.flags.no_cpython_wrapper
        kind = _HelperCode if state.flags.no_compile else _KernelCode
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.typingctx = copy(state.typingctx)
        state.typingctx.resolve_function_type = lambda function, kinds, keywords: _signature(
            function, *kinds, **dict(keywords)
        )
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(step)
        passes.finalize()
        return [passes]


@cache
def _signature(function: Any, /, *kinds: Any, **keywords: Any) -> Any:
    """Type inference asks for each operator's anew, in each of its rounds."""
    return cpu_target.typing_context.resolve_function_type(function, kinds, keywords)


class _KernelCode(JITCodeLibrary):  # type: ignore[misc]
    """Optimised once, with all its helpers. Numba's other rounds prune reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and not function.name.startswith("_ZN7cpython"):
                function.linkage = "internal"  # Only the wrapper that Python calls is exported.
        builder = self._codegen._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperCode(_KernelCode):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _OwnArguments(tuple[Any, ...]):
    """The types of a function compiled here, whose arrays and tuples are passed whole."""


class _Whole:
    """In place of Numba's packer, which takes each array apart into seven numbers or more."""

    def __init__(self, context: Any, kinds: _OwnArguments) -> None:
        self.argument_types = [*map(context.get_value_type, kinds)]

    def as_arguments(self, builder: Any, values: Any) -> Any:
        return values

    from_arguments = as_arguments

    def assign_names(self, values: Any, names: Any) -> None:
        pass


class _Lower(Lower):  # type: ignore[misc]
    """Writes LLVM's code without copying arrays and tuples to the stack at each use."""

    context: Any

    def init(self) -> None:
        super().init()
        usual, self.fndesc.argtypes = self.context, _OwnArguments(self.fndesc.argtypes)
        self.context = usual.subtarget(
            get_arg_packer=lambda kinds: (
                _Whole(usual, kinds)
                if isinstance(kinds, _OwnArguments)
                else usual.get_arg_packer(kinds)
            )
        )

    def _find_singly_assigned_variable(self) -> None:
        """Those assigned once, before each use on every path. Numba looks within one block."""
        dominators = compute_cfg_from_blocks(self.func_ir.blocks).dominators()
        assigned_in: dict[str, int] = {}
        on_stack = set()
        for label, block in self.blocks.items():
            for statement in block.body:
                names = [variable.name for variable in statement.list_vars()]
                if target := isinstance(statement, ir.Assign) and statement.target.name:
                    names.remove(target)
                on_stack |= {at for at in names if assigned_in.get(at) not in dominators[label]}
                if target in assigned_in:
                    on_stack.add(target)
                elif target:
                    assigned_in[target] = label
        self._singly_assigned_vars = assigned_in.keys() - on_stack
        self._blk_local_varmap: dict[str, Any] = {}

    def lower_getitem(self, wanted: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        if (pointer := self._element(array, index)) is None:
            return super().lower_getitem(wanted, expr, array, index, signature)
        kind = self.typeof(array.name)
        value = arrayobj.load_item(self.context, self.builder, kind, pointer)
        return self.context.cast(self.builder, value, kind.dtype, wanted)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (pointer := self._element(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind = self.typeof(array.name)
        stored = self._cast_var(value, kind.dtype)
        return arrayobj.store_item(self.context, self.builder, kind, stored, pointer)

    def _element(self, array: Any, index: Any) -> Any:
        """The address, if the index is of one element."""
        context, builder = self.context, self.builder
        kind, index_kind = self.typeof(array.name), self.typeof(index.name)
        is_tuple = isinstance(index_kind, BaseTuple)
        axes = list(index_kind) if is_tuple else [index_kind]
        if (
            context.enable_boundscheck
            or not (isinstance(kind, types.Array) and kind.ndim == len(axes))
            or not all(isinstance(axis, types.Integer) for axis in axes)
        ):
            return None
        field = partial(context.data_model_manager[kind].get, builder, self.loadvar(array.name))
        shape, strides = (cgutils.unpack_tuple(builder, field(at)) for at in ("shape", "strides"))
        given = self.loadvar(index.name)
        given = cgutils.unpack_tuple(builder, given) if is_tuple else [given]
        from_start = partial(arrayobj.fix_integer_index, context, builder)
        places = [*map(from_start, axes, given, shape, strict=True)]
        return cgutils.get_item_pointer2(
            context, builder, field("data"), shape, strides, kind.layout, places
        )


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name, lowering_class = "basinet_lowering", _Lower
