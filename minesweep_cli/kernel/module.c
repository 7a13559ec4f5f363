/* This file is the kernel's extension module. It includes every header of this folder, so that the compiler sees all
 * the code at once. __init__.pyi describes each function that Python can call.
 *
 * Each header names its twin, which is the Python code that does the same job. Change both twins or neither. A function
 * here gives exactly the answer that its twin would give, or else it declines the question by returning None. */

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <float.h>
#include <stddef.h>
#include <structmember.h>

#if FLT_EVAL_METHOD != 0 || defined(__FAST_MATH__)
#error "The kernel needs plain IEEE doubles. Without it, minesweep uses its Python solver."
#endif

/* Each header may use those before it. */
#include "reasoning.h"
#include "objects.h"
#include "cells.h"
#include "solver.h"
#include "minefield.h"

#if !defined(_WIN32) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define HAS_TURNS
#include "turns.h"
#endif

/* Set up a game from a Python sequence of mines. Return 0 if they do not fit the board, or if there is not enough
 * memory. */
static int open_checked_game(Game *g, int rows, int cols, PyObject *mines) {
    if (!is_a_board(rows, cols)) return 0;
    int count, *cells = cells_of(mines, rows * cols, &count);
    int is_open = cells && open_game(g, rows, cols, cells, count);
    free(cells);
    return is_open;
}

/* Open a Python sequence of cells. Return 0 if one of them is off the board or a mine, or if there is not enough
 * memory. */
static int open_given_cells(Game *g, PyObject *given) {
    int count, *cells = cells_of(given, g->c.size, &count);
    int are_safe = cells != NULL;
    for (int at = 0; are_safe && at < count; at++) {
        are_safe = !is_mine(g, cells[at]);
        if (are_safe) open_cell(g, cells[at]);
    }
    free(cells);
    return are_safe;
}

/* Return what `grade` returns, or -1 if it declines. */
static int try_grade(Game *g, int start, double budget) {
    if (setjmp(g->c.way_out)) return -1;
    return grade(g, start, budget);
}

/* Return what `find_guesses` returns, or -1 if it declines. */
static int try_guesses(Game *g, const int *clicked, int count, int first_is_safe, double budget, Guess *guesses) {
    if (setjmp(g->c.way_out)) return -1;
    return find_guesses(g, clicked, count, first_is_safe, budget, guesses);
}

/* This is the twin of `verdict_on` in solver/deduction.py. */
static PyObject *kernel_grade(PyObject *module, PyObject *args) {
    int rows, cols, start;
    double budget;
    PyObject *mines;
    Game g;
    if (!PyArg_ParseTuple(args, "iiOid", &rows, &cols, &mines, &start, &budget)) return NULL;
    if (!open_checked_game(&g, rows, cols, mines)) return declined();
    g.c.has_gil = 1;
    int start_is_safe = start >= 0 && start < g.c.size && !is_mine(&g, start);
    int hardest = start_is_safe ? try_grade(&g, start, budget) : -1;
    int opened = g.c.size - (int)PySequence_Size(mines) - g.safe_left;
    close_game(&g);
    return hardest < 0 ? declined() : Py_BuildValue("Nii", PyBool_FromLong(!g.safe_left), hardest, opened);
}

/* This is the twin of `guesses_in` in solver/risks.py. */
static PyObject *kernel_guesses(PyObject *module, PyObject *args) {
    int rows, cols, first_is_safe, count, found = -1;
    double budget;
    PyObject *mines, *given, *clicked;
    Game g;
    if (!PyArg_ParseTuple(args, "iiOOOpd", &rows, &cols, &mines, &given, &clicked, &first_is_safe, &budget))
        return NULL;
    if (!open_checked_game(&g, rows, cols, mines)) return declined();
    int *cells = open_given_cells(&g, given) ? cells_of(clicked, g.c.size, &count) : NULL;
    Guess *guesses = cells ? malloc(sizeof(Guess) * (size_t)(count + 1)) : NULL;
    if (guesses) {
        Py_BEGIN_ALLOW_THREADS
        found = try_guesses(&g, cells, count, first_is_safe, budget, guesses);
        Py_END_ALLOW_THREADS
    }
    PyObject *list = found >= 0 ? PyList_New(found) : NULL;
    for (int at = 0; list && at < found; at++)
        PyList_SetItem(list, at, Py_BuildValue("idd", guesses[at].click, guesses[at].risk, guesses[at].bits));
    free(guesses);
    free(cells);
    close_game(&g);
    if (PyErr_Occurred()) Py_CLEAR(list);
    return list ? Py_BuildValue("NN", list, PyBool_FromLong(g.died_guessing)) : declined();
}

