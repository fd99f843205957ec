"""Builds amdgcn LLVM IR, as text or bitcode, into a host module as kernel.h describes it.

Usage: ir_to_host.py INPUT OUTPUT CLANG
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path

READS, WRITES, SYNCHRONIZES = range(3)
NAME = r'(?:[-\w.$]+|"[^"]*")'
LOCAL = '"sim.local"'  # Marks a kernel's parameter that is an offset into shared memory.
DECLARATIONS = """
declare ptr @sim_access(ptr, i64, i32)
declare i32 @sim_index(i32, i32)
declare ptr @sim_arguments()
declare ptr @sim_packet()
declare i64 @sim_time_ns()
declare void @sim_barrier()
declare void @sim_trap()
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
@sim_shared = external global i8
declare ptr @sim_hidden_arguments()
declare void @sim_set_hidden_offset(i64)
declare i32 @sim_dynamic_shared_bytes()

; Where a `local` argument points. The module's variables may take more room here than on the GPU.
define internal ptr @sim.local(i32 %offset) {
%packet = call ptr @sim_packet()
%field = getelementptr i8, ptr %packet, i32 28
%all = load i32, ptr %field
%dynamic = call i32 @sim_dynamic_shared_bytes()
%given = sub i32 %all, %dynamic
%past = sub i32 %offset, %given
%static = load i64, ptr @sim_static_shared_bytes
%start = getelementptr i8, ptr @sim_shared, i64 %static
%address = getelementptr i8, ptr %start, i32 %past
ret ptr %address
}
"""


def top_level(text: str) -> Iterator[tuple[int, str]]:
    """The characters outside all brackets, with their positions."""
    depth = 0
    for position, character in enumerate(text):
        depth += character in "([{<"
        if depth == 0:
            yield position, character
        depth -= character in ")]}>"


def split(text: str, separator: str = ",") -> list[str]:
    cuts = [-1, *(at for at, character in top_level(text) if character == separator), len(text)]
    pieces = (text[start + 1 : end].strip() for start, end in pairwise(cuts))
    return [piece for piece in pieces if piece]


def first_type(text: str) -> str:
    return split(text, " ")[0]


def field(structure: str, base: str, index: int) -> str:
    return f"getelementptr ({structure}, ptr {base}, i32 0, i32 {index})"


def checked_access(line: str, name: str) -> str:
    """Sends the address of a load, store or atomic operation through sim_access."""
    match = re.match(
        rf"(\s+(?:%{NAME} = )?(load|store|atomicrmw|cmpxchg)(?: atomic| weak| volatile)* )"
        r"(.*)",
        line,
    )
    if not match:
        return line
    head, operation, rest = match.groups()
    if operation == "atomicrmw":
        kind, rest = rest.split(" ", 1)
        head += f"{kind} "
    operands = split(rest)
    plain = operation in ("load", "store")
    pointer, value = (1, 0) if plain else (0, 1)
    mode = READS if operation == "load" else WRITES
    if not plain or re.search(" (atomic|volatile) ", head):
        mode = SYNCHRONIZES
    address, ordering = re.findall(
        r"^(.*?)( (?:unordered|monotonic|acquire|release|seq_cst))?$", operands[pointer]
    )[0]
    kind = first_type(operands[value])
    size = f"ptrtoint (ptr {field(f'<{{ {kind}, i8 }}>', 'null', 1)} to i64)"
    operands[pointer] = f"ptr {name}{ordering}"
    call = f"  {name} = call ptr @sim_access({address}, i64 {size}, i32 {mode})"
    return f"{call}\n{head}{', '.join(operands)}"


def float_intrinsic(name: str, kind: str) -> str:
    """The body of one that the math library uses, without `ret`. Its result is %r."""
    suffix = {"half": "f16", "float": "f32", "double": "f64"}[kind]
    frexp = f"%p = call {{ {kind}, i32 }} @llvm.frexp.{suffix}.i32({kind} %0)\n"
    frexp += f"%r = extractvalue {{ {kind}, i32 }} %p, "
    return {
        "rcp": f"%r = fdiv {kind} 1.0, %0",
        "rsq": f"%s = call {kind} @llvm.sqrt.{suffix}({kind} %0)\n%r = fdiv {kind} 1.0, %s",
        "fract": f"%f = call {kind} @llvm.floor.{suffix}({kind} %0)\n%r = fsub {kind} %0, %f",
        "frexp.mant": frexp + "0",
        "frexp.exp": frexp + "1",
        "class": "\n".join(
            f"%is{bit} = call i1 @llvm.is.fpclass.{suffix}({kind} %0, i32 {1 << bit})\n"
            f"%bit{bit} = select i1 %is{bit}, i32 {1 << bit}, i32 {f'%bit{bit - 1}' if bit else 0}"
            for bit in range(10)
        )
        + "\n%asked = and i32 %bit9, %1\n%r = icmp ne i32 %asked, 0",
    }[name]


def intrinsic(name: str, result: str, parameters: list[str]) -> str:
    """The body of a function that stands in for a GPU intrinsic or a device library's."""
    if match := re.fullmatch(r"llvm\.amdgcn\.work(item|group)\.id\.([xyz])", name):
        kind, axis = ["item", "group"].index(match[1]), "xyz".index(match[2])
        return f"%r = call i32 @sim_index(i32 {kind}, i32 {axis})\nret i32 %r"
    if match := re.match(r"llvm\.amdgcn\.(rcp|rsq|fract|frexp\.mant|frexp\.exp|class)\.[fi]", name):
        return f"{float_intrinsic(match[1], parameters[0])}\nret {result} %r"
    if match := re.match(r"llvm\.mem(cpy|move|set)", name):
        size = "zext i32 %2 to i64" if parameters[2] == "i32" else "add i64 %2, 0"
        start = f"%n = {size}\n%to = call ptr @sim_access(ptr %0, i64 %n, i32 {WRITES})\n"
        if match[1] == "set":
            fill = "%v = zext i8 %1 to i32\n%r = call ptr @memset(ptr %to, i32 %v, i64 %n)"
            return f"{start}{fill}\nret void"
        return (
            f"{start}%from = call ptr @sim_access(ptr %1, i64 %n, i32 {READS})\n"
            "%r = call ptr @memmove(ptr %to, ptr %from, i64 %n)\nret void"
        )
    bodies = {
        "llvm.amdgcn.dispatch.ptr": "%r = call ptr @sim_packet()\nret ptr %r",
        "llvm.amdgcn.kernarg.segment.ptr": "%r = call ptr @sim_arguments()\nret ptr %r",
        "llvm.amdgcn.implicitarg.ptr": "%r = call ptr @sim_hidden_arguments()\nret ptr %r",
        "llvm.amdgcn.s.barrier": "call void @sim_barrier()\nret void",
        "llvm.amdgcn.s.sleep": "ret void",
        "llvm.amdgcn.s.memrealtime": "%r = call i64 @sim_time_ns()\nret i64 %r",
        "llvm.amdgcn.s.memtime": "%r = call i64 @sim_time_ns()\nret i64 %r",
        "llvm.trap": "call void @sim_trap()\nret void",
    }
    # Linked libraries bring intrinsics along that no test reaches.
    stop = "call void @sim_trap()\n" + ("ret void" if result == "void" else f"ret {result} undef")
    return bodies.get(name, stop)


