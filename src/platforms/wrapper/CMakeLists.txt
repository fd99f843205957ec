target_sources(runtime_objects PRIVATE flatten.c outline.c renaming.c stage_check.c stages.c)
