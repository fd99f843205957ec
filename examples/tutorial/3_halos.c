// Stage 3: half of the plate on each of two devices.
#include "halos.h"

int main(void)
{
    struct slab left = open_slab(find_device(0), 0, WIDTH / 2);
    struct slab right = open_slab(find_device(1), WIDTH / 2, WIDTH / 2);
    for (int t = 0; t < STEPS; t++) {
        step(&left, t);
        step(&right, t);
        exchange(&left, &right);
    }
    close_slab(&left);
    close_slab(&right);
    return check(STEPS);
}
