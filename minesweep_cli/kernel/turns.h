/* The usual turn of worker/wire.py, at both ends of the pipe. Whatever is not usual goes back to Python. */

#include <errno.h>
#include <unistd.h>

enum { TURN = 4, MOVES = 6, FLAG = 9, OFF_BOARD = -1, MOST_NUMBERS = 126 }; /* every pipe takes 512 bytes whole */

typedef struct {
    int32_t kind, bytes, numbers[MOST_NUMBERS];
} Message;

/* Sends the message, if it has a kind, and reads the next one into its place. Gives the bytes read: 0 if the other
 * side is gone, and -1 with an exception from a signal's handler. */
static Py_ssize_t exchange(int out, int in, Message *message) {
    for (size_t unsent = message->kind ? 8 + (size_t)message->bytes : 0;;) {
        Py_ssize_t got = -1;
        int error;
        Py_BEGIN_ALLOW_THREADS
        if (!unsent || write(out, message, unsent) >= 0) unsent = 0, got = read(in, message, sizeof *message);
        error = errno;
        Py_END_ALLOW_THREADS
        if (got >= 0 || error != EINTR) return got < 0 ? 0 : got;
        if (PyErr_CheckSignals()) return -1;
    }
}

static int is_whole(const Message *message, Py_ssize_t got, int kind) {
    return got >= (kind == TURN ? 8 : 12) && got % 4 == 0 && message->kind == kind && message->bytes == got - 8;
}

/* (requests, replies, changes): the moves as a tuple, or the bytes of another reply. None if it has sent nothing. */
static PyObject *kernel_ask(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    Message message;
    Py_ssize_t changes = count == 3 && PyList_Check(args[2]) ? PyList_Size(args[2]) : INT_MAX;
    if (changes > MOST_NUMBERS) Py_RETURN_NONE;
    message.kind = TURN, message.bytes = (int32_t)(4 * changes);
    for (int at = 0; at < changes; at++) message.numbers[at] = (int32_t)PyLong_AsLong(PyList_GetItem(args[2], at));
    int requests = (int)PyLong_AsLong(args[0]), replies = (int)PyLong_AsLong(args[1]);
    Py_ssize_t got = PyErr_Occurred() ? -1 : exchange(requests, replies, &message);
    if (got < 0) return NULL;
    if (!is_whole(&message, got, MOVES)) return PyBytes_FromStringAndSize((char *)&message, got);
    PyObject *moves = PyTuple_New(message.bytes / 4);
    for (int at = 0; moves && at < message.bytes / 4; at++)
        PyTuple_SetItem(moves, at, PyLong_FromLong(message.numbers[at]));
    if (PyErr_Occurred()) Py_CLEAR(moves);
    return moves;
}

/* View.update. Gives 0 with an exception. */
static int show_changes(const Message *turn, PyObject *grid, PyObject *cells, PyObject *points) {
    PyObject *changed = PyList_New(turn->bytes / 4);
    int failed = !changed;
    for (int at = 0; !failed && at < turn->bytes / 4; at++) {
        int idx = turn->numbers[at] >> 4, shown = turn->numbers[at] & 15;
        PyObject *cell = PyList_GetItem(cells, idx), *count = PyLong_FromLong(shown);
        failed = !cell || PyObject_SetAttr(cell, USE_FLAG, shown == FLAG ? Py_True : Py_False);
        if (!failed && shown != FLAG)
            failed = PyObject_SetAttr(cell, IS_REVEALED, Py_True) || PyObject_SetAttr(cell, HINT, count);
        PyObject *point = failed ? NULL : Py_XNewRef(PyList_GetItem(points, idx));
        failed = !point || PyList_SetItem(changed, at, point);
        Py_XDECREF(count);
    }
    failed = failed || PyObject_SetAttr(grid, CHANGED, changed);
    Py_XDECREF(changed);
    return !failed;
}

/* Packs a tuple of exactly a bool and two ints. Gives 0 for anything else. */
static int pack_move(PyObject *move, int rows, int cols, int32_t *packed) {
    if (!PyTuple_CheckExact(move) || PyTuple_Size(move) != 3) return 0;
    PyObject *use_flag = PyTuple_GetItem(move, 0), *row = PyTuple_GetItem(move, 1), *col = PyTuple_GetItem(move, 2);
    if (!PyBool_Check(use_flag) || !PyLong_CheckExact(row) || !PyLong_CheckExact(col)) return 0;
    int huge; /* such a number reads as -1 */
    long y = PyLong_AsLongAndOverflow(row, &huge), x = PyLong_AsLongAndOverflow(col, &huge);
    int is_on_board = y >= 0 && y < rows && x >= 0 && x < cols;
    *packed = is_on_board ? (int32_t)(y * cols + x) << 1 | (use_flag == Py_True) : OFF_BOARD;
    return 1;
}

/* Packs each move of a list. Gives 0 if the list is empty, or if `pack_move` refuses one of its items. */
static int pack_list(PyObject *moves, int rows, int cols, int32_t *packed) {
    Py_ssize_t count = PyList_Size(moves);
    for (Py_ssize_t at = 0; at < count; at++)
        if (!pack_move(PyList_GetItem(moves, at), rows, cols, packed + at)) return 0;
    return count > 0;
}

static int is_usual(PyObject *answer, Message *reply, int rows, int cols) {
    reply->kind = MOVES, reply->bytes = 4;
    if (!PyList_CheckExact(answer)) return pack_move(answer, rows, cols, reply->numbers);
    if (PyList_Size(answer) > MOST_NUMBERS) return 0;
    reply->bytes = (int32_t)(4 * PyList_Size(answer));
    return pack_list(answer, rows, cols, reply->numbers);
}

/* Takes (moves, rows, cols), and returns that list of moves as bytes, however long it is. Returns None for a list that
 * `pack_list` refuses. */
static PyObject *kernel_pack_moves(PyObject *module, PyObject *args) {
    int rows, cols;
    PyObject *moves;
    if (!PyArg_ParseTuple(args, "O!ii", &PyList_Type, &moves, &rows, &cols)) return NULL;
    PyObject *packed = PyBytes_FromStringAndSize(NULL, 4 * PyList_Size(moves));
    if (!packed || pack_list(moves, rows, cols, (int32_t *)PyBytes_AsString(packed))) return packed;
    Py_DECREF(packed);
    Py_RETURN_NONE;
}

/* Answers turns with `reveal`, and gives the bytes of the first other message. `send` takes an unusual answer. */
static PyObject *kernel_serve(PyObject *module, PyObject *args) {
    int requests, replies, rows, cols;
    PyObject *reveal, *send, *grid, *cells, *points;
    Message message;
    if (!PyArg_ParseTuple(args, "iiOOOO!O!ii", &requests, &replies, &reveal, &send, &grid, &PyList_Type, &cells,
                          &PyList_Type, &points, &rows, &cols))
        return NULL;
    for (message.kind = 0;;) {
        Py_ssize_t got = exchange(replies, requests, &message);
        if (got < 0) return NULL;
        if (!is_whole(&message, got, TURN)) return PyBytes_FromStringAndSize((char *)&message, got);
        if (!show_changes(&message, grid, cells, points)) return NULL;
        PyObject *answer = PyObject_CallFunctionObjArgs(reveal, grid, NULL);
        if (answer && !is_usual(answer, &message, rows, cols)) {
            Py_XDECREF(PyObject_CallFunctionObjArgs(send, answer, NULL));
            message.kind = 0;
        }
        Py_XDECREF(answer);
        if (PyErr_Occurred()) return NULL;
    }
}
