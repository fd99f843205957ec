"""`tune`, which puts a search to the `anydsl` command. Its keywords are Kernel Tuner's."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ._device import Device
from ._errors import CompileError, Error, InvalidArgumentError, NotFoundError
from ._kernel import Flags, Kernel
from ._tune_arguments import (
    Json,
    as_declared,
    describe_answer,
    describe_argument,
    is_scalar,
    on_host,
    signature_of,
    typed,
)
from ._tune_kernel import Source
from ._tune_results import Progress, Tuning, TuningResults, read_result
from ._tune_run import run_tuner
from ._tune_space import Rule, Space, compile_rule, plain

Size = int | Rule
Divisors = Size | Sequence[Size] | None

_AXES = "XYZ"
_GPU_BLOCK_ITEMS = 256
_STRATEGY_OPTIONS = ("max_fevals", "fraction", "time_limit", "seed")
_DEFAULT_ATOL = 1e-6
_EXIT_USAGE = 2


class TuningError(Error):
    """A search was refused, or found no correct variant."""


def tune(
    kernel_name: str | Kernel,
    kernel_source: Any = None,
    problem_size: Any = None,
    arguments: Any = None,
    tune_params: Mapping[str, Iterable[Any]] | None = None,
    *,
    restrictions: Rule | Iterable[Rule] | None = None,
    answer: Sequence[Any] | None = None,
    atol: float | None = None,
    verify: Callable[..., Any] | None = None,
    grid_div_x: Divisors = None,
    grid_div_y: Divisors = None,
    grid_div_z: Divisors = None,
    block_size_names: Sequence[str] = (),
    smem_args: Mapping[str, Size] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    device: Device | int = 0,
    lang: str | None = None,
    compiler_options: Flags | None = None,
    strategy: str | None = None,
    strategy_options: Mapping[str, float] | None = None,
    seed: int | None = None,
    iterations: int = 7,
    timeout: float = 60,
    metrics: Mapping[str, Rule] | None = None,
    cache: str | os.PathLike[str] | None = None,
    simulation_mode: bool = False,
    quiet: bool = False,
    verbose: bool = False,
) -> Tuning:
    """Finds the fastest correct variant of a kernel, and gives all results and that variant.

    `kernel_source` is text or a path, and a `Kernel` may stand for it and the name. `tune_params`
    has a list of values for each macro. `answer` has an array for each output and None for the
    other arguments; without it, variants must agree with the first. See docs/guide/python-tools.md.
    """
    if isinstance(kernel_name, Kernel):
        given = [
            it for it in (kernel_source, problem_size, arguments, tune_params) if it is not None
        ]
        problem_size, arguments, tune_params = [*given, None, None, None][:3]
    if problem_size is None or arguments is None or tune_params is None:
        raise TypeError("tune takes a kernel, problem_size, arguments and tune_params")
    if simulation_mode and cache is None:
        raise InvalidArgumentError("simulation_mode needs a cache")
    space = Space(tune_params, restrictions)
    with tempfile.TemporaryDirectory(prefix="anydsl-") as name:
        folder = Path(name).absolute()
        source = Source(kernel_name, kernel_source, lang, compiler_options or "", folder)
        search = _Search(folder, source, space, metrics or {})
        search.set_shape(problem_size, (grid_div_x, grid_div_y, grid_div_z), block_size_names)
        if smem_args:
            search.kernel["SharedMemory"] = space.expression("smem_args", smem_args["size"])
        search.set_strategy(strategy, {**(strategy_options or {})}, seed)
        words: list[object] = ["--iterations", iterations, "--time-limit", timeout]
        if cache is not None:
            file = os.fspath(cache).removesuffix(".json") + ".json"
            words += ["--replay" if simulation_mode else "--cache", file]
        target = None
        if not simulation_mode:
            target = device if isinstance(device, Device) else Device(source.platform, device)
            words += ["--device", target.id]
        search.set_arguments([*arguments], cmem_args or {}, target, answer is None and not verify)
        search.set_check(answer, atol, verify)
        kernel = search.run(words, Progress(search.results, quiet, verbose))
    if target:
        kernel.log(target)  # Now, while its headers are those that it was tuned with.
    return Tuning(search.results, kernel)


class _Search:
    """A spec and its files in `folder`."""

    def __init__(
        self, folder: Path, source: Source, space: Space, metrics: Mapping[str, Rule]
    ) -> None:
        self._folder, self._source, self._space, self._metrics = folder, source, space, metrics
        self.results = TuningResults(space.names, metrics)
        self._verify: Callable[[str], str] | None = None
        self.kernel: Json = {
            "Language": source.language,
            "KernelName": source.name,
            "KernelFile": str(source.file),
            "CompilerOptions": source.compiler_options(),
        }
        space.allowed.tofile(folder / "allowed.bin")
        lists = [{"Name": name, "Values": space.values[i]} for i, name in enumerate(space.names)]
        self._spec: Json = {
            "ConfigurationSpace": {"TuningParameters": lists, "AllowedFile": "allowed.bin"},
            "KernelSpecification": self.kernel,
        }

    def set_shape(self, sizes: Any, divisors: Sequence[Divisors], block: Sequence[str]) -> None:
        space = self._space
        if callable(sizes):
            function = compile_rule(sizes, space.names)[0]
            axes = range(len(_listed(function(space.samples()[0]))))
            sizes = [lambda _values, i=i: _listed(function(_values))[i] for i in axes]
        self.kernel["ProblemSize"] = [space.expression("problem_size", it) for it in _listed(sizes)]
        self.kernel["LocalSize"] = {"X": 1 if self._source.platform == "host" else _GPU_BLOCK_ITEMS}
        for axis, name in zip(_AXES, block, strict=False):
            if name in space.names:
                self.kernel["LocalSize"][axis] = name
        for axis, given in zip(_AXES, divisors, strict=True):
            if given is not None:
                factors = [
                    space.expression(f"grid_div_{axis.lower()}", it) for it in _listed(given)
                ]
                self.kernel[f"GridDiv{axis}"] = factors or [1]

    def set_strategy(self, name: str | None, options: dict[str, float], seed: int | None) -> None:
        options |= {} if seed is None else {"seed": seed}
        if unknown := [key for key in options if key not in _STRATEGY_OPTIONS]:
            raise InvalidArgumentError(f"strategy_options takes {_STRATEGY_OPTIONS}, not {unknown}")
        attributes = [{"Name": key, "Value": plain(value)} for key, value in options.items()]
        self._spec["Search"] = {"Name": name, "Attributes": attributes}

    def _choose_default(self, device: Device, is_needed: bool) -> Kernel | None:
        """A variant that builds, since without an answer the others are compared with it."""
        errors = []
        for sample in self._space.samples():
            for parameter in self._spec["ConfigurationSpace"]["TuningParameters"]:
                parameter["Default"] = sample[parameter["Name"]]
            self._run(["--dry-run"])
            default = self._source.variant(self._folder / "variant", None)
            try:
                default.info(device)
                return default
            except (CompileError, NotFoundError) as error:
                errors.append(error)
        if is_needed:
            raise errors[0]
        return None

    def set_arguments(
        self,
        given: list[Any],
        constants: Mapping[str, Any],
        device: Device | None,
        needs_default: bool,
    ) -> None:
        """Where the default variant declares its parameters, they say what each argument is."""
        self._constants = [
            describe_argument(self._folder, name, len(given) + i, on_host(data), None)
            | {"MemoryType": "Symbol"}
            for i, (name, data) in enumerate(constants.items())
        ]
        default = self._choose_default(device, needs_default) if device else None
        parameters = default.info(device).parameters if default and device else None
        declared = [one for one in parameters or () if one.kind != "shared"]
        if parameters is not None and len(declared) != len(given):
            raise TypeError(f"{default!r} takes {len(declared)} arguments, not {len(given)}")
        self._names = [f"argument{i}" for i in range(len(given))]
        self._is_const = [False] * len(given)
        for i, parameter in enumerate(declared):
            self._names[i], self._is_const[i] = parameter.name or self._names[i], parameter.is_const
        self._arguments = [
            typed(i, value, declared[i] if declared else None) for i, value in enumerate(given)
        ]
        if declared and default and device:
            self._arguments = as_declared(self._arguments, declared, default, device)

    def set_check(
        self, answer: Sequence[Any] | None, atol: float | None, verify: Callable[..., Any] | None
    ) -> None:
        arguments = self._arguments
        if answer is not None and (isinstance(answer, np.ndarray) or len(answer) != len(arguments)):
            raise TypeError("answer must be a list with an array or None for each argument")
        answers = [None] * len(arguments) if answer is None else answer
        references, entries = [], []
        for i, (name, value) in enumerate(zip(self._names, arguments, strict=True)):
            is_scratch = verify or (answer is not None and answers[i] is None)
            access = "ReadOnly" if self._is_const[i] else "ReadWrite" if is_scratch else None
            entries.append(describe_argument(self._folder, name, i, value, access))
            if answers[i] is not None and not verify:
                references.append(describe_answer(self._folder, name, i, value, answers[i], atol))
        if answer is not None and not references and not verify:
            raise InvalidArgumentError("answer has only None, so nothing would be checked")
        self.kernel |= {"Arguments": entries + self._constants, "ReferenceArguments": references}

        def read(folder: str, i: int) -> Any:
            value = arguments[i]
            if is_scalar(value) or (answer is not None and answer[i] is None):
                return None
            if self._is_const[i]:
                return value.copy()
            return np.fromfile(f"{folder}/output-{i}", value.dtype).reshape(value.shape)

        def ask(folder: str) -> str:
            assert verify
            outputs = [read(folder, i) for i in range(len(arguments))]
            is_right = verify(answer, outputs, atol=_DEFAULT_ATOL if atol is None else atol)
            return "" if np.all(is_right) else "verify rejects its outputs"

        self._verify = ask if verify else None

    def _run(
        self, words: list[object], take: Callable[[Json], str | None] = lambda line: None
    ) -> tuple[Json, str]:
        (self._folder / "spec.json").write_text(json.dumps(self._spec, indent=1))
        words = [*words, "--save-source", self._folder / "variant"]
        status, summary, notes = run_tuner(self._folder, words, take)
        notes = self._source.in_users_terms(notes)
        if status != 0 and not summary:
            raise _refusal(notes, status, self._folder)
        return summary, notes

    def _read(self, entry: Json) -> Json:
        entry["message"] = self._source.in_users_terms(entry.get("message", ""))
        return read_result(entry, self._metrics)

    def run(self, words: list[object], progress: Progress) -> Kernel:
        output, plot, notes = self._folder / "results.json", self._folder / "plot.svg", ""
        words = [*words, "--output", output, "--plot", plot] + ["--ask"] * bool(self._verify)

        def take(line: Json) -> str | None:
            if self._verify and "outputs" in line:
                return self._verify(line["outputs"])
            self.results.append(self._read(line["result"]))
            progress.show(self.results[-1], line["limit"])
            return None

        try:
            summary, notes = self._run(words, take)
            # A cached winner may have failed since.
            self.results[:] = map(self._read, json.loads(output.read_bytes())["results"])
            best = summary["best"] or _raise_first_failure(self.results)
            self.results._winner = best["configuration"]
        except BaseException as exception:
            exception.results = self.results  # type: ignore[attr-defined]
            raise
        finally:
            self.results._svg = plot.read_text("utf-8") if plot.exists() else ""
            progress.finish(notes)
        if not (self._folder / "variant").exists():
            raise Error("the search was interrupted")
        parameters = signature_of(self._arguments) if self._source.platform == "host" else None
        kernel = self._source.variant(self._folder / "variant", parameters)
        kernel.grid, kernel.block = tuple(best["grid"]), tuple(best["block"])
        kernel.shared_bytes = best["shared_bytes"]
        return kernel


def _listed(value: Any) -> list[Any]:
    return [*value] if isinstance(value, list | tuple | np.ndarray) else [value]


def _refusal(notes: str, status: int, folder: Path) -> Error:
    """The user has never seen the spec, so its name and line would say nothing."""
    message = re.sub(rf"(?m)^anydsl: ({re.escape(str(folder))}/spec.json[:\d]* )?", "", notes)
    if status < 0 or status > _EXIT_USAGE:
        return Error(f"the tuner was ended by a signal\n{message}".strip())
    return TuningError(message.strip())


def _raise_first_failure(results: TuningResults) -> NoReturn:
    if not results:
        raise TuningError("the cache has none of the configurations")
    has_built = [result for result in results if result["invalidity"] != "compile"]
    first = (has_built or results)[0]
    raise (TuningError if has_built else CompileError)(
        f"no configuration is correct; {results._describe(first)}: {first['message']}"
    )
