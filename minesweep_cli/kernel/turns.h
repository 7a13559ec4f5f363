/* This header passes ordinary turns over a worker's pipes, at the referee's end and at the worker's. It is the twin of
 * that part of worker/wire.py, and of `_take_turns` in referee/referee.py. Any other message, and any long, late or
 * unusual answer, is left to Python. */

#include <errno.h>
#include <unistd.h>

enum { TURN = 4, MOVES = 6 }; /* These kinds of message are numbered as in worker/wire.py. */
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

/* This is a copy of the attributes of a Stopwatch of referee/stopwatch.py, along with the function `perf_counter`. */
typedef struct {
    PyObject *clock, *perf_counter;
    double move_limit, game_limit, stolen_before_game, seconds, slowest;
    int is_running;
    double began, limit, stolen_before_move;
} Stopwatch;

/* Return the time by `perf_counter`. Do nothing if an exception has been raised. */
static double time_now(const Stopwatch *w) {
    return PyErr_Occurred() ? -1 : real_of(PyObject_CallNoArgs(w->perf_counter));
}

/* This is the twin of `Stopwatch.start`. */
static void start_timing(Stopwatch *w) {
    w->stolen_before_move = get_real(w->clock, STOLEN);
    w->limit = fmin(w->move_limit, w->game_limit - w->seconds + (w->stolen_before_move - w->stolen_before_game));
    w->is_running = 1;
    w->began = time_now(w);
    set_real(w->clock, DEADLINE, w->began - w->stolen_before_move + w->limit);
}

/* This is the twin of `Stopwatch.stop`. For a late answer it returns 0, and leaves the stopwatch running. */
static int stop_timing(Stopwatch *w) {
    set_real(w->clock, DEADLINE, INFINITY);
    double took = time_now(w) - w->began;
    if (PyErr_Occurred() || took > w->limit) return 0;
    w->is_running = 0;
    w->seconds += took;
    w->slowest = fmax(w->slowest, took);
    return 1;
}

/* Play turns until the game ends, a turn is large, or a reply needs Python. In that last case the stopwatch is left
 * running, the reply is in `*message`, and its number of bytes is returned. */
static Py_ssize_t take_turns(int requests, int replies, Minefield *m, Stopwatch *w, Message *message) {
    while (!has_ended(m) && m->change_count <= MOST_NUMBERS && !PyErr_Occurred()) {
        message->kind = TURN;
        message->bytes = 4 * m->change_count;
        memcpy(message->numbers, m->changes, (size_t)message->bytes);
        start_timing(w);
        Py_ssize_t got = PyErr_Occurred() ? -1 : exchange(requests, replies, message);
        if (!is_whole(message, got, MOVES)) return got;
        int count = message->bytes / 4;
        int may_stall = m->ignored_in_a_row + count >= m->stall_limit; /* Python words the fault from the moves. */
        if (may_stall || !stop_timing(w)) return got;
        begin_turn(m);
        for (int at = 0; at < count && !has_ended(m); at++)
            if (!apply_move(m, message->numbers[at])) break;
    }
    return 0;
}

/* This is the referee's end of the pipe. It copies the stopwatch in, takes turns, and copies the stopwatch back. */
static PyObject *kernel_take_turns(PyObject *module, PyObject *args) {
    int requests, replies;
    PyObject *game, *stopwatch;
    Stopwatch w = {0};
    Message message;
    if (!PyArg_ParseTuple(args, "iiO!OO", &requests, &replies, minefield_class, &game, &stopwatch, &w.perf_counter))
        return NULL;
    w.clock = PyObject_GetAttr(stopwatch, CLOCK);
    w.move_limit = get_real(stopwatch, MOVE_LIMIT);
    w.game_limit = get_real(stopwatch, GAME_LIMIT);
    w.stolen_before_game = get_real(stopwatch, STOLEN_BEFORE_GAME);
    w.seconds = get_real(stopwatch, SECONDS);
    w.slowest = get_real(stopwatch, SLOWEST);
    Py_ssize_t got = take_turns(requests, replies, (Minefield *)game, &w, &message);
    Py_XDECREF(w.clock);
    set_real(stopwatch, SECONDS, w.seconds);
    set_real(stopwatch, SLOWEST, w.slowest);
    if (!w.is_running) return declined();
    set_real(stopwatch, BEGAN, w.began);
    set_real(stopwatch, LIMIT, w.limit);
    set_real(stopwatch, STOLEN_BEFORE_MOVE, w.stolen_before_move);
    if (PyErr_Occurred() || PyObject_SetAttr(stopwatch, IS_RUNNING, Py_True)) return NULL;
    return PyBytes_FromStringAndSize((char *)&message, got);
}

/* Apply a turn's changes to the grid, as `View.update` in game/view.py does. Return 0 if an exception is raised. */
static int show_changes(const Message *turn, PyObject *grid, PyObject *cells, PyTypeObject *cell_class,
                        PyObject *points) {
    PyObject *changed = PyList_New(turn->bytes / 4);
    int failed = !changed;
    for (int at = 0; !failed && at < turn->bytes / 4; at++) {
        int idx = turn->numbers[at] >> 4;
        PyObject *cell = PyList_GetItem(cells, idx);
        failed = !cell || !show_on_cell(cell, cell_class, turn->numbers[at] & 15);
        PyObject *point = failed ? NULL : Py_XNewRef(PyList_GetItem(points, idx));
        failed = !point || PyList_SetItem(changed, at, point);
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
    PyTypeObject *cell_class;
    Message message;
    if (!PyArg_ParseTuple(args, "iiOOOO!O&O!ii", &requests, &replies, &reveal, &send, &grid, &PyList_Type, &cells,
                          as_cell_class, &cell_class, &PyList_Type, &points, &rows, &cols))
        return NULL;
    message.kind = 0; /* There is nothing to send before the first turn. */
    for (;;) {
        Py_ssize_t got = exchange(replies, requests, &message);
        if (got < 0) return NULL;
        if (!is_whole(&message, got, TURN)) return PyBytes_FromStringAndSize((char *)&message, got);
        if (!show_changes(&message, grid, cells, cell_class, points)) return NULL;
        PyObject *answer = PyObject_CallFunctionObjArgs(reveal, grid, NULL);
        if (answer && !pack_answer(answer, &message, rows, cols)) {
            Py_XDECREF(PyObject_CallFunctionObjArgs(send, answer, NULL));
            message.kind = 0; /* Python has sent the reply. */
        }
        Py_XDECREF(answer);
        if (PyErr_Occurred()) return NULL;
    }
}
