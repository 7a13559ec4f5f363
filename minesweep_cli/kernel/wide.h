/* This header does arithmetic with about 106 bits, on pairs of doubles.
 *
 * The Python solver divides exact integers, and so gets the double that is nearest to each probability. Sums and
 * products of 106 bits round to that same double, which is why both builds choose the same moves. All terms are
 * positive and far from underflow, so a sum is 0 only if it is exactly 0, and "safe" is still a proof. */

/* A Wide stands for high + low. `high` is the double that is nearest to that sum. */
typedef struct {
    double high, low;
} Wide;

#define LARGEST 1e90 /* No factor may be larger than this, so that a product of three still fits a double. */

static inline Wide wide(double value) { return (Wide){value, 0}; }

/* Return high + low as a proper Wide. `low` must be the smaller in magnitude. */
static inline Wide normalized(double high, double low) {
    double sum = high + low;
    return (Wide){sum, low - (sum - high)};
}

static inline Wide plus(Wide a, Wide b) {
    double sum = a.high + b.high, part = sum - a.high;
    return normalized(sum, (a.high - (sum - part)) + (b.high - part) + a.low + b.low);
}

/* Return the exact product of two doubles, by Dekker's method. The factor 2^27 + 1 splits a double into two halves. */
static inline Wide product(double a, double b) {
    double a_split = a * 134217729.0, a_high = a_split - (a_split - a), a_low = a - a_high;
    double b_split = b * 134217729.0, b_high = b_split - (b_split - b), b_low = b - b_high;
    double high = a * b;
    return (Wide){high, ((a_high * b_high - high) + a_high * b_low + a_low * b_high) + a_low * b_low};
}

/* Return the product of a Wide and a double. */
static inline Wide scaled(Wide a, double b) {
    Wide most = product(a.high, b);
    return normalized(most.high, most.low + a.low * b);
}

static inline Wide times(Wide a, Wide b) {
    Wide most = product(a.high, b.high);
    return normalized(most.high, most.low + (a.high * b.low + a.low * b.high));
}

/* Return a divided by b. */
static inline Wide over(Wide a, Wide b) {
    double most = a.high / b.high;
    Wide back = product(most, b.high);
    return normalized(most, ((a.high - back.high) - back.low + a.low - most * b.low) / b.high);
}

/* Return the value unchanged, but decline the question if it is too large or too small to serve as a factor. */
static inline Wide in_range(Context *c, Wide value) {
    if (value.high > LARGEST || value.high < 1 / LARGEST) decline(c);
    return value;
}
