#include "runtime/estimation/jacobian.h"

#include "base/vmath.h"
#include "runtime/tables/links.h"
#include "runtime/tables/table.h"

Jacobian *jacobian_new(const Part *part) {
  size_t states = (size_t)part->node->n_states, numbers = (size_t)node_number_count(part->node);
  Jacobian *j =
      g_malloc(sizeof *j + (4 * states + 2 * numbers + (size_t)part->count) * sizeof(double));
  double *by_state = (double *)(j + 1), *by_number = by_state + 4 * states;
  *j = (Jacobian){part,
                  by_state,
                  by_state + states,
                  by_state + 2 * states,
                  by_state + 3 * states,
                  by_number,
                  by_number + numbers,
                  by_number + 2 * numbers};
  return j;
}

static double *clear_numbers(const Jacobian *j, double *by_number) {
  return memset(by_number, 0, (size_t)node_number_count(j->part->node) * sizeof *by_number);
}

// Each alpha and beta is of one step, so one array holds the derivatives of all steps' Zs.
void jacobian_at_row(Jacobian *j, size_t row) {
  const Node *node = part_variant(j->part);
  const Rows *rows = FRAME_ROWS(node, row, 1);
  table_z(rows, j->z, 1);
  node->link->apply(node, 1, memcpy(j->plain_p, j->z, (size_t)node->n_steps * sizeof *j->z), 1);
  link_guess_and_slip(node, 1, memcpy(j->p, j->plain_p, (size_t)node->n_states * sizeof *j->p), 1);
  clear_numbers(j, j->z_slopes);
  for (int s = 0; s < node->n_steps; s++)
    step_derive(&node->steps[s], rows, &(double){1}, j->z_slopes);
}

static void take_step(Jacobian *j, const Step *step, double weight) {
  int end = step->first_number + step_alpha_count(step) + step_beta_count(step);
  for (int i = step->first_number; i < end; i++)
    j->by_number[i] = weight * j->z_slopes[i];
}

static double *pass_back(Jacobian *j) {
  part_pass_back(j->part, j->by_number, j->slopes);
  return j->slopes;
}

double *jacobian_of_cell(Jacobian *j, int state) {
  const Node *node = part_variant(j->part);
  memset(j->by_z, 0, (size_t)node->n_states * sizeof *j->by_z);
  j->by_z[state] = j->p[state] > SMALLEST_PROBABILITY ? 1 / j->p[state] : 0;
  LinkGradient by_link = {0};
  link_derive(node, &(LinkBlock){1, j->z, j->plain_p, j->by_z}, &by_link);
  for (int s = 0; s < node->n_steps; s++)
    take_step(j, &node->steps[s], j->by_z[s]);
  memcpy(j->by_number + node_whole_number(node, PARAMETER_SCALE), &by_link, sizeof by_link);
  return pass_back(j);
}

double *jacobian_of_z(Jacobian *j, int step) {
  clear_numbers(j, j->by_number);
  take_step(j, &j->part->node->steps[step], 1);
  return pass_back(j);
}

double *jacobian_of_scale(Jacobian *j) {
  clear_numbers(j, j->by_number)[node_whole_number(j->part->node, PARAMETER_SCALE)] = 1;
  return pass_back(j);
}

void add_outer_product(double *matrix, size_t n, const double *vector, double weight) {
  for (size_t i = 0; i < n; i++)
    if (vector[i] != 0)
      vmath_add_multiple(matrix + i * n, vector, i + 1, weight * vector[i]);
}

void mirror_lower_triangle(double *matrix, size_t n) {
  for (size_t i = 0; i < n; i++)
    for (size_t k = 0; k < i; k++)
      matrix[k * n + i] = matrix[i * n + k];
}
