"""Searches that build and run kernels."""

import os
import pty
import signal
import struct
import subprocess
from pathlib import Path

from support import ANYDSL, EXAMPLES, ToolTest, make_spec, read_json, vector, write_json

# Notes each run. Variant 3 says that it has started, and then hangs, while the file "gate" exists.
LOGGING = """
#include "value.h"
#include <fcntl.h>
#include <unistd.h>
int work(void *const *args, const void *block) {
    if (x == 3 && access("gate", F_OK) == 0 && write(1, "!", 1))
        pause();
    int log = open("log", O_WRONLY | O_APPEND | O_CREAT, 0600);
    **(float **)args[0] = VALUE;
    return write(log, &"0123456789"[x], 1) != 1 || close(log);
}
"""

HOOKS = """
#define OUT (*(int **)args[0])
int before(void *const *args, const void *block) { *(int *)args[1] = 5; return 0; }
int work(void *const *args, const void *block) { OUT[0] = (*(int *)args[1])++; return 0; }
int after(void *const *args, const void *block) { return x == 2; }
"""

CUDA = """
__constant__ float unused[2];
__global__ void work(float *out, const float *in) {
    int i = blockIdx.x * block_size_x + threadIdx.x;
    static_assert(grid_size_x * block_size_x == 8 && kernel_tuner, "");
    #pragma unroll loop_unroll_factor_k
    for (int k = 0; k < 2; k++) out[i] += in[k];
}
"""

REWRITTEN = """
// __constant__ float a[2];
/* #pragma unroll loop_unroll_factor_k
#pragma unroll loop_unroll_factor_k */
extern __constant__ float b[2];
#if x
__constant__ float a[2] = {1,
                           2}, b[2];
#else
__constant__ float unused[sizeof b] = {1, 2}, a[2] /* ; */, b
    [2];
#endif
static_assert(__LINE__ == 13, "__constant__ float a[2];");
__global__ void work(float *out) {
    #pragma unroll (loop_unroll_factor_k) /* A comment
    that goes on. */
    for (int k = 0; k < 2; k++) *out += a[k] + b[k];
}
"""


def verdicts(path="t4.json"):
    return [result["invalidity"] for result in read_json(path)["results"]]


