"""The limits of the anydsl command, under a cap on its memory and CPU time."""

import json
import os
from pathlib import Path

from support import ToolTest, make_spec, vector, write_json

CAPS = ("prlimit", f"--as={256 << 20}", "--cpu=10")
ONE = {"x": "[1]"}


class Limits(ToolTest):
    def run_tool(self, *words, status=0, launcher=CAPS):
        return super().run_tool(*words, status=status, launcher=launcher)

    def assert_spec_refused(self, spec, message):
        write_json("spec.json", spec)
        self.assert_refused(["tune", "spec.json", "--dry-run"], message)

    def test_expressions(self):
        for values in ("range(65536)", "(" * 99 + "[1]" + ")" * 99, "[1]".ljust(65536)):
            self.assertGreater(self.tune(make_spec({"x": values}), "--dry-run")["allowed"], 0)
        for values, message in (
            ("range(65537)", "limit of 65536 items"),
            ("range(10**15)", "limit of 65536 items"),
            ("[range(60000) for i in range(60000)]", "limit of 1000000 steps"),
            ("[9**9**9]", "too large"),
            ("(" * 30000, "deeper than the limit of 100"),
            ("1+" * 30000 + "1", "deeper than the limit of 100"),
            ("[1]".ljust(65537), "limit of 65536 bytes"),
        ):
            self.assert_spec_refused(make_spec({"x": values}), message)
        slow = make_spec({"x": "range(60000)"}, ["x in range(60000)"])
        self.assert_spec_refused(slow, "limit of 1000000 steps")

    def test_spaces(self):
        largest = make_spec({"x": "range(5000)", "y": "range(10000)"}, ["x == 7"])
        self.assertEqual(self.tune(largest, "--dry-run")["allowed"], 10000)
        # A larger one is drawn from, and so has no end for a search without a budget.
        wide = make_spec({"x": "range(5001)", "y": "range(10000)"})
        self.assertEqual(self.tune(wide, "--dry-run")["allowed"], 50010000)
        with open("work.c", "w") as file:
            file.write("int work(void *arguments, void *block) { return 0; }")
        self.assert_refused(["tune", "spec.json"], "give a budget")
        self.assertEqual(self.tune(wide, "--budget", 3)["tried"], 3)
        widest = {name: "range(60000)" for name in "wxyz"}
        self.assert_spec_refused(make_spec(widest), "limit of 2^63 configurations")
        many = {f"p{i}": "[1]" for i in range(63)}
        self.assertEqual(self.tune(make_spec(many), "--dry-run")["allowed"], 1)
        self.assert_spec_refused(make_spec({**many, **ONE}), "1 to 63 parameters")

    def test_arguments(self):
        self.tune(make_spec(ONE, Arguments=[vector("v")] * 256), "--dry-run")
        for arguments, message in (
            ([vector("v")] * 257, "limit of 256"),
            ([vector("v", 2**40 + 1)], "from 1 to 1099511627776"),
            ([vector("v", kind="custom", TypeSize=4097)], "from 1 to 4096"),
        ):
            self.assert_spec_refused(make_spec(ONE, Arguments=arguments), message)

    def test_options(self):
        write_json("spec.json", make_spec(ONE))
        self.assert_refused(["tune", "spec.json", "--iterations=1001"], "to 1000,", status=2)
        self.assert_refused(["tune", "spec.json", "--jobs=33"], "to 32,", status=2)

    def test_files(self):
        write_json("spec.json", make_spec(ONE, KernelFile="large"))
        Path("large").touch()
        os.truncate("large", 2**31 + 1)
        for words, message in (
            (["large"], "limit of 1048576 bytes"),
            (["spec.json"], "limit of 67108864 bytes"),
            (["/dev/zero"], "NUL bytes"),
            (["."], "Is a directory"),
        ):
            self.assert_refused(["tune", *words], message)
        write_json("spec.json", make_spec(ONE))
        self.assert_refused(["tune", "spec.json", "--replay=large"], "limit of 2147483648 bytes")
        self.assert_refused(["tune", "spec.json", "--replay=/dev/zero"], "NUL bytes")
        Path("spec.json").write_text('{"a": ' + "[" * 100000)
        self.assert_refused(["tune", "spec.json"], "maximum parsing depth")

    def test_a_long_trace_is_not_held_as_json(self):
        slices = ({"ph": "X", "name": "k", "ts": i, "dur": 1} for i in range(300000))
        Path("trace").write_text("".join(json.dumps(s) + ",\n" for s in slices))
        summary = self.data("trace", "sh", "-c", 'cp trace "$ANYDSL_TRACE"')
        self.assertEqual(summary["activities"][0]["count"], 300000)
        self.assertLess(Path("anydsl-trace.svg").stat().st_size, 200000)
