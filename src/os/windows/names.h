// What files and variables are called on Windows. posix/names.h explains them.
#pragma once

#define PATH_SEPARATORS "/\\"
#define PATH_LIST_SEPARATOR ";"
#define CACHE_HOME_VARIABLE "LOCALAPPDATA"
#define TEMPORARY_PLACES "%TMP% or %TEMP%"

#define MACHINE_ENDING "_windows"
#define TRIPLE_ENDING "-w64-windows-gnu"

#define PROGRAM_MAGIC "MZ"
#define PROGRAM_ENDING ".exe"
#define C_COMPILER "gcc"
#define CXX_COMPILER "g++"

#define LIBRARY_EXTENSION "dll"
#define LIBRARY_FILE(name) name ".dll"
#define LIBRARY_LINK_ENDING ".dll.a"
// A DLL tells the size of a variable only if that has a section of its own.
#define LIBRARY_OPTIONS "-fdata-sections -static-libgcc -Wl,--export-all-symbols"
#define LIBRARY_HIDDEN_VARIABLES                                                                   \
    "static or thread-local, or in a DLL that is stripped or was built without -fdata-sections,"
#define LIBRARY_NAMES_ITS_IMPORTS true
#define LIBRARY_PATH_VARIABLE "PATH"

#define HSA_ABSENCE "HSA has no driver for Windows"
#define OPENCL_LOADER_FILES "OpenCL.dll"
#define CUDA_DRIVER_FILE "nvcuda.dll"
#define CUDA_LIBRARY_FOLDERS "bin", "bin/x64", "nvvm/bin", "nvvm/bin/x64"
#define NVRTC_FILE(linux_version, windows_version) "nvrtc64_" windows_version "_0.dll"
#define NVRTC_BUILTINS_FILE "nvrtc-builtins64_%d%d.dll"
#define NVVM_FILE "nvvm64_40_0.dll"
