/* regions.py. Counts are doubles, and exact: a region with 2^53 layouts or more is declined. The sweep takes the
 * reference's order, so that it costs the same steps. */

#define EXACT 9007199254740992.0

typedef struct {
    int from, to, mines;
} Edge;

typedef struct {
    int size, cells[8], touches, touching[8];
    int states, edge_count; /* before this group, and through it */
    Edge *edges;
    int always;    /* SAFE or MINE whatever the mine total, else UNKNOWN */
    double *mined; /* by the region's mines, as `layouts` is */
} Group;

typedef struct Region {
    struct Region *next;
    uint64_t *key;
    int clue_count, group_count, cell_count, is_possible;
    Group *groups;
    double total, cost, counts_cost;
    int fewest, width; /* layouts[i] hold fewest + i mines; they are counted only when needed */
    double *layouts;
} Region;

typedef struct {
    int size, cells[8], need, groups[8], left, room, shift;
} Clue;

static const double WAYS[9][9] = {
    {1},
    {1, 1},
    {1, 2, 1},
    {1, 3, 3, 1},
    {1, 4, 6, 4, 1},
    {1, 5, 10, 10, 5, 1},
    {1, 6, 15, 20, 15, 6, 1},
    {1, 7, 21, 35, 35, 21, 7, 1},
    {1, 8, 28, 56, 70, 56, 28, 8, 1},
};

static int clue_order(const Clue *a, const Clue *b) {
    for (int at = 0; at < a->size && at < b->size; at++)
        if (a->cells[at] != b->cells[at]) return a->cells[at] - b->cells[at];
    return a->size != b->size ? a->size - b->size : a->need - b->need;
}

/* Sorted, and without twins. */
static Clue **sorted_clues(Context *c, const Region *r, int *count) {
    Clue *all = NEW(c, scratch, Clue, r->clue_count), **sorted = NEW(c, scratch, Clue *, r->clue_count);
    int kept = 0;
    for (int index = 0; index < r->clue_count; index++) {
        Clue *clue = all + index;
        int at = kept, order = 1;
        clue->size = clue->left = 0, clue->shift = -1, clue->need = (int)(r->key[index] & 255);
        EACH_DIRECTION (d, (int)(r->key[index] >> 8 & 255))
            clue->cells[clue->size++] = (int)(r->key[index] >> 16) + c->step[d];
        clue->room = clue->size;
        while (at && (order = clue_order(sorted[at - 1], clue)) > 0) at--;
        if (!order) continue;
        memmove(sorted + at + 1, sorted + at, sizeof *sorted * (size_t)(kept++ - at));
        sorted[at] = clue;
    }
    *count = kept;
    return sorted;
}

/* Cells that touch the same clues form a group. Each clue lists its groups by their first cells. */
static Group *grouped(Context *c, Region *r, Clue **clues, int count) {
    Group *of_cell = NEW(c, scratch, Group, 8 * count);
    int cells = 0;
    for (int index = 0; index < count; index++)
        for (int at = 0; at < clues[index]->size; at++) {
            int cell = clues[index]->cells[at];
            if (!c->slot[cell]) of_cell[cells].touches = 0, of_cell[cells].size = 0, c->slot[cell] = ++cells;
            Group *group = of_cell + c->slot[cell] - 1;
            group->touching[group->touches++] = index;
        }
    for (int index = 0; index < count; index++)
        for (int at = 0; at < clues[index]->size; at++) {
            Clue *clue = clues[index];
            int own = c->slot[clue->cells[at]] - 1, same = 0;
            Group *group = of_cell + own;
            for (; same < clue->left; same++) {
                Group *other = of_cell + clue->groups[same];
                int alike = other->touches == group->touches;
                for (int n = 0; alike && n < group->touches; n++) alike = other->touching[n] == group->touching[n];
                if (alike) break;
            }
            if (same == clue->left) clue->groups[clue->left++] = own;
            if (group->touching[0] == index) {
                group = of_cell + clue->groups[same];
                r->group_count += !group->size;
                group->cells[group->size++] = clue->cells[at];
            }
        }
    for (int index = 0; index < count; index++)
        for (int at = 0; at < clues[index]->size; at++) c->slot[clues[index]->cells[at]] = 0;
    r->cell_count = cells;
    return of_cell;
}

