/* This header is the twin of solver/guessing.py, which explains how a guess is chosen. It does the same operations on
 * doubles in the same order, so that both choose the same cell. Every `risks` here comes from `frontier_risks`. */

/* These are the fields of `Effort` in solver/guessing.py, which explains them. */
typedef struct {
    double endgame_arrangements, endgame_steps, shortlist;
    int interior_cells, candidates;
    double stuck, dead_end, second_best;
    int toss_mines;
} Effort;

enum { MAX_MINES = 2000, MOST_CANDIDATES = 64 };

typedef struct {
    double risk;
    int unknown_neighbours, cell;
} Candidate;

/* Tell whether candidate `a` ranks before `b`: by its risk, then by its unknown neighbours, and then by its cell. */
static inline int ranks_before(const Candidate *a, const Candidate *b) {
    if (a->risk != b->risk) return a->risk < b->risk;
    if (a->unknown_neighbours != b->unknown_neighbours) return a->unknown_neighbours < b->unknown_neighbours;
    return a->cell < b->cell;
}

/* Insert a candidate among the `count` ranked ones, and keep only the best `most`. Return the new count. */
static int rank_candidate(Candidate *ranked, int count, int most, Candidate new) {
    int at = count;
    for (; at && !ranks_before(ranked + at - 1, &new); at--)
        if (at < most) ranked[at] = ranked[at - 1];
    if (at < most) ranked[at] = new;
    return smaller(count + 1, most);
}

/* Two interior cells are of one kind if they have equally many unknown neighbours, and the same neighbours on the
 * frontier. `cell` is the first cell of the kind. */
typedef struct {
    int cell, unknown_neighbours, frontier_count, frontier[8];
} Kind;

static inline int interior_neighbours(const Kind *kind) { return kind->unknown_neighbours - kind->frontier_count; }

static inline int is_same_kind(const Kind *a, const Kind *b) {
    return a->unknown_neighbours == b->unknown_neighbours && a->frontier_count == b->frontier_count &&
           !memcmp(a->frontier, b->frontier, sizeof a->frontier);
}

/* Fill `kinds` with the `most` kinds of interior cell that have the fewest interior neighbours. Return their number. */
static int interior_kinds(const Context *c, const Position *p, const double *risks, Kind *kinds, int most) {
    int count = 0;
    for (int cell = 0; cell < c->size; cell++) {
        if (p->state[cell] || risks[cell] >= 0) continue;
        Kind new = {.cell = cell};
        EACH_DIRECTION (d, c->inside[cell]) {
            int neighbour = cell + c->step[d];
            new.unknown_neighbours += p->state[neighbour] == UNKNOWN;
            if (risks[neighbour] >= 0) new.frontier[new.frontier_count++] = neighbour;
        }
        int at = count, is_new = 1;
        while (at && interior_neighbours(kinds + at - 1) > interior_neighbours(&new)) at--;
        if (at == most) continue;
        for (int n = 0; is_new && n < at; n++) is_new = !is_same_kind(kinds + n, &new);
        if (!is_new) continue;
        count = smaller(count + 1, most);
        memmove(kinds + at + 1, kinds + at, sizeof(Kind) * (size_t)(count - 1 - at));
        kinds[at] = new;
    }
    return count;
}

/* Fill `ranked` with the guesses that are worth a closer look, safest first. Return their number. */
static int candidates(Context *c, const Position *p, const Odds *odds, const double *risks, const Effort *effort,
                      Candidate *ranked) {
    double least_risk = odds->interior_risk;
    int count = 0;
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++) {
        if (each->risk < least_risk) least_risk = each->risk;
        for (const int *cell = each->group->cells; cell < each->group->cells + each->group->size; cell++) {
            Candidate new = {each->risk, bits_in(neighbours_that_are(c, p, *cell, UNKNOWN)), *cell};
            count = rank_candidate(ranked, count, effort->candidates, new);
        }
    }
    if (1 - odds->interior_risk >= effort->shortlist * (1 - least_risk)) {
        Kind kinds[MOST_CANDIDATES];
        for (int at = interior_kinds(c, p, risks, kinds, effort->interior_cells) - 1; at >= 0; at--) {
            Candidate new = {odds->interior_risk, kinds[at].unknown_neighbours, kinds[at].cell};
            count = rank_candidate(ranked, count, effort->candidates, new);
        }
    }
    return count;
}

