#include "runtime/inference/outcomes.h"

#include "base/vmath.h"

#include <float.h>
#include <math.h>

// A state this unlikely changes no mutual information by as much as rounding does.
static const double NEGLIGIBLE = 1e-18;

static size_t columns_of(const Outcomes *outcomes) {
  return outcomes->starts[outcomes->n_tasks];
}

// A 0 is taken as the least number, so that it gives 0 when multiplied by its logarithm.
static void take_logs(const double *chances, size_t count, double *logs) {
  for (size_t i = 0; i < count; i++)
    logs[i] = MAX(chances[i], DBL_TRUE_MIN);
  vmath_log(logs, count);
}

// Adds each task's entropy in bits, times `factor`. `logs` is room for a row.
static void add_entropies(const Outcomes *outcomes, const double *chances, double factor,
                          double *logs, double *values) {
  take_logs(chances, columns_of(outcomes), logs);
  for (size_t task = 0; task < outcomes->n_tasks; task++) {
    double sum = 0;
    for (size_t i = outcomes->starts[task]; i < outcomes->starts[task + 1]; i++)
      sum += chances[i] * logs[i];
    values[task] -= factor / G_LN2 * sum;
  }
}

void outcomes_add_entropies(Outcomes *outcomes, Arena *arena) {
  size_t columns = columns_of(outcomes);
  double *entropies = ARENA_NEW(arena, double, outcomes->n_rows * outcomes->n_tasks);
  g_autofree double *logs = g_new(double, columns);
  for (size_t row = 0; row < outcomes->n_rows; row++)
    add_entropies(outcomes, outcomes->chances + row * columns, 1, logs,
                  entropies + row * outcomes->n_tasks);
  outcomes->entropies = entropies;
}

// Takes the rows of the states up to `state` off the front.
static RowChances take_states(RowChances *rows, int state) {
  RowChances front = {rows->list, 0};
  while (front.count < rows->count && rows->list[front.count].state <= state)
    front.count++;
  *rows = (RowChances){rows->list + front.count, rows->count - front.count};
  return front;
}

static double total_chance(RowChances rows) {
  double total = 0;
  for (size_t i = 0; i < rows.count; i++)
    total += rows.list[i].chance;
  return total;
}

// The chances of the outcomes, given that one of those rows holds.
static const double *mix_rows(const Outcomes *outcomes, RowChances rows, double *room) {
  size_t columns = columns_of(outcomes);
  if (rows.count == 1)
    return outcomes->chances + rows.list->row * columns;
  double total = total_chance(rows);
  memset(room, 0, columns * sizeof *room);
  for (const RowChance *one = rows.list; one < rows.list + rows.count; one++)
    vmath_add_multiple(room, outcomes->chances + one->row * columns, columns, one->chance / total);
  return room;
}

static double *new_row(const Outcomes *outcomes, Arena *scratch) {
  return arena_take_bytes(scratch, columns_of(outcomes) * sizeof(double));
}

// The entropy of the outcome, less what is left of it once the skill is known.
void outcomes_add_information(const Outcomes *outcomes, RowChances rows, Arena *scratch,
                              double *values) {
  double *overall = ARENA_NEW(scratch, double, columns_of(outcomes));
  double *room = new_row(outcomes, scratch), *logs = new_row(outcomes, scratch);
  while (rows.count > 0) {
    RowChances own = take_states(&rows, rows.list->state);
    double chance = total_chance(own);
    if (chance < NEGLIGIBLE)
      continue;
    const double *given = mix_rows(outcomes, own, room);
    vmath_add_multiple(overall, given, columns_of(outcomes), chance);
    if (own.count == 1 && outcomes->entropies)
      vmath_add_multiple(values, outcomes->entropies + own.list->row * outcomes->n_tasks,
                         outcomes->n_tasks, -chance);
    else
      add_entropies(outcomes, given, -chance, logs, values);
  }
  add_entropies(outcomes, overall, 1, logs, values);
}

void outcomes_add_weight(const Outcomes *outcomes, RowChances rows, int state, Arena *scratch,
                         double *values) {
  RowChances rows_for = take_states(&rows, state);
  if (rows_for.count == 0 || rows.count == 0)
    return;
  const double *if_true = mix_rows(outcomes, rows_for, new_row(outcomes, scratch));
  const double *if_false = mix_rows(outcomes, rows, new_row(outcomes, scratch));
  double *true_logs = new_row(outcomes, scratch), *false_logs = new_row(outcomes, scratch);
  take_logs(if_true, columns_of(outcomes), true_logs);
  take_logs(if_false, columns_of(outcomes), false_logs);
  for (size_t task = 0; task < outcomes->n_tasks; task++) {
    double sum = 0;
    for (size_t i = outcomes->starts[task]; i < outcomes->starts[task + 1]; i++) {
      bool proves = if_false[i] == 0 && if_true[i] > NEGLIGIBLE;
      sum += proves ? INFINITY : if_true[i] * (true_logs[i] - false_logs[i]);
    }
    values[task] += 100 / G_LN10 * sum;
  }
}
