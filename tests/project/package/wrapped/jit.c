// Compiles its argument with the JIT.
#include <anydsl_jit.h>

#include <string.h>

int main(int argc, char **argv)
{
    return argc != 2 || anydsl_compile(argv[1], (uint32_t)strlen(argv[1]), 0) < 0;
}
