/* This header is the twin of solver/odds.py, and of the first three functions of solver/deduction.py. It finds the risk
 * of each unknown cell, which is its chance of being a mine. The interior is the unknown cells that touch no clue. */

typedef struct {
    double risk;
    const Group *group;
    int proven; /* This is SAFE or MINE if the group's cells are proven so, and else UNKNOWN. */
} GroupOdds;

typedef struct {
    int region_count, group_count;
    int interior;        /* The interior has this many cells. */
    int interior_proven; /* This is SAFE or MINE if the interior's cells are proven so, and else UNKNOWN. */
    int safe;            /* This many unknown cells are proven safe. */
    Region **regions;
    GroupOdds *groups;
    double interior_risk;
    /* The number of arrangements is ways * C(interior, interior_mines), which may be far too large for a double. */
    Wide ways;
    int interior_mines;
} Odds;

/* Record the risk of each of a region's groups.
 *
 * outside[j] weighs the ways to fill the rest of the board if the region holds j more mines than it must, and `total`
 * is the weight of all arrangements. `outside` is NULL for a region that always holds the same number of mines. */
static void add_region(Odds *odds, const Region *r, const Wide *outside, Wide total) {
    for (const Group *group = r->groups; group < r->groups + r->group_count; group++) {
        Wide ways = wide(0);
        int is_always_mined = 1;
        for (int at = 0; at < r->width; at++) {
            if (outside && !outside[at].high) continue;
            is_always_mined &= group->mined[at] == r->arrangements[at];
            if (group->mined[at] && outside) ways = plus(ways, scaled(outside[at], group->mined[at]));
        }
        GroupOdds found = {1, group, MINE};
        if (!is_always_mined) {
            found.risk = outside ? over(ways, total).high : group->mined[0] / r->total;
            found.proven = found.risk ? UNKNOWN : SAFE;
        }
        if (found.proven == SAFE) odds->safe += group->size;
        odds->groups[odds->group_count++] = found;
    }
}

/* This holds the work on the regions whose number of mines can vary. The spare mines are those that are left if every
 * region holds as few as it can. In each array of Wides, index j is for the case that regions take j of them. */
typedef struct {
    int count;
    Region **regions;
    Wide *weights; /* These are in proportion to the ways to put the other spare mines in the interior. */
    Wide **before; /* before[n] counts the arrangements of the first n regions together. */
    int *lengths;  /* lengths[n] is the length of before[n]. */
} Varying;

/* Fill `v->before` and `v->lengths`, for up to `last` spare mines. */
static inline void join_forwards(Context *c, Varying *v, int last) {
    v->before = NEW(c, scratch, Wide *, v->count + 1);
    v->lengths = NEW(c, scratch, int, v->count + 1);
    v->before[0] = NEW(c, scratch, Wide, 1);
    v->before[0][0] = wide(1);
    v->lengths[0] = 1;
    for (int at = 0; at < v->count; at++) {
        const Region *r = v->regions[at];
        int length = smaller(v->lengths[at] + r->width - 1, last + 1);
        Wide *into = ZEROS(c, scratch, Wide, length);
        for (int i = 0; i < v->lengths[at]; i++)
            for (int j = 0; j < r->width && i + j < length; j++)
                into[i + j] = plus(into[i + j], scaled(v->before[at][i], r->arrangements[j]));
        v->before[at + 1] = into;
        v->lengths[at + 1] = length;
    }
}

/* Record the risks in the varying regions, from the last region to the first. */
static inline void join_backwards(Context *c, const Varying *v, Odds *odds, Wide total) {
    Wide *after = v->weights; /* This weighs the ways to fill the later regions and the interior. */
    for (int at = v->count - 1; at >= 0; at--) {
        const Region *r = v->regions[at];
        Wide *outside = ZEROS(c, scratch, Wide, r->width);
        Wide *from_here = ZEROS(c, scratch, Wide, v->lengths[at]);
        for (int i = 0; i < v->lengths[at]; i++)
            for (int j = 0; j < r->width && i + j < v->lengths[at + 1]; j++) {
                outside[j] = plus(outside[j], times(v->before[at][i], after[i + j]));
                if (at) from_here[i] = plus(from_here[i], scaled(after[i + j], r->arrangements[j]));
            }
        add_region(odds, r, outside, total);
        after = from_here;
    }
}

