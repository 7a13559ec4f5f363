/* This header is the twin of solver/endgame.py. It searches the whole game tree once few arrangements of mines remain.
 *
 * The arrangements are listed and numbered, and a set of them is an array of those numbers. The unknown cells are
 * numbered from 0 as well. The search visits what the Python search visits, in the same order and for the same steps,
 * so both give up on the same positions. */

enum { SHOWS_A_MINE = 9 };

/* A slot of the hash table remembers how many wins one set of arrangements is worth. An empty slot has 0 wins. */
typedef struct {
    uint64_t key;
    int wins;
} Memory;

typedef struct {
    Context *c;
    int cell_count;
    int listed_count;      /* This many arrangements have been listed so far. */
    int arrangement_count; /* The position has this many arrangements. */
    int *cells;            /* This gives the cell that has each number. */
    /* The entry [a cell's number * arrangement_count + an arrangement's number] is the count that the cell would show,
     * or SHOWS_A_MINE. Until `show_counts` has run, it is 1 for a mine and 0 for a safe cell. */
    uint8_t *shows;
    uint8_t *current; /* This is the arrangement that is being listed, with a 1 at the number of each mined cell. */
    int *number;      /* This gives the number of each unknown cell. */
    uint64_t *keys;   /* Each arrangement has a hash here. The key of a set is the sum of its members' hashes. */
    Memory *memory;
    size_t slots, remembered;
    double steps_left, steps_per_choice;
} Endgame;

/* This lists the arrangements of one region that are part of some arrangement of the whole board. */
typedef struct {
    const Region *region;
    int count;
    int *mines;      /* This is the number of mines in each listed arrangement. */
    uint8_t *cells;  /* Each listed arrangement has a 0 or a 1 for each cell of the region, group by group. */
    uint8_t *wanted; /* wanted[j] is 1 if the mine total allows the region to hold its fewest + j mines. */
} Listed;

/* A choice is a cell that the search may open, in some set of arrangements. */
typedef struct {
    int number;
    int safe;     /* The cell is safe in this many of the arrangements. */
    int sizes[9]; /* In sizes[n] of them, the cell shows the count n. */
} Choice;

/* Add to `l` every way to finish a region's arrangement, from the group at `index` and the sweep's `state` on. The
 * first `filled` entries of `cells` are set, and hold `mines` mines. */
static void list_region(Endgame *e, Listed *l, int index, int state, int mines, uint8_t *cells, int filled) {
    const Region *r = l->region;
    if (index == r->group_count) {
        if (l->wanted[mines - r->fewest]) {
            if (l->count == e->arrangement_count) decline(e->c);
            memcpy(l->cells + (size_t)l->count * (size_t)r->cell_count, cells, (size_t)r->cell_count);
            l->mines[l->count++] = mines;
        }
        return;
    }
    const Group *group = r->groups + index;
    for (const Edge *edge = group->edges; edge < group->edges + group->edge_count; edge++) {
        if (edge->from != state) continue;
        for (int chosen = 0; chosen < 1 << group->size; chosen++)
            if (bits_in(chosen) == edge->mines) {
                for (int at = 0; at < group->size; at++) cells[filled + at] = chosen >> at & 1;
                list_region(e, l, index + 1, edge->to, mines + edge->mines, cells, filled + group->size);
            }
    }
}

/* Finish `e->current` in every way that sets `marks` of the `cells` interior cells to `value`, and record each result.
 * All those cells must have the opposite value to begin with. */
static void list_interior(Endgame *e, const int *interior, int cells, int marks, uint8_t value) {
    if (!marks) {
        if (e->listed_count == e->arrangement_count) decline(e->c);
        for (int n = 0; n < e->cell_count; n++)
            e->shows[(size_t)n * (size_t)e->arrangement_count + (size_t)e->listed_count] = e->current[n];
        e->listed_count++;
        return;
    }
    for (int at = 0; at + marks <= cells; at++) {
        e->current[interior[at]] = value;
        list_interior(e, interior + at + 1, cells - at - 1, marks - 1, value);
        e->current[interior[at]] = !value;
    }
}

/* Record every way to put `mines` in the remaining `regions`, of which `l` is the first, and in the interior. `fits`
 * points at that first region's row of the table that `mine_totals_that_fit` makes. */
