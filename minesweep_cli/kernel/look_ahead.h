/* This header is the twin of solver/look_ahead.py, which explains the search and its constants. It does the same
 * operations on doubles in the same order, so that both choose the same cell. */

#define RARE 0.02
#define CLOSE 0.98
#define OWN_WEIGHT 0.3
enum { FINALISTS = 4, MAX_STEPS_TO_SEARCH = 3000, NEXT_GUESSES = 3 };

/* This holds a cell, and the estimated chance of winning the game by opening it. */
typedef struct {
    int cell;
    int tells; /* The cell can show more than one count. */
    double chance;
} Rated;

typedef struct {
    Context *c;
    const Effort *effort;
    const Network *network;
    uint8_t *shown; /* This is a work array with an entry for each cell. */
} LookAhead;

static LookAhead new_look_ahead(Context *c, const Effort *effort, const Network *network) {
    return (LookAhead){c, effort, network, NEW(c, scratch, uint8_t, c->size)};
}

/* Fill `after` and `odds_after` for the case that a hidden cell shows this count. Return 0 if it cannot. */
static int suppose(LookAhead *l, const Position *p, int cell, int count, Position *after, Odds *odds_after) {
    *after = copied(l->c, p);
    l->shown[cell] = (uint8_t)count;
    return see(l->c, after, &cell, l->shown, 1) < 0 && find_odds(l->c, after, odds_after);
}

static double searched_rating(LookAhead *l, const Position *p, const Odds *odds, double breadth);

/* Rate a hidden cell by solving the position once for each count that the cell could show. */
static Rated rated(LookAhead *l, const Position *p, const Odds *odds, int cell, double risk, double breadth) {
    Context *c = l->c;
    double untried = 1 - risk, total = 0, rating = 0;
    int possible_counts = 0, known_mines = bits_in(neighbours_that_are(c, p, cell, MINE));
    int highest = known_mines + bits_in(neighbours_that_are(c, p, cell, UNKNOWN));
    for (int count = known_mines; count <= highest && !(possible_counts && untried < RARE); count++) {
        Mark before = mark(c);
        Position after;
        Odds odds_after;
        if (suppose(l, p, cell, count, &after, &odds_after)) {
            double chance = share(c, &odds_after, odds);
            rating = searched_rating(l, &after, &odds_after, breadth * chance);
            total += chance * rating;
            untried -= chance;
            possible_counts++;
        }
        release(c, before);
    }
    if (untried < 1e-9) return (Rated){cell, possible_counts > 1, total};
    return (Rated){cell, 1, total + untried * rating};
}

/* Insert a guess among the `count` that are there, after all that are at least as good. */
static void insert_by_chance(Rated *guesses, int count, Rated new) {
    for (; count && guesses[count - 1].chance < new.chance; count--) guesses[count] = guesses[count - 1];
    guesses[count] = new;
}

/* Fill `guesses` with up to `most` of the safest guesses, best first, and return their number. */
static int rated_guesses(LookAhead *l, const Position *p, const Odds *odds, int most, double breadth, Rated *guesses) {
    Candidate ranked[MOST_CANDIDATES];
    int candidate_count = candidate_guesses(l->c, p, odds, l->effort, ranked), count = 0;
    double least_safety = 0;
    for (int at = 0; at < candidate_count && count < most && 1 - ranked[at].risk >= least_safety; at++) {
        Rated guess = rated(l, p, odds, ranked[at].cell, ranked[at].risk, breadth);
        if (guess.tells) {
            if (!count) least_safety = l->effort->shortlist * (1 - ranked[at].risk);
            insert_by_chance(guesses, count++, guess);
        } else if (at == 0) {
            guesses[0] = guess; /* This stays only if no cell tells anything. */
        }
    }
    return larger(count, 1);
}

/* Return the safe cell whose neighbours are most likely to hold no new mine, or -1 if none can tell anything. */
static int most_promising_safe_cell(Context *c, const Position *p, const Odds *odds) {
    const double *risks = frontier_risks(c, odds);
    int *cells = NEW(c, scratch, int, p->safe + odds->safe), best = -1;
    double best_chance = 0;
    list_safe_cells(c, p, odds, cells);
    for (const int *cell = cells; cell < cells + p->safe + odds->safe; cell++) {
        double chance = 1;
        EACH_DIRECTION (d, neighbours_that_are(c, p, *cell, UNKNOWN)) {
            double risk = risk_of(odds, risks, *cell + c->step[d]);
            if (risk < 1) chance *= 1 - risk;
        }
        if (chance < 1 && (chance > best_chance || (chance == best_chance && *cell < best))) {
            best = *cell;
            best_chance = chance;
        }
    }
    return best;
}

/* Return the chance of winning a position, after a search of this breadth. */
static double searched_rating(LookAhead *l, const Position *p, const Odds *odds, double breadth) {
    double own = rating_of(l->c, p, odds, l->network);
    if (breadth <= 1 || has_at_most(odds, 1)) return own;
    Rated searched[NEXT_GUESSES];
    if (p->safe || odds->safe) {
        int cell = most_promising_safe_cell(l->c, p, odds);
        if (cell < 0) return own;
        searched[0] = rated(l, p, odds, cell, 0, breadth);
    } else {
        rated_guesses(l, p, odds, NEXT_GUESSES, breadth / NEXT_GUESSES, searched);
    }
    return OWN_WEIGHT * own + (1 - OWN_WEIGHT) * searched[0].chance;
}

/* Return the guess with the best chance of winning. */
static int look_ahead(LookAhead *l, const Position *p, const Odds *odds) {
    Rated guesses[MOST_CANDIDATES], searched[FINALISTS];
    int count = rated_guesses(l, p, odds, l->effort->candidates, 0, guesses), finalists = 1;
    while (finalists < smaller(count, FINALISTS) && guesses[finalists].chance >= CLOSE * guesses[0].chance) finalists++;
    double breadth = l->effort->breadth, steps = 0;
    for (int at = 0; at < odds->region_count; at++) steps += odds->regions[at]->cost;
    if (!breadth || finalists == 1 || steps > MAX_STEPS_TO_SEARCH) return guesses[0].cell;
    const double *risks = frontier_risks(l->c, odds);
    for (int at = 0; at < finalists; at++) {
        int cell = guesses[at].cell;
        insert_by_chance(searched, at, rated(l, p, odds, cell, risk_of(odds, risks, cell), breadth));
    }
    return searched[0].cell;
}
