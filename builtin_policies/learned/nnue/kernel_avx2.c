/* kernel.h for processors with AVX2. */
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR 32
#define INLINE static inline __attribute__((always_inline, target("avx2")))
#include "kernel.h"

__attribute__((target("avx2")))
void avx2_evaluate(Network *network, size_t count, char *out, int traced) {
    evaluate(network, count, out, traced);
}
#endif
