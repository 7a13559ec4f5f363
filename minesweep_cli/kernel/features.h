/* This header is the twin of solver/features.py, which explains each feature. The twins may add up in different orders,
 * because `rating_of` in network.h rounds each feature. */

enum { FEATURES = 37 };
#define MOST_ARRANGEMENTS 1073741824.0 /* This is 2^30. */
#define LOW_RISK 0.15

/* A place's marks say whether its cell touches a clue, and whether it touches a safe cell that is not open yet. */
enum { ON_FRONTIER = 1, BESIDE_SAFE = 2 };

/* This holds the risk of every cell, inside a border of mines. A place is the index of a cell in this larger board. */
typedef struct {
    int rows, cols, stride, steps[8];
    double *risks;
    uint8_t *marks;
} RiskMap;

/* These are the fields of `Surroundings` in solver/features.py. */
typedef struct {
    int place, walls, undecided, interior;
    double risk, all_safe, all_mines, doubt;
} Surroundings;

static inline double lesser(double a, double b) { return a < b ? a : b; }

static inline double greater(double a, double b) { return a > b ? a : b; }

static inline double damped(double amount) { return amount ? log2(1 + amount) : 0; }

static inline int is_undecided(double risk) { return (risk > 0) & (risk < 1); }

static inline int place_of(const RiskMap *map, int cell) { return cell + 2 * (cell / map->cols) + map->stride + 1; }

static inline int is_interior(const RiskMap *map, int place) {
    return is_undecided(map->risks[place]) & !(map->marks[place] & ON_FRONTIER);
}

static RiskMap risk_map(Context *c, const Position *p, const Odds *odds) {
    int stride = c->cols + 2, places = stride * (c->rows + 2);
    RiskMap map = {c->rows, c->cols, stride, {-stride - 1, -stride, 1 - stride, -1, 1, stride - 1, stride, stride + 1}};
    map.risks = NEW(c, scratch, double, places);
    map.marks = ZEROS(c, scratch, uint8_t, places);
    const double by_state[] = {[UNKNOWN] = odds->interior_risk, [OPEN] = 0, [SAFE] = 0, [MINE] = 1};
    for (int x = 0; x < stride; x++) map.risks[x] = map.risks[places - 1 - x] = 1;
    for (int y = 0; y < c->rows; y++) {
        double *row = map.risks + (y + 1) * stride + 1;
        const uint8_t *states = p->state + y * c->cols;
        row[-1] = row[c->cols] = 1;
        for (int x = 0; x < c->cols; x++) row[x] = by_state[states[x]];
    }
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++)
        for (int at = 0; at < each->group->size; at++) {
            int place = place_of(&map, each->group->cells[at]);
            map.risks[place] = each->risk;
            map.marks[place] = ON_FRONTIER;
        }
    return map;
}

static inline Surroundings surroundings(const RiskMap *map, int place) {
    Surroundings found = {.place = place, .risk = map->risks[place], .all_safe = 1, .all_mines = 1};
    for (int d = 0; d < 8; d++) {
        double risk = map->risks[place + map->steps[d]];
        if (risk == 1) {
            found.walls++;
        } else if (risk) {
            found.undecided++;
            found.interior += !(map->marks[place + map->steps[d]] & ON_FRONTIER);
            found.all_safe *= 1 - risk;
            found.all_mines *= risk;
            found.doubt += risk * (1 - risk);
        }
    }
    return found;
}

/* Fill `cells` with the `p->safe + odds->safe` hidden cells that are proven safe. */
static void list_safe_cells(Context *c, const Position *p, const Odds *odds, int *cells) {
    const uint8_t *found = p->state;
    for (int at = 0; at < p->safe; at++, found++) {
        found = memchr(found, SAFE, (size_t)(p->state + c->size - found));
        *cells++ = (int)(found - p->state);
    }
    for (const GroupOdds *each = odds->groups; each < odds->groups + odds->group_count; each++)
        for (int at = 0; each->proven == SAFE && at < each->group->size; at++) *cells++ = each->group->cells[at];
    if (odds->interior_proven != SAFE) return;
    const double *risks = frontier_risks(c, odds);
    for (int cell = 0; cell < c->size; cell++)
        if (!p->state[cell] && risks[cell] < 0) *cells++ = cell;
}

/* This holds all that the features are worked out from. */
typedef struct {
    RiskMap map;
    const Odds *odds;
    Surroundings *frontier; /* These are the undecided cells that touch a clue, one region after another. */
    int *region_ends;       /* The cells of the nth region end before this index of `frontier`. */
    Surroundings *safe;
    int frontier_count, safe_count;
    int interior_in_reach; /* This many cells of the interior touch a safe cell. */
} Survey;

