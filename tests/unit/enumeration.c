#include "tests/unit/enumeration.h"

#include "runtime/tables/table.h"

static char *random_model(GRand *random, bool steep) {
  static const char *const states[] = {"[A, B]", "[A, B, C]", "[A, B, C, D]"};
  GString *text = g_string_new(NULL);
  for (int i = 0, count = g_rand_int_range(random, 1, MOST_NODES + 1); i < count; i++) {
    g_string_append_printf(text, "item N%d(", i);
    int parents = 0;
    for (int k = i - 1; k >= 0; k--)
      if (g_rand_double(random) < 0.35)
        g_string_append_printf(text, "%sN%d", parents++ ? ", " : "", k);
    double shift = g_rand_double_range(random, -1, 1) + (steep && i % 4 == 0 ? 120 : 0);
    g_string_append_printf(text, ") { states = %s; shift = %f }\n",
                           states[g_rand_int_range(random, 0, 3)], shift);
  }
  return g_string_free(text, FALSE);
}

static void draw_person(Trial *trial, GRand *random, int number, bool with_likelihoods) {
  Person *person = &trial->people[number];
  *person =
      (Person){trial->answers[number], 0, number + 0.5, .likelihoods = trial->likelihoods[number]};
  for (int i = 0; i < trial->model->n_nodes; i++) {
    int n_states = trial->model->nodes[i].n_states;
    if (!trial->observed[i] || g_rand_double(random) < 0.25)
      continue;
    if (with_likelihoods && g_rand_double(random) < 0.3) {
      for (int s = 0; s < n_states; s++)
        trial->weights[number][i][s] = g_rand_double(random);
      trial->likelihoods[number][person->n_likelihoods++] =
          (Likelihood){i, trial->weights[number][i]};
    } else {
      trial->answers[number][person->count++] = (Answer){i, g_rand_int_range(random, 0, n_states)};
    }
  }
}

Trial *trial_new(GRand *random, int number) {
  g_autofree char *text = random_model(random, number % 3 == 0);
  Trial *trial = g_new0(Trial, 1);
  trial->compilation = unit_compile(text);
  trial->model = &trial->compilation->model;
  for (int i = 0; i < trial->model->n_nodes; i++) {
    Node *node = &trial->model->nodes[i];
    trial->frames[i] = table_new(unit_run(), node);
    if (number % 5 < 2 && node->n_parents == 0 && g_rand_double(random) < 0.6)
      node->kind = NODE_GROUP;
    trial->observed[i] = g_rand_double(random) < 0.7;
    trial->reported[i] = g_rand_double(random) < (node->kind == NODE_GROUP ? 0.1 : 0.4);
  }
  for (int i = 0; i < TRIAL_PEOPLE; i++)
    draw_person(trial, random, i, number % 7 < 3);
  return trial;
}

void trial_free(Trial *trial) {
  for (int i = 0; i < trial->model->n_nodes; i++)
    g_free(trial->frames[i]);
  compilation_free(trial->compilation);
  g_free(trial);
}

bool trial_next_states(const Trial *trial, int *states) {
  for (int i = 0; i < trial->model->n_nodes; states[i++] = 0)
    if (++states[i] < trial->model->nodes[i].n_states)
      return true;
  return false;
}

size_t trial_cell(const Node *node, const int *states) {
  size_t cell = (size_t)states[node->index];
  for (int k = node->n_parents - 1; k >= 0; k--)
    cell = cell * (size_t)node->parents[k]->n_states + (size_t)states[node->parents[k]->index];
  return cell;
}

long double trial_joint(const Trial *trial, const Person *person, const int *states) {
  const Node *nodes = trial->model->nodes;
  long double product = 1;
  for (const Answer *a = person->answers; a < person->answers + person->count; a++) {
    if (states[a->node] != a->state)
      return 0;
    if (nodes[a->node].kind == NODE_GROUP)
      product /= trial->frames[a->node][a->state];
  }
  for (size_t k = 0; k < person->n_likelihoods; k++) {
    Likelihood likelihood = person->likelihoods[k];
    product *= likelihood.weights[states[likelihood.node]];
    if (nodes[likelihood.node].kind != NODE_GROUP)
      continue;
    double chance = 0;
    for (int s = 0; s < nodes[likelihood.node].n_states; s++)
      chance += likelihood.weights[s] * trial->frames[likelihood.node][s];
    product /= chance;
  }
  for (int i = 0; i < trial->model->n_nodes; i++)
    product *= trial->frames[i][trial_cell(&nodes[i], states)];
  return product;
}

long double trial_likelihood(const Trial *trial, const Person *person) {
  long double sum = 0;
  int states[MOST_NODES] = {0};
  do
    sum += trial_joint(trial, person, states);
  while (trial_next_states(trial, states));
  return sum;
}

bool trial_is_counted(const Trial *trial, const Person *person, int node) {
  bool informed[MOST_NODES] = {0};
  for (size_t k = 0; k < person->count; k++)
    informed[person->answers[k].node] = true;
  for (size_t k = 0; k < person->n_likelihoods; k++)
    informed[person->likelihoods[k].node] = true;
  for (int i = trial->model->n_nodes - 1; i > node; i--)
    for (int k = 0; informed[i] && k < trial->model->nodes[i].n_parents; k++)
      informed[trial->model->nodes[i].parents[k]->index] = true;
  return informed[node] && trial->model->nodes[node].kind != NODE_GROUP;
}
