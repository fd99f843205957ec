# Describes the library to other builds: anydsl_runtime_config.h, the CMake package (of the build
# folder, of an install, and for a parent project), and the pkg-config file.
include(CMakePackageConfigHelpers)
set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(staged ${PROJECT_BINARY_DIR}/package-files)

# As in AnyDSL, LLVM support means that kernels may be LLVM IR.
foreach(feature IN ITEMS CUDA OPENCL HSA LLVM JIT)
    set(AnyDSL_runtime_HAS_${feature}_SUPPORT FALSE)
endforeach()
if(NOT CUDA_MISSING)
    set(AnyDSL_runtime_HAS_CUDA_SUPPORT TRUE)
endif()
if(OPENCL_INCLUDE_DIR)
    set(AnyDSL_runtime_HAS_OPENCL_SUPPORT TRUE)
endif()
if(NOT HSA_MISSING)
    set(AnyDSL_runtime_HAS_HSA_SUPPORT TRUE)
endif()
if(NOT CUDA_MISSING OR NOT HSA_MISSING)
    set(AnyDSL_runtime_HAS_LLVM_SUPPORT TRUE)
endif()
if(TARGET runtime_jit_artic)
    set(AnyDSL_runtime_HAS_JIT_SUPPORT TRUE)
endif()
configure_file(${templates}/anydsl_runtime_config.h.in include/anydsl_runtime_config.h)

# As with AnyDSL's package, a toolchain that is named to this build is the default of its users.
set(toolchain_defaults "")
foreach(name IN ITEMS AnyDSL_runtime_PLATFORMS_DIR
        Artic_BIN Artic_DIR Impala_BIN Impala_DIR Clang_BIN Clang_DIR LLVM_DIR)
    if(is_top_level AND EXISTS "${${name}}")
        get_filename_component(path "${${name}}" ABSOLUTE)
        string(APPEND toolchain_defaults "_anydsl_default(${name} [[${path}]])\n")
    endif()
endforeach()

# Writes the package into `folder`. The other arguments are CMake code, to be expanded on loading.
function(write_package folder include_dirs bindings_dir modules_dir)
    configure_file(${templates}/anydsl_runtime-config.cmake.in
        ${folder}/anydsl_runtime-config.cmake @ONLY)
    write_basic_package_version_file(${folder}/anydsl_runtime-config-version.cmake
        COMPATIBILITY AnyNewerVersion)
endfunction()

# Installs the package in `destination`, from where it names all else by relative paths.
function(install_package destination)
    cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE here)
    file(RELATIVE_PATH headers ${here} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    file(RELATIVE_PATH data ${here} ${CMAKE_INSTALL_FULL_DATADIR})
    set(base "\${_anydsl_package_dir}")
    string(MAKE_C_IDENTIFIER ${destination} folder)
    write_package(${staged}/${folder}
        ${base}/${headers} ${base}/${data}/anydsl/bindings ${base}/${data}/anydsl/cmake)
    install(DIRECTORY ${staged}/${folder}/ DESTINATION ${destination} COMPONENT development)
    install(EXPORT anydsl_runtime-exports DESTINATION ${destination} COMPONENT development)
endfunction()

# AnyDSL's users name the first folder in AnyDSL_runtime_DIR. CMake searches a prefix for the second.
install_package(${RUNTIME_DATA_DIR}/cmake)
install_package(${CMAKE_INSTALL_LIBDIR}/cmake/AnyDSL_runtime)
install(DIRECTORY ${templates}/ DESTINATION ${RUNTIME_DATA_DIR}/cmake COMPONENT development
    FILES_MATCHING PATTERN *.cmake)

set(build_package ${PROJECT_BINARY_DIR}/share/anydsl/cmake)
write_package(${build_package} "${PROJECT_SOURCE_DIR}/include;${PROJECT_BINARY_DIR}/include"
    ${PROJECT_SOURCE_DIR}/bindings ${templates})
export(EXPORT anydsl_runtime-exports FILE ${build_package}/anydsl_runtime-exports.cmake)

# A parent project gets the package's variables in all its folders, and its find_package finds us.
if(NOT is_top_level)
    include(${build_package}/anydsl_runtime-config.cmake)
    set(AnyDSL_runtime_DIR ${build_package})
    set(AnyDSL_runtime_FOUND TRUE)
    get_directory_property(variables VARIABLES)
    list(FILTER variables INCLUDE REGEX
        "^AnyDSL_runtime_(DIR|FOUND|VERSION|.*LIBRARIES|INCLUDE_DIRS?|BINDINGS_DIR|HAS_.*)$")
    foreach(variable IN LISTS variables)
        set(${variable} "${${variable}}" CACHE INTERNAL "")
    endforeach()
endif()

file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX}/.)
string(REGEX REPLACE "/$" "" pc_prefix "${pc_prefix}")
file(RELATIVE_PATH pc_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${templates}/anydsl-runtime.pc.in ${staged}/anydsl-runtime.pc @ONLY)
install(FILES ${staged}/anydsl-runtime.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
