// One stencil for every language. A code says what it does:
//     field[target][at + write offset] = 3 * field[source][at + read offset] + code
// Offsets wrap around. The including file defines FUNCTION and GLOBAL.
#pragma once

enum { SIZE_I = 8, SIZE_J = 4, SIZE_K = 4, FIELD_COUNT = 4 };

// A code is made of digits of two bits. An offset has three, each being one more than it means.
enum { DIGIT_ORDER, DIGIT_TARGET, DIGIT_SOURCE, DIGIT_READ, DIGIT_WRITE = DIGIT_READ + 3 };

#ifdef FUNCTION
FUNCTION unsigned digit(unsigned code, unsigned place)
{
    return code >> 2 * place & 3;
}

FUNCTION unsigned shifted(unsigned code, unsigned place, unsigned i, unsigned j, unsigned k)
{
    return (i + digit(code, place) - 1) % SIZE_I +
           (j + digit(code, place + 1) - 1) % SIZE_J * SIZE_I +
           (k + digit(code, place + 2) - 1) % SIZE_K * SIZE_I * SIZE_J;
}

FUNCTION void run_item(GLOBAL unsigned *a, GLOBAL unsigned *b, GLOBAL unsigned *c,
                       GLOBAL unsigned *d, unsigned code, unsigned i, unsigned j, unsigned k)
{
    const unsigned order = digit(code, DIGIT_ORDER);
    const unsigned target = digit(code, DIGIT_TARGET);
    const unsigned source = digit(code, DIGIT_SOURCE);
    GLOBAL unsigned *to = target == 0 ? a : target == 1 ? b : target == 2 ? c : d;
    GLOBAL unsigned *from = source == 0 ? a : source == 1 ? b : source == 2 ? c : d;
    for (unsigned step = 0; step < (order == 0 ? 1 : SIZE_K); step++) {
        const unsigned level = order == 0 ? k : order == 1 ? step : SIZE_K - 1 - step;
        to[shifted(code, DIGIT_WRITE, i, j, level)] =
            3 * from[shifted(code, DIGIT_READ, i, j, level)] + code;
    }
}
#endif
