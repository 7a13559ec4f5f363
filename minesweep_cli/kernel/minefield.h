/* This header defines the Python class `Minefield`, which applies a player's moves. It is the twin of the class of that
 * name in game/minefield.py, which describes its attributes and methods. */

enum { OFF_BOARD = -1, ALL_UNCOVERED = -2 }; /* These are as in game/packing.py. */
/* These are the states of a cell. A move on a cell that the same turn has opened is skipped, and is not ignored. */
enum { CELL_HIDDEN, CELL_FLAGGED, CELL_OPEN, CELL_JUST_OPENED };
enum { HOLDS_A_MINE = 16 }; /* This is added to the count of a cell that is itself a mine. */

typedef struct {
    PyObject_HEAD
    PyObject *layout, *mines;
    PyObject *outcome; /* This is NULL or None while the game goes on. */
    long long ignored, ignored_in_a_row, stall_limit;
    int rows, cols, size;
    int safe_left, flags_left;
    int floods_win, checks_flags, has_wrong_flag, has_laid_mines;
    int32_t *played;  /* This has room for a move on each cell. */
    int32_t *changes; /* This has room for each cell twice, as one turn may flag a cell and then flood it. */
    int played_count, change_count;
    uint8_t *state, *counts; /* These two have an entry for each cell. */
} Minefield;

static PyObject *minefield_class; /* This is made on import. */

static inline int has_ended(const Minefield *m) { return m->outcome && m->outcome != Py_None; }

static void end_game(Minefield *m, const char *outcome) {
    Py_XDECREF(m->outcome);
    m->outcome = PyUnicode_InternFromString(outcome);
}

/* This loops with `other` as the cell itself and each of its neighbours, in reading order. */
#define EACH_CELL_AROUND(other, m, cell)                                                 \
    for (int y_ = (cell) / (m)->cols, x_ = (cell) % (m)->cols, row_ = larger(y_ - 1, 0); \
         row_ <= smaller(y_ + 1, (m)->rows - 1); row_++)                                 \
        for (int other = row_ * (m)->cols + larger(x_ - 1, 0);                           \
             other <= row_ * (m)->cols + smaller(x_ + 1, (m)->cols - 1); other++)

/* Return the item at this place of a tuple of cells. Return -1 with an exception if it is not a cell of the board. */
static int cell_at(const Minefield *m, PyObject *cells, Py_ssize_t at) {
    long cell = PyLong_AsLong(PyTuple_GetItem(cells, at));
    if (cell >= 0 && cell < m->size) return (int)cell;
    if (!PyErr_Occurred()) PyErr_SetString(PyExc_IndexError, "a cell is off the board");
    return -1;
}

/* Work out each cell's count from `m->mines`. Return 0 if an exception is raised. */
static int lay_mines(Minefield *m) {
    PyObject *mines = PySequence_Tuple(m->mines);
    if (!mines) return 0;
    for (Py_ssize_t at = 0, count = PyTuple_Size(mines); at < count; at++) {
        int mine = cell_at(m, mines, at);
        if (mine < 0) break;
        m->counts[mine] |= HOLDS_A_MINE;
        EACH_CELL_AROUND (other, m, mine) m->counts[other]++; /* A mine's own count is never shown. */
    }
    Py_DECREF(mines);
    m->has_laid_mines = 1;
    return !PyErr_Occurred();
}

/* Let the layout move the mines out of the way of a first click. Return 0 if an exception is raised. */
static int protect_first_click(Minefield *m, int cell) {
    PyObject *number = PyLong_FromLong(cell);
    PyObject *mines = number ? PyObject_CallMethodObjArgs(m->layout, MINES_AFTER, number, NULL) : NULL;
    Py_XDECREF(number);
    if (!mines) return 0;
    Py_DECREF(m->mines);
    m->mines = mines;
    return 1;
}

static void place_flag(Minefield *m, int cell) {
    m->state[cell] = CELL_FLAGGED;
    m->changes[m->change_count++] = cell << 4 | FLAG;
    if (m->counts[cell] < HOLDS_A_MINE) m->has_wrong_flag = 1;
    int is_the_last_flag = --m->flags_left <= 0;
    if (m->has_wrong_flag && (is_the_last_flag || m->checks_flags)) end_game(m, "wrong_flags");
    else if (is_the_last_flag && !m->checks_flags) end_game(m, "won");
}