/* Set picked[at] = items[indexes[at]] for each of the indexes. `View.update_large` in game/view.py uses this. */
static PyObject *kernel_pick(PyObject *module, PyObject *args) {
    enum { GROUP = 64 };
    PyObject *picked, *items, *group[GROUP];
    Py_buffer buffer;
    if (!PyArg_ParseTuple(args, "O!O!y*", &PyList_Type, &picked, &PyList_Type, &items, &buffer)) return NULL;
    const int *indexes = buffer.buf;
    Py_ssize_t count = buffer.len / (Py_ssize_t)sizeof(int);
    /* The items lie far apart in memory. A loop that only touches them lets the processor fetch many at once. */
    for (Py_ssize_t first = 0; first < count && !PyErr_Occurred(); first += GROUP) {
        int size = count - first < GROUP ? (int)(count - first) : GROUP;
        for (int at = 0; at < size; at++) group[at] = PyList_GetItem(items, indexes[first + at]);
        for (int at = 0; at < size; at++) Py_XINCREF(group[at]);
        for (int at = 0; at < size; at++)
            if (group[at]) PyList_SetItem(picked, first + at, group[at]);
    }
    PyBuffer_Release(&buffer);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

/* This is the twin of the shuffle in `random_order`, in the package `layouts`. Each draw is 8 little-endian bytes. */
static PyObject *kernel_shuffled(PyObject *module, PyObject *args) {
    const uint8_t *draws;
    Py_ssize_t bytes;
    int size;
    if (!PyArg_ParseTuple(args, "y#i", &draws, &bytes, &size)) return NULL;
    int wanted = (int)(bytes / 8);
    /* The cell at a place of the shuffle is place + moved[place], so zeroed memory stands for the unshuffled cells. */
    int *moved = bytes / 8 <= size ? calloc((size_t)size + 1, sizeof(int)) : NULL;
    PyObject *order = moved ? PyTuple_New(wanted) : PyErr_NoMemory();
    for (int place = 0; order && place < wanted; place++) {
        uint64_t draw = 0;
        for (int at = 7; at >= 0; at--) draw = draw << 8 | draws[8 * place + at];
        int pick = place + (int)(draw % (uint64_t)(size - place));
        PyTuple_SetItem(order, place, PyLong_FromLong(pick + moved[pick]));
        moved[pick] = place + moved[place] - pick;
    }
    free(moved);
    if (PyErr_Occurred()) Py_CLEAR(order);
    return order;
}

static PyMethodDef functions[] = {
    {"grade", kernel_grade, METH_VARARGS, NULL},
    {"guesses", kernel_guesses, METH_VARARGS, NULL},
    {"blank_cells", kernel_blank_cells, METH_VARARGS, NULL},
    {"pick", kernel_pick, METH_VARARGS, NULL},
    {"shuffled", kernel_shuffled, METH_VARARGS, NULL},
#ifdef HAS_TURNS
    {"take_turns", kernel_take_turns, METH_VARARGS, NULL},
    {"pack_moves", kernel_pack_moves, METH_VARARGS, NULL},
    {"serve", kernel_serve, METH_VARARGS, NULL},
#endif
    {NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "minesweep_cli._kernel", NULL, -1, functions};

/* Make a class, and add it to the module under this name. Return the class, or NULL if an exception is raised. */
static PyObject *add_class(PyObject *module, const char *name, PyType_Spec *spec) {
    PyObject *type = PyType_FromSpec(spec);
    if (type && PyModule_AddObjectRef(module, name, type)) Py_CLEAR(type);
    return type;
}

PyMODINIT_FUNC PyInit__kernel(void) {
    PyObject *module = make_names() ? PyModule_Create(&definition) : NULL;
    if (module && add_class(module, "Solver", &solver_spec))
        cell_slots_class = add_class(module, "CellSlots", &cell_spec);
    if (module && cell_slots_class) minefield_class = add_class(module, "Minefield", &minefield_spec);
    if (!minefield_class) Py_CLEAR(module);
    return module;
}