static void put_in_sweep_order(Context *c, Region *r, Clue **clues, int count) {
    Group *unordered = grouped(c, r, clues, count);
    int *open = NEW(c, scratch, int, count), open_count = 1, placed = 0;
    r->groups = NEW(c, kept, Group, r->group_count);
    open[0] = 0;
    while (open_count) {
        Clue *next = clues[open[0]];
        for (int at = 1; at < open_count; at++)
            if (clues[open[at]]->left < next->left) next = clues[open[at]];
        while (next->left) {
            int chosen = next->groups[0];
            const Group *group = unordered + chosen;
            r->groups[placed++] = *group;
            for (int n = 0; n < group->touches; n++) {
                Clue *clue = clues[group->touching[n]];
                int at = 0, kept = 0;
                for (int g = 0; g < clue->left; g++)
                    if (clue->groups[g] != chosen) clue->groups[kept++] = clue->groups[g];
                clue->left = kept;
                while (at < open_count && open[at] != group->touching[n]) at++;
                if (kept && at == open_count) open[open_count++] = group->touching[n];
                else if (!kept && at < open_count)
                    memmove(open + at, open + at + 1, sizeof(int) * (size_t)(--open_count - at));
            }
        }
    }
}

/* Tells whether any layout fits. */
static int sweep(Context *c, Region *r, Clue **clues) {
    uint64_t start = 0, *states = &start;
    int state_count = 1, used = 0;
    for (Group *group = r->groups; group < r->groups + r->group_count; group++) {
        uint64_t one_mine = 0, closed = 0;
        for (int n = 0; n < group->touches; n++) {
            Clue *clue = clues[group->touching[n]];
            if (clue->shift < 0) {
                if (used == 0xFFFF) decline(c);
                clue->shift = 4 * lowest_bit(~used), used |= 1 << clue->shift / 4;
            }
            clue->room -= group->size, one_mine += (uint64_t)1 << clue->shift;
        }
        for (int n = 0; n < group->touches; n++) {
            Clue *clue = clues[group->touching[n]];
            if (!clue->room) closed += (uint64_t)clue->need << clue->shift, used ^= 1 << clue->shift / 4;
        }
        double steps = (double)state_count * (1 + group->touches);
        spend(c, steps), r->cost += steps;
        int most_edges = state_count * (group->size + 1), slots = 0, following = 0, edge_count = 0;
        if (state_count > 8)
            for (slots = 32; slots < 2 * most_edges;) slots *= 2;
        uint64_t *reached = NEW(c, scratch, uint64_t, most_edges);
        int *table = slots ? ZEROS(c, scratch, int, slots) : NULL;
        Edge *edges = NEW(c, kept, Edge, most_edges);
        for (int from = 0; from < state_count; from++) {
            int fewest = 0, most = group->size;
            for (int n = 0; n < group->touches; n++) {
                const Clue *clue = clues[group->touching[n]];
                int need = clue->need - (int)(states[from] >> clue->shift & 15);
                if (need < most) most = need;
                if (need - clue->room > fewest) fewest = need - clue->room;
            }
            for (int mines = fewest; mines <= most; mines++) {
                uint64_t after = states[from] + (uint64_t)mines * one_mine - closed;
                int to = 0;
                if (table) {
                    int at = (int)(mixed(after) & (uint64_t)(slots - 1));
                    while (table[at] && reached[table[at] - 1] != after) at = (at + 1) & (slots - 1);
                    to = (table[at] ? table[at] : (table[at] = following + 1)) - 1;
                } else {
                    while (to < following && reached[to] != after) to++;
                }
                if (to == following) reached[following++] = after;
                edges[edge_count++] = (Edge){from, to, mines};
            }
        }
        if (!edge_count) return 0;
        group->states = state_count, group->edges = edges, group->edge_count = edge_count;
        states = reached, state_count = following;
    }
    return 1;
}

