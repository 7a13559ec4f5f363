/* This header holds what one solver works with: the shape of its board, its memory and its budget. None of it is
 * global, so several threads may each run a solver at once. */

typedef struct Chunk {
    struct Chunk *next;
    size_t size, used;
    double data[]; /* The type only serves to align the memory. */
} Chunk;

/* An arena hands out memory that is given back all at once, or down to a mark. It keeps its chunks for the next use. */
typedef struct {
    Chunk *first, *current;
    size_t held; /* This is the number of bytes in all its chunks. */
} Arena;

/* A mark records how full the scratch arena was, so that `release` can give back all that was taken since. */
typedef struct {
    Chunk *chunk;
    size_t used;
} Mark;

enum { BUCKETS = 256, STEPS_BETWEEN_SIGNALS = 1 << 18 };
#define MOST_HELD ((size_t)64 << 20)  /* An arena may hold this many bytes, and 64 more for each cell of the board. */
#define MOST_CACHED ((size_t)2 << 20) /* Past this many bytes, solved regions are forgotten at the next question. */

/* A direction is a number from 0 to 7, which counts a cell's neighbours in reading order. The opposite of direction d
 * is 7 - d. A set of directions is a byte, in which bit d stands for direction d. */
enum { UPWARD = 0x07, DOWNWARD = 0xE0, LEFTWARD = 0x29, RIGHTWARD = 0x94, ALL_DIRECTIONS = 0xFF };

typedef struct {
    int rows, cols, size;
    int step[8];     /* Adding step[d] to a cell gives its neighbour in direction d. */
    uint8_t *inside; /* For each cell, this is the set of directions that stay on the board. */
    /* These three work arrays have an entry for each cell. A function that uses one must leave it all 0 again. */
    uint8_t *queued;
    int *slot, *tally;
    int *queue;                     /* This is the stack of changed clues that `apply_rules` has yet to look at. */
    Arena scratch;                  /* This memory lasts for one question at most. */
    Arena kept;                     /* This memory outlasts a question. It holds the solved regions. */
    struct Region *solved[BUCKETS]; /* This hash table finds a solved region by its clues. */
    size_t cached;                  /* This many bytes of `kept` are in use. */
    double steps_left;
    double next_signals; /* After this many more steps, `spend` checks for Ctrl-C and other signals. */
    int has_gil;         /* Signals can be checked only while this thread holds Python's global lock. */
    jmp_buf way_out;     /* `decline` jumps here. */
} Context;

/* This loops with `d` as the number of each bit that is set in `mask`, from the lowest up. */
#define EACH_DIRECTION(d, mask) for (int left_ = (mask), d; left_ && (d = lowest_bit(left_), 1); left_ &= left_ - 1)
/* These two take an array of `n` items from the arena `scratch` or `kept`. Only ZEROS clears it. */
#define NEW(c, arena, type, n) ((type *)take(c, &(c)->arena, sizeof(type) * (size_t)(n)))
#define ZEROS(c, arena, type, n) ((type *)memset(NEW(c, arena, type, n), 0, sizeof(type) * (size_t)(n)))

static inline int smaller(int a, int b) { return a < b ? a : b; }

static inline int larger(int a, int b) { return a > b ? a : b; }

/* Return the number of the lowest bit that is set. The mask must not be 0. */
static inline int lowest_bit(int mask) {
#ifdef __GNUC__
    return __builtin_ctz((unsigned)mask);
#else
    int bit = 0;
    while (!(mask >> bit & 1)) bit++;
    return bit;
#endif
}

/* Return how many bits of a byte are set. */
static inline int bits_in(int byte) {
    byte = (byte & 0x55) + (byte >> 1 & 0x55);
    byte = (byte & 0x33) + (byte >> 2 & 0x33);
    return (byte + (byte >> 4)) & 15;
}

/* Return the set that holds only the direction opposite to d. */
static inline int opposite_of(int d) { return 128 >> d; }

/* Return a well scrambled hash of a number. */
static inline uint64_t mixed(uint64_t value) {
    value = (value ^ value >> 31) * 0x9E3779B97F4A7C15u;
    value = (value ^ value >> 29) * 0xD6E8FEB86659FD93u;
    return value ^ value >> 32;
}

