/* This header is the twin of solver/network.py. It estimates the chance of winning a position from its features. */

enum { ONE = 1024, UNITS = 32 };

/* These are the numbers of solver/weights.txt, in its order. They are whole, so sums of their products are exact. */
typedef struct {
    double limits[FEATURES];
    double by_feature[FEATURES][UNITS];
    double biases[UNITS], outputs[UNITS];
    double bias;
} Network;

static double rating_of(Context *c, const Position *p, const Odds *odds, const Network *network) {
    if (has_at_most(odds, 1)) return 1;
    double features[FEATURES], sums[UNITS];
    find_features(c, p, odds, features);
    for (int unit = 0; unit < UNITS; unit++) sums[unit] = network->biases[unit] * ONE;
    for (int at = 0; at < FEATURES; at++) {
        double input = lesser((int)(features[at] * ONE + 0.5), network->limits[at]);
        for (int unit = 0; unit < UNITS; unit++) sums[unit] += input * network->by_feature[at][unit];
    }
    double total = network->bias * ONE * ONE;
    for (int unit = 0; unit < UNITS; unit++) total += network->outputs[unit] * greater(sums[unit], 0);
    return 1 / (1 + exp(lesser(-total / ONE / ONE / ONE, 30)));
}