class Host(ToolTest):
    def test_cxx_with_a_spaced_folder(self):
        os.mkdir("my headers")
        Path("my headers/value.h").write_text("template <int N> constexpr float value = N;")
        Path("work.cpp").write_text(
            '#include <value.h>\nextern "C" int work(void *const *args, const void *)\n'
            "{ **static_cast<float **>(args[0]) = value<A + B>; return 0; }"
        )
        spec = make_spec(
            {"x": "[1]"},
            Language="C++",
            KernelFile="work.cpp",
            CompilerOptions=["-Imy headers", "-DA=1 -DB=2"],
            Arguments=[vector("out")],
            ReferenceArguments=[{"TargetName": "out", "FillType": "Constant", "FillValue": 3}],
        )
        self.assertEqual(self.tune(spec)["results"]["correct"], 1)

    def logging_spec(self, values="[1, 2, 3]"):
        Path("work.c").write_text(LOGGING)
        Path("value.h").write_text("#define VALUE 1\n")
        spec = make_spec({"x": values}, Arguments=[vector("out")])
        write_json("spec.json", spec)
        return spec

    def stop_at_the_gate(self, number):
        Path("gate").touch()
        words = [ANYDSL, "tune", "spec.json", "--cache", "cache.json", "--fixed-runs"]
        with subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=self.environment
        ) as tuner:
            self.assertEqual(tuner.stderr.read(1), b"!")
            self.assert_refused(words[1:], "another search is using")
            # So it is while a search replaces the file, and under another name.
            os.rename("cache.json", "replaced.json")
            os.symlink("cache.json", "link.json")
            for name in ("cache.json", "link.json"):
                self.assert_refused([*words[1:4], name], "another search is using")
            os.remove("link.json")
            os.replace("replaced.json", "cache.json")
            tuner.send_signal(number)
            tuner.stderr.read()  # Ends only when the hanging worker has.
        os.remove("gate")
        return tuner.returncode

    def test_resumes_without_repeating_and_refuses_a_change(self):
        spec = self.logging_spec()
        self.assertEqual(self.stop_at_the_gate(signal.SIGINT), 130)
        self.assertEqual([*os.listdir("tmp"), *Path().glob("*lock")], [])
        self.assertEqual(list(read_json("cache.json")["cache"]), ["1", "2"])
        self.assertEqual(self.stop_at_the_gate(signal.SIGKILL), -signal.SIGKILL)
        Path("cache.json").write_text(Path("cache.json").read_text()[:-3] + ',\n"3": {"x": 3, "ti')
        summary = self.tune(spec, "--cache", "cache.json", "--fixed-runs")
        self.assertEqual((summary["tried"], summary["measured"]), (3, 1))
        # A winner from the cache is checked again.
        log, best = Path("log").read_text(), summary["best"]["configuration"]["x"]
        self.assertEqual((log.count("2"), log.count("3")), (16 if best == 2 else 8, 8))
        entry = read_json("cache.json")["cache"]["3"]
        self.assertAlmostEqual(entry["time"], sum(entry["times"]) / 7)

        words = ["tune", "spec.json", "--cache", "cache.json"]
        cache = read_json("cache.json")
        for key, message in (("device_name", "another device"), ("anydsl_version", "version")):
            write_json("cache.json", {**cache, key: 2})
            self.assert_refused(words, message)
        write_json("cache.json", cache)
        Path("value.h").write_text("#define VALUE 2\n")
        self.assert_refused(words, "another source")
        self.logging_spec()
        Path("work.c").write_text(LOGGING + "int more;")
        self.assert_refused(words, "another source")

    def test_failures_get_their_verdicts(self):
        Path("work.c").write_text(
            "#include <stdlib.h>\nint work(void *const *args, const void *block) {\n"
            "**(float **)args[0] += value; return 0; }\n"
        )
        values = ["1", "1.000005", "1.0001", "0.0 / 0.0", "?", "(abort(), 1)", "1; return 1"]
        spec = make_spec({"value": values}, Arguments=[vector("out")])
        summary = self.tune(spec, "-o", "t4.json", "--save", "best.anydsl")
        expected = ["correct"] * 2 + ["correctness"] * 2 + ["compile"] + ["runtime"] * 2
        self.assertEqual(verdicts(), expected)
        self.assertIn("work.c:3", read_json("t4.json")["results"][4]["message"])
        self.assertIn(summary["best"]["configuration"]["value"], values[:2])
        self.assertEqual(Path("best.anydsl").read_bytes()[1:7], b"ANYDSL")
        spec["ConfigurationSpace"]["TuningParameters"][0]["Default"] = "?"
        write_json("spec.json", spec)
        self.assert_refused(["tune", "spec.json"], "the default configuration (value=?) fails")

    def test_a_variant_compiles_as_its_file_would(self):
        os.mkdir("kernels")
        Path("value.h").write_text("#define VALUE 3\n")
        Path("kernels/work.c").write_text(
            '#define _GNU_SOURCE\n#include <sched.h>\n#include "../value.h"\n'
            "int work(void *const *args, const anydsl_block_t *block) {\n"
            "cpu_set_t set; CPU_ZERO(&set); return VALUE + __LINE__ + CPU_COUNT(&set) - 8; }\n",
            encoding="utf-8-sig",
        )
        spec = make_spec({"x": "[1]"}, KernelFile="kernels/work.c")
        self.assertEqual(self.tune(spec)["results"]["correct"], 1)
        self.assert_refused(["tune", "spec.json", "--save", "kernels/work.c"], "would replace", 2)

    def test_no_output_replaces_data_a_new_cache_or_another_output(self):
        Path("work.c").write_text("int work(void *const *args, const void *block) { return 0; }")
        Path("in.bin").write_bytes(b"data")
        data = vector("in", 1, "int32", FillType="BinaryRaw", DataSource="in.bin")
        write_json("spec.json", make_spec({"x": "[1]"}, Arguments=[data]))
        for options in (
            ["--save", "in.bin"],
            ["--cache", "new", "--output", "./new"],
            ["--save", "new", "--plot", "./new"],
        ):
            self.assert_refused(["tune", "spec.json", *options], "would replace", 2)
        self.assertEqual(Path("in.bin").read_bytes(), b"data")
        self.assertFalse(Path("new").exists())

    def test_the_saved_variant_shows_under_each_name_of_its_file(self):
        Path("work.c").write_text("int work(void *const *args, const void *block) { return 0; }")
        Path("best.anydsl").write_text("old")
        os.link("best.anydsl", "installed.anydsl")
        self.tune(make_spec({"x": "[1]"}, Arguments=[]), "--save", "best.anydsl")
        self.assertEqual(Path("installed.anydsl").read_bytes()[1:7], b"ANYDSL")

    def test_a_full_disk_is_not_held_against_a_variant(self):
        spec = self.logging_spec()
        spec["KernelSpecification"]["Arguments"] = []
        write_json("spec.json", spec)
        self.environment["CC"] = "sh -c 'echo No space left on device; exit 1'"
        self.assert_refused(["tune", "spec.json", "--cache", "cache.json"], "No space left")
        self.assertNotIn("Failed", Path("cache.json").read_text())

    def test_hooks_come_from_the_spec_or_flags(self):
        Path("work.c").write_text(HOOKS)
        spec = make_spec(
            {"x": "[1, 2]"},
            Arguments=[vector("out", 1, "int32"), {"Type": "int32", "MemoryType": "Scalar"}],
            ReferenceArguments=[{"TargetName": "out", "FillType": "Constant", "FillValue": 5}],
            Setup={"KernelName": "before", "EveryRun": True},
        )
        self.tune(spec, "--cleanup", "after,args=0", "-o", "t4.json")
        self.assertEqual(verdicts(), ["correct", "runtime"])
        self.assertIsNone(self.tune(spec, "--setup", "before", "--budget", 1, status=1)["best"])

    def test_fills_agree_with_python(self):
        Path("work.c").write_text("int work(void *const *args, const void *block) { return 0; }")
        arguments, references = [], []
        for kind, code, formula in (
            ("half", "e", "(i - 20) * 1.7 ** (i - 35)"),
            ("double", "d", "i / 3"),
            ("int8", "b", "i - 25"),
            ("uint64", "Q", "2**62 + i"),
        ):
            items = [eval(formula, {"i": i}) for i in range(48)]
            Path(kind).write_bytes(struct.pack(f"48{code}", *items))
            arguments.append(vector(kind, 48, kind, FillType="Generator", DataSource=formula))
            exact = {"FillType": "BinaryRaw", "DataSource": kind, "ValidationThreshold": 0}
            references.append({"TargetName": kind, **exact})
        spec = make_spec({"x": "[1]"}, Arguments=arguments, ReferenceArguments=references)
        self.assertEqual(self.tune(spec)["results"]["correct"], 1)

    def test_a_terminal_shows_progress(self):
        self.logging_spec("[1]")
        ours, theirs = pty.openpty()
        subprocess.run([ANYDSL, "tune", "spec.json"], stdout=theirs, stderr=theirs, check=True)
        self.assertRegex(os.read(ours, 4096).decode(), r"\[\.+\] 0/1")
        os.close(ours)
        os.close(theirs)


