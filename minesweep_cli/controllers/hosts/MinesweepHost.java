// This host passes the referee's requests to a CS171 agent in Java. The referee applies the course's rules.
// The build adds the agent's package declaration.
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Arrays;

public class MinesweepHost {
    public static void main(String[] arguments) {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        PrintStream replies = System.out;
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(System.err);
        MyAI agent = null;
        try {
            warmUp();
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                String[] words = line.split(" ");
                int[] n = new int[words.length];
                for (int at = 1; at < n.length; at++) n[at - 1] = Integer.parseInt(words[at]);
                if (words[0].equals("agent")) agent = new MyAI(n[0], n[1], n[2], n[3], n[4]);
                replies.print(words[0].equals("number") ? describe(agent.getAction(n[0])) : "ready\n");
                replies.flush();
            }
        } catch (Throwable error) {
            agent = null;  // Freeing the agent leaves memory with which to report the error.
            StackTraceElement[] frames = error.getStackTrace();
            for (int at = 0; at < Math.min(frames.length - 1, 10); at++) System.err.println("at " + frames[at]);
            String advice = error instanceof OutOfMemoryError ? " Use less, or raise --memory." : "";
            replies.print("crash " + error.toString().split("\n")[0] + advice + "\n");
            replies.flush();
        }
        Runtime.getRuntime().halt(0);  // This ends the process without waiting for the agent's threads.
    }

    // Java loads a class when it is first used. This method loads an answer's classes before the agent is timed.
    private static void warmUp() throws ClassNotFoundException {
        Class.forName(Action.class.getName());
        for (Class<?> inner : Action.class.getDeclaredClasses()) Class.forName(inner.getName());
        describe("UNCOVER", 1, 1);
    }

    private static String describe(Action chosen) {
        if (chosen == null || chosen.action == null) return "action none\n";
        return describe(chosen.action.name(), chosen.x, chosen.y);
    }

    // This method avoids `+` on strings, whose first use takes many milliseconds.
    private static String describe(String action, long x, long y) {
        int kind = Arrays.asList("LEAVE", "UNCOVER", "FLAG", "UNFLAG").indexOf(action);
        StringBuilder line = new StringBuilder("action ");
        return line.append(kind).append(' ').append(x).append(' ').append(y).append('\n').toString();
    }
}
