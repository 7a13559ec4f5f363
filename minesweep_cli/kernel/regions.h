/* This header and counts.h are the twin of solver/regions.py, which explains regions, groups and the sweep.
 *
 * Counts are doubles here, and they are exact, because a region with 2^53 arrangements or more is declined. The sweep
 * takes the groups in the same order as in Python, so that it costs the same steps. */

#define EXACT_BELOW 9007199254740992.0 /* This is 2^53. */

enum { MOST_CLUES = 4096 }; /* A region with more clues is declined. */

/* An edge puts `mines` in a group. It leads from a state before the group to a state after it. The states at each
 * point of the sweep are numbered from 0. */
typedef struct {
    int from, to, mines;
} Edge;

/* A group is the unknown cells that touch exactly the same clues. */
typedef struct {
    int size, cells[8];
    int touches, touching[8]; /* The group touches this many clues, which have these indexes in the region. */
    int states;               /* The sweep can be in this many states before the group. */
    int edge_count;
    Edge *edges;
    int always; /* This is SAFE or MINE if the region's clues prove that for the group's cells, and else UNKNOWN. */
    /* mined[i] is how many of the region's arrangements[i] have a mine on one given cell of this group. */
    double *mined;
} Group;

typedef struct Region {
    struct Region *next; /* This is the next region in the same bucket of `Context.solved`. */
    uint64_t *key;       /* Each clue is one number: its cell << 16 | its `around` << 8 | its `need`. */
    int clue_count, group_count, cell_count;
    int is_possible; /* At least one arrangement fits the clues. */
    Group *groups;
    double total;             /* This is the number of arrangements. */
    double cost, counts_cost; /* The sweep and `count_by_mines` took this many steps. */
    /* For each i below `width`, arrangements[i] is the number of arrangements that hold fewest + i mines. The pointer
     * is NULL until `count_by_mines` has run. */
    int fewest, width;
    double *arrangements;
} Region;

/* This holds a clue while its region is being solved. */
typedef struct {
    int size, cells[8];  /* These are the clue's unknown neighbours. */
    int need;            /* This many mines lie among them. */
    int groups[8], left; /* The first `left` of these groups have no place in the sweep's order yet. */
    int room;            /* The sweep has yet to take this many of the clue's cells. */
    int shift;           /* This says where the clue's four bits lie in a state. It is -1 until the sweep gets here. */
} Clue;

/* WAYS[cells][mines] is the number of ways to put that many mines on that many cells. */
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

/* Compare two clues by their cells and then by their need. The sign of the result is as for `strcmp`. */
static int compare_clues(const Clue *a, const Clue *b) {
    for (int at = 0; at < a->size && at < b->size; at++)
        if (a->cells[at] != b->cells[at]) return a->cells[at] - b->cells[at];
    return a->size != b->size ? a->size - b->size : a->need - b->need;
}

/* Unpack the clues in a region's key. Return them sorted and without duplicates, and set `*count` to their number. */
static Clue **sorted_clues(Context *c, const Region *r, int *count) {
    Clue *all = NEW(c, scratch, Clue, r->clue_count);
    Clue **sorted = NEW(c, scratch, Clue *, r->clue_count);
    int kept = 0;
    for (int index = 0; index < r->clue_count; index++) {
        Clue *clue = all + index;
        int cell = (int)(r->key[index] >> 16), around = (int)(r->key[index] >> 8 & 255);
        clue->need = (int)(r->key[index] & 255);
        clue->size = clue->left = 0;
        clue->shift = -1;
        EACH_DIRECTION (d, around) clue->cells[clue->size++] = cell + c->step[d];
        clue->room = clue->size;
        int at = kept, order = 1;
        while (at && (order = compare_clues(sorted[at - 1], clue)) > 0) at--;
        if (order == 0) continue;
        memmove(sorted + at + 1, sorted + at, sizeof *sorted * (size_t)(kept - at));
        sorted[at] = clue;
        kept++;
    }
    *count = kept;
    return sorted;
}

static inline int touch_the_same_clues(const Group *a, const Group *b) {
    if (a->touches != b->touches) return 0;
    for (int n = 0; n < a->touches; n++)
        if (a->touching[n] != b->touching[n]) return 0;
    return 1;
}

/* Divide a region's cells into groups, and list in each clue the groups that it touches.
 *
 * The result has an entry for every cell of the region. The entry of a group's first cell stands for the whole group,
 * and its index is what a clue lists. All other entries have size 0. */
