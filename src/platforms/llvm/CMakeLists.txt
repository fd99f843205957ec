target_sources(runtime_objects PRIVATE clang.c ir.c)
