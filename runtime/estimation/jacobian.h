// The exact derivatives of a part's single cells and Zs by its parameters, a row at a time.
#pragma once

#include "runtime/estimation/part.h"

typedef struct {
  const Part *part;
  double *z, *p; // of the row: by step, and by state
  double *by_z;  // after jacobian_of_cell: the derivative by each step's Z

  // The rest is private.
  double *plain_p, *z_slopes, *by_number, *slopes;
} Jacobian;

// g_free frees it.
Jacobian *jacobian_new(const Part *part);

// The row is one of the variant's.
void jacobian_at_row(Jacobian *jacobian, size_t row);

// Each result has an entry for each of the part's parameters, and lasts until the next call. That
// of a cell is of the logarithm of its probability, and is 0 where the probability is.
double *jacobian_of_cell(Jacobian *jacobian, int state);
double *jacobian_of_z(Jacobian *jacobian, int step);
double *jacobian_of_scale(Jacobian *jacobian);

// Adds weight * vector * vector' to the lower triangle of an n by n matrix.
void add_outer_product(double *matrix, size_t n, const double *vector, double weight);

// Copies the lower triangle to the upper.
void mirror_lower_triangle(double *matrix, size_t n);
