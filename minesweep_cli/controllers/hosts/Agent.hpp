// This is the base class of a CS171 agent. It is used if the agent comes without the course's own Agent.hpp.
#pragma once

class Agent {
public:
    enum Action_type { LEAVE, UNCOVER, FLAG, UNFLAG };
    struct Action {
        Action_type action;
        int x, y;
    };

    int rowDimension, colDimension, totalMines, agentX, agentY;

    virtual Action getAction(int number) = 0;
};
