"""Reading specs and caches, and searching in a replay. None of it needs a device."""

import itertools
import json
import math
import random
from pathlib import Path
from xml.etree import ElementTree

from support import ToolTest, make_spec, read_json, vector, write_json

PARAMETERS = {
    "x": "list(range(1, 11))",
    "y": "[2**i for i in range(5)] + [24]",
    "z": "[0.5, 1e-05]",
}
CONDITIONS = ["4 <= x * y <= 64", "z > 0.1 or x % 2 == 0"]
ALLOWED = [
    (x, y, z)
    for x, y, z in itertools.product(range(1, 11), (1, 2, 4, 8, 16, 24), (0.5, 1e-05))
    if 4 <= x * y <= 64 and (z > 0.1 or x % 2 == 0)
]


def made_up_cache():
    """Unclosed, as a killed Kernel Tuner leaves it. Times rise away from (6, 4, 0.5)."""
    text = '{"device_name": "GPU", "kernel_name": "work", "problem_size": 1,\n'
    text += '"tune_params_keys": ["x", "y", "z"], "cache": {'
    for x, y, z in ALLOWED:
        entry = {"time": 2 + abs(x - 6) + abs(y - 4) - z, "compile_time": 1000}
        if x == 1:
            entry = {"time": "CompilationFailedConfig"}
        if x == 10:
            entry = {"__error__": "RuntimeFailedConfig", "time": 0}
        text += f'\n"{x},{y},{z}": {json.dumps(entry)},'
    return text


def random_expression(dice, depth):
    if depth == 0:
        return dice.choice(["0", "1", "2", "3", "7", "-5", "0.5", "-2.25", "True"])
    a, b, c = (random_expression(dice, dice.randrange(depth)) for _ in range(3))
    operator = dice.choice(["+", "-", "*", "/", "//", "%", "<", "==", ">=", "!=", "and", "or"])
    return dice.choice(
        [f"{a} {operator} {b}"] * 3
        + [f"({a} {operator} {b})", f"({a}) ** 2", "-2 ** -1", f"(not {a})", f"{a} < {b} <= {c}"]
        + [f"min({a}, {b})", f"max([{a}, {b}, {c}])", f"[{a}, {b}][-1]", f"abs({a})", f"int({a})"]
        + [f"({a} if {b} else {c})", f"(({a}) not in (1, 2))", f"len(range(7, int({a}), -2))"]
        + [f"round({a})", f"math.ceil({a})", f"math.floor({a})", f"sum([{a}, {b}])", f"float({a})"]
        + [f"all([{a}, {b}])", f"any(({a}, {b}))", f"pow({a}, 2)", f"math.sqrt(abs({a}))"]
        + [f"(int({a}) << 2 >> 1 | 9 ^ int({b}) & 6 + 1)", "math.log2(8)"]
    )


