"""Builds PTX into a host module as sim/common/kernel.h describes it, by way of C.

Usage: ptx_to_host.py INPUT OUTPUT CLANG

Every register is a uint64_t. An instruction that is not known here aborts if it is reached;
there are no warps, so none that needs them is.
"""

import json
import math
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

PRELUDE = """
typedef unsigned char u8, b8; typedef signed char s8; typedef _Bool pred;
typedef unsigned short u16, b16; typedef short s16; typedef _Float16 f16;
typedef unsigned u32, b32; typedef int s32; typedef float f32;
typedef unsigned long u64, b64; typedef long s64; typedef double f64;
typedef unsigned __int128 u128; typedef __int128 s128;
void *sim_access(u64, u64, int); u32 sim_index(int, u32); char *sim_arguments(void);
u64 sim_time_ns(void); void sim_barrier(void), sim_trap(void); extern char sim_shared[];
u32 sim_dynamic_shared_bytes(void);
int dprintf(int, const char *, ...); void (*sim_print)(u64 format, u64 arguments);
#define AS(type, bits) ((union { u64 b; type v; }){bits}).v
#define BITS(type, value) ({ union { u64 b; type v; } c_ = {0}; c_.v = (value); c_.b; })
#define AT(type, address, mode) (*(type *)sim_access(address, sizeof(type), mode))
#define CLAMP(x, low, high) ((x) != (x) ? 0 : (x) <= (low) ? (low) : (x) >= (high) ? (high) : (x))
#define MASK(bits) ((bits) >= 64 ? ~0UL : (1UL << (bits)) - 1)
#define OTHER_NEIGHBOUR(exact) ({ f64 x = exact; f32 y = x; \\
    y == x ? y : __builtin_nextafterf(y, y < x ? __builtin_inff() : -__builtin_inff()); })
#define UNKNOWN(text) (dprintf(2, "simulated driver: cannot run '%s'\\n", text), __builtin_trap())
"""
NAME = r"[%$_A-Za-z][\w$]*"
TYPE = r"[busf](?:8|16|32|64)|pred"
INDICES = ["tid", "ctaid", "ntid", "nctaid"]
READS, WRITES, SYNCHRONIZES = range(3)

# Results as C, from the operands a, b and c of an instruction whose type is T and has N bits.
OPERATIONS = {
    "mov": "a", "add": "a + b", "sub": "a - b", "mul": "a * b", "mad": "a * b + c",
    "div": "b ? a / b : -1", "rem": "b ? a % b : a", "neg": "-a", "abs": "a < 0 ? -a : a",
    "min": "a < b ? a : b", "max": "a > b ? a : b", "and": "a & b", "or": "a | b", "xor": "a ^ b",
    "not": "N == 1 ? !a : ~a", "selp": "c ? a : b", "shl": "(u32)b < N ? (u64)a << (u32)b : 0",
    "shr": "(u32)b < N ? a >> (u32)b : -(a < 0)", "popc": "__builtin_popcountl(a)",
    "clz": "a ? __builtin_clzl(a) - (64 - N) : N",
    "bfe": "(u8)c ? (T)(a >> (u8)b << (N - (u8)c)) >> (N - (u8)c) : 0",
    "bfi": "b & ~(MASK((u8)d) << (u8)c) | (a & MASK((u8)d)) << (u8)c",
}  # fmt: skip
FLOAT_OPERATIONS = {
    "div": "a / b", "rcp": "1 / a", "abs": "__builtin_fabs(a)", "sqrt": "__builtin_sqrt(a)",
    "fma": "N == 32 ? __builtin_fmaf(a, b, c) : __builtin_fma(a, b, c)",
    "fma.rm": "({ f64 x = __builtin_fma(a, b, c); f32 y = x; "
    "y > x ? __builtin_nextafterf(y, -__builtin_inff()) : y; })",
    "min": "__builtin_fmin(a, b)", "max": "__builtin_fmax(a, b)", "rsqrt": "1 / __builtin_sqrt(a)",
    "ex2": "__builtin_exp2(a)", "lg2": "__builtin_log2(a)", "sin": "__builtin_sin(a)",
    "cos": "__builtin_cos(a)", "copysign": "__builtin_copysign(b, a)",
}  # fmt: skip
COMPARISONS = {
    "eq": "a == b", "ne": "a < b || a > b", "lt": "a < b", "le": "a <= b", "gt": "a > b",
    "ge": "a >= b", "lo": "a < b", "ls": "a <= b", "hi": "a > b", "hs": "a >= b",
    "equ": "!(a < b || a > b)", "neu": "a != b", "ltu": "!(a >= b)", "leu": "!(a > b)",
    "gtu": "!(a <= b)", "geu": "!(a < b)", "num": "a == a && b == b", "nan": "a != a || b != b",
}  # fmt: skip
ATOMICS = {"exch": "b", "cas": "a == b ? c : a", "inc": "a >= b ? 0 : a + 1"}
ROUNDINGS = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}


