// What files and variables are called on Linux.
#pragma once

#define PATH_SEPARATORS "/" // Every system takes '/', and os/ gives no other.
#define PATH_LIST_SEPARATOR ":"
#define CACHE_HOME_VARIABLE "XDG_CACHE_HOME"
#define TEMPORARY_PLACES "$TMPDIR or /tmp"

#define MACHINE_ENDING ""                  // What follows the processor in `os_machine_name`.
#define TRIPLE_ENDING "-unknown-linux-gnu" // And in LLVM's name for this system.

#define PROGRAM_MAGIC "\177ELF" // The first bytes of a program that is no script.
#define PROGRAM_ENDING ""
#define C_COMPILER "cc"
#define CXX_COMPILER "c++"

#define LIBRARY_EXTENSION "so"
#define LIBRARY_FILE(name) "lib" name ".so"
#define LIBRARY_LINK_ENDING ".so" // Of what the linker takes for a shared library.
// Symbolic binding keeps a kernel's helpers from being displaced by the program's own functions.
#define LIBRARY_OPTIONS "-fPIC -fno-semantic-interposition -Wl,-Bsymbolic"
#define LIBRARY_HIDDEN_VARIABLES "static or thread-local"
#define LIBRARY_NAMES_ITS_IMPORTS                                                                  \
    false // Whether it must be linked with each library that it calls.
#define LIBRARY_PATH_VARIABLE "LD_LIBRARY_PATH"

#define HSA_ABSENCE NULL // Why no build for this system has the platform.
#define OPENCL_LOADER_FILES "libOpenCL.so.1", "libOpenCL.so"
#define CUDA_DRIVER_FILE "libcuda.so.1" // Without its version, it may be the toolkit's stub.
#define CUDA_LIBRARY_FOLDERS "lib64", "lib", "nvvm/lib64"
#define NVRTC_FILE(linux_version, windows_version) "libnvrtc.so." linux_version
#define NVRTC_BUILTINS_FILE "libnvrtc-builtins.so.%d.%d"
#define NVVM_FILE "libnvvm.so.4"
