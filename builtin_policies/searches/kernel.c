/* The last ply of expectimax with the fair leaf, for last_ply.py. search.py and chance.py define
 * what this must compute, bit for bit.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <float.h>

#include "../evaluators/fair.h"

enum { MOST_SAMPLES = 32, MOST_EVENTS = 1 + 49 + 7, MEMO_SLOTS = 2048 };
#define DISC_TAG 0x44495343u

typedef struct {
    Board board;
    uint64_t disc, rise, seed, rise_bonus;
} Node;

/* Event 0 is the next disc, and event i the i-th reveal. Each is drawn when first needed. */
struct Reveals {
    uint32_t seed, samples, drawn, sample, event;
    uint8_t faces[MOST_EVENTS][MOST_SAMPLES];
};

/* A leaf's value without its last feature, by its board with the rise in the spare byte. */
typedef struct {
    Board key;
    double value;
} Remembered;

/* Where a move leads in the samples from `start` up to `stop`. */
typedef struct {
    Move move;
    Remembered *slot;
    int start, stop;
} Outcome;

typedef struct {
    double best;
    int moves, leaves;
} Answer;

typedef struct Solver {
    Answer (*solve)(struct Solver *solver, const Node *node);
    Py_buffer node;
    double per_point, per_move, death;
    Reveals chance;
    Fair fair;
    Remembered memo[MEMO_SLOTS];
} Solver;

static void draw(Reveals *chance, uint32_t tag, uint32_t number) {
    uint32_t samples = chance->samples, event = mix(chance->seed ^ tag ^ number * MURMUR);
    uint8_t *faces = chance->faces[chance->drawn++];
    for (uint32_t sample = 0, stratum = event % samples; sample < samples; sample++) {
        uint64_t point = (uint64_t)stratum << 32 | mix(event ^ (sample + 1) * GOLDEN);
        faces[sample] = 1 + (uint32_t)(point * 7 >> 32) / samples;
        stratum = stratum + 1 == samples ? 0 : stratum + 1;
    }
}

static int reveal(Reveals *chance) {
    if (++chance->event == chance->drawn) draw(chance, REVEAL_TAG, chance->event);
    return chance->faces[chance->event][chance->sample];
}

static uint64_t flipped(uint64_t mask) {
    uint64_t swap = (mask ^ mask >> 4) & LEFT_COLUMN * 0x07;
    mask ^= swap | swap << 4;
    swap = (mask ^ mask >> 2) & LEFT_COLUMN * 0x11;
    return mask ^ (swap | swap << 2);
}

static Board canonical(Board board) {
#define CHANGES(plane) (plane ^ flipped(plane))
    Board change = EACH_PLANE(board, CHANGES);
    uint64_t larger = board.ones & change.ones;
    larger = (larger & ~change.twos) | (board.twos & change.twos);
    larger = (larger & ~change.fours) | (board.fours & change.fours);
    larger = (larger & ~change.covers) | (board.covers & change.covers);
    uint64_t take = -(uint64_t)((occupied(change) & -occupied(change) & larger) != 0);
    return (Board){board.ones ^ (change.ones & take), board.twos ^ (change.twos & take),
                   board.fours ^ (change.fours & take), board.covers ^ (change.covers & take)};
}

/* Every open column's outcomes, in order. Returns where they end. */
static Outcome *play_all(Solver *solver, const Node *node, Outcome *outcome) {
    Reveals *chance = &solver->chance;
    chance->seed = node->seed, chance->drawn = 0;
    draw(chance, DISC_TAG, 1);
    for (int rank = 0; rank < 7; rank++) {
        int column = CENTRE_OUT[rank], samples = chance->samples;
        if (occupied(node->board) >> column & 1) continue;
        for (int sample = 0; sample < samples; sample = outcome++->stop) {
            chance->sample = sample, chance->event = 0;
            Move move = play(node->board, node->disc, node->rise, column, chance, node->rise_bonus);
            move.board = canonical(move.board);
            Remembered *slot = &solver->memo[scrambled(move.board) % MEMO_SLOTS];
            __builtin_prefetch(slot);
            /* With nothing revealed, the other samples differ only in their next disc. */
            *outcome = (Outcome){move, slot, sample, chance->event ? sample + 1 : samples};
        }
    }
    return outcome;
}

static double board_value(Solver *solver, const Outcome *outcome, int rise) {
    Board key = tagged(outcome->move.board, rise);
    if (!same(outcome->slot->key, key))
        *outcome->slot = (Remembered){key, fair_value(&solver->fair, outcome->move.board, rise)};
    return outcome->slot->value;
}