def bits(kind: str) -> int:
    return 1 if kind == "pred" else int(kind[1:])


def identifier(name: str) -> str:
    return "v_" + name.replace("%", "P")


def split_operands(text: str) -> list[str]:
    return [piece.strip() for piece in re.findall(r"(?:\{[^}]*\}|\([^)]*\)|[^,])+", text)]


def elements(operand: str) -> list[str]:
    return split_operands(operand.strip("{}()"))


def raw(operand: str) -> str:
    """The bits of a register, number, special register or address."""
    if match := re.fullmatch(r"%(n?(?:tid|ctaid))\.([xyz])", operand):
        return f"sim_index({INDICES.index(match[1])}, {'xyz'.index(match[2])})"
    if operand == "%dynamic_smem_size":
        return "sim_dynamic_shared_bytes()"
    if operand in ("%globaltimer", "%clock64", "%clock"):
        return "sim_time_ns()"
    if re.fullmatch("0[fFdD][0-9A-Fa-f]+", operand):
        return f"0x{operand[2:]}UL"
    return re.sub(rf"(?<![\w$]){NAME}", lambda name: f"(u64){identifier(name[0])}", operand)


def read(kind: str, operand: str) -> str:
    return f"AS({kind}, {raw(operand)})" if kind[0] == "f" else f"({kind})({raw(operand)})"


def write(kind: str, operand: str, value: str) -> str:
    result = f"BITS({kind}, {value})" if kind[0] == "f" else f"({kind})({value})"
    return "" if operand == "_" else f"{identifier(operand)} = {result};"


def bind(kind: str, operands: list[str]) -> str:
    values = (f"{kind} {n} = {read(kind, o)};" for n, o in zip("abcd", operands, strict=False))
    return f"typedef {kind} T; enum {{ N = {bits(kind)} }}; {' '.join(values)}"


def address(words: list[str], operand: str) -> str:
    value = raw(operand.strip("[]"))
    return f"(u64)sim_shared + (u32)({value})" if "shared" in words else f"({value})"


def transfer(words: list[str], kind: str, operands: list[str]) -> str:
    loads = words[0] != "st"
    place, values = operands[::-1] if loads else operands
    mode = READS if loads else WRITES
    if {"volatile", "relaxed", "acquire", "release"} & set(words):
        mode = SYNCHRONIZES
    steps = [f"u64 at = {address(words, place)};"]
    for i, value in enumerate(elements(values)):
        cell = f"AT({kind}, at + {i * bits(kind) // 8}, {mode})"
        steps.append(write(kind, value, cell) if loads else f"{cell} = {read(kind, value)};")
    return " ".join(steps)