class Examples(ToolTest):
    def assert_no_flaw_wins(self, name):
        # A busy machine may time out any variant, so the time limit gets a search of its own.
        spec = read_json(EXAMPLES / name)
        kernel = spec["KernelSpecification"]
        kernel["KernelFile"] = str(EXAMPLES / kernel["KernelFile"])
        spec["Search"] = {"Name": "brute_force"}
        conditions = spec["ConfigurationSpace"]["Conditions"]
        conditions.append({"Expression": "flaw != 4"})
        self.tune(spec, "--cache", "cache.json", "--budget", 5)
        conditions.pop()
        words = ["--cache", "cache.json", "--budget", 6, "--time-limit", 1, "-o", "t4.json"]
        summary = self.tune(spec, *words)
        found = {
            r["configuration"]["flaw"]: r["invalidity"] for r in read_json("t4.json")["results"]
        }
        self.assertEqual(
            found, {0: "correct", 1: "correctness", 2: "compile", 3: "runtime", 4: "timeout"}
        )
        self.assertEqual(summary["best"]["configuration"]["flaw"], 0)

    def test_host(self):
        self.assert_no_flaw_wins("matmul-host.json")

    def test_pocl(self):
        self.need_opencl()
        self.assert_no_flaw_wins("matmul-opencl.json")


