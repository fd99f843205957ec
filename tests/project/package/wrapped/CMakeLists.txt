# Builds `program` from the arguments of anydsl_runtime_wrap in WRAP.
cmake_minimum_required(VERSION 3.13)
project(Wrapped ${LANGUAGE})

find_package(AnyDSL_runtime REQUIRED)

list(APPEND OPT_FLAGS ${MORE_OPT_FLAGS})
set(sources earlier)
anydsl_runtime_wrap(sources ${WRAP})
list(POP_FRONT sources first)
if(NOT first STREQUAL "earlier")
    message(FATAL_ERROR "anydsl_runtime_wrap did not append to its variable")
endif()

add_custom_target(header ALL DEPENDS ${HEADER})
add_executable(program ${sources})
target_link_libraries(program ${AnyDSL_runtime_LIBRARIES} m)

add_executable(jit EXCLUDE_FROM_ALL jit.c)
target_link_libraries(jit ${AnyDSL_runtime_ARTIC_JIT_LIBRARIES})