def replace_declaration(line: str) -> str:
    match = re.match(
        r"declare .*?(<[^>]*>|\{[^}]*\}|\w+) @gpu\.(llvm\.[\w.]+)\((.*)\)[^()]*$", line
    )
    if not match:
        return line
    result, name, parameters = match[1], match[2], [first_type(p) for p in split(match[3])]
    body = intrinsic(name, result, parameters)
    return f"define internal {result} @gpu.{name}({', '.join(parameters)}) {{\nentry:\n{body}\n}}"


def entry_point(name: str, parameters: list[str]) -> str:
    """A function that reads a kernel's arguments from the argument block, and calls it."""
    by_reference = [re.search(r"byref\((.*?)\)(?: |$)", parameter) for parameter in parameters]
    types = [
        reference[1] if reference else "i32" if LOCAL in parameter else first_type(parameter)
        for parameter, reference in zip(parameters, by_reference, strict=True)
    ]
    block = "{ " + ", ".join([*types, "[0 x i64]"]) + " }"
    end = f"ptrtoint (ptr {field(block, 'null', len(types))} to i64)"
    lines = ["%block = call ptr @sim_arguments()", f"call void @sim_set_hidden_offset(i64 {end})"]
    arguments = []
    for i, (kind, reference) in enumerate(zip(types, by_reference, strict=True)):
        lines.append(f"%at{i} = getelementptr {block}, ptr %block, i32 0, i32 {i}")
        if not reference:
            lines.append(f"%value{i} = load {kind}, ptr %at{i}, align 1")
        if LOCAL in parameters[i]:
            lines.append(f"%local{i} = call ptr @sim.local(i32 %value{i})")
            arguments.append(f"ptr %local{i}")
        else:
            arguments.append(f"ptr %at{i}" if reference else f"{kind} %value{i}")
    lines += [f"call void @{name}({', '.join(arguments)})", "ret void"]
    symbol = name.strip('"')
    return f'define void @"sim_kernel_{symbol}"() {{\n' + "\n".join(lines) + "\n}"


