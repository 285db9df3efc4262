#include "runtime/inference/lanes.h"

#include <math.h>

typedef Lanes Cell;
#include "runtime/inference/messages.h"

// A posterior below this is lost in the rounding of any sum that it could matter to.
static const double NEGLIGIBLE = 1e-22;

enum {
  NARROW_TABLE = 8, // vectors: no shorter table is searched for a negligible part
  TOGETHER = 4,     // responses that enter a table in one pass
};

struct LaneTables {
  const Network *network;
  Lanes *cells;
  double *own[LANES]; // each person's shared tables, with neighbouring cells in the lanes
  bool *informed;     // by node index: scratch, which is false for each variable between uses
};

LaneTables *lane_tables_new(const Network *network, Arena *arena) {
  LaneTables tables = {network, (Lanes *)lanes_new(arena, network->schedule.cells * LANES),
                       .informed = ARENA_NEW(arena, bool, network->model->n_nodes)};
  for (int lane = 0; lane < LANES; lane++)
    tables.own[lane] = lanes_new(arena, network->shared_cells);
  return arena_copy(arena, &tables, sizeof tables);
}

// Responses

static inline size_t likelihood_of(const Evidence *evidence, Answer answer) {
  return evidence[answer.node].first + (size_t)answer.state * evidence[answer.node].width;
}

// Whether the next TOGETHER answers all enter one table.
static inline bool enter_together(const Evidence *evidence, const Answer *next, const Answer *end) {
  uint32_t into = evidence[next->node].into;
  return end - next >= TOGETHER && evidence[next[1].node].into == into &&
         evidence[next[2].node].into == into && evidence[next[3].node].into == into;
}

// The chance of an uncertain response in one cell of the table that it enters.
static double mix_states(const Network *network, Likelihood likelihood, size_t cell) {
  double sum = 0;
  for (Answer answer = {likelihood.node, 0};
       answer.state < network->model->nodes[answer.node].n_states; answer.state++)
    sum += likelihood.weights[answer.state] *
           network->numbers[likelihood_of(network->evidence, answer) + cell];
  return sum;
}

static void enter_likelihood(const Network *network, Likelihood likelihood, double *own,
                             bool in_logs) {
  const Evidence *evidence = &network->evidence[likelihood.node];
  double *table = own + evidence->into;
  for (size_t i = 0; i < evidence->width; i++) {
    double chance = mix_states(network, likelihood, i);
    table[i] = in_logs ? table[i] + log(chance) : table[i] * chance;
  }
}

SPECIALISED void enter_answers(const Network *network, const Person *person, double *own,
                               bool in_logs) {
  const double *numbers = in_logs ? network_logs(network) : network->numbers;
  const Evidence *evidence = network->evidence;
  memcpy(own, numbers, network->shared_cells * sizeof *own);
  for (size_t done = 0; done < person->count;) {
    const Answer *next = person->answers + done;
    Lanes *table = (Lanes *)(own + evidence[next->node].into);
    size_t width = evidence[next->node].width / LANES;
    const Lanes *a = (const Lanes *)(numbers + likelihood_of(evidence, next[0]));
    if (enter_together(evidence, next, person->answers + person->count)) {
      const Lanes *b = (const Lanes *)(numbers + likelihood_of(evidence, next[1]));
      const Lanes *c = (const Lanes *)(numbers + likelihood_of(evidence, next[2]));
      const Lanes *d = (const Lanes *)(numbers + likelihood_of(evidence, next[3]));
      for (size_t i = 0; i < width; i++)
        table[i] = in_logs ? table[i] + ((a[i] + b[i]) + (c[i] + d[i]))
                           : table[i] * ((a[i] * b[i]) * (c[i] * d[i]));
      done += TOGETHER;
    } else {
      for (size_t i = 0; i < width; i++)
        table[i] = in_logs ? table[i] + a[i] : table[i] * a[i];
      done++;
    }
  }
  for (size_t k = 0; k < person->n_likelihoods; k++)
    enter_likelihood(network, person->likelihoods[k], own, in_logs);
}

