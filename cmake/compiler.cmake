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
# Valgrind before 3.20 gives up on the DWARF 5 that clang writes.
add_compile_options($<$<COMPILE_LANG_AND_ID:C,Clang>:-fdebug-default-version=4>)
if(RUNTIME_WERROR)
    add_compile_options(-Werror)
endif()
if(RUNTIME_SANITIZE)
    add_compile_options(
        -fsanitize=${RUNTIME_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${RUNTIME_SANITIZE})
endif()
