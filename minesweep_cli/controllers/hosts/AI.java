// This is the base class of a CS171 agent. It is used if the agent comes without the course's own AI.java.
// The build adds the agent's package declaration.
public abstract class AI {
    public abstract Action getAction(int number);
}
