/* Greedy self-play that needs no interpreter, so that threads can play games side by side.
 *
 * It must note what `Recorder` in native/neural.py notes, bit for bit, except that it leaves
 * boards unmirrored: the network cannot tell, and each then differs less from the one before. The
 * names, and the layout of a board, are those of arena/drop7/lowlevel, which explains the tricks.
 */
#include "network.h"

#define TOP_ROW 0x7Full
#define FLOOR 0x7F000000000000ull
#define LEFT_COLUMN 0x01010101010101ull
#define GOLDEN 0x9E3779B9u
#define MURMUR 0x85EBCA6Bu
#define REVEAL_TAG 0x5245564Cu
enum { CYCLE = 5, RISE_BONUS = 17000, BOARD_CLEAR_BONUS = 70000, SAMPLES = 7 };
enum { REAL = -1, LOST = -1 };

typedef struct {
    uint64_t ones, twos, fours, covers;
} Board;

/* Where the reveals of a move come from: the game's own stream, or one sample of the player's. */
typedef struct {
    uint32_t seed, drawn;
    int sample;
} Reveals;

typedef struct {
    Board board;
    uint64_t points;
    int lost;
} Move;

typedef struct {
    int points, place; /* among the boards that are valued, or LOST */
} Outcome;

static uint32_t mix(uint32_t word) {
    word = (word ^ word >> 16) * 0x7FEB352Du;
    word = (word ^ word >> 15) * 0x846CA68Bu;
    return word ^ word >> 16;
}

static int face_of(uint32_t word) { return 1 + (word * 7ull >> 32); }

static uint32_t mulberry(uint32_t seed, uint32_t index) {
    uint32_t a = seed + index * 0x6D2B79F5u, b = (a ^ a >> 15) * (a | 1);
    b ^= b + (b ^ b >> 7) * (b | 61);
    return b ^ b >> 14;
}

/* With seven samples, each stratum is one face. */
static int reveal(Reveals *reveals) {
    uint32_t number = ++reveals->drawn;
    if (reveals->sample == REAL) return face_of(mulberry(reveals->seed, number));
    return 1 + (mix(reveals->seed ^ REVEAL_TAG ^ number * MURMUR) % 7 + reveals->sample) % 7;
}

/* The seed that `Chance.enter` makes of the board's hash, at depth 1. */
static uint32_t sampling_seed(Board board, int disc, int rise) {
    uint64_t word = (board.ones * 0x1E3779B97F4A7C15 + board.twos * 0x42B2AE3D27D4EB4F) ^
                    (board.fours * 0x165667B19E3779F9 + board.covers * 0x27D4EB2F165667C5);
    uint32_t hash = (word ^ word >> 32) * 0x56E8FEB86659FD93 >> 32;
    return mix((hash ^ disc) * 0x01000193u ^ rise ^ 0xD7075EEDu ^ 2 * MURMUR);
}

static uint64_t occupied(Board board) { return board.ones | board.twos | board.fours | board.covers; }

static void put(Board *board, uint64_t cell, int number) {
    board->ones |= cell * (number & 1), board->twos |= cell * (number >> 1 & 1);
    board->fours |= cell * (number >> 2);
}

static uint64_t matching(Board board) {
    uint64_t filled = occupied(board), starts = filled & ~(filled << 1), digits[3] = {0};
#pragma GCC unroll 7
    for (int length = 1; length <= 7; starts &= filled >> length++)
        for (int digit = 0; digit < 3; digit++)
            if (length % (1 << digit) == 0) digits[digit] ^= starts;
    uint64_t off_run = (board.ones ^ ~(filled + digits[0])) | (board.twos ^ ~(filled + digits[1])) |
                       (board.fours ^ ~(filled + digits[2]));
    uint64_t alternate = filled ^ filled >> 16;
    alternate ^= alternate >> 32;
    uint64_t twos = alternate >> 8 & TOP_ROW, ones = (alternate & TOP_ROW) ^ twos;
    uint64_t off_height = (board.ones ^ ones * LEFT_COLUMN) | (board.twos ^ twos * LEFT_COLUMN) |
                          (board.fours ^ (filled >> 24 & TOP_ROW) * LEFT_COLUMN);
    return filled & ~board.covers & ~(off_run & off_height);
}

#define EACH_PLANE(board, change) \
    (Board){change(board.ones), change(board.twos), change(board.fours), change(board.covers)}

