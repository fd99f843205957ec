target_sources(runtime_objects PRIVATE
    compile.c device.c elf.c launch.c memory.c module.c platform.c stages.c target.c)
