"""Reading specs and caches, and searching in a replay. None of it needs a device."""

import itertools
import json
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
    )


class Specs(ToolTest):
    def replay(self, *words, spec=None, **options):
        Path("cache.json").write_text(made_up_cache())
        spec = spec or make_spec(PARAMETERS, CONDITIONS)
        return self.tune(spec, "--replay", "cache.json", *words, **options)

    def test_expressions_agree_with_python(self):
        dice = random.Random(1)
        conditions = []
        while len(conditions) < 2000:
            text = random_expression(dice, 4)
            try:
                conditions.append(f"1 / (({text}) == {eval(text)!r})")  # A mismatch names itself.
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
            (make_spec(dict(reversed(PARAMETERS.items()))), "another order"),
        ):
            write_json("spec.json", spec)
            self.assert_refused(["tune", "spec.json", "--replay", "cache.json"], message)

    def test_spelling_does_not_change_the_result(self):
        expected = self.replay()
        lists = {"x": list(range(1, 11)), "y": [1, 2, 4, 8, 16, 24], "z": [0.5, 1e-05]}
        text = json.dumps(make_spec(lists, CONDITIONS), indent=2)
        Path("spec.json").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        self.assertEqual(self.data("tune", "spec.json", "--replay", "cache.json"), expected)

    def test_a_cache_as_python_writes_it(self):
        text = made_up_cache().replace('"problem_size": 1', '"problem_size": [1.0]')
        text = text.replace('"compile_time"', '"rates": [NaN, -Infinity], "compile_time"')
        expected = self.replay()
        Path("cache.json").write_text(text)
        self.assertEqual(self.data("tune", "spec.json", "--replay", "cache.json"), expected)

    def test_grids(self):
        for kernel, grid in (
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
            ('"C"', '"Vulkan"', "not one of C, CUDA, OpenCL"),
        ):
            Path("spec.json").write_text(text.replace(old, new))
            line = text[: text.index(old)].count("\n") + 1
            errors = self.run_tool("tune", "spec.json", "--dry-run", status=1).stderr
            self.assertIn(f"spec.json:{line}: ", errors)
            self.assertIn(cause, errors)