static Board settled(Board board) {
    for (uint64_t falling; (falling = occupied(board) & (~occupied(board) & ALL_CELLS) >> 8);) {
        falling |= falling >> 8, falling |= falling >> 16, falling |= falling >> 32;
#define FALLEN(plane) ((plane & ~falling) | (plane & falling) << 8)
        board = EACH_PLANE(board, FALLEN);
    }
    return board;
}

static Board after_wave(Board board, uint64_t matched, Reveals *reveals) {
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

static Move play(Board board, int disc, int rise, int column, Reveals *reveals) {
    uint64_t filled = occupied(board), points = 0;
    int64_t waves = 0;
    put(&board, (filled >> 8 | FLOOR) & ~filled & LEFT_COLUMN << column, disc);
    for (int rise_due = rise == 1;;) {
        uint64_t matched = matching(board), top = occupied(board) & TOP_ROW;
        if (matched) {
            waves++;
            int64_t each = sqrt(49 * waves * waves * waves * waves * waves);
            board = after_wave(board, matched, reveals);
            points += __builtin_popcountll(matched) * each + !occupied(board) * BOARD_CLEAR_BONUS;
        } else if (rise_due && !top) {
#define RAISED(plane) (plane >> 8)
            board = EACH_PLANE(board, RAISED);
            board.covers |= FLOOR, points += RISE_BONUS, rise_due = 0;
        } else {
            return (Move){board, points, rise_due || top == TOP_ROW};
        }
    }
}

static int next_rise(int rise) { return rise == 1 ? CYCLE : rise - 1; }

static void write_tagged(uint64_t *words, Board board, int rise) {
    words[0] = board.ones | (uint64_t)rise << 56;
    words[1] = board.twos, words[2] = board.fours, words[3] = board.covers;
}

static double worth(const Rewards *rewards, Outcome outcome, const int32_t *logits) {
    double value = outcome.place == LOST ? 0 : rewards->ceiling * sigmoid(logits[outcome.place]);
    return rewards->per_move + rewards->per_point * outcome.points + rewards->discount * value;
}

/* The column with the best mean reward plus value, over stratified samples of what it reveals. */
static int choose(Network *network, const Rewards *rewards, Board board, int disc, int rise,
                  double *best) {
    static const int centre_out[7] = {3, 2, 4, 1, 5, 0, 6};
    uint32_t seed = sampling_seed(board, disc, rise);
    uint64_t boards[7 * SAMPLES][4];
    int32_t logits[7 * SAMPLES];
    Outcome outcomes[7][SAMPLES];
    int samples[7] = {0}, asked = 0, choice = 0;
    for (int rank = 0; rank < 7; rank++)
        while (samples[rank] < SAMPLES && !(occupied(board) >> centre_out[rank] & 1)) {
            Reveals reveals = {seed, 0, samples[rank]};
            Move move = play(board, disc, rise, centre_out[rank], &reveals);
            outcomes[rank][samples[rank]++] = (Outcome){move.points, move.lost ? LOST : asked};
            if (!move.lost) write_tagged(boards[asked++], move.board, next_rise(rise));
            if (!reveals.drawn) break; /* every sample is this one */
        }
    network->route->evaluate(network, boards[0], asked, logits);
    *best = -INFINITY;
    for (int rank = 0; rank < 7; rank++) {
        double total = 0;
        for (int sample = 0; sample < samples[rank]; sample++)
            total += worth(rewards, outcomes[rank][sample], logits);
        if (samples[rank] && total / samples[rank] > *best)
            *best = total / samples[rank], choice = centre_out[rank];
    }
    return choice;
}

/* Flattened, so that boards stay in registers. */
__attribute__((flatten))
int play_game(Network *network, const Rewards *rewards, uint32_t seed, Example *examples,
              int *moves, uint64_t *score) {
    Move last = {.board.covers = FLOOR};
    int count = 0;
    *moves = 0, *score = 0;
    for (int rise = CYCLE; !last.lost && *moves < rewards->max_moves; rise = next_rise(rise)) {
        uint32_t number = ++*moves;
        int disc = face_of(mix(seed ^ number * GOLDEN ^ 0x4E455854u));
        double expected;
        int column = choose(network, rewards, last.board, disc, rise, &expected);
        if (number > 1) { /* the opening is no afterstate */
            examples[count] = (Example){.target = expected * 0x1p30, .goes_on = 1};
            write_tagged(examples[count++].board, last.board, rise);
        }
        Reveals reveals = {mix(seed ^ number * MURMUR ^ REVEAL_TAG), 0, REAL};
        last = play(last.board, disc, rise, column, &reveals);
        *score += last.points;
    }
    if (count) examples[count - 1].goes_on = 0;
    return count;
}
