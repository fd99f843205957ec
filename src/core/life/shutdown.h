// What happens when the process exits with work in flight: host work finishes, devices come to
// rest, the trace is completed, and failures that nobody has heard of are printed.
#pragma once

/// Notes that the program has heard of a lost device, so that `exit` need not tell it.
void shutdown_note_loss_reported(void);
