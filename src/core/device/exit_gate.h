// Keeps other threads out of the drivers while `exit` destroys those.
//
// The exiting thread closes the gate and waits for the builds in progress. Other threads then pause
// at the gate, for so long that the process has usually ended.
#pragma once

#include <stdint.h>

struct platform;

/// Sets what runs at exit. life/shutdown.c does so when the library is loaded.
void exit_set_handler(void (*handler)(void));

/// Has the handler run before the destructors that are registered so far. Call it again whenever a
/// driver may have registered more.
void exit_watch(void);

/// On the main thread, has the handler run before all destructors. Call it under no lock.
void exit_watch_thread(void);

/// These enclose work in which a vendor's compiler may run in this process. Both may pause.
void exit_gate_enter(const struct platform *platform);
void exit_gate_leave(const struct platform *platform);

/// Pauses this thread while another has the gate closed.
void exit_gate_pause(void);

/// Closes the gate, and waits for the threads inside until `deadline_ns`.
void exit_gate_close(uint64_t deadline_ns);

/// Ends the pauses at that time, since an exit handler may be waiting for a paused thread.
void exit_gate_reopen_at(uint64_t time_ns);
