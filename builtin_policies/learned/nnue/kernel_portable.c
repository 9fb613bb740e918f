/* The vector code, for every processor. */
#define VECTOR 16
#define WIDE 16
#define INLINE static inline __attribute__((always_inline))
#define EXPORTED static
#include "kernel.h"
#include "gradients.h"

const Route PORTABLE = {evaluate, backward, find_users, descend};
