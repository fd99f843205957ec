target_sources(runtime_objects PRIVATE flatten.c outline.c stages.c)
