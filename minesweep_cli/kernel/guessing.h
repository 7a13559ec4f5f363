/* guessing.py, with the same operations on doubles in the same order. */

/* The fields of guessing.Effort. */
typedef struct {
    double endgame_layouts, endgame_steps, shortlist;
    int interior_cells, candidates;
    double stuck, dead_end, second_best;
    int toss_mines;
} Effort;

enum { MAX_MINES = 2000, MOST_CANDIDATES = 64 };

static inline int are_neighbours(const Context *c, int a, int b) {
    return a != b && abs(a / c->cols - b / c->cols) <= 1 && abs(a % c->cols - b % c->cols) <= 1;
}

/* Whether all that could tell of `a` is `b`, or tells of `b` too. */
static int is_watched_with(const Context *c, const Position *p, int a, int b) {
    EACH_DIRECTION (d, c->inside[a]) {
        int near = a + c->step[d];
        if (p->state[near] != MINE && near != b && !are_neighbours(c, near, b)) return 0;
    }
    return 1;
}

static int pair_around(const Context *c, const Position *p, int clue) {
    EACH_DIRECTION (one, p->around[clue]) {
        for (int other = one + 1, a = clue + c->step[one]; other < 8; other++)
            if (p->around[clue] >> other & 1 && is_watched_with(c, p, a, clue + c->step[other]) &&
                is_watched_with(c, p, clue + c->step[other], a))
                return a;
    }
    return -1;
}

static int in_a_pair(const Context *c, const Position *p) {
    int first_clue = INT_MAX, found = -1;
    for (int at = 0, cell; at < p->clue_count; at++)
        if (p->clues[at] < first_clue && p->need[p->clues[at]] == 1 && (cell = pair_around(c, p, p->clues[at])) >= 0)
            first_clue = p->clues[at], found = cell;
    return found;
}

/* Adds the cells that "one of these two" links to `cell`. */
static void extend_chain(const Context *c, const Position *p, int cell, int8_t *sides, int *chain, int *length) {
    EACH_DIRECTION (d, c->inside[cell]) {
        int clue = cell + c->step[d];
        if (bits_in(p->around[clue]) != 2) continue;
        int other = clue + c->step[lowest_bit(p->around[clue] & ~(128 >> d))];
        if (!sides[other]) sides[other] = (int8_t)-sides[cell], chain[(*length)++] = other;
    }
}

static int in_a_chain(Context *c, const Position *p) {
    int8_t *sides = ZEROS(c, scratch, int8_t, c->size);
    int *chain = NEW(c, scratch, int, 2 * p->clue_count + 1), found = -1;
    for (int index = 0; index < p->clue_count; index++) {
        int clue = p->clues[index], length = 1, balance = 0, witnesses = 0, first = INT_MAX;
        if (bits_in(p->around[clue]) != 2 || sides[chain[0] = clue + c->step[lowest_bit(p->around[clue])]]) continue;
        sides[chain[0]] = 1;
        for (int at = 0; at < length; at++) extend_chain(c, p, chain[at], sides, chain, &length);
        for (int at = 0; at < length; at++) {
            balance += sides[chain[at]], first = chain[at] < first ? chain[at] : first;
            EACH_DIRECTION (d, c->inside[chain[at]]) c->tally[chain[at] + c->step[d]] += sides[chain[at]];
        }
        for (int at = 0; at < length; at++) c->tally[chain[at]] = 0;
        for (int at = 0; at < length; at++) {
            EACH_DIRECTION (d, c->inside[chain[at]]) {
                int near = chain[at] + c->step[d];
                witnesses += c->tally[near] && p->state[near] != MINE, c->tally[near] = 0;
            }
        }
        if (!balance && !witnesses && (found < 0 || first < found)) found = first;
    }
    return found;
}

typedef struct {
    double risk;
    int around, cell;
} Candidate;

static int rank_candidate(Candidate *ranked, int count, int most, Candidate new) {
    int at = count;
    for (; at; at--) {
        const Candidate *other = ranked + at - 1;
        int by_neighbours = other->around != new.around ? other->around < new.around : other->cell < new.cell;
        if (other->risk != new.risk ? other->risk < new.risk : by_neighbours) break;
        if (at < most) ranked[at] = *other;
    }
    if (at < most) ranked[at] = new;
    return count < most ? count + 1 : most;
}

