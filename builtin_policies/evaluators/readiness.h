/* readiness.py, for the C kernel. That file has the same names, and defines A, R and P. */
#pragma once
#include <string.h>

#include "../rules.h"

enum { NO_WINDOW = 7, NEVER = 64, PAD = 8 };

/* What follows from which cells are filled, whatever fills them. */
typedef struct {
    uint64_t filled;
    Sliced runs, columns;
    uint64_t lacks[7]; /* by row, in lanes: the drops that would fill it left of each column */
    uint8_t heights[8];
} Shape;

typedef struct {
    Board board;
    const Shape *shape;
    uint64_t building;          /* the discs that have A > 0 */
    double direct[64];          /* A, of those discs */
    double ready[56 + 2 * PAD]; /* P, and 0 everywhere else */
} Survey;

static double DIRECT[128][8];          /* A, by drops across and drops down */
static uint8_t RUNS[128][8];           /* by a row's mask and a column: the bits of the run */
static uint8_t WINDOWS[128][8][8][4];  /* and by a value: first columns of windows, times eight */

#define EACH_CELL(index, mask) \
    for (uint64_t rest = (mask), index; rest && (index = __builtin_ctzll(rest), 1); \
         rest &= rest - 1)
#define COUNT(mask) __builtin_popcountll(mask)

static double larger(double a, double b) { return b > a ? b : a; }
static double smaller(double a, double b) { return b < a ? b : a; }
static double either(double a, double b) { return 1 - (1 - a) * (1 - b); }
static double rho(int drops) { return drops > 0 && drops < NEVER ? ldexp(1, 1 - drops) : 0; }

static void fill_windows(uint8_t starts[4], int row, int run, int value) {
    memset(starts, NO_WINDOW * 8, 4);
    for (int start = 0; run && start < 8 - value; start++) {
        int window = ((1 << value) - 1) << start, ends = (window << 1 | window >> 1) & ~window;
        if ((window & run) == run && window != run && !(row & ends)) *starts++ = start * 8;
    }
}

static void fill_readiness_tables(void) {
    for (int across = 0; across < 128; across++)
        for (int down = 0; down < 8; down++) DIRECT[across][down] = either(rho(across), rho(down));
    for (int row = 0; row < 128; row++)
        for (int column = 0; column < 7; column++) {
            int run = row & 1 << column;
            for (int step = 0; step < 6; step++) run |= (run << 1 | run >> 1) & row;
            RUNS[row][column] = run;
            for (int value = 1; value < 8; value++)
                fill_windows(WINDOWS[row][column][value], row, run, value);
        }
}

static void measure_shape(Shape *shape, uint64_t filled) {
    shape->filled = filled;
    shape->runs = run_lengths(filled), shape->columns = column_heights(filled);
    uint64_t lack = 0;
    for (int row = 6; row >= 0; row--) {
        lack += (~filled >> 8 * row & TOP_ROW) * 0x40810204081 & LEFT_COLUMN;
        shape->lacks[row] = lack * (LEFT_COLUMN << 8);
    }
    for (int column = 0; column < 7; column++)
        shape->heights[column] = 7 - (lack >> 8 * column & 7);
}

static int value_at(Board board, int index) {
    int upper = (board.twos >> index & 1) + 2 * (board.fours >> index & 1);
    return (board.ones >> index & 1) + 2 * upper;
}

static uint64_t below(Board board, Sliced number) {
    uint64_t less = ~board.ones & number.ones;
    less = (~board.twos & number.twos) | (~(board.twos ^ number.twos) & less);
    return (~board.fours & number.fours) | (~(board.fours ^ number.fours) & less);
}

static uint64_t run_mates(uint64_t cells, uint64_t filled) {
    uint64_t left = cells >> 1 & filled, pairs = filled & filled >> 1;
    left |= left >> 1 & filled, left |= left >> 2 & pairs, left |= left >> 2 & pairs;
    return left | ((filled + cells) ^ filled ^ cells);
}

/* For each cell, how many of `cells` its column has: the rows are folded in half three times. */
static Sliced column_counts(uint64_t cells) {
    uint64_t ones = cells ^ cells >> 32, twos = cells & cells >> 32, fours = twos & twos >> 16;
    twos ^= twos >> 16 ^ (ones & ones >> 16), ones ^= ones >> 16;
    uint64_t carry = ones & ones >> 8, odd = twos ^ twos >> 8;
    fours |= fours >> 8 | (twos & twos >> 8) | (carry & odd);
#define EVERY_ROW(row) (((row) & TOP_ROW) * LEFT_COLUMN)
    return (Sliced){EVERY_ROW(ones ^ ones >> 8), EVERY_ROW(odd ^ carry), EVERY_ROW(fours)};
}

static int row_at(const Shape *shape, int index) { return shape->filled >> (index & 56) & TOP_ROW; }

/* NEVER if there is no way. */
static unsigned drops_across(const Shape *shape, int index, int value) {
    const uint8_t *starts = WINDOWS[row_at(shape, index)][index & 7][value];
    uint64_t totals = shape->lacks[index >> 3];
    uint64_t costs = (((totals >> value * 8) - totals) & ALL_CELLS) | (uint64_t)NEVER << 56;
    uint8_t cheapest = costs >> starts[0];
    for (int window = 1; window < 4; window++) {
        uint8_t cost = costs >> starts[window];
        cheapest = cost < cheapest ? cost : cheapest;
    }
    return cheapest;
}

/* 0 if there is no way. */
static unsigned drops_down(const Shape *shape, int index, int value) {
    int drops = value - shape->heights[index & 7];
    return drops > 0 ? drops : 0;
}

