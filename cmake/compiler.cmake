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
