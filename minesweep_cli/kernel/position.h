/* This header is the twin of solver/position.py. It keeps what is known of a board in flat arrays, and applies the two
 * rules that need only one clue. */

/* These are the states of a cell. UNKNOWN is 0, so `!p->state[cell]` tests for an unknown cell. */
enum { UNKNOWN, OPEN, SAFE, MINE };

typedef struct {
    int unknown;    /* This is the number of unknown cells. */
    int mines_left; /* This many mines lie among the unknown cells. */
    int safe;       /* This many cells are proven safe, but are not open yet. */
    int clue_count;
    int *clues; /* These open cells have had unknown neighbours. `regions_of` drops those that have none left. */
    /* The last three arrays have an entry for each cell, and lie one after another in memory. */
    uint8_t *state;
    uint8_t *around; /* For an open cell, this is the set of directions in which it has unknown neighbours. */
    int8_t *need;    /* For an open cell, this is the number of mines among its unknown neighbours. */
} Position;

/* Return how much memory the arrays of a position need. */
static size_t position_bytes(const Context *c) { return (size_t)c->size * (sizeof(int) + 3); }

/* Return a position in which every cell is unknown. `memory` must hold `position_bytes` zeros. */
static Position new_position(const Context *c, void *memory, int mines) {
    uint8_t *bytes = (uint8_t *)((int *)memory + c->size);
    return (Position){.unknown = c->size,
                      .mines_left = mines,
                      .clues = memory,
                      .state = bytes,
                      .around = bytes + c->size,
                      .need = (int8_t *)bytes + 2 * c->size};
}

/* Return a copy of a position in scratch memory. The copy has room for only one more clue. */
static Position copied(Context *c, const Position *p) {
    Position twin = *p;
    twin.clues = memcpy(NEW(c, scratch, int, p->clue_count + 1), p->clues, sizeof(int) * (size_t)p->clue_count);
    twin.state = memcpy(NEW(c, scratch, uint8_t, 3 * c->size), p->state, 3 * (size_t)c->size);
    twin.around = twin.state + c->size;
    twin.need = (int8_t *)twin.around + c->size;
    return twin;
}

/* Return the set of directions in which a cell has a neighbour in the given state. */
static inline int neighbours_that_are(const Context *c, const Position *p, int cell, int state) {
    int found = 0;
    EACH_DIRECTION (d, c->inside[cell]) found |= (p->state[cell + c->step[d]] == state) << d;
    return found;
}

/* Put a changed clue on `c->queue`, unless it is there already. Here and below, `*waiting` is that queue's length. */
static inline void enqueue(Context *c, int clue, int *waiting) {
    if (c->queued[clue]) return;
    c->queued[clue] = 1;
    c->queue[(*waiting)++] = clue;
}

/* Remove a cell that is known to hold 0 or 1 mines from the unknown cells and from the clues around it. */
static inline void remove_from_clues(Context *c, Position *p, int cell, int mines, int *waiting) {
    p->unknown--;
    EACH_DIRECTION (d, c->inside[cell]) {
        int clue = cell + c->step[d];
        if (p->around[clue] & opposite_of(d)) {
            p->around[clue] ^= (uint8_t)opposite_of(d);
            p->need[clue] -= (int8_t)mines;
            enqueue(c, clue, waiting);
        }
    }
}

/* Mark a cell that is still unknown: as a mine if `mines` is 1, and as safe if it is 0. */
static inline void mark_cell(Context *c, Position *p, int cell, int mines, int *waiting) {
    if (p->state[cell]) return;
    p->state[cell] = mines ? MINE : SAFE;
    p->mines_left -= mines;
    p->safe += 1 - mines;
    remove_from_clues(c, p, cell, mines, waiting);
}

/* Apply the two one-clue rules until the queue of changed clues is empty. Return a clue that clashes, or -1. */
static int apply_rules(Context *c, Position *p, int waiting) {
    int clash = -1;
    while (waiting) {
        int clue = c->queue[--waiting];
        c->queued[clue] = 0;
        if (clash >= 0) continue; /* The queue must still be emptied. */
        int around = p->around[clue], need = p->need[clue];
        if (need < 0 || need > bits_in(around)) {
            clash = clue;
        } else if (!need || need == bits_in(around)) {
            p->around[clue] = 0;
            p->need[clue] = 0;
            EACH_DIRECTION (d, around) mark_cell(c, p, clue + c->step[d], need > 0, &waiting);
        }
    }
    return clash;
}

/* Take in `count` newly opened cells, which must be distinct. `shown[cell]` is the number that a cell shows. Return a
 * clue that clashes, or -1. */
static int see(Context *c, Position *p, const int *cells, const uint8_t *shown, int count) {
    int waiting = 0;
    for (int at = 0; at < count; at++)
        if (p->state[cells[at]] == MINE) return cells[at];
    for (int at = 0; at < count; at++) {
        if (p->state[cells[at]] == SAFE) p->safe--;
        else remove_from_clues(c, p, cells[at], 0, &waiting);
        p->state[cells[at]] = OPEN;
    }
    for (int at = 0; at < count; at++) {
        int cell = cells[at], need = shown[cell], around = 0;
        EACH_DIRECTION (d, c->inside[cell]) { /* This loop is faster without branches. */
            int state = p->state[cell + c->step[d]];
            around |= (state == UNKNOWN) << d;
            need -= state == MINE;
        }
        if (around || need) {
            p->around[cell] = (uint8_t)around;
            p->need[cell] = (int8_t)need;
            p->clues[p->clue_count++] = cell;
            enqueue(c, cell, &waiting);
        }
    }
    return apply_rules(c, p, waiting);
}
