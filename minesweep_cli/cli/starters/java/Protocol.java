import java.io.*;
import java.util.*;

/** This class speaks minesweep's line protocol for the bot in Bot.java. You need not edit this file. */
public class Protocol {
    public static void main(String[] arguments) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        PrintStream referee = System.out;
        System.setOut(System.err); // What the bot prints must not be taken for an answer.
        try {
            serve(requests, referee);
        } catch (RuntimeException | Error error) {
            StackTraceElement[] frames = error.getStackTrace();
            for (int at = 0; at < Math.min(frames.length, 10); at++) System.err.println("at " + frames[at]);
            referee.println("crash " + error);
        }
    }

    private static void serve(BufferedReader requests, PrintStream referee) throws IOException {
        Board board = null;
        Bot bot = null;
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "minesweep":
                    referee.println("ready");
                    break;
                case "game":
                    board = new Board(number(words, 1), number(words, 2), number(words, 3));
                    bot = new Bot(number(words, 4));
                    referee.println("ready");
                    break;
                case "first_click":
                    board.firstClick = words[1];
                    break;
                case "cell":
                    board.cells[number(words, 1) * board.cols + number(words, 2)] = number(words, 3);
                    break;
                case "flagged":
                    board.cells[number(words, 1) * board.cols + number(words, 2)] = Board.FLAGGED;
                    break;
                case "go":
                    referee.println(answer(bot.reveal(board), board.cols));
                    break;
            }
            referee.flush();
        }
    }

    private static int number(String[] words, int at) {
        return Integer.parseInt(words[at]);
    }

    private static String answer(List<Move> moves, int cols) {
        StringBuilder line = new StringBuilder(moves.isEmpty() ? "resign" : "");
        for (Move move : moves) {
            line.append(move.useFlag ? "flag " : "open ");
            line.append(move.cell / cols).append(' ').append(move.cell % cols).append(' ');
        }
        return line.toString();
    }
}

/** A cell is the number y * cols + x, counted from 0 at the top left. */
class Board {
    static final int HIDDEN = -1, FLAGGED = -2;

    final int rows, cols, mineCount;
    final int[] cells; // Each is the count of an open cell, or HIDDEN or FLAGGED.
    String firstClick; // This is "safe", "opening" or "any", or "none" if cells are open from the start.

    Board(int rows, int cols, int mineCount) {
        this.rows = rows;
        this.cols = cols;
        this.mineCount = mineCount;
        cells = new int[rows * cols];
        Arrays.fill(cells, HIDDEN);
    }

    /** Return the neighbours of a cell that are not open. */
    List<Integer> hiddenAround(int cell) {
        List<Integer> hidden = new ArrayList<>();
        for (int y = Math.max(cell / cols - 1, 0); y <= Math.min(cell / cols + 1, rows - 1); y++) {
            for (int x = Math.max(cell % cols - 1, 0); x <= Math.min(cell % cols + 1, cols - 1); x++) {
                if (y * cols + x != cell && cells[y * cols + x] < 0) hidden.add(y * cols + x);
            }
        }
        return hidden;
    }
}

class Move {
    final boolean useFlag;
    final int cell;

    Move(boolean useFlag, int cell) {
        this.useFlag = useFlag;
        this.cell = cell;
    }
}