// Turns a square of four vectors about its diagonal.
SPECIALISED void transpose(Lanes *const out[LANES], const Lanes *const in[LANES]) {
  Lanes even_01 = __builtin_shufflevector(*in[0], *in[1], 0, 4, 2, 6);
  Lanes odd_01 = __builtin_shufflevector(*in[0], *in[1], 1, 5, 3, 7);
  Lanes even_23 = __builtin_shufflevector(*in[2], *in[3], 0, 4, 2, 6);
  Lanes odd_23 = __builtin_shufflevector(*in[2], *in[3], 1, 5, 3, 7);
  *out[0] = __builtin_shufflevector(even_01, even_23, 0, 1, 4, 5);
  *out[1] = __builtin_shufflevector(odd_01, odd_23, 0, 1, 4, 5);
  *out[2] = __builtin_shufflevector(even_01, even_23, 2, 3, 6, 7);
  *out[3] = __builtin_shufflevector(odd_01, odd_23, 2, 3, 6, 7);
}

// Copies the shared tables from each person's own into the lanes, or back.
SPECIALISED void exchange(const LaneTables *tables, bool into_lanes) {
  const LaneTables b = *tables;
  for (size_t i = 0, end = b.network->shared_cells; i < end; i += LANES) {
    Lanes *own[] = {(Lanes *)(b.own[0] + i), (Lanes *)(b.own[1] + i), (Lanes *)(b.own[2] + i),
                    (Lanes *)(b.own[3] + i)};
    Lanes *cells[] = {b.cells + i, b.cells + i + 1, b.cells + i + 2, b.cells + i + 3};
    transpose(into_lanes ? cells : own, (const Lanes *const *)(into_lanes ? own : cells));
  }
}

// Inference

SPECIALISED void enter_people(const LaneTables *tables, const Person *people, int count,
                              bool in_logs) {
  for (int lane = 0; lane < LANES; lane++)
    enter_answers(tables->network, lane < count ? &people[lane] : &(Person){0}, tables->own[lane],
                  in_logs);
  exchange(tables, true);
}

// Returns false if that would come too near underflow for anyone.
VECTORIZED static bool collect_lanes_plainly(const LaneTables *tables, const Person *people,
                                             int count, double loglik[LANES]) {
  const Schedule *schedule = &tables->network->schedule;
  size_t answers = 0;
  for (int lane = 0; lane < count; lane++)
    answers = MAX(answers, people[lane].count);
  if (!is_worth_trying_plainly(schedule, answers))
    return false;
  enter_people(tables, people, count, false);
  Lanes total = (Lanes){0} + 1, log_scale;
  collect_products(schedule, tables->cells, answers, &total, &log_scale);
  for (int lane = 0; lane < count; lane++)
    if (total[lane] < SMALLEST_PLAIN_LIKELIHOOD)
      return false;
  vmath_log((double *)&total, LANES);
  total += log_scale;
  memcpy(loglik, &total, sizeof total);
  return true;
}

VECTORIZED static void collect_lanes_in_logs(const LaneTables *tables, const Person *people,
                                             int count, double loglik[LANES]) {
  enter_people(tables, people, count, true);
  Lanes total = {0};
  collect_logs(&tables->network->schedule, tables->cells, INT_MAX, &total);
  memcpy(loglik, &total, sizeof total);
}

VECTORIZED static void distribute_people(const LaneTables *tables) {
  distribute(&tables->network->schedule, tables->cells);
  if (tables->network->counting)
    exchange(tables, false);
}

void lanes_infer(LaneTables *tables, const Person *people, int count, double loglik[LANES]) {
  if (!collect_lanes_plainly(tables, people, count, loglik))
    collect_lanes_in_logs(tables, people, count, loglik);
  distribute_people(tables);
}

void lanes_marginal(const LaneTables *tables, int node, int lane, double *probabilities) {
  const Network *network = tables->network;
  const Lanes *cells = tables->cells + network->schedule.marginals[network->placements[node].rank];
  int n_states = network->model->nodes[node].n_states;
  double total = 0;
  for (int s = 0; s < n_states; s++)
    total += cells[s][lane];
  for (int s = 0; s < n_states; s++)
    probabilities[s] = cells[s][lane] / total;
}