static void list_arrangements(Endgame *e, const Listed *l, int regions, uint8_t **fits, int mines, const int *interior,
                              int cells) {
    if (!regions) {
        /* This places the mines or the safe cells, whichever are fewer, which keeps the recursion shallow. */
        uint8_t value = 2 * mines <= cells;
        for (int at = 0; at < cells; at++) e->current[interior[at]] = !value;
        list_interior(e, interior, cells, value ? mines : cells - mines, value);
        return;
    }
    for (int at = 0; at < l->count; at++)
        if (l->mines[at] <= mines && fits[1][mines - l->mines[at]]) {
            const uint8_t *listed = l->cells + (size_t)at * (size_t)l->region->cell_count;
            for (const Group *group = l->region->groups; group < l->region->groups + l->region->group_count; group++)
                for (int n = 0; n < group->size; n++) e->current[e->number[group->cells[n]]] = *listed++;
            list_arrangements(e, l + 1, regions - 1, fits + 1, mines - l->mines[at], interior, cells);
        }
}

/* Return a table in which [n][m] is 1 if the regions from the nth on, with the interior, can hold exactly m mines. */
static uint8_t **mine_totals_that_fit(Context *c, const Odds *odds, int most_mines) {
    int regions = odds->region_count;
    uint8_t **fits = NEW(c, scratch, uint8_t *, regions + 1);
    fits[regions] = NEW(c, scratch, uint8_t, most_mines + 1);
    for (int m = 0; m <= most_mines; m++) fits[regions][m] = m <= odds->interior;
    for (int at = regions - 1; at >= 0; at--) {
        const Region *r = odds->regions[at];
        fits[at] = ZEROS(c, scratch, uint8_t, most_mines + 1);
        for (int m = 0; m <= most_mines; m++)
            for (int j = 0; j < r->width; j++) {
                int own = r->fewest + j;
                if (own <= m && r->arrangements[j] && fits[at + 1][m - own]) fits[at][m] = 1;
            }
    }
    return fits;
}

/* List every arrangement of the position in `e->shows`. */
static void list_all(Endgame *e, const Position *p, const Odds *odds, const double *risks) {
    Context *c = e->c;
    int regions = odds->region_count, mines = p->mines_left, cells = 0;
    int *interior = NEW(c, scratch, int, odds->interior);
    for (int n = 0; n < e->cell_count; n++)
        if (risks[e->cells[n]] < 0) interior[cells++] = n;
    uint8_t **fits = mine_totals_that_fit(c, odds, mines);
    Listed *listed = NEW(c, scratch, Listed, regions);
    /* left[m] is 1 if the regions before the current one can leave exactly m mines over. */
    uint8_t *left = ZEROS(c, scratch, uint8_t, mines + 1);
    left[mines] = 1;
    for (int at = 0; at < regions; at++) {
        const Region *r = odds->regions[at];
        size_t most = r->total < e->arrangement_count ? (size_t)r->total : (size_t)e->arrangement_count;
        uint8_t *wanted = ZEROS(c, scratch, uint8_t, r->width);
        uint8_t *left_after = ZEROS(c, scratch, uint8_t, mines + 1);
        for (int m = 0; m <= mines; m++) {
            if (!left[m]) continue;
            for (int j = 0, rest = m - r->fewest; j < r->width && rest >= 0; j++, rest--)
                if (r->arrangements[j] && fits[at + 1][rest]) wanted[j] = left_after[rest] = 1;
        }
        size_t bytes = most * (size_t)r->cell_count;
        listed[at] = (Listed){r, 0, NEW(c, scratch, int, most), NEW(c, scratch, uint8_t, bytes), wanted};
        list_region(e, listed + at, 0, 0, 0, NEW(c, scratch, uint8_t, r->cell_count), 0);
        left = left_after;
    }
    list_arrangements(e, listed, regions, fits, mines, interior, cells);
}

/* Turn `e->shows` from a table of mines into a table of what each cell would show. Only unknown neighbours count. */
static void show_counts(Endgame *e, const Position *p) {
    size_t stride = (size_t)e->arrangement_count, bytes = stride * (size_t)e->cell_count;
    int count = e->listed_count;
    const uint8_t *mined = e->shows;
    e->shows = ZEROS(e->c, scratch, uint8_t, bytes);
    for (int n = 0; n < e->cell_count; n++) {
        uint8_t *into = e->shows + (size_t)n * stride;
        EACH_DIRECTION (d, neighbours_that_are(e->c, p, e->cells[n], UNKNOWN)) {
            const uint8_t *neighbour = mined + (size_t)e->number[e->cells[n] + e->c->step[d]] * stride;
            for (int at = 0; at < count; at++) into[at] += neighbour[at];
        }
        const uint8_t *own = mined + (size_t)n * stride;
        for (int at = 0; at < count; at++) into[at] = own[at] ? SHOWS_A_MINE : into[at];
    }
}

