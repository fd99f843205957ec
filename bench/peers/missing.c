#include "bench.h"
#include "peers/peers.h"

void peer_missing(const char *library)
{
    bench_skip("%s %s", library, WHY_MISSING);
}
