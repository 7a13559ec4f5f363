/* endgame.py. A set of layouts is a list of their numbers here. The search visits what the reference visits, in its
 * order and for its steps, so both give up on the same positions. */

enum { SHOWS_A_MINE = 9 };

typedef struct {
    uint64_t key;
    int wins;
} Memory;

typedef struct {
    Context *c;
    int cell_count, layout_count, most_layouts, *cells;
    uint8_t *shows;   /* [cell's number * most_layouts + layout]: its count, or SHOWS_A_MINE */
    uint8_t *current; /* the layout being listed, by cell's number */
    int *number;      /* of each unknown cell */
    uint64_t *keys;   /* of each layout; a set's is their sum */
    Memory *memory;
    size_t slots, remembered;
    double steps_left, weight;
} Endgame;

/* A region's layouts with a number of mines that some whole layout has. */
typedef struct {
    const Region *region;
    int count, *mines;
    uint8_t *cells, *wanted;
} Listed;

typedef struct {
    int number, safe, sizes[9];
} Choice;

static void list_region(Endgame *e, Listed *l, int index, int state, int mines, uint8_t *cells, int filled) {
    const Region *r = l->region;
    if (index == r->group_count) {
        if (l->wanted[mines - r->fewest]) {
            if (l->count == e->most_layouts) decline(e->c);
            memcpy(l->cells + (size_t)l->count * (size_t)r->cell_count, cells, (size_t)r->cell_count);
            l->mines[l->count++] = mines;
        }
        return;
    }
    const Group *group = r->groups + index;
    for (const Edge *edge = group->edges; edge < group->edges + group->edge_count; edge++)
        for (int chosen = 0; edge->from == state && chosen < 1 << group->size; chosen++)
            if (bits_in(chosen) == edge->mines) {
                for (int at = 0; at < group->size; at++) cells[filled + at] = chosen >> at & 1;
                list_region(e, l, index + 1, edge->to, mines + edge->mines, cells, filled + group->size);
            }
}

/* Places `marks` cells of the interior as `value`; all others have the opposite value already. */
static void list_interior(Endgame *e, const int *interior, int cells, int marks, uint8_t value) {
    if (!marks) {
        if (e->layout_count == e->most_layouts) decline(e->c);
        for (int n = 0; n < e->cell_count; n++)
            e->shows[(size_t)n * (size_t)e->most_layouts + (size_t)e->layout_count] = e->current[n];
        e->layout_count++;
    }
    for (int at = 0; marks && at + marks <= cells; at++) {
        e->current[interior[at]] = value;
        list_interior(e, interior + at + 1, cells - at - 1, marks - 1, value);
        e->current[interior[at]] = !value;
    }
}

static void list_layouts(Endgame *e, const Listed *l, int regions, uint8_t **fits, int mines, const int *interior,
                         int cells) {
    if (!regions) {
        uint8_t value = 2 * mines <= cells; /* the rarer of the two, which keeps the recursion shallow */
        for (int at = 0; at < cells; at++) e->current[interior[at]] = !value;
        list_interior(e, interior, cells, value ? mines : cells - mines, value);
        return;
    }
    for (int at = 0; at < l->count; at++)
        if (l->mines[at] <= mines && fits[1][mines - l->mines[at]]) {
            const uint8_t *listed = l->cells + (size_t)at * (size_t)l->region->cell_count;
            for (const Group *group = l->region->groups; group < l->region->groups + l->region->group_count; group++)
                for (int n = 0; n < group->size; n++) e->current[e->number[group->cells[n]]] = *listed++;
            list_layouts(e, l + 1, regions - 1, fits + 1, mines - l->mines[at], interior, cells);
        }
}