static void prune(Context *c, Region *r) {
    double one = 1, *ahead = &one;
    for (int index = r->group_count; index--;) {
        Group *group = r->groups + index;
        double *here = ZEROS(c, scratch, double, group->states);
        int kept = 0, seen = 0;
        for (int at = 0; at < group->edge_count; at++) {
            Edge edge = group->edges[at];
            if (!ahead[edge.to]) continue;
            here[edge.from] += WAYS[group->size][edge.mines] * ahead[edge.to];
            group->edges[kept++] = edge, seen |= 1 << edge.mines;
        }
        group->edge_count = kept, group->always = seen == 1 ? SAFE : seen == 1 << group->size ? MINE : UNKNOWN;
        ahead = here;
    }
    if (!((r->total = ahead[0]) < EXACT)) decline(c);
}

/* The ways to a state, or on from it, by their mines: from `low` to `high`. */
typedef struct {
    int low, high;
    double *ways;
} Ways;

/* Over one group's edges, in either direction. */
static inline Ways *carried(Context *c, const Group *group, const Ways *known, int count, int forward, int *widest) {
    Ways *found = NEW(c, scratch, Ways, count);
    const Edge *end = group->edges + group->edge_count;
    int low = INT_MAX, high = -1, doubles = 0;
    for (int at = 0; at < count; at++) found[at].low = INT_MAX, found[at].high = -1;
    for (const Edge *edge = group->edges; edge < end; edge++) {
        const Ways *source = known + (forward ? edge->from : edge->to);
        Ways *target = found + (forward ? edge->to : edge->from);
        if (source->low + edge->mines < target->low) target->low = source->low + edge->mines;
        if (source->high + edge->mines > target->high) target->high = source->high + edge->mines;
    }
    for (Ways *each = found; each < found + count; each++)
        if (each->high >= 0) {
            doubles += each->high - each->low + 1;
            low = each->low < low ? each->low : low, high = each->high > high ? each->high : high;
        }
    double *room = ZEROS(c, scratch, double, doubles);
    for (Ways *each = found; each < found + count; each++)
        if (each->high >= 0) each->ways = room, room += each->high - each->low + 1;
    for (const Edge *edge = group->edges; edge < end; edge++) {
        const Ways *source = known + (forward ? edge->from : edge->to);
        const Ways *target = found + (forward ? edge->to : edge->from);
        double *into = target->ways + (source->low + edge->mines - target->low), ways = WAYS[group->size][edge->mines];
        for (int at = 0; at <= source->high - source->low; at++) into[at] += source->ways[at] * ways;
    }
    *widest = high - low + 1;
    return found;
}

