target_sources(runtime_objects PRIVATE report.c threads.c)
target_sources(runtime_objects PRIVATE classify.c print.c random.c time.c)
target_sources(runtime_objects PRIVATE artifacts.c devices.c events.c kernels.c memory.c streams.c)
target_sources(runtime_objects PRIVATE contexts.c)
