// All that a value needs is the joint posterior of the target and the candidate's outcome. For a
// family, one joint of the target and the parents serves all members. Any other candidate has a
// joint of its own, with its items.
#include "runtime/inference/ranking.h"

#include <math.h>

// Values closer than this are equal, since rounding alone can part them.
static const double TIE = 1e-12;

enum { LOG_WORK = 8 }; // passes through a cell that take as long as a logarithm

typedef enum { LEFT_OUT, BY_FAMILY, ALONE, UNRANKED } Treatment;

// Whose joint it is: a family's, or else a candidate's.
typedef struct {
  const Family *family;
  int candidate;
} Subject;

typedef struct {
  const Model *model;
  const Candidates *candidates;
  Joints *joints;
  Treatment *treatments; // by candidate
  double *values;        // likewise
  size_t n_subjects;
  Subject *subjects;
  Hypothesis target; // in hand
  Arena scratch;
} Ranker;

// A skill that is observed or is a target tells of its task by another way than through the
// parents.
static void note_node(const Ranker *r, const Node *node) {
  int owner = r->candidates->owners[node->index];
  if (owner != NO_CANDIDATE && r->treatments[owner] != LEFT_OUT)
    r->treatments[owner] = node->kind == NODE_ITEM ? LEFT_OUT : ALONE;
}

static void choose_treatments(const Ranker *r, const Person *person, RankingGoal goal) {
  for (int i = 0; i < r->candidates->count; i++)
    if (!goal.allowed || goal.allowed[i])
      r->treatments[i] = r->candidates->list[i].family == NO_FAMILY ? ALONE : BY_FAMILY;
  for (size_t k = 0; k < person_size(person); k++)
    note_node(r, &r->model->nodes[person_node(person, k)]);
  for (int k = 0; k < goal.n_targets; k++)
    note_node(r, goal.targets[k].skill);
}

static void list_subjects(Ranker *r) {
  const Candidates *all = r->candidates;
  for (const Family *family = all->families; family < all->families + all->n_families; family++)
    for (size_t i = 0; i < family->outcomes.n_tasks; i++)
      if (r->treatments[family->members[i]] == BY_FAMILY) {
        r->subjects[r->n_subjects++] = (Subject){.family = family};
        break;
      }
  for (int i = 0; i < all->count; i++)
    if (r->treatments[i] == ALONE)
      r->subjects[r->n_subjects++] = (Subject){.candidate = i};
}

// The subject's nodes, and then the target unless it is one of them.
static Joint joint_for(const Ranker *r, Subject subject, Arena *arena) {
  const Candidate *candidate = &r->candidates->list[subject.candidate];
  Joint own =
      subject.family ? subject.family->parents : (Joint){candidate->n_items, candidate->items};
  int *nodes = ARENA_NEW(arena, int, own.count + 1), target = r->target.skill->index;
  bool has_target = false;
  for (int k = 0; k < own.count; k++)
    has_target |= (nodes[k] = own.nodes[k]) == target;
  nodes[own.count] = target;
  return (Joint){has_target ? own.count : own.count + 1, nodes};
}

static void add_values(Ranker *r, const Outcomes *outcomes, RowChances rows, double *values) {
  size_t passes = rows.count + LOG_WORK * (size_t)r->target.skill->n_states;
  joints_spend(r->joints, (double)passes * (double)outcomes->starts[outcomes->n_tasks]);
  if (r->target.state == ANY_STATE)
    outcomes_add_information(outcomes, rows, &r->scratch, values);
  else
    outcomes_add_weight(outcomes, rows, r->target.state, &r->scratch, values);
}

static RowChances list_rows(Ranker *r, const Family *family, const double *joint) {
  Joint before = {0, family->parents.nodes}; // the nodes that vary faster than the target
  while (before.count < family->parents.count &&
         before.nodes[before.count] != r->target.skill->index)
    before.count++;
  size_t n_rows = family->outcomes.n_rows, n_states = (size_t)r->target.skill->n_states;
  size_t run = (size_t)joint_cells(r->model, before), count = 0;
  size_t cells = before.count < family->parents.count ? n_rows : n_rows * n_states;
  RowChance *list = arena_take_bytes(&r->scratch, cells * sizeof *list);
  for (size_t state = 0; state < n_states; state++)
    for (size_t first = state * run; first < cells; first += run * n_states)
      for (size_t cell = first; cell < first + run; cell++)
        if (joint[cell] > 0)
          list[count++] = (RowChance){cell % n_rows, (int)state, joint[cell]};
  return (RowChances){list, count};
}

