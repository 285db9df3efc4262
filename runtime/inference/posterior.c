#include "runtime/inference/posterior.h"

#include "runtime/inference/random.h"

#include <math.h>

typedef double Cell;
#include "runtime/inference/messages.h"

// Logarithms that differ by less are tied, since rounding alone can part them.
static const double TIE = 1e-12;

static void free_cells(Posterior *p) {
  g_free(p->cells);
}

Posterior *posterior_new(Arena *owner, const Network *network) {
  Posterior *p = ARENA_CHILD(owner, Posterior);
  *p = (Posterior){network, .planner = planner_new(owner, network, ANY_ORDER, FEW_PLANS)};
  p->bases = ARENA_NEW(&p->arena, uint32_t, network->model->n_nodes);
  p->states = ARENA_NEW(&p->arena, int, network->model->n_nodes);
  p->variables = ARENA_NEW(&p->arena, int, network->model->n_nodes);
  p->answered = ARENA_NEW(&p->arena, int, network->model->n_nodes);
  return ARENA_OWN(owner, p, free_cells);
}

static void take_person(Posterior *p, const Plan *plan, const Person *person) {
  p->plan = plan;
  if (p->room < plan->schedule.cells) {
    g_free(p->cells);
    p->cells = g_new(double, p->room = plan->schedule.cells);
  }
  for (size_t k = 0; k < p->n_answered; k++)
    p->states[p->answered[k]] = 0;
  p->n_answered = person->count;
  for (size_t k = 0; k < person->count; k++) {
    int node = p->answered[k] = person->answers[k].node;
    p->states[node] = person->answers[k].state;
    p->variables[node] = -1;
  }
  for (int i = 0; i < plan->n_variables; i++)
    p->variables[plan->variables[i]->index] = i;
  for (size_t f = 0; f < plan->n_factors; f++)
    p->bases[f] = placement_cell(&p->network->placements[plan->factors[f].node], p->states);
}

SPECIALISED void enter_factor(const Factor *factor, const double *restrict numbers,
                              double *restrict table, bool in_logs){
    FACTOR_EACH(factor, offset,
                {
                  *table = in_logs ? *table + numbers[offset] : *table * numbers[offset];
                  table++;
                })}

// Fills the schedule's input tables. Returns the product of the factors that have no variable.
SPECIALISED double enter_tables(const Posterior *p, const Person *person, bool in_logs) {
  const Plan *plan = p->plan;
  const double *numbers = in_logs ? network_logs(p->network) : p->network->numbers;
  const uint32_t *tables = plan->schedule.tables;
  double constant = in_logs ? 0 : 1;
  for (size_t i = 0; i < plan->schedule.input_cells; i++)
    p->cells[i] = in_logs ? 0 : 1;
  for (size_t f = 0; f < plan->n_factors; f++) {
    double *table = tables[f] == NO_CELL ? &constant : p->cells + tables[f];
    enter_factor(&plan->factors[f], numbers + p->bases[f], table, in_logs);
  }
  for (size_t k = 0; k < person->n_likelihoods; k++) {
    const Likelihood *likelihood = &person->likelihoods[k];
    double *table = p->cells + tables[plan->n_factors + k];
    for (int s = 0; s < p->network->model->nodes[likelihood->node].n_states; s++)
      table[s] =
          in_logs ? table[s] + log(likelihood->weights[s]) : table[s] * likelihood->weights[s];
  }
  return constant;
}

// Returns false if that comes too near underflow.
VECTORIZED static bool collect_plainly(const Posterior *p, const Person *person, double *loglik) {
  double likelihood = enter_tables(p, person, false), log_scale;
  collect_products(&p->plan->schedule, p->cells, person->count, &likelihood, &log_scale);
  *loglik = log(likelihood) + log_scale;
  return likelihood >= SMALLEST_PLAIN_LIKELIHOOD;
}

VECTORIZED static double collect_in_logs(const Posterior *p, const Person *person,
                                         int first_maximised) {
  double loglik = enter_tables(p, person, true);
  collect_logs(&p->plan->schedule, p->cells, first_maximised, &loglik);
  return loglik;
}

// What is known of a group is given, also where it is only a likelihood.
static double given_groups(const Network *network, const Person *person, double loglik) {
  for (size_t k = 0; k < person->n_likelihoods && isfinite(loglik); k++) {
    const Placement *place = &network->placements[person->likelihoods[k].node];
    if (!place->is_picked)
      continue;
    double chance = 0;
    for (size_t s = 0; s < place->axes[0].states; s++)
      chance += person->likelihoods[k].weights[s] *
                network->numbers[place->first + s * place->axes[0].stride];
    loglik -= log(chance);
  }
  return MIN(loglik, 0);
}

double posterior_collect(Posterior *p, const Plan *plan, const Person *person) {
  if (!plan)
    return NAN;
  take_person(p, plan, person);
  double loglik;
  if (!is_worth_trying_plainly(&plan->schedule, person->count) ||
      !collect_plainly(p, person, &loglik))
    loglik = collect_in_logs(p, person, plan->n_variables);
  if (isfinite(loglik) && !person_has_response(p->network->model, person))
    return 0;
  return given_groups(p->network, person, loglik);
}

