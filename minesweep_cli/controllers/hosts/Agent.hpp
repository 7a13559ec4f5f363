// The base class of a CS171 agent, for one that comes without it.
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
