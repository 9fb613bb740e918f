/* NNUE inference. features.py and reference.py define what this must compute, bit for bit.
 *
 * It is written once, in the vector extensions of GCC and Clang, and compiled twice: by
 * kernel_portable.c and by kernel_avx2.c. They first define VECTOR, a vector's size in bytes, and
 * the attributes INLINE and EXPORTED. All sums wrap (-fwrapv).
 */
#include "network.h"

typedef uint8_t Bytes __attribute__((vector_size(VECTOR), aligned(1), may_alias));
typedef uint16_t Words __attribute__((vector_size(VECTOR), aligned(2), may_alias));

typedef uint64_t Rows __attribute__((vector_size(VECTOR)));
enum { VECTORS = CELLS / VECTOR };

#define BYTES(pointer) (*(Bytes *)(pointer))
#define AT(grid, cell) BYTES((grid).cells + (cell))
#define WHERE(comparison) ((Bytes)(comparison)) /* 255 where it holds */

INLINE void measure(Shape *shape, uint64_t filled) {
    uint64_t supports = filled >> 8 | 0x7Full << 48, height = 0, triangle = 0;
    for (int row = 0; row < 7; row++) {
        int mask = filled >> 8 * row & 127;
        const uint64_t *grown = GROWN[mask | (supports >> 8 * row & 127) << 7];
        shape->runs.rows[row] = RUNS[mask];
        shape->left.rows[row] = grown[0], shape->right.rows[row] = grown[1];
        triangle += height; /* 0 + 1 + ... + (height - 1) in the end */
        height += ONES[mask];
    }
    for (int row = 0; row < 7; row++) {
        shape->heights.rows[row] = height;
        shape->places.rows[row] = triangle + (6 - row) * 0x01010101010101;
    }
    shape->filled = filled;
}

/* Neighbours come from shuffles. A load that straddles two recent stores would wait for both, and
 * so for all the work on the board before. */
#define WEST(cells) ((Bytes)((Rows)(cells) << 8))
#define EAST(cells) ((Bytes)((Rows)(cells) >> 8))
#if VECTOR == 32
#define MIDDLE(two) _mm256_permute2x128_si256((__m256i)(two)[0], (__m256i)(two)[1], 0x21)
#define ABOVE(cells) ((Bytes)_mm256_alignr_epi8((__m256i)*(cells), MIDDLE((cells) - 1), 8))
#define BELOW(cells) ((Bytes)_mm256_alignr_epi8(MIDDLE(cells), (__m256i)*(cells), 8))

INLINE Bytes codes_at(const uint64_t *board, int at) {
    const uint64_t each = 0x0101010101010101;
    Bytes rows = (Bytes)(Rows){0, each, 2 * each, 3 * each}, codes = {0};
    Bytes bits = (Bytes)_mm256_set1_epi64x(0x8040201008040201);
    for (int plane = 3; plane >= 0; plane--) {
        __m256i word = _mm256_set1_epi32((board[plane] & ALL_CELLS) >> at);
        codes += codes - WHERE(((Bytes)_mm256_shuffle_epi8(word, (__m256i)rows) & bits) == bits);
    }
    return codes;
}
#else
#define ABOVE(cells) ((Bytes)(Rows){((Rows)(cells)[-1])[1], ((Rows)(cells)[0])[0]})
#define BELOW(cells) ABOVE((cells) + 1)

INLINE Bytes codes_at(const uint64_t *board, int at) {
    Rows codes = {0};
    for (int plane = 0; plane < 4; plane++) {
        uint64_t cells = (board[plane] & ALL_CELLS) >> at;
        codes |= (Rows){ONES[cells & 127], ONES[cells >> 8 & 127]} << plane;
    }
    return (Bytes)codes;
}
#endif