static void value_family(Ranker *r, const Family *family, const double *joint) {
  double *values = ARENA_NEW(&r->scratch, double, family->outcomes.n_tasks);
  if (joint)
    add_values(r, &family->outcomes, list_rows(r, family, joint), values);
  for (size_t i = 0; i < family->outcomes.n_tasks; i++) {
    int candidate = family->members[i];
    if (r->treatments[candidate] == BY_FAMILY && joint)
      r->values[candidate] += values[i];
    else if (r->treatments[candidate] == BY_FAMILY)
      r->treatments[candidate] = UNRANKED;
  }
}

// The joint becomes the outcomes' chances, with a row for each of the target's states.
static void value_alone(Ranker *r, int index, double *joint) {
  const Candidate *candidate = &r->candidates->list[index];
  size_t columns = (size_t)joint_cells(r->model, (Joint){candidate->n_items, candidate->items});
  size_t n_states = (size_t)r->target.skill->n_states, count = 0;
  RowChance *list = ARENA_NEW(&r->scratch, RowChance, n_states);
  for (size_t state = 0; state < n_states; state++) {
    double *row = joint + state * columns, total = 0;
    for (size_t i = 0; i < columns; i++)
      total += row[i];
    for (size_t i = 0; total > 0 && i < columns; i++)
      row[i] /= total;
    if (total > 0)
      list[count++] = (RowChance){state, (int)state, total};
  }
  Outcomes outcomes = {n_states, 1, (size_t[]){0, columns}, .chances = joint};
  add_values(r, &outcomes, (RowChances){list, count}, &r->values[index]);
}

static void read_joint(void *context, size_t index, double *joint) {
  Ranker *r = context;
  Subject subject = r->subjects[index];
  arena_reset(&r->scratch);
  if (subject.family)
    value_family(r, subject.family, joint);
  else if (joint)
    value_alone(r, subject.candidate, joint);
  else
    r->treatments[subject.candidate] = UNRANKED;
}

static void add_target(Ranker *r, Hypothesis target) {
  g_auto(Arena) arena = {0};
  r->target = target;
  Joint *list = ARENA_NEW(&arena, Joint, r->n_subjects);
  for (size_t i = 0; i < r->n_subjects; i++)
    list[i] = joint_for(r, r->subjects[i], &arena);
  joints_each(r->joints, list, r->n_subjects, read_joint, r);
}

// Candidates come in their order, so each goes after those that it only equals.
static void enter(Ranking *ranking, Ranked next, size_t most) {
  size_t at = ranking->count;
  for (; at > 0 && next.value > ranking->best[at - 1].value + TIE; at--)
    ranking->best[at] = ranking->best[at - 1];
  ranking->best[at] = next;
  ranking->count = MIN(ranking->count + 1, most);
}

Ranking ranking_find(Arena *arena, const Model *model, const Candidates *candidates, Joints *joints,
                     const Person *person, RankingGoal goal) {
  size_t count = (size_t)candidates->count;
  Ranker r = {model,
              candidates,
              joints,
              ARENA_NEW(arena, Treatment, count),
              ARENA_NEW(arena, double, count),
              .subjects = arena_take_bytes(arena, count * sizeof(Subject))};
  choose_treatments(&r, person, goal);
  list_subjects(&r);
  for (int k = 0; k < goal.n_targets && !joints_ran_out(joints); k++)
    add_target(&r, goal.targets[k]);
  arena_free(&r.scratch);

  Ranking ranking = {.best = ARENA_NEW(arena, Ranked, MIN(count, goal.most) + 1),
                     .unranked = ARENA_NEW(arena, int, count)};
  for (int i = 0; i < candidates->count; i++)
    if (r.treatments[i] == UNRANKED)
      ranking.unranked[ranking.n_unranked++] = i;
    else if (r.treatments[i] != LEFT_OUT)
      enter(&ranking, (Ranked){i, r.values[i] < TIE ? 0 : r.values[i]}, goal.most);
  return ranking;
}
