/* This header is the twin of solver/guessing.py. It chooses a guess when no cell is safe. */

enum { MAX_MINES = 2000 };

/* Return the unknown cell with the least risk, or the first of them if several are equal. */
static int safest(const Context *c, const Position *p, const Odds *odds, const double *risks) {
    int best = -1;
    for (int cell = 0; cell < c->size; cell++)
        if (!p->state[cell] && (best < 0 || risk_of(odds, risks, cell) < risk_of(odds, risks, best))) best = cell;
    return best;
}

/* Return the guess of perfect play, and set `*wins` to the number of arrangements that it wins. Return -1 if the game
 * tree is too large. */
static int endgame_guess(Context *c, const Position *p, const Odds *odds, const Effort *effort, int *wins) {
    if (!has_at_most(odds, effort->endgame_arrangements)) return -1;
    const double *risks = frontier_risks(c, odds);
    int cell = perfect_guess(c, p, odds, risks, effort->endgame_steps, wins);
    if (cell == PAST_THE_BUDGET) return -1;
    return cell == NO_CELL_TELLS ? safest(c, p, odds, risks) : cell;
}

/* Return a guess that no later information can improve, in a coin toss or a closed pocket, or else -1. */
static int forced_guess(Context *c, const Position *p, const Odds *odds, const Effort *effort) {
    int cell = guess_in_a_pair(c, p), wins;
    if (cell < 0) cell = guess_in_a_chain(c, p);
    Position pocket;
    Odds pocket_odds;
    if (cell < 0 && first_pocket(c, p, odds, effort->endgame_arrangements, &pocket)) {
        if (!find_odds(c, &pocket, &pocket_odds)) decline(c);
        cell = endgame_guess(c, &pocket, &pocket_odds, effort, &wins);
    }
    return cell;
}

/* Return the cell to open, in a position in which all that can be proven has been, and no cell is safe. */
static int best_guess(Context *c, Position *p, const Effort *effort, const Network *network) {
    Odds odds;
    if (!p->unknown || !find_odds(c, p, &odds)) decline(c);
    if (p->mines_left > MAX_MINES) {
        Candidate ranked[MOST_CANDIDATES];
        candidate_guesses(c, p, &odds, effort, ranked);
        return ranked[0].cell;
    }
    int wins, cell = endgame_guess(c, p, &odds, effort, &wins);
    if (cell < 0) cell = forced_guess(c, p, &odds, effort);
    if (cell >= 0) return cell;
    LookAhead l = new_look_ahead(c, effort, network);
    return look_ahead(&l, p, &odds);
}
