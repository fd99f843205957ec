target_sources(runtime_objects PRIVATE report.c)
