// What happens when the process exits with work in flight.
#pragma once

/// Arranges for devices to come to rest, and for the trace to be finished, before drivers are torn
/// down. Call it again whenever a driver may have registered destructors of its own.
void shutdown_watch(void);
