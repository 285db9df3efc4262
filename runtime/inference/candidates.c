#include "runtime/inference/candidates.h"

#include "base/indices.h"
#include "base/lists.h"
#include "base/text.h"
#include "runtime/inference/joints.h"

enum { MOST_COMBINATIONS = 1 << 24 }; // of the states of a candidate's parents and its own nodes

typedef struct {
  int candidate;
  GArray *nodes;   // of int: its items and skills, parents first
  GArray *parents; // of int, rising
  bool has_outer_child;
} Survey;

typedef struct {
  Arena *arena;
  const Network *network;
  Candidates all;
  Survey *surveys; // by candidate
  int *states;     // by node index: scratch
} Finder;

static Joint as_joint(const GArray *nodes) {
  return (Joint){(int)nodes->len, ARRAY_ITEMS(nodes, int)};
}

static void list_candidates(Finder *f) {
  const Model *model = f->network->model;
  Candidates *all = &f->all;
  g_autofree int *numbers = g_new0(int, (size_t)model->n_tasks + 1); // by task, from 1
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    int *number = node->task ? &numbers[node->task - model->tasks] : &(int){0};
    if (node->kind == NODE_ITEM && *number == 0) {
      all->list[all->count] =
          (Candidate){node->task ? node->task->name : node->name, node->task, .family = NO_FAMILY};
      *number = ++all->count;
    }
    all->owners[node->index] = *number - 1;
  }
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    if (node->task)
      all->owners[node->index] =
          node->kind == NODE_GROUP ? NO_CANDIDATE : numbers[node->task - model->tasks] - 1;
}

static void survey_node(const Finder *f, const Node *node) {
  int owner = f->all.owners[node->index];
  if (owner != NO_CANDIDATE)
    g_array_append_val(f->surveys[owner].nodes, node->index);
  for (int k = 0; k < node->n_parents; k++) {
    int parent = node->parents[k]->index, other = f->all.owners[parent];
    if (other != owner && other != NO_CANDIDATE)
      f->surveys[other].has_outer_child = true;
    if (other != owner && owner != NO_CANDIDATE)
      g_array_append_val(f->surveys[owner].parents, parent);
  }
}

static void list_items(const Finder *f, const Survey *survey) {
  Candidate *candidate = &f->all.list[survey->candidate];
  Joint own = as_joint(survey->nodes);
  candidate->items = ARENA_NEW(f->arena, int, own.count);
  for (int k = 0; k < own.count; k++)
    if (f->network->model->nodes[own.nodes[k]].kind == NODE_ITEM)
      candidate->items[candidate->n_items++] = own.nodes[k];
}

static double count_outcomes(const Finder *f, const Survey *survey) {
  const Candidate *candidate = &f->all.list[survey->candidate];
  return joint_cells(f->network->model, (Joint){candidate->n_items, candidate->items});
}

// Takes the bytes of the candidate's table from `room`, if it can have one.
static bool admit(const Finder *f, const Survey *survey, double *room) {
  double rows = joint_cells(f->network->model, as_joint(survey->parents));
  double bytes = rows * (count_outcomes(f, survey) + 1) * sizeof(double);
  if (survey->has_outer_child || bytes > *room ||
      rows * joint_cells(f->network->model, as_joint(survey->nodes)) > MOST_COMBINATIONS)
    return false;
  *room -= bytes;
  return true;
}

// Goes through the states of `nodes`, and adds the chance of each combination to its outcome.
static void add_chances(const Finder *f, Joint nodes, double chance, size_t outcome, double *row) {
  if (nodes.count == 0) {
    row[outcome] += chance;
    return;
  }
  const Node *node = &f->network->model->nodes[nodes.nodes[0]];
  const Placement *place = &f->network->placements[node->index];
  for (int s = 0; s < node->n_states; s++) {
    f->states[node->index] = s;
    add_chances(f, (Joint){nodes.count - 1, nodes.nodes + 1},
                chance * f->network->numbers[placement_cell(place, f->states)],
                node->kind == NODE_ITEM ? outcome * (size_t)node->n_states + (size_t)s : outcome,
                row);
  }
}