class Pocl(ToolTest):
    def test_only_the_saved_variant_becomes_a_binary(self):
        self.need_opencl()
        self.environment["POCL_CACHE_DIR"] = os.path.abspath("pocl")
        Path("work.cl").write_text("kernel void work(global float *out) { *out = 1; }")
        spec = make_spec({"x": "[1]"}, Language="OpenCL", KernelFile="work.cl")
        spec["KernelSpecification"]["Arguments"] = [vector("out")]
        # For a binary, PoCL compiles the kernel once more, for any block.
        for words, builds in (([], 1), (["--save", "best.anydsl"], 2)):
            self.tune(spec, *words)
            self.assertEqual(len([*Path("pocl").rglob("work.so")]), builds)
        self.assertIn(b"clbin", Path("best.anydsl").read_bytes())
        self.assert_refused(["compile", "work.cl", "--format", "cl"], "only checks a source")
        spec["KernelSpecification"].update(KernelName="absent", Arguments=[])
        self.assertEqual(self.tune(spec, status=1)["results"]["compile"], 1)


class OpenCLC:
    """OpenCL C on the `PLATFORM` of a subclass."""

    def test_opencl_c_is_compiled_for_a_target(self):
        Path("work.cl").write_text("kernel void work(global float *out) { *out = 1; }")
        made = self.data("compile", "work.cl", "--target", self.TARGET)
        self.assertEqual((made["target"], made["kernels"]), (self.TARGET, ["work"]))

    def test_opencl_c_is_tuned_and_resumed(self):
        Path("work.cl").write_text("kernel void work(global float *out) { *out = 1 + (x == 2); }")
        spec = make_spec(
            {"x": "range(3)"}, Language="OpenCL", KernelFile="work.cl", Arguments=[vector("out")]
        )
        words = ["-d", self.PLATFORM, "--cache", "cache.json", "--iterations", 1, "-o", "t4.json"]
        self.assertEqual([self.tune(spec, *words)["measured"] for _ in range(2)], [3, 0])
        self.assertEqual(verdicts(), ["correct", "correct", "correctness"])


class OpenCLCOnHsa(OpenCLC, ToolTest):
    PLATFORM, TARGET = "hsa", "gfx90a"


class OpenCLCOnCuda(OpenCLC, ToolTest):
    PLATFORM, TARGET = "cuda", "sm_90"


