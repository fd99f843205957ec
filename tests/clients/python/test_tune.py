"""`anydsl.tune`. The tuner's own checks are tested with the command."""

import ctypes
import itertools
import math
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from xml.etree import ElementTree

import numpy as np
import pytest
from support import PATIENCE_S, eventually

import anydsl_runtime as anydsl
from anydsl_runtime import _tune_kernel
from anydsl_runtime._tune_space import Space

pytestmark = pytest.mark.usefixtures("command")

N = 1000
X = np.linspace(1, 2, N, dtype=np.float32)

# Variant 1 is wrong, 2 does not compile, 3 crashes, 4 skips an element, and 5 hangs.
SCALE = """
#if flaw == 2
#error "<flaw> two"
#endif
int pause(void);
int scale(void *const *args, const anydsl_block_t *block)
{
    float *out = *(float **)args[0], *in = *(float **)args[1];
    for (int i = 0, at = block->id[0] * block_size_x; i < block_size_x && at < 1000; i++, at++)
        if (flaw != 4 || at != 7)
            out[at] = (in[at] * *(float *)args[2] + (flaw == 1) * 0.01f) * (at != 7);
    return flaw == 3 ? *(volatile int *)0 : flaw == 5 ? pause() : 0;
}"""
SCALED = 3 * X * (np.arange(N) != 7)

ADD = """
kernel void add(global float *sum, global const float *x, float a, int n)
{
    for (int i = get_global_id(0) * tile; i < (get_global_id(0) + 1) * tile && i < n; i++)
        sum[i] = x[i] + a;
}"""


@pytest.fixture(autouse=True)
def _leaves_no_files(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    yield
    assert not [*(tmp_path / "tmp").iterdir()]


def scale(flaws=(0,), blocks=(64,), source=SCALE, **options):
    arguments = [np.zeros_like(X), X, np.float32(3)]
    parameters = {"block_size_x": blocks, "flaw": flaws}
    return anydsl.tune("scale", source, N, arguments, parameters, iterations=1, **options)


def verdicts(results):
    return [result.get("invalidity", "correct") for result in results]


def test_only_a_correct_variant_wins_and_is_ready(host, capsys):
    results, kernel = tuning = scale(range(5), answer=[SCALED, None, None], verbose=True)
    assert verdicts(results) == ["correct", "correctness", "compile", "runtime", "correctness"]
    assert results.best is results[0] is min(results, key=lambda result: result["time"])
    assert results[1]["time"] == math.inf and results[2]["message"].count("kernel.c:3")
    assert "tmp" not in results[2]["message"]
    shown = capsys.readouterr().out
    assert "[2/5] block_size_x=64, flaw=1: correctness failure: argument0[0] is 3.0" in shown
    assert "5 tried: 1 correct, 2 correctness failures" in shown and "5 tried" in repr(tuning)

    out = np.zeros_like(X)
    assert (kernel.grid, kernel.block) == ((1024, 1, 1), (64, 1, 1))
    host.launch(pickle.loads(pickle.dumps(kernel)), out, X.copy(), 3)
    host.synchronize()
    assert (out == SCALED).all()
    with pytest.raises(TypeError, match="float32"):
        host.launch(kernel, out, X.astype(float), 3)


def test_tolerances_and_the_default_as_the_answer(capsys):
    answer = [SCALED.astype(float), None, None]
    assert verdicts(scale([2, 0, 1], quiet=True)[0]) == ["compile", "correct", "correctness"]
    assert verdicts(scale([1], answer=answer, atol=0.02, quiet=True).results) == ["correct"]
    # As for np.allclose, a large value may be off by more than atol.
    answer[0] *= 1 + 5e-6
    assert verdicts(scale([0, 1], answer=answer, atol=0, quiet=True)[0])[0] == "correct"
    assert capsys.readouterr() == ("", "")


def test_verify_decides_and_may_raise():
    def verify(answer, outputs, atol):
        assert outputs[1:] == [None, None] and atol == 0.5
        return np.isclose(outputs[0].sum(), answer[0], atol=atol)

    options = {"answer": [SCALED.sum(), None, None], "atol": 0.5, "cache": "cache"}
    with pytest.raises(anydsl.TuningError, match="verify rejects") as caught:
        scale([0], verify=lambda answer, outputs: False, **options)
    assert verdicts(caught.value.results) == ["correctness"]
    assert verdicts(scale([0, 1], verify=verify, **options)[0]) == ["correct", "correctness"]
    with pytest.raises(ZeroDivisionError):
        scale(verify=lambda *_, atol: 1 / 0)


def test_opencl_with_restrictions_divisors_and_plain_numbers(opencl):
    results, kernel = anydsl.tune(
        anydsl.Kernel.from_source(ADD, "add", language="cl"),
        N,
        [np.zeros_like(X), opencl.array(X), 2, N],
        {"width": np.array([8, 16]), "tile": [1, 3]},
        block_size_names=["width"],
        grid_div_x=lambda p: p["width"] * p["tile"],
        restrictions=["width & 16 or tile > 1", lambda width, tile: width * tile != 16],
        metrics={"rate": lambda p: N / p["time"], "twice": "2 * rate"},
        answer=[X + 2, None, None, None],
    )
    assert [(it["width"], it["tile"]) for it in results] == [(8, 3), (16, 3)]
    assert all(it["twice"] == 2 * N / it["time"] and 2 <= len(it["times"]) <= 7 for it in results)
    assert kernel.grid == (336, 1, 1) and kernel.block[0] == results.best["width"]
    out = opencl.array(np.zeros_like(X))
    opencl.launch(kernel, out, opencl.array(X), 5, N)
    assert (out.to_numpy() == X + 5).all()


@pytest.mark.usefixtures("opencl")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([X, X.astype(float), 2, N], "argument 1.*float32"),
        ([X, X, 2, np.float32(N)], "argument 3.*int32"),
        ([X, X, 2, 0.5], "argument 3.*int32"),
        ([X, X, 2], "4 arguments"),
    ],
)
def test_arguments_must_be_what_the_kernel_declares(arguments, message):
    with pytest.raises(TypeError, match=message):
        anydsl.tune("add", ADD, N, arguments, {"tile": [1]})


