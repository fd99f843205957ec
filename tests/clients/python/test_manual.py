import re

import pytest
from support import ROOT, run_script

import anydsl_runtime as anydsl


@pytest.mark.usefixtures("opencl")
def test_the_manuals_examples():
    manual = (ROOT / "docs/guide/python.md").read_text(encoding="utf-8")
    output, errors = run_script("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)))
    shown = re.search(r"```console\n\$ .*\n(.*\n)```", manual)[1]
    assert output.startswith(shown + "[11. 13. 15. 17.]\n") and not errors


@pytest.mark.usefixtures("command", "opencl")
def test_the_examples_of_the_tools():
    manual = (ROOT / "docs/guide/python-tools.md").read_text(encoding="utf-8")
    output, errors = run_script("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)))
    assert output == re.search(r"```console\n\$ .*\n(.*\n)```", manual)[1] and not errors


def test_all_that_is_public_is_listed_and_described():
    assert sorted(anydsl.__all__) == [name for name in dir(anydsl) if name[0] != "_"]
    assert all(getattr(anydsl, name).__doc__ for name in anydsl.__all__)