static void count_by_mines(Context *c, Region *r) {
    if (r->layouts) {
        spend(c, r->counts_cost);
        return;
    }
    Mark before = mark(c);
    double one = 1;
    int slot, widest;
    frexp(r->total, &slot);
    Ways start = {0, 0, &one}, **behind = NEW(c, scratch, Ways *, r->group_count + 1), *ahead = &start;
    behind[0] = &start, r->counts_cost = 0;
    for (int index = 0; index < r->group_count; index++) {
        const Group *group = r->groups + index;
        int following = index + 1 < r->group_count ? group[1].states : 1;
        behind[index + 1] = carried(c, group, behind[index], following, 1, &widest);
        double length = (widest * slot) >> 11, steps = group->edge_count * (1 + length * length);
        spend(c, steps), r->counts_cost += steps;
    }
    const Ways *whole = behind[r->group_count];
    r->fewest = whole->low, r->width = whole->high - whole->low + 1;
    double *counts = ZEROS(c, kept, double, (r->group_count + 1) * r->width);
    for (int index = r->group_count; index--;) {
        Group *group = r->groups + index;
        group->mined = counts + (index + 1) * r->width;
        for (const Edge *edge = group->edges; edge < group->edges + group->edge_count; edge++) {
            if (!edge->mines) continue;
            const Ways *to_here = behind[index] + edge->from, *onward = ahead + edge->to;
            double *into = group->mined + (to_here->low + edge->mines + onward->low - r->fewest);
            for (int i = 0; i <= to_here->high - to_here->low; i++) {
                double ways = to_here->ways[i] * WAYS[group->size - 1][edge->mines - 1];
                for (int j = 0; j <= onward->high - onward->low; j++) into[i + j] += ways * onward->ways[j];
            }
        }
        ahead = carried(c, group, ahead, group->states, 0, &widest);
    }
    r->layouts = memcpy(counts, whole->ways, sizeof(double) * (size_t)r->width);
    release(c, before);
}

static Region *solved_region(Context *c, const uint64_t *key, int count) {
    uint64_t hash = 0;
    size_t bytes = sizeof *key * (size_t)count;
    for (int at = 0; at < count; at++) hash = hash * 0x100000001B3u + key[at];
    Region **bucket = c->solved + mixed(hash) % BUCKETS, *r;
    for (r = *bucket; r; r = r->next)
        if (r->clue_count == count && !memcmp(r->key, key, bytes)) return spend(c, r->cost), r;
    if (count > 4096) decline(c);
    Mark before = mark(c);
    r = ZEROS(c, kept, Region, 1);
    r->key = memcpy(NEW(c, kept, uint64_t, count), key, bytes), r->clue_count = count;
    Clue **clues = sorted_clues(c, r, &count);
    put_in_sweep_order(c, r, clues, count);
    if ((r->is_possible = sweep(c, r, clues))) prune(c, r);
    release(c, before);
    r->next = *bucket;
    return *bucket = r;
}

static inline int root_of(int *parent, int at) {
    while (parent[at] != at) at = parent[at] = parent[parent[at]];
    return at;
}

/* Gives how many there are, or -1 if one has no layout. */
static int regions_of(Context *c, Position *p, Region ***found) {
    int count = 0, regions = 0, is_possible = 1;
    for (int at = 0; at < p->clue_count; at++)
        if (p->around[p->clues[at]]) p->clues[count++] = p->clues[at];
    p->clue_count = count;
    int *parent = NEW(c, scratch, int, 3 * count), *next = parent + count, *last = next + count;
    uint64_t *key = NEW(c, scratch, uint64_t, count);
    *found = NEW(c, scratch, Region *, count);
    for (int at = 0; at < count; at++) {
        int root = parent[at] = at;
        EACH_DIRECTION (d, p->around[p->clues[at]]) {
            int *owner = c->slot + p->clues[at] + c->step[d], other = *owner ? root_of(parent, *owner - 1) : root;
            if (other < root) parent[root] = other, root = other;
            else parent[other] = root;
            *owner = at + 1;
        }
    }
    for (int at = 0; at < count; at++) {
        int root = root_of(parent, at);
        if (root != at) next[last[root]] = at;
        next[last[root] = at] = -1;
        EACH_DIRECTION (d, p->around[p->clues[at]]) c->slot[p->clues[at] + c->step[d]] = 0;
    }
    for (int root = 0; root < count; root++) {
        if (parent[root] != root) continue;
        int size = 0;
        for (int at = root; at >= 0; at = next[at]) {
            int clue = p->clues[at];
            key[size++] = (uint64_t)clue << 16 | (uint64_t)p->around[clue] << 8 | (uint64_t)p->need[clue];
        }
        is_possible &= ((*found)[regions++] = solved_region(c, key, size))->is_possible;
    }
    return is_possible ? regions : -1;
}