static Group *grouped(Context *c, Region *r, Clue **clues, int count) {
    Group *entries = NEW(c, scratch, Group, 8 * count);
    int cells = 0;
    /* First find the clues that each cell touches. `c->slot[cell]` is the index of the cell's entry, plus 1. */
    for (int index = 0; index < count; index++)
        for (int at = 0; at < clues[index]->size; at++) {
            int cell = clues[index]->cells[at];
            if (!c->slot[cell]) {
                entries[cells].touches = entries[cells].size = 0;
                c->slot[cell] = ++cells;
            }
            Group *entry = entries + c->slot[cell] - 1;
            entry->touching[entry->touches++] = index;
        }
    for (int index = 0; index < count; index++)
        for (int at = 0; at < clues[index]->size; at++) {
            Clue *clue = clues[index];
            int own = c->slot[clue->cells[at]] - 1, same = 0;
            while (same < clue->left && !touch_the_same_clues(entries + clue->groups[same], entries + own)) same++;
            if (same == clue->left) clue->groups[clue->left++] = own;
            if (entries[own].touching[0] == index) { /* Only a cell's first clue adds the cell to its group. */
                Group *group = entries + clue->groups[same];
                if (!group->size) r->group_count++;
                group->cells[group->size++] = clue->cells[at];
            }
        }
    for (int index = 0; index < count; index++)
        for (int at = 0; at < clues[index]->size; at++) c->slot[clues[index]->cells[at]] = 0;
    r->cell_count = cells;
    return entries;
}

/* Fill `r->groups`, in an order that always finishes the unfinished clue with the fewest groups left. */
static void put_in_sweep_order(Context *c, Region *r, Clue **clues, int count) {
    Group *unordered = grouped(c, r, clues, count);
    int *unfinished = NEW(c, scratch, int, count);
    int unfinished_count = 1, placed = 0;
    r->groups = NEW(c, kept, Group, r->group_count);
    unfinished[0] = 0;
    while (unfinished_count) {
        Clue *next = clues[unfinished[0]];
        for (int at = 1; at < unfinished_count; at++)
            if (clues[unfinished[at]]->left < next->left) next = clues[unfinished[at]];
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
                while (at < unfinished_count && unfinished[at] != group->touching[n]) at++;
                if (clue->left && at == unfinished_count) {
                    unfinished[unfinished_count++] = group->touching[n];
                } else if (!clue->left && at < unfinished_count) {
                    unfinished_count--;
                    memmove(unfinished + at, unfinished + at + 1, sizeof(int) * (size_t)(unfinished_count - at));
                }
            }
        }
    }
}

/* This numbers the states that the sweep can reach after one group. */
typedef struct {
    uint64_t *states;
    int count;
    /* With many states, a hash table of this many slots holds each state's number plus 1. With few, `table` is NULL. */
    int slots, *table;
} Reached;

/* Return the number of a state, and give it the next free number if it is new. */
static inline int number_of_state(Reached *reached, uint64_t state) {
    int number = 0;
    if (reached->table) {
        int *table = reached->table, mask = reached->slots - 1, at = (int)(mixed(state) & (uint64_t)mask);
        while (table[at] && reached->states[table[at] - 1] != state) at = (at + 1) & mask;
        if (!table[at]) table[at] = reached->count + 1;
        number = table[at] - 1;
    } else {
        while (number < reached->count && reached->states[number] != state) number++;
    }
    if (number == reached->count) reached->states[reached->count++] = state;
    return number;
}

/* Find the edges of every group. Return 0 if no arrangement fits the clues. */
static int sweep(Context *c, Region *r, Clue **clues) {
    uint64_t start = 0, *states = &start;
    int state_count = 1;
    int used = 0; /* A state has room for 16 unfinished clues. Bit n is set here while the nth place is taken. */
    for (Group *group = r->groups; group < r->groups + r->group_count; group++) {
        uint64_t one_mine = 0; /* Each mine in this group adds this to the state. */
        uint64_t finished = 0; /* Subtracting this clears the bits of the clues that this group finishes. */
        for (int n = 0; n < group->touches; n++) {
            Clue *clue = clues[group->touching[n]];
            if (clue->shift < 0) {
                if (used == 0xFFFF) decline(c);
                int place = lowest_bit(~used);
                used |= 1 << place;
                clue->shift = 4 * place;
            }
            clue->room -= group->size;
            one_mine += (uint64_t)1 << clue->shift;
        }
        for (int n = 0; n < group->touches; n++) {
            Clue *clue = clues[group->touching[n]];
            if (!clue->room) {
                finished += (uint64_t)clue->need << clue->shift;
                used ^= 1 << (clue->shift / 4);
            }
        }
        double steps = (double)state_count * (1 + group->touches);
        spend(c, steps);
        r->cost += steps;
        int most_edges = state_count * (group->size + 1), edge_count = 0;
        Reached reached = {.states = NEW(c, scratch, uint64_t, most_edges)};
        if (state_count > 8) {
            reached.slots = 32;
            while (reached.slots < 2 * most_edges) reached.slots *= 2;
            reached.table = ZEROS(c, scratch, int, reached.slots);
        }
        Edge *edges = NEW(c, kept, Edge, most_edges);
        for (int from = 0; from < state_count; from++) {
            int fewest = 0, most = group->size;
            for (int n = 0; n < group->touches; n++) {
                const Clue *clue = clues[group->touching[n]];
                int need = clue->need - (int)(states[from] >> clue->shift & 15);
                most = smaller(most, need);
                fewest = larger(fewest, need - clue->room);
            }
            for (int mines = fewest; mines <= most; mines++) {
                int to = number_of_state(&reached, states[from] + (uint64_t)mines * one_mine - finished);
                edges[edge_count++] = (Edge){from, to, mines};
            }
        }
        if (!edge_count) return 0;
        group->states = state_count;
        group->edges = edges;
        group->edge_count = edge_count;
        states = reached.states;
        state_count = reached.count;
    }
    return 1;
}

