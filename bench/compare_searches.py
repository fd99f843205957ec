#!/usr/bin/env python3
"""Prints how good a variant each search has found after so many evaluations.

The searches are `anydsl tune`'s and Kernel Tuner's, replayed on Kernel Tuner caches of whole
spaces. Quality is the optimum's time over the time found, averaged over seeds. A failed
configuration counts as an evaluation. Run it with a Python that has the package kernel-tuner.
"""

import argparse
import gzip
import itertools
import json
import math
import random
import statistics
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

BUDGETS = (25, 50, 100, 220)
PEERS = "genetic_algorithm,dual_annealing,simulated_annealing,greedy_ils,pso,random_sample"
FAILED_MS = 1e20
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")

Curve = list[float]  # The quality after 1, 2, ... evaluations.


def key_of(values: Iterable[object]) -> str:
    return ",".join(map(str, values))


class Space:
    """The configurations of a cache, as files in `folder` that both tuners read quickly."""

    def __init__(self, path: Path, folder: Path) -> None:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        cache = json.loads(data)
        self.values = {name: cache["tune_params"][name] for name in cache["tune_params_keys"]}
        self.times = {
            key: time if isinstance(time := entry["time"], float) and time < FAILED_MS else math.inf
            for key, entry in cache["cache"].items()
        }
        self.spec, self.cache = folder / "spec.json", folder / "cache.json"
        entries = {
            key: {"time": time if time < math.inf else "RuntimeFailedConfig"}
            for key, time in self.times.items()
        }
        header = {"device_name": "", "kernel_name": "k", "problem_size": 1, "objective": "time"}
        header |= {"tune_params_keys": [*self.values], "tune_params": self.values}
        self.cache.write_text(json.dumps(header | {"cache": entries}))
        product = itertools.product(*self.values.values())
        (folder / "allowed").write_bytes(bytes(key_of(it) in self.times for it in product))
        lists = [{"Name": name, "Values": values} for name, values in self.values.items()]
        spec = {
            "ConfigurationSpace": {"TuningParameters": lists, "AllowedFile": "allowed"},
            "KernelSpecification": {"Language": "C", "KernelName": "k", "ProblemSize": 1},
        }
        self.spec.write_text(json.dumps(spec))

    def curve(self, runs: list[list[str]]) -> Curve:
        """Each run lists the keys that it tried. A repeat is free."""
        optimum, curves = min(self.times.values()), []
        for keys in runs:
            qualities = [optimum / self.times[key] for key in dict.fromkeys(keys)]
            curves.append([*itertools.accumulate(qualities + [0] * BUDGETS[-1], max)])
        return [statistics.mean(it[i] for it in curves) for i in range(BUDGETS[-1])]


