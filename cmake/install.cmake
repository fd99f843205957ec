# What `cmake --install` puts where. Installed files find each other by relative paths only.
#
# Components: `libraries` is all that a program needs to run, `command` is `anydsl`, `development`
# is all that a program needs to be built, and `documentation` is the manual and the licences.
include(GNUInstallDirs)
set(RUNTIME_DATA_DIR ${CMAKE_INSTALL_DATADIR}/anydsl)

set(public_libraries runtime)
if(TARGET runtime_jit_artic)
    list(APPEND public_libraries runtime_jit_artic)
    set_target_properties(runtime_jit_artic PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
foreach(library IN LISTS public_libraries)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
install(TARGETS ${public_libraries} EXPORT anydsl_runtime-exports
    RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT libraries
    ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT development
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT libraries)
if(TARGET runtime_tvm)
    install(TARGETS runtime_tvm LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT libraries)
endif()

if(TARGET anydsl)
    file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(anydsl PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
    install(TARGETS anydsl RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT command)
endif()
if(TARGET anydsl-mpi)
    # MPI is often outside the loader's own folders.
    set_target_properties(anydsl-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS anydsl-mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT command)
endif()

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT development)
install(FILES ${PROJECT_BINARY_DIR}/include/anydsl_runtime_config.h
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT development)
install(DIRECTORY bindings DESTINATION ${RUNTIME_DATA_DIR} COMPONENT development)

set(manual ${CMAKE_INSTALL_DATAROOTDIR}/doc/anydsl-runtime)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE NOTICE
    DESTINATION ${manual} COMPONENT documentation)
install(FILES LICENSE RENAME copyright DESTINATION ${manual} COMPONENT documentation) # For Debian.
install(DIRECTORY docs examples DESTINATION ${manual} COMPONENT documentation
    PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