@pytest.mark.usefixtures("opencl")
def test_a_compile_error_shows_the_users_line():
    with pytest.raises(anydsl.CompileError, match=r"\n.*\* tile"):
        anydsl.tune("add", ADD, N, [X, X, 2, N], {"misspelled": [1]})


def test_records_complex_numbers_and_layouts():
    class Pair(ctypes.Structure):
        _fields_ = (("small", ctypes.c_int8), ("large", ctypes.c_int64))

    source = """
    typedef struct { char small; long large; } pair;
    int work(void *const *args, const void *block)
    {
        const pair *p = args[2];
        for (int i = 0; i < 6; i++)
            (*(float _Complex **)args[0])[i] = (*(short **)args[1])[i] * *(float _Complex *)args[3]
                + p->small + p->large + (*(pair **)args[4])[1].large + *(_Bool *)args[5];
        return 0;
    }"""
    numbers = np.arange(6, dtype=">i2").reshape(2, 3).T
    pairs = np.array([(0, 0), (1, 100)], np.dtype([("a", "i1"), ("b", "i8")], align=True))
    arguments = [np.empty((3, 2), "c8"), numbers, Pair(1, 20), np.complex64(1j), pairs, np.True_]
    answer = [numbers * 1j + 122, *[None] * 5]
    results, _ = anydsl.tune("work", source, 1, arguments, {"unused": ["a b"]}, answer=answer)
    assert verdicts(results) == ["correct"]


def test_a_file_keeps_its_own_headers_and_flags(tmp_path, host):
    (tmp_path / "my kernels").mkdir()
    (tmp_path / "my kernels/value.h").write_text("#define VALUE 5")
    (tmp_path / "value.h").write_text("#define VALUE 6")
    file = tmp_path / "my kernels/work.c"
    body = "int work(void ***args) { *(int *)*args[0] = VALUE + sizeof TEXT; return 0; }"
    file.write_bytes(b'\xef\xbb\xbf#include "value.h"\r\n' + body.encode())
    out = np.zeros(1, np.int32)
    flags = ['-DTEXT="it\'s 5"']
    _, kernel = anydsl.tune(
        "work", file, 1, [out], {"x": [1]}, answer=[12], compiler_options=flags, quiet=True
    )
    file.unlink()
    host.launch(kernel, out)
    host.synchronize()
    assert out[0] == 12


