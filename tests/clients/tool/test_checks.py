"""No wrong variant passes the tuner's checks, and every right one does. The same on each platform."""

import math
import struct
import subprocess
from pathlib import Path

from support import ToolTest, make_spec, read_json, vector, write_json

N = 100
C_TYPES = {"float": "float", "double": "double", "int32": "int", "uint8": "unsigned char"}
C_TYPES["half"] = "unsigned short"
WRONG = None  # For a message that does not matter.


def output(name="out", kind="float", size=N, **more):
    return vector(name, size, kind, AccessType="WriteOnly", **more)


def random(name="in", kind="float", size=N, **more):
    return vector(name, size, kind, **{"AccessType": "ReadOnly", "FillType": "Random", **more})


def each(statement):
    return f"for (int i = 0; i < {N}; i++) {{ {statement}; }}"


class Checks(ToolTest):
    language, extension = "C", "c"

    def kernel(self, name, arguments, body):
        names = "".join(
            f"{C_TYPES[a['Type']]} *{a['Name']} = *(void **)args[{i}];\n"
            for i, a in enumerate(arguments)
        )
        return f"int {name}(void *const *args, const void *b) {{\n{names}{body}\nreturn 0; }}\n"

    def expect(self, arguments, variants, setup=None, **more):
        """Maps each variant's code to a part of its failure's message, or to "" if it is right."""
        body = "".join(f"#if v == {i}\n{code}\n#endif\n" for i, code in enumerate(variants))
        source = self.kernel("work", arguments, body)
        source += self.kernel("setup", arguments, setup) if setup else ""
        name = f"work.{self.extension}"
        Path(name).write_text(source)
        values = {"v": f"range({len(variants)})"}
        spec = make_spec(values, Language=self.language, KernelFile=name, Arguments=arguments)
        spec["KernelSpecification"].update(more)
        self.tune(spec, "-o", "t4.json", "--iterations", 3)
        results = read_json("t4.json")["results"]
        for result, (code, message) in zip(results, variants.items(), strict=True):
            with self.subTest(code, said=result.get("message")):
                verdict = "correct" if message == "" else "correctness"
                self.assertEqual(result["invalidity"], verdict)
                self.assertIn(message or "", result.get("message", ""))


class AnyPlatform(Checks):
    def test_stray_and_missing_writes(self):
        right = each("out[i] = i % 2 ? in[i] : 0")
        variants = {
            right: "",
            right + f"out[{N}] = in[{N}];": f"out[{N}], which is past the end",
            right + "in[7] = 0;": "in[7], which is ReadOnly",
            each("if (i % 2) out[i] = in[i]"): "out[0] is",
        }
        if self.language != "OpenCL":
            variants[right + "in[-1] = 0;"] = "in[-1], which is before the start"
        self.expect([output(), random()], variants)

    def test_each_run_gets_what_setup_left(self):
        arguments = [vector("out", N), random()]
        variants = {each("out[i] = 2 * out[i] + in[i]"): ""}
        variants[each("out[i] = 2 * out[i] + in[i]; in[i] = 0")] = "in[0], which is ReadOnly"
        self.expect(
            arguments, variants, each("out[i] = in[i] = i + 1"), Setup={"KernelName": "setup"}
        )


