import ctypes
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import eventually, failing, saxpy, spinning

import anydsl_runtime as anydsl

ONE = {"grid": 1, "block": 1}


def test_events(device, gate):
    stream = device.stream()
    start = stream.record()
    stream.callback(gate.wait)
    with stream.record() as end:
        assert not end.is_done()
        for timeout in (0, 0.07):
            with pytest.raises(TimeoutError):
                end.wait(timeout)
        gate.set()
        assert end.ns_since(start) > 0 and end.is_done()
        with pytest.raises(anydsl.InvalidArgumentError, match="came after"):
            start.ns_since(end)
    for use in (end.wait, end.is_done, lambda: stream.record(end), lambda: stream.wait_for(end)):
        with pytest.raises(anydsl.InvalidHandleError):
            use()
    end.close()


def test_events_that_were_never_recorded(device):
    event = anydsl.Event(device)
    for use in (lambda: event.ns_since(device.record()), lambda: device.wait_for(event)):
        with pytest.raises(anydsl.InvalidArgumentError, match="never recorded"):
            use()
    for timeout in (-1, float("nan")):
        with pytest.raises(anydsl.InvalidArgumentError, match="timeout"):
            event.wait(timeout)


def test_timer(device, gate):
    x = device.array([1] * 64, np.float32)
    with device.timer() as timer:
        device.callback(gate.wait)
        device.launch(saxpy(device), 1, x, x, grid=64, block=64)
    assert not timer.end.is_done()
    gate.set()
    assert timer.elapsed_ns == timer.end.ns_since(timer.start) > 0


def test_a_stream_waits_for_another_device(device, host, gate):
    data, result = np.ones(1, np.float32), device.empty(1, np.float32)
    producer, consumer = host.stream(), device.stream()
    producer.callback(gate.wait)
    producer.launch(saxpy(host), 2, data, data, **ONE)
    consumer.wait_for(producer.record())
    consumer.copy(data, result)
    assert not consumer.record().is_done()
    gate.set()
    assert result.to_numpy() == 3


def test_a_closed_stream_finishes_and_takes_no_more(device, gate):
    calls = []
    stream = device.stream()
    stream.callback(gate.wait)
    stream.callback(lambda: calls.append(threading.current_thread()))
    stream.close()
    stream.close()
    with pytest.raises(anydsl.InvalidHandleError, match="closed"):
        stream.record()
    gate.set()
    stream.synchronize()
    assert len(calls) == 1 and calls[0] is not threading.current_thread()


def test_an_exception_leaves_a_streams_block_without_waiting(device, gate):
    with pytest.raises(KeyError), device.stream() as stream:
        stream.callback(gate.wait)
        raise KeyError


def test_a_wait_gives_up_the_gil(host):
    flags = np.zeros(2, np.int32)
    host.launch(spinning(), flags, **ONE)
    with ThreadPoolExecutor(1) as pool:
        waited = pool.submit(host.synchronize)
        eventually(lambda: flags[1] and waited.running())
        assert not waited.done()
        flags[0] = 1
        waited.result()


def test_only_instant_calls_hold_the_gil():
    functions = anydsl._library._functions
    holding = {name for name in functions if functions[name]._flags_ & ctypes._FUNCFLAG_PYTHONAPI}
    assert holding == {"catch_errors", "last_error"}


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("wait", ["stream", "device", "array", "event"])
def test_a_failure_is_raised_once_and_to_the_streams_owner(host, wait, closed):
    stream, array = host.stream(), host.array([1], np.float32)
    stream.launch(failing(), **ONE)
    stream.launch(saxpy(host), 1, array, array, **ONE)
    waits = {
        "stream": stream.synchronize,
        "device": host.synchronize,
        "array": array.to_numpy,
        "event": stream.record().wait,
    }
    if closed:
        stream.close()
    with pytest.raises(anydsl.KernelError, match="'work'.*7"):
        waits[wait]()
    host.synchronize()
    if wait == "device":
        with pytest.raises(anydsl.KernelError, match="'work'.*7"):
            stream.synchronize()
    if not closed:
        stream.synchronize()
        stream.copy(np.ones(1, np.float32), array)
        stream.launch(saxpy(host), 1, array, array, **ONE)
        assert array.to_numpy() == 2


def test_a_callbacks_exception_goes_to_the_next_wait_that_covers_it(device):
    stream = device.stream()
    before = stream.record()
    stream.callback(lambda: 1 / 0)
    after = stream.record()
    eventually(after.is_done)
    before.wait()
    with pytest.raises(anydsl.CallbackError) as caught:
        after.wait()
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    stream.synchronize()

    stream.callback([].pop)
    del stream, before, after
    with pytest.raises(anydsl.CallbackError, match="IndexError"):
        device.synchronize()
    device.synchronize()


def test_a_callback_can_read_and_queue_but_not_wait_for_itself(device):
    array, seen = device.array([1], np.float32), []
    stream = device.stream()
    stream.launch(saxpy(device), 1, array, array, **ONE)
    stream.callback(lambda: seen.append(array.to_numpy()[0]))
    stream.callback(lambda: stream.callback(lambda: seen.append("nested")))
    eventually(lambda: seen == [2, "nested"])
    for wait in (stream.synchronize, device.synchronize):
        stream.callback(wait)
        with pytest.raises(anydsl.CallbackError, match="deadlock"):
            stream.synchronize()


def test_threads_share_a_stream(host):
    stream, total = host.stream(), np.zeros(1, np.float32)

    def work(number):
        for i in range(200):
            stream.launch(saxpy(host), 1, np.ones(1, np.float32), total, **ONE)
            if i % 50 == number:
                stream.synchronize()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    stream.synchronize()
    assert total == 800
