"""Trials of the anydsl command: one run for each fault, from the same files each time.

command.c says how a run learns of its fault.
"""

import collections
import contextlib
import ctypes
import dataclasses
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

ANYDSL = os.environ["ANYDSL"]
EVERY = os.environ.get("TEST_EVERY_FAULT") == "1"
KINDS = ("allocations", "of threads and processes", "of files", "driver calls")
FILES = KINDS.index("of files")
HANG_S = 50  # Less than the tuner's own limit for a variant.
PR_SET_CHILD_SUBREAPER = 36
TUNING_CACHE = "tuning.json"


class Wrong(Exception):
    pass


@dataclasses.dataclass
class Step:
    name: str
    words: list
    files: dict = dataclasses.field(default_factory=dict)  # Text, or a Path to link to.
    # Takes out of an output, given with its name, what differs from run to run.
    steady: Callable = lambda name, data: data
    # Matches where the command says that it does without something, and so may print less.
    admission: str = ""
    earlier: list = ()  # The words of a run that makes the tuning cache to start from.
    status: int = 0
    thorough: bool = False  # Only a run of every fault has it.


@dataclasses.dataclass
class Outcome:
    status: int
    output: object
    errors: str
    files: dict


def demand(condition, message):
    if not condition:
        raise Wrong(message)


def lay_out(step):
    for entry in os.scandir():
        if not entry.is_dir(follow_symlinks=False):
            os.remove(entry)
        elif entry.name != "compiled":
            shutil.rmtree(entry)
    os.mkdir("tmp")
    for name, contents in step.files.items():
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        if isinstance(contents, Path):
            path.symlink_to(contents)
        else:
            path.write_text(contents)
            path.chmod(0o640)  # Neither a new file's mode nor a temporary one's.


def made_steady(step, name, data):
    try:
        return step.steady(name, data)
    except (ValueError, SyntaxError):
        return data


def read_files(step):
    files = {}
    for folder, folders, names in os.walk("."):
        folders[:] = [name for name in folders if name != "compiled"]
        for path in (Path(folder, name) for name in names):
            is_link = path.is_symlink()
            data = path.readlink() if is_link else made_steady(step, path.name, path.read_bytes())
            files[str(path)] = (path.lstat().st_mode, data)
        if folder.startswith("./tmp/"):
            files[folder[2:]] = (0, "a folder")
    return files


def reap_orphans():
    """A compiler may end with its worker's group. All else the command must have waited for."""
    orphans = 0
    with contextlib.suppress(ChildProcessError):
        while True:
            orphan = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT).si_pid
            orphans += os.getpgid(orphan) in (orphan, os.getpgrp())
            os.waitpid(orphan, 0)
    return orphans


def run(step, **settings):
    with open("../output", "w+b") as output, open("../errors", "w+", errors="replace") as errors:
        command = subprocess.Popen(
            [ANYDSL, *step.words], stdout=output, stderr=errors, env={**os.environ, **settings}
        )

        def give_up(*_):
            command.kill()
            raise Wrong("it hangs, or a child of it does")

        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(HANG_S)
        command.wait()
        orphans = reap_orphans()
        signal.alarm(0)
        output.seek(0)
        errors.seek(0)
        printed = made_steady(step, "", output.read())
        outcome = Outcome(command.returncode, printed, errors.read(), read_files(step))
    demand(outcome.status >= 0, f"it crashes with signal {-outcome.status}\n{outcome.errors}")
    demand(orphans == 0, f"a child process is left\n{outcome.errors}")
    return outcome


def records_of(file):
    return file[1]["cache"] if file else {}


def check_tuning_cache(has, old, new, mode):
    if has and isinstance(has[1], bytes):
        # A new one starts empty, to be locked, and stays open until it has a record.
        if not old and (not has[1] or has[1].endswith(b'"cache": {')):
            return
        # What cannot be written cannot be repaired. The next run does that.
        demand(mode != "once", "the tuning cache is torn")
        return
    records = records_of(has)
    demand(records_of(old).keys() <= records.keys(), "a tuning record is lost")
    demand(all(records_of(new).get(key) == records[key] for key in records), "a record is wrong")


def check_files(files, before, usual, has_failed, mode):
    """After an error, each file is as it was or as it should be."""
    # Only a listing finds the folder of a worker that was stopped, and a lasting fault denies that.
    is_stuck = mode == "onwards" and any(name.count("/") > 1 for name in files if "tmp/" in name)
    for name in files.keys() | before.keys() | usual.keys():
        has, old, new = files.get(name), before.get(name), usual.get(name)
        is_optional = has_failed or (name.startswith("cache/") and not old)
        if has == new or (is_optional and has == old) or (is_stuck and name.startswith("tmp/")):
            continue
        if has_failed and name == TUNING_CACHE:
            check_tuning_cache(has, old, new, mode)
        else:
            demand(old or new, f"{name} is left")
            raise Wrong(f"{name} is wrong: {str(has)[:600]}")


