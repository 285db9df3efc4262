// Arithmetic on arrays, with the widest vector instructions that the processor has.
#pragma once

#include <stddef.h>

// Compiles a static function's loops for AVX2 as well; the loader picks the version to run.
// With -ffp-contract=off both give the same bits.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

// Each works in place. An entry's result does not depend on its place in the array.
void vmath_exp(double *x, size_t count);
void vmath_log(double *x, size_t count);
void vmath_erfc(double *x, size_t count);
