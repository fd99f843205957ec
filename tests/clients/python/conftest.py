"""TEST_PLATFORMS names the platforms to test on, by default the host and OpenCL."""

import os
import threading
from pathlib import Path

import pytest

import anydsl_runtime as anydsl

PLATFORMS = os.environ.get("TEST_PLATFORMS", "host,opencl").split(",")


def first_device(platform):
    found = anydsl.devices(platform)
    if not found and os.environ.get("TEST_REQUIRE_DEVICES"):
        pytest.fail(f"there is no {platform} device")
    if not found:
        pytest.skip(f"there is no {platform} device")
    return found[0]


@pytest.fixture(params=PLATFORMS)
def device(request):
    return first_device(request.param)


@pytest.fixture
def opencl():
    return first_device("opencl")


@pytest.fixture
def host():
    return anydsl.Device()


@pytest.fixture
def command():
    if not Path(anydsl.__file__).with_name("anydsl").exists():
        pytest.skip("the anydsl command needs Jansson")


@pytest.fixture
def gate():
    """`queue.callback(gate.wait)` holds a queue up until `gate.set()`, or the test's end."""
    event = threading.Event()
    yield event
    event.set()


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.stats.get("skipped", []):
        terminalreporter.write_line(
            f"skipped python: {report.longrepr[2].removeprefix('Skipped: ')}"
        )