// Counts

static inline bool is_negligible(const Lanes *posterior) {
  return (*posterior)[0] + (*posterior)[1] + (*posterior)[2] + (*posterior)[3] < NEGLIGIBLE;
}

// Counts the answers from `next` on that enter the same table, and returns the one after them. On a
// fine grid most of a posterior is negligible, and is left out at both ends.
SPECIALISED const Answer *count_answers(const Evidence *evidence, const Answer *next,
                                        const Answer *end, double weight, const double *own,
                                        double *counts) {
  uint32_t into = evidence[next->node].into;
  const Lanes *posterior = (const Lanes *)(own + into);
  size_t first = 0, last = evidence[next->node].width / LANES - 1;
  if (last >= NARROW_TABLE) {
    while (first < last && is_negligible(&posterior[first]))
      first++;
    while (first < last && is_negligible(&posterior[last]))
      last--;
  }
  for (; next < end && evidence[next->node].into == into; next++) {
    Lanes *sums = (Lanes *)(counts + likelihood_of(evidence, *next));
    for (size_t i = first; i <= last; i++)
      sums[i] += weight * posterior[i];
  }
  return next;
}

// Each cell's posterior is shared out among the states that the response may have been.
static void count_likelihood(const Network *network, Likelihood likelihood, double weight,
                             const double *own, double *counts) {
  const Evidence *evidence = &network->evidence[likelihood.node];
  int n_states = network->model->nodes[likelihood.node].n_states;
  for (size_t i = 0; i < evidence->width; i++) {
    double chance = mix_states(network, likelihood, i);
    for (int s = 0; chance > 0 && s < n_states; s++) {
      size_t cell = likelihood_of(network->evidence, (Answer){likelihood.node, s}) + i;
      double share = likelihood.weights[s] * network->numbers[cell] / chance;
      counts[cell] += weight * own[evidence->into + i] * share;
    }
  }
}

static void inform_family(const LaneTables *tables, int node) {
  const Placement *place = &tables->network->placements[node];
  for (int k = 0; k < place->n_variables; k++)
    tables->informed[place->axes[k].node] = true;
}

// Empties the table of each variable that has no response or reported node at or below it, which a
// plan of the person's own would leave out. Its counts would only repeat the table, and so slow a
// fit down.
static void forget_uninformed(const LaneTables *tables, const Person *person, double *own) {
  const Network *network = tables->network;
  for (size_t k = (size_t)network->n_picking; k < person_size(person); k++)
    inform_family(tables, network->evidence[person_node(person, k)].node);
  for (int i = 0; i < network->n_variables; i++) {
    int node = network->variables[i]->index;
    const Placement *place = &network->placements[node];
    if (tables->informed[node] || network->reported[node])
      inform_family(tables, node);
    else
      memset(own + place->table, 0, place->cells * sizeof *own);
    tables->informed[node] = false;
  }
}

VECTORIZED static void count_person(const Network *network, Person person, const double *own,
                                    double *counts) {
  for (size_t i = 0, end = network->shared_cells; i < end; i += LANES)
    *(Lanes *)(counts + i) += person.weight * *(const Lanes *)(own + i);
  for (const Answer *next = person.answers, *end = next + person.count; next < end;)
    next = count_answers(network->evidence, next, end, person.weight, own, counts);
  for (size_t k = 0; k < person.n_likelihoods; k++)
    count_likelihood(network, person.likelihoods[k], person.weight, own, counts);
}

bool lanes_informs_all(const Network *network, const Person *person) {
  size_t entries = person_size(person);
  return entries == network->most_entries ||
         (network->n_variables == 1 && entries > (size_t)network->n_picking);
}

void lanes_count(LaneTables *tables, const Person *person, int lane, double *counts) {
  if (!person->informs_all)
    forget_uninformed(tables, person, tables->own[lane]);
  count_person(tables->network, *person, tables->own[lane], counts);
}