/* Return the slot that remembers the set with this key, or the empty slot in which it belongs. */
static Memory *memory_of(const Endgame *e, uint64_t key) {
    size_t at = key & (e->slots - 1);
    while (e->memory[at].wins && e->memory[at].key != key) at = (at + 1) & (e->slots - 1);
    return e->memory + at;
}

/* Remember the wins of a set. The table grows in the arena `kept`, because the search releases its scratch memory. */
static void remember(Endgame *e, uint64_t key, int wins) {
    e->remembered++;
    if (2 * e->remembered > e->slots) {
        const Memory *old = e->memory, *end = old + e->slots;
        e->slots *= 4;
        e->memory = ZEROS(e->c, kept, Memory, e->slots);
        for (; old < end; old++)
            if (old->wins) *memory_of(e, old->key) = *old;
    }
    *memory_of(e, key) = (Memory){key, wins};
}

static int search(Endgame *e, const int *set, int count, const int *choices, int choice_count, int *best_number);

/* Return how many of a set of `count` arrangements perfect play wins. */
static int count_wins(Endgame *e, const int *set, int count, const int *choices, int choice_count) {
    if (count == 1) return 1;
    uint64_t key = 0;
    for (int at = 0; at < count; at++) key += e->keys[set[at]];
    int wins = memory_of(e, key)->wins;
    if (!wins) {
        int unused;
        Mark before = mark(e->c);
        wins = search(e, set, count, choices, choice_count, &unused);
        remember(e, key, wins);
        release(e->c, before);
    }
    return wins;
}

/* Sort a set of arrangements into `parts` by the count that the chosen cell shows. The arrangements in which it shows
 * n begin at starts[n]. */
static void split(const Endgame *e, const Choice *choice, const int *set, int count, int *parts, int *starts) {
    const uint8_t *shows = e->shows + (size_t)choice->number * (size_t)e->arrangement_count;
    int next[SHOWS_A_MINE + 1] = {0};
    for (int shown = 0; shown < SHOWS_A_MINE; shown++) {
        starts[shown] = next[shown];
        next[shown + 1] = next[shown] + choice->sizes[shown];
    }
    for (int at = 0; at < count; at++) parts[next[shows[set[at]]]++] = set[at];
}

/* Fill `by_size` with the counts that the chosen cell can show, rarest first. Return how many there are. */
static inline int counts_by_size(const Choice *choice, int *by_size) {
    int kinds = 0;
    for (int shown = 0; shown < SHOWS_A_MINE; shown++)
        if (choice->sizes[shown]) {
            int at = kinds++;
            for (; at && choice->sizes[by_size[at - 1]] > choice->sizes[shown]; at--) by_size[at] = by_size[at - 1];
            by_size[at] = shown;
        }
    return kinds;
}

/* Return how many of a set of `count` arrangements perfect play wins, if it may open the cells numbered in `choices`.
 * `*best_number` is set to the cell to open, or to -1 if no cell wins more than one arrangement. Once `e->steps_left`
 * is negative, the result means nothing. */