/* All cells at once. The names, and what the numbers mean, are those of features.py. */
INLINE void describe(const uint64_t *board, Shape *shape, Features *features) {
    uint64_t filled = (board[0] | board[1] | board[2] | board[3]) & ALL_CELLS;
    if (filled != shape->filled) measure(shape, filled);
    Bytes codes[1 + VECTORS + 1], ready[1 + VECTORS + 1], completes[VECTORS];
    codes[0] = ready[0] = codes[1 + VECTORS] = ready[1 + VECTORS] = (Bytes){0};
#pragma GCC unroll 4
    for (int part = 0, at = 0; part < VECTORS; part++, at += VECTOR) {
        Bytes code = codes[1 + part] = codes_at(board, at);
        completes[part] = WHERE(AT(shape->left, at) == code) | WHERE(AT(shape->right, at) == code);
        Bytes clears = completes[part] | WHERE(code == AT(shape->heights, at) + 1);
        ready[1 + part] = WHERE(code - 1 < 7) & clears;
    }
    Bytes columns = (Bytes)((Rows){0} + 0x06050403020100 * 9);
#pragma GCC unroll 4
    for (int part = 1, at = 0; part <= VECTORS; part++, at += VECTOR) {
        Bytes code = codes[part], run = AT(shape->runs, at);
        Bytes tall = AT(shape->heights, at), place = AT(shape->places, at);
        Bytes west = WEST(code), east = EAST(code), below = BELOW(codes + part);
        Bytes covers = (west & 8) + (east & 8) + (below & 8) + (ABOVE(codes + part) & 8);
        Bytes grows = WHERE((AT(shape->left, at) | AT(shape->right, at)) > 0);
        Bytes reach = (grows & 7) + (completes[part - 1] & 7);
        Bytes around = (WHERE(covers > 0) & 21) + (WHERE(covers > 8) & 21) + reach;
        Bytes primed = WEST(ready[part]) | EAST(ready[part]);
        primed |= ABOVE(ready + part) | BELOW(ready + part);
        Bytes beneath = below * 4 + (WHERE(AT(shape->runs, at + 8) == code) & 2) + (primed & 1);
        Bytes needs = (WHERE(code > tall) & 21) + (WHERE(code > tall + 1) & 21) +
                      (WHERE(code > run) & 7) + (WHERE(code > run + 1) & 7);
        Bytes swap = WHERE(west > east) & (west ^ east), low = west ^ swap, high = east ^ swap;
        Bytes number = WHERE(code - 1 < 7), disc = WHERE(code > 0);
#define FAMILY(family, present, group, member) \
    BYTES(features->groups[family] + at) = (present) & (group), \
    BYTES(features->members[family] + at) = (present) & (member)
        FAMILY(0, disc, place, columns + code);
        FAMILY(1, number, place * 7 + run - 1, around + code);
        FAMILY(2, number, beneath, needs + code);
        FAMILY(3, number, (high * (high + 1) >> 1) + low, (run - 1) * 7 + code);
        BYTES(features->mirrored + at) = disc & (54 - columns + code);
    }
}

/* The cells in which any of the families from `family` up to `stop` has changed. */
INLINE uint64_t changed(const Features *now, const Features *before, int family, int stop) {
    Grid differs;
    for (int at = 0; at < CELLS; at += VECTOR) {
        Bytes bits = {0};
        for (int each = family; each < stop; each++)
            bits |= (BYTES(now->groups[each] + at) ^ BYTES(before->groups[each] + at)) |
                    (BYTES(now->members[each] + at) ^ BYTES(before->members[each] + at));
        AT(differs, at) = WHERE(bits != 0);
    }
#if VECTOR == 32
    return (uint32_t)_mm256_movemask_epi8((__m256i)AT(differs, 0)) |
           (uint64_t)_mm256_movemask_epi8((__m256i)AT(differs, 32)) << 32;
#else
    uint64_t cells = 0;
    for (int row = 0; row < 7; row++)
        cells |= (differs.rows[row] & 0x01010101010101) * 0x0102040810204080 >> 56 << 8 * row;
    return cells;
#endif
}

static const size_t FIRST_GROUPS[FAMILIES] = {0, 28, 224, 264};
#define ROW(features, family, members, cell) \
    ((FIRST_GROUPS[family] + (features)->groups[family][cell]) * 64 + (features)->members[cell])

/* Rows of the table: pairs of one to add to the sums, and one to take away. */
typedef struct {
    const int16_t *rows[2 * (FAMILIES - 1) * CELLS], **end;
} Exchanges;

/* From one board to the next: for both views, and for the board and its mirror image alone. */
typedef struct {
    Exchanges shared, views[2];
} Changes;

INLINE void note(Exchanges *exchanges, const int16_t *added, const int16_t *removed, size_t width) {
    for (size_t at = 0; at < width; at += 32) __builtin_prefetch(added + at);
    exchanges->end[0] = added, exchanges->end[1] = removed;
    exchanges->end += 2;
}

INLINE void apply(const Exchanges *exchanges, size_t start, int parts, Words *tile) {
    for (const int16_t *const *pair = exchanges->rows; pair < exchanges->end; pair += 2) {
        const Words *added = (const Words *)(pair[0] + start);
        const Words *removed = (const Words *)(pair[1] + start);
        for (int part = 0; part < parts; part++) tile[part] += added[part] - removed[part];
    }
}

/* Find the features in which a board differs from the last, and start to fetch their rows. */
INLINE void find_changes(Network *network, const uint64_t *board, size_t width, Changes *changes) {
    const int16_t *table = network->buffers[TABLE].buf;
    Features *before = &network->features[network->last];
    Features *now = &network->features[network->last ^= 1];
    describe(board, &network->shape, now);

    Exchanges *shared = &changes->shared, *views = changes->views;
    shared->end = shared->rows, views[0].end = views[0].rows, views[1].end = views[1].rows;
#define ROWS_OF(family, members) \
    table + ROW(now, family, members, cell) * width, \
    table + ROW(before, family, members, cell) * width, width
    for (uint64_t cells = changed(now, before, 1, FAMILIES); cells; cells &= cells - 1) {
        int cell = __builtin_ctzll(cells);
        for (int family = 1; family < FAMILIES; family++)
            note(shared, ROWS_OF(family, members[family]));
    }
    for (uint64_t cells = changed(now, before, 0, 1); cells; cells &= cells - 1) {
        int cell = __builtin_ctzll(cells);
        note(&views[0], ROWS_OF(0, members[0]));
        note(&views[1], ROWS_OF(0, mirrored));
    }
}

