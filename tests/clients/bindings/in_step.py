"""Keeps the bindings in step with the header, each other, their saved output and the manual."""

import hashlib
import re
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
FILES = {"artic": "anydsl.art", "impala": "anydsl.impala"}
TYPES = {"void": "()", "bool": "bool", "int32_t": "i32", "int64_t": "i64", "uint64_t": "u64",
         "anydsl_status_t": "i32", "anydsl_event_t": "u64", "int32_t *": "&mut i32",
         "void *": "&[i8]", "char *": "&[u8]", "char **": "&mut &[u8]", "uint8_t": "u8",
         "uint32_t": "i32", "uint32_t *": "&mut i32", "uint64_t *": "&mut u64",
         "anydsl_sequence_t": "u64", "anydsl_sequence_t *": "&mut u64",
         "anydsl_loop_order_t": "i32", "anydsl_access_t *": "&[AnyDSLAccess]",
         "anydsl_region_t *": "&AnyDSLRegion", "int64_t [3]": "&[i64 * 3]"}
# These deal in C functions, drivers' objects, the host's clock, launches by hand, untyped values
# or files. An event serves them in place of the last.
UNBOUND = {"anydsl_enqueue_callback", "anydsl_get_native_handles", "anydsl_wrap_stream",
           "anydsl_get_event_time", "anydsl_append_launch", "anydsl_set_sequence_argument",
           "anydsl_begin_trace", "anydsl_end_trace", "anydsl_wait_stream"}

HEADER = re.sub(r"///.*", "", (ROOT / "include/anydsl_runtime.h").read_text())
BINDINGS = {language: (ROOT / "bindings" / language / name).read_text()
            for language, name in FILES.items()}


def declared(name):
    """The result's and the parameters' types of a C function, as the bindings write them."""
    result, parameters = re.search(rf"^(.*?){name}\(([^)]*)\);", HEADER, re.MULTILINE).groups()
    types = [result]
    if parameters != "void":
        types += [re.sub(r"\w+(?=(\[3])?$)", "", parameter) for parameter in parameters.split(",")]
    return [TYPES[c_type.replace("const ", "").strip()] for c_type in types]


def imported(text):
    """Each imported call of the runtime: its name in the bindings, and its types."""
    pattern = r'"(anydsl_\w+)"(?:\)\] +fn)? +(\w+)\((.*)\) -> (.*);'
    return {name: (alias, [result, *filter(None, parameters.split(", "))])
            for name, alias, parameters, result
            in re.findall(pattern, text.replace("&mut [", "&["))}


def defined(text):
    """The signature of each function that has a body."""
    return dict(re.findall(r"^fn @?(\w+)([^{]*)", text.replace("&mut [", "&["), re.MULTILINE))


class InStep(unittest.TestCase):
    def test_imports_have_the_types_of_the_header(self):
        for text in BINDINGS.values():
            self.assertEqual(len(imported(text)), text.count('"anydsl_'))
            for name, (alias, types) in imported(text).items():
                self.assertEqual(alias, name.replace("anydsl_", "anydsl_c_"))
                self.assertEqual(types, declared(name), name)

    def test_every_call_on_events_streams_and_sequences_is_bound(self):
        sections = re.split(r"^// ---- ", HEADER, flags=re.MULTILINE)
        calls = {name for section in sections
                 if section.startswith(("Events ", "Streams ", "Sequences "))
                 for name in re.findall(r"(anydsl_\w+)\(", section)}
        for text in BINDINGS.values():
            self.assertEqual(calls - set(imported(text)), UNBOUND)

    def test_the_status_of_a_timeout_is_that_of_the_header(self):
        statuses = re.findall(r"ANYDSL_\w+", re.search(r"ANYDSL_OK[^}]*", HEADER).group())
        for text in BINDINGS.values():
            self.assertIn(f"let timed_out = {statuses.index('ANYDSL_TIMEOUT')};", text)

    def test_both_languages_have_the_same_functions(self):
        self.assertEqual(imported(BINDINGS["artic"]), imported(BINDINGS["impala"]))
        self.assertEqual(defined(BINDINGS["artic"]), defined(BINDINGS["impala"]))

    def test_every_function_is_inlined(self):
        for text in BINDINGS.values():
            self.assertNotRegex(text, r"(?m)^fn [^@]")

    def test_names_are_prefixed_and_leave_those_of_c_free(self):
        for text in BINDINGS.values():
            names = re.findall(r'\b(?:fn|struct|static|type) +(?:"\w+" +)?@?(\w+)', text)
            self.assertGreater(len(names), len(imported(text)))
            for name in names:
                self.assertRegex(name, r"^(anydsl_|AnyDSL)")
                self.assertNotIn(f"{name}(", HEADER)

    def test_the_programs_use_every_function_and_the_manual_has_it(self):
        manual = (ROOT / "docs/reference/bindings.md").read_text()
        for language, text in BINDINGS.items():
            program = (HERE / language / FILES[language].replace("anydsl", "program")).read_text()
            for name in defined(text):
                stem, _, ending = name.rpartition("_")
                is_variant = f"`{stem}_f32(" in manual and f"`_{ending}`" in manual
                self.assertTrue(is_variant or f"`{name}(" in manual, name)
            for name in [*defined(text), *(alias for alias, _ in imported(text).values())]:
                self.assertGreater((text + program).count(f"{name}("), 1, name)

    def test_the_saved_output_is_of_these_sources(self):
        for language in FILES:
            for line in (HERE / language / "sources.sha256").read_text().splitlines():
                digest, path = line.split()
                self.assertEqual(hashlib.sha256((HERE / language / path).read_bytes()).hexdigest(),
                                 digest, f"run tests/clients/bindings/compile {language} save")


if __name__ == "__main__":
    unittest.main()
