/* This header is the twin of solver/candidates.py. It picks the few guesses that are worth a closer look. Every `risks`
 * here comes from `frontier_risks`. */

/* These are the fields of `Effort` in solver/effort.py, which explains them. */
typedef struct {
    double endgame_arrangements, endgame_steps;
    int candidates, interior_kinds;
    double shortlist, breadth;
} Effort;

enum { MOST_CANDIDATES = 32 };
#define INTERIOR_SHORTLIST 0.8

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

/* Insert a candidate among the `count` ranked ones, and keep only the best. Return the new count. */
static int rank_candidate(Candidate *ranked, int count, Candidate new) {
    int at = count;
    for (; at && !ranks_before(ranked + at - 1, &new); at--)
        if (at < MOST_CANDIDATES) ranked[at] = ranked[at - 1];
    if (at < MOST_CANDIDATES) ranked[at] = new;
    return smaller(count + 1, MOST_CANDIDATES);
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

/* Return the first corner that lies in the interior with all its unknown neighbours, or -1 if none does. */
static int free_corner(const Context *c, const Position *p, const double *risks) {
    const int corners[] = {0, c->cols - 1, c->size - c->cols, c->size - 1};
    for (const int *corner = corners; corner < corners + 4; corner++) {
        int is_free = p->state[*corner] == UNKNOWN && risks[*corner] < 0;
        EACH_DIRECTION (d, c->inside[*corner]) is_free &= risks[*corner + c->step[d]] < 0;
        if (is_free) return *corner;
    }
    return -1;
}

static inline Candidate candidate(const Context *c, const Position *p, int cell, double risk) {
    return (Candidate){risk, bits_in(neighbours_that_are(c, p, cell, UNKNOWN)), cell};
}

/* Fill `ranked` with the guesses that are worth a closer look, safest first. Return their number. */
static int candidate_guesses(Context *c, const Position *p, const Odds *odds, const Effort *effort, Candidate *ranked) {
    double least_risk = odds->interior_risk;
    int count = 0;
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++) {
        if (each->risk < least_risk) least_risk = each->risk;
        for (const int *cell = each->group->cells; cell < each->group->cells + each->group->size; cell++)
            count = rank_candidate(ranked, count, candidate(c, p, *cell, each->risk));
    }
    if (1 - odds->interior_risk >= INTERIOR_SHORTLIST * (1 - least_risk)) {
        const double *risks = frontier_risks(c, odds);
        Kind kinds[MOST_CANDIDATES];
        int corner = free_corner(c, p, risks);
        for (int at = interior_kinds(c, p, risks, kinds, effort->interior_kinds) - 1; at >= 0; at--)
            if (kinds[at].cell != corner)
                count = rank_candidate(ranked, count, candidate(c, p, kinds[at].cell, odds->interior_risk));
        if (corner >= 0) count = rank_candidate(ranked, count, candidate(c, p, corner, odds->interior_risk));
    }
    if (!count) decline(c);
    return count;
}
