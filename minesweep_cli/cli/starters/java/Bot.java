import java.util.*;

/** A Minesweeper controller. It finds the easiest safe cells; the rest is yours. */
class Bot {
    private final Random random;
    private final Set<Integer> knownMines = new HashSet<>();

    /** Each game gets a new instance. Draw random numbers from the seed, so that games repeat. */
    Bot(long seed) {
        random = new Random(seed);
    }

    /** Return one or more moves. Returning none gives up the game. */
    List<Move> reveal(Board board) {
        for (int cell = 0; cell < board.cells.length; cell++) {
            if (board.cells[cell] <= 0) continue;
            List<Integer> hidden = board.hiddenAround(cell);
            if (board.cells[cell] == hidden.size()) knownMines.addAll(hidden);
        }
        Set<Integer> safe = new TreeSet<>();
        for (int cell = 0; cell < board.cells.length; cell++) {
            if (board.cells[cell] <= 0) continue;
            List<Integer> hidden = board.hiddenAround(cell);
            List<Integer> others = new ArrayList<>(hidden);
            others.removeAll(knownMines);
            if (board.cells[cell] == hidden.size() - others.size()) safe.addAll(others);
        }
        if (safe.isEmpty()) {
            // Next: reason from two clues at once. Then guess better than at random.
            List<Integer> unknown = new ArrayList<>();
            for (int cell = 0; cell < board.cells.length; cell++) {
                if (board.cells[cell] == Board.HIDDEN && !knownMines.contains(cell)) unknown.add(cell);
            }
            safe.add(unknown.get(random.nextInt(unknown.size())));
        }
        List<Move> moves = new ArrayList<>();
        for (int cell : safe) moves.add(new Move(false, cell));
        return moves;
    }
}