typedef struct {
    int cell, around, shared, frontier[8];
} Kind;

static int interior_kinds(const Context *c, const Position *p, const double *risks, Kind *kinds, int most) {
    int count = 0;
    for (int cell = 0; cell < c->size; cell++) {
        if (p->state[cell] || risks[cell] >= 0) continue;
        Kind new = {cell, 0, 0, {0}};
        EACH_DIRECTION (d, c->inside[cell]) {
            int near = cell + c->step[d];
            new.around += !p->state[near];
            if (risks[near] >= 0) new.frontier[new.shared++] = near;
        }
        int at = count, is_new = 1;
        while (at && kinds[at - 1].around - kinds[at - 1].shared > new.around - new.shared) at--;
        for (int n = 0; is_new && at < most && n < at; n++)
            is_new = kinds[n].around != new.around || kinds[n].shared != new.shared ||
                     memcmp(kinds[n].frontier, new.frontier, sizeof new.frontier);
        if (!is_new || at == most) continue;
        count += count < most;
        memmove(kinds + at + 1, kinds + at, sizeof new *(size_t)(count - 1 - at));
        kinds[at] = new;
    }
    return count;
}

static int candidates(Context *c, const Position *p, const Odds *odds, const double *risks, const Effort *effort,
                      Candidate *ranked) {
    double least = odds->interior_risk;
    int count = 0;
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++) {
        least = each->risk < least ? each->risk : least;
        for (const int *cell = each->group->cells; cell < each->group->cells + each->group->size; cell++) {
            Candidate new = {each->risk, bits_in(neighbours_that_are(c, p, *cell, UNKNOWN)), *cell};
            count = rank_candidate(ranked, count, effort->candidates, new);
        }
    }
    if (1 - odds->interior_risk >= effort->shortlist * (1 - least)) {
        Kind kinds[MOST_CANDIDATES];
        for (int at = interior_kinds(c, p, risks, kinds, effort->interior_cells); at--;)
            count = rank_candidate(ranked, count, effort->candidates,
                                   (Candidate){odds->interior_risk, kinds[at].around, kinds[at].cell});
    }
    return count;
}

/* Of the eight cells of each shape, the first `mines` are mines, as many are safe, and the rest lie around them. */
static const struct {
    int mines, offsets[8][2];
} TOSSES[] = {
    {1, {{0, 0}, {0, 1}, {-1, -1}, {0, -1}, {1, -1}, {-1, 2}, {0, 2}, {1, 2}}},
    {1, {{0, 0}, {1, 0}, {-1, -1}, {-1, 0}, {-1, 1}, {2, -1}, {2, 0}, {2, 1}}},
    {2, {{0, 0}, {1, 1}, {0, 1}, {1, 0}, {-1, -1}, {-1, 2}, {2, -1}, {2, 2}}},
};

/* Gives how many unknown cells the shape has there, or 0 if it does not fit. */
static int place_toss(const Context *c, const Position *p, int corner, int shape, int most_lacking, int *cells) {
    int count = 0, own = 2 * TOSSES[shape].mines;
    for (int n = 0; n < 8; n++) {
        int y = corner / c->cols + TOSSES[shape].offsets[n][0], x = corner % c->cols + TOSSES[shape].offsets[n][1];
        int state = y < 0 || x < 0 || y >= c->rows || x >= c->cols ? MINE : p->state[y * c->cols + x];
        if (!state) cells[count++] = y * c->cols + x;
        if ((state && (n < own || state != MINE)) || count > own + most_lacking) return 0;
    }
    return count;
}

