"""From LLVM assembly to object code, and from that to code that can be called."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

HASTY, THOROUGH = range(2)  # hasty code is ready in a third of the time, and 2 to 5 times slower
_IN_USE = threading.Lock()


@cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def platform() -> str:
    """All that object code depends on, apart from its assembly."""
    return " ".join((llvmlite.__version__, llvm.get_default_triple(), *_processor()))


def _target(effort: int) -> Any:
    name, features = _processor()
    return llvm.Target.from_default_triple().create_target_machine(
        name, features, opt=effort, jit=True
    )


def _optimise(module: Any, target: Any, effort: int) -> None:
    """LLVM's standard pipelines take five times as long as these passes, and gain little more."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_simplify_cfg_pass()
    passes.add_sroa_pass()
    passes.add_dead_arg_elimination_pass()  # a tuple is passed whole, and seldom all used
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_always_inliner_pass()
    if effort == HASTY:  # which keeps values in registers only within a block
        passes.add_loop_rotate_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options()))


def object_code(assembly: str, effort: int) -> bytes:
    with _IN_USE:
        target, module = _target(effort), llvm.parse_assembly(assembly)
        module.triple, module.data_layout = target.triple, str(target.target_data)
        module.verify()
        _optimise(module, target, effort)
        return bytes(target.emit_object(module))


def loaded(code: bytes, addresses: Mapping[str, int]) -> Any:
    """An execution engine that holds the code, linked to the addresses of its external names."""
    with _IN_USE:
        target = _target(HASTY)
        for name, address in addresses.items():
            llvm.add_symbol(name, address)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target)
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
    return engine
