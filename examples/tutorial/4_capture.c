// Stage 4: each step is a replay.
#include "capture.h"

int main(void)
{
    struct slab left = open_slab(find_device(0), 0, WIDTH / 2);
    struct slab right = open_slab(find_device(1), WIDTH / 2, WIDTH / 2);
    capture(&left);
    capture(&right);
    for (int t = 0; t < STEPS; t++) {
        replay(&left, t);
        replay(&right, t);
        exchange(&left, &right);
    }
    close_slab(&left);
    close_slab(&right);
    return check(STEPS);
}
