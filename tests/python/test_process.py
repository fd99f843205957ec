"""Ctrl-C, exit and fork, each in a process of its own."""

import pytest
from support import run_script


def test_ctrl_c_interrupts_every_wait():
    output, errors = run_script("""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        host, flags = anydsl.Device(), np.zeros(2, np.int32)
        array, stream, nothing = host.empty(1, int), host.stream(), support.host_kernel("return 0;")
        idle, event = host.stream(), anydsl.Event(host)
        idle.benchmark(nothing, grid=1, block=1, iterations=1)
        stream.launch(support.spinning(), flags, grid=1, block=1)
        stream.copy(np.array([5]), array)

        def interrupt(wait):
            try:
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
                wait()
            except KeyboardInterrupt:
                print("interrupted")

        interrupt(stream.synchronize)
        interrupt(host.synchronize)
        interrupt(array.to_numpy)
        interrupt(stream.record().wait)
        interrupt(event.wait)
        slow = support.host_kernel("usleep(10000); return 0;")
        interrupt(lambda: idle.benchmark(slow, grid=1, block=1, iterations=100_000))

        def fill():
            large = np.zeros((), [("bytes", np.int8, 2**16)])[()]
            while True:
                stream.launch(nothing, large, grid=1, block=1)

        interrupt(fill)
        interrupt(fill)
        flags[0] = 1
        print(array.to_numpy())
    """)
    assert (output, errors) == ("interrupted\n" * 8 + "[5]\n", "")


def test_exit_while_a_kernel_writes_to_an_array():
    assert run_script(
        """
        import sys
        endless = support.host_kernel(
            "for (volatile char *p = *(char **)args[0];;) for (int i = 0; i < 1 << 22; i++) p[i]++;"
        )
        host, array = anydsl.Device(), np.zeros(1 << 22, np.int8)
        host.launch(endless, array, grid=1, block=1)
        threading.Thread(target=host.synchronize, daemon=True).start()
        support.eventually(array.any)
        sys.exit(3)
        """,
        status=3,
    ) == ("", "")


def test_exit_runs_queued_callbacks_and_shows_their_failure(device):
    output, errors = run_script(f"""
        device = anydsl.Device({device.platform!r})
        x, stream = device.array([1], np.float32), device.stream()
        stream.callback(lambda: time.sleep(0.1))
        stream.launch(support.saxpy(device), 1, x, x, grid=1, block=1)
        stream.callback(lambda: print(x.to_numpy()))
        stream.callback(lambda: 1 / 0)
    """)
    assert output == "[2.]\n" and "ZeroDivisionError" in errors


def test_a_callback_that_is_due_after_the_interpreter_has_gone_is_dropped():
    # The C library's exit handler lets the first kernel end, and waits for the last to start.
    assert run_script("""
        anydsl._callbacks._EXIT_GRACE_S = anydsl._callbacks._ENTRY_GRACE_S = 0
        source = '''
            #include <stdlib.h>
            #include <unistd.h>
            static _Atomic int step;
            static void at_exit(void) { for (step = 1; step != 2;) usleep(100); }
            int prepare(void) { return atexit(at_exit); }
            int first(void) { while (step != 1) usleep(100); return 0; }
            int last(void) { write(1, "last", 4); step = 2; return 0; }'''
        prepare, first, last = (
            anydsl.Kernel.from_source(source, name, language="c")
            for name in ("prepare", "first", "last")
        )
        host = anydsl.Device()
        host.launch(prepare, grid=1, block=1)
        host.synchronize()
        host.launch(first, grid=1, block=1)
        host.callback(lambda: print("too late"))
        host.launch(last, grid=1, block=1)
        blocked = host.stream()
        blocked.callback(threading.Event().wait)
    """) == ("last", "")


def test_later_exit_handlers_can_still_work():
    assert run_script(
        """
        host, kernel = anydsl.Device(), support.saxpy(anydsl.Device())
        kept = host.array([1], np.float32)

        def last():
            with host.stream() as stream:
                stream.launch(kernel, 2, np.ones(1, np.float32), kept, grid=1, block=1)
            print(kept.to_numpy())
            try:
                host.callback(print)
            except anydsl.CancelledError:
                print("cancelled")
        """,
        before="import atexit; atexit.register(lambda: last())",
    ) == ("[3.]\ncancelled\n", "")


@pytest.mark.usefixtures("opencl")
def test_a_forked_child_has_the_host_and_none_of_the_parents_work():
    assert run_script("""
        import sys, warnings, weakref
        warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
        host, gpu, gate = anydsl.Device(), anydsl.Device("opencl"), threading.Event()
        kernel, theirs, ours = support.saxpy(host), gpu.array([1]), host.array([1], np.float32)
        stream, event = gpu.stream(), gpu.record()
        stream.copy(np.array([2]), theirs)
        host.callback(gate.wait)
        host.launch(kernel, 1, np.ones(1, np.float32), ours, grid=1, block=1)
        host.callback(lambda: print("parent"))
        if os.fork() == 0:
            for use in (theirs.to_numpy, stream.synchronize, event.wait, gpu.synchronize):
                try:
                    use()
                except anydsl.NoDeviceError:
                    print("refused")
            del theirs, stream, event, use
            x = np.ones(1, np.float32)
            alive = weakref.ref(x)
            host.launch(kernel, 10, x, ours, grid=1, block=1)
            del x
            support.eventually(lambda: alive() is None)
            host.callback(lambda: print("child", ours.to_numpy()))
            sys.exit()
        assert os.wait()[1] == 0
        gate.set()
        host.synchronize()
        print(ours.to_numpy(), theirs.to_numpy())
    """) == ("refused\n" * 4 + "child [11.]\nparent\n[2.] [2]\n", "")
