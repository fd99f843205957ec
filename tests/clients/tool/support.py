"""Runs the anydsl command, which the variable ANYDSL names, in a folder of the test's own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ANYDSL = os.environ["ANYDSL"]
EXAMPLES = Path(__file__).resolve().parents[3] / "examples" / "tuning"


def make_spec(parameters, conditions=(), **kernel):
    return {
        "ConfigurationSpace": {
            "TuningParameters": [{"Name": n, "Values": v} for n, v in parameters.items()],
            "Conditions": [{"Expression": e} for e in conditions],
        },
        "KernelSpecification": {
            "Language": "C",
            "KernelName": "work",
            "KernelFile": "work.c",
            "ProblemSize": [1],
            **kernel,
        },
    }


def vector(name, size=1, kind="float", **more):
    return {"Name": name, "Type": kind, "MemoryType": "Vector", "Size": size, **more}


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def write_json(path, value):
    Path(path).write_text(json.dumps(value, indent=1), encoding="utf-8")


class ToolTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        os.mkdir("tmp")
        self.environment = {**os.environ, "TMPDIR": os.path.abspath("tmp")}

    def run_tool(self, *words, status=0, launcher=()):
        done = subprocess.run(
            [*launcher, ANYDSL, *map(str, words)],
            capture_output=True,
            errors="replace",
            env=self.environment,
            check=False,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def data(self, command, *words, **options):
        return json.loads(self.run_tool(command, "--json", *words, **options).stdout)

    def tune(self, spec, *words, **options):
        write_json("spec.json", spec)
        return self.data("tune", "spec.json", *words, **options)

    def assert_refused(self, words, message, status=1):
        done = self.run_tool(*words, status=status)
        self.assertIn(message, done.stderr)
        self.assertEqual(done.stdout, "")

    def need_opencl(self, devices=1):
        found = self.data("info")["platforms"][2]["devices"]
        if len(found) < devices or "pthread" not in found[0]["name"]:
            self.skipTest("PoCL is not the first OpenCL driver here")
