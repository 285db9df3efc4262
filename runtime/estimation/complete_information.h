// What the standard errors need to know of the tables, at the estimator's last point.
#pragma once

#include "runtime/estimation/estimator.h"

enum { NOT_A_COLUMN = -1, REST_OF_ROW = -2 };

typedef struct {
  size_t count;
  int *of_parameter;
  int *of_cell; // of written tables, by coordinate
} InformationColumns;

// Of the fit's estimates.
InformationColumns information_columns(const Estimator *e, Arena *arena);

// By node index.
CellScores *cell_scores_new(const Estimator *e, const InformationColumns *columns, Arena *arena);

// Fills a matrix with the sum over people of the outer products of their scores. It is singular
// along just those changes that leave everyone's likelihood as it is, whether or not this is a
// maximum.
void score_products(const Estimator *e, const CellScores *by_node, size_t n, double *matrix);

// Those in one place add up.
typedef struct {
  int row, column;
  double value;
} InformationEntry;

// Appends minus the Hessian of the expected log-likelihood to one list, and that of the prior to
// the other.
void complete_information(Estimator *e, const InformationColumns *columns, GArray *of_cases,
                          GArray *of_prior);
