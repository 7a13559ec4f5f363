/* The solver's kernel. Each header is the twin of the Python module that it names, which is the reference: change both
 * or neither. A function here gives the reference's very answer, or None where it declines. */

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if FLT_EVAL_METHOD != 0 || defined(__FAST_MATH__)
#error "The kernel needs plain IEEE doubles. Without it, minesweep uses its Python solver."
#endif

#include "memory.h"
#include "position.h"
#include "regions.h"
#include "odds.h"
#include "endgame.h"
#include "guessing.h"
#include "games.h"

enum { MAX_SIDE = 1000 };

static PyObject *CHANGED, *IDX, *HINT, *USE_FLAG, *IS_REVEALED;

typedef struct {
    PyObject_HEAD
    Context c;
    Position p;
    int *opened;
    uint8_t *shown; /* by cell: its count, or 255 until it is open */
} Solver;

static int is_a_board(int rows, int cols) {
    if (rows >= 1 && cols >= 1 && rows <= MAX_SIDE && cols <= MAX_SIDE) return 1;
    PyErr_SetString(PyExc_ValueError, "no such board");
    return 0;
}

static PyObject *new_solver(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    int rows, cols, mines;
    if (!PyArg_ParseTuple(args, "iii", &rows, &cols, &mines) || !is_a_board(rows, cols)) return NULL;
    Solver *self = (Solver *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    size_t size = (size_t)rows * (size_t)cols;
    if (!open_context(&self->c, rows, cols) ||
        !(self->opened = calloc(1, size * (sizeof(int) + 1) + position_bytes(&self->c)))) {
        Py_DECREF(self);
        return PyErr_NoMemory();
    }
    self->p = new_position(&self->c, self->opened + size, mines);
    self->shown = memset((uint8_t *)(self->opened + size) + position_bytes(&self->c), 255, size);
    return (PyObject *)self;
}

static void free_solver(Solver *self) {
    PyTypeObject *type = Py_TYPE((PyObject *)self);
    close_context(&self->c), free(self->opened);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *declined(void) { return PyErr_Occurred() ? NULL : Py_NewRef(Py_None); }

/* These two take the reference that they are given. */
static PyObject *item_of(PyObject *container, PyObject *key) {
    PyObject *item = container && key ? PyObject_GetItem(container, key) : NULL;
    Py_XDECREF(container);
    return item;
}

static long number_of(PyObject *object) {
    long number = object ? PyLong_AsLong(object) : -1;
    Py_XDECREF(object);
    return number;
}

static int note_opened(Solver *self, long cell, long shown, int *count) {
    if (!PyErr_Occurred() && (cell < 0 || cell >= self->c.size || shown < 0 || shown > 100))
        PyErr_SetString(PyExc_IndexError, "a cell or its count is out of range");
    if (PyErr_Occurred()) return 0;
    if (self->shown[cell] == 255) self->shown[cell] = (uint8_t)shown, self->opened[(*count)++] = (int)cell;
    return 1;
}

static PyObject *seen(Solver *self, int count) {
    int clash = see(&self->c, &self->p, self->opened, self->shown, count);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(clash);
}

static PyObject *solver_update(Solver *self, PyObject *grid) {
    PyObject *changed = PyObject_GetAttr(grid, CHANGED), *places = changed ? PyObject_GetIter(changed) : NULL, *place;
    int count = 0;
    while (places && !PyErr_Occurred() && (place = PyIter_Next(places))) {
        PyObject *y = PySequence_GetItem(place, 0), *x = y ? PySequence_GetItem(place, 1) : NULL;
        PyObject *cell = x ? item_of(item_of(Py_NewRef(grid), y), x) : NULL,
                 *hint = cell ? PyObject_GetAttr(cell, HINT) : NULL;
        if (hint && hint != Py_None) {
            long idx = number_of(PyObject_GetAttr(cell, IDX));
            note_opened(self, idx, PyErr_Occurred() ? -1 : PyLong_AsLong(hint), &count);
        }
        Py_XDECREF(hint);
        Py_XDECREF(cell);
        Py_XDECREF(x);
        Py_XDECREF(y);
        Py_DECREF(place);
    }
    Py_XDECREF(places);
    Py_XDECREF(changed);
    return seen(self, count);
}

static PyObject *solver_see_text(Solver *self, PyObject *text) {
    char *cells;
    Py_ssize_t length;
    int count = 0;
    if (PyBytes_AsStringAndSize(text, &cells, &length)) return NULL;
    for (Py_ssize_t at = 0; at < length; at++)
        if (cells[at] >= '0' && cells[at] <= '8' && !note_opened(self, (long)at, cells[at] - '0', &count)) break;
    return seen(self, count);
}

static PyObject *point_of(int cell, int cols) {
    PyObject *y = PyLong_FromLong(cell / cols), *x = PyLong_FromLong(cell % cols);
    PyObject *point = y && x ? PyTuple_Pack(2, y, x) : NULL;
    Py_XDECREF(y);
    Py_XDECREF(x);
    return point;
}

static PyObject *points(Solver *self, int state) {
    PyObject *list = PyList_New(0);
    uint8_t *first = self->p.state, *end = first + self->c.size;
    for (uint8_t *found = first; list && (found = memchr(found, state, (size_t)(end - found))); found++) {
        PyObject *point = point_of((int)(found - first), self->c.cols);
        if (!point || PyList_Append(list, point)) Py_CLEAR(list);
        Py_XDECREF(point);
    }
    return list;
}

#define QUESTION(self, budget)          \
    begin_question(&(self)->c, budget); \
    if (PyErr_Occurred() || setjmp((self)->c.way_out)) return declined()

static PyObject *solver_some_safe_cells(Solver *self, PyObject *budget) {
    if (!self->p.safe) {
        QUESTION(self, PyFloat_AsDouble(budget));
        deduce(&self->c, &self->p);
    }
    return points(self, SAFE);
}

static PyObject *solver_proven_cells(Solver *self, PyObject *args) {
    int state;
    double budget;
    if (!PyArg_ParseTuple(args, "id", &state, &budget)) return NULL;
    QUESTION(self, budget);
    settle(&self->c, &self->p);
    return points(self, state);
}

static PyObject *as_rows(Solver *self, const Odds *odds, const double *risks) {
    /* By state, with the interior's for an unknown cell. */
    PyObject *shared[] = {PyFloat_FromDouble(odds->interior_risk), Py_NewRef(Py_None), PyFloat_FromDouble(0),
                          PyFloat_FromDouble(1)};
    PyObject *rows = PyErr_Occurred() ? NULL : PyList_New(self->c.rows);
    for (int y = 0, cell = 0; rows && y < self->c.rows; y++) {
        PyObject *row = PyList_New(self->c.cols);
        for (int x = 0; row && x < self->c.cols; x++, cell++)
            PyList_SetItem(row, x,
                           risks[cell] < 0 ? Py_NewRef(shared[self->p.state[cell]]) : PyFloat_FromDouble(risks[cell]));
        PyList_SetItem(rows, y, row);
        if (PyErr_Occurred()) Py_CLEAR(rows);
    }
    for (int at = 0; at < 4; at++) Py_XDECREF(shared[at]);
    return rows;
}

static PyObject *solver_probabilities(Solver *self, PyObject *budget) {
    Odds odds;
    QUESTION(self, PyFloat_AsDouble(budget));
    return find_odds(&self->c, &self->p, &odds) ? as_rows(self, &odds, frontier_risks(&self->c, &odds)) : declined();
}

static PyObject *solver_best_guess(Solver *self, PyObject *args) {
    Effort e;
    double budget;
    if (!PyArg_ParseTuple(args, "(dddiidddi)d", &e.endgame_layouts, &e.endgame_steps, &e.shortlist, &e.interior_cells,
                          &e.candidates, &e.stuck, &e.dead_end, &e.second_best, &e.toss_mines, &budget))
        return NULL;
    if (e.candidates < 1 || e.candidates > MOST_CANDIDATES || e.interior_cells < 1 ||
        e.interior_cells > MOST_CANDIDATES)
        return declined();
    QUESTION(self, budget);
    return PyLong_FromLong(best_guess(&self->c, &self->p, &e));
}

static PyObject *solver_knowledge(Solver *self, PyObject *unused) {
    Py_ssize_t size = self->c.size;
    return Py_BuildValue("y#y#", self->p.state, size, self->shown, size);
}

static PyObject *solver_decided(Solver *self, PyObject *unused) {
    return PyLong_FromLong(self->c.size - self->p.unknown);
}

/* A copy of a sequence of cells, with room for one more. */
static int *cells_of(PyObject *sequence, int size, int *count) {
    Py_ssize_t length = PySequence_Size(sequence);
    int *cells = length < 0 || length > size ? NULL : malloc(sizeof(int) * (size_t)(length + 1));
    for (*count = 0; cells && *count < length; ++*count) {
        long cell = number_of(PySequence_GetItem(sequence, *count));
        if (cell < 0 || cell >= size) free(cells), cells = NULL;
        else cells[*count] = (int)cell;
    }
    return cells;
}

static int started(Game *g, int rows, int cols, PyObject *mines, int start) {
    int count, *cells = is_a_board(rows, cols) ? cells_of(mines, rows * cols, &count) : NULL;
    int is_open = cells && start < rows * cols && open_game(g, rows, cols, cells, count);
    free(cells);
    if (is_open && start >= 0 && g->counts[start] > 8) close_game(g), is_open = 0;
    return is_open;
}

/* These two give -1 where they decline. */
static int try_grade(Game *g, int start, double budget) {
    if (setjmp(g->c.way_out)) return -1;
    return grade(g, start, budget);
}

static int try_guesses(Game *g, const int *cells, int count, int is_protected, double budget, Guess *guesses) {
    if (setjmp(g->c.way_out)) return -1;
    return find_guesses(g, cells, count, is_protected, budget, guesses);
}

static PyObject *kernel_grade(PyObject *module, PyObject *args) {
    int rows, cols, start;
    double budget;
    PyObject *mines;
    Game g;
    if (!PyArg_ParseTuple(args, "iiOid", &rows, &cols, &mines, &start, &budget) || start < 0 ||
        !started(&g, rows, cols, mines, start))
        return declined();
    g.c.has_gil = 1;
    int hardest = try_grade(&g, start, budget), opened = g.c.size - (int)PySequence_Size(mines) - g.safe_left;
    close_game(&g);
    return hardest < 0 ? declined() : Py_BuildValue("Nii", PyBool_FromLong(!g.safe_left), hardest, opened);
}

static PyObject *kernel_guesses(PyObject *module, PyObject *args) {
    int rows, cols, start, is_protected, count, found = -1;
    double budget;
    PyObject *mines, *opened, *list = NULL;
    Game g;
    if (!PyArg_ParseTuple(args, "iiOiOpd", &rows, &cols, &mines, &start, &opened, &is_protected, &budget) ||
        !started(&g, rows, cols, mines, start))
        return declined();
    int *cells = cells_of(opened, g.c.size, &count);
    Guess *guesses = cells ? malloc(sizeof(Guess) * (size_t)(count + 1)) : NULL;
    if (guesses) {
        Py_BEGIN_ALLOW_THREADS
        if (start >= 0) open_cell(&g, start);
        found = try_guesses(&g, cells, count, is_protected, budget, guesses);
        Py_END_ALLOW_THREADS
    }
    if (found >= 0 && (list = PyList_New(found)))
        for (int at = 0; at < found; at++)
            PyList_SetItem(list, at, Py_BuildValue("dd", guesses[at].risk, guesses[at].bits));
    free(guesses), free(cells), close_game(&g);
    if (PyErr_Occurred()) Py_CLEAR(list);
    return list ? Py_BuildValue("NN", list, PyBool_FromLong(g.died_guessing)) : declined();
}

/* The flood of game/rules.py, on its own lists. Gives how many cells it opened. */
static PyObject *kernel_flood(PyObject *module, PyObject *args) {
    int first;
    PyObject *turn, *state, *counts, *steps, *changes, *list = (PyObject *)&PyList_Type;
    if (!PyArg_ParseTuple(args, "iOO!O!O!O!", &first, &turn, list, &state, list, &counts, list, &steps, list, &changes))
        return NULL;
    int *flood = malloc(sizeof(int) * (size_t)(PyList_Size(state) + 1)), flooded = 0;
    if (!flood) return PyErr_NoMemory();
    int failed = PyList_SetItem(state, flood[flooded++] = first, Py_NewRef(turn));
    for (int at = 0; at < flooded && !failed; at++) {
        long count = number_of(Py_XNewRef(PyList_GetItem(counts, flood[at])));
        PyObject *change = count < 0 ? NULL : PyLong_FromLong(flood[at] << 4 | count);
        PyObject *around = change ? PyList_GetItem(steps, flood[at]) : NULL;
        failed = !around || PyList_Append(changes, change);
        Py_XDECREF(change);
        for (Py_ssize_t n = 0, sides = failed || count ? 0 : PyTuple_Size(around); n < sides && !failed; n++) {
            int near = flood[at] + (int)PyLong_AsLong(PyTuple_GetItem(around, n));
            PyObject *opened_in = PyList_GetItem(state, near);
            if (!(failed = !opened_in || flooded > PyList_Size(state)) && PyLong_AsLong(opened_in) <= 0)
                PyList_SetItem(state, flood[flooded++] = near, Py_NewRef(turn));
        }
    }
    free(flood);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(flooded);
}

/* Takes (picked, items, places), where `places` is an array of ints, and sets picked[at] = items[places[at]] for each
 * of them. This is for `View.update_large` of game/view.py. */
static PyObject *kernel_pick(PyObject *module, PyObject *args) {
    enum { GROUP = 64 };
    PyObject *picked, *items, *group[GROUP];
    Py_buffer buffer;
    if (!PyArg_ParseTuple(args, "O!O!y*", &PyList_Type, &picked, &PyList_Type, &items, &buffer)) return NULL;
    const int *places = buffer.buf;
    Py_ssize_t count = buffer.len / (Py_ssize_t)sizeof(int);
    /* The items lie far apart in memory. A loop that only touches them lets the processor fetch many at once. */
    for (Py_ssize_t first = 0; first < count && !PyErr_Occurred(); first += GROUP) {
        int size = count - first < GROUP ? (int)(count - first) : GROUP;
        for (int at = 0; at < size; at++) group[at] = PyList_GetItem(items, places[first + at]);
        for (int at = 0; at < size; at++) Py_XINCREF(group[at]);
        for (int at = 0; at < size; at++)
            if (group[at]) PyList_SetItem(picked, first + at, group[at]);
    }
    PyBuffer_Release(&buffer);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

/* The shuffle of layouts/generate.py, by little-endian draws of 8 bytes. */
static PyObject *kernel_shuffled(PyObject *module, PyObject *args) {
    const uint8_t *draws;
    Py_ssize_t bytes;
    int size;
    if (!PyArg_ParseTuple(args, "y#i", &draws, &bytes, &size)) return NULL;
    int wanted = (int)(bytes / 8), *moved = bytes / 8 <= size ? calloc((size_t)size + 1, sizeof(int)) : NULL;
    PyObject *order = moved ? PyTuple_New(wanted) : PyErr_NoMemory();
    for (int place = 0; order && place < wanted; place++) {
        uint64_t draw = 0;
        for (int at = 8; at--;) draw = draw << 8 | draws[8 * place + at];
        int pick = place + (int)(draw % (uint64_t)(size - place));
        PyTuple_SetItem(order, place, PyLong_FromLong(pick + moved[pick]));
        moved[pick] = place + moved[place] - pick;
    }
    free(moved);
    if (PyErr_Occurred()) Py_CLEAR(order);
    return order;
}

#if !defined(_WIN32) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define HAS_TURNS
#include "turns.h"
#endif

static PyMethodDef solver_methods[] = {
    {"update", (PyCFunction)solver_update, METH_O, NULL},
    {"see_text", (PyCFunction)solver_see_text, METH_O, NULL},
    {"some_safe_cells", (PyCFunction)solver_some_safe_cells, METH_O, NULL},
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
static PyMethodDef functions[] = {
    {"grade", kernel_grade, METH_VARARGS, NULL},
    {"guesses", kernel_guesses, METH_VARARGS, NULL},
    {"flood", kernel_flood, METH_VARARGS, NULL},
    {"pick", kernel_pick, METH_VARARGS, NULL},
    {"shuffled", kernel_shuffled, METH_VARARGS, NULL},
#ifdef HAS_TURNS
    {"ask", (PyCFunction)(void (*)(void))kernel_ask, METH_FASTCALL, NULL},
    {"pack_moves", kernel_pack_moves, METH_VARARGS, NULL},
    {"serve", kernel_serve, METH_VARARGS, NULL},
#endif
    {NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "minesweep_cli._kernel", NULL, -1, functions};

PyMODINIT_FUNC PyInit__kernel(void) {
    CHANGED = PyUnicode_InternFromString("changed"), IDX = PyUnicode_InternFromString("idx");
    HINT = PyUnicode_InternFromString("mine_count_hint");
    USE_FLAG = PyUnicode_InternFromString("use_flag"), IS_REVEALED = PyUnicode_InternFromString("is_revealed");
    PyObject *module = PyErr_Occurred() ? NULL : PyModule_Create(&definition);
    PyObject *type = module ? PyType_FromSpec(&solver_spec) : NULL;
    if (!type || PyModule_AddObjectRef(module, "Solver", type)) Py_CLEAR(module);
    Py_XDECREF(type);
    return module;
}
