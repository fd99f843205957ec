"""Has the C compiler compare the package's declarations with the header's."""

import ctypes
import os
import re
import shlex
import subprocess

import pytest
from support import ROOT

from anydsl_runtime import _abi

NAMED = {
    None: "void",
    ctypes.c_bool: "bool",
    ctypes.c_char_p: "char *",
    ctypes.c_void_p: "void *",
    ctypes.c_int32: "int32_t",
    ctypes.c_int64: "int64_t",
    ctypes.c_uint8: "uint8_t",
    ctypes.c_uint32: "uint32_t",
    ctypes.c_uint64: "uint64_t",
    _abi.Status: "anydsl_status_t",
    _abi.ParameterKind: "anydsl_parameter_kind_t",
    _abi.Type: "anydsl_type_t",
    _abi.Limit: "anydsl_limit_t",
    _abi.LoopOrder: "anydsl_loop_order_t",
    _abi.Value: "anydsl_value_t",
}
STRUCTS = {
    _abi.Args: "anydsl_args_t",
    _abi.Launch: "anydsl_launch_t",
    _abi.Source: "anydsl_source_t",
    _abi.ModuleInfo: "anydsl_module_info_t",
    _abi.Parameter: "anydsl_parameter_t",
    _abi.FunctionInfo: "anydsl_function_info_t",
    _abi.PoolStats: "anydsl_pool_stats_t",
    _abi.Region: "anydsl_region_t",
    _abi.Native: "anydsl_native_t",
    _abi.Hook: "anydsl_hook_t",
    _abi.BenchmarkOptions: "anydsl_benchmark_options_t",
    _abi.Timing: "anydsl_timing_t",
    _abi.CacheStats: "anydsl_cache_stats_t",
    _abi.Access: "anydsl_access_t",
    _abi.CompileOptions: "anydsl_compile_options_t",
    _abi.Artifact: "anydsl_artifact_t",
    _abi.Bytes: "anydsl_bytes_t",
    _abi.Context: "anydsl_context_t",
}


def function_pointer(result, *parameters):
    return f"__typeof__({spell(result)} (*)({', '.join(map(spell, parameters)) or 'void'}))"


def spell(kind):
    if kind in NAMED | STRUCTS:
        return (NAMED | STRUCTS)[kind]
    if issubclass(kind, ctypes.Array):
        return f"{spell(kind._type_)}[{kind._length_}]"
    if issubclass(kind, ctypes._Pointer):
        return f"{spell(kind._type_)} *"
    return function_pointer(kind._restype_, *kind._argtypes_)


def has_type(expression, spelling):
    return f"__builtin_types_compatible_p(__typeof__({expression}), {spelling})"


def compile_claims(claims, more=""):
    # ctypes has no const.
    lines = ["#include <stdlib.h>", "#define const", "#include <anydsl_runtime.h>", more]
    lines += [f'_Static_assert({claim}, "{claim}");' for claim in claims]
    options = ["-fsyntax-only", "-Werror=switch", "-Werror=missing-field-initializers", "-x", "c"]
    return subprocess.run(
        [*shlex.split(os.environ.get("CC") or "cc"), *options, f"-I{ROOT}/include", "-"],
        input="\n".join(lines),
        capture_output=True,
        text=True,
        check=False,
    )


def assert_claims(claims, more=""):
    done = compile_claims(claims, more)
    assert done.returncode == 0, done.stderr


def test_prototypes():
    assert_claims(
        has_type(f"&anydsl_{name}", function_pointer(*prototype))
        for name, prototype in _abi.PROTOTYPES.items()
    )


def test_a_wrong_prototype_is_noticed():
    wrong = function_pointer(ctypes.c_void_p, ctypes.c_int32, ctypes.c_int32)
    assert "static" in compile_claims([has_type("&anydsl_alloc", wrong)]).stderr


@pytest.mark.parametrize("struct", STRUCTS)
def test_structs(struct):
    name = STRUCTS[struct]
    claims = [f"sizeof({name}) == {ctypes.sizeof(struct)}"]
    for field, kind in struct._fields_:
        claims.append(f"offsetof({name}, {field}) == {getattr(struct, field).offset}")
        claims.append(has_type(f"(({name} *)0)->{field}", spell(kind)))
    # This notices a field that was added in padding.
    zeros = [
        "{0}" if hasattr(kind, "_length_") or kind in STRUCTS else "0"
        for _, kind in struct._fields_
    ]
    assert_claims(claims, f"{name} whole = {{{', '.join(zeros)}}};")


def test_every_struct_is_compared():
    kinds = [value for value in vars(_abi).values() if isinstance(value, type)]
    assert {kind for kind in kinds if issubclass(kind, ctypes.Structure)} == set(STRUCTS)


def test_constants():
    names = ["HOST", "CUDA", "OPENCL", "HSA", "ARG_VALUE", "ARG_POINTER", "ARG_STRUCT"]
    names += ["ARG_CONST_POINTER", "READ", "WRITE", "ANYWHERE"]
    names += [name for name in vars(_abi) if name.startswith(("PARAMETER_", "PACKED_", "K_"))]
    claims = [f"ANYDSL_{name} == {getattr(_abi, name)}" for name in names]
    claims += [f"ANYDSL_{name} == {status}" for status, name in enumerate(_abi.ERRORS, start=1)]
    claims += [f"ANYDSL_TYPE_{name.upper()} == {number}" for number, name in enumerate(_abi.TYPES)]
    claims += [f"ANYDSL_LIMIT_{name} == {number}" for number, name in enumerate(_abi.LIMITS)]
    claims.append(f"ANYDSL_DEVICE(0, 1) == 1 << {_abi.INDEX_SHIFT}")
    claims.append(f"sizeof(anydsl_status_t) == {ctypes.sizeof(_abi.Status)}")
    cases = "".join(f"case ANYDSL_{name}:" for name in ["OK", *_abi.ERRORS])
    assert_claims(claims, f"void has_all(anydsl_status_t s) {{ switch (s) {{ {cases}; }} }}")


def test_all_of_the_runtime_is_reachable():
    """A new call needs a place in the package, or a reason here."""
    for_compiled_code = """
        set_error_handler info aligned_ get_device_ptr register_kernel parallel_for fibers_spawn
        spawn_thread sync_thread create_graph create_task create_edge execute_graph destroy_graph
        get_micro_time get_nano_time get_kernel_time random_ isinf isnan isfinite print_"""
    with_a_wider_form = """
        release_host launch_kernel enqueue_function create_artifact observe_compile sync_event
        query_us_event append_launch set_sequence_argument benchmark_kernel observe_benchmark"""
    header = (ROOT / "include/anydsl_runtime.h").read_text()
    native = "".join(file.read_text() for file in (ROOT / "python/native").iterdir())
    excused = (*for_compiled_code.split(), *with_a_wider_form.split())
    missing = {
        name
        for name in re.findall(r"(?m)^\w[\w *]*\banydsl_(\w+)\(", header)
        if not (name in _abi.PROTOTYPES or name.startswith(excused))
        and not re.search(rf"\({name}\)|anydsl_{name}\b", native)
    }
    assert not missing