/* Drop the edges that lead to no complete arrangement. This also sets `r->total`, and `always` of each group. */
static void prune(Context *c, Region *r) {
    double one = 1, *ahead = &one; /* For each state after the current group, this counts the ways to finish. */
    for (int index = r->group_count - 1; index >= 0; index--) {
        Group *group = r->groups + index;
        double *here = ZEROS(c, scratch, double, group->states);
        int kept = 0;
        int possible = 0; /* Bit n is set if the group can hold n mines. */
        for (int at = 0; at < group->edge_count; at++) {
            Edge edge = group->edges[at];
            if (!ahead[edge.to]) continue;
            here[edge.from] += WAYS[group->size][edge.mines] * ahead[edge.to];
            group->edges[kept++] = edge;
            possible |= 1 << edge.mines;
        }
        group->edge_count = kept;
        if (possible == 1) group->always = SAFE;
        else if (possible == 1 << group->size) group->always = MINE;
        else group->always = UNKNOWN;
        ahead = here;
    }
    r->total = ahead[0];
    if (!(r->total < EXACT_BELOW)) decline(c);
}

/* Return the solved region that has these `count` clues, from the cache if it is there. */
static Region *solved_region(Context *c, const uint64_t *key, int count) {
    uint64_t hash = 0;
    size_t bytes = sizeof *key * (size_t)count;
    for (int at = 0; at < count; at++) hash = hash * 0x100000001B3u + key[at];
    Region **bucket = c->solved + mixed(hash) % BUCKETS;
    for (Region *known = *bucket; known; known = known->next)
        if (known->clue_count == count && !memcmp(known->key, key, bytes)) {
            spend(c, known->cost); /* A cache must not change which questions fit in a budget. */
            return known;
        }
    if (count > MOST_CLUES) decline(c);
    Mark before = mark(c);
    Region *r = ZEROS(c, kept, Region, 1);
    r->key = memcpy(NEW(c, kept, uint64_t, count), key, bytes);
    r->clue_count = count;
    int distinct;
    Clue **clues = sorted_clues(c, r, &distinct);
    put_in_sweep_order(c, r, clues, distinct);
    r->is_possible = sweep(c, r, clues);
    if (r->is_possible) prune(c, r);
    release(c, before);
    r->next = *bucket;
    *bucket = r;
    return r;
}

/* Return the root of an item in a union-find forest, and shorten the path to it on the way. */
static inline int root_of(int *parent, int at) {
    while (parent[at] != at) {
        parent[at] = parent[parent[at]];
        at = parent[at];
    }
    return at;
}

/* Solve each region of a position, and point `*found` at an array of them. Return their number, or -1 if no arrangement
 * fits one of them. */
static int regions_of(Context *c, Position *p, Region ***found) {
    int count = 0, regions = 0, is_possible = 1;
    for (int at = 0; at < p->clue_count; at++)
        if (p->around[p->clues[at]]) p->clues[count++] = p->clues[at];
    p->clue_count = count;
    int *parent = NEW(c, scratch, int, 3 * count), *next = parent + count, *last = next + count;
    uint64_t *key = NEW(c, scratch, uint64_t, count);
    *found = NEW(c, scratch, Region *, count);
    /* Join the clues that share a cell. `c->slot[cell]` is the index, plus 1, of the last clue seen beside the cell. */
    for (int at = 0; at < count; at++) {
        int root = parent[at] = at;
        EACH_DIRECTION (d, p->around[p->clues[at]]) {
            int *owner = c->slot + p->clues[at] + c->step[d];
            int other = *owner ? root_of(parent, *owner - 1) : root;
            parent[larger(root, other)] = smaller(root, other);
            root = smaller(root, other);
            *owner = at + 1;
        }
    }
    /* Link the clues of each region into a list, which starts at the root and ends with -1. */
    for (int at = 0; at < count; at++) {
        int root = root_of(parent, at);
        if (root != at) next[last[root]] = at;
        last[root] = at;
        next[at] = -1;
        EACH_DIRECTION (d, p->around[p->clues[at]]) c->slot[p->clues[at] + c->step[d]] = 0;
    }
    for (int root = 0; root < count; root++) {
        if (parent[root] != root) continue;
        int size = 0;
        for (int at = root; at >= 0; at = next[at]) {
            int clue = p->clues[at];
            key[size++] = (uint64_t)clue << 16 | (uint64_t)p->around[clue] << 8 | (uint64_t)p->need[clue];
        }
        Region *r = solved_region(c, key, size);
        (*found)[regions++] = r;
        if (!r->is_possible) is_possible = 0;
    }
    return is_possible ? regions : -1;
}