class Host(AnyPlatform):
    def test_any_value_out_of_bounds_shows(self):
        right = each("out[i] = in[i]")
        strays = ["= 0", "+= 1e-9f", f"+= in[{N}]", f"+= in[{N}] * in[{N + 1}]", "*= 2"]
        variants = {right: ""} | {f"{right} out[{N}] {s};": "past the end" for s in strays}
        variants[f"{right} out[{N} + 9000] = 1;"] = "out[9100]"
        variants[f"{right} volatile float unused = in[{N}];"] = ""
        self.expect([output(), random()], variants)

    def test_the_default_gets_no_pardon(self):
        right = each("out[i] = in[i]")
        for flaw in (f"out[{N}] = 0;", "in[0] = 0;"):
            self.expect([output(), random()], {right + flaw: "it writes", right: ""})

    def test_only_outputs_and_scratch_may_change(self):
        arguments = [
            vector("out", N, Output=1),
            vector("in", N),
            random("spare", AccessType="ReadWrite"),
        ]
        right = each("out[i] = spare[i]")
        self.expect(
            arguments, {right: "", right + "spare[0]++;": "", right + "in[0]++;": "no output"}
        )

    def test_every_run_counts(self):
        counted = "static int runs; runs++;"
        variants = {
            each("out[i] = in[i]"): "",
            counted + "if (runs == 1)" + each("out[i] = in[i]"): "in a later run",
            counted + each("out[i] = runs == 3 ? 0 : in[i]"): "in a later run",
            counted + each("out[i] = in[i]") + "if (runs == 2) in[0] = 0;": WRONG,
            each("out[i] += in[i]"): WRONG,
        }
        self.expect([output(), random()], variants)

    def test_what_the_default_leaves_or_adds_to_keeps_its_fill(self):
        arguments = [output(), output("sum", "int32", 1), random()]
        variants = {
            each("if (i > 0) out[i] = 0; *sum += i"): "",
            each("out[i] = 0") + "*sum = 4950;": "",
            each("if (i > 1) out[i] = 0; *sum += i"): "out[1]",
        }
        self.expect(arguments, variants)
        trap = "if (*sum) __builtin_trap();"
        self.expect(arguments, {trap + "*sum = 2;": "", trap + "*sum += 2;": "", trap: "sum[0]"})

    def test_the_tolerance_follows_each_value(self):
        arguments = [output("tiny"), output("huge"), output("mixed"), output("fine", "double")]
        arguments.append(random(kind="double"))
        right = each(
            "tiny[i] = in[i] * 1e-30; huge[i] = in[i] * 1e30; fine[i] = in[i] / 3;"
            "mixed[i] = in[i] * (i == 5 ? 1e-6 : 1e6)"
        )
        variants = {
            right: "",
            right + each("tiny[i] *= 1.000001f; huge[i] *= 1.000001f; fine[i] *= 1 + 1e-14"): "",
            right + "tiny[3] = 0;": "tiny[3]",
            right + "huge[3] *= 1.001f;": "huge[3]",
            right + "mixed[5] *= 1.001f;": "mixed[5]",
            right + each("fine[i] = (float)fine[i]"): "fine[",
        }
        self.expect(arguments, variants)

    def test_halves_may_differ_in_their_last_place(self):
        variants = {each(f"out[i] = 0x0801 + {step}"): said for step, said in enumerate(["", ""])}
        variants |= {each("out[i] = 0x0820"): "out[0]", each("out[i] = 0"): "out[0]"}
        self.expect([output(kind="half")], variants)

    def test_sums_that_cancel_may_take_any_order(self):
        # Each row holds values and then their negatives, so that only rounding is left.
        formula = "(1 if i % 1000 < 500 else -1) * (i % 500 * 7919 % 1009 + i // 1000) / 997"
        arguments = [output(), random(size=1000 * N, FillType="Generator", DataSource=formula)]

        def rows(index, kind="float", terms=1000):
            loop = f"for (int k = 0; k < {terms}; k++) sum += in[i * 1000 + {index}]"
            return each(f"{kind} sum = 0; {loop}; out[i] = sum")

        variants = {rows("k"): "", rows("999 - k"): "", rows("k", "double"): ""}
        variants |= {rows("k * 7 % 1000"): "", rows("k", terms=999): WRONG}
        self.expect(arguments, variants)
        self.expect(arguments, {rows("k", "double"): "", rows("k"): ""})

    def test_a_long_sum_may_be_more_exact_than_the_default(self):
        loop = "sum = 0; for (int i = 0; i < 2000000; i++) sum += in[i % 500000]; *out = sum"
        variants = {f"float {loop};": "", f"double {loop};": "", f"float {loop} * 1.01f;": WRONG}
        self.expect([output(size=1), random(size=500000)], variants)

    def test_an_offset_in_the_data_hides_no_error(self):
        Path("field").write_bytes(
            struct.pack(f"{N + 2}f", *[300 + math.sin(i / 10) / 2 for i in range(N + 2)])
        )
        arguments = [output(), random(size=N + 2, FillType="BinaryRaw", DataSource="field")]
        orders = ["in[i] - 2 * in[i + 1] + in[i + 2]", "in[i] + in[i + 2] - 2 * in[i + 1]"]
        for shape in ("x", "x < 0 ? -x : x", "x < 0 ? 0 : x"):
            variants = {each(f"float x = {order}; out[i] = {shape}"): "" for order in orders}
            variants[each("out[i] = 0")] = WRONG
            variants[each(f"float x = ({orders[0]}) / 2; out[i] = {shape}")] = WRONG
            self.expect(arguments, variants)

    def test_curvature_is_no_noise(self):
        arguments = [output(), random(FillType="Generator", DataSource="0.5 + i / 200")]
        for name, rate, flaw in (("exp", 50, 1.001), ("sin", 500, 1.01)):
            right = f"out[i] = __builtin_{name}f({rate} * in[i])"
            exact = f"out[i] = __builtin_{name}({rate}.0 * in[i])"
            self.expect(
                arguments, {each(right): "", each(exact): "", each(f"{right} * {flaw}"): WRONG}
            )

    def test_the_defaults_own_noise_is_allowed(self):
        arguments = [output(), random(FillType="Generator", DataSource="0.5 + i / 199")]
        noisy = "volatile float far = in[i] + 500; out[i] = far - 500"
        variants = {each(noisy): "", each("out[i] = in[i]"): ""}
        self.expect(arguments, variants | {each("out[i] = in[i] * 1.002f"): WRONG})

    def test_a_product_of_signed_matrices_may_take_any_order(self):
        def signed(name, factor):
            formula = f"(i * i * {factor} + i) % 10007 / 5003 - 1"
            return random(name, size=32 * 4096, FillType="Generator", DataSource=formula)

        def product(step, kind="float", loop="k = 0; k < 4096; k++"):
            return (
                f"for (int i = 0; i < 1024; i++) {{ {kind} sum = 0; for (int {loop}) {{"
                f"{kind} x = a[i / 32 * 4096 + k], y = c[i % 32 * 4096 + k]; {step}; }}"
                "out[i] = sum; }"
            )

        plain = "sum += x * y"
        right = [product(plain), product(plain, "double"), product("sum += (double)x * y")]
        right.append(product(plain, loop="k = 4095; k >= 0; k--"))
        wrong = {product(plain, loop="k = 1; k < 4096; k++"): WRONG}
        arguments = [output(size=1024), signed("a", 31), signed("c", 57)]
        for first in (0, 1):
            variants = dict.fromkeys(right[first:] + right[:first], "")
            self.expect(arguments, variants | wrong)

    def test_a_default_may_refuse_other_data_than_the_specs(self):
        arguments = [output(), random(FillType="Constant", FillValue=1)]
        for end in ("void _exit(int); _exit(1);", "__builtin_trap();", "return 1;"):
            guard = f"if (in[0] > 1 || out[0] > 1) {{ {end} }}"
            variants = {guard + each("out[i] = in[i]"): "", each("out[i] = 1.001f"): "out[0]"}
            self.expect(arguments, variants)
        said = self.run_tool("tune", "spec.json").stderr
        self.assertIn("fails on changed inputs", said)
        self.assertIn("fails on changed outputs", said)

    def test_a_threshold_in_the_kernel_does_not_loosen_the_check(self):
        whole = random(FillType="Generator", DataSource="i + 1")
        self.expect(
            [output(), whole],
            {each("out[i] = (int)in[i]"): "", each("out[i] = in[i] - 0.5f"): WRONG},
        )

    def test_the_specs_thresholds_hold_as_given(self):
        Path("right").write_bytes(struct.pack(f"{N}f", *[1e-8] * N))
        reference = {"TargetName": "out", "FillType": "BinaryRaw", "DataSource": "right"}
        arguments = [output(), output("other", size=1)]
        for more, zero in (({}, WRONG), ({"ValidationThreshold": 1e-7}, "")):
            variants = {each("out[i] = 1e-8f"): "", each("out[i] = 0"): zero}
            variants |= {each("out[i] = 1e-6f"): WRONG, each("out[i] = 1e-8f; *other = 1"): "other"}
            self.expect(arguments, variants, ReferenceArguments=[reference | more])

    def test_a_kernel_in_place_is_timed_on_its_input(self):
        # A run that meets what another has left fails.
        arguments = [vector("data", N, "int32", FillType="Generator", DataSource="i")]
        kernel = each("if (data[i] != i + shift) return 1; data[i] = -1")
        self.expect(arguments, {kernel.replace("shift", "0"): ""})
        for every_run in (False, True):
            hook = {"KernelName": "setup", "EveryRun": every_run}
            self.expect(
                arguments, {kernel.replace("shift", "5"): ""}, each("data[i] += 5"), Setup=hook
            )


