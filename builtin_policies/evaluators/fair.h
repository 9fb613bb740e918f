/* fair.py, for the C kernel. Sums keep that file's order, and so its last bits. */
#pragma once
#include "readiness.h"

enum {
    OPEN_COLUMNS, HEIGHT_LOAD, SOLID_CELLS, CRACKED_CELLS, NUMBERED_CELLS, HIGH_LOW_NUMBERS,
    DIRECT_POTENTIAL, LATENT_CHAIN_POTENTIAL, CRACKED_EXPOSURE, SOLID_EXPOSURE, ADJACENT_ONES,
    TRIPLE_TWOS, DEAD_LOW_NUMBERS, COVERED_HEIGHT_RISK, LOW_NUMBER_HEIGHT_RISK,
    DANGER_HEIGHT_SQUARED, ROUGHNESS, RISE_PRESSURE, NEXT_DISC_VERTICAL_OPTIONS, FEATURES
};
enum { OUTLINE_SLOTS = 128 };
#define HIGH_ROWS 0x7F7F7Full /* the top three */

/* A board without its numbers, and the weighted features that need no more. A search meets half a
 * dozen boards of each outline. */
typedef struct {
    Board key;
    Shape shape;
    double first_five, cover_risk, danger, roughness, pressure;
} Outline;

typedef struct {
    double weights[FEATURES];
    Survey survey;
    Outline outlines[OUTLINE_SLOTS];
} Fair;

static Board tagged(Board board, uint64_t tag) { return board.ones |= tag << 56, board; }

static int same(Board a, Board b) {
    return !((a.ones ^ b.ones) | (a.twos ^ b.twos) | (a.fours ^ b.fours) | (a.covers ^ b.covers));
}

/* Σ ((y - base)⁺)² over cells, where y is the elevation. */
static int squared_above(uint64_t cells, int base) {
    int total = 0;
    for (int y = base + 1; y <= 7; y++)
        total += (y - base) * (y - base) * COUNT(cells & TOP_ROW << 8 * (7 - y));
    return total;
}

/* y², times 1.65 at an edge, times `scale`. */
#define RISKS(y, scale) \
    y * y * 1.65 * scale, y * y * scale, y * y * scale, y * y * scale, y * y * scale, \
    y * y * scale, y * y * 1.65 * scale, 0
#define BY_CELL(scale) \
    {RISKS(7, scale), RISKS(6, scale), RISKS(5, scale), RISKS(4, scale), RISKS(3, scale), \
     RISKS(2, scale), RISKS(1, scale)}

static double cover_risk(uint64_t covers, uint64_t cracked) {
    static const double risks[2][56] = {BY_CELL(1.0), BY_CELL(0.72)};
    double total = 0;
    EACH_CELL(index, covers) total += risks[cracked >> index & 1][index];
    return total;
}

#define CUBES(by) {0, 1 / by, 8 / by, 27 / by, 64 / by, 125 / by, 216 / by, 343 / by}

static double rise_pressure(const Shape *shape, int rise) {
    static const double cubes[CYCLE][8] = {CUBES(1.), CUBES(2.), CUBES(3.), CUBES(4.), CUBES(5.)};
    double total = 0;
    for (int column = 0; column < 7; column++) total += cubes[rise - 1][shape->heights[column]];
    return total;
}

static void measure_outline(Outline *outline, const double *weights, Board board, int rise) {
    uint64_t filled = occupied(board), cracked = board.covers & board.ones;
    measure_shape(&outline->shape, filled);
    double total = 0;
    total += weights[OPEN_COLUMNS] * COUNT(~filled & TOP_ROW);
    total += weights[HEIGHT_LOAD] * squared_above(filled, 0);
    total += weights[SOLID_CELLS] * COUNT(board.covers ^ cracked);
    total += weights[CRACKED_CELLS] * COUNT(cracked);
    outline->first_five = total + weights[NUMBERED_CELLS] * COUNT(filled ^ board.covers);
    outline->cover_risk = weights[COVERED_HEIGHT_RISK] * cover_risk(board.covers, cracked);
    int danger = !!(filled & HIGH_ROWS) + 3 * !!(filled & 0x7F7F) + 5 * !!(filled & TOP_ROW);
    outline->danger = weights[DANGER_HEIGHT_SQUARED] * danger;
    outline->roughness = weights[ROUGHNESS] * COUNT((filled ^ filled >> 1) & LEFT_COLUMN * 0x3F);
    outline->pressure = weights[RISE_PRESSURE] * rise_pressure(&outline->shape, rise);
}

