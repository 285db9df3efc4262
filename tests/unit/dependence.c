#include "runtime/estimation/dependence.h"

#include "tests/unit/unit.h"

#include <math.h>

enum { COLUMNS = 12, ROWS = 10, WIDTH = 3 };

// By Gram and Schmidt, from the highest in rank down.
static void find_densely(double matrix[COLUMNS][ROWS], const int *rank, bool *dependent) {
  for (int turn = COLUMNS - 1; turn >= 0; turn--) {
    int k = 0;
    while (rank[k] != turn)
      k++;
    double squares = 0;
    for (int row = 0; row < ROWS; row++)
      squares += matrix[k][row] * matrix[k][row];
    dependent[k] = squares < 1e-12;
    for (int other = 0; other < COLUMNS && !dependent[k]; other++) {
      double product = 0;
      for (int row = 0; row < ROWS; row++)
        product += matrix[k][row] * matrix[other][row];
      for (int row = 0; rank[other] < turn && row < ROWS; row++)
        matrix[other][row] -= product / squares * matrix[k][row];
    }
  }
}

TEST(the_lowest_in_rank_are_left_out_of_random_sparse_matrices) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int trial = 0; trial < 500; trial++) {
    double matrix[COLUMNS][ROWS] = {0}, grams[ROWS][WIDTH * WIDTH];
    int columns[ROWS][WIDTH], rank[COLUMNS] = {0}, partners[COLUMNS];
    GramBlock blocks[ROWS];
    for (int row = 0; row < ROWS; row++) {
      for (int k = 0; k < WIDTH; k++) {
        columns[row][k] = k + WIDTH * g_rand_int_range(random, 0, COLUMNS / WIDTH);
        matrix[columns[row][k]][row] = g_rand_int_range(random, -1, 2);
      }
      for (int i = 0; i < WIDTH * WIDTH; i++)
        grams[row][i] = matrix[columns[row][i / WIDTH]][row] * matrix[columns[row][i % WIDTH]][row];
      blocks[row] = (GramBlock){WIDTH, columns[row], grams[row]};
    }
    for (int k = 0; k < COLUMNS; k++) {
      int other = g_rand_int_range(random, 0, k + 1);
      rank[k] = rank[other];
      rank[other] = k;
    }
    bool dependent[COLUMNS];
    dependence_find(blocks, ROWS, COLUMNS, rank, partners);
    find_densely(matrix, rank, dependent);
    for (int k = 0; k < COLUMNS; k++) {
      CU_ASSERT_EQUAL(partners[k] != INDEPENDENT, dependent[k]);
      CU_ASSERT(partners[k] == INDEPENDENT || rank[partners[k]] >= rank[k]);
    }
  }
}