/* A tile of the sums at a time, of as many vectors as stay in registers. */
INLINE void update(Network *network, const Changes *changes, size_t width, int parts) {
    for (size_t start = 0; start < width; start += parts * VECTOR / 2) {
        Words both[8] = {0}, tile[8];
        apply(&changes->shared, start, parts, both);
        for (int view = 0; view < 2; view++) {
            Words *sums = (Words *)(network->sums[view] + start);
            for (int part = 0; part < parts; part++) tile[part] = sums[part] + both[part];
            apply(&changes->views[view], start, parts, tile);
            for (int part = 0; part < parts; part++) sums[part] = tile[part];
        }
    }
}

INLINE int16_t clipped16(int16_t x) { return x = x < 0 ? 0 : x, x > TOP ? TOP : x; }
INLINE int32_t clipped32(int32_t x) { return x = x < 0 ? 0 : x, x > TOP ? TOP : x; }

/* One phase's part of a buffer, which has `size` numbers for each. */
#define OF_PHASE(type, buffer, size) ((const type *)network->buffers[buffer].buf + phase * (size))

INLINE int32_t deep_part(const Network *network, int phase, int width, const int16_t *inputs) {
    const int16_t *weights = OF_PHASE(int16_t, FIRST_WEIGHTS, FIRST * width);
    int32_t first[FIRST] = {0}, second[SECOND], total = 0;
    for (int at = 0; at < width; at++)
#pragma GCC unroll 8
        for (int neuron = 0; neuron < FIRST; neuron++)
            first[neuron] += inputs[at] * weights[neuron * width + at];
    memcpy(second, OF_PHASE(int32_t, SECOND_BIAS, SECOND), sizeof second);
#pragma GCC unroll 1
    for (int neuron = 0; neuron < FIRST; neuron++) {
        int32_t bias = OF_PHASE(int32_t, FIRST_BIAS, FIRST)[neuron];
        int32_t output = clipped32((first[neuron] + bias) >> WEIGHT_BITS);
        const int32_t *onward = OF_PHASE(int32_t, SECOND_WEIGHTS, FIRST * SECOND) + neuron * SECOND;
        for (int at = 0; at < SECOND; at++) second[at] += output * onward[at];
    }
    for (int at = 0; at < SECOND; at++)
        total += clipped32(second[at] >> WEIGHT_BITS) * OF_PHASE(int32_t, LAST_WEIGHTS, SECOND)[at];
    return total;
}

INLINE int32_t logit(const Network *network, int phase, int width) {
    const int16_t *bias = OF_PHASE(int16_t, BIAS, width);
    const int16_t *linear = OF_PHASE(int16_t, LINEAR, width);
    int16_t inputs[MOST_WIDTH];
    int32_t total = *OF_PHASE(int32_t, OFFSET, 1);
    for (int at = 0; at < width; at++) {
        int16_t own = network->sums[0][at] + bias[at], image = network->sums[1][at] + bias[at];
        inputs[at] = clipped16(own) + clipped16(image);
        total += inputs[at] * linear[at];
    }
    return network->held == BUFFERS ? total + deep_part(network, phase, width, inputs) : total;
}

/* Bring the sums from the last board to this one. */
INLINE void advance(Network *network, const uint64_t *board, int width) {
    Changes changes;
    find_changes(network, board, width, &changes);
    if (width % 128) update(network, &changes, width, 4);
    else update(network, &changes, width, 8);
}

/* The usual widths get code of their own, with constants for their strides and loops. */
#define AT_WIDTH(width, function, ...) \
    ((width) == 64    ? function(__VA_ARGS__, 64) \
     : (width) == 128 ? function(__VA_ARGS__, 128) \
     : (width) == 256 ? function(__VA_ARGS__, 256) \
                      : function(__VA_ARGS__, (width) / 64 * 64))

INLINE void evaluate_at(Network *network, const uint64_t *board, size_t count, char *logits,
                        int width) {
    for (; count--; board += 4, logits += sizeof(int32_t)) {
        advance(network, board, width);
        int32_t value = logit(network, phase_of(board), width);
        memcpy(logits, &value, sizeof value);
    }
}

EXPORTED void evaluate(Network *network, const uint64_t *boards, size_t count, void *logits) {
    AT_WIDTH(network->width, evaluate_at, network, boards, count, logits);
}
