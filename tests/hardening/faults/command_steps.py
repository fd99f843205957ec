"""Steps of the anydsl command."""

import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

from command_trials import TUNING_CACHE, Step, main

UNSTEADY = re.compile(r"time|_ms$|_ns$|_per_s$|^value$|^message$")


def without_times(name, data):
    """Keeps all of a JSON text but its times and messages, and the marks of a plot."""
    if name.endswith(".svg"):
        return [title.text for title in ElementTree.fromstring(data).findall("*/{*}title")]

    def blank(members):
        return {key: None if UNSTEADY.search(key) else value for key, value in members}

    return json.loads(data, object_pairs_hook=blank)


def trace_of(process):
    about = {"pid": process, "tid": 1}
    events = [
        {"ph": "M", "name": "process_name", **about, "args": {"name": "program", "boot_us": 1}},
        {"ph": "M", "name": "thread_name", **about, "args": {"name": "host"}},
        {"ph": "X", "name": "work", "cat": "kernel", **about, "ts": 1, "dur": 2},
        {"ph": "X", "name": "rest", "cat": "wait", **about, "ts": 3, "dur": 1},
    ]
    return "[\n" + ",\n".join(map(json.dumps, events)) + "\n]\n"


def spec_of(values, **more):
    out = {"Name": "out", "Type": "int32", "MemoryType": "Vector", "Size": 1}
    kernel = {"Language": "C", "KernelName": "work", "KernelFile": "work.c", "ProblemSize": [1]}
    return json.dumps(
        {
            "ConfigurationSpace": {"TuningParameters": [{"Name": "x", "Values": values}]},
            "KernelSpecification": {**kernel, "Arguments": [out], **more},
        }
    )


def cache_of(**records):
    header = {"device_name": "some", "kernel_name": "work", "tune_params_keys": ["x"]}
    return json.dumps({**header, "cache": {key[1:]: record for key, record in records.items()}})


# Only the variant 1 is right, and 3 does not compile.
KERNEL = {
    "work.c": '#include "work.h"\nint work(void *const *a, const void *b) { OUT = x; return 0; }\n',
    "work.h": '#define OUT **(int **)a[0]\n_Static_assert(x != 3, "");\n',
}
ENTRIES = {f"cache/{digit * 32}.anydsl": digit for digit in "01"}
TRACES = {"1.json": trace_of(7), "2.json": trace_of(7)}
RESULTS = cache_of(x1={"time": 1.5, "times": [1.5]}, x2={"time": float("nan")})
TUNE = ["tune", "spec.json", "--json", "--iterations=1"]
SEARCH = [*TUNE, f"--cache={TUNING_CACHE}"]

STEPS = [
    Step("info", ["info", "--json"], admission="memory|injected fault"),
    Step("listing", ["info"], admission="memory|injected fault", thorough=True),
    Step("clear", ["cache", "clear", "--json"], ENTRIES),
    Step(
        "compile",
        ["compile", "work.c", "--flags=-Dx=1", "--json"],
        {**KERNEL, "old.anydsl": "old", "work.anydsl": Path("old.anydsl")},
        without_times,
    ),
    Step(
        "bench",
        ["bench", "--time=1e-9", "--json"],
        steady=without_times,
        admission="launches are left out",
        thorough=True,
    ),
    Step(
        "merge",
        ["trace", "--merge", "--svg=link.svg", "--output=all.json", *TRACES],
        {**TRACES, "all.json": "old", "old.svg": "old", "link.svg": Path("old.svg")},
    ),
    Step("same", ["trace", "--merge", "--output=./1.json", "1.json"], TRACES, status=1),
    Step(
        "trace",
        ["trace", "--json", "--", "sh", "-c", 'cp 1.json "${ANYDSL_TRACE%/*}"'],
        TRACES,
    ),
    Step(
        "replay",
        [*TUNE, "--replay=results.json", "--output=t4.json", "--plot=plot.svg"],
        {**KERNEL, "spec.json": spec_of([1, 2]), "results.json": RESULTS, "t4.json": "old"},
    ),
    Step(
        "resume",
        [*SEARCH, "--jobs=2", "--save=best.anydsl"],
        {**KERNEL, "spec.json": spec_of([1, 2, 3]), "best.anydsl": "old"},
        without_times,
        earlier=[*SEARCH, "--budget=1", "--strategy=random_sample", "--seed=1"],
    ),
    Step(
        "search",
        [*SEARCH, "--jobs=1", "--strategy=greedy_mls", "--output=t4.json", "--plot=plot.svg"],
        {**KERNEL, "spec.json": spec_of("range(1, 3)", CompilerOptions=["-O1"])},
        without_times,
        thorough=True,
    ),
]

if __name__ == "__main__":
    sys.exit(main(STEPS))
