// Arithmetic on arrays, with the widest vector instructions that the processor has.
#pragma once

#include "base/platform.h"

#include <stddef.h>

// Compiles a static function's loops for AVX2 as well; the loader picks the version to run.
// With -ffp-contract=off both give the same bits. No two may have one name, even in different
// files, because clang 14 makes the picker global.
#if defined(__x86_64__) && PLATFORM_PICKS_VERSIONS && !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif

// For x86-64 functions that use AVX2 by hand, and whether they may be called.
#define AVX2 __attribute__((target("avx2,fma")))
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))

// Each works in place. An entry's result does not depend on its place in the array.
void vmath_exp(double *x, size_t count);
void vmath_log(double *x, size_t count);
void vmath_erfc(double *x, size_t count);

// Adds factor * vector to `sum`.
void vmath_add_multiple(double *restrict sum, const double *restrict vector, size_t count,
                        double factor);
