#include "runtime/inference/beliefs.h"

#include "runtime/inference/lanes.h"
#include "runtime/inference/posterior.h"

#include <math.h>

enum { BLANK = -1, NO_LANE = -1 };

// Times, in units of one person's pass through one cell.
enum {
  FACTOR_WORK = 12,    // to find a factor's rows
  PLANNING_WORK = 300, // to plan for an answer or a reported node
};

struct Beliefs {
  const Network *network;
  Planner *planner;
  Posterior *posterior;
  LaneTables *lanes; // made when they are first needed, since they can be large

  const Person *people;
  size_t count, taken;
  size_t person; // whose beliefs are read,
  int lane;      // and where they are; or NO_LANE

  // People wait until the lanes are full, and are then handed out one by one.
  int n_waiting, n_ready;
  size_t in_lane[LANES];
  Person entered[LANES];
  double logliks[LANES];

  Answer *entries; // room for each lane's, where groups are picked
  int *groups;     // by node index: the state of the person in hand, or BLANK
  Arena arena;
};

Beliefs *beliefs_new(Arena *owner, const Network *network) {
  Beliefs *b = ARENA_CHILD(owner, Beliefs);
  *b = (Beliefs){network, .posterior = posterior_new(owner, network)};
  b->planner = b->posterior->planner;
  if (network->n_picked > 0) {
    b->entries = ARENA_NEW(&b->arena, Answer, LANES * network->most_entries);
    b->groups = ARENA_NEW(&b->arena, int, network->model->n_nodes);
    for (int i = 0; i < network->model->n_nodes; i++)
      b->groups[i] = BLANK;
  }
  return b;
}

void beliefs_use_planner(Beliefs *b, Planner *planner) {
  b->planner = planner;
}

// Narrows `piece` down by the node's groups. Returns false if one of them is blank.
static bool pick_piece(const Beliefs *b, const Placement *place, int *piece) {
  for (int k = place->n_variables + place->n_picks - 1; k >= place->n_variables; k--) {
    int state = b->groups[place->axes[k].node];
    if (state == BLANK)
      return false;
    *piece = *piece * (int)place->axes[k].states + state;
  }
  return true;
}

static bool pick_pieces(const Beliefs *b, const Person *person, Answer *entries, size_t *count) {
  const Network *network = b->network;
  for (int i = 0; i < network->n_picking; i++) {
    int node = network->picking[i]->index;
    entries[*count] = (Answer){network->model->n_nodes + node, 0};
    if (!pick_piece(b, &network->placements[node], &entries[(*count)++].state))
      return false;
  }
  for (size_t k = 0; k < person->count; k++) {
    const Placement *place = &network->placements[person->answers[k].node];
    if (place->is_picked)
      continue;
    Answer *entry = &entries[(*count)++];
    *entry = person->answers[k];
    if (!place->is_variable && !pick_piece(b, place, &entry->state))
      return false;
  }
  return true;
}

// Puts the person in the next free lane. Returns false if the shared schedule cannot serve them.
static bool enter_lane(Beliefs *b, const Person *person) {
  const Network *network = b->network;
  Person *entered = &b->entered[b->n_waiting];
  *entered = *person;
  entered->informs_all = lanes_informs_all(network, entered);
  if (network->n_picked == 0)
    return true;
  Answer *entries = b->entries + (size_t)b->n_waiting * network->most_entries;
  *entered = (Person){entries, .weight = person->weight};
  for (size_t k = 0; k < person->count; k++)
    b->groups[person->answers[k].node] = person->answers[k].state;
  bool picked = person->n_likelihoods == 0 && pick_pieces(b, person, entries, &entered->count);
  for (size_t k = 0; k < person->count; k++)
    b->groups[person->answers[k].node] = BLANK;
  entered->informs_all = lanes_informs_all(network, entered);
  return picked;
}

static double plan_work(const Plan *plan) {
  return schedule_time(&plan->schedule) + (double)(FACTOR_WORK * plan->n_factors);
}

// Returns true if the person has entered a lane, and otherwise sets their plan. No plan is made
// that would take longer to make than it could save; but a fit makes each just once.
static bool route(Beliefs *b, const Person *person, const Plan **plan) {
  const Network *network = b->network;
  bool can_share = network->has_schedule && enter_lane(b, person);
  size_t nodes = person_size(person) + (size_t)network->n_reported;
  size_t least = nodes * (network->counting ? FACTOR_WORK + MESSAGE_WORK : PLANNING_WORK);
  if (can_share && network->shared_work <= (double)least)
    return true;
  *plan = planner_plan(b->planner, person);
  return can_share && (!*plan || network->shared_work <= plan_work(*plan));
}

bool beliefs_enter(Beliefs *b, const Person *person, Person *entered) {
  const Plan *plan;
  bool shares = route(b, person, &plan);
  *entered = b->entered[b->n_waiting];
  return shares;
}

double beliefs_work(Beliefs *b, const Person *person) {
  const Plan *plan;
  if (route(b, person, &plan))
    return b->network->shared_work;
  return plan ? plan_work(plan) : INFINITY;
}

void beliefs_start(Beliefs *b, const Person *people, size_t count) {
  b->people = people;
  b->count = count;
  b->taken = 0;
  b->n_waiting = b->n_ready = 0;
}

static double infer_alone(Beliefs *b, const Plan *plan, const Person *person) {
  double loglik = posterior_collect(b->posterior, plan, person);
  if (isfinite(loglik))
    posterior_distribute(b->posterior);
  return loglik;
}

static void run_lanes(Beliefs *b) {
  if (!b->lanes)
    b->lanes = lane_tables_new(b->network, &b->arena);
  lanes_infer(b->lanes, b->entered, b->n_waiting, b->logliks);
  b->n_ready = b->n_waiting;
}

bool beliefs_next(Beliefs *b, Inference *inference) {
  while (b->n_ready == 0 && b->n_waiting < LANES && b->taken < b->count) {
    const Plan *plan;
    b->person = b->taken++;
    if (!route(b, &b->people[b->person], &plan)) {
      b->lane = NO_LANE;
      *inference = (Inference){b->person, infer_alone(b, plan, &b->people[b->person])};
      return true;
    }
    b->in_lane[b->n_waiting++] = b->person;
  }
  if (b->n_waiting == 0)
    return false;
  if (b->n_ready == 0)
    run_lanes(b);
  b->lane = b->n_waiting - b->n_ready--;
  b->n_waiting = b->n_ready ? b->n_waiting : 0;
  b->person = b->in_lane[b->lane];
  const Person *entered = &b->entered[b->lane];
  bool responded = person_size(entered) > (size_t)b->network->n_picking;
  *inference = (Inference){b->person, responded ? MIN(b->logliks[b->lane], 0) : 0};
  return true;
}

void beliefs_marginal(const Beliefs *b, int node, double *probabilities) {
  if (b->lane == NO_LANE)
    posterior_marginal(b->posterior, node, probabilities);
  else
    lanes_marginal(b->lanes, node, b->lane, probabilities);
}

void beliefs_count(Beliefs *b, double *counts) {
  if (b->lane == NO_LANE)
    posterior_count(b->posterior, b->people[b->person].weight, counts);
  else
    lanes_count(b->lanes, &b->entered[b->lane], b->lane, counts);
}
