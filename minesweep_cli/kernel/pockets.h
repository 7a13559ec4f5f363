/* This header is the twin of solver/pockets.py. It finds regions that are games of their own. */

/* Return the lowest cell of a region, or INT_MAX if one of its cells has an unknown neighbour outside it. `owners`
 * gives the region of each cell of the frontier. */
static int first_cell_if_closed(const Context *c, const Position *p, const Region *r, const Region **owners) {
    int first = INT_MAX;
    for (const Group *group = r->groups; group < r->groups + r->group_count; group++)
        for (const int *cell = group->cells; cell < group->cells + group->size; cell++) {
            EACH_DIRECTION (d, neighbours_that_are(c, p, *cell, UNKNOWN))
                if (owners[*cell + c->step[d]] != r) return INT_MAX;
            first = smaller(first, *cell);
        }
    return first;
}

/* Fill `pocket` with the first pocket in reading order, as a position of its own. Return 0 if none is small enough. */
static int first_pocket(Context *c, const Position *p, const Odds *odds, double most_arrangements, Position *pocket) {
    const Region **owners = ZEROS(c, scratch, const Region *, c->size), *found = NULL;
    int first = INT_MAX;
    for (int index = 0; index < odds->region_count; index++) {
        Region *r = odds->regions[index];
        count_by_mines(c, r);
        if (r->width > 1 || r->total > most_arrangements) continue;
        for (const Group *group = r->groups; group < r->groups + r->group_count; group++)
            for (int at = 0; at < group->size; at++) owners[group->cells[at]] = r;
        int cell = first_cell_if_closed(c, p, r, owners);
        if (cell < first) {
            first = cell;
            found = r;
        }
    }
    if (!found) return 0;
    *pocket = copied(c, p);
    for (int cell = 0; cell < c->size; cell++)
        if (!p->state[cell] && owners[cell] != found) pocket->state[cell] = OPEN;
    for (int at = 0; at < found->clue_count; at++) pocket->clues[at] = (int)(found->key[at] >> 16);
    pocket->clue_count = found->clue_count;
    pocket->unknown = found->cell_count;
    pocket->mines_left = found->fewest;
    return 1;
}
