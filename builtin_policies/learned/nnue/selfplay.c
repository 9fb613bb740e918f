/* Greedy self-play that needs no interpreter, so that threads can play games side by side.
 *
 * It must note what `Recorder` in native/neural.py notes, bit for bit, except that it leaves boards
 * unmirrored: the network cannot tell, and each then differs less from the one before.
 */
#include "network.h"

#include "../../rules.h"

enum { RISE_BONUS = 17000, SAMPLES = 7, REAL = -1, LOST = -1 };

/* Where the reveals of a move come from: the game's own stream, or one sample of the player's. */
struct Reveals {
    uint32_t seed, drawn;
    int sample;
};

typedef struct {
    int points, place; /* among the boards that are valued, or LOST */
} Outcome;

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
    return mix((scrambled(board) ^ disc) * 0x01000193u ^ rise ^ 0xD7075EEDu ^ 2 * MURMUR);
}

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
    uint32_t seed = sampling_seed(board, disc, rise);
    uint64_t boards[7 * SAMPLES][4];
    int32_t logits[7 * SAMPLES];
    Outcome outcomes[7][SAMPLES];
    int samples[7] = {0}, asked = 0, choice = 0;
    for (int rank = 0; rank < 7; rank++)
        while (samples[rank] < SAMPLES && !(occupied(board) >> CENTRE_OUT[rank] & 1)) {
            Reveals reveals = {seed, 0, samples[rank]};
            Move move = play(board, disc, rise, CENTRE_OUT[rank], &reveals, RISE_BONUS);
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
            *best = total / samples[rank], choice = CENTRE_OUT[rank];
    }
    return choice;
}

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
        last = play(last.board, disc, rise, column, &reveals, RISE_BONUS);
        *score += last.points;
    }
    if (count) examples[count - 1].goes_on = 0;
    return count;
}
