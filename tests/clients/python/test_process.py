"""Ctrl-C, exit and fork, each in a process of its own."""

import signal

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


@pytest.mark.usefixtures("opencl")
def test_a_kernel_that_was_brief_before_still_yields_to_threads_and_ctrl_c():
    assert run_script("""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        gpu = anydsl.Device("opencl")
        spin = anydsl.Kernel.from_source("kernel void k(global volatile int *f) { while (*f); }", "k")
        flag = gpu.zeros(1, np.int32, memory="unified")
        view = np.asarray(flag)
        for view[0] in (0, 0, 0, 1):
            gpu.launch(spin, flag, grid=1)
            if view[0]:
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                gpu.synchronize()
            except KeyboardInterrupt:
                print("interrupted")
        view[0] = 0
        print(flag.to_numpy())
    """) == ("interrupted\n[0]\n", "")


def test_exit_finishes_host_work_before_any_handler_runs(tmp_path):
    path = tmp_path / "out"
    output, errors = run_script(
        f"""
        import atexit
        slow = support.host_kernel("usleep(200000); ++**(char **)args[0]; return 0;")
        host, out = anydsl.Device(), np.memmap({str(path)!r}, np.int8, "w+", shape=1)
        atexit.register(lambda: print(out[0]))
        host.launch(slow, out, grid=1, block=1)
        host.stream().launch(slow, np.zeros(1, np.int8), grid=1, block=1)
        host.launch(slow, out, grid=1, block=1)
        """,
        before="import os; os.environ['ANYDSL_EXIT_TIMEOUT'] = '0'",
    )
    assert (output, errors, path.read_bytes()) == ("2\n", "", b"\2")


def test_exit_reports_a_failure_that_nobody_collected():
    launch = "anydsl.Device().launch(support.failing(), grid=1, block=1)"
    assert "nothing waited for it: kernel 'work'" in run_script(launch)[1]
    collect = "\ntry: anydsl.Device().synchronize()\nexcept anydsl.KernelError: print('told')"
    assert run_script(launch + collect) == ("told\n", "")


def test_exit_finishes_what_a_thread_queues_late():
    assert run_script("""
        import atexit
        host, alive = anydsl.Device(), [True]
        atexit.register(alive.clear)

        def late():
            threading.main_thread().join()
            host.callback(lambda: time.sleep(0.1) or print(alive))

        threading.Thread(target=late).start()
    """) == ("[True]\n", "")


def test_a_process_of_multiprocessing_finishes_its_work_and_reports_a_failure():
    output, errors = run_script("""
        import multiprocessing

        def work():
            anydsl.Device().launch(support.failing(), grid=1, block=1)
            anydsl.Device().callback(lambda: time.sleep(0.1) or print("done"))

        multiprocessing.get_context("fork").Process(target=work).start()
    """)
    assert output == "done\n" and "nothing waited" in errors and "'work'" in errors


def test_ctrl_c_ends_the_process_while_a_kernel_writes_to_an_array():
    _, errors = run_script(
        """
        endless = support.host_kernel(
            "for (volatile char *p = *(char **)args[0];;) for (int i = 0; i < 1 << 22; i++) p[i]++;"
        )
        host, array = anydsl.Device(), np.zeros(1 << 22, np.int8)
        host.launch(endless, array, grid=1, block=1)
        threading.Thread(target=host.synchronize, daemon=True).start()
        support.eventually(array.any)
        raise KeyboardInterrupt
        """,
        status=-signal.SIGINT,
    )
    assert errors.endswith("KeyboardInterrupt\n")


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


def test_exit_gives_up_on_a_stuck_callback_and_says_so():
    output, errors = run_script(
        """
        host, started = anydsl.Device(), threading.Event()
        host.callback(lambda: started.set() or threading.Event().wait())
        host.callback(lambda: print("too late"))
        started.wait()
        """,
        before="import os; os.environ['ANYDSL_EXIT_TIMEOUT'] = '0'",
    )
    assert output == "" and "2 unfinished callbacks" in errors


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
        finished = host.array([1], np.float32)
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
            fresh = host.array([0], np.float32)
            host.launch(kernel, 2, finished, fresh, grid=1, block=1)
            print(finished.to_numpy(), fresh.to_numpy())
            for use in (
                ours.to_numpy,
                ours.to_numpy,
                lambda: host.launch(kernel, 1, x, ours, grid=1, block=1),
                host.synchronize,
            ):
                try:
                    use()
                except anydsl.CancelledError:
                    print("cancelled")
            host.synchronize()
            host.copy(finished, ours)
            host.launch(kernel, 10, x, ours, grid=1, block=1)
            del x
            support.eventually(lambda: alive() is None)
            host.callback(lambda: print("child", ours.to_numpy()))
            sys.exit()
        assert os.wait()[1] == 0
        gate.set()
        host.synchronize()
        print(ours.to_numpy(), theirs.to_numpy())
    """) == ("refused\n" * 4 + "[1.] [2.]\n" + "cancelled\n" * 4 + "child [11.]\nparent\n[2.] [2]\n", "")
