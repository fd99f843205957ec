"""A failure reaches whoever depends on it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import eventually, failing, saxpy

import anydsl_runtime as anydsl

ONE = {"grid": 1, "block": 1}


def on_other_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def assert_fails(function):
    with pytest.raises(anydsl.KernelError, match="'work'.*7"):
        function()


@pytest.fixture
def doom(host):
    """Makes a stream skip what is queued next."""
    origin = host.stream()
    origin.launch(failing(), **ONE)
    failed = origin.record()
    assert_fails(origin.synchronize)
    return lambda stream: stream.wait_for(failed)


def test_an_output_raises_on_every_thread_until_it_is_written(device, doom):
    stream, kernel = device.stream(), saxpy(device)
    early, x, y, z = (device.array([1], np.float32, memory="unified") for _ in range(4))
    stream.launch(kernel, 1, x, early, **ONE)
    doom(stream)
    stream.launch(kernel, 1, early, y, **ONE)
    stream.copy(x, z)
    assert_fails(stream.synchronize)
    for output in (y, z):
        for read in (
            output.to_numpy,
            output.__array__,
            output.__dlpack__,
            lambda output=output: device.array(output),
            lambda output=output: stream.copy(output, np.zeros(1, np.float32)),
            lambda output=output: stream.launch(kernel, 1, output, x, **ONE),
        ):
            assert_fails(read)
            assert_fails(lambda read=read: on_other_thread(read))
    assert on_other_thread(early.to_numpy) == 2 and x.to_numpy() == 1
    stream.copy(x, y)
    stream.launch(kernel, 4, y, z, **ONE)
    assert on_other_thread(z.to_numpy) == 5


def test_a_thread_is_told_of_skipped_work_on_numpy_memory(host, doom):
    stream, y = host.stream(), np.zeros(1, np.float32)
    doom(stream)
    stream.launch(saxpy(host), 1, np.ones(1, np.float32), y, **ONE)
    assert_fails(lambda: on_other_thread(stream.synchronize))
    assert_fails(stream.synchronize)
    stream.synchronize()


def test_uploading_numpy_memory_that_was_not_written_raises(host, doom):
    stream, y = host.stream(), np.zeros(1, np.float32)
    doom(stream)
    stream.launch(saxpy(host), 1, y, y, **ONE)
    eventually(stream.record().is_done)
    assert_fails(lambda: on_other_thread(lambda: host.array(y)))
    assert_fails(lambda: host.copy(y, host.empty(1, np.float32)))
    assert host.array(y).to_numpy() == 0


def test_a_thread_is_told_when_it_reads_what_came_of_skipped_work(host, doom):
    stream, kernel = host.stream(), saxpy(host)
    x, y, z = np.ones(1, np.float32), np.ones(1, np.float32), host.array([1], np.float32)
    doom(stream)
    stream.launch(kernel, 1, x, y, **ONE)
    assert_fails(lambda: on_other_thread(stream.synchronize))
    stream.launch(kernel, 1, y, z, **ONE)
    on_other_thread(stream.synchronize)
    assert_fails(z.to_numpy)


def test_the_owner_is_told_of_a_callbacks_exception_after_the_device_was(device):
    stream = device.stream()
    stream.callback(lambda: 1 / 0)
    for wait in (device.synchronize, stream.synchronize):
        with pytest.raises(anydsl.CallbackError) as caught:
            wait()
        assert isinstance(caught.value.__cause__, ZeroDivisionError)
        device.synchronize()
    stream.synchronize()
