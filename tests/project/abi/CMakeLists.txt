set(strict -fsyntax-only -pedantic-errors -Wall -Wextra -Wconversion -Wundef -Werror
    -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/header.c)
add_runtime_test(abi_header_c11 LABELS abi
    COMMAND ${CMAKE_C_COMPILER} -std=c11 -Wstrict-prototypes ${strict})

find_program(ABI_CXX_COMPILER NAMES c++ g++ clang++)
if(ABI_CXX_COMPILER)
    add_runtime_test(abi_header_cxx11 LABELS abi
        COMMAND ${ABI_CXX_COMPILER} -x c++ -std=c++11 ${strict})
else()
    add_skipped_test(abi_header_cxx11 "there is no C++ compiler" LABELS abi)
endif()

# A sanitizer adds its own library, symbols and constructors.
if(NOT RUNTIME_SANITIZE)
    set(check ${CMAKE_CURRENT_SOURCE_DIR}/check-library)
    add_runtime_test(abi_exports LABELS abi COMMAND ${check} exports $<TARGET_FILE:runtime>
        ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/include/anydsl_runtime.h)
    # Loading libm would add a third to the time that the library takes to load.
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    set(unwanted "")
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_C_FLAGS_${type} MATCHES "-O[23]")
        set(unwanted libm)
    endif()
    add_runtime_test(abi_needs LABELS abi
        COMMAND ${check} needs $<TARGET_FILE:runtime> ${unwanted})
    add_runtime_test(abi_loading LABELS abi COMMAND ${check} loading $<TARGET_FILE:runtime>)
endif()

find_program(ABIDIFF abidiff)
set(no_baseline "")
if(NOT ABIDIFF)
    set(no_baseline "abidiff is not installed")
elseif(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU OR
       NOT CMAKE_BUILD_TYPE MATCHES "^(Debug|RelWithDebInfo)$" OR RUNTIME_SANITIZE)
    set(no_baseline "the baseline is of a plain gcc build for x86-64 with debug information")
endif()
if(no_baseline)
    add_skipped_test(abi_baseline "${no_baseline}" LABELS abi)
    return()
endif()

set(check ${CMAKE_CURRENT_SOURCE_DIR}/check-baseline)
add_custom_target(extend_abi)
foreach(library runtime runtime_jit_artic)
    set(files ${CMAKE_CURRENT_SOURCE_DIR}/lib${library}.abi $<TARGET_FILE:${library}>)
    add_runtime_test(abi_baseline.${library} LABELS abi COMMAND ${check} compare ${files})
    add_custom_command(TARGET extend_abi POST_BUILD COMMAND ${check} extend ${files} VERBATIM)
    add_dependencies(extend_abi ${library})
endforeach()
add_runtime_test(abi_baseline.notices LABELS abi
    COMMAND ${check} notices ${CMAKE_CURRENT_SOURCE_DIR}/libruntime.abi $<TARGET_FILE:runtime>)