def place_shared_variables(text: str) -> str:
    """Lays the variables of address space 3 out in sim_shared, with the dynamic ones last."""
    pattern = re.compile(rf"^@({NAME}) = (.*)addrspace\(3\) global (.*)$", re.MULTILINE)
    variables = [
        (m[1], "external" in m[2], first_type(split(m[3])[0])) for m in pattern.finditer(text)
    ]
    text = pattern.sub("", text)
    sized = [(name, kind) for name, dynamic, kind in variables if not dynamic]
    aligned = [f"{{ [0 x <4 x i32>], {kind} }}" for _, kind in sized]
    layout = "{ " + ", ".join([*aligned, "[0 x <4 x i32>]"]) + " }"
    indices = {name: index for index, (name, _) in enumerate(sized)}
    for name, _, _ in variables:
        address = field(layout, "@sim_shared", indices.get(name, len(sized)))
        text = re.sub(rf"@{re.escape(name)}(?![-\w.$])", address, text)
    end = f"ptrtoint (ptr {field(layout, 'null', len(sized))} to i64)"
    return f"{text}\n@sim_static_shared_bytes = constant i64 {end}\n"


def fuse(function: re.Match[str]) -> str:
    """Rounds once where the flags let a GPU fuse a multiplication and an addition."""
    operation = (
        rf"(%{NAME}) = (fmul|fadd|fsub)(?: \w+)*? (?:contract|fast)(?: \w+)*? (float|double) "
        r"([^,]+), (\S+)"
    )
    found = re.findall(operation, function[0])
    products = {name: (a, b) for name, opcode, _, a, b in found if opcode == "fmul"}

    def replace(match: re.Match[str]) -> str:
        name, opcode, kind, left, right = match.groups()
        if opcode == "fmul" or not (left in products or right in products):
            return match[0]
        (a, b), c = (products[left], right) if left in products else (products[right], left)
        lines = []
        if opcode == "fsub":
            negated = f"%sim.negated.{match.start()}"
            lines.append(f"{negated} = fneg {kind} {c if left in products else a}")
            a, c = (a, negated) if left in products else (negated, c)
        fma = "@llvm.fma.f32" if kind == "float" else "@llvm.fma.f64"
        return "\n".join(
            [*lines, f"{name} = call {kind} {fma}({kind} {a}, {kind} {b}, {kind} {c})"]
        )

    return re.sub(operation, replace, function[0])


def translate(text: str) -> str:
    text = re.sub(
        r"^(target |attributes |!|@llvm\.(compiler\.)?used).*$", "", text, flags=re.MULTILINE
    )
    text = re.sub(r",? ![\w.]+ !\d+| #\d+| syncscope\(\"[^\"]*\"\)", "", text)
    text = place_shared_variables(text)
    # The records of printf claim an alignment that they lack, which a GPU does not mind.
    text = re.sub(r"^(\s+store <.*, align )\d+", r"\g<1>1", text, flags=re.MULTILINE)
    # The simulator finds variables by name, to give each load its own.
    text = re.sub(r"= (?:internal|hidden) (.*addrspace\(1\) global )", r"= \1", text)
    text = re.sub(r"^define .*?^}", fuse, text, flags=re.MULTILINE | re.DOTALL)
    text = re.sub(
        r"(?m)^define .*amdgpu_kernel .*", lambda head: head[0].replace("addrspace(3)", LOCAL), text
    )
    text = re.sub(r"(,| ) ?addrspace\(\d+\)", "", text).replace("addrspacecast", "bitcast")
    text = re.sub(r"@(llvm\.(amdgcn\.|trap|memcpy|memmove|memset))", r"@gpu.\1", text)
    kernels = re.findall(
        rf"^define .*amdgpu_kernel void @({NAME})\((.*)\)[^()]*{{", text, re.MULTILINE
    )
    text = re.sub(r"\b(amdgpu_kernel|protected) | byref\(.*?\)(?=[ ,])", "", text)
    names = (f"%sim.{number}" for number in count())
    lines = [replace_declaration(checked_access(line, next(names))) for line in text.splitlines()]
    entries = [entry_point(name, split(parameters)) for name, parameters in kernels]
    return "\n".join([*lines, DECLARATIONS, *entries, ""])


def main() -> None:
    source, output, clang = sys.argv[1:]
    code = Path(source).read_bytes()
    if code.startswith(b"BC"):
        disassemble = [clang, "--target=amdgcn-amd-amdhsa", "-nogpulib", "-S", "-emit-llvm"]
        code = subprocess.check_output([*disassemble, "-w", "-x", "ir", source, "-o", "-"])
    # Symbolic binding keeps a kernel named like a function of libc from being replaced by it.
    build = [clang, "-shared", "-fPIC", "-w", "-Wl,-Bsymbolic", "-x", "ir", "-", "-o", output]
    ir = translate(code.decode("latin-1"))
    sys.exit(subprocess.run([*build, "-lm"], input=ir.encode("latin-1"), check=False).returncode)


if __name__ == "__main__":
    main()