/* `bonuses` is by cell: 1 for each candidate, and else 0. */
static void add_toss_bonuses(Context *c, const Position *p, const Odds *odds, int most_lacking, double *bonuses) {
    for (int corner = 0; corner < c->size; corner++)
        for (int shape = 0; shape < 3 && !p->state[corner]; shape++) {
            int cells[8], count = place_toss(c, p, corner, shape, most_lacking, cells), matters = 0, touched = 0;
            for (int n = 0; n < count; n++) matters |= bonuses[cells[n]] > 0;
            if (!matters) continue;
            Mark before = mark(c);
            Position then = copied(c, p);
            Odds odds_then;
            for (int n = 0; n < count; n++) mark_cell(c, &then, cells[n], n / TOSSES[shape].mines != 1, &touched);
            if (settle_clues(c, &then, touched) < 0 && find_odds(c, &then, &odds_then)) {
                double chance = share(c, &odds_then, odds);
                for (int n = 0; n < count; n++) bonuses[cells[n]] += bonuses[cells[n]] > 0 ? chance : 0;
            }
            release(c, before);
        }
}

static double prospect(const Odds *odds, int safe_cells, const Effort *effort) {
    if (has_at_most(odds, 1)) return 1;
    double first = odds->interior_risk, second = first, when_stuck, dead_end = pow(effort->dead_end, safe_cells);
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++)
        for (int n = 0; each->risk && n < each->group->size && n < 2; n++) {
            if (each->risk < first) second = first, first = each->risk;
            else if (each->risk < second) second = each->risk;
        }
    when_stuck = (1 - fmin(first + effort->second_best * (second - first), 2.0 / 3)) * (1 - effort->stuck);
    return 1 - (1 - when_stuck) * dead_end;
}

static double worth_of(Context *c, const Position *p, const Odds *odds, Candidate guess, double to_beat,
                       const Effort *effort, uint8_t *counts) {
    double unseen = 1 - guess.risk, worth = 0;
    int shown = 0, known = bits_in(neighbours_that_are(c, p, guess.cell, MINE));
    for (int count = known; count <= known + guess.around; count++) {
        if (worth + unseen <= to_beat) return 0;
        if (unseen < 1e-9) break;
        Mark before = mark(c);
        Position then = copied(c, p);
        Odds odds_then;
        counts[guess.cell] = (uint8_t)count;
        if (see(c, &then, &guess.cell, counts, 1) < 0 && find_odds(c, &then, &odds_then)) {
            double chance = share(c, &odds_then, odds);
            unseen -= chance, shown++;
            worth += chance * prospect(&odds_then, then.safe + odds_then.safe, effort);
        }
        release(c, before);
    }
    return shown > 1 ? worth : worth / 100;
}

static int safest(const Context *c, const Position *p, const Odds *odds, const double *risks) {
    int best = -1;
    for (int cell = 0; cell < c->size; cell++)
        if (!p->state[cell] && (best < 0 || risk_of(odds, risks, cell) < risk_of(odds, risks, best))) best = cell;
    return best;
}

static int best_guess(Context *c, Position *p, const Effort *effort) {
    Odds odds;
    if (!p->unknown || !find_odds(c, p, &odds)) decline(c);
    const double *risks = frontier_risks(c, &odds);
    if (p->mines_left <= MAX_MINES) {
        int cell = PAST_THE_BUDGET;
        if (has_at_most(&odds, effort->endgame_layouts))
            cell = perfect_guess(c, p, &odds, risks, effort->endgame_steps * c->size);
        if (cell == NO_CELL_TELLS) return safest(c, p, &odds, risks);
        if (cell >= 0 || (cell = in_a_pair(c, p)) >= 0 || (cell = in_a_chain(c, p)) >= 0) return cell;
    }
    Candidate ranked[MOST_CANDIDATES];
    int count = candidates(c, p, &odds, risks, effort, ranked), best = 0;
    uint8_t *counts = NEW(c, scratch, uint8_t, c->size);
    double best_worth = 0;
    if (!count) decline(c);
    if (p->mines_left > MAX_MINES) return ranked[0].cell;
    double *bonuses = ZEROS(c, scratch, double, c->size);
    for (int at = 0; at < count; at++) bonuses[ranked[at].cell] = 1;
    if (effort->toss_mines) add_toss_bonuses(c, p, &odds, effort->toss_mines, bonuses);
    for (int at = 0; at < count; at++) {
        double bonus = bonuses[ranked[at].cell];
        double worth = bonus * worth_of(c, p, &odds, ranked[at], best_worth / bonus, effort, counts);
        if (worth > best_worth) best = at, best_worth = worth;
    }
    return ranked[best].cell;
}
