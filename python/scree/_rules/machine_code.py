"""Optimises a rule together with its loops, for this processor, and loads the result."""

import ctypes
import functools
import itertools
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm

from scree import _native
from scree._rules.faults import Fault
from scree._rules.loops import exported_by, loops_for
from scree._rules.signature import Signature

_USES = {
    "column": "place",
    "row": "place",
    "layer": "place",
    "step": "step",
    "draw": "draw",
    "first_draw": "first_draw",
}
_library_numbers = itertools.count()


@dataclass(frozen=True)
class MachineCode:
    image: bytes  # an object file
    exports: list[str]
    imports: list[str]
    uses: list[str]
    faults: list[Fault]
    can_be_kept: bool


@functools.cache
def processor() -> tuple[str, str]:
    """Its name and its features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _target_machine() -> Any:
    name, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=3, reloc="pic", codemodel="small")


def _optimise(module: Any, machine: Any) -> None:
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def build(rule: Signature) -> MachineCode:
    # Numba takes half a second to import, which a rule from the cache does without.
    from scree._rules.frontend import compile_cell

    cell = compile_cell(rule)
    machine = _target_machine()
    module = llvm.parse_assembly(cell.module)
    called = {function.name for function in module.functions if function.is_declaration}
    loops = llvm.parse_assembly(loops_for(rule, vector_bytes=64 if "+avx512bw" in processor()[1] else 32))
    loops.triple, loops.data_layout = module.triple, module.data_layout
    module.link_in(loops)

    exports = exported_by(rule)
    for function in module.functions:
        if not function.is_declaration and function.name not in exports:
            function.linkage = "internal"
            if not any(b"noinline" in attributes for attributes in function.attributes):
                function.add_function_attribute("alwaysinline")
    for variable in module.global_variables:
        if not variable.is_declaration and variable.linkage != llvm.Linkage.appending:
            variable.linkage = "internal"
    module.verify()
    _optimise(module, machine)
    imports = [each.name for each in (*module.functions, *module.global_variables) if each.is_declaration]
    return MachineCode(
        image=machine.emit_object(module),
        exports=exports,
        imports=[name for name in imports if not name.startswith("llvm.")],
        uses=sorted({use for name, use in _USES.items() if f"scree_{name}" in called}),
        faults=cell.faults,
        can_be_kept=cell.can_be_kept,
    )


@functools.cache
def _linker() -> Any:
    processor()
    return llvm.create_lljit_compiler(use_jit_link=True)


def _address_in_numba(name: str) -> int:
    from numba.core import registry, runtime

    context = registry.cpu_target.target_context
    context.refresh()
    runtime.rtsys.initialize(context)
    return int(llvm.address_of_symbol(name))


class LoadedCode:
    """The machine code lasts as long as this."""

    def __init__(self, code: MachineCode, rule: Signature) -> None:
        library = llvm.JITLibraryBuilder().add_object_img(code.image).add_current_process()
        for name in code.exports:
            library.export_symbol(name)
        for name in code.imports:
            if not hasattr(ctypes.pythonapi, name):
                library.import_symbol(name, _address_in_numba(name))
        self._library = library.link(_linker(), f"rule{next(_library_numbers)}")
        self.faults = [str(fault) for fault in code.faults]
        functions = {name: self._library[name] for name in code.exports}
        self.native = _native.Code(
            f"python_{rule.function.__name__}", rule.radius, set(code.uses), functions, self.faults
        )