static void list_all(Endgame *e, const Position *p, const Odds *odds, const double *risks) {
    Context *c = e->c;
    int regions = odds->region_count, mines = p->mines_left, *interior = NEW(c, scratch, int, odds->interior),
        cells = 0;
    for (int n = 0; n < e->cell_count; n++)
        if (risks[e->cells[n]] < 0) interior[cells++] = n;
    /* fits[r][m]: the regions from r on, and the interior, can hold m mines. left[m]: those before r can leave m. */
    uint8_t **fits = NEW(c, scratch, uint8_t *, regions + 1), *left = ZEROS(c, scratch, uint8_t, mines + 1);
    for (int at = regions; at >= 0; at--) {
        fits[at] = ZEROS(c, scratch, uint8_t, mines + 1);
        for (int m = 0; m <= mines; m++) {
            if (at == regions) fits[at][m] = m <= cells;
            for (int j = 0; at < regions && j < odds->regions[at]->width; j++) {
                int own = odds->regions[at]->fewest + j;
                fits[at][m] |= own <= m && odds->regions[at]->layouts[j] && fits[at + 1][m - own];
            }
        }
    }
    Listed *listed = NEW(c, scratch, Listed, regions);
    left[mines] = 1;
    for (int at = 0; at < regions; at++) {
        const Region *r = odds->regions[at];
        size_t most = r->total < e->most_layouts ? (size_t)r->total : (size_t)e->most_layouts;
        uint8_t *wanted = ZEROS(c, scratch, uint8_t, r->width), *then_left = ZEROS(c, scratch, uint8_t, mines + 1);
        for (int m = 0; m <= mines; m++)
            for (int j = 0, rest = m - r->fewest; left[m] && j < r->width && rest >= 0; j++, rest--)
                if (r->layouts[j] && fits[at + 1][rest]) wanted[j] = then_left[rest] = 1;
        listed[at] =
            (Listed){r, 0, NEW(c, scratch, int, most), NEW(c, scratch, uint8_t, most *(size_t)r->cell_count), wanted};
        list_region(e, listed + at, 0, 0, 0, NEW(c, scratch, uint8_t, r->cell_count), 0);
        left = then_left;
    }
    list_layouts(e, listed, regions, fits, mines, interior, cells);
}

/* From a 1 for each mine, to what each cell would show. */
static void show_counts(Endgame *e, const Position *p) {
    size_t stride = (size_t)e->most_layouts;
    int layouts = e->layout_count;
    const uint8_t *mined = e->shows;
    e->shows = ZEROS(e->c, scratch, uint8_t, stride *(size_t)e->cell_count);
    for (int n = 0; n < e->cell_count; n++) {
        uint8_t *into = e->shows + (size_t)n * stride;
        EACH_DIRECTION (d, neighbours_that_are(e->c, p, e->cells[n], UNKNOWN)) {
            const uint8_t *near = mined + (size_t)e->number[e->cells[n] + e->c->step[d]] * stride;
            for (int at = 0; at < layouts; at++) into[at] += near[at];
        }
        for (int at = 0; at < layouts; at++)
            into[at] = mined[(size_t)n * stride + (size_t)at] ? SHOWS_A_MINE : into[at];
    }
}

static Memory *memory_of(const Endgame *e, uint64_t key) {
    size_t at = key & (e->slots - 1);
    while (e->memory[at].wins && e->memory[at].key != key) at = (at + 1) & (e->slots - 1);
    return e->memory + at;
}

static void remember(Endgame *e, uint64_t key, int wins) {
    if (2 * ++e->remembered > e->slots) {
        const Memory *old = e->memory, *end = old + e->slots;
        e->slots *= 4;
        e->memory = ZEROS(e->c, kept, Memory, e->slots);
        for (; old < end; old++)
            if (old->wins) *memory_of(e, old->key) = *old;
    }
    *memory_of(e, key) = (Memory){key, wins};
}

static int search(Endgame *e, const int *layouts, int count, const int *choices, int choice_count, int *best_number);

static int count_wins(Endgame *e, const int *layouts, int count, const int *choices, int choice_count) {
    if (count == 1) return 1;
    uint64_t key = 0;
    for (int at = 0; at < count; at++) key += e->keys[layouts[at]];
    int wins = memory_of(e, key)->wins, number;
    if (!wins) {
        Mark before = mark(e->c);
        remember(e, key, wins = search(e, layouts, count, choices, choice_count, &number));
        release(e->c, before);
    }
    return wins;
}

/* Into `parts`, by the count that the cell shows. */
static void split(const Endgame *e, const Choice *choice, const int *layouts, int count, int *parts, int *starts) {
    const uint8_t *shows = e->shows + (size_t)choice->number * (size_t)e->most_layouts;
    int next[10] = {0};
    for (int shown = 0; shown < 9; shown++) next[shown + 1] = (starts[shown] = next[shown]) + choice->sizes[shown];
    for (int at = 0; at < count; at++) parts[next[shows[layouts[at]]]++] = layouts[at];
}

