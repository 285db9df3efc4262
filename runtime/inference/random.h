// A stream of random numbers for each person: SplitMix64 (Steele, Lea and Flood, 2014). GSL's
// generators take too long to seed.
#pragma once

#include <stdint.h>

static inline uint64_t random_bits(uint64_t *stream) {
  uint64_t bits = *stream += UINT64_C(0x9E3779B97F4A7C15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
  return bits ^ bits >> 31;
}

static inline uint64_t random_stream(uint64_t seed, uint64_t person) {
  uint64_t mixed = random_bits(&seed) + person;
  return random_bits(&mixed);
}

// From 0 up to, not including, 1.
static inline double random_uniform(uint64_t *stream) {
  return (double)(int64_t)(random_bits(stream) >> 11) * 0x1p-53;
}
