/* position.py and deduction.py's two rules, over flat arrays. */

enum { UNKNOWN, OPEN, SAFE, MINE };

typedef struct {
    int unknown, mines_left, safe, clue_count;
    int *clues; /* open cells that had unknown neighbours; `regions_of` drops those that have none left */
    uint8_t *state;
    uint8_t *around; /* of an open cell: the directions of its unknown neighbours */
    int8_t *need;    /* and the mines among them */
} Position;

static size_t position_bytes(const Context *c) { return (size_t)c->size * (sizeof(int) + 3); }

/* `memory` is zeroed. */
static Position new_position(const Context *c, void *memory, int mines) {
    uint8_t *bytes = (uint8_t *)((int *)memory + c->size);
    return (Position){c->size, mines, 0, 0, memory, bytes, bytes + c->size, (int8_t *)bytes + 2 * c->size};
}

/* With room for one more clue. */
static Position copied(Context *c, const Position *p) {
    Position twin = *p;
    twin.clues = memcpy(NEW(c, scratch, int, p->clue_count + 1), p->clues, sizeof(int) * (size_t)p->clue_count);
    twin.state = memcpy(NEW(c, scratch, uint8_t, 3 * c->size), p->state, 3 * (size_t)c->size);
    twin.around = twin.state + c->size, twin.need = (int8_t *)twin.around + c->size;
    return twin;
}

static inline int neighbours_that_are(const Context *c, const Position *p, int cell, int state) {
    int found = 0;
    EACH_DIRECTION (d, c->inside[cell]) found |= (p->state[cell + c->step[d]] == state) << d;
    return found;
}

static inline void touch(Context *c, int clue, int *touched) {
    if (!c->queued[clue]) c->queued[clue] = 1, c->queue[(*touched)++] = clue;
}

static inline void strike(Context *c, Position *p, int cell, int mine, int *touched) {
    p->unknown--;
    EACH_DIRECTION (d, c->inside[cell]) {
        int clue = cell + c->step[d];
        if (p->around[clue] & 128 >> d) {
            p->around[clue] ^= (uint8_t)(128 >> d), p->need[clue] -= (int8_t)mine;
            touch(c, clue, touched);
        }
    }
}

static inline void mark_cell(Context *c, Position *p, int cell, int mine, int *touched) {
    if (p->state[cell]) return;
    p->state[cell] = mine ? MINE : SAFE;
    p->mines_left -= mine, p->safe += !mine;
    strike(c, p, cell, mine, touched);
}

/* Gives a clue that clashes, or -1. */
static int settle_clues(Context *c, Position *p, int touched) {
    int clash = -1;
    while (touched) {
        int clue = c->queue[--touched], cells = p->around[clue], need = p->need[clue];
        c->queued[clue] = 0;
        if (need < 0 || need > bits_in(cells)) {
            clash = clash < 0 ? clue : clash;
        } else if (clash < 0 && (!need || need == bits_in(cells))) {
            p->around[clue] = 0, p->need[clue] = 0;
            EACH_DIRECTION (d, cells) mark_cell(c, p, clue + c->step[d], need > 0, &touched);
        }
    }
    return clash;
}

/* `cells` are distinct and not yet open; `shown` has their counts, by cell. Gives a clue that clashes, or -1. */
static int see(Context *c, Position *p, const int *cells, const uint8_t *shown, int count) {
    int touched = 0;
    for (int at = 0; at < count; at++)
        if (p->state[cells[at]] == MINE) return cells[at];
    for (int at = 0; at < count; at++) {
        if (p->state[cells[at]] == SAFE) p->safe--;
        else strike(c, p, cells[at], 0, &touched);
        p->state[cells[at]] = OPEN;
    }
    for (int at = 0; at < count; at++) {
        int cell = cells[at], need = shown[cell], around = 0;
        EACH_DIRECTION (d, c->inside[cell]) {
            int state = p->state[cell + c->step[d]];
            around |= !state << d, need -= state == MINE;
        }
        if (around || need) {
            p->around[cell] = (uint8_t)around, p->need[cell] = (int8_t)need;
            p->clues[p->clue_count++] = cell;
            touch(c, cell, &touched);
        }
    }
    return settle_clues(c, p, touched);
}
