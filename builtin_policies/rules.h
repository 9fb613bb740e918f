/* The rules of one move, for the C kernels. They must equal those of arena/drop7/lowlevel, which
 * has the same names, and explains the layout of a board and each trick.
 *
 * Whoever includes this defines `struct Reveals` and `reveal`, and should flatten the caller of
 * `play`, so that boards stay in registers.
 */
#pragma once
#include <math.h>
#include <stdint.h>

#define ALL_CELLS 0x7F7F7F7F7F7F7Full
#define TOP_ROW 0x7Full
#define FLOOR 0x7F000000000000ull
#define LEFT_COLUMN 0x01010101010101ull
#define GOLDEN 0x9E3779B9u
#define MURMUR 0x85EBCA6Bu
#define REVEAL_TAG 0x5245564Cu
enum { CYCLE = 5, BOARD_CLEAR_BONUS = 70000 };
static const int CENTRE_OUT[7] = {3, 2, 4, 1, 5, 0, 6};

typedef struct {
    uint64_t ones, twos, fours, covers;
} Board;

/* A number from 0 to 7 for every cell. */
typedef struct {
    uint64_t ones, twos, fours;
} Sliced;

typedef struct {
    Board board;
    int64_t points;
    int lost;
} Move;

typedef struct Reveals Reveals;
static int reveal(Reveals *reveals);

static inline uint32_t mix(uint32_t word) {
    word = (word ^ word >> 16) * 0x7FEB352Du;
    word = (word ^ word >> 15) * 0x846CA68Bu;
    return word ^ word >> 16;
}

static inline uint32_t scrambled(Board key) {
    uint64_t word = (key.ones * 0x1E3779B97F4A7C15 + key.twos * 0x42B2AE3D27D4EB4F) ^
                    (key.fours * 0x165667B19E3779F9 + key.covers * 0x27D4EB2F165667C5);
    return (word ^ word >> 32) * 0x56E8FEB86659FD93 >> 32;
}

static inline int next_rise(int rise) { return rise == 1 ? CYCLE : rise - 1; }

static inline uint64_t occupied(Board board) {
    return board.ones | board.twos | board.fours | board.covers;
}

static inline uint64_t landings(uint64_t filled) { return (filled >> 8 | FLOOR) & ~filled; }

static inline void put(Board *board, uint64_t cell, int number) {
    board->ones |= cell * (number & 1), board->twos |= cell * (number >> 1 & 1);
    board->fours |= cell * (number >> 2);
}

static inline Sliced run_lengths(uint64_t filled) {
    uint64_t starts = filled & ~(filled << 1), digits[3] = {0};
#pragma GCC unroll 7
    for (int length = 1; length <= 7; starts &= filled >> length++)
        for (int digit = 0; digit < 3; digit++)
            if (length % (1 << digit) == 0) digits[digit] ^= starts;
#define CARRIED(digit) (filled & ~(filled + digits[digit]))
    return (Sliced){CARRIED(0), CARRIED(1), CARRIED(2)};
}

static inline Sliced column_heights(uint64_t filled) {
    uint64_t alternate = filled ^ filled >> 16;
    alternate ^= alternate >> 32;
    uint64_t twos = alternate >> 8 & TOP_ROW, ones = (alternate & TOP_ROW) ^ twos;
    return (Sliced){ones * LEFT_COLUMN, twos * LEFT_COLUMN, (filled >> 24 & TOP_ROW) * LEFT_COLUMN};
}

static inline uint64_t differing(Board board, Sliced number) {
    return (board.ones ^ number.ones) | (board.twos ^ number.twos) | (board.fours ^ number.fours);
}

static inline uint64_t matching(Board board) {
    uint64_t filled = occupied(board);
    Sliced runs = run_lengths(filled), columns = column_heights(filled);
    return filled & ~board.covers & ~(differing(board, runs) & differing(board, columns));
}

#define EACH_PLANE(board, change) \
    (Board){change(board.ones), change(board.twos), change(board.fours), change(board.covers)}

static inline Board settled(Board board) {
    for (uint64_t falling; (falling = occupied(board) & (~occupied(board) & ALL_CELLS) >> 8);) {
        falling |= falling >> 8, falling |= falling >> 16, falling |= falling >> 32;
#define FALLEN(plane) ((plane & ~falling) | (plane & falling) << 8)
        board = EACH_PLANE(board, FALLEN);
    }
    return board;
}

static inline Board after_wave(Board board, uint64_t matched, Reveals *reveals) {
    uint64_t left = matched >> 1, right = matched << 1, up = matched >> 8, down = matched << 8;
    uint64_t hit = board.covers & (left | right | up | down);
    uint64_t twice = (left & right) | (up & down) | ((left | right) & (up | down));
    uint64_t opened = hit & (twice | board.ones);
    board.ones |= hit;
#define KEPT(plane) (plane & ~(matched | opened))
    board = EACH_PLANE(board, KEPT);
    for (; opened; opened &= opened - 1) put(&board, opened & -opened, reveal(reveals));
    return settled(board);
}

/* For each disc. The square root is slow, so the usual waves have a table. */
static inline int64_t wave_points(int64_t wave) {
    static const int16_t early[8] = {0, 7, 39, 109, 224, 391, 617, 907};
    return wave < 8 ? early[wave] : (int64_t)sqrt(49 * wave * wave * wave * wave * wave);
}

static inline Move play(Board board, int disc, int rise, int column, Reveals *reveals,
                        int64_t rise_bonus) {
    int64_t points = 0, waves = 0;
    put(&board, landings(occupied(board)) & LEFT_COLUMN << column, disc);
    for (int rise_due = rise == 1;;) {
        uint64_t matched = matching(board), top = occupied(board) & TOP_ROW;
        if (matched) {
            board = after_wave(board, matched, reveals);
            points += __builtin_popcountll(matched) * wave_points(++waves);
            points += !occupied(board) * BOARD_CLEAR_BONUS;
        } else if (rise_due && !top) {
#define RAISED(plane) (plane >> 8)
            board = EACH_PLANE(board, RAISED);
            board.covers |= FLOOR, points += rise_bonus, rise_due = 0;
        } else {
            return (Move){board, points, rise_due || top == TOP_ROW};
        }
    }
}
