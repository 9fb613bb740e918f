/* The Python interface of training: see kernel.pyi. All the work is done without the GIL. */
#include "network.h"

#define BATCH "nnue.Batch" /* the name of its capsule */

static PyObject *refused(const char *cause) { return PyErr_Format(PyExc_ValueError, "%s", cause); }

/* A copy at the empty board: each call has sums of its own, made from the table as it is now. */
static int as_network(PyObject *capsule, Network *copy) {
    const Network *network = PyCapsule_GetPointer(capsule, NETWORK);
    if (!network) return 0;
    *copy = *network;
    memset(copy, 0, offsetof(Network, width));
    return 1;
}

static int as_batch(PyObject *capsule, Batch **batch) {
    return (*batch = PyCapsule_GetPointer(capsule, BATCH)) != NULL;
}

static PyObject *self_play(PyObject *module, PyObject *arguments) {
    Network network;
    Rewards rewards;
    unsigned seed;
    if (!PyArg_ParseTuple(arguments, "O&(ddddi)I", as_network, &network, &rewards.per_move,
                          &rewards.per_point, &rewards.discount, &rewards.ceiling,
                          &rewards.max_moves, &seed))
        return NULL;
    Example *examples = PyMem_New(Example, rewards.max_moves);
    if (!examples) return PyErr_NoMemory();
    Py_ssize_t bytes;
    int moves;
    uint64_t score;
    Py_BEGIN_ALLOW_THREADS
    bytes = play_game(&network, &rewards, seed, examples, &moves, &score) * sizeof(Example);
    Py_END_ALLOW_THREADS
    PyObject *game = Py_BuildValue("iKy#", moves, (unsigned long long)score, examples, bytes);
    PyMem_Free(examples);
    return game;
}

static void free_batch(Batch *batch) {
    free(batch->at_sums), free(batch->uses), free(batch->users), free(batch);
}

static void release_batch(PyObject *capsule) { free_batch(PyCapsule_GetPointer(capsule, BATCH)); }

static PyObject *new_batch(PyObject *module, PyObject *arguments) {
    int width, capacity;
    if (!PyArg_ParseTuple(arguments, "ii", &width, &capacity)) return NULL;
    if (!is_width(width) || capacity < 1 || capacity > INT32_MAX / MOST_USES)
        return refused("not the size of a batch");
    Batch *batch = calloc(1, sizeof *batch);
    if (!batch) return PyErr_NoMemory();
    batch->width = width, batch->capacity = capacity;
    batch->at_sums = aligned_alloc(64, sizeof(float) * capacity * VIEWS * width);
    batch->uses = calloc(capacity, MOST_USES * sizeof *batch->uses);
    batch->users = calloc(capacity, MOST_USES * sizeof *batch->users);
    PyObject *capsule = batch->at_sums && batch->uses && batch->users
                            ? PyCapsule_New(batch, BATCH, release_batch)
                            : PyErr_NoMemory();
    if (!capsule) free_batch(batch);
    return capsule;
}

static PyObject *backward(PyObject *module, PyObject *arguments) {
    Network network;
    Batch *batch;
    Py_buffer examples;
    PyObject *weights, *gradients;
    Pass pass = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&y*(ii)(ff)O!O!", as_network, &network, as_batch, &batch,
                          &examples, &pass.start, &pass.stop, &pass.scale, &pass.lambda,
                          &PyTuple_Type, &weights, &PyTuple_Type, &gradients))
        return NULL;
    pass.examples = examples.buf;
    if (pass.start < 0 || (size_t)pass.stop > examples.len / sizeof(Example) ||
        pass.stop > batch->capacity || batch->width != network.width)
        refused("these examples do not fit the batch");
    else if (hold(weights, pass.weights, BIAS, network.held, network.width, 1) &&
             hold(gradients, pass.gradients, BIAS, network.held, network.width, 1)) {
        Py_BEGIN_ALLOW_THREADS
        for (int buffer = BIAS; buffer < network.held; buffer++)
            memset(pass.gradients[buffer].buf, 0, pass.gradients[buffer].len);
        network.route->backward(&network, &pass, batch);
        Py_END_ALLOW_THREADS
    }
    let_go(pass.weights), let_go(pass.gradients), PyBuffer_Release(&examples);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

/* A counting sort, filled from the end, which leaves each row's users in rising order. */
static void sort_users(Batch *batch, int count) {
    int32_t *starts = batch->starts;
    memset(starts, 0, sizeof batch->starts);
    for (int place = 0; place < count; place++)
        for (const uint16_t *use = batch->uses + place * MOST_USES; *use; use++)
            starts[*use / VIEWS]++;
    for (int row = 0; row < ROWS; row++) starts[row + 1] += starts[row];
    for (int place = count; place--;)
        for (const uint16_t *use = batch->uses + place * MOST_USES; *use; use++)
            batch->users[--starts[*use / VIEWS]] = place * VIEWS + *use % VIEWS;
}

static PyObject *sort(PyObject *module, PyObject *arguments) {
    Batch *batch;
    int count;
    if (!PyArg_ParseTuple(arguments, "O&i", as_batch, &batch, &count)) return NULL;
    if (count < 0 || count > batch->capacity) return refused("these examples do not fit the batch");
    Py_BEGIN_ALLOW_THREADS
    sort_users(batch, count);
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;
}

static PyObject *descend(PyObject *module, PyObject *arguments) {
    Network network;
    Batch *batch;
    Py_buffer table, squares;
    Step step;
    if (!PyArg_ParseTuple(arguments, "O&O&w*w*(ii)(ffff)", as_network, &network, as_batch, &batch,
                          &table, &squares, &step.start, &step.stop, &step.rate, &step.gain,
                          &step.floor, &step.limit))
        return NULL;
    const Py_buffer *integers = &network.buffers[TABLE];
    step.table = table.buf, step.squares = squares.buf, step.integers = integers->buf;
    if (step.start < 0 || step.stop > ROWS || batch->width != network.width || integers->readonly ||
        table.len != 2 * integers->len || squares.len != ROWS * sizeof(float))
        refused("these rows do not fit the table");
    else {
        Py_BEGIN_ALLOW_THREADS
        network.route->descend(batch, &step);
        Py_END_ALLOW_THREADS
    }
    PyBuffer_Release(&table), PyBuffer_Release(&squares);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

PyMethodDef TRAINING_METHODS[] = {
    {"self_play", self_play, METH_VARARGS, NULL},
    {"new_batch", new_batch, METH_VARARGS, NULL},
    {"backward", backward, METH_VARARGS, NULL},
    {"sort", sort, METH_VARARGS, NULL},
    {"descend", descend, METH_VARARGS, NULL},
    {NULL},
};
