"""`tune`, which puts a search to the `anydsl` command. Its keywords are Kernel Tuner's."""

import inspect
import json
import os
import re
import tempfile
import warnings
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
    block_size_names: Sequence[str] | None = None,
    smem_args: Mapping[str, Size] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    device: Device | int = 0,
    platform: int = 0,
    lang: str | None = None,
    compiler_options: Flags | None = None,
    defines: Mapping[str, Any] | None = None,
    strategy: str | None = None,
    strategy_options: Mapping[str, Any] | None = None,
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
    if simulation_mode and not cache:
        raise InvalidArgumentError("simulation_mode needs a cache")
    if atol is not None and answer is None and not verify:
        warnings.warn("atol is ignored without an answer or verify", stacklevel=2)
    space = Space(tune_params, restrictions)
    if taken := {*space.names, "time", "invalidity"}.intersection(metrics or ()):
        raise InvalidArgumentError(f"the metrics {sorted(taken)} would replace a result's values")
    with tempfile.TemporaryDirectory(prefix="anydsl-") as name:
        folder = Path(name).absolute()
        source = Source(kernel_name, kernel_source, lang, compiler_options or "", folder)
        search = _Search(folder, source, space, metrics or {})
        search.set_block(_listed(block_size_names or ()))
        search.set_grid(problem_size, (grid_div_x, grid_div_y, grid_div_z))
        if smem_args:
            search.kernel["SharedMemory"] = space.expression("smem_args", smem_args["size"])
        if defines is not None:
            search.kernel["Defines"] = [space.define(*it) for it in defines.items()]
        search.set_strategy(strategy, {**(strategy_options or {})}, seed)
        words: list[object] = ["--iterations", iterations, "--time-limit", timeout]
        if cache:
            file = os.fspath(cache).removesuffix(".json") + ".json"
            words += ["--replay" if simulation_mode else "--cache", file]
        search.set_constants(cmem_args or {}, len(arguments := [*arguments]))
        progress = Progress(search.results, quiet, verbose)
        if simulation_mode:
            return Tuning(search.results, search.replay(words, progress, arguments))
        target = device if isinstance(device, Device) else source.device(platform, device)
        search.set_arguments(arguments, target, answer is None and not verify)
        search.set_check(answer, atol, verify)
        kernel = search.measure([*words, "--device", target.id], progress)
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
        }
        space.allowed.tofile(folder / "allowed.bin")
        lists = [{"Name": name, "Values": space.values[i]} for i, name in enumerate(space.names)]
        self._spec: Json = {
            "ConfigurationSpace": {"TuningParameters": lists, "AllowedFile": "allowed.bin"},
            "KernelSpecification": self.kernel,
        }

    def set_block(self, names: Sequence[str]) -> None:
        sizes = [1 if self._source.platform == "host" else _GPU_BLOCK_ITEMS, 1, 1]
        self.kernel["LocalSize"] = {"X": sizes[0]}
        for axis, name, size in zip(_AXES, names, sizes, strict=False):
            usual = f"block_size_{axis.lower()}"
            if name != usual and usual in self._space.names:
                raise InvalidArgumentError(
                    f"block_size_names has {name}, but the parameter {usual} is that size too; "
                    "rename it"
                )
            if name in self._space.names:
                self.kernel["LocalSize"][axis] = name
            elif name != usual:
                message = f"block_size_names has {name}, which is no parameter, and so is {size}"
                warnings.warn(message, stacklevel=3)
                self._source.define(name, size)
        self.kernel["CompilerOptions"] = self._source.compiler_options()

    def set_grid(self, sizes: Any, divisors: Sequence[Divisors]) -> None:
        space = self._space
        if callable(sizes):
            function = compile_rule(sizes, space.names)[0]
            axes = range(len(_listed(function(space.samples()[0]))))
            sizes = [lambda _values, i=i: _listed(function(_values))[i] for i in axes]
        self.kernel["ProblemSize"] = [space.expression("problem_size", it) for it in _listed(sizes)]
        for axis, given in zip(_AXES, divisors, strict=True):
            if given is not None:
                factors = [
                    space.expression(f"grid_div_{axis.lower()}", it) for it in _listed(given)
                ]
                self.kernel[f"GridDiv{axis}"] = factors or [1]

    def set_strategy(self, name: str | None, options: dict[str, Any], seed: int | None) -> None:
        options |= {} if seed is None else {"seed": seed}
        if others := [key for key in options if key not in _STRATEGY_OPTIONS]:
            message = f"strategy_options {others} are ignored; the search heeds {_STRATEGY_OPTIONS}"
            warnings.warn(message, stacklevel=3)
        # The tuner refuses a name that looks misspelt.
        attributes = [
            {"Name": key, "Value": None if key in others else plain(value)}
            for key, value in options.items()
            if value is not None
        ]
        self._spec["Search"] = {"Name": name, "Attributes": attributes}

    def _variant(self, configuration: Json, signature: str | None = None) -> Kernel:
        """Also makes it the default."""
        for parameter in self._spec["ConfigurationSpace"]["TuningParameters"]:
            parameter["Default"] = configuration[parameter["Name"]]
        self._run(["--dry-run", "--save-source", self._folder / "variant"])
        return self._source.variant(self._folder / "variant", signature)

    def _choose_default(self, device: Device, is_needed: bool) -> Kernel | None:
        """A variant that builds, since without an answer the others are compared with it."""
        errors = []
        for sample in self._space.samples():
            default = self._variant(sample, self._source.signature)
            try:
                default.info(device)
                return default
            except (CompileError, NotFoundError) as error:
                errors.append(error)
        if is_needed:
            raise errors[0]
        return None

    def set_constants(self, constants: Mapping[str, Any], first_index: int) -> None:
        self._constants = [
            describe_argument(self._folder, name, first_index + i, on_host(data), None)
            | {"MemoryType": "Symbol"}
            for i, (name, data) in enumerate(constants.items())
        ]

    def set_arguments(self, given: list[Any], device: Device, needs_default: bool) -> None:
        """Where the default variant declares its parameters, they say what each argument is."""
        default = self._choose_default(device, needs_default)
        parameters = default.info(device).parameters if default else None
        if default and parameters is None and default._parameters is not None:
            parameters = tuple(one.as_declared() for one in default._parameters)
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
        if declared and default:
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
            # Kernel Tuner's `run_kernel` gives the numbers back too, which no kernel changes.
            is_echo = is_scalar(value) and isinstance(answers[i], np.generic | int | float)
            if answers[i] is not None and not verify and not is_echo:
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
            options = {"atol": _DEFAULT_ATOL if atol is None else atol}
            try:
                inspect.signature(verify).bind(answer, outputs, **options)
            except TypeError:
                options = {}
            is_right = verify(answer, outputs, **options)
            return "" if np.all(is_right) else "verify rejects its outputs"

        self._verify = ask if verify else None

    def _run(
        self, words: list[object], take: Callable[[Json], str | None] = lambda line: None
    ) -> tuple[Json, str]:
        (self._folder / "spec.json").write_text(json.dumps(self._spec, indent=1))
        status, summary, notes = run_tuner(self._folder, words, take)
        notes = self._source.in_users_terms(notes)
        if status != 0 and not summary:
            raise _refusal(notes, status, self._folder)
        return summary, notes

    def _read(self, entry: Json) -> Json:
        entry["message"] = self._source.in_users_terms(entry.get("message", ""))
        return read_result(entry, self._metrics)

    def _find_best(self, words: list[object], progress: Progress) -> Json:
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
            best: Json = summary["best"] or _raise_first_failure(self.results)
            self.results._winner = best["configuration"]
        except BaseException as exception:
            exception.results = self.results  # type: ignore[attr-defined]
            raise
        finally:
            self.results._svg = plot.read_text("utf-8") if plot.exists() else ""
            progress.finish(notes)
        return best

    def _signature(self, arguments: list[Any]) -> str | None:
        if self._source.signature is not None or self._source.platform != "host":
            return self._source.signature
        return signature_of([typed(i, value, None) for i, value in enumerate(arguments)])

    def measure(self, words: list[object], progress: Progress) -> Kernel:
        winner = self._folder / "winner"
        best = self._find_best([*words, "--save-source", winner], progress)
        if not winner.exists():
            raise Error("the search was interrupted")
        return _shaped(self._source.variant(winner, self._signature(self._arguments)), best)

    def replay(self, words: list[object], progress: Progress, arguments: list[Any]) -> Kernel:
        """A cache knows the arguments as the kernel declares them, which only a device can say.

        Without the kernel's file, the tuner does not compare them.
        """
        file = self.kernel.pop("KernelFile")
        best = self._find_best(words, progress)
        self.kernel |= {"KernelFile": file, "Arguments": self._constants}
        return _shaped(self._variant(best["configuration"], self._signature(arguments)), best)


def _shaped(kernel: Kernel, best: Json) -> Kernel:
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