def run_ours(anydsl: str, space: Space, seeds: int) -> Curve:
    runs, output = [], space.spec.with_name("t4.json")
    for seed in range(seeds):
        words = ["--replay", space.cache, "--budget", BUDGETS[-1], "--seed", seed, "-o", output]
        command = [anydsl, "tune", str(space.spec), *map(str, words)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        results = json.loads(output.read_bytes())["results"]
        runs.append([key_of(it["configuration"].values()) for it in results])
    return space.curve(runs)


def run_peers(space: Space, names: list[str], seeds: int) -> dict[str, Curve]:
    """Kernel Tuner builds its space once, and hands it to a strategy that runs all the others."""
    import numpy
    from kernel_tuner import interface, util  # type: ignore[import-not-found]

    curves = {}

    def tune(searchspace: Any, runner: Any, options: Any) -> list[Any]:
        for name in names:
            runs: list[list[str]] = []
            for seed in range(seeds):
                random.seed(seed)
                numpy.random.seed(seed)
                options["budget"] = util.TuningBudget(None, min(BUDGETS[-1], searchspace.size))
                runs.append([])
                runner.visited_results = Visits(runs[-1].append)
                interface.strategy_map[name].tune(searchspace, runner, options)
            curves[name] = space.curve(runs)
        return []

    def is_allowed(configuration: dict[str, object]) -> bool:
        return key_of(configuration[name] for name in space.values) in space.times

    warnings.simplefilter("ignore")
    interface.tune_kernel(
        *("k", "k", 1, [], space.values),
        lang="C",
        restrictions=is_allowed,
        cache=str(space.cache),
        simulation_mode=True,
        strategy=type("All", (), {"tune": tune}),
        strategy_options={"max_fevals": BUDGETS[-1]},
        quiet=True,
    )
    return curves


class Visits(set[str]):
    """Kernel Tuner's set of evaluated keys, which here also tells their order."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self.tell = tell

    def add(self, key: str) -> None:
        self.tell(key)
        super().add(key)


def print_table(title: str, curves: dict[str, Curve]) -> None:
    print(f"{title:32}" + "".join(f"{budget:7}" for budget in BUDGETS))
    for name, curve in curves.items():
        print(f"  {name:30}" + "".join(f"{curve[budget - 1]:7.3f}" for budget in BUDGETS))


def draw(curves: dict[str, Curve], path: Path) -> None:
    def place(count: float, quality: float) -> tuple[int, int]:
        return round(50 + 440 * count / BUDGETS[-1]), round(20 + 560 * (1 - max(quality, 0.5)))

    def label(x: int, y: int, text: object, anchor: str = "middle", color: str = "black") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{text}</text>'

    lines = ['<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 350" font-size="13"']
    lines += ['font-family="sans-serif"><rect width="680" height="350" fill="white"/>']
    for tenth in range(5, 11):
        x, y = place(0, tenth / 10)
        lines += [f'<path d="M{x} {y}h440" stroke="#ddd"/>', label(x - 8, y + 4, tenth / 10, "end")]
    lines += [label(place(budget, 0)[0], 318, budget) for budget in BUDGETS]
    lines += [label(270, 340, "evaluations")]
    for i, ((name, curve), color) in enumerate(zip(curves.items(), itertools.cycle(COLORS))):
        points = " ".join(key_of(place(n + 1, it)) for n, it in enumerate(curve) if it >= 0.5)
        style = f'fill="none" stroke="{color}" stroke-width="{1.5 if i else 3}"'
        lines += [f'<polyline points="{points}" {style}/>']
        lines += [label(505, 30 + 20 * i, name, "start", color)]
    path.write_text("\n".join([*lines, "</svg>\n"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("anydsl", help="the command's path")
    parser.add_argument("caches", nargs="+", type=Path, help="JSON, or gzipped JSON")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--peers", default=PEERS, help="Kernel Tuner's strategies, with commas")
    parser.add_argument("--keep", type=Path, help="a file for their results, which take long")
    parser.add_argument("--plot", type=Path, help="an SVG file for the means of all caches")
    options = parser.parse_args()
    kept = json.loads(options.keep.read_bytes()) if options.keep and options.keep.exists() else {}
    peers, tables = options.peers.split(","), []
    for path in options.caches:
        with tempfile.TemporaryDirectory() as folder:
            space = Space(path, Path(folder))
            known = kept.setdefault(f"{path.resolve()}, {options.seeds} seeds", {})
            if missing := [name for name in peers if name not in known]:
                known |= run_peers(space, missing, options.seeds)
            if options.keep:
                options.keep.write_text(json.dumps(kept))
            ours = run_ours(options.anydsl, space, options.seeds)
        tables.append({"anydsl tune": ours} | {name: known[name] for name in peers})
        print_table(path.name, tables[-1])
    means = {
        name: [*map(statistics.mean, zip(*(it[name] for it in tables), strict=True))]
        for name in tables[0]
    }
    print_table(f"mean of {len(tables)} caches", means)
    if options.plot:
        draw(means, options.plot)


if __name__ == "__main__":
    main()
