#include "runtime/assessment/assessment.h"

#include "runtime/assessment/tallies.h"

#include <math.h>

enum {
  ROUND_RESPONSES = 1 << 14, // so that a round stays in the processor's cache,
  PAIRS_A_RESPONSE = 4,      // unless going through all pairs after each would take longer
  MOST_FORMS = 8,
};

// Those that are NULL are not wanted.
typedef struct {
  const Assessment *assessment;
  const Round *round;
  SkillTally *skills;
  ItemTally *items;
  DifTally *dif;
  PairTally *pairs;
  Arena *arena; // holds them
} Tallies;

static void tally_node(void *context, size_t index, int thread) {
  const Tallies *t = context;
  int item = (int)index - t->assessment->n_skills;
  if (item < 0 && t->skills)
    skill_tally_add(t->skills, t->round, (int)index);
  if (item >= 0 && t->items) {
    item_tally_add(t->items, t->round, item);
    dif_tally_add(t->dif, t->round, item);
  }
  if (item >= 0 && t->pairs)
    pair_tally_add(t->pairs, t->round, item, thread);
}

static void count_people(Assessment *a, const Round *round) {
  for (const Examinee *e = round->examinees; e < round->examinees + round->n_examinees; e++) {
    a->people += e->weight;
    for (int g = 0; g < a->n_groups && e->weight > 0; g++)
      if (e->groups[g] != UNKNOWN_GROUP)
        a->groups[g].states[e->groups[g]].n += e->weight;
  }
}

// Adds tallies of the items and their DIF to those given, unless the people are simulated.
static bool tally_people(Run *run, Assessment *a, const Sample *sample, Tallies *t) {
  size_t errors = run->diagnostics.errors;
  g_auto(Arena) arena = {0}, scratch = {0};
  Rounds *rounds =
      rounds_new(&arena, run, a, sample, MAX(ROUND_RESPONSES, a->n_pairs / PAIRS_A_RESPONSE));
  if (!rounds || (!a->simulated && !(t->dif = dif_tally_new(run, a, sample, t->arena))))
    return false;
  t->items = a->simulated ? NULL : item_tally_new(a, sample, t->arena);
  while ((t->round = rounds_next(rounds))) {
    if (t->skills)
      count_people(a, t->round);
    arena_reset(&scratch);
    if (t->pairs)
      pair_tally_start(t->pairs, t->round, &scratch);
    run_each_by_thread(run, (size_t)a->n_skills + (size_t)a->n_items, 1, tally_node, t);
  }
  return run->diagnostics.errors == errors && !run_is_cancelled(run);
}

// An item that is set aside keeps what was first found, in which the others had their say.
static bool look_again(Run *run, Assessment *a, const Sample *sample) {
  g_autofree ItemFit *first = g_memdup2(a->items, (size_t)a->n_items * sizeof *a->items);
  g_auto(Arena) arena = {0};
  Tallies tallies = {a, .arena = &arena};
  if (!tally_people(run, a, sample, &tallies))
    return false;
  item_tally_conclude(tallies.items);
  dif_tally_conclude(tallies.dif);
  for (int i = 0; i < a->n_items; i++)
    a->items[i] = first[i].set_aside ? first[i] : a->items[i];
  return true;
}

static bool conclude_fit(Run *run, Assessment *a, Sample *sample, const Tallies *tallies) {
  item_tally_conclude(tallies->items);
  bool again = second_look_plan(a, sample);
  pair_tally_conclude(tallies->pairs);
  if (again)
    return look_again(run, a, sample);
  dif_tally_conclude(tallies->dif);
  return true;
}

static void count_children(Assessment *a, const Sample *sample) {
  for (ItemFit *item = a->items; item < a->items + a->n_items; item++) {
    item->n = a->simulated ? a->people : item->n;
    for (int k = 0; k < item->node->n_parents && item->n > 0; k++) {
      const Node *parent = item->node->parents[k];
      if (parent->kind != NODE_SKILL || sample->places[parent->index] == NOT_KEPT)
        continue;
      SkillQuality *skill = &a->skills[sample->places[parent->index]];
      skill->n_items++;
      skill->responses += item->n / a->people;
    }
  }
}

static Assessment *refuse_empty(Run *run, const Store *store, const char *label, bool simulated) {
  diag_add_at(&run->diagnostics, SEVERITY_ERROR, store->name, 0, CODE_RESPONSE,
              "there is not one %s to assess%s", simulated ? "item" : "response",
              label ? arena_printf(&run->diagnostics.arena, " under the label '%s'", label) : "");
  return NULL;
}

typedef enum { OF_RESPONSES, OF_DESIGN, OF_FORM } Extent;

static Assessment *assess(Run *run, const Store *store, const char *label, Extent extent) {
  g_autoptr(Assessment) a = g_new(Assessment, 1);
  *a = (Assessment){store->model, label, extent != OF_RESPONSES, .srmsr = NAN};
  Sample sample = sample_new(a, store);
  g_auto(Arena) arena = {0};
  Tallies tallies = {a, .arena = &arena};
  tallies.skills = skill_tally_new(a, &arena);
  if (!a->simulated) {
    partners_find(run, a, &sample);
    tallies.pairs = pair_tally_new(a, &sample, run_threads(run), &arena);
  }
  if (store->n_cases > 0 && !tally_people(run, a, &sample, &tallies))
    return NULL;
  if (a->people == 0)
    return refuse_empty(run, store, label, a->simulated);
  a->effective_people = a->people / sample.design_effect;
  skill_tally_conclude(tallies.skills);
  if ((extent != OF_FORM && !implied_find(run, a)) ||
      (!a->simulated && !conclude_fit(run, a, &sample, &tallies)))
    return NULL;
  count_children(a, &sample);
  return g_steal_pointer(&a);
}

Assessment *assess_responses(Run *run, const Store *store, const char *label) {
  return assess(run, store, label, OF_RESPONSES);
}

// All forms are given to the same people. Many labels are taken to be topics, and not forms.
static bool compare_forms(Run *run, Assessment *a, const Store *store) {
  g_autoptr(GPtrArray) labels = item_labels(a->model);
  if (a->label || a->n_skills == 0 || labels->len > MOST_FORMS)
    return true;
  a->forms = ARENA_NEW(&a->arena, Form, labels->len);
  for (guint k = 0; k < labels->len; k++) {
    g_autoptr(Assessment) own = assess(run, store, labels->pdata[k], OF_FORM);
    if (!own)
      return false;
    Form *form = &a->forms[a->n_forms++];
    *form = (Form){own->label, own->n_items, ARENA_NEW(&a->arena, double, a->n_skills),
                   ARENA_NEW(&a->arena, bool, a->n_skills)};
    for (int i = 0; i < a->n_skills; i++) {
      form->reliability[i] = own->skills[i].reliability;
      form->is_parent[i] = own->skills[i].n_items > 0;
    }
  }
  return true;
}

Assessment *assess_design(Run *run, const Model *model, const char *label, size_t people,
                          uint64_t seed) {
  g_auto(Arena) arena = {0};
  Store *store = sample_simulate(&arena, run, model, label, people, seed);
  g_autoptr(Assessment) a = store ? assess(run, store, label, OF_DESIGN) : NULL;
  return a && compare_forms(run, a, store) ? g_steal_pointer(&a) : NULL;
}

void assessment_free(Assessment *assessment) {
  arena_free(&assessment->arena);
  g_free(assessment);
}