static inline void show_count(Minefield *m, int cell) {
    m->state[cell] = CELL_JUST_OPENED;
    m->changes[m->change_count++] = cell << 4 | m->counts[cell];
    m->safe_left--;
}

/* Open a cell. If it is safe, also open every neighbour of each 0 that appears. */
static void open_and_flood(Minefield *m, int first) {
    if (m->counts[first] >= HOLDS_A_MINE) {
        end_game(m, "mine");
        return;
    }
    int at = m->change_count;
    for (show_count(m, first); at < m->change_count; at++) { /* The changes grow during the loop. */
        int cell = m->changes[at] >> 4;
        if (m->counts[cell]) continue;
        EACH_CELL_AROUND (other, m, cell)
            if (m->state[other] < CELL_OPEN) show_count(m, other); /* A flood opens flagged cells too. */
    }
    if (!m->safe_left && m->floods_win) end_game(m, "won");
}

/* Forget the changes of the last turn. */
static void begin_turn(Minefield *m) {
    for (int at = 0; at < m->change_count; at++)
        if ((m->changes[at] & 15) != FLAG) m->state[m->changes[at] >> 4] = CELL_OPEN;
    m->change_count = 0;
}

/* Apply one packed move to a game that has not ended. Return 0 if an exception is raised. */
static int apply_move(Minefield *m, long move) {
    int is_on_board = move >= 0 && move >> 1 < m->size, cell = is_on_board ? (int)(move >> 1) : 0;
    if (is_on_board && m->state[cell] == CELL_HIDDEN) {
        if (!m->has_laid_mines) {
            if (!(move & 1) && !protect_first_click(m, cell)) return 0;
            if (!lay_mines(m)) return 0;
        }
        if (m->played_count < m->size) m->played[m->played_count++] = (int32_t)move;
        m->ignored_in_a_row = 0;
        if (move & 1) place_flag(m, cell);
        else open_and_flood(m, cell);
    } else if (move == ALL_UNCOVERED && !m->safe_left) {
        end_game(m, "won");
    } else if (!is_on_board || m->state[cell] != CELL_JUST_OPENED) {
        m->ignored++;
        if (++m->ignored_in_a_row >= m->stall_limit) end_game(m, "stalled");
    }
    return !PyErr_Occurred();
}

/* Open the cells that the layout gives the player. Return 0 if an exception is raised. */
static int open_given(Minefield *m) {
    PyObject *given = PyObject_GetAttr(m->layout, GIVEN);
    Py_ssize_t count = given ? PyTuple_Size(given) : 0;
    if (count > 0) lay_mines(m);
    for (Py_ssize_t at = 0; at < count && !PyErr_Occurred(); at++) {
        int cell = cell_at(m, given, at);
        if (cell >= 0 && m->state[cell] == CELL_HIDDEN) open_and_flood(m, cell);
    }
    Py_XDECREF(given);
    return !PyErr_Occurred();
}

static int init_minefield(Minefield *m, PyObject *args, PyObject *keywords) {
    PyObject *layout, *stall_limit;
    int overflow;
    if (m->layout) {
        PyErr_SetString(PyExc_TypeError, "a game cannot begin twice");
        return -1;
    }
    if (!PyArg_ParseTuple(args, "OppO!", &layout, &m->floods_win, &m->checks_flags, &PyLong_Type, &stall_limit)) return -1;
    m->stall_limit = PyLong_AsLongLongAndOverflow(stall_limit, &overflow);
    if (overflow) m->stall_limit = LLONG_MAX; /* No game is long enough to reach either limit. */
    m->layout = Py_NewRef(layout);
    m->mines = PyObject_GetAttr(layout, MINES);
    if (!m->mines) return -1;
    int mine_count = (int)PySequence_Size(m->mines);
    m->rows = (int)number_of(PyObject_GetAttr(layout, ROWS));
    m->cols = (int)number_of(PyObject_GetAttr(layout, COLS));
    if (PyErr_Occurred() || !is_a_board(m->rows, m->cols)) return -1;
    size_t size = (size_t)m->rows * (size_t)m->cols;
    m->played = malloc(size * (3 * sizeof(int32_t) + 2)); /* One allocation holds all four arrays. */
    if (!m->played) {
        PyErr_NoMemory();
        return -1;
    }
    m->changes = m->played + size;
    m->state = memset(m->changes + 2 * size, 0, 2 * size);
    m->counts = m->state + size;
    m->size = (int)size;
    m->safe_left = m->size - mine_count;
    m->flags_left = mine_count;
    return open_given(m) ? 0 : -1;
}