double posterior_infer(Posterior *p, const Person *person) {
  return posterior_collect(p, planner_plan(p->planner, person), person);
}

VECTORIZED static void distribute_cells(const Posterior *p) {
  distribute(&p->plan->schedule, p->cells);
}

void posterior_distribute(Posterior *p) {
  distribute_cells(p);
}

void posterior_marginal(const Posterior *p, int node, double *probabilities) {
  int n_states = p->network->model->nodes[node].n_states;
  if (p->variables[node] < 0) {
    for (int s = 0; s < n_states; s++)
      probabilities[s] = s == p->states[node];
    return;
  }
  const double *cells = p->cells + p->plan->schedule.marginals[p->variables[node]];
  double total = 0;
  for (int s = 0; s < n_states; s++)
    total += cells[s];
  for (int s = 0; s < n_states; s++)
    probabilities[s] = cells[s] / total;
}

void posterior_joint(const Posterior *p, Joint joint, size_t scope, Arena *scratch,
                     double *probabilities) {
  Axis axes[MAX_SCOPE]; // of the schedule's table, in the order of the plan's variables
  int count = 0;
  uint32_t stride = 1, base = 0;
  for (int k = 0; k < joint.count; k++) {
    Axis axis = {joint.nodes[k], (uint32_t)p->network->model->nodes[joint.nodes[k]].n_states,
                 stride};
    stride *= axis.states;
    base += (uint32_t)p->states[axis.node] * axis.stride;
    if (p->variables[axis.node] < 0)
      continue;
    int at = count++;
    for (; at > 0 && p->variables[axes[at - 1].node] > p->variables[axis.node]; at--)
      axes[at] = axes[at - 1];
    axes[at] = axis;
  }
  memset(probabilities, 0, stride * sizeof *probabilities);
  if (count == 0) {
    probabilities[base] = 1;
    return;
  }
  const double *cells = p->cells + p->plan->schedule.tables[scope];
  const CellMap map = cell_map_new(scratch, axes, count);
  CELL_MAP_EACH(map, offset, probabilities[base + offset] = MIN(*cells, 1); cells++)
}

VECTORIZED static void count_factors(const Posterior *p, double weight, double *counts) {
  static const double certain = 1;
  const Plan *plan = p->plan;
  for (size_t f = 0; f < plan->n_factors; f++) {
    uint32_t first = plan->schedule.tables[f];
    const double *restrict table = first == NO_CELL ? &certain : p->cells + first;
    double *restrict sums = counts + p->bases[f];
    FACTOR_EACH(&plan->factors[f], offset, sums[offset] += weight * *table++)
  }
}

void posterior_count(const Posterior *p, double weight, double *counts) {
  count_factors(p, weight, counts);
}

// `chances` sum to 1 but for rounding, which must not lead to a state that is impossible.
static int draw_state(const double *chances, int count, uint64_t *stream) {
  double left = random_uniform(stream);
  int state = 0;
  for (int s = 0; s < count && left >= 0; s++) {
    state = chances[s] > 0 ? s : state;
    left -= chances[s];
  }
  return state;
}

// The greatest of `logs` is 0.
static int best_state(const double *logs, int count) {
  int state = 0;
  while (state < count - 1 && logs[state] < -TIE)
    state++;
  return state;
}

// Goes back from the roots to the variable `first`, and gives each a state in view of those after
// it: a random one, or without a stream the best.
static void trace_back(Posterior *p, int first, uint64_t *stream, int *states) {
  const Plan *plan = p->plan;
  for (size_t k = 0; k < p->n_answered; k++)
    states[p->answered[k]] = p->states[p->answered[k]];
  size_t next = plan->schedule.n_messages;
  for (int variable = plan->n_variables - 1; variable >= first; variable--) {
    const Message *sum = &plan->schedule.messages[--next];
    while (sum->kind != MESSAGE_SUM)
      sum = &plan->schedule.messages[--next];
    size_t row = 0;
    for (int i = sum->separator.count - 1; i >= 0; i--) {
      const Node *node = plan->variables[sum->separator.members[i]];
      row = row * (size_t)node->n_states + (size_t)states[node->index];
    }
    const double *run = p->cells + sum->large + row * sum->run;
    states[plan->variables[variable]->index] =
        stream ? draw_state(run, (int)sum->run, stream) : best_state(run, (int)sum->run);
  }
}

void posterior_draw(Posterior *p, uint64_t *stream, int *states) {
  trace_back(p, 0, stream, states);
}

double posterior_maximise(Posterior *p, const Plan *plan, const Person *person, int *states) {
  take_person(p, plan, person);
  double joint = collect_in_logs(p, person, plan->first_reported);
  trace_back(p, plan->first_reported, NULL, states);
  return given_groups(p->network, person, joint);
}
