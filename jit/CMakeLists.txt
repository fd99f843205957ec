# The JIT reaches the runtime through its public API. The fault tests link these objects too.
add_library(jit_objects OBJECT
    api.c build.c compile.c cxx_names.c image.c ir.c library.c program.c saved.c targets.c
    toolchain.c)
set_target_properties(jit_objects PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

set(bindings ${PROJECT_SOURCE_DIR}/bindings/artic/anydsl.art)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${bindings})
file(READ ${bindings} bindings_bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bindings_bytes ${bindings_bytes})
foreach(name IN ITEMS Artic_BIN Clang_BIN AnyDSL_runtime_PLATFORMS_DIR)
    set(${name}_literal NULL)
    if(JIT_${name})
        string(REGEX REPLACE "[\\\"]" "\\\\\\0" path "${JIT_${name}}")
        set(${name}_literal "\"${path}\"")
    endif()
endforeach()
configure_file(configured.h.in configured.h @ONLY)

target_include_directories(jit_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(jit_objects PRIVATE -Wshadow -Wconversion -Wmissing-prototypes)
target_link_libraries(jit_objects PUBLIC runtime_support)

add_library(runtime_jit_artic SHARED)
target_link_libraries(runtime_jit_artic PUBLIC runtime PRIVATE jit_objects)
if(WIN32)
    target_sources(runtime_jit_artic PRIVATE no_defaults.c)
endif()
export_api(runtime_jit_artic)
