/* NNUE inference. features.py and reference.py define what this must compute, bit for bit.
 *
 * It is written once, in the vector extensions of GCC and Clang, and compiled for each route by a
 * file kernel_ROUTE.c. That first defines the attributes INLINE and EXPORTED, and two sizes of
 * vector in bytes: VECTOR for cells, and WIDE for neurons. All sums wrap (-fwrapv).
 */
#include "network.h"

typedef uint8_t Bytes __attribute__((vector_size(VECTOR), aligned(1), may_alias));
typedef uint16_t Words __attribute__((vector_size(WIDE), aligned(2), may_alias));

typedef uint64_t Rows __attribute__((vector_size(VECTOR)));
enum { VECTORS = CELLS / VECTOR };

#define BYTES(pointer) (*(Bytes *)(pointer))
#define AT(grid, cell) BYTES((grid).cells + (cell))
#define WHERE(comparison) ((Bytes)(comparison)) /* 255 where it holds */

INLINE void measure(Shape *shape, uint64_t filled) {
    /* The runs at whose left end a disc could land, found by a carry; and at whose right end. */
    uint64_t lands = (filled >> 8 | 0x7Full << 48) & ~filled, pairs = filled & filled >> 1;
    uint64_t left = filled & ~(filled + (lands << 1 & filled)), right = lands >> 1 & filled;
    right |= right >> 1 & filled, right |= right >> 2 & pairs, right |= right >> 2 & pairs;
    uint64_t height = 0, triangle = 0;
    for (int row = 0; row < 7; row++) {
        int mask = filled >> 8 * row & 127;
        shape->runs.rows[row] = RUNS[mask];
        shape->left.rows[row] = GROWN[mask][0] & ONES[left >> 8 * row & 127] * 255;
        shape->right.rows[row] = GROWN[mask][1] & ONES[right >> 8 * row & 127] * 255;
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
#define BYTE_SUMS(rows) ((Rows)_mm256_sad_epu8((__m256i)(rows), _mm256_setzero_si256()))
#define PLACES ((Rows){0, 1, 2, 3})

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
#define BYTE_SUMS(rows) ((rows) * 0x0101010101010101 >> 56)
#define PLACES ((Rows){0, 1})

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

/* RECENT times the fewest cells in which a recent board differs from this one, plus its place. */
INLINE int nearest(const Recent *recent, const uint64_t *board) {
    enum { AT_ONCE = VECTOR / 8 };
    typedef int32_t Ranks __attribute__((vector_size(VECTOR)));
    Ranks best = (Ranks)((Rows){0} + INT32_MAX);
    for (int place = 0; place < RECENT; place += AT_ONCE) {
        Rows cells = {0};
        for (int plane = 0; plane < 4; plane++)
            cells |= (Rows)BYTES(recent->planes[plane] + place) ^
                     (uint64_t)(board[plane] & ALL_CELLS);
        cells -= cells >> 1 & 0x5555555555555555;
        cells = (cells & 0x3333333333333333) + (cells >> 2 & 0x3333333333333333);
        cells = (cells + (cells >> 4)) & 0x0F0F0F0F0F0F0F0F;
        Ranks ranks = (Ranks)(BYTE_SUMS(cells) * RECENT + PLACES + place), better = ranks < best;
        best = (ranks & better) | (best & ~better);
    }
    int rank = best[0];
    for (int lane = 2; lane < 2 * AT_ONCE; lane += 2) rank = best[lane] < rank ? best[lane] : rank;
    return rank;
}

/* Pairs of rows, as offsets into the table: one to add to the sums, and one to take away. */
typedef struct {
    uint32_t rows[FAMILIES * CELLS][2];
    size_t count;
} Exchanges;

/* From the board at one place of the ring to that at another: for both views, and for the board
 * and its mirror image alone. */
typedef struct {
    int from, to;
    Exchanges shared, views[2];
} Changes;

INLINE void note(uint32_t *pair, size_t added, size_t removed, size_t width) {
    pair[0] = added * width, pair[1] = removed * width;
}

INLINE void apply(const int16_t *table, const Exchanges *exchanges, int parts, Words *tile) {
    for (size_t at = 0; at < exchanges->count; at++) {
        const Words *added = (const Words *)(table + exchanges->rows[at][0]);
        const Words *removed = (const Words *)(table + exchanges->rows[at][1]);
        for (int part = 0; part < parts; part++) tile[part] += added[part] - removed[part];
    }
}

INLINE void find_changes(const Features *now, const Features *before, size_t width,
                         Changes *changes) {
    Exchanges *shared = &changes->shared, *views = changes->views;
    size_t count = 0;
#define ROWS_OF(family, members) \
    ROW(now, family, members, cell), ROW(before, family, members, cell), width
    for (uint64_t cells = changed(now, before, 1, FAMILIES); cells; cells &= cells - 1)
        for (int family = 1, cell = __builtin_ctzll(cells); family < FAMILIES; family++) {
            note(shared->rows[count], ROWS_OF(family, members[family]));
            count += shared->rows[count][0] != shared->rows[count][1]; /* without a branch */
        }
    shared->count = count, count = 0;
    for (uint64_t cells = changed(now, before, 0, 1); cells; cells &= cells - 1, count++) {
        int cell = __builtin_ctzll(cells);
        note(views[0].rows[count], ROWS_OF(0, members[0]));
        note(views[1].rows[count], ROWS_OF(0, mirrored));
    }
    views[0].count = views[1].count = count;
}

/* A tile of the sums at a time, of as many vectors as stay in registers, and of at `most`
 * so many numbers. */
INLINE void update(const int16_t *table, const Changes *changes, const int16_t *before,
                   int16_t *now, size_t width, int most) {
    int parts = most * 2 / WIDE < 8 ? most * 2 / WIDE : 8;
    for (size_t start = 0; start < width; start += parts * WIDE / 2) {
        Words both[8] = {0}, tile[8];
        apply(table + start, &changes->shared, parts, both);
        for (size_t view = 0, at = start; view < 2; view++, at += width) {
            for (int part = 0; part < parts; part++)
                tile[part] = ((const Words *)(before + at))[part] + both[part];
            apply(table + start, &changes->views[view], parts, tile);
            for (int part = 0; part < parts; part++) ((Words *)(now + at))[part] = tile[part];
        }
    }
}

INLINE void fetch(const int16_t *table, const Exchanges *exchanges, size_t width) {
    for (size_t at = 0; at < exchanges->count; at++)
        for (size_t line = 0; line < width; line += 32)
            __builtin_prefetch(table + exchanges->rows[at][0] + line);
}

/* Give a board a place in the ring, and start to fetch the rows that its sums will need. One that
 * is there already, in the same phase, stays where it is. */
INLINE void admit(const Network *network, const uint64_t *board, Changes *changes, int width) {
    Recent *recent = network->recent;
    int rank = nearest(recent, board), like = changes->from = changes->to = rank % RECENT;
    changes->shared.count = changes->views[0].count = changes->views[1].count = 0;
    if (rank < RECENT && recent->rises[like] == board[0] >> 56) return;
    int place = recent->last = (recent->last + 1) % RECENT; /* the oldest, unless it is needed */
    if (place == like) place = recent->last = (place + 1) % RECENT;
    changes->to = place, recent->rises[place] = board[0] >> 56;
    for (int plane = 0; plane < 4; plane++) recent->planes[plane][place] = board[plane] & ALL_CELLS;
    describe(board, &recent->shape, &recent->features[place]);
    find_changes(&recent->features[place], &recent->features[like], width, changes);
    const int16_t *table = network->buffers[TABLE].buf;
    fetch(table, &changes->shared, width);
    for (int view = 0; view < 2; view++) fetch(table, &changes->views[view], width);
}

/* The sums of boards must be asked for in the order of their admission. */
INLINE const int16_t *sums_after(const Network *network, const Changes *changes, int width) {
    const int16_t *table = network->buffers[TABLE].buf;
    const int16_t *before = network->recent->sums + changes->from * 2 * width;
    int16_t *now = network->recent->sums + changes->to * 2 * width;
    if (now == before) return now;
    if (width % 128) update(table, changes, before, now, width, 64);
    else if (width % 256) update(table, changes, before, now, width, 128);
    else update(table, changes, before, now, width, 256);
    return now;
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

INLINE int32_t logit(const Network *network, const int16_t *sums, int phase, int width) {
    const int16_t *bias = OF_PHASE(int16_t, BIAS, width);
    const int16_t *linear = OF_PHASE(int16_t, LINEAR, width);
    int16_t inputs[MOST_WIDTH];
    int32_t total = *OF_PHASE(int32_t, OFFSET, 1);
    for (int at = 0; at < width; at++) {
        int16_t own = sums[at] + bias[at], image = sums[width + at] + bias[at];
        inputs[at] = clipped16(own) + clipped16(image);
        total += inputs[at] * linear[at];
    }
    return network->held == BUFFERS ? total + deep_part(network, phase, width, inputs) : total;
}

/* The usual widths get code of their own, with constants for their strides and loops. */
#define AT_WIDTH(width, function, ...) \
    ((width) == 64    ? function(__VA_ARGS__, 64) \
     : (width) == 128 ? function(__VA_ARGS__, 128) \
     : (width) == 256 ? function(__VA_ARGS__, 256) \
                      : function(__VA_ARGS__, (width) / 64 * 64))

/* Each board's rows are fetched while the one before is summed. */
INLINE void evaluate_at(Network *network, const uint64_t *boards, size_t count, char *logits,
                        int width) {
    Changes pending[2];
    for (size_t ahead = 0; ahead <= count; ahead++) {
        if (ahead < count) admit(network, boards + 4 * ahead, &pending[ahead % 2], width);
        if (!ahead) continue;
        size_t at = ahead - 1;
        const Changes *changes = &pending[at % 2];
        int32_t *value = &network->recent->logits[changes->to];
        if (changes->to != changes->from)
            *value = logit(network, sums_after(network, changes, width), phase_of(boards + 4 * at),
                           width);
        memcpy(logits + at * sizeof *value, value, sizeof *value);
    }
}

EXPORTED void evaluate(Network *network, const uint64_t *boards, size_t count, void *logits) {
    AT_WIDTH(network->width, evaluate_at, network, boards, count, logits);
}
