// What happens when the process exits with work in flight.
#pragma once

struct platform;

/// Arranges for devices to come to rest, and for the trace to be finished, before drivers are torn
/// down. Call it again whenever a driver may have registered destructors of its own.
void shutdown_watch(void);

/// These enclose work in which a vendor's compiler may run in this process. `exit` waits for such
/// work before it destroys the compiler. Once it has begun, both make any other thread pause, for
/// long enough that the process has usually ended. Each does nothing for the host's platform.
void shutdown_enter_build(const struct platform *platform);
void shutdown_leave_build(const struct platform *platform);
