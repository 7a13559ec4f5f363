// A CS171 agent returns its move as an Action. This class is used if the agent comes without the course's own.
// The build adds the agent's package declaration.
public class Action {
    public enum ACTION { LEAVE, UNCOVER, FLAG, UNFLAG }

    public ACTION action;
    public int x, y;

    public Action(ACTION action, int x, int y) {
        this.action = action;
        this.x = x;
        this.y = y;
    }

    public Action(ACTION action) {
        this(action, 1, 1);
    }
}
