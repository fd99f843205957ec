"""The command line, and every subcommand but tune."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

from support import ToolTest, read_json

KERNEL = "int work(void *const *args, const void *block) { return RESULT; }\n"


class Commands(ToolTest):
    def test_help_and_version(self):
        self.assertRegex(self.run_tool("--version").stdout, r"^anydsl \d+\.\d+\.\d+\n$")
        for command in ("info", "bench", "compile", "cache", "trace", "tune"):
            self.assertIn(f"Usage: anydsl {command}", self.run_tool(command, "--help").stdout)

    def test_mistakes_in_the_command_line(self):
        for words, message in (
            ([], "Usage"),
            (["tuna"], "unknown command 'tuna'"),
            (["info", "--jason"], "unknown option '--jason'"),
            (["bench", "--device"], "--device needs a value"),
            (["bench", "--device", "gpu"], "names no device"),
            (["cache", "prune", "--keep", "-1"], "takes a size"),
            (["cache", "clear", "--keep", "1M"], "goes with prune"),
            (["trace"], "needs a program"),
            (["tune", "a.json", "--budget", "0"], "whole number from 1"),
        ):
            self.assert_refused(words, message, status=2)

    def test_info_gives_limits_or_the_reason(self):
        self.environment["OCL_ICD_VENDORS"] = os.path.abspath("tmp")
        host, _, opencl, _, level_zero = self.data("info")["platforms"]
        self.assertEqual(level_zero["name"], "levelzero")
        self.assertIn("OpenCL has no devices", level_zero["reason"])
        self.assertIn("event", host["devices"][0]["features"])
        self.assertGreater(host["devices"][0]["limits"]["memory_bytes"], 0)
        self.assertIn("has no devices: ", opencl["reason"])
        self.assertIn(opencl["reason"], self.run_tool("info").stdout)

    def test_bench_gives_every_figure(self):
        (row,) = self.data("bench", "--device", "host", "--time", "0.001")["devices"]
        figures = [value for value in row.values() if isinstance(value, float)]
        self.assertEqual(len(figures), 9)
        self.assertGreater(min(figures), 0)
        self.assert_refused(["bench", "--device", "host:1"], "no ")

    def test_compile_and_cache(self):
        self.environment["ANYDSL_CACHE_DIR"] = "cache"
        Path("k.c").write_text(KERNEL)
        self.assert_refused(["compile", "k.c", "--id", "blur/x"], "blur/x")
        self.assert_refused(["compile", "k.c", "-o", "./k.c"], "would replace")
        self.assert_refused(["compile", "k.c", "--format", "ptx"], "format 'ptx'")
        made = self.data("compile", "k.c", "--flags=-DRESULT=0")
        self.assertEqual((made["format"], made["kernels"]), ("so", ["work"]))
        self.assertEqual(list(made["phases_ms"]), ["read", "compile", "inspect"])
        traced = self.data("trace", "--", os.environ["TRACED"], made["output"])
        self.assertIn("work", [row["name"] for row in traced["activities"]])

        self.run_tool("compile", "k.c", "--flags=-DRESULT=1")
        held = self.data("cache")
        self.assertEqual(held["entries"], 2)
        self.assertEqual(self.data("cache", "prune")["removed"], 0)
        self.assertEqual(self.data("cache", "prune", "--keep", held["bytes"] - 1)["entries"], 1)
        self.assertEqual(self.data("cache", "clear")["bytes"], 0)

    def test_compile_cxx_with_a_spaced_folder(self):
        os.mkdir("my headers")
        Path("my headers/result.h").write_text("constexpr int RESULT = 0;\n")
        Path("k.cpp").write_text('#include <result.h>\nextern "C" ' + KERNEL)
        made = self.data("compile", "k.cpp", "--flags", "-I'my headers'")
        self.assertEqual(made["kernels"], ["work"])

    def test_trace_merges_processes_and_keeps_the_status(self):
        script = ["sh", "-c", '"$0"; "$0"; exit 3', os.environ["TRACED"]]
        summary = self.data("trace", "-o", "all.json", "--svg", "t.svg", "--", *script, status=3)
        counts = {row["name"]: row["count"] for row in summary["activities"]}
        self.assertEqual(counts, {"often": 6, 'a<b&"c': 2})
        self.assertEqual(len(summary["streams"]), 4)
        self.assertIn('a<b&"c', "".join(ElementTree.parse("t.svg").getroot().itertext()))
        self.assertEqual(sum(e["name"] == "often" for e in read_json("all.json")), 6)
        self.assertEqual(os.listdir("tmp"), [])
        self.assert_refused(["trace", "--", "./absent"], "cannot run", status=127)
        self.assert_refused(["trace", "--", "true"], "no work", status=0)

    def test_trace_merges_the_files_of_different_machines(self):
        for rank, boot_us in enumerate((5_000_000, 5_000_300, 7_000_000)):
            Path(f"{rank}.json").write_text(
                '[\n{"ph":"M","name":"process_name","pid":7,"tid":7,'
                f'"args":{{"name":"p","rank":{rank},"boot_us":{boot_us}}}}},\n'
                '{"ph":"M","name":"thread_name","pid":7,"tid":2,"args":{"name":"s"}},\n'
                '{"ph":"X","cat":"kernel","pid":7,"tid":2,"name":"k","ts":10.5,"dur":5},\n'
                '{"ph":"s","cat":"wait","name":"wait","id":1,"pid":7,"tid":2,"ts":11},\n'
                '{"ph":"f","cat":"wait","name":"wait","id":1,"pid":7,"tid":2,"ts":12}\n]\n'
            )
        summary = self.data("trace", "-o", "all.json", "--merge", "0.json", "1.json", "2.json")
        self.assertEqual([s["name"] for s in summary["streams"]], [f"s [rank {r}]" for r in "012"])
        events = read_json("all.json")
        self.assertEqual([e["ts"] for e in events if e["ph"] == "X"], [10.5, 10.5, 2_000_010.5])
        self.assertEqual([e["id"] for e in events if "id" in e], [1, 1, 2, 2, 3, 3])
        self.assertEqual(len({e["pid"] for e in events}), 3)
        self.assertEqual(self.data("trace", "--merge", "all.json"), summary)

        Path("other.json").write_text("[]")
        self.assert_refused(["trace", "--merge", "other.json"], "not a trace")
        self.assert_refused(["trace", "--merge", "absent.json"], "cannot read")
        self.assert_refused(["trace", "-o", "all.json", "--merge", "./all.json"], "overwritten")
        self.assert_refused(["trace", "--merge"], "files to merge", status=2)
        self.assertEqual(read_json("all.json"), events)

    def test_trace_draws_ranges_above_their_work_and_counts_them_as_idle(self):
        def event(kind, name, start, length, **args):
            fields = {"ph": "X", "cat": kind, "pid": 1, "tid": 2, "name": name}
            return json.dumps(fields | {"ts": start, "dur": length, "args": args}) + ",\n"

        Path("given").write_text(
            '[\n{"ph":"M","name":"process_name","pid":1,"tid":1,"args":{"name":"p"}},\n'
            '{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"s"}},\n'
            + event("kernel", "k", 20, 5)
            + event("range", "a<b", 15, 20, depth=1)
            + event("range", "a<b", 10, 1, depth=1)
            + event("range", "a<b", 51, 30, depth=0)
            + event("range", "all", 10, 40, depth=0)
        )
        summary = self.data("trace", "--merge", "given")
        totals = [(row["kind"], row["name"], row["total_us"]) for row in summary["activities"]]
        self.assertEqual(totals, [("range", "a<b", 51), ("range", "all", 40), ("kernel", "k", 5)])
        self.assertEqual(summary["streams"][0]["busy_us"], 5)

        self.assertEqual(self.data("trace", "--zoom", "a<b", "--merge", "given"), summary)
        bars = ElementTree.parse("anydsl-trace.svg").iterfind("{*}rect[{*}title]")
        widths = {bar[0].text.split(":")[0]: float(bar.get("width")) for bar in bars}
        self.assertEqual(widths, {"all": 740, "a<b": 740, "k": 740 / 4})
        labels = ElementTree.parse("anydsl-trace.svg").iterfind("{*}text")
        heights = {label.text: float(label.get("y")) for label in labels}
        self.assertLess(heights["all"], heights["a<b"])
        self.assertLess(heights["a<b"], heights["s"])
        done = self.run_tool("trace", "--zoom", "k", "--merge", "given")
        self.assertIn("no range 'k'", done.stderr)

    def test_trace_counts_waits_as_idle_and_takes_a_cut_file(self):
        Path("given").write_text(
            '[\n{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"s"}},\n'
            '{"ph":"X","cat":"kernel","pid":1,"tid":2,"name":"k","ts":10,"dur":5},\n'
            '{"ph":"X","cat":"wait","pid":1,"tid":2,"name":"wait","ts":15,"dur":30},\n'
            '{"ph":"X","cat":"kernel","pid":1,"tid":2,"name":"k","ts":45,"dur":5},\n{"ph":"X'
        )
        summary = self.data("trace", "--", "sh", "-c", 'cp given "$ANYDSL_TRACE"')
        self.assertEqual(summary["streams"], [{"name": "s", "busy_us": 10, "idle_share": 0.75}])
