// The base class of a CS171 agent, for one that comes without it. The build adds the agent's package.
public abstract class AI {
    public abstract Action getAction(int number);
}