def test_defines_replace_the_usual_macros_and_a_signature_counts(host):
    source = """int work(void ***args) {
        int a = 100, kernel_tuner = *(int *)args[1];
        *(int *)*args[0] = SUM + sizeof TEXT + (a + kernel_tuner) * ON;
        return 0;
    }"""
    kernel = anydsl.Kernel.from_source(source, "work", "int32*, int32", language="c")
    defines = {"SUM": "(a +\n 1)", "TEXT": lambda p: '"\\n"' if p["a"] == 1 else '""', "ON": True}
    out = np.zeros(1, np.int32)
    call = (kernel, 1, [out, 1000], {"a": [1, 3]})
    options = {"answer": [1105, None], "iterations": 1, "cache": "cache"}
    results, winner = anydsl.tune(*call, defines=defines, **options)
    assert verdicts(results) == ["correctness", "correct"] and "is 1104" in results[0]["message"]
    host.launch(winner, out, 0)
    host.synchronize()
    assert out[0] == 105
    with pytest.raises(anydsl.TuningError, match="another source"):
        anydsl.tune(*call, defines=defines | {"SUM": "(a + 2)"}, **options)
    with pytest.raises(TypeError, match="argument 0 must be int32"):
        anydsl.tune(kernel, 1, [np.zeros(1), 1000], {"a": [1]}, defines=defines)


def test_a_device_counts_from_the_first_of_its_opencl_platform(opencl, tmp_path, monkeypatch):
    source, count = (
        _tune_kernel.Source("add", ADD, None, "", tmp_path),
        len(anydsl.devices("opencl")),
    )
    assert sum(_tune_kernel._opencl_device_counts()) == count
    monkeypatch.setattr(_tune_kernel, "_opencl_device_counts", lambda: [count - 1, 0, 1])
    assert source.device(0, 0) == opencl and source.device(2, 0).index == count - 1
    with pytest.raises(anydsl.NoDeviceError, match="platform 1 has no device 0"):
        anydsl.tune("add", ADD, N, [], {"tile": [1]}, platform=1)


def test_a_cache_resumes_and_replays():
    first, _ = scale(blocks=[8], cache="cache.json")
    second, _ = scale(blocks=[8, 16], cache="cache")
    assert second[0] == first[0] and len(second) == 2
    options = {"strategy": "random_sample", "strategy_options": {"max_fevals": 1}}
    replayed, kernel = scale(blocks=[8, 16], cache="cache", simulation_mode=True, **options)
    assert len(replayed) == 1 and replayed[0] in second
    assert kernel.block[0] == replayed[0]["block_size_x"]
    with pytest.raises(anydsl.TuningError, match="cache.json"):
        scale(blocks=[8], cache="cache", source=SCALE + "\n// changed")


def test_a_kernel_that_declares_its_parameters_replays(opencl):
    call = ("add", ADD, N, [np.zeros_like(X), X, 2, N], {"tile": [1, 2]})
    options = {"answer": [X + 2, None, None, None], "grid_div_x": "256 * tile", "cache": "cache"}
    measured, winner = anydsl.tune(*call, **options)
    replayed, kernel = anydsl.tune(*call, **options, simulation_mode=True)
    assert replayed == measured and kernel.grid == winner.grid
    out = opencl.zeros_like(X)
    opencl.launch(kernel, out, opencl.array(X), 5, N)
    assert (out.to_numpy() == X + 5).all()


def test_options_of_other_strategies_are_ignored_unless_misspelt():
    options = {"popsize": 3, "order": np.arange(2), "max_fevals": 1, "time_limit": None}
    with pytest.warns(UserWarning, match="popsize"):
        tuning = scale(blocks=[8, 16], strategy="pso", strategy_options=options)
    assert len(tuning.results) == 1
    with pytest.warns(UserWarning), pytest.raises(anydsl.TuningError, match="'max_fevals'"):
        scale(strategy_options={"max_evals": 1})


def test_a_size_keeps_its_text_unless_it_needs_rounding():
    space = Space({"a": [3]}, None)
    sizes = [space.expression("it", text) for text in ("(a + 1) // 2", "a / 2")]
    assert sizes == ["(a + 1) // 2", "int(a / 2)"]


def test_a_later_restriction_guards_a_division():
    space = Space({"a": [4, 5], "b": [0, 2]}, ["a % b == 0", "b > 0"])
    assert space.allowed.tolist() == [[False, True], [False, False]]


