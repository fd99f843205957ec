# Builds the runtime inside a C++ project: from the git repository URL, or else from CHECKOUT.
cmake_minimum_required(VERSION 3.20)
project(Parent CXX)

# Preferences that must not break the runtime.
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_NONE_POSTFIX -none)
set(BUILD_SHARED_LIBS OFF)

function(describe_settings out)
    foreach(property IN ITEMS COMPILE_OPTIONS COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_OPTIONS)
        get_directory_property(value ${property})
        list(APPEND settings "${value}")
    endforeach()
    foreach(name IN ITEMS BUILD_TYPE C_STANDARD C_FLAGS CXX_FLAGS EXPORT_COMPILE_COMMANDS)
        list(APPEND settings "${CMAKE_${name}}")
    endforeach()
    set(${out} "${settings}" PARENT_SCOPE)
endfunction()

enable_testing()
describe_settings(before)
if(URL)
    include(FetchContent)
    FetchContent_Declare(AnyDSL_runtime GIT_REPOSITORY "${URL}" GIT_TAG main)
    FetchContent_MakeAvailable(AnyDSL_runtime)
else()
    add_subdirectory("${CHECKOUT}" runtime)
endif()
describe_settings(after)
if(NOT before STREQUAL after)
    message(FATAL_ERROR "The runtime changed this project's settings from ${before} to ${after}")
endif()

if(NOT COMMAND anydsl_runtime_wrap OR NOT TARGET "${AnyDSL_runtime_LIBRARIES}"
        OR NOT AnyDSL_runtime_INCLUDE_DIRS OR NOT DEFINED AnyDSL_runtime_HAS_JIT_SUPPORT
        OR NOT AnyDSL_runtime_VERSION STREQUAL VERSION)
    message(FATAL_ERROR "The parent lacks what find_package defines")
endif()

# A project that asks for the package gets the runtime of this build.
add_subdirectory(consumer)
