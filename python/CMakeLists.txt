# The native part of the Python package, which loads the libraries from its own folder.
if(SKBUILD)
    set(required REQUIRED)
endif()
find_package(Python 3.10 ${required} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(python_native MODULE ${sources})
set_target_properties(python_native PROPERTIES
    PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so C_VISIBILITY_PRESET hidden)
target_include_directories(python_native PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(python_native PRIVATE Python::Module ${CMAKE_DL_LIBS})

set(libraries runtime runtime_tvm python_native)
if(TARGET anydsl)
    list(APPEND libraries anydsl)
endif()
add_custom_target(python_libraries)
add_dependencies(python_libraries ${libraries})

if(SKBUILD)
    set_target_properties(${libraries} PROPERTIES INSTALL_RPATH $ORIGIN)
    install(TARGETS ${libraries} DESTINATION anydsl_runtime COMPONENT python)
    return()
endif()

# The same layout as links, so that PYTHONPATH=BUILD/python gives the package of this build.
set(package ${CMAKE_CURRENT_BINARY_DIR}/anydsl_runtime)
set_target_properties(python_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS anydsl_runtime/*.py anydsl_runtime/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files ITEMS ${PROJECT_BINARY_DIR}/bin/anydsl
        ${PROJECT_BINARY_DIR}/lib/libruntime.so ${PROJECT_BINARY_DIR}/lib/libruntime_tvm.so)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