static int search(Endgame *e, const int *set, int count, const int *choices, int choice_count, int *best_number) {
    Context *c = e->c;
    *best_number = -1;
    e->steps_left -= choice_count * e->steps_per_choice;
    if (e->steps_left < 0) return 1;
    /* The search has a budget of its own, so it calls `spend` only to check for signals. */
    c->next_signals -= choice_count * e->steps_per_choice;
    spend(c, 0);
    Choice *found = NEW(c, scratch, Choice, choice_count);
    int *useful = NEW(c, scratch, int, 2 * choice_count + count); /* These cells can show several counts. */
    int *order = useful + choice_count;                           /* These indexes rank `found`, safest first. */
    int *parts = order + choice_count;
    int useful_count = 0, starts[9];
    for (int index = 0; index < choice_count; index++) {
        const uint8_t *shows = e->shows + (size_t)choices[index] * (size_t)e->arrangement_count;
        int possible = 0; /* Bit n is set if the cell can show the count n. */
        for (int at = 0; at < count; at++) possible |= 1 << shows[set[at]];
        possible &= (1 << SHOWS_A_MINE) - 1;
        if (!(possible & (possible - 1))) continue; /* With fewer than two counts, the cell can never tell anything. */
        int sizes[SHOWS_A_MINE + 1] = {0};
        for (int at = 0; at < count; at++) sizes[shows[set[at]]]++;
        Choice *choice = found + useful_count;
        choice->number = choices[index];
        choice->safe = count - sizes[SHOWS_A_MINE];
        memcpy(choice->sizes, sizes, sizeof choice->sizes);
        if (choice->safe == count) { /* This cell tells something at no risk, so no other can be better. */
            int wins = 0;
            for (int later = index + 1; later < choice_count; later++) useful[useful_count++] = choices[later];
            split(e, choice, set, count, parts, starts);
            EACH_DIRECTION (shown, possible)
                wins += count_wins(e, parts + starts[shown], sizes[shown], useful, useful_count);
            *best_number = choice->number;
            return wins;
        }
        int at = useful_count;
        for (; at && found[order[at - 1]].safe < choice->safe; at--) order[at] = order[at - 1];
        order[at] = useful_count;
        useful[useful_count++] = choice->number;
    }
    /* `wins` starts as the number of arrangements that survive the guess, and falls as each part is searched. */
    int most_wins = 1;
    for (int index = 0; index < useful_count && found[order[index]].safe > most_wins && e->steps_left >= 0; index++) {
        const Choice *choice = found + order[index];
        int wins = choice->safe, by_size[9], kinds = counts_by_size(choice, by_size);
        split(e, choice, set, count, parts, starts);
        for (int at = 0; at < kinds && wins > most_wins; at++) {
            int size = choice->sizes[by_size[at]];
            wins -= size - count_wins(e, parts + starts[by_size[at]], size, useful, useful_count);
        }
        if (wins > most_wins) {
            most_wins = wins;
            *best_number = choice->number;
        }
    }
    return most_wins;
}

enum { NO_CELL_TELLS = -1, PAST_THE_BUDGET = -2 };

/* Return the guess that wins in the most arrangements. Return NO_CELL_TELLS if none wins in more than one, and
 * PAST_THE_BUDGET if the search needs more than `steps`. `*wins` is set to the number of arrangements won. */
static int perfect_guess(Context *c, const Position *p, const Odds *odds, const double *risks, double steps,
                         int *wins) {
    Endgame e = {.c = c, .arrangement_count = (int)arrangements_up_to(odds, INT_MAX), .slots = 64, .steps_left = steps};
    for (int at = 0; at < odds->region_count; at++) e.steps_left -= odds->regions[at]->total;
    e.steps_left -= (double)e.arrangement_count * (1 + p->unknown / 16);
    if (e.steps_left < 0) return PAST_THE_BUDGET;
    if (p->unknown > 900) decline(c); /* The recursion may go as deep as there are cells. */
    e.cells = NEW(c, scratch, int, p->unknown);
    e.number = NEW(c, scratch, int, c->size);
    int *choices = NEW(c, scratch, int, p->unknown);
    for (int cell = 0; cell < c->size; cell++)
        if (!p->state[cell]) {
            int number = e.cell_count++;
            e.cells[number] = cell;
            e.number[cell] = choices[number] = number;
        }
    size_t bytes = (size_t)e.cell_count * (size_t)e.arrangement_count;
    e.current = NEW(c, scratch, uint8_t, e.cell_count);
    e.shows = NEW(c, scratch, uint8_t, bytes);
    list_all(&e, p, odds, risks);
    show_counts(&e, p);
    int *all = NEW(c, scratch, int, e.listed_count);
    e.keys = NEW(c, scratch, uint64_t, e.listed_count);
    e.memory = ZEROS(c, kept, Memory, e.slots);
    for (int at = 0; at < e.listed_count; at++) {
        all[at] = at;
        e.keys[at] = mixed(mixed((uint64_t)at + 1));
    }
    e.steps_per_choice = 1 + e.listed_count / 2048;
    int best_number;
    *wins = search(&e, all, e.listed_count, choices, e.cell_count, &best_number);
    if (e.steps_left < 0) return PAST_THE_BUDGET;
    return best_number < 0 ? NO_CELL_TELLS : e.cells[best_number];
}
