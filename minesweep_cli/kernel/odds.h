/* odds.py and deduction.py.
 *
 * The reference divides exact integers, and so gets the nearest double. Sums and products of about 106 bits round to
 * that same double, which is why both builds choose alike. All terms are positive and far from underflow, so a sum is
 * 0 only if it is exactly 0: "safe" stays a proof. */

typedef struct {
    double high, low;
} Wide;

#define LARGEST 1e90 /* of a factor; three of them still fit a double */

static inline Wide wide(double value) { return (Wide){value, 0}; }

static inline Wide tidy(double high, double low) {
    double sum = high + low;
    return (Wide){sum, low - (sum - high)};
}

static inline Wide plus(Wide a, Wide b) {
    double sum = a.high + b.high, part = sum - a.high;
    return tidy(sum, (a.high - (sum - part)) + (b.high - part) + a.low + b.low);
}

/* Dekker's exact product. */
static inline Wide product(double a, double b) {
    double a_split = a * 134217729.0, a_high = a_split - (a_split - a), a_low = a - a_high;
    double b_split = b * 134217729.0, b_high = b_split - (b_split - b), b_low = b - b_high, high = a * b;
    return (Wide){high, ((a_high * b_high - high) + a_high * b_low + a_low * b_high) + a_low * b_low};
}

static inline Wide scaled(Wide a, double b) {
    Wide most = product(a.high, b);
    return tidy(most.high, most.low + a.low * b);
}

static inline Wide times(Wide a, Wide b) {
    Wide most = product(a.high, b.high);
    return tidy(most.high, most.low + (a.high * b.low + a.low * b.high));
}

static inline Wide over(Wide a, Wide b) {
    double most = a.high / b.high;
    Wide back = product(most, b.high);
    return tidy(most, ((a.high - back.high) - back.low + a.low - most * b.low) / b.high);
}

static inline Wide in_range(Context *c, Wide value) {
    if (value.high > LARGEST || value.high < 1 / LARGEST) decline(c);
    return value;
}

typedef struct {
    double risk;
    const Group *group;
    int proven;
} GroupOdds;

typedef struct {
    int region_count, group_count, interior, interior_proven, safe;
    Region **regions;
    GroupOdds *groups;
    double interior_risk;
    Wide ways; /* times C(interior, interior_mines), this is the number of layouts */
    int interior_mines;
} Odds;

static void add_region(Odds *odds, const Region *r, const Wide *outside, Wide total) {
    for (const Group *group = r->groups; group < r->groups + r->group_count; group++) {
        Wide ways = wide(0);
        int always = 1;
        for (int at = 0; at < r->width; at++) {
            if (outside && !outside[at].high) continue;
            always &= group->mined[at] == r->layouts[at];
            if (group->mined[at] && outside) ways = plus(ways, scaled(outside[at], group->mined[at]));
        }
        double risk = always ? 1 : outside ? over(ways, total).high : group->mined[0] / r->total;
        odds->groups[odds->group_count++] = (GroupOdds){risk, group, always ? MINE : risk ? UNKNOWN : SAFE};
        odds->safe += risk ? 0 : group->size;
    }
}

/* Tells whether any layout fits. */
static int find_odds(Context *c, Position *p, Odds *odds) {
    int count = odds->region_count = regions_of(c, p, &odds->regions);
    int interior = p->unknown, spare = p->mines_left, span = 0, groups = 0, varying = 0;
    if (count < 0) return 0;
    Region **regions = odds->regions, **joined = NEW(c, scratch, Region *, count);
    Wide fixed = wide(1), all = wide(1);
    for (int at = 0; at < count; at++) {
        Region *r = regions[at];
        count_by_mines(c, r);
        interior -= r->cell_count, spare -= r->fewest, span += r->width - 1, groups += r->group_count;
        if (r->width > 1) joined[varying++] = r, all = in_range(c, wide(all.high * r->total));
        else fixed = in_range(c, scaled(fixed, r->total));
    }
    int first = spare > interior ? spare - interior : 0, last = span < spare ? span : spare;
    if (first > last) return 0;
    spend(c, (last + 1.0) * (span + 1) * (1 + span / 64) / 8);

    Wide *weights = ZEROS(c, scratch, Wide, last + 1), **before = NEW(c, scratch, Wide *, varying + 1), one = wide(1);
    int *lengths = NEW(c, scratch, int, varying + 1);
    weights[first] = one;
    for (int j = first; j < last; j++)
        weights[j + 1] = in_range(c, over(scaled(weights[j], spare - j), wide(interior - (spare - j) + 1)));
    before[0] = &one, lengths[0] = 1;
    for (int at = 0; at < varying; at++) {
        const Region *r = joined[at];
        int length = lengths[at + 1] = lengths[at] + r->width - 1 > last ? last + 1 : lengths[at] + r->width - 1;
        Wide *into = before[at + 1] = ZEROS(c, scratch, Wide, length);
        for (int i = 0; i < lengths[at]; i++)
            for (int j = 0; j < r->width && i + j < length; j++)
                into[i + j] = plus(into[i + j], scaled(before[at][i], r->layouts[j]));
    }
    Wide total = wide(0), inside = wide(0);
    int always_full = 1;
    for (int j = first; j <= last; j++) {
        Wide ways = times(before[varying][j], weights[j]);
        total = plus(total, ways), inside = plus(inside, scaled(ways, spare - j));
        always_full &= !ways.high || spare - j == interior;
    }
    if (!total.high) return 0;

    odds->groups = NEW(c, scratch, GroupOdds, groups), odds->group_count = odds->safe = 0;
    Wide *after = weights;
    for (int at = varying; at--;) {
        const Region *r = joined[at];
        Wide *outside = ZEROS(c, scratch, Wide, r->width), *earlier = ZEROS(c, scratch, Wide, lengths[at]);
        for (int i = 0; i < lengths[at]; i++)
            for (int j = 0; j < r->width && i + j < lengths[at + 1]; j++) {
                outside[j] = plus(outside[j], times(before[at][i], after[i + j]));
                if (at) earlier[i] = plus(earlier[i], scaled(after[i + j], r->layouts[j]));
            }
        add_region(odds, r, outside, total);
        after = earlier;
    }
    for (int at = 0; at < count; at++)
        if (regions[at]->width == 1) add_region(odds, regions[at], NULL, total);
    odds->interior = interior, odds->interior_mines = spare - first, odds->ways = times(total, fixed);
    odds->interior_risk = always_full ? 1 : over(inside, scaled(total, interior)).high;
    odds->interior_proven = !interior ? UNKNOWN : always_full ? MINE : inside.high ? UNKNOWN : SAFE;
    odds->safe += odds->interior_proven == SAFE ? interior : 0;
    return 1;
}

