"""A tuning cache serves only the search that made it."""

import os
import shutil
import struct
import subprocess
from pathlib import Path

from support import ToolTest, make_spec, read_json, vector, write_json

KERNEL = """
#include <scale.h>
#if x == 2
#define ONLY "only.h"
#include ONLY
#endif
int linked(void);
int work(void *const *args, const void *block) {
    **(int **)args[0] = x == 3 ? 0 : SCALE * **(int **)args[1] + linked();
    return 0;
}
"""
HOOK = '#include "hook/value.h"\nint before(void *const *args, const void *b) { return VALUE; }'
FILES = {
    "work.c": KERNEL,
    "include/scale.h": '#include "deep/factor.h"\n#define SCALE FACTOR\n',
    "include/deep/factor.h": "#include <far.h>\n#define FACTOR FAR\n",
    "far/far.h": "#define FAR 2\n",
    "include/only.h": "",
    "linked.c": "int linked(void) { return 0; }\n",
    "hook.c": HOOK,
    "hook/value.h": "#include <hooked.h>\n",
    "far/hooked.h": "#define VALUE 0\n",
    "in.bin": "\2\0\0\0",
}
WORDS = ["tune", "spec.json", "--cache", "cache.json"]


def write_files(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


class Resuming(ToolTest):
    def setUp(self):
        super().setUp()
        os.mkdir("project")
        os.chdir("project")

    def resume(self, spec, *words):
        return self.tune(spec, "--cache", "cache.json", "-o", "t4.json", *words)

    def assert_cache_refused(self, cause):
        before = Path("cache.json").read_bytes()
        self.assert_refused(WORDS, cause)
        self.assertEqual(Path("cache.json").read_bytes(), before)

    def test_each_input_counts_and_its_place_does_not(self):
        write_files(FILES)
        subprocess.run(["cc", "-fPIC", "-c", "linked.c"], check=True)
        self.environment["CPATH"] = "far"
        data = vector("in", 1, "int32", FillType="BinaryRaw", DataSource="in.bin")
        spec = make_spec(
            {"x": "[1, 2, 3]"},
            CompilerOptions=["-Ifirst", "-Iinclude", "linked.o"],
            Arguments=[vector("out", 1, "int32"), data],
            Setup={"KernelName": "before", "KernelFile": "hook.c"},
        )
        self.assertEqual(self.resume(spec)["results"]["correct"], 2)
        for name in ("include/deep/factor.h", "far/far.h", "include/only.h", "far/hooked.h"):
            write_files({name: FILES[name] + "// changed\n"})
            self.assert_cache_refused(name)
            write_files({name: FILES[name]})
        write_files({"in.bin": "\3\0\0\0"})
        self.assert_cache_refused("in.bin")
        write_files({"in.bin": FILES["in.bin"], "first/scale.h": "#define SCALE 2\n"})
        self.assert_cache_refused("first/scale.h")
        shutil.rmtree("first")
        subprocess.run(["cc", "-fPIC", "-O2", "-c", "linked.c"], check=True)
        self.assert_cache_refused("linked.o")
        subprocess.run(["cc", "-fPIC", "-c", "linked.c"], check=True)
        for name, value, cause in (
            ("CC", "cc -O1", "compiler"),
            ("ANYDSL_NUM_THREADS", "97", "THREADS"),
        ):
            usual, self.environment = self.environment, {**self.environment, name: value}
            self.assert_cache_refused(cause)
            self.environment = usual
        shutil.copytree(".", "../another place", copy_function=shutil.copy)
        os.chdir("../another place")
        self.assertEqual(self.resume(spec)["measured"], 0)

    def test_what_a_wrapper_adds_counts_and_its_place_does_not(self):
        wrapper = '#!/bin/sh\nexec cc -I"$PWD/include" $(cat flag?) "$@"\n'
        write_files({"../wrapper": wrapper, "flags": "-DGAIN=1", "include/scale.h": ""})
        os.chmod("../wrapper", 0o700)
        self.environment["CC"] = os.path.abspath("../wrapper")
        spec = self.simple("#include <scale.h>\n*out = GAIN;", "[1]")
        self.resume(spec)
        shutil.copytree(".", "../another place")
        os.chdir("../another place")
        self.assertEqual(self.resume(spec)["measured"], 0)
        write_files({"flags": "-DGAIN=2"})
        self.assert_cache_refused("compiler")

    def test_opencl_headers_and_options(self):
        self.need_opencl()
        kernel = "#include <scale.h>\nkernel void work(global float *out) { *out = SCALE; }"
        write_files({"work.cl": kernel, "include/scale.h": "#define SCALE 1\n"})
        spec = make_spec({"x": "[1]"}, Language="OpenCL", KernelFile="work.cl")
        spec["KernelSpecification"].update(CompilerOptions=["-Iinclude"], Arguments=[vector("out")])
        self.resume(spec)
        shutil.copytree(".", "../moved")
        os.chdir("../moved")
        self.assertEqual(self.resume(spec)["measured"], 0)
        for name, value in (("ANYDSL_FAST_MATH", "1"), ("POCL_EXTRA_BUILD_FLAGS", "-DMORE")):
            self.environment[name] = value
            self.assert_cache_refused("options in the environment")
            del self.environment[name]
        write_files({"include/scale.h": "#define SCALE 2\n"})
        self.assert_cache_refused("scale.h")

    def simple(self, body, values="[1, 2, 3]", **more):
        head = "int work(void *const *args, const void *block) { int *out = *(int **)args[0];\n"
        write_files({"work.c": f"{head}{body}\nreturn 0; }}\n"})
        return make_spec({"x": values}, **{"Arguments": [vector("out", 1, "int32")], **more})

    def test_another_default_must_agree_with_the_old(self):
        body = "*out = x == 3 ? 7 : 5;"
        self.resume(self.simple(body))
        summary = self.resume(self.simple(body, "[2, 1, 3]"))
        self.assertEqual((summary["measured"], summary["results"]["correct"]), (1, 2))
        write_json("spec.json", self.simple(body, "[3, 1, 2]"))
        self.assert_refused(WORDS, "the default configuration, which is now x=3")

    def test_reference_files_and_sizes(self):
        Path("right").write_bytes(struct.pack("i", 5))
        reference = {"TargetName": "out", "FillType": "BinaryRaw", "DataSource": "right"}
        self.resume(self.simple("*out = 5;", "[1]", ReferenceArguments=[reference]))
        Path("right").write_bytes(struct.pack("i", 6))
        self.assert_cache_refused("the reference of argument 1, 'right'")
        self.assert_refused(["tune", "spec.json", "--replay", "cache.json"], "'right'")
        os.remove("cache.json")
        sized = [vector("out", "max(x)", "int32")]
        self.resume(self.simple("*out = 5;", "[1]", Arguments=sized))
        write_json("spec.json", self.simple("*out = 5;", "[1, 2]", Arguments=sized))
        self.assert_cache_refused("the sizes of the arguments")

    def test_a_failure_that_may_have_passed_is_tried_again(self):
        body = "#if x == 2\n#define LATE <late.h>\n#include LATE\n#endif\n*out = 5;"
        spec = self.simple(body, CompilerOptions=["-Iinclude"])
        self.assertEqual(self.resume(spec)["results"]["compile"], 1)
        self.assertEqual(self.resume(spec)["measured"], 0)
        write_files({"include/late.h": ""})
        cache = read_json("cache.json")
        cache["cache"]["3"].update(time="RuntimeFailedConfig", invalidity="timeout")
        cache["cache"]["3"].update(benchmark_time=70_000)
        write_json("cache.json", cache)
        self.assertEqual(self.resume(spec)["measured"], 1)
        self.assertEqual(self.resume(spec, "--time-limit", 80)["results"]["correct"], 3)

    def test_a_cache_without_a_result_blocks_nothing(self):
        self.tune(self.simple("mistake", "[1]", Arguments=[]), "--cache", "cache.json", status=1)
        failed = Path("cache.json").read_text()
        for text in (failed, '{"device_name": "other", "cache": {', "{}", "\n"):
            Path("cache.json").write_text(text)
            self.assertEqual(self.resume(self.simple("*out = 5;", "[1]"))["results"]["correct"], 1)
        Path("cache.json").write_text('{"precious": 1}')
        self.assert_cache_refused("not a tuning cache")

    def write_foreign_cache(self, times):
        host = self.data("info")["platforms"][0]["devices"][0]["name"]
        header = {"device_name": host, "kernel_name": "work", "tune_params_keys": ["x"]}
        records = {str(x): {"x": x, "time": time} for x, time in times.items()}
        write_json("cache.json", {**header, "cache": records})

    def test_a_cached_winner_is_checked_again(self):
        spec = self.simple("*out = 5; if (x == 3) out[1] = 0; if (x == 4) return 1;", "range(1, 5)")
        self.write_foreign_cache({1: 4.0, 2: 3.0, 3: 2.0, 4: 1.0})
        summary = self.resume(spec, "--save", "best.anydsl")
        self.assertEqual(summary["best"]["configuration"], {"x": 2})
        self.assertEqual(summary["best"]["time_ms"], 3)
        verdicts = [result["invalidity"] for result in read_json("t4.json")["results"]]
        self.assertEqual(verdicts, ["correct", "correct", "correctness", "runtime"])
        times = [record["time"] for record in read_json("cache.json")["cache"].values()]
        self.assertEqual(times, [4, 3, "RuntimeFailedConfig", 1])

    def test_old_times_of_a_kernel_in_place_are_taken_again(self):
        data = [vector("out", 1, "int32", FillType="Random")]
        self.write_foreign_cache({1: 0.0, 2: 0.0})
        self.resume(self.simple("*out += 1;", "[1, 2]", Arguments=data))
        self.assertEqual(len(read_json("cache.json")["cache"]["1"]["times"]), 7)
