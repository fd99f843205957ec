target_sources(runtime_objects PRIVATE
    compile.c device.c elf.c launch.c memory.c module.c origin.c platform.c prelude.c report.c
    stages.c target.c)