/* Once the steps are spent, its answer means nothing. */
static int search(Endgame *e, const int *layouts, int count, const int *choices, int choice_count, int *best_number) {
    Context *c = e->c;
    *best_number = -1;
    if ((e->steps_left -= choice_count * e->weight) < 0) return 1;
    c->next_signals -= choice_count * e->weight, spend(c, 0);
    Choice *ranked = NEW(c, scratch, Choice, choice_count);
    int *living = NEW(c, scratch, int, 2 * choice_count + count), *order = living + choice_count,
        *parts = order + choice_count;
    int alive = 0, best = 1, starts[9];
    for (int index = 0; index < choice_count; index++) {
        const uint8_t *shows = e->shows + (size_t)choices[index] * (size_t)e->most_layouts;
        int seen = 0, sizes[10] = {0};
        for (int at = 0; at < count; at++) seen |= 1 << shows[layouts[at]];
        if (seen &= 511, !(seen & (seen - 1))) continue;
        for (int at = 0; at < count; at++) sizes[shows[layouts[at]]]++;
        Choice *choice = ranked + alive;
        choice->number = choices[index], choice->safe = count - sizes[SHOWS_A_MINE];
        memcpy(choice->sizes, sizes, sizeof choice->sizes);
        if (choice->safe == count) {
            int wins = 0;
            while (++index < choice_count) living[alive++] = choices[index];
            split(e, choice, layouts, count, parts, starts);
            EACH_DIRECTION (shown, seen) wins += count_wins(e, parts + starts[shown], sizes[shown], living, alive);
            *best_number = choice->number;
            return wins;
        }
        int at = alive;
        for (; at && ranked[order[at - 1]].safe < choice->safe; at--) order[at] = order[at - 1];
        order[at] = alive, living[alive++] = choice->number;
    }
    for (int index = 0; index < alive && ranked[order[index]].safe > best && e->steps_left >= 0; index++) {
        const Choice *choice = ranked + order[index];
        int wins = choice->safe, by_size[9], kinds = 0;
        for (int shown = 0; shown < 9; shown++)
            if (choice->sizes[shown]) {
                int at = kinds++;
                for (; at && choice->sizes[by_size[at - 1]] > choice->sizes[shown]; at--) by_size[at] = by_size[at - 1];
                by_size[at] = shown;
            }
        split(e, choice, layouts, count, parts, starts);
        for (int at = 0; at < kinds && wins > best; at++) {
            int size = choice->sizes[by_size[at]];
            wins -= size - count_wins(e, parts + starts[by_size[at]], size, living, alive);
        }
        if (wins > best) best = wins, *best_number = choice->number;
    }
    return best;
}

enum { NO_CELL_TELLS = -1, PAST_THE_BUDGET = -2 };

static int perfect_guess(Context *c, const Position *p, const Odds *odds, const double *risks, double steps) {
    int mines = odds->interior_mines, marks = 2 * mines < odds->interior ? mines : odds->interior - mines, number;
    double layouts = odds->ways.high;
    for (int n = 1; n <= marks; n++) layouts = layouts * (odds->interior - marks + n) / n;
    Endgame e = {.c = c, .most_layouts = (int)(layouts + 0.5), .slots = 64, .steps_left = steps};
    for (int at = 0; at < odds->region_count; at++) e.steps_left -= odds->regions[at]->total;
    if ((e.steps_left -= (double)e.most_layouts * (1 + p->unknown / 16)) < 0) return PAST_THE_BUDGET;
    if (p->unknown > 900) decline(c); /* the search may go as deep as there are cells */
    e.cells = NEW(c, scratch, int, p->unknown), e.number = NEW(c, scratch, int, c->size);
    int *choices = NEW(c, scratch, int, p->unknown), *all = NEW(c, scratch, int, e.most_layouts);
    for (int cell = 0; cell < c->size; cell++)
        if (!p->state[cell]) choices[e.cell_count] = e.number[cell] = e.cell_count, e.cells[e.cell_count++] = cell;
    e.current = NEW(c, scratch, uint8_t, e.cell_count);
    e.shows = NEW(c, scratch, uint8_t, (size_t)e.cell_count *(size_t)e.most_layouts);
    list_all(&e, p, odds, risks);
    show_counts(&e, p);
    e.keys = NEW(c, scratch, uint64_t, e.layout_count), e.memory = ZEROS(c, kept, Memory, e.slots);
    for (int at = 0; at < e.layout_count; at++) all[at] = at, e.keys[at] = mixed(mixed((uint64_t)at + 1));
    e.weight = 1 + e.layout_count / 2048;
    search(&e, all, e.layout_count, choices, e.cell_count, &number);
    return e.steps_left < 0 ? PAST_THE_BUDGET : number < 0 ? NO_CELL_TELLS : e.cells[number];
}
