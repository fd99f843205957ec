"""What a search with a budget finds, and where it spends its runs."""

import itertools
import math
import statistics
from pathlib import Path

from support import ToolTest, make_spec, read_json, write_json

VALUES = {"a": [*range(12)], "b": [1, 2, 4, 8, 16], "c": ["u", "v", "w"], "d": [0, 1, 2, 3]}

# Each run notes itself and sleeps. `runs` counts its variant's earlier ones.
SLEEPER = """
#include <fcntl.h>
#include <unistd.h>
int work(void *const *args, const void *block) {
    int log = open((char[]){'0' + x, 0}, O_WRONLY | O_APPEND | O_CREAT, 0600);
    long runs = lseek(log, 0, SEEK_END);
    if (write(log, "!", 1) != 1 || close(log))
        return 1;
    %s
    return 0;
}
"""


def time_of(a, b, c, d):
    """A slanted valley with its floor at (8, 4, "v"), beside failures. `d` does nothing."""
    if a * b > 64:
        return "RuntimeFailedConfig"
    return 1 + abs(a - 2 * b) / 4 + abs(math.log2(b) - 2) + (c != "v") * a / 8


def write_cache(names, times, device="GPU"):
    records = {",".join(map(str, key)): {"time": time} for key, time in times.items()}
    header = {"device_name": device, "kernel_name": "work", "tune_params_keys": [*names]}
    write_json("cache.json", {**header, "cache": records})


def tried():
    return [(*it["configuration"].values(),) for it in read_json("t4.json")["results"]]


class Model(ToolTest):
    def setUp(self):
        super().setUp()
        write_cache(VALUES, {it: time_of(*it) for it in itertools.product(*VALUES.values())})

    def replay(self, *words, values=VALUES):
        return self.tune(make_spec(values), "--replay", "cache.json", "-o", "t4.json", *words)

    def test_a_budget_finds_the_valley_and_avoids_failures(self):
        for jobs in (1, 4):
            found, failures = [], 0
            for seed in range(6):
                summary = self.replay("--budget", 40, "--seed", seed, "--jobs", jobs)
                self.assertEqual((len(tried()), len(set(tried()))), (40, 40))
                found.append(summary["best"]["time_ms"])
                failures += summary["results"]["runtime"]
            # Chance finds the floor one time in five, and fails 40 times.
            self.assertLess(statistics.mean(found), 1.1)
            self.assertLess(failures, 25)

    def test_the_seed_decides_and_the_default_comes_first(self):
        orders = []
        for seed in (1, 1, 2):
            self.replay("--budget", 12, "--seed", seed)
            orders.append(tried())
        self.assertEqual(orders[0], orders[1])
        self.assertNotEqual(orders[0], orders[2])
        self.assertEqual(orders[2][0], (0, 1, "u", 0))

    def test_it_reaches_each_configuration_of_a_partial_cache(self):
        times = dict.fromkeys(itertools.product(range(12), [1, 2, 4], "u", range(4)), 1.0)
        write_cache(VALUES, times)
        self.replay("--strategy", "bayes_opt", "--budget", 500, "--jobs", 32)
        self.assertEqual(sorted(tried()), sorted(times))

    def test_a_space_too_large_to_list(self):
        Path("work.c").write_text("int work(void *const *args, const void *block) { return 0; }")
        values = dict.fromkeys("abcde", "range(1000)")
        narrow = make_spec(values, ["a < 3", "a == b", "b == c", "c == d", "d == e"])
        self.assertEqual(self.tune(narrow, "--dry-run")["allowed"], 3)
        spec = make_spec(values, ["a % 2 == 0"])
        self.assertAlmostEqual(self.tune(spec, "--dry-run")["allowed"] / 5e14, 1, delta=0.02)
        self.assert_refused(["tune", "spec.json"], "give a budget")
        self.tune(spec, "--budget", 8, "--fixed-runs", "-o", "t4.json")
        self.assertEqual(len({it for it in tried() if it[0] % 2 == 0}), 8)

    def test_a_resumed_search_goes_on_as_if_it_had_not_stopped(self):
        self.replay("--budget", 16)
        whole = tried()
        host = self.data("info")["platforms"][0]["devices"][0]["name"]
        write_cache(VALUES, {it: time_of(*it) for it in whole[:15]}, host)
        Path("work.c").write_text("int work(void *const *args, const void *block) { return 0; }")
        words = ["--cache", "cache.json", "--budget", 16, "--fixed-runs", "-o", "t4.json"]
        self.assertEqual(self.tune(make_spec(VALUES), *words)["measured"], 1)
        self.assertEqual(tried(), whole)
        self.assertEqual(self.tune(make_spec(VALUES), *words, "--seed", 5, "-j", 3)["measured"], 0)


class Runs(ToolTest):
    """A sleep is never shorter than asked, and these differ by more than a busy machine adds."""

    def search(self, body, values, *words):
        Path("work.c").write_text(SLEEPER % body)
        return self.tune(make_spec({"x": values}), "--cache", "cache.json", *words)

    def test_a_slow_variant_gets_two_runs(self):
        host = self.data("info")["platforms"][0]["devices"][0]["name"]
        for words, count in (([], 2), (["--fixed-runs"], 7)):
            write_cache("x", {(0,): 0.001}, host)
            self.search("usleep(x * 2000);", [0, 1], *words)
            self.assertEqual(len(read_json("cache.json")["cache"]["1"]["times"]), count)

    def test_luck_does_not_win(self):
        host = self.data("info")["platforms"][0]["devices"][0]["name"]
        write_cache("x", {(0,): 0.0}, host)
        best = self.search("usleep(x ? 0 : 100000);", [0, 1], "--iterations", 1, "-o", "t4.json")[
            "best"
        ]
        self.assertEqual((best["configuration"], best["ties"]), ({"x": 1}, []))
        for words in ("--cache cache.json", "--replay cache.json", "--replay t4.json"):
            self.assertEqual(self.data("tune", "spec.json", *words.split())["best"], best)

    def test_a_leader_that_fails_later_does_not_win(self):
        summary = self.search("if (!x && runs >= 8) return 1; usleep(x * 2000);", [0, 1])
        self.assertEqual((summary["best"]["configuration"], summary["measured"]), ({"x": 1}, 2))
        self.assertEqual(summary["results"]["runtime"], 1)

    def test_equals_are_reported(self):
        # Each has had two runs before the finals, where they alternate in being the slower.
        host = self.data("info")["platforms"][0]["devices"][0]["name"]
        write_cache("x", {(0,): 0.0}, host)
        body = "usleep(runs % 2 && (runs / 2 + x) % 2 == 0 ? 100000 : 0);"
        best = self.search(body, [0, 1], "--iterations", 1)["best"]
        self.assertEqual({it["configuration"]["x"] for it in (best, *best["ties"])}, {0, 1})
        printed = self.run_tool("tune", "spec.json", "--replay", "cache.json").stdout
        self.assertIn("cannot be told apart from it: ", printed)
