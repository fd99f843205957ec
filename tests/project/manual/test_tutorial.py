"""The tutorial shows the real files, and its commands print what it says.

The variables are those of test_guide.py. For `OtherPlatform`, PLATFORM is a constant's name.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from pages import DOCS, FENCED, ROOT, read
from test_guide import make_environment

STAGES = ROOT / "examples/tutorial"
BLOCKS = FENCED.findall(read(DOCS / "tutorial.md"))
COMMANDS = [
    pair
    for language, text in BLOCKS
    if language == "console"
    for pair in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
]


def unindented(text):
    return "\n" + re.sub(r"(?m)^ +", "", text)


def matches(expected, output):
    """Times and blocks differ between machines, so only the check's numbers must be the page's."""

    def blur(text):
        return "\n".join(
            line if "wrong cells" in line else re.sub(r" *\d+(\.\d+)?(e-\d+)?", " 0", line)
            for line in text.strip().splitlines()
        )

    pattern = ".*".join(re.escape(part) for part in blur(expected).split("..."))
    return re.fullmatch(pattern, blur(output), re.DOTALL) is not None


class Excerpts(unittest.TestCase):
    def test_each_is_part_of_its_file(self):
        for language, text in BLOCKS:
            if language == "console":
                continue
            name, _, code = (text if language == "c" else f"flow.json\n{text}").partition("\n")
            for part in code.split("...\n"):
                self.assertIn(unindented(part), unindented(read(STAGES / name.lstrip("/ "))))

    def test_the_page_runs_every_stage(self):
        compiled = re.findall(r"cc -O2 (\S+)", " ".join(command for command, _ in COMMANDS))
        self.assertEqual(compiled, sorted(path.name for path in STAGES.glob("*.c")))


class InACopy(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name) / "heat"
        self.environment = make_environment(Path(temporary.name) / "bin")
        shutil.copytree(STAGES, self.folder)

    def run_command(self, command, status=0):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        if "OpenCL has no devices" in done.stderr:
            print(f"skipped tutorial: {done.stderr}", file=sys.stderr)
            os._exit(77)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout


class Page(InACopy):
    def test_commands_print_what_it_shows_and_give_its_pictures(self):
        for command, expected in COMMANDS:
            output = self.run_command(command)
            self.assertTrue(matches(expected, output), f"{command} printed:\n{output}")
        subprocess.run([ROOT / "scripts/draw-tutorial", self.folder, self.folder], check=True)
        for name, label in [("plate", "device 1"), ("blocks", "64 x 4"), ("trace", "halos")]:
            for folder in (self.folder, DOCS / "tutorial"):
                picture = ElementTree.parse(folder / f"{name}.svg").getroot()
                self.assertIn(label, "".join(picture.itertext()))

    def test_the_check_notices_a_missing_halo(self):
        halos = self.folder / "halos.h"
        halos.write_text(read(halos).replace("HEIGHT, 1}", "HEIGHT / 2, 1}"))
        output = self.run_command("cc -O2 -DSTEPS=30 3_halos.c -lruntime -lm && ./a.out", status=1)
        self.assertRegex(output, r", [1-9]\d* wrong cells")


class OtherPlatform(InACopy):
    def test_stages_are_right(self):
        # The last needs the tuner, whose own tests cover these platforms.
        for stage in sorted(STAGES.glob("[1-6]*.c")):
            flags = f"-DPLATFORM={os.environ['PLATFORM']} -DSIZE=16 -DSTEPS=20"
            output = self.run_command(f"cc {flags} {stage.name} -lruntime -lm && ./a.out")
            self.assertIn(", 0 wrong cells", output)


if __name__ == "__main__":
    unittest.main(verbosity=2)