static Survey survey(Context *c, const Position *p, const Odds *odds) {
    Survey s = {risk_map(c, p, odds), odds, .safe_count = p->safe + odds->safe};
    s.frontier = NEW(c, scratch, Surroundings, p->unknown - odds->interior);
    s.region_ends = NEW(c, scratch, int, odds->region_count);
    for (int index = 0; index < odds->region_count; index++) {
        const Region *r = odds->regions[index];
        for (const Group *group = r->groups; group < r->groups + r->group_count; group++)
            for (int at = 0; at < group->size; at++) {
                int place = place_of(&s.map, group->cells[at]);
                if (is_undecided(s.map.risks[place])) s.frontier[s.frontier_count++] = surroundings(&s.map, place);
            }
        s.region_ends[index] = s.frontier_count;
    }
    int *safe_cells = NEW(c, scratch, int, s.safe_count);
    list_safe_cells(c, p, odds, safe_cells);
    s.safe = NEW(c, scratch, Surroundings, s.safe_count);
    for (int at = 0; at < s.safe_count; at++) {
        s.safe[at] = surroundings(&s.map, place_of(&s.map, safe_cells[at]));
        for (int d = 0; d < 8; d++) {
            int place = s.safe[at].place + s.map.steps[d];
            if (!(s.map.marks[place] & BESIDE_SAFE)) s.interior_in_reach += is_interior(&s.map, place);
            s.map.marks[place] |= BESIDE_SAFE;
        }
    }
    return s;
}

/* Each function `of_the_...` writes its features at `out`, and returns the place after them. */

static double *of_the_interior(const Survey *s, double *out) {
    const RiskMap *map = &s->map;
    int size = is_undecided(s->odds->interior_risk) ? s->odds->interior : 0;
    double density = size ? s->odds->interior_risk : 0, squared = density * density;
    int top_left = map->stride + 1, bottom_left = map->rows * map->stride + 1, across = map->cols - 1, edges = 0;
    for (int x = 0; x < map->cols; x++) edges += is_interior(map, top_left + x) + is_interior(map, bottom_left + x);
    for (int left = top_left; left <= bottom_left; left += map->stride)
        edges += is_interior(map, left) + is_interior(map, left + across);
    *out++ = log2(arrangements_up_to(s->odds, MOST_ARRANGEMENTS)) / 10;
    *out++ = damped(size);
    *out++ = 5 * density;
    *out++ = damped(5 * size * squared * squared);
    *out++ = damped(edges * squared);
    *out++ = is_interior(map, top_left) + is_interior(map, top_left + across) + is_interior(map, bottom_left) +
             is_interior(map, bottom_left + across);
    return out;
}

static double *of_the_frontier(const Survey *s, double *out) {
    double mines = 0, low_risk = 0, enclosed = 0, walled = 0, doubt_by_interior[4] = {0};
    for (const Surroundings *each = s->frontier; each < s->frontier + s->frontier_count; each++) {
        double doubt = each->risk * (1 - each->risk);
        mines += each->risk;
        low_risk += greater(0, 1 - each->risk * (1 / LOW_RISK));
        enclosed += doubt * each->all_mines;
        walled += doubt * each->walls * each->walls / 16;
        doubt_by_interior[smaller(each->interior, 3)] += doubt;
    }
    double doubt_of_lone_cells = 0, arrangements = 1;
    for (const GroupOdds *each = s->odds->groups; each < s->odds->groups + s->odds->group_count; each++)
        if (each->group->size == 1) doubt_of_lone_cells += each->risk * (1 - each->risk);
    for (int at = 0; at < s->odds->region_count; at++) arrangements *= s->odds->regions[at]->total;
    *out++ = damped(s->frontier_count);
    *out++ = damped(mines);
    *out++ = damped(low_risk);
    *out++ = damped(enclosed);
    *out++ = damped(walled);
    for (int at = 0; at < 4; at++) *out++ = damped(doubt_by_interior[at]);
    *out++ = damped(doubt_of_lone_cells);
    *out++ = damped(log2(arrangements));
    return out;
}

static double *of_the_regions(const Survey *s, double *out) {
    double doubt_within_reach = 0, risk_out_of_reach = 0;
    const Surroundings *each = s->frontier;
    for (int index = 0; index < s->odds->region_count; index++) {
        double doubt = 0, least = 1;
        int reached = 0;
        for (; each < s->frontier + s->region_ends[index]; each++) {
            reached += (s->map.marks[each->place] & BESIDE_SAFE) != 0;
            doubt += each->risk * (1 - each->risk);
            least = lesser(least, each->risk);
        }
        if (reached) doubt_within_reach += doubt / (1 + reached);
        else if (least < 1) risk_out_of_reach += least;
    }
    *out++ = damped(doubt_within_reach);
    *out++ = damped(risk_out_of_reach);
    return out;
}

