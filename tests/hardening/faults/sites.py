"""Usage: sites.py LOG WRAPPED_LIBRARY...

Lists the libraries' call sites that the log of failed calls lacks, and fails unless unreached.txt
excuses each. A site is a line that calls one wrapped function, or in a driver's platform a pointer.
"""

import linecache
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
DRIVER = "a driver"


def output_of(*words, given=""):
    done = subprocess.run(words, input=given, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def find_calls(library):
    """Gives each callee by the address of its call's last byte, which is what the log has."""
    calls, callee = {}, None
    for line in output_of("objdump", "--disassemble", "--no-show-raw-insn", library):
        if instruction := re.match(r" *([0-9a-f]+):\t(.*)", line):
            if callee:
                calls[f"{int(instruction[1], 16) - 1:x}"] = callee
            wrapped = re.match(
                r"(?:call|bl)\s.*<__wrap_(?!free\b|munmap|nanosleep)(\w+)", instruction[2]
            )
            is_indirect = re.match(r"call +\*%|blr\s", instruction[2])
            callee = wrapped[1] if wrapped else is_indirect and DRIVER
    return calls


def read_excuses():
    """Gives the patterns under each of the two headings."""
    text = Path(__file__).with_name("unreached.txt").read_text()
    parts = re.split(r"^\[.*\]$", text, flags=re.MULTILINE)[1:]
    return [re.findall(r"^[^#\n].*", part, re.MULTILINE) for part in parts]


def list_calls(library, log):
    """Gives the callee, function and line of each call, and whether it has failed."""
    name = Path(library).stem
    failed = set(re.findall(rf"^\S+ \S+ \S+ {name}\+(\w+)", log, re.MULTILINE))
    calls = find_calls(library)
    places = output_of("addr2line", "-fe", library, given="\n".join(calls))
    return zip(calls.values(), places[::2], places[1::2], (at in failed for at in calls))


def main(log_path, *libraries):
    log = Path(log_path).read_text()
    no_sites, excuses = read_excuses()
    sites = {}
    for callee, function, place, hit in (c for each in libraries for c in list_calls(each, log)):
        path, number = place.split(" (")[0].rsplit(":", 1)
        if callee == DRIVER and not re.search("/src/platforms/(cuda|opencl|hsa)/", path):
            continue
        text = linecache.getline(path, int(number)).strip()
        site = (callee, f"{os.path.relpath(path, ROOT)}:{number} {function}: {text}")
        sites[site] = sites.get(site, False) or hit

    def matches(patterns, place):
        return any(re.search(pattern, place) for pattern in patterns)

    sites = {site: hit for site, hit in sites.items() if hit or not matches(no_sites, site[1])}
    missed = sorted(site for site, hit in sites.items() if not hit)
    unexcused = [site for site in missed if not matches(excuses, site[1])]
    for site in missed:
        print("NOT REACHED" if site in unexcused else "excused", f"{site[1]} [{site[0]}]")
    for name, is_driver in (("libc", False), ("drivers", True)):
        hits = [hit for (callee, _), hit in sites.items() if (callee == DRIVER) == is_driver]
        print(f"{name}: a call failed at {sum(hits)} of {len(hits)} sites")
    return len(unexcused) > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
