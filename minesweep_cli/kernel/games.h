/* Whole games on known mines: `grade` of deduction.py, and `guesses_in` of risks.py. */

typedef struct {
    Context c;
    Position p;
    uint8_t *counts, *is_open; /* a mine's count is over 8 */
    int *flood, flooded, safe_left, died_guessing;
} Game;

typedef struct {
    double risk, bits;
} Guess;

/* Each of `mines` is on the board. */
static int open_game(Game *g, int rows, int cols, const int *mines, int count) {
    if (!open_context(&g->c, rows, cols)) return 0;
    size_t size = (size_t)g->c.size;
    if (!(g->flood = calloc(1, size * (sizeof(int) + 2) + position_bytes(&g->c)))) return close_context(&g->c), 0;
    g->p = new_position(&g->c, g->flood + size, count);
    g->counts = (uint8_t *)(g->flood + size) + position_bytes(&g->c), g->is_open = g->counts + size;
    g->flooded = g->died_guessing = 0, g->safe_left = g->c.size - count, g->c.has_gil = 0;
    for (int at = 0; at < count; at++) {
        g->counts[mines[at]] |= 16;
        EACH_DIRECTION (d, g->c.inside[mines[at]]) g->counts[mines[at] + g->c.step[d]]++;
    }
    return 1;
}

static void close_game(Game *g) { close_context(&g->c), free(g->flood); }

static void open_cell(Game *g, int first) {
    if (g->is_open[first]) return;
    int at = g->flooded;
    g->is_open[g->flood[g->flooded++] = first] = 1;
    for (; at < g->flooded; at++, g->safe_left--) {
        int cell = g->flood[at];
        EACH_DIRECTION (d, g->counts[cell] ? 0 : g->c.inside[cell]) {
            if (!g->is_open[cell + g->c.step[d]]) g->is_open[g->flood[g->flooded++] = cell + g->c.step[d]] = 1;
        }
    }
}

static void look(Game *g) {
    if (see(&g->c, &g->p, g->flood, g->counts, g->flooded) >= 0) decline(&g->c);
    g->flooded = 0;
}

/* Gives the hardest reasoning that it took, from 1 to 3, or 0 if it made no move. */
static int grade(Game *g, int start, double budget) {
    Position *p = &g->p;
    int hardest = 0;
    for (open_cell(g, start); g->safe_left;) {
        int reasoning = 1;
        look(g);
        begin_question(&g->c, budget);
        if (!p->safe && p->mines_left) settle_regions(&g->c, p), reasoning = 2;
        if (!p->safe && p->mines_left) settle(&g->c, p), reasoning = 3;
        if (reasoning == 3 && !p->safe) break;
        hardest = reasoning > hardest ? reasoning : hardest;
        uint8_t *end = p->state + g->c.size, *found = p->state;
        for (int wanted = p->safe ? SAFE : UNKNOWN; (found = memchr(found, wanted, (size_t)(end - found))); found++)
            open_cell(g, (int)(found - p->state));
    }
    return hardest;
}

/* Fills `guesses`, and gives how many. The first of `cells` has no risk if `is_protected`. */
static int find_guesses(Game *g, const int *cells, int count, int is_protected, double budget, Guess *guesses) {
    Position *p = &g->p;
    int found = 0;
    for (int at = 0; at < count; at++) {
        int cell = cells[at], before = found;
        if (g->is_open[cell]) decline(&g->c);
        if (p->state[cell] != SAFE && (at || !is_protected)) {
            Odds odds;
            look(g);
            begin_question(&g->c, budget);
            if (!p->state[cell]) settle_regions(&g->c, p);
            if (!p->state[cell]) {
                if (!find_odds(&g->c, p, &odds)) decline(&g->c);
                double risk = risk_of(&odds, frontier_risks(&g->c, &odds), cell), nats = log(odds.ways.high);
                nats += lgamma(odds.interior + 1) - lgamma(odds.interior_mines + 1) -
                        lgamma(odds.interior - odds.interior_mines + 1);
                if (risk > 0 && risk < 1) guesses[found++] = (Guess){risk, nats / log(2)};
            }
        }
        if (g->counts[cell] > 8) {
            g->died_guessing = found > before;
            break;
        }
        open_cell(g, cell);
    }
    return found;
}
