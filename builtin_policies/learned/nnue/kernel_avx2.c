/* The vector code, for processors with AVX2. */
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR 32
#define WIDE 32
#define INLINE static inline __attribute__((always_inline, target("avx2")))
#define EXPORTED static __attribute__((target("avx2")))
#include "kernel.h"
#include "gradients.h"

const Route AVX2 = {evaluate, backward, find_users, descend};
#endif
