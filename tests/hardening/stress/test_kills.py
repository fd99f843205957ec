"""Kills the anydsl command at each point where it changes a file. KILL_AT names kill_at."""

import itertools
import os
import shutil
from pathlib import Path

from support import ToolTest, make_spec, read_json, write_json

KILLED_BEFORE_CALL, KILLED_IN_WRITE, CANNOT_TRACE = 70, 71, 77
KERNEL = "int work(void *const *args, const void *block) { return 0; }\n"

# Builds each distinct source once, since the compiler's time would be most of the test's.
COMPILER = """#!/bin/sh
case $* in */dev/null*) echo " cc1 /dev/null"; exit ;; esac
for word; do
    case $word in -o*) output=${word#-o} ;; *.c) source=$word ;; esac
done
built=%s/$(grep -v '^#' "$source" | cksum | tr ' ' -)
[ -f "$built" ] || { cc -shared -fPIC "$source" -o "$built.$$" && mv "$built.$$" "$built"; }
cp "$built" "$output"
# The least report of what was read that lets the result be cached.
echo "#include <...> search starts here:"
echo "End of search list."
echo "anydsl-inputs: $source"
echo "$source"
"""


def files_in(*folders):
    return sorted(str(path) for folder in folders for path in Path(folder).rglob("*"))


class Kills(ToolTest):
    def setUp(self):
        super().setUp()
        for folder in ("built", "cache", "out"):
            os.mkdir(folder)
        Path("compiler").write_text(COMPILER % os.path.abspath("built"), encoding="utf-8")
        os.chmod("compiler", 0o700)
        Path("work.c").write_text(KERNEL, encoding="utf-8")
        self.environment["CC"] = os.path.abspath("compiler")
        self.environment["ANYDSL_CACHE_DIR"] = os.path.abspath("cache")

    def kills(self, words, prepare):
        """Kills the command at each point in turn, and yields whether that tore a write."""
        for point in itertools.count():
            prepare()
            launcher = (os.environ["KILL_AT"], str(point))
            done = self.run_tool(*words, status=None, launcher=launcher)
            if done.returncode == CANNOT_TRACE:
                self.skipTest("processes cannot be traced here")
            if done.returncode not in (KILLED_BEFORE_CALL, KILLED_IN_WRITE):
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertGreater(point, 10)
                print(f"{self.id()}: killed at {point} points")
                return
            yield done.returncode == KILLED_IN_WRITE

    def test_cache_entry_and_artifact(self):
        words = ("compile", "work.c", "-o", "out/saved")
        self.run_tool(*words)
        artifact, expected = Path("out/saved"), files_in("cache", "out")
        entry = Path(expected[0])
        new, whole_entry = artifact.read_bytes(), entry.read_bytes()

        def prepare():
            artifact.write_bytes(b"old")
            entry.unlink()

        for _ in self.kills(words, prepare):
            self.assertIn(artifact.read_bytes(), (b"old", new))
            self.assertTrue(not entry.exists() or entry.read_bytes() == whole_entry)
            self.run_tool(*words)
            self.assertEqual(artifact.read_bytes(), new)
            self.assertEqual(entry.read_bytes(), whole_entry)
            self.assert_only_left(expected, words, prepare)

    def test_only_what_dead_processes_left_is_removed(self):
        words = ("compile", "work.c", "-o", "out/saved")
        for _ in self.kills(words, lambda: None):
            if os.listdir("tmp"):
                break
        (left,) = os.listdir("tmp")
        tag, space, process, rest = left.split("-")
        foreign = "f" * len(space)
        week_old = f"{tag}-{foreign}-{process}-old"
        kept = [f"{tag}-{space}-{os.getpid()}-{rest}", f"{tag}-{foreign}-{process}-{rest}"]
        kept += ["anydsl-source", f"{tag}-{space}-notes"]
        for name in (*kept, week_old):
            os.mkdir(f"tmp/{name}")
        for name in (kept[0], kept[2], week_old):
            os.utime(f"tmp/{name}", (0, 0))
        os.symlink(os.path.abspath("built"), f"tmp/{left}/link")
        self.run_tool(*words)
        self.assertEqual(sorted(os.listdir("tmp")), sorted(kept))
        self.assertTrue(os.listdir("built"))

    def test_output_keeps_its_link_and_permissions(self):
        write_json("spec.json", make_spec({"x": [1]}))
        Path("out/real").write_text("old", encoding="utf-8")
        os.chmod("out/real", 0o640)
        os.symlink("out/real", "link")
        self.run_tool("tune", "spec.json", "-o", "link")
        self.assertEqual(len(read_json("out/real")["results"]), 1)
        self.assertEqual(os.stat("out/real").st_mode & 0o777, 0o640)
        self.assertIn('"results"', self.run_tool("tune", "spec.json", "-o", "/dev/stdout").stdout)

    def assert_only_left(self, expected, words, prepare):
        # A run that finds all in the cache makes no scratch folder, and so sweeps none away.
        if files_in("tmp"):
            prepare()
            self.run_tool(*words)
        self.assertEqual(files_in("cache", "out", "tmp"), expected)

    def test_tuning_result_and_cache(self):
        # A record of so many runs is larger than the buffer of a C library's stream.
        write_json("spec.json", make_spec({"x": [1, 2]}))
        words = ("tune", "spec.json", "--iterations", 1000, "--cache", "out/cache.json")
        words += ("-o", "out/result.json", "--plot", "out/chart.svg")
        self.run_tool(*words, "--budget", 1)
        shutil.copytree("out", "old")
        expected, kept = files_in("out"), read_json("out/cache.json")["cache"]

        def prepare():
            shutil.copytree("old", "out", dirs_exist_ok=True)

        for is_torn in self.kills(words, prepare):
            self.assertIn(len(read_json("out/result.json")["results"]), (1, 2))
            self.assertTrue(Path("out/chart.svg").read_bytes().rstrip().endswith(b"</svg>"))
            # A record is added in one write. If even that is torn, the next run drops its line.
            if not is_torn:
                self.assertIn(len(read_json("out/cache.json")["cache"]), (1, 2))
            self.run_tool(*words)
            records = read_json("out/cache.json")["cache"]
            self.assertEqual(len(records), 2)
            # A leader gains its final time, and keeps all that it had.
            for key, record in kept.items():
                self.assertEqual({name: records[key][name] for name in record}, record)
            self.assertEqual(len(read_json("out/result.json")["results"]), 2)
            self.assert_only_left(expected, words, prepare)
