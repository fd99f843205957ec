target_sources(runtime_objects PRIVATE artifact_compile.c artifact_store.c)