static void free_minefield(Minefield *m) {
    PyTypeObject *type = Py_TYPE((PyObject *)m); /* This may be a subclass, which is freed in a way of its own. */
    Py_XDECREF(m->layout);
    Py_XDECREF(m->mines);
    Py_XDECREF(m->outcome);
    free(m->played);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(m);
    Py_DECREF(type);
}

static PyObject *minefield_play(Minefield *m, PyObject *moves) {
    PyObject *iterator = PyObject_GetIter(moves), *item;
    if (!iterator) return NULL;
    begin_turn(m);
    while (!has_ended(m) && (item = PyIter_Next(iterator))) {
        int overflow; /* A number that overflows reads as -1, which is off the board. */
        long move = PyLong_AsLongAndOverflow(item, &overflow);
        Py_DECREF(item);
        if (PyErr_Occurred() || !apply_move(m, move)) break;
    }
    Py_DECREF(iterator);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *minefield_packed_moves(Minefield *m, PyObject *unused) {
    PyObject *packed = PyBytes_FromStringAndSize(NULL, 4 * m->played_count);
    uint8_t *bytes = packed ? (uint8_t *)PyBytes_AsString(packed) : NULL;
    for (int at = 0; bytes && at < 4 * m->played_count; at++) bytes[at] = (uint8_t)(m->played[at / 4] >> at % 4 * 8);
    return packed;
}

static PyObject *minefield_signs(Minefield *m, PyObject *unused) {
    char *signs = malloc((size_t)m->size + 1);
    if (!signs) return PyErr_NoMemory();
    for (int cell = 0; cell < m->size; cell++) {
        if (m->state[cell] >= CELL_OPEN) signs[cell] = (char)('0' + m->counts[cell]);
        else signs[cell] = m->state[cell] == CELL_FLAGGED ? 'F' : '?';
    }
    PyObject *text = PyUnicode_FromStringAndSize(signs, m->size);
    free(signs);
    return text;
}

static PyObject *list_of_numbers(const int32_t *numbers, int count) {
    PyObject *list = PyList_New(count);
    for (int at = 0; list && at < count; at++) PyList_SetItem(list, at, PyLong_FromLong(numbers[at]));
    if (PyErr_Occurred()) Py_CLEAR(list);
    return list;
}

static PyObject *minefield_played(Minefield *m, void *unused) { return list_of_numbers(m->played, m->played_count); }

static PyObject *minefield_changes(Minefield *m, void *unused) { return list_of_numbers(m->changes, m->change_count); }

static PyMethodDef minefield_methods[] = {
    {"play", (PyCFunction)minefield_play, METH_O, NULL},
    {"packed_moves", (PyCFunction)minefield_packed_moves, METH_NOARGS, NULL},
    {"signs", (PyCFunction)minefield_signs, METH_NOARGS, NULL},
    {NULL},
};
static PyMemberDef minefield_members[] = {
    {"layout", T_OBJECT, offsetof(Minefield, layout), READONLY},
    {"mines", T_OBJECT, offsetof(Minefield, mines), READONLY},
    {"outcome", T_OBJECT, offsetof(Minefield, outcome), 0},
    {"ignored", T_LONGLONG, offsetof(Minefield, ignored), 0},
    {"ignored_in_a_row", T_LONGLONG, offsetof(Minefield, ignored_in_a_row), 0},
    {"floods_win", T_INT, offsetof(Minefield, floods_win), READONLY},
    {"checks_flags", T_INT, offsetof(Minefield, checks_flags), READONLY},
    {"stall_limit", T_LONGLONG, offsetof(Minefield, stall_limit), READONLY},
    {"safe_left", T_INT, offsetof(Minefield, safe_left), READONLY},
    {NULL},
};
static PyGetSetDef minefield_lists[] = {
    {"played", (getter)minefield_played},
    {"changes", (getter)minefield_changes},
    {NULL},
};
static PyType_Slot minefield_slots[] = {
    {Py_tp_init, init_minefield},       {Py_tp_dealloc, free_minefield}, {Py_tp_methods, minefield_methods},
    {Py_tp_members, minefield_members}, {Py_tp_getset, minefield_lists}, {0},
};
static PyType_Spec minefield_spec = {"minesweep_cli._kernel.Minefield", sizeof(Minefield), 0,
                                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, minefield_slots};