class SimulatedCuda(ToolTest):
    def test_kernels_have_the_names_of_the_source(self):
        Path("work.cu").write_text(
            "namespace lib { __global__ void plain(float *out) { *out = 1 + (x == 2); }\n"
            "template <class T, int N> __global__ void fill(T *out) { *out = 1 + (N == 2); } }\n"
            "template <int N> __global__ void only(float *out) { *out = N; }\n"
            "template __global__ void only<x>(float *);\n"
        )
        for name in ("lib::plain", "_ZN3lib5plainEPf", "lib::fill<float, x * 1>", "only"):
            kernel = {"KernelName": name, "KernelFile": "work.cu", "Arguments": [vector("out")]}
            spec = make_spec({"x": "[1, 2]"}, Language="CUDA", **kernel)
            self.tune(spec, "-o", "t4.json", "--iterations", 1)
            self.assertEqual(verdicts(), ["correct", "correctness"])

    def test_only_definitions_and_idle_pragmas_are_rewritten(self):
        Path("work.cu").write_text(REWRITTEN, newline="\r\n")
        symbols = [vector(name, 2, MemoryType="Symbol", FillValue=3) for name in ("a", "b")]
        spec = make_spec(
            {"x": "[0, 1]", "loop_unroll_factor_k": "[0]"},
            Language="CUDA",
            KernelFile="work.cu",
            Arguments=[vector("out"), *symbols],
        )
        self.tune(spec, "--budget", 1, "--save", "0.anydsl")
        spec["ConfigurationSpace"]["TuningParameters"][0]["Values"] = "[1]"
        self.tune(spec, "--save", "1.anydsl")
        for name in ("0.anydsl", "1.anydsl"):
            self.assertEqual(Path(name).read_bytes().count(struct.pack("2f", 3, 3)), 2)

    def test_a_variable_that_cannot_get_its_data_is_an_error(self):
        Path("table.h").write_text("__constant__ float table[2];")
        kernel = "__global__ void work(float *out, float *table) { *out = %stable[1]; }"
        arguments = [vector("out"), vector("table", 2, MemType="Constant", FillValue=3)]
        spec = make_spec({"x": "[1]"}, Language="CUDA", KernelFile="work.cu", Arguments=arguments)
        Path("work.cu").write_text(kernel % "")
        self.assertEqual(self.tune(spec)["results"]["correct"], 1)
        Path("work.cu").write_text('#include "table.h"\n' + kernel % "::")
        self.assert_refused(["tune", "spec.json"], "the kernel file itself must define")

    def test_definitions_symbols_and_the_block_limit(self):
        Path("work.cu.hip").write_text(CUDA)
        table = {"MemoryType": "Symbol", "FillType": "Generator", "DataSource": "i + 1"}
        spec = make_spec(
            {"block_size_x": "[4, 2048]", "loop_unroll_factor_k": "[0, 2]"},
            Language="CUDA",
            KernelFile="work.cu.hip",
            ProblemSize=[8],
            Arguments=[
                vector("out", 8),
                vector("in", 2, FillValue=3),
                vector("unused", 2, **table),
            ],
            ReferenceArguments=[{"TargetName": "out", "FillType": "Constant", "FillValue": 6}],
        )
        summary = self.tune(spec, "--save", "best.anydsl")
        self.assertEqual((summary["allowed"], summary["results"]["correct"]), (2, 2))
        self.assertIn(struct.pack("2f", 1, 2), Path("best.anydsl").read_bytes())

    def test_bench(self):
        (row,) = self.data("bench", "--device", "cuda", "--time", "0.001")["devices"]
        self.assertGreater(row["launch_ns"], 0)


class Mpi(ToolTest):
    def test_two_ranks_give_one_result(self):
        self.need_opencl(devices=2)
        Path("work.cl").write_text("kernel void work(global float *out) { *out = x == 2; }")
        spec = make_spec(
            {"x": "range(3)"}, Language="OpenCL", KernelFile="work.cl", Arguments=[vector("out")]
        )
        two = [os.environ["MPIEXEC"], "-n", "2"]
        self.assertEqual(self.tune(spec, "--cache", "cache.json", launcher=two)["measured"], 3)
        self.assertEqual(self.tune(spec, "--cache", "cache.json", "-o", "t4.json")["measured"], 0)
        self.assertEqual(verdicts(), ["correct", "correct", "correctness"])
        errors = self.run_tool("tune", "spec.json", "-d", "opencl:1", launcher=two, status=None)
        self.assertIn("no OpenCL device with index 2", errors.stderr)

    def test_each_rank_measures_its_share_once(self):
        Path("work.c").write_text(LOGGING.replace('&"0123456789"[x]', 'getenv("RANK")'))
        Path("value.h").write_text("#include <stdlib.h>\n#define VALUE 1\n")
        script = 'RANK=${PMI_RANK:-$OMPI_COMM_WORLD_RANK} exec "$@"'
        two = [os.environ["MPIEXEC"], "-n", "2", "sh", "-c", script, "sh"]
        spec = make_spec({"x": "range(4)"}, Arguments=[vector("out")])
        self.tune(spec, "--fixed-runs", launcher=two)
        # Each rank runs the default three times, and two variants eight times.
        self.assertEqual(sorted(Path("log").read_text()), ["0"] * 19 + ["1"] * 19)

    def test_the_model_deals_each_configuration_once(self):
        Path("work.c").write_text("int work(void *const *args, const void *block) { return 0; }")
        words = ["--budget", 11, "-j", 2, "-o", "t4.json"]
        self.tune(
            make_spec({"x": "range(50)"}), *words, launcher=[os.environ["MPIEXEC"], "-n", "2"]
        )
        tried = [result["configuration"]["x"] for result in read_json("t4.json")["results"]]
        self.assertEqual((len(tried), len(set(tried))), (11, 11))
