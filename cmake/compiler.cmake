# The language, warnings and sanitizers of everything built here.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
if(is_top_level)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
# The libraries open each other by file name and by symbol, whatever a parent project prefers.
string(TOUPPER "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" configurations)
foreach(configuration IN LISTS configurations)
    set(CMAKE_${configuration}_POSTFIX "")
endforeach()
set(CMAKE_C_VISIBILITY_PRESET default)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra)
# Old compilers give these for {0}, for designated initializers and for what cannot be negative.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
    add_compile_options(-Wno-missing-field-initializers -Wno-sign-conversion)
elseif(CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 10)
    add_compile_options(-Wno-missing-braces -Wno-missing-field-initializers)
endif()
# Valgrind before 3.20 gives up on the DWARF 5 that clang writes since 14.
if(CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
    add_compile_options($<$<COMPILE_LANG_AND_ID:C,Clang>:-fdebug-default-version=4>)
endif()
if(RUNTIME_WERROR)
    add_compile_options(-Werror)
endif()
if(RUNTIME_SANITIZE)
    add_compile_options(
        -fsanitize=${RUNTIME_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${RUNTIME_SANITIZE})
endif()
if(WIN32)
    if(NOT MINGW OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
        message(FATAL_ERROR "For Windows, build with MinGW-w64 for x86-64. MSVC can use the result.")
    endif()
    # GCC would check formats against Microsoft's printf, and not MinGW's, which is the one in use.
    # It has no use for visibility here, and MinGW's isnan looks like a conversion to it.
    add_compile_options(-Wno-format -Wno-attributes -Wno-float-conversion)
    add_link_options(-static)
endif()

# export_api(TARGET)
# Has a shared library export what exports.map names. It is never unloaded, since its threads and
# handlers outlive that. os/windows/thread.c sees to this for a DLL.
function(export_api target)
    set(map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${map})
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${map}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    if(WIN32)
        # MinGW and MSVC both find NAME.lib.
        set_target_properties(${target} PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
        target_link_options(${target} PRIVATE LINKER:--export-all-symbols)
    else()
        target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    endif()
endfunction()
