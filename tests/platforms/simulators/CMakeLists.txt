# The simulated GPU drivers, each a folder here. cmake/simulators.cmake says what they need.
if(SIM_MISSING)
    message(STATUS "The simulated GPU drivers are left out: ${SIM_MISSING}")
    return()
endif()

# add_simulator_library(NAME SOURCES...)
# Like a vendor's driver, it is never built with sanitizers, which still see its locks and copies.
function(add_simulator_library name)
    add_library(${name} SHARED ${ARGN})
    set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET hidden)
    target_include_directories(${name} PUBLIC
        ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
    target_compile_options(${name} PRIVATE -fno-sanitize=all)
    target_link_options(${name} PRIVATE LINKER:-z,nodelete)
    target_link_libraries(${name} PRIVATE sim_support)
endfunction()

if(RUNTIME_SANITIZE)
    add_part(sim_support STATIC ${SUPPORT_FOLDERS})
    target_compile_options(sim_support PRIVATE -fno-sanitize=all)
else()
    add_library(sim_support ALIAS runtime_support)
endif()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(file IN LISTS folders)
    cmake_path(GET file PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