static double *of_the_safe_cells(const Survey *s, double *out) {
    int telling = 0, beside_interior = 0;
    double most_all_safe = 0, all_safe = 0, doubt = 0, none_settles_its_neighbours = 1;
    for (const Surroundings *each = s->safe; each < s->safe + s->safe_count; each++) {
        if (!each->undecided) continue;
        telling++;
        beside_interior += each->interior > 0;
        most_all_safe = greater(most_all_safe, each->all_safe);
        all_safe += each->all_safe;
        doubt += each->doubt;
        none_settles_its_neighbours *= 1 - each->all_safe - each->all_mines;
    }
    *out++ = smaller(telling, 1);
    *out++ = damped(telling);
    *out++ = damped(beside_interior);
    *out++ = damped(s->interior_in_reach);
    *out++ = most_all_safe;
    *out++ = damped(all_safe);
    *out++ = damped(doubt);
    *out++ = none_settles_its_neighbours;
    return out;
}

/* Keep the least risk so far in least[0], and the second least in least[1]. */
static inline void keep_two_least(double *least, double risk) {
    least[1] = lesser(least[1], greater(least[0], risk));
    least[0] = lesser(least[0], risk);
}

static double *of_the_next_guess(const Survey *s, double *out) {
    const Surroundings *end = s->frontier + s->frontier_count;
    double highest = lesser(s->odds->interior_risk ? s->odds->interior_risk : 1, 0.6);
    double least[] = {highest, highest}, least_groups[] = {highest, highest}, least_beside_interior = 0.6;
    for (const Surroundings *each = s->frontier; each < end; each++) {
        if (each->undecided) keep_two_least(least, each->risk);
        if (each->interior) least_beside_interior = lesser(least_beside_interior, each->risk);
    }
    for (const GroupOdds *each = s->odds->groups; each < s->odds->groups + s->odds->group_count; each++)
        if (each->risk) keep_two_least(least_groups, each->risk);
    int fewest_interior_neighbours = INT_MAX;
    for (const Surroundings *each = s->frontier; each < end; each++)
        if (each->risk == least[0] && each->undecided)
            fewest_interior_neighbours = smaller(fewest_interior_neighbours, each->interior);
    *out++ = 5 * least[0];
    *out++ = 5 * least[1];
    *out++ = 5 * least_groups[1];
    *out++ = 5 * least_beside_interior;
    *out++ = s->safe_count ? 0 : 5 * least[0];
    *out++ = fewest_interior_neighbours == INT_MAX ? 1 : fewest_interior_neighbours / 3.0;
    return out;
}

/* Estimate the chance that some cells hold their mines in one of the two ways of a coin toss. */
static inline double chance_of_either_way(double least_risk, double most_risk) {
    return 2 * lesser(least_risk, 1 - most_risk);
}

static inline double chance_of_a_pair(const double *first, int along, int across) {
    const double *second = first + along, *before = first - along;
    double chance = chance_of_either_way(lesser(*first, *second), greater(*first, *second));
    if (!chance) return 0;
    const double *after = second + along;
    return chance * (before[-across] * *before * before[across]) * (after[-across] * *after * after[across]);
}

static inline double chance_of_a_square(const double *top, int down) {
    const double *bottom = top + down;
    double least = lesser(lesser(top[0], top[1]), lesser(bottom[0], bottom[1]));
    double most = greater(greater(top[0], top[1]), greater(bottom[0], bottom[1]));
    double chance = chance_of_either_way(least, most);
    return chance ? chance * top[-down - 1] * top[-down + 2] * bottom[down - 1] * bottom[down + 2] : 0;
}

static double *of_the_tosses(const Survey *s, double *out) {
    int down = s->map.stride;
    double pairs = 0, possible_pairs = 0, even_pairs = 0, squares = 0;
    for (const Surroundings *each = s->frontier; each < s->frontier + s->frontier_count; each++) {
        const double *risk = s->map.risks + each->place;
        double to_the_right = chance_of_a_pair(risk, 1, down), downwards = chance_of_a_pair(risk, down, 1);
        if (to_the_right || downwards) {
            pairs += to_the_right + downwards;
            possible_pairs += sqrt(to_the_right) + sqrt(downwards);
            if (each->risk == 0.5) even_pairs += to_the_right + downwards;
        }
        squares += chance_of_a_square(risk, down);
        if (is_interior(&s->map, each->place - down - 1)) squares += chance_of_a_square(risk - down - 1, down);
    }
    *out++ = 2 * pairs;
    *out++ = damped(possible_pairs);
    *out++ = 2 * even_pairs;
    *out++ = 2 * squares;
    return out;
}

/* Fill `features` for a position, which may have safe cells that are not open yet. */
static void find_features(Context *c, const Position *p, const Odds *odds, double *features) {
    Mark before = mark(c);
    Survey s = survey(c, p, odds);
    features = of_the_interior(&s, features);
    features = of_the_frontier(&s, features);
    features = of_the_regions(&s, features);
    features = of_the_safe_cells(&s, features);
    features = of_the_next_guess(&s, features);
    of_the_tosses(&s, features);
    release(c, before);
}
