#include "base/vmath.h"

#include <math.h>
#include <string.h>

static void apply_scalar(double (*function)(double), double *x, size_t count) {
  for (size_t i = 0; i < count; i++)
    x[i] = function(x[i]);
}

#ifdef __x86_64__

enum { LANES = 4 };
typedef double Lanes __attribute__((vector_size(LANES * sizeof(double))));

// sleef.h declares these only where the whole file is compiled for AVX2.
AVX2 Lanes Sleef_expd4_u10avx2(Lanes x);
AVX2 Lanes Sleef_logd4_u10avx2(Lanes x);
AVX2 Lanes Sleef_erfcd4_u15avx2(Lanes x);

AVX2 static void apply_avx2(Lanes (*function)(Lanes), double *x, size_t count) {
  for (; count >= LANES; x += LANES, count -= LANES) {
    Lanes lanes;
    memcpy(&lanes, x, sizeof lanes);
    lanes = function(lanes);
    memcpy(x, &lanes, sizeof lanes);
  }
  if (count > 0) {
    Lanes lanes = function((Lanes){x[0], x[count / 2], x[count - 1], x[0]});
    x[0] = lanes[0];
    x[count / 2] = lanes[1];
    x[count - 1] = lanes[2];
  }
}

#define APPLY(scalar, vector, x, count)                                                            \
  (HAS_AVX2 ? apply_avx2(vector, x, count) : apply_scalar(scalar, x, count))
#else
#define APPLY(scalar, vector, x, count) apply_scalar(scalar, x, count)
#endif

void vmath_exp(double *x, size_t count) {
  APPLY(exp, Sleef_expd4_u10avx2, x, count);
}

void vmath_log(double *x, size_t count) {
  APPLY(log, Sleef_logd4_u10avx2, x, count);
}

void vmath_erfc(double *x, size_t count) {
  APPLY(erfc, Sleef_erfcd4_u15avx2, x, count);
}

VECTORIZED static void add_multiple(double *restrict sum, const double *restrict vector,
                                    size_t count, double factor) {
  for (size_t i = 0; i < count; i++)
    sum[i] += factor * vector[i];
}

void vmath_add_multiple(double *restrict sum, const double *restrict vector, size_t count,
                        double factor) {
  add_multiple(sum, vector, count, factor);
}