class Specs(ToolTest):
    def replay(self, *words, spec=None, **options):
        Path("cache.json").write_text(made_up_cache())
        spec = spec or make_spec(PARAMETERS, CONDITIONS)
        return self.tune(spec, "--replay", "cache.json", *words, **options)

    def test_expressions_agree_with_python(self):
        dice = random.Random(1)
        conditions, names = [], {"math": math}  # A mismatch names itself.
        while len(conditions) < 2000:
            text = random_expression(dice, 4)
            try:
                conditions.append(f"1 / (({text}) == {eval(text, names)!r})")
            except ZeroDivisionError:
                continue
        self.assertEqual(self.tune(make_spec({"x": "[1]"}, conditions), "--dry-run")["allowed"], 1)

    def test_replay_finds_the_best_and_writes_t4(self):
        summary = self.replay("-o", "t4.json", "--plot", "plot.svg")
        self.assertEqual((summary["configurations"], summary["allowed"]), (120, len(ALLOWED)))
        self.assertEqual(summary["results"]["compile"], sum(c[0] == 1 for c in ALLOWED))
        self.assertEqual(summary["results"]["runtime"], sum(c[0] == 10 for c in ALLOWED))
        self.assertEqual(summary["best"]["configuration"], {"x": 6, "y": 4, "z": 0.5})
        self.assertEqual(summary["best"]["time_ms"], 1.5)
        t4 = read_json("t4.json")
        self.assertEqual(t4["schema_version"], "1.0.0")
        self.assertEqual([tuple(r["configuration"].values()) for r in t4["results"]], ALLOWED)
        for result in t4["results"]:
            self.assertEqual(result["times"]["compilation"], result["times"]["compilation_time"])
            self.assertEqual(result["correctness"], result["invalidity"] == "correct")
        self.assertEqual(len(ElementTree.parse("plot.svg").findall("{*}circle")), len(ALLOWED))

    def test_strategies_keep_to_their_budgets(self):
        spec = make_spec(PARAMETERS, CONDITIONS)
        spec["Search"] = {"Name": "random_sample"}
        spec["Budget"] = [{"Type": "ConfigurationFraction", "BudgetValue": 0.5}]
        samples = []
        for seed in (1, 1, 2):
            self.replay("--seed", seed, "-o", "t4.json", spec=spec)
            samples.append({str(r["configuration"]) for r in read_json("t4.json")["results"]})
        self.assertEqual(len(samples[0]), (len(ALLOWED) + 1) // 2)
        self.assertEqual(samples[0], samples[1])
        self.assertNotEqual(samples[0], samples[2])
        local = self.replay("--strategy", "greedy_mls", "--budget", 25)
        self.assertEqual((local["tried"], local["best"]["time_ms"]), (25, 1.5))
        spec["Budget"] = [{"Type": "TuningDuration", "BudgetValue": 20}]
        self.assertIn(self.replay(spec=spec)["tried"], range(1, len(ALLOWED) // 2))

    def test_a_cache_of_another_problem_is_refused(self):
        Path("cache.json").write_text(made_up_cache())
        for spec, message in (
            (make_spec(PARAMETERS, KernelName="other"), "another kernel"),
            (make_spec(PARAMETERS, ProblemSize=[2]), "another problem size"),
            (make_spec({"x": "[1]", "y": "[4]"}), "other parameters"),
        ):
            write_json("spec.json", spec)
            self.assert_refused(["tune", "spec.json", "--replay", "cache.json"], message)

    def test_spelling_does_not_change_the_result(self):
        expected = self.replay()
        lists = {"x": list(range(1, 11)), "y": [1, 2, 4, 8, 16, 24], "z": [0.5, 1e-05]}
        text = json.dumps(make_spec(lists, CONDITIONS), indent=2)
        Path("spec.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        self.assertEqual(self.data("tune", "spec.json", "--replay", "cache.json"), expected)

    def test_a_replay_matches_parameters_by_name(self):
        spec = make_spec({"new": "[3, 5]", **dict(reversed(PARAMETERS.items()))}, CONDITIONS)
        spec["ConfigurationSpace"]["TuningParameters"][0]["Default"] = 5
        summary = self.replay(spec=spec)
        self.assertEqual(summary["best"]["configuration"], {"new": 5, "x": 6, "y": 4, "z": 0.5})
        self.assertEqual(summary["tried"], len(ALLOWED))
        notes = self.run_tool("tune", "spec.json", "--replay", "cache.json").stderr
        self.assertIn("taken as new=5", notes)

    def test_a_problem_size_as_others_write_it(self):
        expected = self.replay()
        spec = make_spec(PARAMETERS, CONDITIONS, ProblemSize="1")
        self.assertEqual(self.replay(spec=spec), expected)
        for size in ("[1, 1, 1]", '"callable"'):
            text = made_up_cache().replace('"problem_size": 1', f'"problem_size": {size}')
            Path("cache.json").write_text(text)
            self.assertEqual(self.data("tune", "spec.json", "--replay", "cache.json"), expected)

    def test_a_cache_as_python_writes_it(self):
        text = made_up_cache().replace('"problem_size": 1', '"problem_size": [1.0]')
        text = text.replace('"compile_time"', '"rates": [NaN, -Infinity], "compile_time"')
        expected = self.replay()
        Path("cache.json").write_text(text)
        self.assertEqual(self.data("tune", "spec.json", "--replay", "cache.json"), expected)

    def test_other_tuners_strategies_and_budgets(self):
        spec = make_spec(PARAMETERS, CONDITIONS)
        for name, tried in (("Deterministic", len(ALLOWED)), ("Random", len(ALLOWED))):
            self.assertEqual(self.replay(spec={**spec, "Search": {"Name": name}})["tried"], tried)
        attributes = [{"Name": "popsize", "Value": 3}, {"Name": "max_fevals", "Value": "9"}]
        for name in ("genetic_algorithm", "MCMC"):
            spec["Search"] = {"Name": name, "Attributes": attributes}
            self.assertEqual(self.replay(spec=spec)["tried"], 9)
        spec["Budget"] = {"Type": "ConfigurationCount", "BudgetValue": 4}
        self.assertEqual(self.replay(spec=spec)["tried"], 4)
        for search, meant in (
            ({"Name": "bayes_otp"}, "'bayes_opt'"),
            ({"Attributes": [{"Name": "max_feval", "Value": 1}]}, "'max_fevals'"),
        ):
            write_json("spec.json", {**spec, "Search": search})
            self.assert_refused(["tune", "spec.json", "--dry-run"], meant)

    def test_an_unknown_key_is_named_and_ignored(self):
        write_json("spec.json", make_spec({"x": "[1]"}, GridDivisorsX=["x"], Stream=None))
        notes = self.run_tool("tune", "spec.json", "--dry-run").stderr
        self.assertRegex(notes, r"\A.*GridDivisorsX: this key is ignored.*'GridDivX'\n\Z")

    def test_what_other_tuners_leave_implicit(self):
        Path("work.c").write_text("")
        spec = make_spec(
            {"x": "[1, 2, 3]", "N": "[5]"},
            ["block_size_x * block_size_y * block_size_z == 512"],
            LocalSize={"X": "block_size_x", "Y": "x"},
            KernelTypeNames=["float", "N"],
            Arguments=[vector("v", kind="double3", FillValue="2 ** 3")],
        )
        spec["BenchmarkConfig"] = {"PRECISION": 32, "iterations": 10}
        self.assertEqual(self.tune(spec, "--dry-run", "--save-source", "saved.c")["allowed"], 1)
        saved = Path("saved.c").read_text()
        for line in ("block_size_x 256", "block_size_y 2", "PRECISION 32", "work<float, 5>"):
            self.assertIn(line + "\n", saved)
        self.assertNotIn("iterations", saved)

    def test_defines_take_the_place_of_the_parameters(self):
        Path("work.cu").write_text("#pragma unroll loop_unroll_factor\n")
        defines = [
            {"Name": "x", "Values": ["x * xx"]},
            {"Name": "WORD", "Values": ["a", "x"], "Choice": "x > 1"},
            {"Name": "loop_unroll_factor", "Values": ["0"]},
        ]
        spec = make_spec({"x": [2]}, Language="CUDA", KernelFile="work.cu", Defines=defines)
        self.tune(spec, "--dry-run", "--save-source", "saved")
        lines = ["#define x 2 * xx", "#define WORD x", "constexpr int loop_unroll_factor = 0;"]
        self.assertEqual(Path("saved").read_text().strip().split("\n")[1:], [*lines, "#line 1"])

    def test_what_would_be_misread_is_refused(self):
        Path("work.c").touch()
        data = [vector("in", DataSource="in.bin")]
        for text, message in (
            (
                '{"a": 1, // One.\n}',
                "spec.json:1: string or '}' expected near '/' (JSON has no comm",
            ),
            ('{"a": [1,\r\n ]}', "no comma after the last"),
            (make_spec({"x": [1]}, Arguments=data), "FillType: it is missing"),
            (make_spec({"x": [1]}, Language="OpenCL", Device={"PlatformId": 1}), "with --device"),
        ):
            Path("spec.json").write_text(text if isinstance(text, str) else json.dumps(text))
            self.assert_refused(["tune", "spec.json"], message)

    def test_a_spec_without_a_kernel_is_only_counted(self):
        spec = make_spec({"T": "[0.5, 1]"}, Language="Hypertuner", GridDivX=["tile_size_x"])
        spec["ConfigurationSpace"]["TuningParameters"][0]["Type"] = "int"
        self.assertEqual(self.tune(spec, "--dry-run")["allowed"], 2)
        self.assert_refused(["tune", "spec.json"], "no kernel to time")

    def test_t4_and_ktt_results_replay(self):
        expected = self.replay("-o", "t4.json")
        self.assertEqual(self.data("tune", "spec.json", "--replay", "t4.json"), expected)
        results = [
            {
                "Configuration": [{"Name": n, "Value": v} for n, v in zip("zyx", c[::-1])],
                "Status": status,
                "TotalDuration": time,
            }
            for c, status, time in zip(ALLOWED, ("Ok", "CompilationFailed", "Ok"), (700, 0, 500))
        ]
        write_json("ktt.json", {"Metadata": {"TimeUnit": "Microseconds"}, "Results": results})
        summary = self.data("tune", "spec.json", "--replay", "ktt.json")
        self.assertEqual((summary["best"]["time_ms"], summary["results"]["compile"]), (0.5, 1))
        write_json("spec.json", make_spec({"x": "[1]"}))
        self.assert_refused(["tune", "spec.json", "--replay", "t4.json"], "than the spec's: y, z")

    def test_grids(self):
        for kernel, grid in (
            (
                {"ProblemSize": [1, 7], "LocalSize": {"Y": 2}, "GridDivY": ["block_size_y"]},
                [1, 8, 1],
            ),
            ({"ProblemSize": [10, 7], "LocalSize": {"X": "x", "Y": "2"}}, [12, 8, 1]),
            ({"ProblemSize": 100, "LocalSize": {"X": "x"}, "GridDivX": ["x", "y"]}, [30, 1, 1]),
            (
                {"ProblemSize": None, "GlobalSize": {"X": "x * y"}, "LocalSize": {"X": 2}},
                [24, 1, 1],
            ),
        ):
            spec = make_spec(PARAMETERS, CONDITIONS, **kernel)
            write_json("spec.json", spec)
            Path("cache.json").write_text(made_up_cache().replace('"problem_size": 1,', ""))
            best = self.data("tune", "spec.json", "--replay", "cache.json")["best"]
            self.assertEqual(best["grid"], grid)

    def test_a_mistake_gets_its_line_and_cause(self):
        text = json.dumps(make_spec(PARAMETERS, CONDITIONS, Arguments=[vector("v")]), indent=2)
        for old, new, cause in (
            ('"Name": "y"', '"Name" "y"', "':' expected"),
            ('"Name": "y"', '"Name": "x"', "two parameters named 'x'"),
            ("x % 2", "w % 2", "the name 'w' is not known"),
            ("x % 2", "x % 0", "division by zero"),
            ("x * y", "x * * y", "expected a value at column 10"),
            ("[24]", "[16]", "16 is in the list twice"),
            ("[24]", "__import__('os')", "none of the functions"),
            ('"Name": "y"', r'"Name": "y\n"', "'y?' cannot be the name"),
            ('"Name": "y"', r'"Name": "y\u0000"', "a NUL character"),
            ('"Size": 1', '"Size": [1]', "expected a number or an expression"),
            ('"float"', "true", "expected a string"),
            ('"Size": 1', '"Size": -1', "not a whole number"),
            ('"Conditions"', '"Condtions"', "Condtions: this key is not known; did you mean 'Cond"),
            ('"KernelName"', '"kernelname"', "did you mean 'KernelName'?"),
            ('"Size"', '"Szie"', "did you mean 'Size'?"),
            ('"C"', '"Vulkan"', "not one of C, CUDA, OpenCL"),
        ):
            Path("spec.json").write_text(text.replace(old, new))
            line = text[: text.index(old)].count("\n") + 1
            errors = self.run_tool("tune", "spec.json", "--dry-run", status=1).stderr
            self.assertIn(f"spec.json:{line}: ", errors)
            self.assertIn(cause, errors)
