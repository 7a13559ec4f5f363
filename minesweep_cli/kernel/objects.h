/* This header holds small helpers for reading and making Python objects. */

enum { MAX_SIDE = 1000 }; /* game/layout.py has the same limit. */

/* These are the names of the attributes that the kernel reads and sets. They are made once, on import. */
static PyObject *CHANGED, *IDX, *HINT, *USE_FLAG, *IS_REVEALED; /* A Grid or a Cell has these. */
static PyObject *ROWS, *COLS, *MINES, *GIVEN, *MINES_AFTER;     /* A Layout has these. */
static PyObject *STOLEN, *DEADLINE;                             /* A Clock has these. */
/* A Stopwatch has these. */
static PyObject *CLOCK, *MOVE_LIMIT, *GAME_LIMIT, *STOLEN_BEFORE_GAME, *SECONDS, *SLOWEST;
static PyObject *IS_RUNNING, *BEGAN, *LIMIT, *STOLEN_BEFORE_MOVE;

/* Make the names above. Return 0 if an exception is raised. */
static int make_names(void) {
    CHANGED = PyUnicode_InternFromString("changed");
    IDX = PyUnicode_InternFromString("idx");
    HINT = PyUnicode_InternFromString("mine_count_hint");
    USE_FLAG = PyUnicode_InternFromString("use_flag");
    IS_REVEALED = PyUnicode_InternFromString("is_revealed");
    ROWS = PyUnicode_InternFromString("rows");
    COLS = PyUnicode_InternFromString("cols");
    MINES = PyUnicode_InternFromString("mines");
    GIVEN = PyUnicode_InternFromString("given");
    MINES_AFTER = PyUnicode_InternFromString("mines_after");
    STOLEN = PyUnicode_InternFromString("stolen");
    DEADLINE = PyUnicode_InternFromString("deadline");
    CLOCK = PyUnicode_InternFromString("clock");
    MOVE_LIMIT = PyUnicode_InternFromString("move_limit");
    GAME_LIMIT = PyUnicode_InternFromString("game_limit");
    STOLEN_BEFORE_GAME = PyUnicode_InternFromString("stolen_before_game");
    SECONDS = PyUnicode_InternFromString("seconds");
    SLOWEST = PyUnicode_InternFromString("slowest");
    IS_RUNNING = PyUnicode_InternFromString("is_running");
    BEGAN = PyUnicode_InternFromString("began");
    LIMIT = PyUnicode_InternFromString("limit");
    STOLEN_BEFORE_MOVE = PyUnicode_InternFromString("stolen_before_move");
    return !PyErr_Occurred();
}

/* Return what a function returns when it declines a question: None, or NULL if an exception has been raised. */
static PyObject *declined(void) { return PyErr_Occurred() ? NULL : Py_NewRef(Py_None); }

/* Tell whether a board can have this size, and raise ValueError if not. */
static int is_a_board(int rows, int cols) {
    if (rows >= 1 && cols >= 1 && rows <= MAX_SIDE && cols <= MAX_SIDE) return 1;
    PyErr_SetString(PyExc_ValueError, "no such board");
    return 0;
}

/* Return the value of a Python int, and release the caller's reference to it. NULL gives -1. */
static long number_of(PyObject *object) {
    long number = object ? PyLong_AsLong(object) : -1;
    Py_XDECREF(object);
    return number;
}

/* Return the value of a Python float, and release the caller's reference to it. NULL gives -1. */
static double real_of(PyObject *object) {
    double real = object ? PyFloat_AsDouble(object) : -1;
    Py_XDECREF(object);
    return real;
}

/* Return the value of an attribute that is a float. Do nothing if an exception has been raised. */
static double get_real(PyObject *owner, PyObject *name) {
    return PyErr_Occurred() ? -1 : real_of(PyObject_GetAttr(owner, name));
}

/* Set an attribute to a float. Do nothing if an exception has been raised. */
static void set_real(PyObject *owner, PyObject *name, double real) {
    PyObject *value = PyErr_Occurred() ? NULL : PyFloat_FromDouble(real);
    if (value) PyObject_SetAttr(owner, name, value);
    Py_XDECREF(value);
}

/* Return a cell as the tuple (y, x). */
static PyObject *point_of(int cell, int cols) {
    PyObject *y = PyLong_FromLong(cell / cols), *x = PyLong_FromLong(cell % cols);
    PyObject *point = y && x ? PyTuple_Pack(2, y, x) : NULL;
    Py_XDECREF(y);
    Py_XDECREF(x);
    return point;
}

/* Return the move that opens a cell, as the tuple (False, y, x). */
static PyObject *move_of(int cell, int cols) {
    PyObject *y = PyLong_FromLong(cell / cols), *x = PyLong_FromLong(cell % cols);
    PyObject *move = y && x ? PyTuple_Pack(3, Py_False, y, x) : NULL;
    Py_XDECREF(y);
    Py_XDECREF(x);
    return move;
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
