/* The gradients of a batch, and the table's step. It follows kernel.h, in each route.
 * `ReferenceGradients` in gradients.py defines what it must compute, up to rounding.
 *
 * Every sum has a fixed order, whatever the size of a vector, so all routes give the same bits.
 */
typedef float Floats __attribute__((vector_size(VECTOR), aligned(4), may_alias));
enum { LANES = VECTOR / sizeof(float), STRANDS = 32 };
#define CEILING ((float)TOP / ACTIVE_ONE)

INLINE float clipped(float x, float low, float high) {
    return x = x < low ? low : x, x > high ? high : x;
}

/* As STRANDS running sums, which are then folded in halves. */
INLINE float dot(const float *a, const float *b, int length) {
    enum { PARTS = STRANDS / LANES };
    Floats sums[PARTS] = {0};
    for (int at = 0; at < length; at += STRANDS)
        for (int part = 0; part < PARTS; part++)
            sums[part] += ((const Floats *)(a + at))[part] * ((const Floats *)(b + at))[part];
    for (int half = PARTS / 2; half; half /= 2)
        for (int part = 0; part < half; part++) sums[part] += sums[part + half];
    Floats all = sums[0];
#if VECTOR == 32
    return ((all[0] + all[4]) + (all[2] + all[6])) + ((all[1] + all[5]) + (all[3] + all[7]));
#else
    return (all[0] + all[2]) + (all[1] + all[3]);
#endif
}

INLINE void add_scaled(float *restrict sums, float scale, const float *restrict terms, int length) {
    for (int at = 0; at < length; at++) sums[at] += scale * terms[at];
}

/* One phase's part of a head's tensor, and of its gradient. */
#define WEIGHTS(buffer, size) ((const float *)pass->weights[buffer].buf + phase * (size))
#define GRADIENT(buffer, size) ((float *)pass->gradients[buffer].buf + phase * (size))

typedef struct {
    const int16_t *sums;
    float inputs[MOST_WIDTH], first[FIRST], second[SECOND];
} Activations;

INLINE float deep_forward(const Pass *pass, int phase, Activations *seen, int width) {
    memcpy(seen->second, WEIGHTS(SECOND_BIAS, SECOND), sizeof seen->second);
    for (int neuron = 0; neuron < FIRST; neuron++) {
        const float *weights = WEIGHTS(FIRST_WEIGHTS, FIRST * width) + neuron * width;
        float sum = dot(seen->inputs, weights, width) + WEIGHTS(FIRST_BIAS, FIRST)[neuron];
        seen->first[neuron] = clipped(sum, 0, CEILING);
        const float *onward = WEIGHTS(SECOND_WEIGHTS, FIRST * SECOND) + neuron * SECOND;
        add_scaled(seen->second, seen->first[neuron], onward, SECOND);
    }
    for (int at = 0; at < SECOND; at++) seen->second[at] = clipped(seen->second[at], 0, CEILING);
    return dot(seen->second, WEIGHTS(LAST_WEIGHTS, SECOND), SECOND);
}

INLINE int is_sloped(float activation) { return (activation > 0) & (activation < CEILING); }

INLINE void deep_backward(const Pass *pass, int phase, const Activations *seen, float error,
                          float *at_inputs, int width) {
    float at_second[SECOND];
    for (int at = 0; at < SECOND; at++)
        at_second[at] = error * WEIGHTS(LAST_WEIGHTS, SECOND)[at] * is_sloped(seen->second[at]);
    add_scaled(GRADIENT(LAST_WEIGHTS, SECOND), error, seen->second, SECOND);
    add_scaled(GRADIENT(SECOND_BIAS, SECOND), 1, at_second, SECOND);
    for (int neuron = 0; neuron < FIRST; neuron++) {
        int onward = neuron * SECOND, inward = neuron * width;
        float output = seen->first[neuron];
        add_scaled(GRADIENT(SECOND_WEIGHTS, FIRST * SECOND) + onward, output, at_second, SECOND);
        if (!is_sloped(output)) continue;
        float slope = dot(at_second, WEIGHTS(SECOND_WEIGHTS, FIRST * SECOND) + onward, SECOND);
        GRADIENT(FIRST_BIAS, FIRST)[neuron] += slope;
        add_scaled(GRADIENT(FIRST_WEIGHTS, FIRST * width) + inward, slope, seen->inputs, width);
        add_scaled(at_inputs, slope, WEIGHTS(FIRST_WEIGHTS, FIRST * width) + inward, width);
    }
}

