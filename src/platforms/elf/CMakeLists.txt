target_sources(runtime_objects PRIVATE image.c state.c)
