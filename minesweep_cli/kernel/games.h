/* This header plays whole games on layouts whose mines are known. It is the twin of `grade` in solver/deduction.py and
 * of solver/risks.py. */

enum { MINED = 16 }; /* This is added to the count of a cell that is itself a mine. */

typedef struct {
    Context c;
    Position p;
    uint8_t *counts, *is_open; /* These two have an entry for each cell. */
    int *unseen;               /* These cells are open, but the position has not been told of them yet. */
    int unseen_count;
    int safe_left;     /* This many safe cells are still hidden. */
    int died_guessing; /* `find_guesses` sets this if the last guess that it found hit a mine. */
} Game;

/* A guess follows `click` earlier clicks, and has a risk of hitting a mine. `bits` is the base 2 logarithm of the
 * number of arrangements before it. */
typedef struct {
    int click;
    double risk, bits;
} Guess;

/* These are the values of `Reasoning` in solver/deduction.py. */
enum { ONE_CELL = 1, SEVERAL_CELLS, MINE_TOTAL };

/* Set up a game with `count` mines, which must all be on the board. Return 0 if there is not enough memory. */
static int open_game(Game *g, int rows, int cols, const int *mines, int count) {
    if (!open_context(&g->c, rows, cols)) return 0;
    size_t size = (size_t)g->c.size;
    /* One allocation holds `unseen`, the position's arrays, `counts` and `is_open`. */
    g->unseen = calloc(1, size * (sizeof(int) + 2) + position_bytes(&g->c));
    if (!g->unseen) {
        close_context(&g->c);
        return 0;
    }
    g->p = new_position(&g->c, g->unseen + size, count);
    g->counts = (uint8_t *)(g->unseen + size) + position_bytes(&g->c);
    g->is_open = g->counts + size;
    g->unseen_count = g->died_guessing = 0;
    g->safe_left = g->c.size - count;
    g->c.has_gil = 0;
    for (int at = 0; at < count; at++) {
        g->counts[mines[at]] |= MINED;
        EACH_DIRECTION (d, g->c.inside[mines[at]]) g->counts[mines[at] + g->c.step[d]]++;
    }
    return 1;
}

static void close_game(Game *g) {
    close_context(&g->c);
    free(g->unseen);
}

static inline int is_mine(const Game *g, int cell) { return g->counts[cell] > 8; }

static inline void open_if_hidden(Game *g, int cell) {
    if (g->is_open[cell]) return;
    g->is_open[cell] = 1;
    g->unseen[g->unseen_count++] = cell;
}

/* Open a safe cell, and flood outwards from each cell that shows 0. */
static void open_cell(Game *g, int first) {
    int at = g->unseen_count;
    open_if_hidden(g, first);
    for (; at < g->unseen_count; at++) {
        int cell = g->unseen[at];
        g->safe_left--;
        if (g->counts[cell]) continue;
        EACH_DIRECTION (d, g->c.inside[cell]) open_if_hidden(g, cell + g->c.step[d]);
    }
}

/* Tell the game's position of the cells that have been opened since the last call. */
static void update_position(Game *g) {
    if (see(&g->c, &g->p, g->unseen, g->counts, g->unseen_count) >= 0) decline(&g->c);
    g->unseen_count = 0;
}

/* Open the start, and then provably safe cells until none is left. Return the hardest reasoning that a move needed, or
 * 0 if no move was made. */
static int grade(Game *g, int start, double budget) {
    Position *p = &g->p;
    int hardest = 0;
    open_cell(g, start);
    while (g->safe_left) {
        int reasoning = ONE_CELL;
        update_position(g);
        begin_question(&g->c, budget);
        if (!p->safe && p->mines_left) {
            settle_regions(&g->c, p);
            reasoning = SEVERAL_CELLS;
        }
        if (!p->safe && p->mines_left) {
            settle(&g->c, p);
            reasoning = MINE_TOTAL;
            if (!p->safe) break;
        }
        hardest = larger(hardest, reasoning);
        int wanted = p->safe ? SAFE : UNKNOWN; /* Once every mine is found, the unknown cells are safe. */
        uint8_t *end = p->state + g->c.size;
        for (uint8_t *found = p->state; (found = memchr(found, wanted, (size_t)(end - found))); found++)
            open_cell(g, (int)(found - p->state));
    }
    return hardest;
}

/* Tell whether a click on the cell would be a guess, and if so, fill in the risk and the bits of `*guess`. */
static int is_a_guess(Game *g, int cell, double budget, Guess *guess) {
    Position *p = &g->p;
    Odds odds;
    update_position(g);
    begin_question(&g->c, budget);
    if (p->state[cell] == UNKNOWN) settle_regions(&g->c, p);
    if (p->state[cell] != UNKNOWN) return 0;
    if (!find_odds(&g->c, p, &odds)) decline(&g->c);
    double risk = risk_of(&odds, frontier_risks(&g->c, &odds), cell);
    if (risk <= 0 || risk >= 1) return 0;
    double log_of_binomial =
        lgamma(odds.interior + 1) - lgamma(odds.interior_mines + 1) - lgamma(odds.interior - odds.interior_mines + 1);
    guess->risk = risk;
    guess->bits = (log(odds.ways.high) + log_of_binomial) / log(2);
    return 1;
}

/* Replay `count` clicks, fill `guesses` with those that were guesses, and return their number. If `first_is_safe`, the
 * rules protected the first click, so it was no guess. */
static int find_guesses(Game *g, const int *clicked, int count, int first_is_safe, double budget, Guess *guesses) {
    int found = 0;
    for (int at = 0; at < count; at++) {
        int cell = clicked[at];
        if (g->is_open[cell]) decline(&g->c);
        int is_known_safe = g->p.state[cell] == SAFE || (at == 0 && first_is_safe);
        int was_a_guess = !is_known_safe && is_a_guess(g, cell, budget, guesses + found);
        if (was_a_guess) guesses[found++].click = at;
        if (is_mine(g, cell)) {
            g->died_guessing = was_a_guess;
            break;
        }
        open_cell(g, cell);
    }
    return found;
}