@pytest.mark.usefixtures("opencl")
def test_an_answer_with_nan_and_numbers_and_a_block_size_that_is_not_tuned():
    x = np.where(np.arange(N) == 3, np.float32("nan"), X)
    call = ("add", ADD, N, [np.zeros_like(X), x, 2, N], {"width": [8]})
    with pytest.warns(UserWarning, match="tile, which is no parameter"):
        tuning = anydsl.tune(*call, block_size_names=["width", "tile"], answer=[x + 2, x, 2, N])
    assert verdicts(tuning.results) == ["correct"] and tuning.kernel.block == (8, 1, 1)
    with pytest.raises(anydsl.TuningError, match=r"sum\[3\] is nan"):
        anydsl.tune(*call[:4], {"tile": [1]}, answer=[X + 2, None, None, None])


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"flaws": [2]}, anydsl.CompileError, "<flaw> two"),
        ({"flaws": [2], "answer": [X, None, None]}, anydsl.CompileError, "<flaw> two"),
        ({"flaws": [0, 0]}, anydsl.TuningError, "^[^/]*0 is in the list twice"),
        ({"flaws": 3}, TypeError, "list of values"),
        ({"source": "missing.c"}, anydsl.NotFoundError, "missing.c"),
        ({"restrictions": "flaw > 0"}, ValueError, "no configuration"),
        ({"restrictions": "flaws > 0"}, NameError, "flaws"),
        ({"answer": X}, TypeError, "for each argument"),
        ({"answer": [X[1:], None, None]}, ValueError, "999 elements"),
        ({"answer": [None] * 3}, ValueError, "nothing would be checked"),
        ({"metrics": {"time": "1"}}, ValueError, "would replace"),
        ({"atol": 1, "restrictions": "0"}, UserWarning, "atol is ignored"),
        ({"strategy": "bayes"}, anydsl.TuningError, "no strategy"),
        ({"restrictions": "1 / flaw"}, ValueError, "divides by zero for .*'flaw': 0"),
        ({"restrictions": "lambda p: p['flaw']"}, ValueError, "no configuration"),
        ({"block_size_names": ["flaw"]}, ValueError, "block_size_x is that size too"),
        ({"answer": [X, None, X]}, ValueError, "answer 2 must be None"),
    ],
)
@pytest.mark.filterwarnings("error:atol")
def test_mistakes_are_named(options, kind, message):
    with pytest.raises(kind, match=message):
        scale(**options)


def test_functions_become_expressions_with_the_same_values():
    parameters = {"a": range(1, 150), "b": ["x", "it's"], "c": [0.5, 2.0], "d": [True, False]}
    space = Space(parameters, ["a != 7", "149 % (a - 7) != 1", lambda **p: p["d"] or p["a"] > 9])
    expression = space.expression("it", lambda p: p["a"] * len(p["b"]) * p["c"] // 1)
    assert "d in" not in expression
    expression = compile(expression, "it", "eval")
    for values, is_allowed in zip(itertools.product(*space.values), space.allowed.flat):
        a, b, c, d = values
        assert is_allowed == (a != 7 and 149 % (a - 7) != 1 and (d or a > 9))
        if is_allowed:
            assert eval(expression, dict(zip("abcd", values))) == a * len(b) * c // 1


def test_results_draw_themselves_and_text_stays_text():
    text = "<script>&amp;"
    parameters = {"block_size_x": [64], "flaw": [0, 1], "text": [text]}
    arguments = [np.zeros_like(X), X, np.float32(3)]
    tuning = anydsl.tune("scale", SCALE, N, arguments, parameters, metrics={text: "1"})
    page = ElementTree.fromstring(tuning._repr_html_())
    assert [cell.text for cell in page.iter("th")][2:] == ["text", "time in ms", text]
    assert [cell.text for cell in page.iter("td")][:3] == ["64", "0", text]
    assert len(ElementTree.fromstring(tuning._repr_svg_()).findall("{*}circle")) == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_ends_the_tuner(number, tmp_path):
    script = f"""if True:
        import test_tune
        try:
            test_tune.scale([0, 5], timeout={600 if number == signal.SIGINT else 0.5})
        except KeyboardInterrupt as interrupt:
            print("kept", len(interrupt.results))"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as child:
        assert child.stdout.readline().startswith("[1/2]")
        child.send_signal(number)
        rest = child.communicate(timeout=PATIENCE_S)[0]
    assert rest.endswith("kept 1\n") == (number == signal.SIGINT)
    # Only a killed Python leaves its own folder.
    eventually(lambda: len([*tmp_path.iterdir()]) == 1 + (number == signal.SIGKILL))
