/* This header is the twin of solver/tosses.py. It finds coin tosses: cells in which mines can lie in two ways that no
 * later clue can tell apart. A cell's witnesses are its neighbours that show a count, or may yet show one. */

static inline int are_neighbours(const Context *c, int a, int b) {
    return a != b && abs(a / c->cols - b / c->cols) <= 1 && abs(a % c->cols - b % c->cols) <= 1;
}

/* Tell whether every witness of cell `a` is either cell `b` itself, or a witness of `b` too. */
static int shares_its_witnesses(const Context *c, const Position *p, int a, int b) {
    EACH_DIRECTION (d, c->inside[a]) {
        int neighbour = a + c->step[d];
        if (p->state[neighbour] != MINE && neighbour != b && !are_neighbours(c, neighbour, b)) return 0;
    }
    return 1;
}

/* Return the first of two unknown cells beside the clue that no witness can tell apart, or -1 if there are none. */
static int pair_around(const Context *c, const Position *p, int clue) {
    EACH_DIRECTION (one, p->around[clue]) {
        for (int other = one + 1; other < 8; other++) {
            if (!(p->around[clue] >> other & 1)) continue;
            int a = clue + c->step[one], b = clue + c->step[other];
            if (shares_its_witnesses(c, p, a, b) && shares_its_witnesses(c, p, b, a)) return a;
        }
    }
    return -1;
}

/* Return one of two cells that hold at most one mine between them and that nothing can tell apart, or else -1. As in
 * Python, the pair beside the clue that comes first on the board is chosen. */
static int guess_in_a_pair(const Context *c, const Position *p) {
    int first_clue = INT_MAX, found = -1;
    for (int at = 0; at < p->clue_count; at++) {
        int clue = p->clues[at];
        if (clue >= first_clue || p->need[clue] != 1) continue;
        int cell = pair_around(c, p, clue);
        if (cell >= 0) {
            first_clue = clue;
            found = cell;
        }
    }
    return found;
}

/* Append to the chain each new cell that is linked to `cell` by a clue that says "exactly one of these two is a mine".
 * `sides` is +1 or -1 for a cell of a chain, and 0 for any other. Linked cells are on opposite sides. */
static void extend_chain(const Context *c, const Position *p, int cell, int8_t *sides, int *chain, int *length) {
    EACH_DIRECTION (d, c->inside[cell]) {
        int clue = cell + c->step[d];
        if (bits_in(p->around[clue]) != 2) continue;
        int other = clue + c->step[lowest_bit(p->around[clue] & ~opposite_of(d))];
        if (!sides[other]) {
            sides[other] = (int8_t)-sides[cell];
            chain[(*length)++] = other;
        }
    }
}

/* Tell whether a cell outside a chain could show which of the chain's two sides holds the mines. */
static int has_a_witness(Context *c, const Position *p, const int8_t *sides, const int *chain, int length) {
    int found = 0;
    for (int at = 0; at < length; at++)
        EACH_DIRECTION (d, c->inside[chain[at]]) c->tally[chain[at] + c->step[d]] += sides[chain[at]];
    for (int at = 0; at < length; at++) c->tally[chain[at]] = 0;
    for (int at = 0; at < length; at++) {
        EACH_DIRECTION (d, c->inside[chain[at]]) {
            int neighbour = chain[at] + c->step[d];
            if (c->tally[neighbour] && p->state[neighbour] != MINE) found = 1;
            c->tally[neighbour] = 0;
        }
    }
    return found;
}

/* Return the first cell on the board that is part of a chain which is a coin toss, or -1 if there is no such chain. */
static int guess_in_a_chain(Context *c, const Position *p) {
    int8_t *sides = ZEROS(c, scratch, int8_t, c->size);
    int *chain = NEW(c, scratch, int, 2 * p->clue_count + 1);
    int found = -1;
    for (int index = 0; index < p->clue_count; index++) {
        int clue = p->clues[index];
        if (bits_in(p->around[clue]) != 2) continue;
        chain[0] = clue + c->step[lowest_bit(p->around[clue])];
        if (sides[chain[0]]) continue; /* This chain has been looked at. */
        sides[chain[0]] = 1;
        int length = 1, balance = 0, first = INT_MAX;
        for (int at = 0; at < length; at++) {
            extend_chain(c, p, chain[at], sides, chain, &length);
            balance += sides[chain[at]];
            first = smaller(first, chain[at]);
        }
        if (balance == 0 && (found < 0 || first < found) && !has_a_witness(c, p, sides, chain, length)) found = first;
    }
    return found;
}
