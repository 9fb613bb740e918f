/* The vector code, for processors with AVX-512. */
#ifdef __x86_64__
#include <immintrin.h>

#define VECTOR 32
#define WIDE 64
#define TARGET target("avx512bw,avx512vl,avx512vnni")
#define INLINE static inline __attribute__((always_inline, TARGET))
#define EXPORTED static __attribute__((TARGET))
#include "kernel.h"
#include "gradients.h"

const Route AVX512 = {evaluate, backward, find_users, descend};
#endif
