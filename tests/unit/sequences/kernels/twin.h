// Both twins include this, and each gives WEIGHT another value first.
#ifndef TWIN_H
#define TWIN_H
enum { BIAS = WEIGHT + 1 };
#endif