/* The logit in floats, but from the sums of play, so that learning allows for their rounding. */
INLINE float forward(const Network *network, const Pass *pass, int phase, Activations *seen,
                     int width) {
    const int16_t *sums = seen->sums, *bias = OF_PHASE(int16_t, BIAS, width);
    for (int at = 0; at < width; at++) {
        int16_t own = sums[at] + bias[at], image = sums[width + at] + bias[at];
        seen->inputs[at] = (clipped16(own) + clipped16(image)) * (1.0f / ACTIVE_ONE);
    }
    float logit = dot(seen->inputs, WEIGHTS(LINEAR, width), width) + *WEIGHTS(OFFSET, 1);
    return network->held == BUFFERS ? logit + deep_forward(pass, phase, seen, width) : logit;
}

/* The table's step waits on memory, so the gradients of the sums are kept as bfloat16: the upper
 * halves of their floats. A word has a number from each half of the width. */
typedef float Wide __attribute__((vector_size(WIDE), aligned(4), may_alias));
typedef uint32_t Pairs __attribute__((vector_size(WIDE), aligned(4), may_alias));
#define LOWER(pairs) ((Wide)((pairs) << 16))
#define UPPER(pairs) ((Wide)((pairs) & 0xFFFF0000))

INLINE void halve(const float *numbers, uint32_t *halves, int width) {
    const Pairs *lower = (const Pairs *)numbers, *upper = (const Pairs *)(numbers + width / 2);
    for (int at = 0; at < width * 2 / WIDE; at++)
        ((Pairs *)halves)[at] = (lower[at] + 0x8000) >> 16 | ((upper[at] + 0x8000) & 0xFFFF0000);
}

/* Add an error's share to the heads' gradients, and write that of the sums for each view. */
INLINE void spread(const Network *network, const Pass *pass, int phase, const Activations *seen,
                   float error, uint32_t *halves, int width) {
    float at_inputs[MOST_WIDTH], at_sums[VIEWS * MOST_WIDTH];
    for (int at = 0; at < width; at++) at_inputs[at] = error * WEIGHTS(LINEAR, width)[at];
    add_scaled(GRADIENT(LINEAR, width), error, seen->inputs, width);
    *GRADIENT(OFFSET, 1) += error;
    if (network->held == BUFFERS) deep_backward(pass, phase, seen, error, at_inputs, width);

    const int16_t *sums = seen->sums, *bias = OF_PHASE(int16_t, BIAS, width);
    for (int at = 0; at < width; at++) {
        uint16_t own = sums[at] + bias[at], image = sums[width + at] + bias[at];
        float slope = at_inputs[at], at_own = own < TOP ? slope : 0;
        float at_image = image < TOP ? slope : 0;
        at_sums[OWN * width + at] = at_own, at_sums[IMAGE * width + at] = at_image;
        at_sums[BOTH * width + at] = at_own + at_image;
    }
    add_scaled(GRADIENT(BIAS, width), 1, at_sums + BOTH * width, width);
    for (int view = 0; view < VIEWS; view++)
        halve(at_sums + view * width, halves + view * width / 2, width);
}

/* From the last example to the first, because in TD(λ) an error gains λ of the next one. */
INLINE void backward_at(Network *network, const Pass *pass, Batch *batch, int width) {
    float error = 0;
    for (size_t place = pass->stop; place-- > (size_t)pass->start;) {
        const Example *example = &pass->examples[place];
        int phase = phase_of(example->board);
        Changes changes;
        Activations seen;
        admit(network, example->board, &changes, width);
        seen.sums = sums_after(network, &changes, width);

        float logit = clipped(forward(network, pass, phase, &seen, width), -16, 16);
        float miss = example->target * pass->scale - (float)sigmoid(logit * 0x1p20f);
        error = example->goes_on ? miss + pass->lambda * error : miss;
        uint32_t *at_sums = batch->at_sums + place * VIEWS * width / 2;
        spread(network, pass, phase, &seen, error, at_sums, width);
    }
}

