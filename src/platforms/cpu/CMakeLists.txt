target_sources(runtime_objects PRIVATE compile.c device.c launch.c memory.c module.c platform.c)
