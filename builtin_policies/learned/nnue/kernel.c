/* The kernel's tables, and the Python interface of play: see kernel.pyi. */
#include "network.h"

/* NULL unless this processor can take it. */
static const Route *route_named(const char *name) {
#ifdef __x86_64__
#define HAS(feature) __builtin_cpu_supports(feature)
    if (!strcmp(name, "avx512") && HAS("avx512vnni") && HAS("avx512bw") && HAS("avx512vl"))
        return &AVX512;
    if (!strcmp(name, "avx2") && HAS("avx2")) return &AVX2;
#endif
    return strcmp(name, "portable") ? NULL : &PORTABLE;
}

uint64_t ONES[128], RUNS[128], GROWN[128][2];
double SIGMOID[2 * SIGMOID_STEPS + 1];

static uint64_t run_length(int row, int column) {
    int left = column, right = column;
    while (left > 0 && row >> (left - 1) & 1) left--;
    while (row >> (right + 1) & 1) right++;
    return right - left + 1;
}

static void fill_tables(void) {
    for (int step = -SIGMOID_STEPS; step <= SIGMOID_STEPS; step++)
        SIGMOID[SIGMOID_STEPS + step] = rint(0x1p30 / (1 + exp(-step / 64.0))) / 0x1p30;
    for (int row = 0; row < 128; row++)
        for (int column = 0; column < 7; column++) {
            if (!(row >> column & 1)) continue;
            ONES[row] |= 1ull << 8 * column;
            RUNS[row] |= run_length(row, column) << 8 * column;
            for (int side = 0; side < 2; side++) {
                int end = column;
                while (end >= 0 && row >> end & 1) end += 2 * side - 1;
                if (end < 0 || end > 6) continue;
                GROWN[row][side] |= run_length(row | 1 << end, column) << 8 * column;
            }
        }
}

void let_go(Py_buffer *buffers) {
    for (int buffer = 0; buffer < BUFFERS; buffer++) PyBuffer_Release(&buffers[buffer]);
}

int hold(PyObject *tensors, Py_buffer *buffers, int first, int stop, int width, int floats) {
    Py_ssize_t narrow = floats ? 4 : 2; /* bytes, where play has 16-bit integers */
    Py_ssize_t bytes[BUFFERS] = {
        [TABLE] = ROWS * width * narrow,
        [BIAS] = PHASES * width * narrow,
        [LINEAR] = PHASES * width * narrow,
        [OFFSET] = PHASES * 4,
        [FIRST_WEIGHTS] = PHASES * FIRST * width * narrow,
        [FIRST_BIAS] = PHASES * FIRST * 4,
        [SECOND_WEIGHTS] = PHASES * FIRST * SECOND * 4,
        [SECOND_BIAS] = PHASES * SECOND * 4,
        [LAST_WEIGHTS] = PHASES * SECOND * 4,
    };
    int fits = is_width(width) && PyTuple_GET_SIZE(tensors) == stop - first;
    for (int buffer = first; fits && buffer < stop; buffer++) {
        PyObject *tensor = PyTuple_GET_ITEM(tensors, buffer - first);
        if (PyObject_GetBuffer(tensor, &buffers[buffer], floats ? PyBUF_WRITABLE : PyBUF_SIMPLE))
            return 0;
        fits = buffers[buffer].len == bytes[buffer];
    }
    if (!fits) PyErr_SetString(PyExc_ValueError, "these tensors are not those of a network");
    return fits;
}

Recent *new_recent(void) {
    void *recent;
    if (posix_memalign(&recent, 64, sizeof(Recent))) return (void *)PyErr_NoMemory();
    return memset(recent, 0, sizeof(Recent));
}

static void release(PyObject *capsule) {
    Network *network = PyCapsule_GetPointer(capsule, NETWORK);
    let_go(network->buffers);
    free(network->recent), free(network);
}

static PyObject *bind(PyObject *module, PyObject *arguments) {
    const char *name;
    int width;
    PyObject *tensors;
    if (!PyArg_ParseTuple(arguments, "siO!", &name, &width, &PyTuple_Type, &tensors)) return NULL;
    const Route *route = route_named(name);
    if (!route) return PyErr_Format(PyExc_ValueError, "this processor has no route %s", name);
    Network *network = calloc(1, sizeof *network);
    if (!network) return PyErr_NoMemory();
    network->width = width, network->route = route;
    network->held = PyTuple_GET_SIZE(tensors) > FIRST_WEIGHTS ? BUFFERS : FIRST_WEIGHTS;
    PyObject *capsule = PyCapsule_New(network, NETWORK, release);
    if (!capsule) return free(network), NULL;
    if (!hold(tensors, network->buffers, TABLE, network->held, width, 0) ||
        !(network->recent = new_recent()))
        Py_CLEAR(capsule);
    return capsule;
}

/* `bound` is a network and a memoryview of boards. */
static PyObject *logits(PyObject *bound, PyObject *argument) {
    Network *network = PyCapsule_GetPointer(PyTuple_GET_ITEM(bound, 0), NETWORK);
    const Py_buffer *boards = PyMemoryView_GET_BUFFER(PyTuple_GET_ITEM(bound, 1));
    Py_ssize_t count = PyLong_AsSsize_t(argument);
    if (count < 0 || count > boards->len / 32)
        return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "not so many boards");
    PyObject *result = PyBytes_FromStringAndSize(NULL, count * sizeof(int32_t));
    if (result) network->route->evaluate(network, boards->buf, count, PyBytes_AS_STRING(result));
    return result;
}
static PyMethodDef LOGITS = {"logits", logits, METH_O, NULL};

static PyObject *evaluator(PyObject *module, PyObject *arguments) {
    PyObject *capsule, *boards;
    if (!PyArg_ParseTuple(arguments, "OO", &capsule, &boards)) return NULL;
    if (!PyCapsule_GetPointer(capsule, NETWORK)) return NULL;
    PyObject *view = PyMemoryView_GetContiguous(boards, PyBUF_READ, 'C');
    PyObject *bound = view ? Py_BuildValue("ON", capsule, view) : NULL;
    PyObject *function = bound ? PyCFunction_New(&LOGITS, bound) : NULL;
    Py_XDECREF(bound);
    return function;
}

static PyObject *has_route(PyObject *module, PyObject *name) {
    const char *text = PyUnicode_AsUTF8(name);
    return text ? PyBool_FromLong(route_named(text) != NULL) : NULL;
}

static PyMethodDef methods[] = {
    {"bind", bind, METH_VARARGS, NULL},
    {"evaluator", evaluator, METH_VARARGS, NULL},
    {"has_route", has_route, METH_O, NULL},
    {NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "kernel", NULL, -1, methods};

PyMODINIT_FUNC PyInit_kernel(void) {
    fill_tables();
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddFunctions(module, TRAINING_METHODS)) Py_CLEAR(module);
    return module;
}