static const Outline *outline_of(Fair *fair, Board board, int rise) {
    Board key = tagged((Board){board.covers & board.ones, occupied(board), 0, board.covers}, rise);
    Outline *outline = &fair->outlines[scrambled(key) % OUTLINE_SLOTS];
    if (!same(outline->key, key)) {
        outline->key = key;
        measure_outline(outline, fair->weights, board, rise);
    }
    return outline;
}

/* The discs whose run or column the building discs could shorten to their number. */
static uint64_t releasing(const Survey *survey, uint64_t long_run, uint64_t high_column) {
    uint64_t building = survey->building, filled = survey->shape->filled;
    /* A column can shrink only to its cells that are not building, and the disc itself. */
    Sliced staying = column_counts(filled & ~building);
    uint64_t shrinks = ~below(survey->board, staying);
    shrinks &= differing(survey->board, staying) | ~building;
    return (long_run & run_mates(building, filled)) | (high_column & shrinks);
}

static uint64_t neighbours(uint64_t mask) { return mask << 1 | mask >> 1 | mask << 8 | mask >> 8; }

/* Without the last feature, which is the only one that reads the next disc. */
static double fair_value(Fair *fair, Board board, int rise) {
    const Outline *outline = outline_of(fair, board, rise);
    const Shape *shape = &outline->shape;
    const double *weights = fair->weights;
    Survey *survey = &fair->survey;
    survey->board = board, survey->shape = shape;

    /* Masks pick out the few cells that each loop must visit. */
    uint64_t discs = shape->filled & ~board.covers;
    uint64_t low = discs & (board.ones ^ board.twos) & ~board.fours;
    uint64_t long_run = discs & below(board, shape->runs);
    uint64_t high_column = discs & below(board, shape->columns);
    uint64_t growing = (differing(board, shape->runs) & ~long_run) |
                       (differing(board, shape->columns) & ~high_column);

    double total = outline->first_five + weights[HIGH_LOW_NUMBERS] * COUNT(low & HIGH_ROWS);
    total += weights[DIRECT_POTENTIAL] * survey_direct(survey, discs & growing);
    uint64_t shrinking = releasing(survey, long_run, high_column);
    total += weights[LATENT_CHAIN_POTENTIAL] * survey_release(survey, shrinking);
    uint64_t exposed = board.covers & neighbours(survey->building | shrinking);
    total += weights[CRACKED_EXPOSURE] * cracked_exposure(survey, exposed & board.ones);
    total += weights[SOLID_EXPOSURE] * solid_exposure(survey, exposed & ~board.ones);
    total += weights[ADJACENT_ONES] * adjacent_ones(survey, low & board.ones);
    total += weights[TRIPLE_TWOS] * triple_twos(survey, low & board.twos);
    total += weights[DEAD_LOW_NUMBERS] * dead_total(survey, low & long_run & high_column);
    total += outline->cover_risk;
    total += weights[LOW_NUMBER_HEIGHT_RISK] * squared_above(low, 2);
    return total + outline->danger + outline->roughness + outline->pressure;
}

static double with_disc(const Fair *fair, double value, uint64_t filled, int disc) {
    int options = COUNT(landings(filled) >> 8 * (7 - disc) & TOP_ROW);
    return value + fair->weights[NEXT_DISC_VERTICAL_OPTIONS] * options;
}
