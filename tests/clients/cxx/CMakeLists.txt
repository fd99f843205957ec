include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    add_skipped_test(cxx "there is no C++ compiler" LABELS cxx)
    return()
endif()
enable_language(CXX)

add_test_program(test_cxx SOURCES types.cpp)
set_target_properties(test_cxx PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
add_runtime_test(cxx COMMAND test_cxx LABELS cxx)
add_test_program(test_cxx_modules SOURCES modules.cpp)
set_target_properties(test_cxx_modules PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
add_runtime_test(cxx_modules COMMAND test_cxx_modules LABELS cxx)

if(NOT RUNTIME_SANITIZE)
    add_runtime_test(cxx_inclusion LABELS cxx abi
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-inclusion ${CMAKE_CXX_COMPILER})
endif()
