/* What the files of the kernel share. */
#pragma once
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { FAMILIES = 4, CELLS = 64, ROWS = 319 * 64, PHASES = 5, FIRST = 8, SECOND = 32 };
enum { MOST_WIDTH = 1024, TOP = 2047, ACTIVE_ONE = 512, WEIGHT_BITS = 11, SIGMOID_STEPS = 1024 };
enum { RECENT = 32 };
#define ALL_CELLS 0x7F7F7F7F7F7F7Full
#define NETWORK "nnue.Network" /* the name of its capsule */

/* The tensors, in the order of tensors.py. A linear head has nothing from FIRST_WEIGHTS on. */
enum {
    TABLE, BIAS, LINEAR, OFFSET,
    FIRST_WEIGHTS, FIRST_BIAS, SECOND_WEIGHTS, SECOND_BIAS, LAST_WEIGHTS, BUFFERS
};

/* A byte a cell, as the bits of a mask lie. Both are 0 where a cell has no such feature. */
typedef struct {
    uint8_t groups[FAMILIES][CELLS], members[FAMILIES][CELLS];
    uint8_t mirrored[CELLS]; /* members of the first family, the only one that knows its column */
} Features;

/* The cells, and an empty row below. */
typedef union {
    uint64_t rows[9];
    uint8_t cells[72];
} Grid;

/* What follows from which cells are filled, whatever fills them. */
typedef struct {
    Grid runs, left, right, heights, places;
    uint64_t filled;
} Shape;

/* A ring of the latest boards. A new board's sums are made from those of the one most like it.
 * All zeros is a ring of empty boards. */
typedef struct {
    int16_t sums[RECENT * 2 * MOST_WIDTH]; /* by place: a board's, and then its mirror image's */
    Features features[RECENT];
    uint64_t planes[4][RECENT];
    int32_t logits[RECENT];
    uint8_t rises[RECENT];
    Shape shape; /* the last board's */
    int last;    /* its place */
} Recent;

typedef struct {
    int width, held;
    Py_buffer buffers[BUFFERS];
    const struct Route *route;
    Recent *recent;
} Network;

/* A position of self-play, as `Recorder` in native/neural.py notes it. */
typedef struct {
    uint64_t board[4], target, goes_on;
} Example;

typedef struct {
    double per_move, per_point, discount, ceiling;
    int max_moves;
} Rewards;

/* A row of the table is used by a board, by its mirror image, or by both. */
enum { OWN, IMAGE, BOTH, VIEWS, MOST_USES = 256 };

typedef struct {
    uint16_t row, user; /* a user is example * VIEWS + view */
} Use;

/* The gradient of the table for a batch of examples, before it is summed by row. */
typedef struct {
    int width, capacity;
    uint32_t *at_sums;        /* by user: the gradient of its sums, two numbers a word */
    Use *uses;                /* in the order of examples */
    uint16_t *users;          /* in the order of rows */
    int32_t starts[ROWS + 1]; /* where each row's users begin */
} Batch;

/* One backward pass: the examples from `start` up to `stop` of a batch. */
typedef struct {
    const Example *examples;
    int start, stop;
    float scale, lambda; /* `scale` brings a target to between 0 and 1 */
    Py_buffer weights[BUFFERS], gradients[BUFFERS]; /* of the heads, in floats */
} Pass;

/* One step of RMSprop for the rows from `start` up to `stop`. */
typedef struct {
    float *table, *squares;
    int16_t *integers;
    int start, stop;
    float rate, gain, floor, limit;
} Step;

/* The code that is compiled once for each kind of processor. */
typedef struct Route {
    void (*evaluate)(Network *network, const uint64_t *boards, size_t count, void *logits);
    void (*backward)(Network *network, const Pass *pass, Batch *batch);
    void (*find_users)(Batch *batch, const Example *examples, int count);
    void (*descend)(const Batch *batch, const Step *step);
} Route;

#pragma GCC visibility push(hidden)
/* By a row's mask: a 1 in each filled cell, and the length of each cell's run. */
extern uint64_t ONES[128], RUNS[128];
/* And the length that each cell's run would have with a disc at its left end, or at its right. */
extern uint64_t GROWN[128][2];
extern double SIGMOID[2 * SIGMOID_STEPS + 1];
extern const Route PORTABLE, AVX2, AVX512;
extern PyMethodDef TRAINING_METHODS[];

/* Take the buffers from `first` up to `stop` from a tuple of tensors, which are writable floats or
 * else the integers of play. Returns 0, with an exception set, unless they all fit. */
int hold(PyObject *tensors, Py_buffer *buffers, int first, int stop, int width, int floats);
void let_go(Py_buffer *buffers);
/* NULL, with an exception set, if there is no memory. */
Recent *new_recent(void);

/* Play one game greedily. Returns how many examples it gave, which is under `max_moves`. */
int play_game(Network *network, const Rewards *rewards, uint32_t seed, Example *examples,
              int *moves, uint64_t *score);
#pragma GCC visibility pop

static inline int is_width(int width) {
    return width > 0 && width <= MOST_WIDTH && width % 64 == 0;
}

/* A board is four planes, with the drops until a rise in the top byte of the first. */
static inline int phase_of(const uint64_t *board) { return (board[0] >> 56) - 1; }

/* Of a logit with 20 binary places, by the table and the straight lines of native/neural.py. */
static inline double sigmoid(int64_t logit) {
    const int64_t half = SIGMOID_STEPS << 14;
    int64_t at = logit < -half ? 0 : logit >= half ? 2 * half - 1 : logit + half;
    double low = SIGMOID[at >> 14], high = SIGMOID[(at >> 14) + 1];
    return low + (high - low) * ((at & 16383) / 16384.0);
}
