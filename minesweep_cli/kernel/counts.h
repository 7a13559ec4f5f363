/* This header is the twin of `Counts` in solver/regions.py. It counts a solved region's arrangements separately for
 * each number of mines that they hold. */

/* This counts the ways to reach one state of the sweep, or to finish from it. ways[i] of them use low + i mines, and
 * none uses more than `high`. A state that no path passes has `high` -1. */
typedef struct {
    int low, high;
    double *ways;
} Ways;

enum { BACKWARDS, FORWARDS };

/* Carry the `known` ways of the states on one side of a group over its edges, and return the ways of the `count` states
 * on its other side. `*widest` is set to the length of the range of mine numbers that those states cover together. */
static inline Ways *carried(Context *c, const Group *group, const Ways *known, int count, int forwards, int *widest) {
    Ways *found = NEW(c, scratch, Ways, count);
    const Edge *end = group->edges + group->edge_count;
    /* First find each state's range of mine numbers, so that one array can hold all their counts. */
    for (int at = 0; at < count; at++) {
        found[at].low = INT_MAX;
        found[at].high = -1;
    }
    for (const Edge *edge = group->edges; edge < end; edge++) {
        const Ways *source = known + (forwards ? edge->from : edge->to);
        Ways *target = found + (forwards ? edge->to : edge->from);
        target->low = smaller(target->low, source->low + edge->mines);
        target->high = larger(target->high, source->high + edge->mines);
    }
    int low = INT_MAX, high = -1, doubles = 0;
    for (Ways *each = found; each < found + count; each++)
        if (each->high >= 0) {
            doubles += each->high - each->low + 1;
            low = smaller(low, each->low);
            high = larger(high, each->high);
        }
    double *room = ZEROS(c, scratch, double, doubles);
    for (Ways *each = found; each < found + count; each++)
        if (each->high >= 0) {
            each->ways = room;
            room += each->high - each->low + 1;
        }
    for (const Edge *edge = group->edges; edge < end; edge++) {
        const Ways *source = known + (forwards ? edge->from : edge->to);
        const Ways *target = found + (forwards ? edge->to : edge->from);
        double *into = target->ways + (source->low + edge->mines - target->low);
        double ways = WAYS[group->size][edge->mines];
        for (int at = 0; at <= source->high - source->low; at++) into[at] += source->ways[at] * ways;
    }
    *widest = high - low + 1;
    return found;
}

/* Fill `group->mined`, by joining the ways to each state before the group with the ways on from each state after it. */
static inline void count_mined(Group *group, const Ways *behind, const Ways *ahead, int fewest) {
    for (const Edge *edge = group->edges; edge < group->edges + group->edge_count; edge++) {
        if (!edge->mines) continue;
        const Ways *to_here = behind + edge->from, *onward = ahead + edge->to;
        double *into = group->mined + (to_here->low + edge->mines + onward->low - fewest);
        for (int i = 0; i <= to_here->high - to_here->low; i++) {
            double ways = to_here->ways[i] * WAYS[group->size - 1][edge->mines - 1];
            for (int j = 0; j <= onward->high - onward->low; j++) into[i + j] += ways * onward->ways[j];
        }
    }
}

/* Fill `r->arrangements`, and `mined` of each group, unless an earlier question has done so. */
static void count_by_mines(Context *c, Region *r) {
    if (r->arrangements) {
        spend(c, r->counts_cost); /* A cache must not change which questions fit in a budget. */
        return;
    }
    Mark before = mark(c);
    double one = 1;
    Ways start = {0, 0, &one};
    int slot, widest;
    frexp(r->total, &slot); /* Python packs each count into this many bits, and its steps depend on that. */
    Ways **behind = NEW(c, scratch, Ways *, r->group_count + 1);
    behind[0] = &start;
    r->counts_cost = 0;
    for (int index = 0; index < r->group_count; index++) {
        const Group *group = r->groups + index;
        int states_after = index + 1 < r->group_count ? group[1].states : 1;
        behind[index + 1] = carried(c, group, behind[index], states_after, FORWARDS, &widest);
        double length = (widest * slot) >> 11;
        double steps = group->edge_count * (1 + length * length);
        spend(c, steps);
        r->counts_cost += steps;
    }
    const Ways *whole = behind[r->group_count];
    r->fewest = whole->low;
    r->width = whole->high - whole->low + 1;
    double *counts = ZEROS(c, kept, double, (r->group_count + 1) * r->width);
    Ways *ahead = &start;
    for (int index = r->group_count - 1; index >= 0; index--) {
        Group *group = r->groups + index;
        group->mined = counts + (index + 1) * r->width;
        count_mined(group, behind[index], ahead, r->fewest);
        ahead = carried(c, group, ahead, group->states, BACKWARDS, &widest);
    }
    r->arrangements = memcpy(counts, whole->ways, sizeof(double) * (size_t)r->width);
    release(c, before);
}
