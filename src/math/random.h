/* Seeded random variates with explicit state, so that threads share nothing and runs repeat. */
#ifndef BD_MATH_RANDOM_H
#define BD_MATH_RANDOM_H

#include <stdint.h>

/* SplitMix64 (Steele, Lea and Flood 2014). Any state is a good seed: (bd_random){42}. */
typedef struct {
    uint64_t state;
} bd_random;

static inline uint64_t bd_random_bits(bd_random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Strictly between 0 and 1. */
static inline double bd_random_uniform(bd_random *random) {
    return ((double)(int64_t)(bd_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

double bd_random_normal(bd_random *random);

/* With scale 1. */
double bd_random_gamma(bd_random *random, double shape);

#endif
