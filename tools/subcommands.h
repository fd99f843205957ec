// Each takes the words from its own name on, and gives the exit status.
#pragma once

int run_info(int argc, char **argv);
int run_bench(int argc, char **argv);
int run_compile(int argc, char **argv);
int run_cache(int argc, char **argv);
int run_trace(int argc, char **argv);
int run_tune(int argc, char **argv);
int run_tune_worker(int argc, char **argv);
