#include "pack.h"

enum { AXES = 3, BYTES_PER_LOAD = 1024 };

struct function {
    PyObject ob_base;
    anydsl_function_t handle; // 0 for a launch by file and name.
    PyObject *file, *name;    // Bytes.
    PyObject *parameters;     // A tuple, or None before the first launch.
    PyObject *variables;      // The region of its module's, or None.
};

struct kernel {
    PyObject ob_base;
    PyObject *grid, *block, *shared_bytes; // NULL or None, unless it has its own.
    struct function *latest;               // For `device`.
    int device;
};

static PyTypeObject *function_type, *kernel_type;

static bool read_size(const char *what, PyObject *value, uint32_t *size)
{
    union number number = {0};
    const bool is_read = value && number_convert(what, value, ANYDSL_TYPE_UINT32, &number);
    *size = number.u32;
    return is_read;
}

static bool read_extent(const char *what, PyObject *extent, uint32_t sizes[AXES])
{
    sizes[1] = sizes[2] = 1;
    if (!PySequence_Check(extent))
        return read_size(what, extent, &sizes[0]);
    const Py_ssize_t count = PySequence_Size(extent);
    if (count < 0) {
        PyErr_Clear(); // An array without axes has no length.
        return read_size(what, extent, &sizes[0]);
    }
    if (count < 1 || count > AXES)
        return PyErr_Format(error_class(ANYDSL_INVALID_ARGUMENT),
                            "%s has %zd axes, but must have 1 to %d", what, count, AXES);
    bool is_read = true;
    for (Py_ssize_t i = 0; is_read && i < count; i++) {
        PyObject *item = PySequence_GetItem(extent, i);
        is_read = read_size(what, item, &sizes[i]);
        Py_XDECREF(item);
    }
    return is_read;
}

/// NULL if neither the call nor the kernel gives it.
static PyObject *given_or_own(PyObject *given, PyObject *own)
{
    return given != Py_None ? given : own != Py_None ? own : NULL;
}

/// `own` is the block that the kernel was built for. Zeros have the runtime choose.
static bool read_block(PyObject *given, PyObject *own, anydsl_launch_t *launch)
{
    uint32_t *block = launch->block;
    if (!given_or_own(given, own))
        return launch->next ||
               PyErr_Format(error_class(ANYDSL_INVALID_ARGUMENT),
                            "kernel '%s' has no module, so it needs a block", launch->name);
    if (!read_extent("the block", given_or_own(given, own), block))
        return false;
    if ((block[0] | block[1] | block[2]) == 0)
        return PyErr_Format(error_class(ANYDSL_INVALID_ARGUMENT),
                            "the block is empty; leave it out to have one chosen");
    if (given == Py_None || !own || own == Py_None)
        return true;
    uint32_t built[AXES];
    return read_extent("the kernel's block", own, built) &&
           (memcmp(block, built, sizeof built) == 0 ||
            PyErr_Format(error_class(ANYDSL_INVALID_ARGUMENT),
                         "the block is %R, but the kernel has its own: %R", given, own));
}

static bool read_shape(const struct request *request, anydsl_launch_t *launch)
{
    // Reading a number may run code that changes the kernel.
    const struct kernel *kernel = (struct kernel *)request->kernel;
    PyObject *grid = Py_XNewRef(given_or_own(request->grid, kernel->grid));
    PyObject *shared = Py_XNewRef(given_or_own(request->shared_bytes, kernel->shared_bytes));
    PyObject *own_block = Py_XNewRef(kernel->block);
    const bool is_read =
        (grid || PyErr_Format(PyExc_TypeError, "the launch needs a grid, as in grid=1024")) &&
        read_extent("the grid", grid, launch->grid) &&
        read_block(request->block, own_block, launch) &&
        (!shared || read_size("shared_bytes", shared, &launch->shared_bytes));
    Py_XDECREF(grid);
    Py_XDECREF(shared);
    Py_XDECREF(own_block);
    return is_read;
}

/// A new reference.
static struct function *find_function(PyObject *object, int device)
{
    if (!PyObject_TypeCheck(object, kernel_type))
        return (void *)PyErr_Format(PyExc_TypeError, "the kernel must be a Kernel, not %R",
                                    Py_TYPE(object));
    struct kernel *kernel = (struct kernel *)object;
    // Without a handle, the file that was missing may have appeared.
    if (kernel->latest && kernel->device == device && kernel->latest->handle)
        return (struct function *)Py_NewRef((PyObject *)kernel->latest);
    PyObject *function = PyObject_CallMethod(object, "_function", "i", device);
    if (function && !PyObject_TypeCheck(function, function_type)) {
        set_reference(&function, NULL);
        PyErr_BadArgument();
    }
    kernel->device = device;
    set_reference(&kernel->latest, function);
    return (struct function *)function;
}

/// A new reference to a tuple of `count`.
static PyObject *find_parameters(struct function *function, Py_ssize_t count)
{
    PyObject *known = function->parameters;
    if (known && PyTuple_Check(known) && PyTuple_Size(known) == count)
        return Py_NewRef(known);
    return PyObject_CallMethod((PyObject *)function, "parameters_for", "n", count);
}

