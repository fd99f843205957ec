# Describes the library to other builds: anydsl_runtime_config.h, the CMake package (of the build
# folder, of an install, and for a parent project), and the pkg-config file.
include(CMakePackageConfigHelpers)
set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(staged ${PROJECT_BINARY_DIR}/package-files)

# As in AnyDSL, TBB stands for `parallel` and task graphs, and LLVM for kernels in LLVM IR.
set(features TBB)
if(NOT CUDA_MISSING)
    list(APPEND features CUDA LLVM)
endif()
if(OPENCL_INCLUDE_DIR)
    list(APPEND features OPENCL LEVELZERO)
endif()
if(NOT HSA_MISSING)
    list(APPEND features HSA LLVM)
endif()
if(TARGET runtime_jit_artic)
    list(APPEND features JIT)
endif()
list(REMOVE_DUPLICATES features)

# With the headers in `include`, the build folder is a prefix for projects that search by hand.
function(write_headers)
    foreach(feature IN ITEMS CUDA OPENCL LEVELZERO HSA PAL TBB LLVM JIT)
        set(AnyDSL_runtime_HAS_${feature}_SUPPORT FALSE)
        if(feature IN_LIST features)
            set(AnyDSL_runtime_HAS_${feature}_SUPPORT TRUE)
        endif()
    endforeach()
    configure_file(${templates}/anydsl_runtime_config.h.in include/anydsl_runtime_config.h)
    file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} include/*)
    foreach(header IN LISTS headers)
        file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header}
            SYMBOLIC COPY_ON_ERROR)
    endforeach()
endfunction()
write_headers()

# As with AnyDSL's package, a toolchain that is named to this build is the default of its users.
set(toolchain_defaults "")
foreach(name IN ITEMS AnyDSL_runtime_PLATFORMS_DIR
        Artic_BIN Artic_DIR Impala_BIN Impala_DIR Thorin_DIR Clang_BIN Clang_DIR LLVM_DIR)
    if(is_top_level AND EXISTS "${${name}}")
        get_filename_component(path "${${name}}" ABSOLUTE)
        string(APPEND toolchain_defaults "_anydsl_default(${name} [[${path}]])\n")
    endif()
endforeach()

set(jit_toolchain ${JIT_Artic_BIN} ${JIT_Clang_BIN} ${JIT_AnyDSL_runtime_PLATFORMS_DIR})

# Writes the package into `folder`. The other arguments are CMake code, to be expanded on loading.
function(write_package folder include_dir bindings_dir modules_dir)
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
    FILES_MATCHING PATTERN *.cmake PATTERN *.h.in)

set(build_package ${PROJECT_BINARY_DIR}/share/anydsl/cmake)
write_package(${build_package} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/bindings
    ${templates})
export(EXPORT anydsl_runtime-exports FILE ${build_package}/anydsl_runtime-exports.cmake)

# A parent project gets the package's variables in all its folders, and its find_package finds us.
if(NOT is_top_level)
    include(${build_package}/anydsl_runtime-config.cmake)
    set_target_properties(anydsl_runtime_last PROPERTIES IMPORTED_GLOBAL TRUE)
    set(AnyDSL_runtime_DIR ${build_package})
    set(AnyDSL_runtime_FOUND TRUE)
    get_directory_property(variables VARIABLES)
    set(own "DIR|FOUND|VERSION|.*LIBRARIES|INCLUDE_DIRS?|BINDINGS_DIR|HAS_.*|TARGET_NAME|CUDA_CXX_.*")
    list(FILTER variables INCLUDE REGEX "^(AnyDSL_runtime_(${own})|Thorin_HAS_.*|OPT_FLAGS.*)$")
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
