/* The Python interface of training: see kernel.pyi. All the work is done without the GIL. */
#include "network.h"

#define BATCH "nnue.Batch" /* the name of its capsule */

static PyObject *refused(const char *cause) { return PyErr_Format(PyExc_ValueError, "%s", cause); }

/* A copy, to which a call gives its own ring: threads share the network, and steps change it. */
static int as_network(PyObject *capsule, Network *copy) {
    const Network *network = PyCapsule_GetPointer(capsule, NETWORK);
    if (network) *copy = *network, copy->recent = NULL;
    return network != NULL;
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
    if (!examples || !(network.recent = new_recent()))
        return PyMem_Free(examples), PyErr_NoMemory();
    Py_ssize_t bytes;
    int moves;
    uint64_t score;
    Py_BEGIN_ALLOW_THREADS
    bytes = play_game(&network, &rewards, seed, examples, &moves, &score) * sizeof(Example);
    Py_END_ALLOW_THREADS
    PyObject *game = Py_BuildValue("iKy#", moves, (unsigned long long)score, examples, bytes);
    PyMem_Free(examples), free(network.recent);
    return game;
}

static void free_batch(Batch *batch) {
    free(batch->at_sums), free(batch->uses), free(batch->users), free(batch);
}

static void release_batch(PyObject *capsule) { free_batch(PyCapsule_GetPointer(capsule, BATCH)); }

static PyObject *new_batch(PyObject *module, PyObject *arguments) {
    int width, capacity;
    if (!PyArg_ParseTuple(arguments, "ii", &width, &capacity)) return NULL;
    if (!is_width(width) || capacity < 1 || capacity > UINT16_MAX / VIEWS)
        return refused("not the size of a batch");
    Batch *batch = calloc(1, sizeof *batch);
    if (!batch) return PyErr_NoMemory();
    batch->width = width, batch->capacity = capacity;
    batch->at_sums = aligned_alloc(64, sizeof *batch->at_sums * capacity * VIEWS * width / 2);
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
             hold(gradients, pass.gradients, BIAS, network.held, network.width, 1) &&
             (network.recent = new_recent())) {
        Py_BEGIN_ALLOW_THREADS
        for (int buffer = BIAS; buffer < network.held; buffer++)
            memset(pass.gradients[buffer].buf, 0, pass.gradients[buffer].len);
        network.route->backward(&network, &pass, batch);
        Py_END_ALLOW_THREADS
    }
    let_go(pass.weights), let_go(pass.gradients), PyBuffer_Release(&examples), free(network.recent);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *find_users(PyObject *module, PyObject *arguments) {
    Network network;
    Batch *batch;
    Py_buffer examples;
    if (!PyArg_ParseTuple(arguments, "O&O&y*", as_network, &network, as_batch, &batch, &examples))
        return NULL;
    Py_ssize_t count = examples.len / sizeof(Example);
    if (count > batch->capacity) refused("these examples do not fit the batch");
    else {
        Py_BEGIN_ALLOW_THREADS
        network.route->find_users(batch, examples.buf, count);
        Py_END_ALLOW_THREADS
    }
    PyBuffer_Release(&examples);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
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
    {"find_users", find_users, METH_VARARGS, NULL},
    {"descend", descend, METH_VARARGS, NULL},
    {NULL},
};