/* Rate the position after a guess, where 1 means that no further guess will be needed. */
static double prospect(const Odds *odds, int safe_cells, const Effort *effort) {
    if (has_at_most(odds, 1)) return 1;
    double least = odds->interior_risk, second_least = least;
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++) {
        if (!each->risk) continue;
        for (int n = 0; n < smaller(each->group->size, 2); n++) {
            if (each->risk < least) {
                second_least = least;
                least = each->risk;
            } else if (each->risk < second_least) {
                second_least = each->risk;
            }
        }
    }
    double next_risk = fmin(least + effort->second_best * (second_least - least), 2.0 / 3);
    double worth_when_stuck = (1 - next_risk) * (1 - effort->stuck);
    return 1 - (1 - worth_when_stuck) * pow(effort->dead_end, safe_cells);
}

/* Estimate the chance to survive a guess and to get further. Return 0 as soon as it is clear that the estimate cannot
 * exceed `to_beat`. `shown` is a work array with an entry for each cell. */
static double worth_of(Context *c, const Position *p, const Odds *odds, Candidate guess, double to_beat,
                       const Effort *effort, uint8_t *shown) {
    double untried = 1 - guess.risk; /* This is the chance of all the counts that have not been tried yet. */
    double worth = 0;
    int possible_counts = 0, known_mines = bits_in(neighbours_that_are(c, p, guess.cell, MINE));
    for (int count = known_mines; count <= known_mines + guess.unknown_neighbours; count++) {
        if (worth + untried <= to_beat) return 0;
        if (untried < 1e-9) break;
        Mark before = mark(c);
        Position after = copied(c, p);
        Odds odds_after;
        shown[guess.cell] = (uint8_t)count;
        if (see(c, &after, &guess.cell, shown, 1) < 0 && find_odds(c, &after, &odds_after)) {
            double chance = share(c, &odds_after, odds);
            untried -= chance;
            possible_counts++;
            worth += chance * prospect(&odds_after, after.safe + odds_after.safe, effort);
        }
        release(c, before);
    }
    /* A cell that can show only one count tells nothing, so opening it is a risk for no gain. */
    return possible_counts > 1 ? worth : worth / 100;
}

/* Return the unknown cell with the least risk, or the first of them if several are equal. */
static int safest(const Context *c, const Position *p, const Odds *odds, const double *risks) {
    int best = -1;
    for (int cell = 0; cell < c->size; cell++)
        if (!p->state[cell] && (best < 0 || risk_of(odds, risks, cell) < risk_of(odds, risks, best))) best = cell;
    return best;
}

/* Return the cell of the candidate guess that is worth most. */
static int look_ahead(Context *c, const Position *p, const Odds *odds, const Effort *effort, const Candidate *ranked,
                      int count) {
    uint8_t *shown = NEW(c, scratch, uint8_t, c->size);
    double *bonuses = ZEROS(c, scratch, double, c->size);
    for (int at = 0; at < count; at++) bonuses[ranked[at].cell] = 1;
    if (effort->toss_mines) add_toss_bonuses(c, p, odds, effort->toss_mines, bonuses);
    int best = 0;
    double best_worth = 0;
    for (int at = 0; at < count; at++) {
        double bonus = bonuses[ranked[at].cell];
        double worth = bonus * worth_of(c, p, odds, ranked[at], best_worth / bonus, effort, shown);
        if (worth > best_worth) {
            best = at;
            best_worth = worth;
        }
    }
    return ranked[best].cell;
}

/* Return the cell to open, in a position in which all that can be proven has been, and no cell is safe. */
static int best_guess(Context *c, Position *p, const Effort *effort) {
    Odds odds;
    if (!p->unknown || !find_odds(c, p, &odds)) decline(c);
    const double *risks = frontier_risks(c, &odds);
    if (p->mines_left <= MAX_MINES) {
        int cell = PAST_THE_BUDGET;
        if (has_at_most(&odds, effort->endgame_arrangements))
            cell = perfect_guess(c, p, &odds, risks, effort->endgame_steps * c->size);
        if (cell == NO_CELL_TELLS) return safest(c, p, &odds, risks);
        if (cell < 0) cell = guess_in_a_pair(c, p);
        if (cell < 0) cell = guess_in_a_chain(c, p);
        if (cell >= 0) return cell;
    }
    Candidate ranked[MOST_CANDIDATES];
    int count = candidates(c, p, &odds, risks, effort, ranked);
    if (!count) decline(c);
    if (p->mines_left > MAX_MINES) return ranked[0].cell;
    return look_ahead(c, p, &odds, effort, ranked, count);
}
