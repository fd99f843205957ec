"""The manual agrees with the code. CC and CXX name the compilers, INCLUDES the header folders."""

import os
import re
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# Directives, and functions whose braces are at the margin.
FILE_SCOPE = re.compile(r"^#.*$|^\w.*\n\{\n(?:.*\n)*?\}$", re.MULTILINE)


def read(path):
    return path.read_text(encoding="utf-8")


def examples(language):
    for page in PAGES:
        text = read(page)
        for match in FENCED.finditer(text):
            if match[1] == language:
                yield page, text.count("\n", 0, match.start(2)) + 1, match[2]


def translation_unit(page, line, code):
    """Puts the example's statements into a function, and keeps the page's line numbers."""
    origin = f'#line {line} "{page.name}"\n'
    if re.search(r"^int main\(", code, re.MULTILINE):
        return origin + code
    end = max((match.end() for match in FILE_SCOPE.finditer(code)), default=0)
    body_line = line + code.count("\n", 0, end)
    return (
        f'#include "surroundings.h"\n{origin}{code[:end]}\n'
        f'void example(void) {{\n#line {body_line} "{page.name}"\n{code[end:]}}}\n'
    )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def sources(*folders):
    return [read(path) for folder in folders for path in (ROOT / folder).rglob("*.[ch]")]


class Examples(unittest.TestCase):
    def compile(self, compiler, options, unit):
        includes = [f"-I{folder}" for folder in [HERE, *os.environ["INCLUDES"].split(":")]]
        warnings = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-variable"]
        return subprocess.run(
            [compiler, *options, *includes, *warnings, "-c", "-o", os.devnull, "-"],
            input=unit,
            capture_output=True,
            text=True,
            check=False,
        )

    def assert_all_compile(self, language, compiler, options):
        found = list(examples(language))
        self.assertTrue(found)
        for page, line, code in found:
            with self.subTest(page=page.name, line=line):
                done = self.compile(compiler, options, translation_unit(page, line, code))
                self.assertEqual(done.returncode, 0, done.stderr)
        wrong = translation_unit(PAGES[0], 7, "\nanydsl_synchronize();\n")
        self.assertIn("README.md:8", self.compile(compiler, options, wrong).stderr)

    def test_c(self):
        self.assert_all_compile("c", os.environ["CC"], ["-std=c11", "-x", "c"])

    @unittest.skipUnless(os.environ.get("CXX"), "there is no C++ compiler")
    def test_cpp(self):
        self.assert_all_compile("cpp", os.environ["CXX"], ["-std=c++11", "-x", "c++"])


class References(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https?:)([^)]*)\)", FENCED.sub("", read(page))):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        listed = set(re.findall(r"\(docs/(\S+?\.md)", read(PAGES[0])))
        self.assertEqual(listed, {page.name for page in PAGES[1:]})

    def test_the_api_page_lists_every_call(self):
        headers = re.sub(r"//.*", "", "".join(sources("include")))
        declared = set(re.findall(r"\b(anydsl_\w+)\(", headers))
        listed = set(re.findall(r"`(anydsl_\w+)(?<!_t)`", read(ROOT / "docs" / "api.md")))
        self.assertEqual(listed, declared)

    def test_the_environment_page_lists_every_variable(self):
        code = "".join(sources("src", "tools", "jit"))
        used = set(re.findall(r'(?:environment_\w+|getenv)\("(\w+)"', code))
        self.assertIn("ANYDSL_TRACE", used)
        page = read(ROOT / "docs" / "environment.md")
        listed = set(re.findall(r"`([A-Z_]{2,})`", page))
        self.assertEqual(used - listed, set())
        self.assertEqual({name for name in listed if f'"{name}"' not in code}, set())


if __name__ == "__main__":
    unittest.main(verbosity=2)
