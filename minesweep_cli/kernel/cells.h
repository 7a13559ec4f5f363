/* This header defines the Python class `CellSlots`, and fills in cells without going through their attributes. Its
 * twins are `CellSlots` and `blank_cells` in game/cell.py, and the loop of `View.update` in game/view.py. */

enum { FLAG = 9 }; /* This is as in game/packing.py. */

typedef struct {
    PyObject_HEAD
    PyObject *idx, *use_flag, *is_revealed, *hint; /* A controller may put any object here, or delete it. */
    PyObject *dictionary, *weak_references;
} CellSlots;

static PyObject *cell_slots_class; /* This is made on import. */

static inline void set_slot(PyObject **slot, PyObject *value) {
    PyObject *old = *slot;
    *slot = Py_XNewRef(value);
    Py_XDECREF(old);
}

static int traverse_cell(CellSlots *cell, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE((PyObject *)cell));
    Py_VISIT(cell->idx);
    Py_VISIT(cell->use_flag);
    Py_VISIT(cell->is_revealed);
    Py_VISIT(cell->hint);
    Py_VISIT(cell->dictionary);
    return 0;
}

static int clear_cell(CellSlots *cell) {
    Py_CLEAR(cell->idx);
    Py_CLEAR(cell->use_flag);
    Py_CLEAR(cell->is_revealed);
    Py_CLEAR(cell->hint);
    Py_CLEAR(cell->dictionary);
    return 0;
}

static void free_cell(CellSlots *cell) {
    PyTypeObject *type = Py_TYPE((PyObject *)cell);
    PyObject_GC_UnTrack(cell);
    if (cell->weak_references) PyObject_ClearWeakRefs((PyObject *)cell);
    clear_cell(cell);
    PyObject_GC_Del(cell);
    Py_DECREF(type);
}

static PyMemberDef cell_members[] = {
    {"idx", T_OBJECT_EX, offsetof(CellSlots, idx)},
    {"use_flag", T_OBJECT_EX, offsetof(CellSlots, use_flag)},
    {"is_revealed", T_OBJECT_EX, offsetof(CellSlots, is_revealed)},
    {"mine_count_hint", T_OBJECT_EX, offsetof(CellSlots, hint)},
    {"__dictoffset__", T_PYSSIZET, offsetof(CellSlots, dictionary), READONLY},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(CellSlots, weak_references), READONLY},
    {NULL},
};
static PyGetSetDef cell_dictionary[] = {{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict}, {NULL}};
static PyType_Slot cell_slots[] = {
    {Py_tp_dealloc, free_cell},    {Py_tp_traverse, traverse_cell}, {Py_tp_clear, clear_cell},
    {Py_tp_members, cell_members}, {Py_tp_getset, cell_dictionary}, {0},
};
static PyType_Spec cell_spec = {"minesweep_cli._kernel.CellSlots", sizeof(CellSlots), 0,
                                Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, cell_slots};

/* This converter for `PyArg_ParseTuple` accepts a subclass of CellSlots. */
static int as_cell_class(PyObject *object, PyTypeObject **cell_class) {
    *cell_class = (PyTypeObject *)object;
    if (PyType_Check(object) && PyType_IsSubtype(*cell_class, (PyTypeObject *)cell_slots_class)) return 1;
    PyErr_SetString(PyExc_TypeError, "a subclass of CellSlots is needed");
    return 0;
}

/* Return a new reference to a hidden cell. That is `used`, if nobody could tell. `used` may be NULL. */
static PyObject *blank_cell(PyTypeObject *cell_class, long idx, PyObject *used) {
    int is_free = used && Py_TYPE(used) == cell_class && Py_REFCNT(used) == 1 && !((CellSlots *)used)->weak_references;
    CellSlots *cell = (CellSlots *)(is_free ? Py_NewRef(used) : PyType_GenericAlloc(cell_class, 0));
    if (!cell) return NULL;
    PyObject *number = PyLong_FromLong(idx);
    set_slot(&cell->idx, number);
    Py_XDECREF(number);
    set_slot(&cell->use_flag, Py_False);
    set_slot(&cell->is_revealed, Py_False);
    set_slot(&cell->hint, Py_None);
    set_slot(&cell->dictionary, NULL);
    return (PyObject *)cell;
}

static PyObject *kernel_blank_cells(PyObject *module, PyObject *args) {
    PyTypeObject *cell_class;
    Py_ssize_t count;
    PyObject *used;
    if (!PyArg_ParseTuple(args, "O&nO!", as_cell_class, &cell_class, &count, &PyList_Type, &used)) return NULL;
    Py_ssize_t used_count = PyList_Size(used);
    PyObject *cells = PyList_New(count);
    for (Py_ssize_t idx = 0; cells && idx < count; idx++) {
        PyObject *cell = blank_cell(cell_class, (long)idx, idx < used_count ? PyList_GetItem(used, idx) : NULL);
        if (!cell) break;
        PyList_SetItem(cells, idx, cell);
    }
    if (PyErr_Occurred()) Py_CLEAR(cells);
    return cells;
}

/* Make a cell show a count or FLAG. Return 0 if an exception is raised. */
static int show_on_cell(PyObject *cell, PyTypeObject *cell_class, int shown) {
    PyObject *count = PyLong_FromLong(shown), *use_flag = shown == FLAG ? Py_True : Py_False;
    int failed = !count;
    if (count && Py_TYPE(cell) == cell_class) {
        CellSlots *slots = (CellSlots *)cell;
        set_slot(&slots->use_flag, use_flag);
        if (shown != FLAG) {
            set_slot(&slots->is_revealed, Py_True);
            set_slot(&slots->hint, count);
        }
    } else if (count) { /* A cell of another class may keep its attributes anywhere. */
        failed = PyObject_SetAttr(cell, USE_FLAG, use_flag);
        if (!failed && shown != FLAG)
            failed = PyObject_SetAttr(cell, IS_REVEALED, Py_True) || PyObject_SetAttr(cell, HINT, count);
    }
    Py_XDECREF(count);
    return !failed;
}

/* Set `*idx` and `*hint` to new references to those attributes of a cell. Return 0 if an exception is raised. */
static int read_cell(PyObject *cell, PyObject **idx, PyObject **hint) {
    const CellSlots *slots = (CellSlots *)cell;
    /* A cell that keeps its attributes anywhere else has empty slots, or none. */
    if (PyObject_TypeCheck(cell, (PyTypeObject *)cell_slots_class) && slots->idx && slots->hint && !slots->dictionary) {
        *idx = Py_NewRef(slots->idx);
        *hint = Py_NewRef(slots->hint);
        return 1;
    }
    *idx = PyObject_GetAttr(cell, IDX);
    *hint = *idx ? PyObject_GetAttr(cell, HINT) : NULL;
    if (!*hint) Py_XDECREF(*idx);
    return *hint != NULL;
}
