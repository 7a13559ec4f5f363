/* This header passes an ordinary turn over a worker's pipes, at the referee's end and at the worker's. It is the twin
 * of that part of worker/wire.py. Any other message, and any long or unusual answer, is left to Python. */

#include <errno.h>
#include <unistd.h>

enum { TURN = 4, MOVES = 6 };      /* These kinds of message are numbered as in worker/wire.py. */
enum { FLAG = 9, OFF_BOARD = -1 }; /* These are as in game/packing.py. */
enum { HEADER_BYTES = 8 };
enum { MOST_NUMBERS = 126 }; /* A message then has at most 512 bytes, which every pipe delivers in one piece. */

/* This is a message as it lies in the pipe. `bytes` is the length of the part of `numbers` that is in use. */
typedef struct {
    int32_t kind, bytes, numbers[MOST_NUMBERS];
} Message;

/* Send the message, unless its kind is 0, and read the next message into its place. Return the number of bytes read.
 * That is 0 if the other side is gone, and -1 if a signal's handler has raised an exception. */
static Py_ssize_t exchange(int out, int in, Message *message) {
    size_t unsent = message->kind ? HEADER_BYTES + (size_t)message->bytes : 0;
    for (;;) {
        Py_ssize_t got = -1;
        int error;
        Py_BEGIN_ALLOW_THREADS
        if (unsent && write(out, message, unsent) >= 0) unsent = 0;
        if (!unsent) got = read(in, message, sizeof *message);
        error = errno;
        Py_END_ALLOW_THREADS
        if (got >= 0) return got;
        if (error != EINTR) return 0;
        if (PyErr_CheckSignals()) return -1;
    }
}

/* Tell whether the `got` bytes are one whole message of this kind. A turn may be empty, but an answer may not. */
static int is_whole(const Message *message, Py_ssize_t got, int kind) {
    int fewest_bytes = kind == TURN ? HEADER_BYTES : HEADER_BYTES + 4;
    return got >= fewest_bytes && got % 4 == 0 && message->kind == kind && message->bytes == got - HEADER_BYTES;
}

/* This is the referee's end of a turn: it sends the changes, and returns the worker's moves. */
static PyObject *kernel_ask(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    Message message;
    if (count != 3 || !PyList_Check(args[2])) Py_RETURN_NONE;
    Py_ssize_t changes = PyList_Size(args[2]);
    if (changes > MOST_NUMBERS) Py_RETURN_NONE;
    message.kind = TURN;
    message.bytes = (int32_t)(4 * changes);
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

/* Apply a turn's changes to the grid, as `View.update` in game/view.py does. Return 0 if an exception is raised. */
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

/* Pack a move that is a tuple of exactly a bool and two ints into `*packed`. Return 0 for any other object. */
static int pack_move(PyObject *move, int rows, int cols, int32_t *packed) {
    if (!PyTuple_CheckExact(move) || PyTuple_Size(move) != 3) return 0;
    PyObject *use_flag = PyTuple_GetItem(move, 0), *row = PyTuple_GetItem(move, 1), *col = PyTuple_GetItem(move, 2);
    if (!PyBool_Check(use_flag) || !PyLong_CheckExact(row) || !PyLong_CheckExact(col)) return 0;
    int overflow; /* A number that overflows reads as -1, which is off the board. */
    long y = PyLong_AsLongAndOverflow(row, &overflow), x = PyLong_AsLongAndOverflow(col, &overflow);
    int is_on_board = y >= 0 && y < rows && x >= 0 && x < cols;
    *packed = is_on_board ? (int32_t)(y * cols + x) << 1 | (use_flag == Py_True) : OFF_BOARD;
    return 1;
}

/* Pack each move of a list. Return 0 if the list is empty, or if `pack_move` refuses one of its items. */
static int pack_list(PyObject *moves, int rows, int cols, int32_t *packed) {
    Py_ssize_t count = PyList_Size(moves);
    for (Py_ssize_t at = 0; at < count; at++)
        if (!pack_move(PyList_GetItem(moves, at), rows, cols, packed + at)) return 0;
    return count > 0;
}

/* Make the reply for an answer that is one plain move or a short list of them. Return 0 for any other answer. */
static int pack_answer(PyObject *answer, Message *reply, int rows, int cols) {
    reply->kind = MOVES;
    reply->bytes = 4;
    if (!PyList_CheckExact(answer)) return pack_move(answer, rows, cols, reply->numbers);
    if (PyList_Size(answer) > MOST_NUMBERS) return 0;
    reply->bytes = (int32_t)(4 * PyList_Size(answer));
    return pack_list(answer, rows, cols, reply->numbers);
}

/* Return a list of moves as bytes, however long it is. Return None for a list that `pack_list` refuses. */
static PyObject *kernel_pack_moves(PyObject *module, PyObject *args) {
    int rows, cols;
    PyObject *moves;
    if (!PyArg_ParseTuple(args, "O!ii", &PyList_Type, &moves, &rows, &cols)) return NULL;
    PyObject *packed = PyBytes_FromStringAndSize(NULL, 4 * PyList_Size(moves));
    if (!packed || pack_list(moves, rows, cols, (int32_t *)PyBytes_AsString(packed))) return packed;
    Py_DECREF(packed);
    Py_RETURN_NONE;
}

/* This is the worker's end of the pipe: it answers turns by calling `reveal`, until any other message comes. */
static PyObject *kernel_serve(PyObject *module, PyObject *args) {
    int requests, replies, rows, cols;
    PyObject *reveal, *send, *grid, *cells, *points;
    Message message;
    if (!PyArg_ParseTuple(args, "iiOOOO!O!ii", &requests, &replies, &reveal, &send, &grid, &PyList_Type, &cells,
                          &PyList_Type, &points, &rows, &cols))
        return NULL;
    message.kind = 0; /* There is nothing to send before the first turn. */
    for (;;) {
        Py_ssize_t got = exchange(replies, requests, &message);
        if (got < 0) return NULL;
        if (!is_whole(&message, got, TURN)) return PyBytes_FromStringAndSize((char *)&message, got);
        if (!show_changes(&message, grid, cells, points)) return NULL;
        PyObject *answer = PyObject_CallFunctionObjArgs(reveal, grid, NULL);
        if (answer && !pack_answer(answer, &message, rows, cols)) {
            Py_XDECREF(PyObject_CallFunctionObjArgs(send, answer, NULL));
            message.kind = 0; /* Python has sent the reply. */
        }
        Py_XDECREF(answer);
        if (PyErr_Occurred()) return NULL;
    }
}
