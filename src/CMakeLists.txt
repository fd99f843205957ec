# add_sources(TARGET FOLDER...)
function(add_sources target)
    list(TRANSFORM ARGN APPEND /*.c)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    list(FILTER sources EXCLUDE REGEX "/tvm_companion\\.c$")
    if(WIN32) # These load ELF files. formats/dll takes their place.
        list(FILTER sources EXCLUDE REGEX "/formats/(shared_library|thread_locals|elf_origin)\\.c$")
    endif()
    target_sources(${target} PRIVATE ${sources})
endfunction()

# Inlining across files makes the accessors of opaque structs free. Only libruntime.so is linked so;
# the objects keep their machine code for all else.
set(RUNTIME_LTO OFF CACHE INTERNAL "")
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 11
        AND NOT RUNTIME_SANITIZE AND NOT WIN32)
    set(RUNTIME_LTO ON CACHE INTERNAL "")
endif()

# initial-exec makes a thread-local access one load. glibc can still open such a library with dlopen
# while they stay small, about 100 bytes in all. musl cannot.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdlib.h RUNTIME_HAS_GLIBC)

# add_part(NAME STATIC|OBJECT FOLDER...)
function(add_part name kind)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    add_library(${name} ${kind})
    list(TRANSFORM ARGN PREPEND ${here}/)
    add_sources(${name} ${ARGN})
    set_target_properties(${name} PROPERTIES
        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    target_include_directories(${name} PUBLIC ${here} ${PROJECT_SOURCE_DIR}/include)
    # Without errno, sqrt is one instruction and needs no libm.
    target_compile_options(${name} PRIVATE -Wshadow -Wconversion -Wmissing-prototypes
        -fno-math-errno $<$<BOOL:${RUNTIME_HAS_GLIBC}>:-ftls-model=initial-exec>)
    # A switch that lacks a kind of command would silently skip it.
    target_compile_options(${name} PRIVATE -Werror=switch)
    if(RUNTIME_LTO)
        target_compile_options(${name} PRIVATE -flto=auto -ffat-lto-objects)
        target_link_options(${name} INTERFACE
            $<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,runtime>,-flto=auto,-fno-lto>)
    endif()
    target_link_libraries(${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
endfunction()

# The floors that know no device. The JIT, the command and the simulators link them too.
if(WIN32)
    set(SUPPORT_FOLDERS os os/windows base formats formats/dll CACHE INTERNAL "")
else()
    set(SUPPORT_FOLDERS os os/posix base formats CACHE INTERNAL "")
endif()
add_part(runtime_support STATIC ${SUPPORT_FOLDERS})
if(WIN32)
    target_compile_options(runtime_support PUBLIC "SHELL:-include os/windows/additions.h")
    target_link_libraries(runtime_support PUBLIC synchronization ntdll)
endif()

# Unit tests link these objects directly, to reach what the library hides.
add_part(runtime_objects OBJECT sched)
target_link_libraries(runtime_objects PUBLIC runtime_support)
target_compile_definitions(runtime_objects PRIVATE RUNTIME_VERSION="${PROJECT_VERSION}")
# This saves a jump on each call into libc, but binds its symbols at load time. So it is only for
# the paths that count nanoseconds.
set_source_files_properties(api/events.c core/work/launch.c PROPERTIES COMPILE_OPTIONS -fno-plt)
add_sources(runtime_objects platforms platforms/llvm platforms/cpu)
add_subdirectory(platforms/cuda)
add_subdirectory(platforms/opencl)
add_subdirectory(platforms/hsa)
add_sources(runtime_objects core/* features/* api)

add_library(runtime SHARED)
target_link_libraries(runtime PRIVATE runtime_objects)
if(NOT WIN32) # A DLL cannot take symbols from whatever is loaded.
    add_subdirectory(features/tvm)
    add_dependencies(runtime runtime_tvm)
endif()
target_include_directories(runtime PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
export_api(runtime)
# Loading libm takes as long as loading zlib, and an optimized build for x86-64 calls none of it.
target_link_options(runtime PRIVATE LINKER:--as-needed)
