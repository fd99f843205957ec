// A library for `anydsl_link`.
int from_library(void)
{
    return 40;
}

// The program `imports` has a function of this name too, and must get its own.
int answer(void)
{
    return -1;
}
