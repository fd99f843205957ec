if(HSA_MISSING)
    return()
endif()
target_compile_definitions(runtime_objects PRIVATE HAVE_HSA)
target_include_directories(runtime_objects SYSTEM PUBLIC ${HSA_INCLUDE_DIR})
target_sources(runtime_objects PRIVATE
    code_object.c compile.c copier.c copy.c device.c driver.c elf_file.c kernarg.c launch.c memory.c
    module.c msgpack.c platform.c queue.c ring.c signal.c toolchain.c)
