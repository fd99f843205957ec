# One step of anydsl_runtime_wrap, run by the build. _anydsl_add_step describes its variables.
cmake_minimum_required(VERSION 3.20)

get_filename_component(folder "${output}" DIRECTORY)
file(MAKE_DIRECTORY "${folder}")
execute_process(COMMAND ${command} RESULT_VARIABLE result)
list(GET command 0 program)
if(NOT result EQUAL 0)
    file(REMOVE "${output}")
    message(FATAL_ERROR "${program} failed (${result}).\n${advice}")
elseif(NOT EXISTS "${output}")
    message(FATAL_ERROR "${program} did not write ${output}.")
endif()

# A program hides a value from the compiler's optimizer by passing it through an imported function
# magic_*_id. Nothing defines these, so they become the identity here.
set(magic "magic_[A-Za-z0-9_]*_id")

function(rewrite path pattern replacement)
    if(EXISTS "${path}")
        file(READ "${path}" text)
        string(FIND "${text}" magic_ place)
        if(place GREATER_EQUAL 0)
            string(REGEX REPLACE "${pattern}" "${replacement}" text "${text}")
            file(WRITE "${path}" "${text}")
        endif()
    endif()
endfunction()

if(NOT patch STREQUAL "")
    foreach(extension IN ITEMS ll nvvm amdgpu)
        rewrite("${patch}.${extension}" "\ndeclare ([^\n@]+@${magic})\\(([^\n]+)\\)[^\n)]*"
            "\ndefine internal \\1(\\2 %value) {\n  ret \\2 %value\n}")
    endforeach()
    foreach(extension IN ITEMS c cl cu)
        rewrite("${patch}.${extension}" "= ${magic}\\(" "= (")
    endforeach()
endif()