class OpenCL(AnyPlatform):
    language, extension = "OpenCL", "cl"

    def setUp(self):
        super().setUp()
        self.need_opencl()

    def test_a_driver_that_refuses_its_binaries_gets_the_source(self):
        Path("refuse.c").write_text(
            "void *clCreateProgramWithBinary(void *context, int count, void *devices, void *sizes,"
            "void *binaries, int *each, int *error) { *error = -42; return 0; }"
        )
        subprocess.run(["cc", "-shared", "-fPIC", "refuse.c", "-o", "refuse.so"], check=True)
        self.environment["LD_PRELOAD"] = str(Path("refuse.so").resolve())
        self.expect([output(size=1)], {"*out = 1;": "", "*out = 2;": "out[0] is 2"})
        spec = read_json("spec.json")
        spec["KernelSpecification"]["CompilerOptions"] = ["-DMORE=1"]
        write_json("spec.json", spec)
        Path(spec["KernelSpecification"]["KernelFile"]).write_text(
            self.kernel("work", [output(size=1)], "*out = MORE;")
        )
        self.assertEqual(self.data("tune", "spec.json")["results"]["correct"], 2)

    def kernel(self, name, arguments, body):
        names = ", ".join(f"global {C_TYPES[a['Type']]} *{a['Name']}" for a in arguments)
        return f"kernel void {name}({names}) {{\n{body}\n}}\n"


class SimulatedCuda(AnyPlatform):
    language, extension = "CUDA", "cu"

    def kernel(self, name, arguments, body):
        names = ", ".join(f"{C_TYPES[a['Type']]} *{a['Name']}" for a in arguments)
        return f'extern "C" __global__ void {name}({names}) {{\n{body}\n}}\n'