/* Whether no more layouts than `most` fit. */
static int has_at_most(const Odds *odds, double most) {
    int cells = odds->interior, mines = odds->interior_mines;
    if (mines > cells - mines) mines = cells - mines;
    double layouts = odds->ways.high;
    /* `ways` may be a tiny fraction, but each factor here is 2 or more, so this ends soon. */
    for (int n = 1; n <= mines && layouts < most + 0.5; n++) layouts = layouts * (cells - mines + n) / n;
    return layouts < most + 0.5;
}

/* Multiplies the fraction by a! / b!. */
static void by_factorials(Context *c, Wide *fraction, int a, int b) {
    Wide *part = fraction + (a < b);
    for (int n = (a < b ? a : b) + 1; n <= (a < b ? b : a); n++) *part = in_range(c, scaled(*part, n));
}

/* The share of `now`'s layouts that `then` has. */
static double share(Context *c, const Odds *then, const Odds *now) {
    Wide fraction[2] = {wide(1), wide(1)};
    by_factorials(c, fraction, then->interior, now->interior);
    by_factorials(c, fraction, now->interior_mines, then->interior_mines);
    by_factorials(c, fraction, now->interior - now->interior_mines, then->interior - then->interior_mines);
    return times(over(then->ways, now->ways), over(fraction[0], fraction[1])).high;
}

/* Of every unknown cell. A negative one stands for the interior's. */
static double *frontier_risks(Context *c, const Odds *odds) {
    double *risks = NEW(c, scratch, double, c->size);
    for (int cell = 0; cell < c->size; cell++) risks[cell] = -1;
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++)
        for (int at = 0; at < each->group->size; at++) risks[each->group->cells[at]] = each->risk;
    return risks;
}

static inline double risk_of(const Odds *odds, const double *risks, int cell) {
    return risks[cell] < 0 ? odds->interior_risk : risks[cell];
}

static void decide_group(Context *c, Position *p, const Group *group, int proven, int *touched) {
    for (int at = 0; proven && at < group->size; at++) mark_cell(c, p, group->cells[at], proven == MINE, touched);
}

static void settle_regions(Context *c, Position *p) {
    Region **regions;
    int count = regions_of(c, p, &regions), touched = 0;
    if (count < 0) decline(c);
    for (int at = 0; at < count; at++)
        for (const Group *group = regions[at]->groups; group < regions[at]->groups + regions[at]->group_count; group++)
            decide_group(c, p, group, group->always, &touched);
    settle_clues(c, p, touched);
}

static void settle(Context *c, Position *p) {
    Odds odds;
    int touched = 0;
    if (!find_odds(c, p, &odds)) decline(c);
    if (odds.interior_proven) {
        const double *risks = frontier_risks(c, &odds);
        for (int cell = 0; cell < c->size; cell++)
            if (risks[cell] < 0) mark_cell(c, p, cell, odds.interior_proven == MINE, &touched);
    }
    for (int at = 0; at < odds.group_count; at++)
        decide_group(c, p, odds.groups[at].group, odds.groups[at].proven, &touched);
    settle_clues(c, p, touched);
}

static void deduce(Context *c, Position *p) {
    if (!p->safe) settle_regions(c, p);
    if (!p->safe) settle(c, p);
}
