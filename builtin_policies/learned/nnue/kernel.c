/* kernel.h for every processor, its tables, and its Python interface. */
#define VECTOR 16
#define INLINE static inline __attribute__((always_inline))
#include "kernel.h"

#ifdef __x86_64__
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#else
#define HAS_AVX2 0
#define avx2_evaluate portable_evaluate
#endif

static void portable_evaluate(Network *network, size_t count, char *out, int traced) {
    evaluate(network, count, out, traced);
}

uint64_t ONES[128], RUNS[128], GROWN[128 * 128][2];

static uint64_t run_length(int row, int column) {
    int left = column, right = column;
    while (left > 0 && row >> (left - 1) & 1) left--;
    while (row >> (right + 1) & 1) right++;
    return right - left + 1;
}

static void fill_tables(void) {
    for (int row = 0; row < 128; row++)
        for (int column = 0; column < 7; column++) {
            if (!(row >> column & 1)) continue;
            ONES[row] |= 1ull << 8 * column;
            RUNS[row] |= run_length(row, column) << 8 * column;
            for (int side = 0; side < 2; side++) {
                int end = column;
                while (end >= 0 && row >> end & 1) end += 2 * side - 1;
                if (end < 0 || end > 6) continue;
                uint64_t grown = run_length(row | 1 << end, column) << 8 * column;
                for (int below = 0; below < 128; below++)
                    if (below >> end & 1) GROWN[row | below << 7][side] |= grown;
            }
        }
}

/* The Python interface: see kernel.pyi. */

static void release(PyObject *capsule) {
    Network *network = PyCapsule_GetPointer(capsule, NULL);
    while (network->held) PyBuffer_Release(&network->buffers[--network->held]);
    free(network);
}

static int fits(const Network *network) {
    Py_ssize_t width = network->width;
    Py_ssize_t bytes[BUFFERS] = {
        [TABLE] = ROWS * width * 2,           [BIAS] = PHASES * width * 2,
        [LINEAR] = PHASES * width * 2,        [OFFSET] = PHASES * 4,
        [FIRST_WEIGHTS] = PHASES * FIRST * width * 2,    [FIRST_BIAS] = PHASES * FIRST * 4,
        [SECOND_WEIGHTS] = PHASES * FIRST * SECOND * 4,  [SECOND_BIAS] = PHASES * SECOND * 4,
        [LAST_WEIGHTS] = PHASES * SECOND * 4,
    };
    for (int buffer = TABLE; buffer < network->held; buffer++)
        if (network->buffers[buffer].len != bytes[buffer]) return 0;
    return width > 0 && width <= MOST_WIDTH && width % 64 == 0 &&
           (network->held == FIRST_WEIGHTS || network->held == BUFFERS);
}

static PyObject *run(PyObject *capsule, PyObject *argument) {
    Network *network = PyCapsule_GetPointer(capsule, NULL);
    Py_ssize_t count = PyLong_AsSsize_t(argument);
    if (count < 0 || count > network->buffers[BOARDS].len / 32)
        return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "not so many boards");
    size_t size = result_size(network->width, network->traced);
    PyObject *result = PyBytes_FromStringAndSize(NULL, count * size);
    if (result) network->evaluate(network, count, PyBytes_AS_STRING(result), network->traced);
    return result;
}
static PyMethodDef RUN = {"run", run, METH_O, NULL};

static PyObject *bind(PyObject *module, PyObject *arguments) {
    int avx2, traced, width;
    PyObject *buffers;
    if (!PyArg_ParseTuple(arguments, "ppiO!", &avx2, &traced, &width, &PyTuple_Type, &buffers))
        return NULL;
    Network *network;
    if (posix_memalign((void **)&network, 64, sizeof *network)) return PyErr_NoMemory();
    memset(network, 0, sizeof *network);
    network->width = width, network->traced = traced;
    network->evaluate = avx2 && HAS_AVX2 ? avx2_evaluate : portable_evaluate;
    PyObject *capsule = PyCapsule_New(network, NULL, release);
    if (!capsule) return free(network), NULL;
    while (network->held < PyTuple_GET_SIZE(buffers) && network->held < BUFFERS &&
           !PyObject_GetBuffer(PyTuple_GET_ITEM(buffers, network->held),
                               &network->buffers[network->held], PyBUF_SIMPLE))
        network->held++;
    if (!PyErr_Occurred() && !fits(network))
        PyErr_SetString(PyExc_ValueError, "these tensors are not those of a network");
    PyObject *function = PyErr_Occurred() ? NULL : PyCFunction_New(&RUN, capsule);
    Py_DECREF(capsule);
    return function;
}

static PyObject *has_avx2(PyObject *module, PyObject *unused) { return PyBool_FromLong(HAS_AVX2); }

static PyMethodDef methods[] = {
    {"bind", bind, METH_VARARGS, NULL},
    {"has_avx2", has_avx2, METH_NOARGS, NULL},
    {NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "kernel", NULL, -1, methods};

PyMODINIT_FUNC PyInit_kernel(void) {
    fill_tables();
    return PyModule_Create(&definition);
}
