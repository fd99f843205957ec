// What happens when the process exits with work in flight.
#pragma once

struct platform;

/// Arranges for host work to finish, for devices to come to rest, and for the trace to be finished,
/// before drivers are torn down. Call it again whenever a driver may have registered destructors of
/// its own.
void shutdown_watch(void);

/// On the main thread, arranges for that to come before all exit handlers. Under no lock.
void shutdown_watch_thread(void);

/// Notes that the program has heard of a lost device, so that `exit` need not tell it.
void shutdown_note_loss_reported(void);

/// Once `exit` has begun, holds any other thread for so long that the process has usually ended.
void shutdown_pause(void);

/// These enclose work in which a vendor's compiler may run in this process. `exit` waits for such
/// work before it destroys the compiler, and both pause. Each does nothing for the host's platform.
void shutdown_enter_build(const struct platform *platform);
void shutdown_leave_build(const struct platform *platform);
