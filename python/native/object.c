#include "object.h"

enum { MAX_TYPES = 16 };

static struct {
    PyTypeObject *type;
    const PyMemberDef *members;
} types[MAX_TYPES];
static size_t type_count;

static const PyMemberDef *members_of(PyObject *self)
{
    size_t i = 0;
    while (i + 1 < type_count && !PyObject_TypeCheck(self, types[i].type))
        i++;
    return types[i].members;
}

static PyObject **field_of(PyObject *self, const PyMemberDef *member)
{
    return (PyObject **)((char *)self + member->offset);
}

static int traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    for (const PyMemberDef *member = members_of(self); member->name; member++)
        if (member->type == T_OBJECT)
            Py_VISIT(*field_of(self, member));
    return 0;
}

// There is no `tp_clear`, so that the fields stay valid. Each cycle has a list or a dict in it.
static void deallocate(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    for (const PyMemberDef *member = members_of(self); member->name; member++)
        if (member->type == T_OBJECT)
            set_reference(field_of(self, member), NULL);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

PyTypeObject *add_type(PyObject *module, const char *name, size_t size, PyMemberDef *members,
                       PyMethodDef *methods, initproc init)
{
    static PyMethodDef no_methods[] = {{0}};
    PyType_Slot slots[] = {
        {Py_tp_members, members},      {Py_tp_methods, methods ? methods : no_methods},
        {Py_tp_traverse, traverse},    {Py_tp_dealloc, deallocate},
        {init ? Py_tp_init : 0, init}, {0},
    };
    PyType_Spec spec = {name, (int)size, 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};
    if (type_count == MAX_TYPES)
        return (PyTypeObject *)PyErr_Format(PyExc_ImportError, "cannot be imported twice");
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(&spec);
    if (!type || PyModule_AddType(module, type) < 0)
        return NULL;
    types[type_count].type = type;
    types[type_count++].members = members;
    return type;
}