def atomic(words: list[str], kind: str, operands: list[str]) -> str:
    target, place, *values = operands if words[0] == "atom" else ["_", *operands]
    known = OPERATIONS | ATOMICS
    result = known[next(word for word in words if word in known)]
    return (
        f"{bind(kind, ['0', *values])} T *at = &AT(T, {address(words, place)}, {SYNCHRONIZES}), n;"
        f"do n = {result}; while (!__atomic_compare_exchange(at, &a, &n, 0, 5, 5));"
        + write(kind, target, "a")
    )


def convert(words: list[str], to: str, source: str, operands: list[str]) -> str:
    value = read(source, operands[1])
    for word in set(words) & set(ROUNDINGS):
        value = f"__builtin_{ROUNDINGS[word]}({value})"
    if to[0] == "f" and "sat" in words:
        value = f"CLAMP({value}, 0, 1)"
    elif to[0] != "f" and (source[0] == "f" or "sat" in words):
        high = 2 ** (bits(to) - (to[0] == "s")) - 1
        value = f"CLAMP((long double){value}, {-high - 1 if to[0] == 's' else 0}.L, {high}.L)"
    return write(to, operands[0], value)


def pack(kind: str, target: str, source: str) -> str:
    parts = elements(target if "{" in target else source)
    width = bits(kind) // len(parts)
    if "{" in target:
        pieces = (write(f"b{width}", part, f"a >> {i * width}") for i, part in enumerate(parts))
        return bind(kind, [source]) + "".join(pieces)
    pieces = (f"(u64){read(f'b{width}', part)} << {i * width}" for i, part in enumerate(parts))
    return write(kind, target, " | ".join(pieces))


def arithmetic(words: list[str], kind: str, operands: list[str]) -> str:
    name, (target, *sources) = words[0], operands
    if name == "setp" and len(sources) == 2:
        return bind(kind, sources) + write("pred", target, COMPARISONS[words[1]])
    if name == "shf":
        count = "(c & 31)" if "wrap" in words else "(c < 32 ? c : 32)"
        shift = f"<< {count} >> 32" if "l" in words else f">> {count}"
        return bind(kind, sources) + write(kind, target, f"((u64)b << 32 | a) {shift}")
    if "wide" in words or "hi" in words:
        wide = f"{kind[0]}{2 * bits(kind)}"
        product = f"(({wide})a * b{' >> N' if 'hi' in words else ''})"
        total = f"{product} + {raw(sources[2])}" if name == "mad" else product
        return bind(kind, sources[:2]) + write(kind if "hi" in words else wide, target, total)
    known = OPERATIONS | FLOAT_OPERATIONS if kind[0] == "f" else OPERATIONS
    inexact = [word for word in words if word in ("rm", "rp", "rz", "sat", "cc")]
    result = known[".".join([name, *inexact])]
    if name in ("div", "sqrt") and {"approx", "full"} & set(words):
        result = f"OTHER_NEIGHBOUR((f64){result})"  # Else it would pass for the exact one.
    if name == "selp":
        return bind(kind, sources[:2]) + write(kind, target, f"{raw(sources[2])} ? a : b")
    return bind(kind, sources) + write(kind, target, result)


def instruction(opcode: str, operands: list[str]) -> str:
    words = opcode.split(".")
    name, kinds = words[0], [word for word in words if re.fullmatch(TYPE, word)]
    plain = {"ret": "return;", "exit": "return;", "trap": "sim_trap();", "nanosleep": ";"}
    if name in plain:
        return plain[name]
    if name in ("bar", "barrier") and "sync" in words and "warp" not in words:
        return "sim_barrier();"
    if name in ("membar", "fence"):
        return "__sync_synchronize();"
    if name == "bra":
        return f"goto {identifier(operands[0])};"
    if name == "call":
        (callee,) = (operand for operand in operands if operand[0] != "(")
        cells = [raw(cell) for group in operands if group[0] == "(" for cell in elements(group)]
        return f"{identifier(callee)}({', '.join(cells)});"
    if name == "cvta":
        shift = f" {'-' if 'to' in words else '+'} (u64)sim_shared" if "shared" in words else ""
        return write("u64", operands[0], raw(operands[1]) + shift)
    if name in ("ld", "ldu", "st"):
        return transfer(words, kinds[0], operands)
    if name in ("atom", "red"):
        return atomic(words, kinds[0], operands)
    if name == "cvt":
        return convert(words, kinds[0], kinds[1], operands)
    if name == "mov" and "{" in "".join(operands):
        return pack(kinds[0], *operands)
    return arithmetic(words, kinds[0], operands)


