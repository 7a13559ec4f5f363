/* This header draws layouts that fit a position, each with the same chance, as solver/sampling.py does. Its weights
 * are doubles, which is exact enough for training. */

typedef struct {
    uint64_t state;
} Random;

static uint64_t next_random(Random *random) { return mixed(mixed(random->state += 0x9E3779B97F4A7C15u)); }

/* Choose one of `count` indexes, with a chance in proportion to its weight. */
static int weighted_index(Random *random, const double *weights, int count) {
    double left = 0;
    for (int at = 0; at < count; at++) left += weights[at];
    left *= (double)(next_random(random) >> 11) / EXACT_BELOW;
    int chosen = 0;
    for (int at = 0; at < count && left >= 0; at++) {
        if (weights[at]) chosen = at;
        left -= weights[at];
    }
    return chosen;
}

static void lay_mine(const Context *c, int cell, uint8_t *layout) {
    layout[cell] |= MINED;
    EACH_DIRECTION (d, c->inside[cell]) layout[cell + c->step[d]]++;
}

/* Lay `mines` mines on as many of the `count` cells, which are reordered. */
static void scatter(const Context *c, Random *random, int *cells, int count, int mines, uint8_t *layout) {
    for (int at = 0; at < mines; at++) {
        int pick = at + (int)(next_random(random) % (uint64_t)(count - at)), cell = cells[pick];
        cells[pick] = cells[at];
        cells[at] = cell;
        lay_mine(c, cell, layout);
    }
}

/* Lay `mines` mines in a region, along a path through its graph. ahead[g] counts the ways on from before group g. */
static void fill_region(const Context *c, Random *random, const Region *r, Ways **ahead, int mines, uint8_t *layout) {
    int state = 0;
    for (int index = 0; index < r->group_count; index++) {
        Group group = r->groups[index];
        double weights[9] = {0};
        int leads_to[9];
        for (const Edge *edge = group.edges; edge < group.edges + group.edge_count; edge++) {
            const Ways *onward = ahead[index + 1] + edge->to;
            int rest = mines - edge->mines;
            if (edge->from != state || rest < onward->low || rest > onward->high) continue;
            weights[edge->mines] = WAYS[group.size][edge->mines] * onward->ways[rest - onward->low];
            leads_to[edge->mines] = edge->to;
        }
        int own = weighted_index(random, weights, 9);
        scatter(c, random, group.cells, group.size, own, layout);
        mines -= own;
        state = leads_to[own];
    }
}

/* Return a table in which [g][s] counts the ways to finish a region from the state s before its group g. */
static Ways **ways_ahead(Context *c, const Region *r) {
    static double one = 1;
    static Ways finished = {0, 0, &one};
    Ways **ahead = NEW(c, scratch, Ways *, r->group_count + 1);
    int widest;
    ahead[r->group_count] = &finished;
    for (int index = r->group_count - 1; index >= 0; index--)
        ahead[index] = carried(c, r->groups + index, ahead[index + 1], r->groups[index].states, BACKWARDS, &widest);
    return ahead;
}

/* Return the weight of the arrangements in which region `r` holds `r->fewest + extra` of the `mines` that are left.
 * later[m] weighs the ways to put m mines in the later regions and the interior. */
static double weight_with(const Region *r, int extra, int mines, const double *later) {
    int rest = mines - r->fewest - extra;
    return rest < 0 ? 0 : r->arrangements[extra] * later[rest];
}

static void draw_layouts(Context *c, Position *p, uint64_t seed, int count, uint8_t *layouts) {
    Random random = {mixed(seed)};
    Odds odds;
    find_odds(c, p, &odds);
    const double *risks = frontier_risks(c, &odds);
    int interior[c->size], size = 0, regions = odds.region_count;
    for (int cell = 0; cell < c->size; cell++)
        if (!p->state[cell] && risks[cell] < 0) interior[size++] = cell;
    /* from[n][m] weighs the ways to put m mines in the regions from the nth on and in the interior. */
    double from[regions + 1][p->mines_left + 1];
    memset(from, 0, sizeof from);
    from[regions][odds.interior_mines] = 1;
    for (int m = odds.interior_mines; m > 0; m--) from[regions][m - 1] = from[regions][m] * m / (size - m + 1);
    Ways **ahead[regions + 1];
    for (int n = regions - 1; n >= 0; n--) {
        const Region *r = odds.regions[n];
        for (int m = 0; m <= p->mines_left; m++)
            for (int extra = 0; extra < r->width; extra++) from[n][m] += weight_with(r, extra, m, from[n + 1]);
        ahead[n] = ways_ahead(c, r);
    }
    for (uint8_t *layout = layouts; layout < layouts + count * c->size; layout += c->size) {
        int left = p->mines_left;
        memset(layout, 0, (size_t)c->size);
        for (int cell = 0; cell < c->size; cell++)
            if (p->state[cell] == MINE) lay_mine(c, cell, layout);
        for (int n = 0; n < regions; n++) {
            const Region *r = odds.regions[n];
            double weights[r->width];
            for (int extra = 0; extra < r->width; extra++) weights[extra] = weight_with(r, extra, left, from[n + 1]);
            int own = r->fewest + weighted_index(&random, weights, r->width);
            fill_region(c, &random, r, ahead[n], own, layout);
            left -= own;
        }
        scatter(c, &random, interior, size, left, layout);
    }
}