def check_outcome(step, outcome, before, usual, mode):
    has_failed = outcome.status != usual.status or outcome.errors != usual.errors
    admits = step.admission and re.search(step.admission, f"{outcome.output}{outcome.errors}")
    if outcome.status == 0:
        demand(outcome.output == usual.output or admits, f"it prints {outcome.output}")
    else:
        demand(outcome.status in (1, 126, usual.status), f"the status is {outcome.status}")
        demand(
            re.search(r"^anydsl: \S", outcome.errors, re.MULTILINE), "it fails without a message"
        )
        demand("Sanitizer" not in outcome.errors, "a sanitizer objects")
    check_files(outcome.files, before, usual.files, has_failed and outcome.status != 0, mode)
    if outcome.files not in (before, usual.files):
        again = run(step)
        demand(again.status == usual.status, f"the next run fails: {again.errors}")
        check_files(again.files, before, usual.files, False, None)


def addr2line(frames):
    folder = Path(ANYDSL).parent
    offsets = collections.defaultdict(list)
    for image, offset in (frame.split("+") for frame in frames):
        offsets[next(folder.glob(f"{image}*"))].append(offset)
    return "; ".join(f"addr2line -fips -e {path} {' '.join(at)}" for path, at in offsets.items())


class Trials:
    def __init__(self, modes):
        self.modes = modes
        self.points = [0] * len(KINDS)
        self.trials = self.errors = self.wrong = 0
        self.known = set()

    def try_fault(self, step, before, usual, site, occurrence, mode):
        """False if the call was not reached."""
        key, _, function, *frames = site.split()
        progress = Path("../progress").resolve()
        progress.write_bytes(bytes(64))
        lay_out(step)
        outcome = None
        try:
            fault = f"{function} {key} {occurrence} {mode}"
            outcome = run(step, FAULT=fault, FAULT_PROGRESS=str(progress))
            self.errors += outcome.status != 0
            check_outcome(step, outcome, before, usual, mode)
        except Wrong as wrong:
            self.wrong += 1
            print(
                f"WRONG in step {step.name}, when call {occurrence + 1} of {function} fails", end=""
            )
            print(f" ({mode}): {wrong}\n{addr2line(frames)}\n{outcome.errors if outcome else ''}")
        has_struck = progress.read_bytes()[0] != 0
        self.trials += has_struck
        return has_struck

    def is_new(self, site):
        """By the command's own part of the stack, since the library's tests cover the rest."""
        _, _, function, *frames = site.split()
        key = (function, *(frame for frame in frames if frame.startswith("anydsl")))
        is_new = key not in self.known
        self.known.add(key)
        return is_new

    def explore(self, step):
        if step.earlier:
            lay_out(step)
            run(Step(step.name, step.earlier))
            step.files[TUNING_CACHE] = Path(TUNING_CACHE).read_text()
        lay_out(step)
        before = read_files(step)
        run(step)  # Runs the real compiler.
        lay_out(step)
        calls = Path("../calls").resolve()
        calls.write_text("")
        usual = run(step, FAULT_CALLS=str(calls), FAULT_PROGRESS="none")
        demand(usual.status == step.status, f"{step.name} fails without a fault: {usual.errors}")
        points = sum(self.points)
        for site, count in collections.Counter(calls.read_text().splitlines()).items():
            kind = int(site.split()[1])
            modes = [mode for mode in self.modes if mode != "full" or kind == FILES]
            for occurrence in range(count if EVERY else self.is_new(site)):
                trials = [self.try_fault(step, before, usual, site, occurrence, m) for m in modes]
                self.points[kind] += any(trials)
        print(f"{step.name}: {sum(self.points) - points} points", flush=True)


def main(steps):
    """Takes the variables of suite.c, and a third mode: `full`, in which later writes fail.

    TEST_USUAL_STEPS is as TEST_STEPS, but gives way to a run of every fault.
    """
    usual_names = "" if EVERY else os.environ.get("TEST_USUAL_STEPS", "")
    names = os.environ.get("TEST_STEPS", usual_names).split(",")
    modes = os.environ.get("TEST_FAULT_MODE") if not EVERY else None
    trials = Trials((modes or "once,onwards,full").split(","))
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="runtime-faults-") as folder:
        os.makedirs(f"{folder}/work/compiled")
        os.chdir(f"{folder}/work")
        os.environ.update(
            TMPDIR=os.path.abspath("tmp"), ANYDSL_CACHE_DIR="cache", OCL_ICD_VENDORS="/no-drivers"
        )
        for step in steps:
            if step.name in names or (names == [""] and (EVERY or not step.thorough)):
                trials.explore(step)
        os.chdir("/")
    kinds = ", ".join(f"{count} {kind}" for count, kind in zip(trials.points, KINDS))
    print(
        f"command: {sum(trials.points)} fault points ({kinds}) in {trials.trials} trials,", end=""
    )
    print(f" of which {trials.errors} gave an error and {trials.wrong} went wrong")
    return trials.wrong > 0 or trials.trials == 0
