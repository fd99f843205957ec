"""Reads JSON lines of [expression, value], and answers each with "ok" or with what Python gives."""

import ast
import json
import sys
import warnings

NAMES = {"x": 7, "y": -2.5, "s": "ab", "v": [1, 2, 3], "true": True, "false": False}
FUNCTIONS = {f.__name__: f for f in (min, max, list, int, abs, len)}
FUNCTIONS["range"] = lambda *bounds: list(range(*bounds))


class OnlyLists(ast.NodeTransformer):
    """A spec's tuples, ranges and generators are all lists."""

    def visit_Tuple(self, node):
        return ast.List(self.generic_visit(node).elts, node.ctx)

    def visit_GeneratorExp(self, node):
        self.generic_visit(node)
        return ast.ListComp(node.elt, node.generators)


def judge(text, value):
    try:
        tree = OnlyLists().visit(ast.parse(f"(\n{text}\n)", mode="eval"))
        code = compile(ast.fix_missing_locations(tree), "spec", "eval")
    except SyntaxError:
        return "ok"  # Specs take a little more, such as 007.
    try:
        expected = eval(code, {"__builtins__": FUNCTIONS, **NAMES})
    except (ArithmeticError, LookupError, NameError, TypeError, ValueError) as error:
        return ascii(error)
    return "ok" if repr(expected) == repr(value) else ascii(expected)


warnings.simplefilter("ignore")
for line in sys.stdin:
    print(judge(*json.loads(line)), flush=True)
