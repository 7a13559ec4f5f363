/* What one solver works with: its board's shape, its memory, and its budget. Nothing is global, so threads may run
 * several at once. */

typedef struct Chunk {
    struct Chunk *next;
    size_t size, used;
    double data[]; /* for its alignment */
} Chunk;

/* Memory that is given back all at once, or down to a mark. Its chunks are kept for the next use. */
typedef struct {
    Chunk *first, *current;
    size_t held;
} Arena;

typedef struct {
    Chunk *chunk;
    size_t used;
} Mark;

enum { BUCKETS = 256, STEPS_BETWEEN_SIGNALS = 1 << 18 };
#define MOST_HELD ((size_t)64 << 20)
#define MOST_CACHED ((size_t)2 << 20)

typedef struct {
    int rows, cols, size;
    int step[8];     /* to each neighbour, in rising order; 7 - d is the opposite of direction d */
    uint8_t *inside; /* for each cell, the directions that stay on the board */
    uint8_t *queued; /* these three are all 0 between uses */
    int *slot, *tally;
    int *queue;
    Arena scratch, kept;
    struct Region *solved[BUCKETS];
    size_t cached;
    double steps_left, next_signals;
    int has_gil;
    jmp_buf way_out;
} Context;

#define EACH_DIRECTION(d, mask) for (int left_ = (mask), d; left_ && (d = lowest_bit(left_), 1); left_ &= left_ - 1)
#define NEW(c, arena, type, n) ((type *)take(c, &(c)->arena, sizeof(type) * (size_t)(n)))
#define ZEROS(c, arena, type, n) ((type *)memset(NEW(c, arena, type, n), 0, sizeof(type) * (size_t)(n)))

static inline int lowest_bit(int mask) {
#ifdef __GNUC__
    return __builtin_ctz((unsigned)mask);
#else
    int bit = 0;
    while (!(mask >> bit & 1)) bit++;
    return bit;
#endif
}

static inline int bits_in(int byte) {
    byte = (byte & 0x55) + (byte >> 1 & 0x55);
    byte = (byte & 0x33) + (byte >> 2 & 0x33);
    return (byte + (byte >> 4)) & 15;
}

static inline uint64_t mixed(uint64_t value) {
    value = (value ^ value >> 31) * 0x9E3779B97F4A7C15u;
    value = (value ^ value >> 29) * 0xD6E8FEB86659FD93u;
    return value ^ value >> 32;
}

/* Leaves the question to the reference, which has no limit on its numbers and words every refusal. */
static void decline(Context *c) { longjmp(c->way_out, 1); }

/* Counts no fewer steps than the reference would, so whatever is answered here fits its budget there too. */
static inline void spend(Context *c, double steps) {
    if ((c->steps_left -= steps) < 0) decline(c);
    if ((c->next_signals -= steps) < 0) {
        c->next_signals = STEPS_BETWEEN_SIGNALS;
        if (c->has_gil && PyErr_CheckSignals()) decline(c);
    }
}

static void next_chunk(Context *c, Arena *arena, size_t bytes) {
    Chunk **link = arena->current ? &arena->current->next : &arena->first;
    if (!*link || (*link)->size < bytes) {
        size_t size = bytes + arena->held / 2 + 16384;
        Chunk *chunk = arena->held + size > MOST_HELD + 64 * (size_t)c->size ? NULL : malloc(sizeof(Chunk) + size);
        if (!chunk) decline(c);
        chunk->next = *link, chunk->size = size, arena->held += size;
        *link = chunk;
    }
    arena->current = *link;
    arena->current->used = 0;
}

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

static inline void release(Context *c, Mark to) {
    if ((c->scratch.current = to.chunk)) to.chunk->used = to.used;
}

static void begin_question(Context *c, double budget) {
    c->steps_left = budget;
    c->scratch.current = NULL;
    if (c->cached > MOST_CACHED) {
        memset(c->solved, 0, sizeof c->solved);
        c->kept.current = NULL, c->cached = 0;
    }
}

static int open_context(Context *c, int rows, int cols) {
    memset(c, 0, sizeof *c);
    c->rows = rows, c->cols = cols, c->size = rows * cols, c->has_gil = 1;
    if (!(c->slot = calloc((size_t)c->size, 3 * sizeof(int) + 2))) return 0;
    c->tally = c->slot + c->size, c->queue = c->tally + c->size;
    c->inside = (uint8_t *)(c->queue + c->size), c->queued = c->inside + c->size;
    for (int d = 0; d < 8; d++) c->step[d] = ((d + d / 4) / 3 - 1) * cols + (d + d / 4) % 3 - 1;
    for (int y = 0, cell = 0; y < rows; y++) {
        int in_row = (y ? 0xFF : 0xF8) & (y < rows - 1 ? 0xFF : 0x1F);
        for (int x = 0; x < cols; x++)
            c->inside[cell++] = (uint8_t)(in_row & (x ? 0xFF : 0xD6) & (x < cols - 1 ? 0xFF : 0x6B));
    }
    return 1;
}

static void close_context(Context *c) {
    Chunk *lists[] = {c->scratch.first, c->kept.first};
    for (int at = 0; at < 2; at++)
        for (Chunk *chunk = lists[at], *next; chunk; chunk = next) next = chunk->next, free(chunk);
    free(c->slot);
}
