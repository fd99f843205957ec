"""The autotuning community's own files, from a folder that CMake or the environment names."""

import gzip
import os
import unittest
from pathlib import Path

from support import EXAMPLES, ToolTest, read_json

DATA = Path(os.environ.get("TUNING_DATA") or os.environ.get("RUNTIME_TUNING_DATA", ""))


@unittest.skipUnless((DATA / "t4-schema.json").exists(), "RUNTIME_TUNING_DATA names no data")
class Public(ToolTest):
    def replay(self, *words):
        packed = (DATA / "convolution-a100.cache.json.gz").read_bytes()
        Path("cache.json").write_bytes(gzip.decompress(packed))
        return self.data("tune", DATA / "convolution.t1.json", "--replay", "cache.json", *words)

    def test_conditions(self):
        for name, allowed, total in (("convolution", 4362, 10240), ("dedispersion", 11130, 22272)):
            counts = self.data("tune", DATA / f"{name}.t1.json", "--dry-run")
            self.assertEqual(counts, {"configurations": total, "allowed": allowed})

    def test_replay(self):
        summary = self.replay()
        counts = [summary["results"][kind] for kind in ("correct", "runtime", "compile")]
        self.assertEqual(counts, [4201, 155, 6])
        best = summary["best"]
        self.assertEqual(list(best["configuration"].values()), [32, 4, 1, 3, 1, 0, 1, 1, 15, 15])
        self.assertEqual(round(best["time_ms"], 4), 0.5536)

    def test_schemas(self):
        try:
            import jsonschema
        except ImportError:
            self.skipTest("Python's jsonschema is not installed")
        self.replay("-o", "replayed.json")
        self.data("tune", EXAMPLES / "matmul-host.json", "--budget", 4, "-o", "measured.json")
        for output in ("replayed.json", "measured.json"):
            jsonschema.validate(read_json(output), read_json(DATA / "t4-schema.json"))
        spec = read_json(EXAMPLES / "matmul-opencl.json")
        jsonschema.validate(spec, read_json(DATA / "t1-schema.json"))