/* Each sample is added to the running total by itself: any other order changes the last bit. */
static double add_samples(Solver *solver, const Outcome *outcome, int rise, double total) {
    double gain = outcome->move.points * solver->per_point + solver->per_move;
    if (outcome->move.lost) {
        for (int sample = outcome->start; sample < outcome->stop; sample++)
            total += gain + solver->death;
        return total;
    }
    double value = board_value(solver, outcome, rise);
    uint64_t filled = occupied(outcome->move.board);
    for (int sample = outcome->start; sample < outcome->stop; sample++)
        total += gain + with_disc(&solver->fair, value, filled, solver->chance.faces[0][sample]);
    return total;
}

/* The moves are all played first, so that the memo's slots have arrived when they are needed. */
static Answer solve(Solver *solver, const Node *node) {
    Outcome outcomes[7 * MOST_SAMPLES], *end = play_all(solver, node, outcomes);
    Answer answer = {-DBL_MAX, 0, 0};
    int samples = solver->chance.samples;
    double total = 0;
    for (const Outcome *outcome = outcomes; outcome < end; outcome++) {
        total = add_samples(solver, outcome, next_rise(node->rise), total);
        answer.leaves += outcome->move.lost ? 0 : outcome->stop - outcome->start;
        if (outcome->stop == samples) {
            answer.best = larger(answer.best, total / samples);
            answer.moves += samples, total = 0;
        }
    }
    return answer;
}

__attribute__((flatten))
static Answer solve_portably(Solver *solver, const Node *node) { return solve(solver, node); }

/* The same code, where the processor has instructions to count, find and shift bits. */
#ifdef __x86_64__
#define HAS(feature) __builtin_cpu_supports(feature)
#define HAS_BIT_INSTRUCTIONS (HAS("avx2") && HAS("bmi") && HAS("bmi2"))
__attribute__((flatten, target("avx2,bmi,bmi2,popcnt")))
static Answer solve_quickly(Solver *solver, const Node *node) { return solve(solver, node); }
#else
#define HAS_BIT_INSTRUCTIONS 0
#define solve_quickly solve_portably
#endif

/* The Python interface. */

static PyObject *run(PyObject *capsule, PyObject *unused) {
    Solver *solver = PyCapsule_GetPointer(capsule, NULL);
    Answer answer = solver->solve(solver, solver->node.buf);
    return Py_BuildValue("dii", answer.best, answer.moves, answer.leaves);
}
static PyMethodDef RUN = {"run", run, METH_NOARGS, NULL};

static void release(PyObject *capsule) {
    Solver *solver = PyCapsule_GetPointer(capsule, NULL);
    PyBuffer_Release(&solver->node);
    free(solver);
}

static int configure(Solver *solver, PyObject *arguments) {
    Py_buffer node;
    const char *weights;
    Py_ssize_t bytes;
    int samples, portable;
    if (!PyArg_ParseTuple(arguments, "y*y#(ddd)ip", &node, &weights, &bytes, &solver->per_point,
                          &solver->per_move, &solver->death, &samples, &portable))
        return 0;
    solver->node = node;
    if (node.len != sizeof(Node) || bytes != sizeof solver->fair.weights || samples < 1 ||
        samples > MOST_SAMPLES)
        return PyErr_SetString(PyExc_ValueError, "the kernel has no room for this search"), 0;
    memcpy(solver->fair.weights, weights, bytes);
    solver->chance.samples = samples;
    solver->solve = !portable && HAS_BIT_INSTRUCTIONS ? solve_quickly : solve_portably;
    return 1;
}

static PyObject *bind(PyObject *module, PyObject *arguments) {
    Solver *solver = calloc(1, sizeof *solver); /* no key is all zeros, since no rise is */
    if (!solver) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(solver, NULL, release);
    if (!capsule) return free(solver), NULL;
    PyObject *function = configure(solver, arguments) ? PyCFunction_New(&RUN, capsule) : NULL;
    Py_DECREF(capsule);
    return function;
}

static PyMethodDef methods[] = {
    {"bind", bind, METH_VARARGS,
     "bind(node, weights, payoff, samples, portable): a function that gives the best value, the "
     "sampled moves and the leaves of the node that is then in the buffer."},
    {NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "kernel", NULL, -1, methods};

PyMODINIT_FUNC PyInit_kernel(void) {
    fill_readiness_tables();
    return PyModule_Create(&definition);
}
