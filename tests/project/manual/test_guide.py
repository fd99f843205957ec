"""Each page of the guide opens with an example, which is taken from the page and run.

An opening is a short introduction, any files, and a `console` block. A file's name is in a comment
on its first line, or ends the text before it. In the console block, `$ ` starts a command, and the
other lines are its output, in which `...` stands for any text.

RUNTIME names the build folder. CC, CXX and CLANG name compilers; the last two may be empty.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from pages import DOCS, FENCED, HERE, ROOT, read

MAX_INTRODUCTION_WORDS = 50
BUILD = Path(os.environ["RUNTIME"])


def parse_opening(text):
    """Gives the files by name, and the commands with their outputs."""
    opening = text.split("\n## ")[0]
    if len(opening.split("```")[0].split()) > MAX_INTRODUCTION_WORDS:
        raise ValueError("the page does not start with an example")
    files = {}
    for block in FENCED.finditer(opening):
        if block[1] == "console":
            commands = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block[2], re.MULTILINE)
            if not commands or not re.search(r"\w", commands[-1][1]):
                raise ValueError("the example shows no result")
            return files, commands
        name = re.match(r"(?://|#) (\w+\.\w+)\n", block[2]) or re.search(
            r"`(\w+\.\w+)`:\s*$", opening[: block.start()]
        )
        if not name:
            raise ValueError("the example has a fragment, or a file without a name")
        files[name[1]] = block[2]
    raise ValueError("no console block runs the example")


def matches(expected, output):
    pattern = ".*".join(re.escape(part) for part in expected.strip().split("..."))
    return re.fullmatch(pattern, output.strip(), re.DOTALL) is not None


def reason_to_skip(files, commands):
    programs = {command.split()[0] for command, _ in commands}
    if "c++" in programs and not os.environ["CXX"]:
        return "there is no C++ compiler"
    if "anydsl" in programs and not (BUILD / "bin/anydsl").exists():
        return "the command was not built"
    if any("#[export]" in text for text in files.values()) and not os.environ["CLANG"]:
        return "artic's saved output needs x86-64, and clang 19 or later"
    return None


def make_environment(folder):
    """What the tutorial tells the reader to set, with compilers that refuse warnings."""
    folder.mkdir()
    for name, variable in [("cc", "CC"), ("c++", "CXX")]:
        compiler = shlex.quote(os.environ[variable])
        (folder / name).write_text(f'#!/bin/sh\nexec {compiler} -Wall -Wextra -Werror "$@"\n')
        (folder / name).chmod(0o755)
    if not shutil.which("artic"):
        (folder / "artic").symlink_to(HERE / "stand-in-artic")
    return {
        **os.environ,
        "CPATH": str(ROOT / "include"),
        "LIBRARY_PATH": str(BUILD / "lib"),
        "LD_LIBRARY_PATH": ":".join(filter(None, [f"{BUILD}/lib", os.getenv("LD_LIBRARY_PATH")])),
        "PATH": f"{folder}:{BUILD / 'bin'}:{os.environ['PATH']}",
        "ANYDSL_CLANG": os.environ["CLANG"],
    }


class Guide(unittest.TestCase):
    def run_example(self, files, commands):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            environment = make_environment(folder / "bin")
            shutil.copytree(ROOT / "examples", folder / "examples")
            for file, text in files.items():
                (folder / file).write_text(text, encoding="utf-8")
            # One shell runs them all, so that `cd` lasts. A NUL ends each command's output.
            script = "".join(f"{command} || exit\nprintf '\\0'\n" for command, _ in commands)
            done = subprocess.run(
                ["bash", "-c", script],
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
                check=False,
            )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        for (command, expected), output in zip(commands, done.stdout.split("\0")):
            self.assertTrue(matches(expected, output), f"{command} printed:\n{output}{done.stderr}")

    def test_each_page_opens_with_an_example_that_runs(self):
        pages = sorted((DOCS / "guide").glob("*.md"))
        self.assertTrue(pages)
        for page in pages:
            with self.subTest(page=page.name):
                files, commands = parse_opening(read(page))
                if page.name.startswith("python"):
                    continue  # The Python package's tests run it, since they have NumPy.
                reason = reason_to_skip(files, commands)
                if reason:
                    print(f"skipped guide/{page.name}: {reason}", file=sys.stderr)
                else:
                    self.run_example(files, commands)

    def test_a_page_without_such_an_opening_fails(self):
        console = "```console\n$ echo 1\n1\n```\n"
        self.assertEqual(parse_opening(f"# Title\n{console}"), ({}, [("echo 1", "1\n")]))
        for text in [
            "# Title\nOnly words.\n",
            f"# Title\n{'word ' * MAX_INTRODUCTION_WORDS}\n{console}",
            f"# Title\n## Edge cases\n{console}",
            f"# Title\n```c\nanydsl_info();\n```\n{console}",
            "# Title\n```c\n// main.c\nint main(void) {}\n```\n",
            "# Title\n```console\n$ echo 1\n...\n```\n",
        ]:
            with self.subTest(text=text), self.assertRaises(ValueError):
                parse_opening(text)

    def test_an_example_that_goes_wrong_fails(self):
        for command in ["echo 2", "echo 1 && false"]:
            with self.subTest(command=command), self.assertRaises(AssertionError):
                self.run_example({}, [(command, "1\n")])


if __name__ == "__main__":
    unittest.main(verbosity=2)