/* Fill `odds` for a position. Return 0 if no arrangement of mines fits it. */
static int find_odds(Context *c, Position *p, Odds *odds) {
    odds->region_count = regions_of(c, p, &odds->regions);
    if (odds->region_count < 0) return 0;
    Varying v = {.regions = NEW(c, scratch, Region *, odds->region_count)};
    int interior = p->unknown, spare = p->mines_left, groups = 0;
    int span = 0;                 /* The regions together can take up to this many spare mines. */
    Wide fixed = wide(1);         /* This counts the arrangements of the regions whose number of mines is fixed. */
    Wide varying_bound = wide(1); /* This serves only to decline before the varying regions' counts could overflow. */
    for (int at = 0; at < odds->region_count; at++) {
        Region *r = odds->regions[at];
        count_by_mines(c, r);
        interior -= r->cell_count;
        spare -= r->fewest;
        span += r->width - 1;
        groups += r->group_count;
        if (r->width > 1) {
            v.regions[v.count++] = r;
            varying_bound = in_range(c, wide(varying_bound.high * r->total));
        } else {
            fixed = in_range(c, scaled(fixed, r->total));
        }
    }
    int first = larger(spare - interior, 0), last = smaller(span, spare);
    if (first > last) return 0;
    spend(c, (last + 1.0) * (span + 1) * (1 + span / 64) / 8);

    v.weights = ZEROS(c, scratch, Wide, last + 1);
    v.weights[first] = wide(1);
    for (int j = first; j < last; j++)
        v.weights[j + 1] = in_range(c, over(scaled(v.weights[j], spare - j), wide(interior - (spare - j) + 1)));
    join_forwards(c, &v, last);
    Wide total = wide(0), interior_mined = wide(0);
    int is_interior_full = 1;
    for (int j = first; j <= last; j++) {
        Wide ways = times(v.before[v.count][j], v.weights[j]);
        total = plus(total, ways);
        interior_mined = plus(interior_mined, scaled(ways, spare - j));
        if (ways.high && spare - j != interior) is_interior_full = 0;
    }
    if (!total.high) return 0;

    odds->groups = NEW(c, scratch, GroupOdds, groups);
    odds->group_count = odds->safe = 0;
    join_backwards(c, &v, odds, total);
    for (int at = 0; at < odds->region_count; at++)
        if (odds->regions[at]->width == 1) add_region(odds, odds->regions[at], NULL, total);
    odds->interior = interior;
    odds->interior_mines = spare - first;
    odds->ways = times(total, fixed);
    odds->interior_risk = is_interior_full ? 1 : over(interior_mined, scaled(total, interior)).high;
    odds->interior_proven = UNKNOWN;
    if (interior && is_interior_full) {
        odds->interior_proven = MINE;
    } else if (interior && !interior_mined.high) {
        odds->interior_proven = SAFE;
        odds->safe += interior;
    }
    return 1;
}

/* Return the number of arrangements that fit the position, or `most` if there are more. */
static double arrangements_up_to(const Odds *odds, double most) {
    int cells = odds->interior, mines = smaller(odds->interior_mines, cells - odds->interior_mines);
    double count = odds->ways.high;
    /* `ways` may be a tiny fraction, but each factor here is 2 or more, so the loop ends soon. */
    for (int n = 1; n <= mines && count < most; n++) count = count * (cells - mines + n) / n;
    return count < most ? (double)(int64_t)(count + 0.5) : most;
}

static inline int has_at_most(const Odds *odds, double most) { return arrangements_up_to(odds, most + 1) <= most; }

typedef struct {
    Wide numerator, denominator;
} Fraction;

/* Multiply the fraction by a! / b!. */
static void by_factorials(Context *c, Fraction *fraction, int a, int b) {
    Wide *part = a < b ? &fraction->denominator : &fraction->numerator;
    for (int n = smaller(a, b) + 1; n <= larger(a, b); n++) *part = in_range(c, scaled(*part, n));
}

/* Return the number of arrangements of a later position, as a share of those of the present one. */
static double share(Context *c, const Odds *later, const Odds *now) {
    Fraction binomials = {wide(1), wide(1)};
    by_factorials(c, &binomials, later->interior, now->interior);
    by_factorials(c, &binomials, now->interior_mines, later->interior_mines);
    by_factorials(c, &binomials, now->interior - now->interior_mines, later->interior - later->interior_mines);
    return times(over(later->ways, now->ways), over(binomials.numerator, binomials.denominator)).high;
}

/* Return an array with the risk of each unknown cell that touches a clue, and -1 for every other cell. */
static double *frontier_risks(Context *c, const Odds *odds) {
    double *risks = NEW(c, scratch, double, c->size);
    for (int cell = 0; cell < c->size; cell++) risks[cell] = -1;
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++)
        for (int at = 0; at < each->group->size; at++) risks[each->group->cells[at]] = each->risk;
    return risks;
}

/* Return the risk of any unknown cell. `risks` comes from `frontier_risks`. */
static inline double risk_of(const Odds *odds, const double *risks, int cell) {
    return risks[cell] < 0 ? odds->interior_risk : risks[cell];
}

/* Mark a group's cells as `proven`, unless that is UNKNOWN. */
static void decide_group(Context *c, Position *p, const Group *group, int proven, int *waiting) {
    if (proven == UNKNOWN) return;
    for (int at = 0; at < group->size; at++) mark_cell(c, p, group->cells[at], proven == MINE, waiting);
}

/* Mark every safe cell and mine that follows from the clues alone, without the mine total. */
static void settle_regions(Context *c, Position *p) {
    Region **regions;
    int count = regions_of(c, p, &regions), waiting = 0;
    if (count < 0) decline(c);
    for (int at = 0; at < count; at++)
        for (const Group *group = regions[at]->groups; group < regions[at]->groups + regions[at]->group_count; group++)
            decide_group(c, p, group, group->always, &waiting);
    apply_rules(c, p, waiting);
}

/* Mark every safe cell and mine that follows from the clues and the mine total. */
static void settle(Context *c, Position *p) {
    Odds odds;
    int waiting = 0;
    if (!find_odds(c, p, &odds)) decline(c);
    if (odds.interior_proven != UNKNOWN) {
        const double *risks = frontier_risks(c, &odds);
        for (int cell = 0; cell < c->size; cell++)
            if (risks[cell] < 0) mark_cell(c, p, cell, odds.interior_proven == MINE, &waiting);
    }
    for (int at = 0; at < odds.group_count; at++)
        decide_group(c, p, odds.groups[at].group, odds.groups[at].proven, &waiting);
    apply_rules(c, p, waiting);
}

/* Try ever harder reasoning until a cell is proven safe, or until none can be. */
static void deduce(Context *c, Position *p) {
    if (!p->safe) settle_regions(c, p);
    if (!p->safe) settle(c, p);
}