/* Give up the current question, and never return. The Python solver then answers it, as that has no limit on its
 * numbers and words every error. */
static void decline(Context *c) { longjmp(c->way_out, 1); }

/* Take steps from the budget, and decline if too few were left. The kernel never counts fewer steps than the Python
 * solver would, so whatever it answers would fit the budget there too. */
static inline void spend(Context *c, double steps) {
    c->steps_left -= steps;
    if (c->steps_left < 0) decline(c);
    c->next_signals -= steps;
    if (c->next_signals < 0) {
        c->next_signals = STEPS_BETWEEN_SIGNALS;
        if (c->has_gil && PyErr_CheckSignals()) decline(c);
    }
}

/* Move the arena on to an empty chunk of at least `bytes`, and allocate one if need be. */
static void next_chunk(Context *c, Arena *arena, size_t bytes) {
    Chunk **link = arena->current ? &arena->current->next : &arena->first;
    if (!*link || (*link)->size < bytes) {
        size_t size = bytes + arena->held / 2 + 16384;
        if (arena->held + size > MOST_HELD + 64 * (size_t)c->size) decline(c);
        Chunk *chunk = malloc(sizeof(Chunk) + size);
        if (!chunk) decline(c);
        chunk->next = *link;
        chunk->size = size;
        arena->held += size;
        *link = chunk;
    }
    arena->current = *link;
    arena->current->used = 0;
}

/* Return memory from an arena, aligned to 8 bytes. This declines the question if there is none. */
static inline void *take(Context *c, Arena *arena, size_t bytes) {
    bytes = (bytes + 7) & ~(size_t)7;
    if (!arena->current || arena->current->used + bytes > arena->current->size) next_chunk(c, arena, bytes);
    void *place = (char *)arena->current->data + arena->current->used;
    arena->current->used += bytes;
    if (arena == &c->kept) c->cached += bytes;
    return place;
}

static inline Mark mark(Context *c) {
    return (Mark){c->scratch.current, c->scratch.current ? c->scratch.current->used : 0};
}

/* Give back all the scratch memory that was taken since the mark was made. */
static inline void release(Context *c, Mark to) {
    c->scratch.current = to.chunk;
    if (to.chunk) to.chunk->used = to.used;
}

/* Set the budget for a new question, and give back the memory of the last one. */
static void begin_question(Context *c, double budget) {
    c->steps_left = budget;
    c->scratch.current = NULL;
    if (c->cached > MOST_CACHED) {
        memset(c->solved, 0, sizeof c->solved);
        c->kept.current = NULL;
        c->cached = 0;
    }
}

/* Set up a context for a board. Return 0 if there is not enough memory. */
static int open_context(Context *c, int rows, int cols) {
    memset(c, 0, sizeof *c);
    c->rows = rows;
    c->cols = cols;
    c->size = rows * cols;
    c->has_gil = 1;
    /* One allocation holds all five arrays that have an entry for each cell. */
    c->slot = calloc((size_t)c->size, 3 * sizeof(int) + 2);
    if (!c->slot) return 0;
    c->tally = c->slot + c->size;
    c->queue = c->tally + c->size;
    c->inside = (uint8_t *)(c->queue + c->size);
    c->queued = c->inside + c->size;
    for (int dy = -1, d = 0; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (dy || dx) c->step[d++] = dy * cols + dx;
    for (int y = 0; y < rows; y++) {
        int directions = ALL_DIRECTIONS;
        if (y == 0) directions &= ~UPWARD;
        if (y == rows - 1) directions &= ~DOWNWARD;
        uint8_t *row = memset(c->inside + y * cols, directions, (size_t)cols);
        row[0] &= (uint8_t)~LEFTWARD;
        row[cols - 1] &= (uint8_t)~RIGHTWARD;
    }
    return 1;
}

static void free_arena(Arena *arena) {
    for (Chunk *chunk = arena->first, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
}

static void close_context(Context *c) {
    free_arena(&c->scratch);
    free_arena(&c->kept);
    free(c->slot);
}