/* The rare case: take away the readiest disc until the one wanted is reached. */
__attribute__((noinline))
static double far_release(const double *direct, uint64_t others, int excess) {
    int best = 0;
    for (int taken = 0; taken < excess; taken++, others ^= 1ull << best) {
        best = __builtin_ctzll(others);
        EACH_CELL(index, others) best = direct[index] > direct[best] ? (int)index : best;
    }
    return ldexp(direct[best], 1 - excess);
}

/* ρ(excess) times the excess-th largest A of a line's other discs. */
static double line_release(const Survey *survey, int disc, uint64_t line, int excess) {
    uint64_t others = survey->building & line & ~(1ull << disc);
    if ((unsigned)(excess - 1) >= (unsigned)COUNT(others)) return 0;
    if (excess > 3) return far_release(survey->direct, others, excess);
    double first = 0, second = 0, third = 0;
    EACH_CELL(index, others) {
        double next = survey->direct[index];
        third = larger(third, smaller(second, next));
        second = larger(second, smaller(first, next));
        first = larger(first, next);
    }
    return (double[]){first, second / 2, third / 4}[excess - 1];
}

static double release_across(const Survey *survey, int index, int value) {
    uint64_t run = RUNS[row_at(survey->shape, index)][index & 7];
    return line_release(survey, index, run << (index & 56), COUNT(run) - value);
}

static double release_down(const Survey *survey, int index, int value) {
    int column = index & 7, height = survey->shape->heights[column];
    return line_release(survey, index, LEFT_COLUMN << column, height - value);
}

/* Σ A. It begins a survey. */
static double survey_direct(Survey *survey, uint64_t discs) {
#pragma GCC unroll 7
    for (int row = 0; row < 7; row++) /* in one piece it would be a slow string instruction */
        memset(survey->ready + PAD + 8 * row, 0, 8 * sizeof(double));
    const Shape *shape = survey->shape;
    uint64_t building = 0;
    double total = 0;
    EACH_CELL(index, discs) {
        int value = value_at(survey->board, index);
        unsigned across = drops_across(shape, index, value), down = drops_down(shape, index, value);
        total += survey->direct[index] = survey->ready[index + PAD] = DIRECT[across][down];
        building |= (uint64_t)(across % NEVER + down != 0) << index;
    }
    survey->building = building;
    return total;
}

/* Σ R. */
static double survey_release(Survey *survey, uint64_t discs) {
    double total = 0;
    EACH_CELL(index, discs) {
        int value = value_at(survey->board, index);
        double across = release_across(survey, index, value);
        double both = either(across, release_down(survey, index, value));
        survey->ready[index + PAD] = either(survey->ready[index + PAD], both);
        total += both;
    }
    return total;
}

static double dead_total(const Survey *survey, uint64_t dead) {
    double total = 0;
    EACH_CELL(index, dead) total += 1 - survey->ready[index + PAD];
    return total;
}

/* The readiness of a cell's four neighbours, largest first. */
typedef struct {
    double a, b, c, d;
} Around;

static Around around(const Survey *survey, int index) {
    const double *at = survey->ready + PAD + index;
    double high_1 = larger(at[-8], at[8]), low_1 = smaller(at[-8], at[8]);
    double high_2 = larger(at[-1], at[1]), low_2 = smaller(at[-1], at[1]);
    double upper = smaller(high_1, high_2), lower = larger(low_1, low_2);
    return (Around){larger(high_1, high_2), larger(upper, lower), smaller(upper, lower),
                    smaller(low_1, low_2)};
}

static double cracked_exposure(const Survey *survey, uint64_t cracked) {
    double total = 0;
    EACH_CELL(index, cracked) {
        Around p = around(survey, index);
        total += 1 - (1 - p.a) * (1 - p.b) * (1 - p.c) * (1 - p.d);
    }
    return total;
}

static double solid_exposure(const Survey *survey, uint64_t solid) {
    double total = 0;
    EACH_CELL(index, solid) {
        Around p = around(survey, index);
        total += 0.35 * p.a + 0.65 * p.b;
    }
    return total;
}

/* 1 minus the best readiness of equal discs in a line to clear at right angles to it. */
static double stuck(const Survey *survey, uint64_t cells, int value, int lying) {
    const Shape *shape = survey->shape;
    double best = 0;
    EACH_CELL(at, cells) {
        double direct = lying ? DIRECT[0][drops_down(shape, at, value)]
                              : DIRECT[drops_across(shape, at, value)][0];
        double freed = lying ? release_down(survey, at, value) : release_across(survey, at, value);
        best = larger(best, either(direct, freed));
    }
    return 1 - best;
}

static double adjacent_ones(const Survey *survey, uint64_t ones) {
    double total = 0;
    EACH_CELL(index, ones & (ones >> 1 | ones >> 8)) {
        if (ones >> index & 2) total += stuck(survey, 3ull << index, 1, 1);
        if (ones >> index & 0x100) total += stuck(survey, 0x101ull << index, 1, 0);
    }
    return total;
}

static double add_lines(const Survey *survey, double total, uint64_t twos, uint64_t starts,
                        int step) {
    EACH_CELL(index, starts) {
        uint64_t line = 0;
        for (uint64_t cell = 1ull << index; cell & twos; cell <<= step) line |= cell;
        int surplus = COUNT(line) - 2;
        total += surplus * surplus * stuck(survey, line, 2, step == 1);
    }
    return total;
}

static double triple_twos(const Survey *survey, uint64_t twos) {
    double total = add_lines(survey, 0, twos, twos & twos >> 1 & twos >> 2 & ~(twos << 1), 1);
    uint64_t standing = twos & twos >> 8 & twos >> 16 & ~(twos << 8);
    for (int column = 0; standing && column < 7; column++)
        total = add_lines(survey, total, twos, standing & LEFT_COLUMN << column, 8);
    return total;
}
