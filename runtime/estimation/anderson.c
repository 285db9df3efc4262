#include "runtime/estimation/anderson.h"

#include "base/definite.h"

#include <glib.h>
#include <math.h>

enum { MOST_STEPS = 16, FEWEST_STEPS = 3, MOST_NUMBERS = 2 << 20 };

// Added to the diagonal of the scaled normal equations, since successive steps are nearly parallel.
static const double RIDGE = 1e-10;

struct Anderson {
  size_t dimension, room, recorded;
  double *steps, *ends; // rings of `room` vectors
  double numbers[];
};

Anderson *anderson_new(size_t dimension) {
  size_t room = CLAMP(MOST_NUMBERS / (dimension + 1), FEWEST_STEPS, MOST_STEPS);
  Anderson *a = g_malloc(sizeof *a + 2 * room * dimension * sizeof(double));
  *a = (Anderson){dimension, room, 0, a->numbers, a->numbers + room * dimension};
  return a;
}

// Where in a ring the record lies that is `age` before the newest.
static size_t place(const Anderson *a, size_t age) {
  return (a->recorded - 1 - age) % a->room * a->dimension;
}

void anderson_record(Anderson *a, const double *from, const double *to) {
  a->recorded++;
  double *step = a->steps + place(a, 0), *end = a->ends + place(a, 0);
  for (size_t i = 0; i < a->dimension; i++) {
    step[i] = to[i] - from[i];
    end[i] = to[i];
  }
}

void anderson_forget(Anderson *a) {
  a->recorded = 0;
}

// The normal equations for the newest step in terms of the differences between successive ones.
static void form_equations(const Anderson *a, const double *weights, size_t count, double *matrix,
                           double *right) {
  const double *steps[MOST_STEPS];
  for (size_t age = 0; age <= count; age++)
    steps[age] = a->steps + place(a, age);
  for (size_t i = 0; i < a->dimension; i++) {
    double differences[MOST_STEPS];
    for (size_t j = 0; j < count; j++) {
      differences[j] = steps[j][i] - steps[j + 1][i];
      right[j] += weights[i] * differences[j] * steps[0][i];
      for (size_t k = 0; k <= j; k++)
        matrix[j * count + k] += weights[i] * differences[j] * differences[k];
    }
  }
}

// Solves the equations, of which the lower triangle is given, in place.
static bool solve(size_t count, double *matrix, double *right) {
  for (size_t j = 0; j < count; j++)
    matrix[j * count + j] += RIDGE * matrix[j * count + j] + 1e-200;
  bool solved = definite_solve(matrix, count, right);
  for (size_t j = 0; j < count; j++)
    solved &= isfinite(right[j]) != 0;
  return solved;
}

// Mixing finds where the steps vanish, which near a saddle is the saddle that they are leaving. The
// way up is then the opposite one.
static void turn_uphill(const Anderson *a, const double *weights, double *guess) {
  const double *step = a->steps + place(a, 0), *end = a->ends + place(a, 0);
  double rise = 0;
  for (size_t i = 0; i < a->dimension; i++)
    rise += weights[i] * step[i] * (guess[i] - end[i] + step[i]);
  for (size_t i = 0; rise < 0 && i < a->dimension; i++)
    guess[i] = 2 * end[i] - guess[i];
}

bool anderson_guess(const Anderson *a, const double *weights, double *guess) {
  if (a->recorded < 2)
    return false;
  size_t count = MIN(a->recorded, a->room) - 1;
  double matrix[MOST_STEPS * MOST_STEPS] = {0}, shares[MOST_STEPS] = {0};
  form_equations(a, weights, count, matrix, shares);
  if (!solve(count, matrix, shares))
    return false;
  memcpy(guess, a->ends + place(a, 0), a->dimension * sizeof *guess);
  for (size_t j = 0; j < count; j++) {
    const double *newer = a->ends + place(a, j), *older = a->ends + place(a, j + 1);
    for (size_t i = 0; i < a->dimension; i++)
      guess[i] -= shares[j] * (newer[i] - older[i]);
  }
  turn_uphill(a, weights, guess);
  return true;
}
