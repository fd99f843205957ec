"""The manual agrees with the code. CC and CXX name the compilers; CXX may be empty."""

import os
import re
import subprocess
import unittest

from pages import DOCS, FENCED, HERE, ROOT, read

INDEX = DOCS / "README.md"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]


def links(page):
    return re.findall(r"\]\((?!https?:)([^)]*)\)", FENCED.sub("", read(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def sources(*folders):
    return [read(path) for folder in folders for path in (ROOT / folder).rglob("*.[ch]")]


class Fragments(unittest.TestCase):
    def compile(self, compiler, page, line, code):
        """Compiles statements as a function's body, with the page's line numbers."""
        unit = f'void example(void) {{\n#line {line} "{page.name}"\n{code}}}\n'
        inputs = [f"-I{ROOT / 'include'}", "-include", HERE / "surroundings.h", "-"]
        warnings = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-variable"]
        return subprocess.run(
            [*compiler, "-fsyntax-only", *warnings, *inputs],
            input=unit,
            capture_output=True,
            text=True,
            check=False,
        )

    def assert_all_compile(self, language, compiler):
        for page in PAGES:
            text = read(page)
            for block in FENCED.finditer(text):
                # Other tests check those that start with a file's name.
                if block[1] != language or re.match(r"// \w+\.\w+\n", block[2]):
                    continue
                line = text.count("\n", 0, block.start(2)) + 1
                with self.subTest(page=page.name, line=line):
                    done = self.compile(compiler, page, line, block[2])
                    self.assertEqual(done.returncode, 0, done.stderr)
        wrong = self.compile(compiler, INDEX, 7, "\nanydsl_synchronize();\n")
        self.assertIn("README.md:8", wrong.stderr)

    def test_c(self):
        self.assert_all_compile("c", [os.environ["CC"], "-std=c11", "-x", "c"])

    @unittest.skipUnless(os.environ.get("CXX"), "there is no C++ compiler")
    def test_cpp(self):
        self.assert_all_compile("cpp", [os.environ["CXX"], "-std=c++11", "-x", "c++"])


class References(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for link in links(page):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_index_lists_every_page(self):
        self.assertEqual({DOCS / link for link in links(INDEX)}, set(DOCS.rglob("*.md")) - {INDEX})

    def test_the_paths_that_pages_name_exist(self):
        for page in set(PAGES) - {ROOT / "CHANGELOG.md"}:
            pattern = r"(?<![\w/.])(?:src|tests|scripts|examples|tools|jit)/[\w/.-]*\w"
            for path in re.findall(pattern, read(page)):
                with self.subTest(page=page.name, path=path):
                    # Capitals stand for a name of the reader's choice.
                    self.assertTrue((ROOT / re.split(r"[/.][A-Z]{3,}", path)[0]).exists())

    def test_the_api_page_lists_every_call(self):
        headers = re.sub(r"//.*", "", "".join(sources("include")))
        declared = set(re.findall(r"\b(anydsl_\w+)\(", headers))
        listed = set(re.findall(r"`(anydsl_\w+)(?<!_t)`", read(DOCS / "reference/api.md")))
        self.assertEqual(listed, declared)

    def test_the_environment_page_lists_every_variable(self):
        code = "".join(sources("src", "tools", "jit"))
        used = set(re.findall(r'(?:environment_\w+|getenv)\("(\w+)"', code))
        self.assertIn("ANYDSL_TRACE", used)
        page = read(DOCS / "reference/environment.md")
        listed = set(re.findall(r"`([A-Z_]{2,})`", page))
        self.assertEqual(used - listed, set())
        self.assertEqual({name for name in listed if f'"{name}"' not in code}, set())


if __name__ == "__main__":
    unittest.main(verbosity=2)
