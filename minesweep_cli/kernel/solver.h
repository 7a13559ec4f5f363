/* This header defines the Python class `Solver`, which does the work of solver/solver.py. `KernelSolver` in
 * __init__.pyi describes each of its methods. */

enum { NOT_OPEN = 255 };
enum { MOST_CELLS_TO_COMBINE = 500 }; /* solver/solver.py explains this. */

typedef struct {
    PyObject_HEAD
    Context c;
    Position p;
    int *opened;    /* This lists the cells that the current update opens. */
    uint8_t *shown; /* For each cell, this is the count that it shows, or NOT_OPEN. */
} Solver;

static PyObject *new_solver(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    int rows, cols, mines;
    if (!PyArg_ParseTuple(args, "iii", &rows, &cols, &mines) || !is_a_board(rows, cols)) return NULL;
    Solver *self = (Solver *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    size_t size = (size_t)rows * (size_t)cols;
    /* One allocation holds `opened`, the position's arrays and `shown`. */
    if (open_context(&self->c, rows, cols))
        self->opened = calloc(1, size * (sizeof(int) + 1) + position_bytes(&self->c));
    if (!self->opened) {
        Py_DECREF(self);
        return PyErr_NoMemory();
    }
    self->p = new_position(&self->c, self->opened + size, mines);
    self->shown = memset((uint8_t *)(self->opened + size) + position_bytes(&self->c), NOT_OPEN, size);
    return (PyObject *)self;
}

static void free_solver(Solver *self) {
    PyTypeObject *type = Py_TYPE((PyObject *)self);
    close_context(&self->c);
    free(self->opened);
    PyObject_Free(self);
    Py_DECREF(type);
}

/* Append a cell to the `*count` in `self->opened`, unless it was open before. Return 0 if an exception is raised. */
static int note_opened(Solver *self, long cell, long shown, int *count) {
    if (!PyErr_Occurred() && (cell < 0 || cell >= self->c.size || shown < 0 || shown > 100))
        PyErr_SetString(PyExc_IndexError, "a cell or its count is out of range");
    if (PyErr_Occurred()) return 0;
    if (self->shown[cell] == NOT_OPEN) {
        self->shown[cell] = (uint8_t)shown;
        self->opened[(*count)++] = (int)cell;
    }
    return 1;
}

/* Return a new reference to sequence[index], which is quick for a list or a tuple. A NULL argument gives NULL. */
static inline PyObject *item_at(PyObject *sequence, Py_ssize_t index) {
    if (!sequence || (index == -1 && PyErr_Occurred())) return NULL;
    if (PyTuple_CheckExact(sequence)) return Py_XNewRef(PyTuple_GetItem(sequence, index));
    if (PyList_Check(sequence) && index >= 0) return Py_XNewRef(PyList_GetItem(sequence, index));
    return PySequence_GetItem(sequence, index);
}

/* Note the cell of the grid at a `(y, x)`, if it is open. */
static void note_point(Solver *self, PyObject *grid, PyObject *point, int *count) {
    PyObject *row = item_at(grid, number_of(item_at(point, 0)));
    PyObject *cell = row ? item_at(row, number_of(item_at(point, 1))) : NULL, *idx, *hint;
    if (cell && read_cell(cell, &idx, &hint)) {
        if (hint != Py_None) note_opened(self, PyLong_AsLong(idx), PyLong_AsLong(hint), count);
        Py_DECREF(idx);
        Py_DECREF(hint);
    }
    Py_XDECREF(cell);
    Py_XDECREF(row);
}

/* Take in the cells of `grid.changed`. Return a clashing clue, or -1. An exception may have been raised. */
static int update(Solver *self, PyObject *grid) {
    PyObject *changed = PyObject_GetAttr(grid, CHANGED);
    PyObject *points = changed ? PyObject_GetIter(changed) : NULL, *point;
    int count = 0;
    while (points && !PyErr_Occurred() && (point = PyIter_Next(points))) {
        note_point(self, grid, point, &count);
        Py_DECREF(point);
    }
    Py_XDECREF(points);
    Py_XDECREF(changed);
    return see(&self->c, &self->p, self->opened, self->shown, count);
}

static PyObject *solver_update(Solver *self, PyObject *grid) {
    int clash = update(self, grid);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(clash);
}

static PyObject *solver_see_text(Solver *self, PyObject *text) {
    char *cells;
    Py_ssize_t length;
    int count = 0;
    if (PyBytes_AsStringAndSize(text, &cells, &length)) return NULL;
    for (Py_ssize_t at = 0; at < length; at++)
        if (cells[at] >= '0' && cells[at] <= '8' && !note_opened(self, (long)at, cells[at] - '0', &count)) break;
    int clash = see(&self->c, &self->p, self->opened, self->shown, count);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(clash);
}

/* Return a list with an item for every cell that is in the given state. `item_of` is `point_of` or `move_of`. */
static PyObject *cells_in_state(Solver *self, int state, PyObject *(*item_of)(int cell, int cols)) {
    PyObject *list = PyList_New(0);
    uint8_t *first = self->p.state, *end = first + self->c.size;
    for (uint8_t *found = first; list && (found = memchr(found, state, (size_t)(end - found))); found++) {
        PyObject *item = item_of((int)(found - first), self->c.cols);
        if (!item || PyList_Append(list, item)) Py_CLEAR(list);
        Py_XDECREF(item);
    }
    return list;
}

/* This begins a question, and makes the calling function return None if the question is later declined. It has to be a
 * macro, because `longjmp` can only return into a function that is still running. */
#define QUESTION(self, budget)          \
    begin_question(&(self)->c, budget); \
    if (PyErr_Occurred() || setjmp((self)->c.way_out)) return declined()

static PyObject *solver_some_safe_cells(Solver *self, PyObject *budget) {
    if (!self->p.safe) {
        QUESTION(self, PyFloat_AsDouble(budget));
        deduce(&self->c, &self->p);
    }
    return cells_in_state(self, SAFE, point_of);
}

static PyObject *solver_safe_moves(Solver *self, PyObject *const *args, Py_ssize_t count) {
    if (count != 2) return PyErr_Format(PyExc_TypeError, "safe_moves takes a grid and a budget");
    int clash = update(self, args[0]);
    if (clash >= 0 && !PyErr_Occurred()) return PyLong_FromLong(clash);
    QUESTION(self, PyFloat_AsDouble(args[1]));
    if (self->p.safe && self->c.size <= MOST_CELLS_TO_COMBINE) settle_regions(&self->c, &self->p);
    deduce(&self->c, &self->p);
    return cells_in_state(self, SAFE, move_of);
}

static PyObject *solver_proven_cells(Solver *self, PyObject *args) {
    int state;
    double budget;
    if (!PyArg_ParseTuple(args, "id", &state, &budget)) return NULL;
    QUESTION(self, budget);
    settle(&self->c, &self->p);
    return cells_in_state(self, state, point_of);
}

/* Return each cell's risk in a list of rows, with None for an open cell. `risks` comes from `frontier_risks`. */
static PyObject *risks_as_rows(Solver *self, const Odds *odds, const double *risks) {
    /* All the cells off the frontier share these four objects. */
    PyObject *by_state[] = {[UNKNOWN] = PyFloat_FromDouble(odds->interior_risk),
                            [OPEN] = Py_NewRef(Py_None),
                            [SAFE] = PyFloat_FromDouble(0),
                            [MINE] = PyFloat_FromDouble(1)};
    PyObject *rows = PyErr_Occurred() ? NULL : PyList_New(self->c.rows);
    for (int y = 0, cell = 0; rows && y < self->c.rows; y++) {
        PyObject *row = PyList_New(self->c.cols);
        for (int x = 0; row && x < self->c.cols; x++, cell++) {
            if (risks[cell] < 0) PyList_SetItem(row, x, Py_NewRef(by_state[self->p.state[cell]]));
            else PyList_SetItem(row, x, PyFloat_FromDouble(risks[cell]));
        }
        PyList_SetItem(rows, y, row);
        if (PyErr_Occurred()) Py_CLEAR(rows);
    }
    for (int at = 0; at < 4; at++) Py_XDECREF(by_state[at]);
    return rows;
}

static PyObject *solver_probabilities(Solver *self, PyObject *budget) {
    Odds odds;
    QUESTION(self, PyFloat_AsDouble(budget));
    if (!find_odds(&self->c, &self->p, &odds)) return declined();
    return risks_as_rows(self, &odds, frontier_risks(&self->c, &odds));
}

static PyObject *solver_best_guess(Solver *self, PyObject *args) {
    Effort e;
    const char *weights;
    Py_ssize_t bytes;
    double budget;
    if (!PyArg_ParseTuple(args, "(ddiidd)y#d", &e.endgame_arrangements, &e.endgame_steps, &e.candidates,
                          &e.interior_kinds, &e.shortlist, &e.breadth, &weights, &bytes, &budget))
        return NULL;
    if (e.candidates < 1 || e.interior_kinds < 1 || e.interior_kinds > MOST_CANDIDATES) return declined();
    if (bytes != sizeof(Network) || (uintptr_t)weights % sizeof(double)) return declined();
    QUESTION(self, budget);
    return PyLong_FromLong(best_guess(&self->c, &self->p, &e, (const Network *)weights));
}

static PyObject *solver_knowledge(Solver *self, PyObject *unused) {
    Py_ssize_t size = self->c.size;
    return Py_BuildValue("y#y#", self->p.state, size, self->shown, size);
}

static PyObject *solver_decided(Solver *self, PyObject *unused) {
    return PyLong_FromLong(self->c.size - self->p.unknown);
}

static PyMethodDef solver_methods[] = {
    {"update", (PyCFunction)solver_update, METH_O, NULL},
    {"see_text", (PyCFunction)solver_see_text, METH_O, NULL},
    {"some_safe_cells", (PyCFunction)solver_some_safe_cells, METH_O, NULL},
    {"safe_moves", (PyCFunction)(void (*)(void))solver_safe_moves, METH_FASTCALL, NULL},
    {"proven_cells", (PyCFunction)solver_proven_cells, METH_VARARGS, NULL},
    {"probabilities", (PyCFunction)solver_probabilities, METH_O, NULL},
    {"best_guess", (PyCFunction)solver_best_guess, METH_VARARGS, NULL},
    {"knowledge", (PyCFunction)solver_knowledge, METH_NOARGS, NULL},
    {"decided", (PyCFunction)solver_decided, METH_NOARGS, NULL},
    {NULL},
};
static PyType_Slot solver_slots[] = {
    {Py_tp_new, new_solver}, {Py_tp_dealloc, free_solver}, {Py_tp_methods, solver_methods}, {0}};
static PyType_Spec solver_spec = {"minesweep_cli._kernel.Solver", sizeof(Solver), 0, Py_TPFLAGS_DEFAULT, solver_slots};