static void fill_outcomes(const Finder *f, Survey *const *members, Family *family) {
  Outcomes *outcomes = &family->outcomes;
  size_t columns = outcomes->starts[outcomes->n_tasks];
  outcomes->chances = ARENA_NEW(f->arena, double, outcomes->n_rows *columns);
  for (size_t row = 0; row < outcomes->n_rows; row++) {
    size_t rest = row;
    for (int k = 0; k < family->parents.count; k++) {
      const Node *parent = &f->network->model->nodes[family->parents.nodes[k]];
      f->states[parent->index] = (int)(rest % (size_t)parent->n_states);
      rest /= (size_t)parent->n_states;
    }
    for (size_t i = 0; i < outcomes->n_tasks; i++)
      add_chances(f, as_joint(members[i]->nodes), 1, 0,
                  outcomes->chances + row * columns + outcomes->starts[i]);
  }
  outcomes_add_entropies(outcomes, f->arena);
}

static void add_family(Finder *f, Survey *const *members, size_t count) {
  Joint parents = as_joint(members[0]->parents);
  parents.nodes = arena_copy(f->arena, parents.nodes, (size_t)parents.count * sizeof(int));
  int *candidates = ARENA_NEW(f->arena, int, count);
  size_t *starts = ARENA_NEW(f->arena, size_t, count + 1);
  for (size_t i = 0; i < count; i++) {
    candidates[i] = members[i]->candidate;
    f->all.list[candidates[i]].family = f->all.n_families;
    starts[i + 1] = starts[i] + (size_t)count_outcomes(f, members[i]);
  }
  Family *family = &f->all.families[f->all.n_families++];
  size_t rows = (size_t)joint_cells(f->network->model, parents);
  *family = (Family){parents, candidates, {rows, count, .starts = starts}};
  fill_outcomes(f, members, family);
}

static int compare_parents(const void *first, const void *second) {
  Joint a = as_joint((*(Survey *const *)first)->parents);
  Joint b = as_joint((*(Survey *const *)second)->parents);
  for (int k = 0; k < a.count && k < b.count; k++)
    if (a.nodes[k] != b.nodes[k])
      return a.nodes[k] - b.nodes[k];
  return a.count - b.count;
}

static void find_families(Finder *f, double room) {
  g_autoptr(GPtrArray) admitted = g_ptr_array_new();
  for (int i = 0; i < f->all.count; i++)
    if (admit(f, &f->surveys[i], &room))
      g_ptr_array_add(admitted, &f->surveys[i]);
  g_ptr_array_sort(admitted, compare_parents);
  f->all.families = ARENA_NEW(f->arena, Family, admitted->len);
  Survey **sorted = (Survey **)admitted->pdata;
  for (size_t first = 0, end = 0; first < admitted->len; first = end) {
    while (end < admitted->len && compare_parents(&sorted[first], &sorted[end]) == 0)
      end++;
    add_family(f, sorted + first, end - first);
  }
}

Candidates candidates_find(Arena *arena, const Network *network, size_t most_bytes) {
  const Model *model = network->model;
  g_auto(Arena) scratch = {0};
  Survey *surveys = ARENA_NEW(&scratch, Survey, model->n_nodes);
  Finder f = {arena,
              network,
              {.list = ARENA_NEW(arena, Candidate, model->n_nodes),
               .owners = ARENA_NEW(arena, int, model->n_nodes)},
              surveys,
              ARENA_NEW(&scratch, int, model->n_nodes)};
  list_candidates(&f);
  for (int i = 0; i < f.all.count; i++)
    surveys[i] = (Survey){i, ARENA_ARRAY(&scratch, int), .parents = ARENA_ARRAY(&scratch, int)};
  for (int i = 0; i < model->n_nodes; i++)
    survey_node(&f, model->order[i]);
  for (int i = 0; i < f.all.count; i++) {
    GArray *parents = surveys[i].parents;
    g_array_set_size(parents,
                     sort_unique(parents->data, parents->len, sizeof(int), compare_indices));
    list_items(&f, &surveys[i]);
  }
  find_families(&f, (double)most_bytes);
  return f.all;
}

bool item_has_label(const Node *item, const char *label) {
  return text_find(item->labels, item->n_labels, label) >= 0 ||
         (item->task && text_find(item->task->labels, item->task->n_labels, label) >= 0);
}