@dataclass
class Variable:
    name: str
    kind: str
    size: int
    alignment: int
    values: str | None

    @staticmethod
    def parse(text: str) -> "Variable":
        head, _, values = text.partition("=")
        kind = re.findall(rf"\.({TYPE})\b", head)[0]
        name = re.findall(rf"\s({NAME})\s*(?:\[\d*\]\s*)*$", head)[0]
        count = math.prod(int(extent or 0) for extent in re.findall(r"\[(\d*)\]", head))
        aligned = re.search(r"\.align (\d+)", head.partition(".ptr")[0])
        size = bits(kind) // 8
        return Variable(name, kind, size * count, int(aligned[1]) if aligned else size, values)

    def define(self) -> str:
        cells = ", ".join(raw(re.sub("generic|[()]", "", v)) for v in elements(self.values.strip()))
        count = self.size * 8 // bits(self.kind)
        head = f"_Alignas(64) b{bits(self.kind)} {identifier(self.name)}[{count}]"
        return f"{head} = {{{cells}}};" if cells else f"{head};"


def align(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


@dataclass
class Module:
    shared_sizes: dict[str, int] = field(default_factory=dict)
    shared_bytes: int = 0
    variables: list[str] = field(default_factory=list)

    def declaration(self, text: str, is_outer: bool = False) -> str:
        if match := re.match(r"\.reg\s*\.\w+\s+(.*)", text, re.DOTALL):
            if many := re.fullmatch(r"(.*)<(\d+)>", match[1]):
                names = [f"{many[1]}{i}" for i in range(int(many[2]))]
            else:
                names = split_operands(match[1])
            return "".join(f"u64 {identifier(name)};" for name in names)
        if text.startswith(".pragma"):
            return ""
        variable = Variable.parse(text)
        if is_outer and variable.size > 0 and ".shared" not in text:
            name = variable.name
            self.variables.append(f'{{"{name}", {identifier(name)}, {variable.size}}},')
        if ".shared" not in text:
            return variable.define()
        if variable.size == 0:
            return f"\n#define {identifier(variable.name)} sim_static_shared_bytes\n"
        offset = self.shared_bytes
        self.shared_bytes = align(offset + variable.size, 16)
        self.shared_sizes[variable.name] = variable.size
        return f"enum {{ {identifier(variable.name)} = {offset} }};"

    def statement(self, text: str) -> str:
        if text.startswith("."):
            return self.declaration(text)
        match = re.match(rf"(?:@(!?)({NAME})\s+)?([\w.:]+)\s*(.*)", text, re.DOTALL)
        try:
            code = instruction(match[3], split_operands(match[4]))
        except (KeyError, IndexError, StopIteration, ValueError):
            code = f"UNKNOWN({json.dumps(text)});"
        return (
            f"if ({match[1]}{identifier(match[2])}) {{ {code} }}" if match[2] else f"{{ {code} }}"
        )

    def body(self, text: str) -> str:
        pieces = re.findall(rf"\s*(?:([{{}}])|({NAME}):(?!:)|([^;]+);)", text)
        return "\n".join(
            brace or (f"{identifier(label)}:;" if label else self.statement(statement.strip()))
            for brace, label, statement in pieces
        )

    def function(self, head: str, body: str | None) -> str:
        name = re.findall(rf"\.(?:func|entry)\s*(?:\([^)]*\))?\s*({NAME})", head)[0]
        parameters = [Variable.parse(text) for text in re.findall(r"\.param[^,)]*", head)]
        if name == "vprintf":
            return "static void v_vprintf(u64 r, u64 f, u64 a) { sim_print(*(u64 *)f, *(u64 *)a); }"
        if ".entry" not in head:
            cells = ", ".join(f"u64 {identifier(parameter.name)}" for parameter in parameters)
            failing = "{ sim_trap(); }" if ".extern" in head else ";"
            return f"static void {identifier(name)}({cells}) {self.body(body) if body else failing}"
        if body is None:  # Declared so that a variable can hold its address, which nothing calls.
            return f"enum {{ {identifier(name)} }};"
        end, places, cells = 0, [], ""
        for parameter in parameters:
            offset = align(end, parameter.alignment)
            end = offset + parameter.size
            places += [offset, parameter.size]
            cells += f"char *{identifier(parameter.name)} = sim_arguments() + {offset};"
        code = self.body(body)
        bound = re.search(r"\.(?:max|req)ntid([\d\s,]+)", head)
        items = math.prod(map(int, bound[1].split(","))) if bound else 1024
        used = set(re.findall(NAME, body))
        shared = sum(size for variable, size in self.shared_sizes.items() if variable in used)
        layout = ", ".join(map(str, [items, shared, end, len(parameters), *places]))
        return (
            f"const u32 sim_layout_{name}[] = {{{layout}}};\n"
            f"void sim_kernel_{name}(void) {{ {cells} {code} }}"
        )

    def translate(self, ptx: str) -> str:
        ptx = re.sub(r"//.*|/\*[\s\S]*?\*/|\.section\s[^{]*\{[^}]*\}", "", ptx)
        ptx = re.sub(r"(?m)^\s*\.(version|target|address_size|file|loc)\s.*", "", ptx)
        output, start, depth, head_end = (
            [PRELUDE, "extern const u64 sim_static_shared_bytes;"],
            0,
            0,
            0,
        )
        for mark in re.finditer("[{};]", ptx):
            if depth == 0:
                head_end = mark.start()
            depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
            head = ptx[start:head_end].strip()
            is_function = depth == 0 and re.search(r"\.(func|entry)\b", head)
            if is_function:
                output.append(self.function(head, ptx[head_end : mark.end()].strip(";") or None))
            elif depth == 0 and mark[0] == ";":
                output.append(self.declaration(head, is_outer=True))
            else:
                continue
            start = mark.end()
        table = f"{''.join(self.variables)} {{0}}"
        output.append(f"struct {{ char *name; void *at; u64 size; }} sim_variables[] = {{{table}}};")
        return "\n".join([*output, f"const u64 sim_static_shared_bytes = {self.shared_bytes};"])


def main() -> None:
    source, output, clang = sys.argv[1:]
    ptx, code = Path(source).read_text("latin-1"), None
    if check := re.search(r"\n//check (\w+) (.*)\Z", ptx):
        assemble = [check[2], "-arch", check[1], source, "-o", output]
        result = subprocess.run(assemble, capture_output=True, encoding="latin-1", check=False)
        if result.returncode != 0:
            log = ", ".join(map(str, (result.stdout + result.stderr).encode("latin-1")))
            code = f"const char sim_error_log[] = {{{log}, 0}};"
    code = code or Module().translate(ptx)
    flags = ["-O1", "-w", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-Wl,-Bsymbolic"]
    # Tests may hide compilers by emptying PATH, so -B says where the linker is.
    build = [clang, "-B/usr/bin", "-shared", "-fPIC", *flags, "-x", "c", "-", "-o", output, "-lm"]
    sys.exit(subprocess.run(build, input=code.encode("latin-1"), check=False).returncode)


if __name__ == "__main__":
    main()
