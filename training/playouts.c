/* This file plays games out from a position, with the kernel's own solver, far faster than the referee could.
 * playouts.py compiles it, and describes the functions that are not static.
 *
 * A view has a byte for each cell: the count that it shows, or HIDDEN. A layout has a byte for each cell too: the count
 * that it would show, or more than 8 for a mine. */

#define PyErr_CheckSignals() 0

#include "reasoning.h"
#include "sampling.h"

enum { HIDDEN = 9, REMEMBERED = 1 << 15 };
#define BUDGET 3e6

/* A step is the solver's guess in one position, with the estimated chances of winning before and after it. */
typedef struct {
    uint64_t key; /* This is the hash of the position. */
    int cell;     /* This is -1 if the chance is exact, so that the game need not be played on. */
    double chance, ratings[9];
} Step;

static Context context, *const c = &context;
static int mine_count;
static Effort effort;
static Network network;
static Step steps[REMEMBERED]; /* Games that begin with different guesses often meet again, so steps are remembered. */

void set_up(int rows, int cols, int mines, const Effort *new_effort, const Network *new_network) {
    close_context(c);
    open_context(c, rows, cols);
    mine_count = mines;
    effort = *new_effort;
    network = *new_network;
    memset(steps, 0, sizeof steps);
}

/* Return the position of a view, in `memory`, with all that can be proven until a cell is safe. */
static Position position_of(const uint8_t *view, void *memory) {
    Position p = new_position(c, memset(memory, 0, position_bytes(c)), mine_count);
    int opened[c->size], count = 0;
    for (int cell = 0; cell < c->size; cell++)
        if (view[cell] != HIDDEN) opened[count++] = cell;
    see(c, &p, opened, view, count);
    begin_question(c, BUDGET);
    deduce(c, &p);
    return p;
}

/* Fill in the chance of each count that a cell could show, and the rating and the features of the position that it
 * leads to. `ratings` or `features` may be NULL. */
static void outlook(Position *p, const Odds *odds, int cell, double *chances, double *ratings, double *features) {
    LookAhead l = new_look_ahead(c, &effort, &network);
    int fewest = bits_in(neighbours_that_are(c, p, cell, MINE));
    int most = fewest + bits_in(neighbours_that_are(c, p, cell, UNKNOWN));
    for (int count = fewest; count <= most; count++) {
        Position after;
        Odds odds_after;
        if (!suppose(&l, p, cell, count, &after, &odds_after)) continue;
        chances[count] = share(c, &odds_after, odds);
        if (ratings) ratings[count] = rating_of(c, &after, &odds_after, &network);
        if (features) find_features(c, &after, &odds_after, features + count * FEATURES);
    }
}

/* Open a safe cell, and then every cell that is provably safe. Return 1 if that wins the game. */
static int open_all(Position *p, const uint8_t *layout, int cell) {
    int cells[c->size], count = 1;
    cells[0] = cell;
    while (count) {
        see(c, p, cells, layout, count);
        if (!p->unknown) return 1;
        begin_question(c, BUDGET);
        deduce(c, p);
        count = p->safe;
        list_safe_cells(c, p, &(Odds){0}, cells);
    }
    return !p->unknown;
}

/* Return the solver's step in a position that has no safe cell. */
static const Step *step_in(Position *p) {
    uint64_t key = 1;
    for (int cell = 0; cell < c->size; cell++)
        key = key * 0x100000001B3u + (uint64_t)(p->state[cell] + 4 * p->need[cell]);
    key = mixed(key);
    Step *remembered = steps + key % REMEMBERED, step = {key, -1};
    if (remembered->key == key) return remembered;
    Odds odds;
    int wins;
    begin_question(c, BUDGET);
    find_odds(c, p, &odds);
    if (endgame_guess(c, p, &odds, &effort, &wins) >= 0) {
        step.chance = wins / arrangements_up_to(&odds, INT_MAX);
    } else {
        LookAhead l = new_look_ahead(c, &effort, &network);
        double chances[9] = {0};
        step.cell = forced_guess(c, p, &odds, &effort);
        if (step.cell < 0) step.cell = look_ahead(&l, p, &odds);
        begin_question(c, BUDGET);
        find_odds(c, p, &odds);
        outlook(p, &odds, step.cell, chances, step.ratings, NULL);
        for (int count = 0; count < 9; count++) step.chance += chances[count] * step.ratings[count];
    }
    *remembered = step;
    return remembered;
}

/* Open a safe cell, play the game to its end, and return its score: 1 for a win and 0 for a loss, less the luck of each
 * guess. That luck is the rating after the guess, less the rating expected before it, so its mean is 0. */
static double score_after(Position *p, const uint8_t *layout, int cell) {
    double luck = 0;
    while (!open_all(p, layout, cell)) {
        const Step *step = step_in(p);
        cell = step->cell;
        if (cell < 0 || layout[cell] > 8) return step->chance - luck;
        luck += step->ratings[layout[cell]] - step->chance;
    }
    return 1 - luck;
}

/* Each function below returns 0 if the kernel declines a position. */

int best_guesses(const uint8_t *view, int *cells) {
    if (setjmp(c->way_out)) return 0;
    int memory[2 * c->size];
    Position p = position_of(view, memory);
    Odds odds;
    find_odds(c, &p, &odds);
    if (p.safe || has_at_most(&odds, effort.endgame_arrangements) || forced_guess(c, &p, &odds, &effort) >= 0) return 0;
    LookAhead l = new_look_ahead(c, &effort, &network);
    Rated guesses[MOST_CANDIDATES];
    int count = rated_guesses(&l, &p, &odds, effort.candidates, 0, guesses);
    for (int at = 0; at < count; at++) cells[at] = guesses[at].cell;
    return count;
}

int describe(const uint8_t *view, const int *cells, int count, double *chances, double *features) {
    if (setjmp(c->way_out)) return 0;
    int memory[2 * c->size];
    Position p = position_of(view, memory);
    Odds odds;
    find_odds(c, &p, &odds);
    for (int at = 0; at < count; at++)
        outlook(&p, &odds, cells[at], chances + 9 * at, NULL, features + 9 * FEATURES * at);
    return 1;
}

int play_out(const uint8_t *view, const int *cells, int count, uint64_t seed, int layout_count, uint8_t *layouts,
             double *scores) {
    if (setjmp(c->way_out)) return 0;
    int memory[2 * c->size], other_memory[2 * c->size];
    Position start = position_of(view, memory);
    draw_layouts(c, &start, seed, layout_count, layouts);
    for (const uint8_t *layout = layouts; layout < layouts + layout_count * c->size; layout += c->size)
        for (const int *cell = cells; cell < cells + count; cell++) {
            Position p = start, fresh = new_position(c, memcpy(other_memory, memory, sizeof memory), 0);
            p.clues = fresh.clues;
            p.state = fresh.state;
            p.around = fresh.around;
            p.need = fresh.need;
            *scores++ = layout[*cell] > 8 ? 0 : score_after(&p, layout, *cell);
        }
    return 1;
}