static bool convert_arguments(struct packed *packed, struct stream *stream, PyObject *parameters,
                              const struct request *request)
{
    const size_t count = (size_t)request->count;
    struct place first = {packed->few.data, packed->few.sizes, packed->few.kinds};
    if (count > FEW_ARGUMENTS) {
        packed->arguments = PyMem_Calloc(count, sizeof packed->few / FEW_ARGUMENTS);
        if (!packed->arguments)
            return PyErr_NoMemory();
        first.data = (void **)(packed->arguments + count);
        first.size = (uint32_t *)(first.data + count);
        first.kind = (uint8_t *)(first.size + count);
    }
    anydsl_args_t *args = &packed->launch.args;
    *args = (anydsl_args_t){.data = first.data, .sizes = first.size, .kinds = first.kind};
    long long bytes = 0;
    for (size_t i = 0; i < count; i++) {
        PyObject *parameter = PyTuple_GetItem(parameters, (Py_ssize_t)i);
        const struct place place = {first.data + i, first.size + i, first.kind + i};
        packed->arguments[args->count++] = (struct argument){0};
        if (!parameter || !argument_convert(&packed->arguments[i], parameter, request->values[i],
                                            stream, place, &packed->keepalives))
            return false;
        bytes += *place.size;
    }
    packed->load = 1 + bytes / BYTES_PER_LOAD;
    return true;
}

bool pack(struct packed *packed, struct stream *stream, const struct request *request)
{
    anydsl_launch_t *launch = &packed->launch;
    *launch = (anydsl_launch_t){0};
    packed->arguments = packed->few.arguments;
    packed->keepalives = NULL;
    struct function *function = packed->function = find_function(request->kernel, stream->device);
    if (!function)
        return false;
    if (function->handle) {
        launch->next = &function->handle;
    } else {
        launch->file = PyBytes_AsString(function->file);
        launch->name = PyBytes_AsString(function->name);
    }
    PyObject *parameters = find_parameters(function, request->count);
    const bool are_converted = parameters && convert_arguments(packed, stream, parameters, request);
    Py_XDECREF(parameters);
    return are_converted && read_shape(request, launch);
}

void packed_release(struct packed *packed)
{
    for (uint32_t i = 0; i < packed->launch.args.count; i++)
        argument_release(&packed->arguments[i]);
    if (packed->arguments != packed->few.arguments)
        PyMem_Free(packed->arguments);
    set_reference(&packed->keepalives, NULL);
    set_reference(&packed->function, NULL);
}

bool packed_visit_uses(const struct packed *packed,
                       bool (*visit)(void *context, struct region *region, bool writes),
                       void *context)
{
    for (uint32_t i = 0; i < packed->launch.args.count; i++) {
        const struct argument *argument = &packed->arguments[i];
        if (argument->region && !visit(context, argument->region, argument->writes))
            return false;
    }
    PyObject *variables = packed->function->variables;
    return !PyObject_TypeCheck(variables, region_type) ||
           visit(context, (struct region *)variables, false);
}

static bool append_use(void *list, struct region *region, bool writes)
{
    PyObject *use = PyTuple_Pack(2, region, writes ? Py_True : Py_False);
    const bool is_appended = use && PyList_Append(list, use) == 0;
    Py_XDECREF(use);
    return is_appended;
}

PyObject *packed_list_uses(const struct packed *packed)
{
    PyObject *uses = PyList_New(0);
    if (uses && !packed_visit_uses(packed, append_use, uses))
        set_reference(&uses, NULL);
    return uses;
}

static int init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    struct function *function = (struct function *)self;
    unsigned long long handle = 0;
    PyObject *file = NULL;
    PyObject *name = NULL;
    PyObject *variables = NULL;
    if (!PyArg_ParseTuple(arguments, "KSSO", &handle, &file, &name, &variables))
        return -1;
    function->handle = handle;
    set_reference(&function->file, file);
    set_reference(&function->name, name);
    set_reference(&function->variables, variables);
    return 0;
}

bool add_kernels(PyObject *module)
{
    static PyMemberDef members[] = {
        MEMBER(function, file, T_OBJECT, READONLY),
        MEMBER(function, name, T_OBJECT, READONLY),
        MEMBER(function, parameters, T_OBJECT, 0),
        MEMBER(function, variables, T_OBJECT, READONLY),
        {0},
    };
    static PyMemberDef kernel_members[] = {
        MEMBER(kernel, grid, T_OBJECT, 0),
        MEMBER(kernel, block, T_OBJECT, 0),
        MEMBER(kernel, shared_bytes, T_OBJECT, 0),
        {"_latest", T_OBJECT, offsetof(struct kernel, latest), READONLY, NULL},
        {0},
    };
    return (function_type = add_type(module, "anydsl_runtime._native.Function",
                                     sizeof(struct function), members, NULL, init)) &&
           (kernel_type = add_type(module, "anydsl_runtime._native.Kernel", sizeof(struct kernel),
                                   kernel_members, NULL, NULL));
}