EXPORTED void backward(Network *network, const Pass *pass, Batch *batch) {
    AT_WIDTH(network->width, backward_at, network, pass, batch);
}

INLINE Use *list_uses(const uint64_t *board, int example, Shape *shape, Use *use) {
    Features features;
    describe(board, shape, &features);
#define USE(family, members, view) \
    (Use){ROW(&features, family, members, __builtin_ctzll(cells)), example * VIEWS + view}
    for (uint64_t cells = shape->filled; cells; cells &= cells - 1)
        *use++ = USE(0, members[0], OWN), *use++ = USE(0, mirrored, IMAGE);
    for (uint64_t cells = shape->filled & ~board[3]; cells; cells &= cells - 1)
        for (int family = 1; family < FAMILIES; family++)
            *use++ = USE(family, members[family], BOTH);
    return use;
}

/* A counting sort, filled from the end, which leaves each row's users in rising order. */
EXPORTED void find_users(Batch *batch, const Example *examples, int count) {
    Shape shape = {0};
    Use *end = batch->uses;
    for (int place = 0; place < count; place++)
        end = list_uses(examples[place].board, place, &shape, end);
    int32_t *starts = memset(batch->starts, 0, sizeof batch->starts);
    for (const Use *use = batch->uses; use < end; use++) starts[use->row]++;
    for (int row = 0; row < ROWS; row++) starts[row + 1] += starts[row];
    for (; end > batch->uses; end--) batch->users[--starts[end[-1].row]] = end[-1].user;
}

/* A row's gradient is the sum of its users'. Four at a time, which saves loads and stores. */
INLINE void gather(const Batch *batch, int row, float *gradient, int width) {
    const uint16_t *user = batch->users + batch->starts[row];
    const uint16_t *end = batch->users + batch->starts[row + 1];
    Wide *lower = (Wide *)gradient, *upper = (Wide *)(gradient + width / 2);
#define USER(number) ((const Pairs *)(batch->at_sums + (size_t)user[number] * width / 2))
    memset(gradient, 0, width * sizeof(float));
    for (; end - user >= 4; user += 4) {
        const Pairs *first = USER(0), *second = USER(1), *third = USER(2), *fourth = USER(3);
        for (int at = 0; at < width * 2 / WIDE; at++) {
            Pairs a = first[at], b = second[at], c = third[at], d = fourth[at];
            lower[at] += (LOWER(a) + LOWER(b)) + (LOWER(c) + LOWER(d));
            upper[at] += (UPPER(a) + UPPER(b)) + (UPPER(c) + UPPER(d));
        }
    }
    for (; user < end; user++) {
        const Pairs *only = USER(0);
        for (int at = 0; at < width * 2 / WIDE; at++)
            lower[at] += LOWER(only[at]), upper[at] += UPPER(only[at]);
    }
}

/* To the nearest, and ties to even: the sum has no room for a fraction. */
INLINE int16_t rounded(float x) { return (int32_t)(x + 0x1.8p23f - 0x1.8p23f); }

INLINE void descend_at(const Batch *batch, const Step *step, int width) {
    for (int row = step->start; row < step->stop; row++) {
        if (batch->starts[row] == batch->starts[row + 1]) continue;
        float gradient[MOST_WIDTH], *restrict weights = step->table + (size_t)row * width;
        int16_t *restrict integers = step->integers + (size_t)row * width;
        for (int at = 0; at < width; at += 16) __builtin_prefetch(weights + at, 1);
        gather(batch, row, gradient, width);
        step->squares[row] += step->gain * dot(gradient, gradient, width);
        float scale = step->rate / sqrtf(step->squares[row] + step->floor), limit = step->limit;
        for (int at = 0; at < width; at++) {
            weights[at] = clipped(weights[at] + scale * gradient[at], -limit, limit);
            integers[at] = rounded(weights[at] * ACTIVE_ONE);
        }
    }
}

EXPORTED void descend(const Batch *batch, const Step *step) {
    AT_WIDTH(batch->width, descend_at, batch, step);
}
