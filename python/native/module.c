// The module `_native`: launches, waits and blocking copies, on Python's stable ABI.
#include "pack.h"
#include "queue.h"

// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier): Python fixes it.
PyMODINIT_FUNC PyInit__native(void)
{
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                                            .m_name = "anydsl_runtime._native", .m_size = -1,
                                            .m_methods = library_functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !(PyModule_AddFunctions(module, number_functions) == 0 && add_streams(module) &&
                    add_memory(module) && add_arrays(module) && add_parameters(module) &&
                    add_kernels(module) && add_queues(module)))
        set_reference(&module, NULL);
    return module;
}
