/* This header holds small helpers for reading and making Python objects. */

enum { MAX_SIDE = 1000 }; /* game/layout.py has the same limit. */

/* These are the names of attributes of `Grid` and `Cell` in game/view.py. They are made once, on import. */
static PyObject *CHANGED, *IDX, *HINT, *USE_FLAG, *IS_REVEALED;

/* Return what a function returns when it declines a question: None, or NULL if an exception has been raised. */
static PyObject *declined(void) { return PyErr_Occurred() ? NULL : Py_NewRef(Py_None); }

/* Tell whether a board can have this size, and raise ValueError if not. */
static int is_a_board(int rows, int cols) {
    if (rows >= 1 && cols >= 1 && rows <= MAX_SIDE && cols <= MAX_SIDE) return 1;
    PyErr_SetString(PyExc_ValueError, "no such board");
    return 0;
}

/* Return container[key], and release the caller's reference to the container. A NULL argument gives NULL. */
static PyObject *item_of(PyObject *container, PyObject *key) {
    PyObject *item = container && key ? PyObject_GetItem(container, key) : NULL;
    Py_XDECREF(container);
    return item;
}

/* Return the value of a Python int, and release the caller's reference to it. NULL gives -1. */
static long number_of(PyObject *object) {
    long number = object ? PyLong_AsLong(object) : -1;
    Py_XDECREF(object);
    return number;
}

/* Return a cell as the tuple (y, x). */
static PyObject *point_of(int cell, int cols) {
    PyObject *y = PyLong_FromLong(cell / cols), *x = PyLong_FromLong(cell % cols);
    PyObject *point = y && x ? PyTuple_Pack(2, y, x) : NULL;
    Py_XDECREF(y);
    Py_XDECREF(x);
    return point;
}

/* Copy a sequence of cells into an array that the caller must free, and set `*count` to its length. Return NULL if the
 * cells do not fit on a board of `size` cells. */
static int *cells_of(PyObject *sequence, int size, int *count) {
    Py_ssize_t length = PySequence_Size(sequence);
    if (length < 0 || length > size) return NULL;
    int *cells = malloc(sizeof(int) * (size_t)(length + 1)); /* malloc(0) may give NULL, so this adds 1. */
    if (!cells) return NULL;
    for (int at = 0; at < length; at++) {
        long cell = number_of(PySequence_GetItem(sequence, at));
        if (cell < 0 || cell >= size) {
            free(cells);
            return NULL;
        }
        cells[at] = (int)cell;
    }
    *count = (int)length;
    return cells;
}
