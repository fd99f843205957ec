// A DLL cannot leave these to the program, as toolchain.c does elsewhere.
const char *anydsl_jit_artic, *anydsl_jit_clang, *anydsl_jit_platforms_dir;
