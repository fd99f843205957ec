find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)
if(NOT JANSSON_INCLUDE_DIR OR NOT JANSSON_LIBRARY)
    message(STATUS "The anydsl command is left out: it needs Jansson (on Debian: libjansson-dev)")
    return()
endif()

set(tuner
    buffer builder chooser compare data document evaluate finals fingerprint foreign model options
    parse probe process ranks record report resume runner search source space spec spec_arguments
    spelling store strategy tune value worker workers)
list(TRANSFORM tuner REPLACE ".+" "tune/\\0.c")
if(WIN32)
    set(own windows/child.c windows/main.c windows/output.c windows/program.c)
else()
    set(own posix/child.c posix/output.c posix/program.c)
endif()
# The fuzz targets link these too.
add_library(anydsl_subcommands STATIC
    bench.c cache.c command_line.c compile.c devices.c files.c info.c stitch.c support.c
    svg.c timeline.c timeline_draw.c trace.c ${own} ${tuner})
target_include_directories(anydsl_subcommands PUBLIC .)
target_include_directories(anydsl_subcommands SYSTEM PUBLIC ${JANSSON_INCLUDE_DIR})
target_compile_definitions(anydsl_subcommands PUBLIC RUNTIME_VERSION="${PROJECT_VERSION}")
target_compile_options(anydsl_subcommands PRIVATE -Wshadow -Wmissing-prototypes)
target_link_libraries(anydsl_subcommands PUBLIC runtime runtime_support ${JANSSON_LIBRARY} m)
add_executable(anydsl main.c)
target_link_libraries(anydsl PRIVATE anydsl_subcommands)
if(WIN32)
    target_compile_options(anydsl_subcommands PUBLIC
        "SHELL:-include windows/additions.h")
    target_link_options(anydsl PRIVATE -municode)
endif()
add_dependencies(anydsl runtime_jit_artic)
set_target_properties(anydsl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND OR WIN32)
    message(STATUS "Tuning under mpirun is left out: it needs MPI (on Debian: libmpich-dev)")
    return()
endif()

# The command looks for it beside the library.
add_library(anydsl-mpi MODULE tune/mpi_module.c)
target_include_directories(anydsl-mpi PRIVATE .)
target_link_libraries(anydsl-mpi PRIVATE MPI::MPI_C)
set_target_properties(anydsl-mpi PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(anydsl anydsl-mpi)
