// A CS171 agent's answer, for one that comes without this class. The build adds the agent's package.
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
