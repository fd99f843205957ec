"""A tuning cache and results that a released version saved. Those files never change."""

import shutil
from pathlib import Path

from support import ToolTest, read_json, write_json

SAVED = Path(__file__).resolve().parents[2] / "project" / "formats" / "tuning-1"


class Version1(ToolTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(SAVED, ".", dirs_exist_ok=True)

    def assert_saved_results(self):
        saved, written = read_json("results.json"), read_json("again.json")
        self.assertEqual(written["schema_version"], saved["schema_version"])
        self.assertEqual(len(written["results"]), len(saved["results"]))
        for old, new in zip(saved["results"], written["results"]):
            self.assertEqual({key: new.get(key) for key in old}, old)

    def test_replay_gives_the_saved_results(self):
        self.data("tune", "spec.json", "--replay", "cache.json", "--output", "again.json")
        self.assert_saved_results()

    def test_a_search_resumes_with_nothing_to_measure(self):
        host = self.data("info")["platforms"][0]["devices"][0]["name"]
        write_json("cache.json", {**read_json("cache.json"), "device_name": host})
        summary = self.data("tune", "spec.json", "--cache", "cache.json", "--output", "again.json")
        self.assertEqual((summary["tried"], summary["measured"]), (5, 0))
        self.assert_saved_results()


class Version1WithInputs(ToolTest):
    def test_replay_knows_the_data(self):
        shutil.copytree(SAVED.with_name("tuning-1-inputs"), ".", dirs_exist_ok=True)
        words = ["tune", "spec.json", "--replay", "cache.json"]
        results = self.data(*words)["results"]
        self.assertEqual((results["correct"], results["correctness"]), (1, 1))
        Path("data.txt").write_text("abd\n")
        self.assert_refused(words, "data.txt")


class Version1WithFinals(ToolTest):
    def test_replay_follows_the_final_times(self):
        shutil.copytree(SAVED.with_name("tuning-1-finals"), ".", dirs_exist_ok=True)
        best = self.data("tune", "spec.json", "--replay", "cache.json")["best"]
        self.assertEqual((best["configuration"], best["time_ms"]), ({"variant": 2}, 0.0004705))
        self.assertEqual([tie["configuration"]["variant"] for tie in best["ties"]], [1, 3])
