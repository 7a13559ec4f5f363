/* This header finds out whether the cells of a controller's last game can serve its next one. Python has no fast way to
 * tell, so without the kernel, `View` in game/view.py always makes new cells. */

/* Tell whether each item of a list is of exactly this class, and only the list refers to it, even weakly. */
static PyObject *kernel_are_unshared(PyObject *module, PyObject *args) {
    PyObject *items;
    PyTypeObject *type;
    if (!PyArg_ParseTuple(args, "O!O!", &PyList_Type, &items, &PyType_Type, &type)) return NULL;
    for (Py_ssize_t at = 0; at < PyList_Size(items); at++) {
        PyObject *item = PyList_GetItem(items, at);
        if (Py_TYPE(item) != type || Py_REFCNT(item) != 1) Py_RETURN_FALSE;
        PyObject *weak_reference = PyObject_GenericGetAttr(item, WEAKREF);
        if (!weak_reference) return NULL;
        Py_DECREF(weak_reference);
        if (weak_reference != Py_None) Py_RETURN_FALSE;
    }
    Py_RETURN_TRUE;
}

/* Count an object that the garbage collector visits. Stop the visit at a dictionary, which may hide any attributes. */
static int count_referent(PyObject *referent, void *count) {
    ++*(int *)count;
    return PyDict_Check(referent);
}

/* Tell whether each item of a list is of exactly this class, and has this many attributes. The garbage collector visits
 * an object's class and the value of each attribute. Asking for `__dict__` instead would make the object's attributes
 * slower for good. */
static PyObject *kernel_have_attributes(PyObject *module, PyObject *args) {
    PyObject *items;
    PyTypeObject *type;
    int count;
    if (!PyArg_ParseTuple(args, "O!O!i", &PyList_Type, &items, &PyType_Type, &type, &count)) return NULL;
    traverseproc traverse = (traverseproc)PyType_GetSlot(type, Py_tp_traverse);
    for (Py_ssize_t at = 0; at < PyList_Size(items); at++) {
        PyObject *item = PyList_GetItem(items, at);
        int referents = 0;
        if (Py_TYPE(item) != type || !traverse) Py_RETURN_FALSE;
        if (traverse(item, count_referent, &referents) || referents != count + 1) Py_RETURN_FALSE;
    }
    Py_RETURN_TRUE;
}
