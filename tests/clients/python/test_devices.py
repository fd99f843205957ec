import copy
import ctypes
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import anydsl_runtime as anydsl


def test_a_device_is_a_value(device):
    again = anydsl.Device(device.platform, device.index)
    assert {device, again, pickle.loads(pickle.dumps(device))} == {device}
    assert device in anydsl.devices(device.platform)
    assert device.name and device.device is device
    assert device.threads >= device.nodes > 0
    assert device.supports("event") and not device.supports("wings")


def test_devices_that_do_not_exist():
    with pytest.raises(anydsl.NoDeviceError, match="no host device 1"):
        anydsl.Device("host", 1)
    with pytest.raises(anydsl.InvalidArgumentError, match="'gpu'"):
        anydsl.devices("gpu")
    with pytest.raises(anydsl.InvalidArgumentError, match="-1"):
        anydsl.Device("host", -1)


def test_handles_cannot_be_copied(host):
    for handle in (host.stream(), host.record()):
        for clone in (copy.copy, copy.deepcopy, pickle.dumps):
            with pytest.raises(TypeError, match="cannot copy"):
                clone(handle)
    with pytest.raises(TypeError, match="cannot copy or pickle"):
        pickle.dumps(host.empty(1, np.int8))


def test_running_out_of_memory(device):
    with pytest.raises(MemoryError, match=str(2**60)) as caught:
        device.empty(2**60, np.int8)
    assert isinstance(caught.value, anydsl.OutOfMemoryError)


def test_each_thread_gets_its_own_errors(host):
    barrier = threading.Barrier(4)

    def fail(number):
        barrier.wait()
        for _ in range(50):
            with pytest.raises(anydsl.OutOfMemoryError, match=str(2**60 + number)):
                host.empty(2**60 + number, np.int8)
            host.empty(8, np.int8)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fail, range(4)))


def test_the_programs_error_handler_gets_its_own_errors_only(host):
    library = ctypes.CDLL(str(Path(anydsl.__file__).with_name("libruntime.so")))
    messages = []
    handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)(
        lambda status, message, user: messages.append(message)
    )
    library.anydsl_set_error_handler(handler, None)
    try:
        with pytest.raises(anydsl.OutOfMemoryError):
            host.empty(2**60, np.int8)
        library.anydsl_synchronize(-1)
    finally:
        library.anydsl_set_error_handler(None, None)
    assert [message.split(b":")[0] for message in messages] == [b"anydsl_synchronize"]
