#include "runtime/assessment/round.h"

#include "runtime/inference/density.h"
#include "runtime/inference/scores.h"

#include <math.h>

enum { FEWEST_BLOCKS = 16, MOST_NAMED_PEOPLE = 5 };

typedef struct {
  Beliefs *beliefs;
  StoreBlock *block;
  PredictionRoom *room; // or NULL
} Examiner;

struct Rounds {
  Run *run;
  const Assessment *assessment;
  const Sample *sample;
  Network *network;
  Predictor *predictor; // or NULL
  Examiner *examiners;  // by thread
  size_t n_states;      // of all skills
  size_t most_blocks, first_block, end_block;
  Arena *arenas; // by block of the round
  Round round;
  int n_named;
  Arena arena;
};

// Judged by a few blocks from all over the store.
static size_t choose_blocks(const Rounds *r, size_t responses) {
  const Store *store = r->sample->store;
  g_autofree StoreBlock *block = store_block_new(store);
  size_t seen = 1;
  for (size_t k = 0; k < FEWEST_BLOCKS; k++) {
    sample_unpack(r->sample, k * store->n_blocks / FEWEST_BLOCKS, block);
    for (size_t i = 0; i < block->count; i++)
      seen += person_size(&block->people[i]) + r->n_states / 8;
  }
  return MIN(MAX(responses * FEWEST_BLOCKS / seen, FEWEST_BLOCKS), store->n_blocks);
}

Rounds *rounds_new(Arena *owner, Run *run, Assessment *a, const Sample *sample, size_t responses) {
  g_autofree bool *reported = reported_skills(a->model);
  Query query = {sample->observed, reported, .counting = !a->simulated,
                 .spare_bytes_a_number = (size_t)(2 + run_threads(run)) * sizeof(double)};
  Network *network = network_new(owner, run, a->model, &query);
  if (!network)
    return NULL;
  Rounds *r = ARENA_CHILD(owner, Rounds);
  *r = (Rounds){run, a, sample, .network = network};
  r->examiners = ARENA_NEW(&r->arena, Examiner, network->threads);
  if (query.counting && !(r->predictor = predictor_new(run, a, sample, network, &r->arena)))
    return NULL;
  r->n_named = a->people > 0 ? MOST_NAMED_PEOPLE : 0; // a second look would name them again
  for (int i = 0; i < r->network->threads; i++)
    r->examiners[i] = (Examiner){beliefs_new(owner, network),
                                 arena_own(owner, store_block_new(sample->store), g_free),
                                 r->predictor ? prediction_room_new(owner, r->predictor) : NULL};
  for (int i = 0; i < a->n_skills; i++)
    r->n_states += (size_t)a->skills[i].node->n_states;
  r->most_blocks = choose_blocks(r, responses);
  r->arenas = ARENA_NEW(&r->arena, Arena, r->most_blocks);
  for (size_t i = 0; i < r->most_blocks; i++)
    ARENA_OWN(owner, &r->arenas[i], arena_free);
  r->round.examinees = ARENA_NEW(&r->arena, Examinee, r->most_blocks * STORE_BLOCK_PEOPLE);
  r->round.first_response = ARENA_NEW(&r->arena, size_t, a->n_items + 2);
  return r;
}

static const int *read_groups(const Rounds *r, const Person *person, Arena *arena) {
  const Assessment *a = r->assessment;
  int *groups = ARENA_NEW(arena, int, a->n_groups);
  for (int g = 0; g < a->n_groups; g++)
    groups[g] = UNKNOWN_GROUP;
  for (size_t k = 0; a->n_groups && k < person->count; k++)
    if (a->model->nodes[person->answers[k].node].kind == NODE_GROUP)
      groups[r->sample->places[person->answers[k].node]] = person->answers[k].state;
  return groups;
}

static void examine(const Rounds *r, const Examiner *examiner, const Person *person, Arena *arena,
                    Examinee *examinee) {
  const Assessment *a = r->assessment;
  double *posterior = arena_take_bytes(
      arena, (r->n_states + (size_t)a->n_skills * SUMMARY_NUMBERS) * sizeof(double));
  examinee->posterior = posterior;
  for (int i = 0; i < a->n_skills; posterior += a->skills[i++].node->n_states + SUMMARY_NUMBERS)
    beliefs_marginal(examiner->beliefs, a->skills[i].node->index, posterior);
  examinee->groups = read_groups(r, person, arena);
  if (!examiner->room)
    return;
  Prediction *predictions = arena_take_bytes(arena, person_size(person) * sizeof(Prediction));
  examinee->predictions = predictions;
  examinee->count =
      predict(examiner->room, examiner->beliefs, person, examinee->groups, arena, predictions);
}

static void examine_block(void *context, size_t index, int thread) {
  const Rounds *r = context;
  const Examiner *examiner = &r->examiners[thread];
  Examinee *examinees = r->round.examinees + index * STORE_BLOCK_PEOPLE;
  StoreBlock *block = examiner->block;
  arena_reset(&r->arenas[index]);
  sample_unpack(r->sample, r->first_block + index, block);
  for (size_t i = 0; i < block->count; i++) {
    examinees[i] = (Examinee){.weight = block->people[i].weight};
    block->people[i].weight = 1;
  }
  beliefs_start(examiner->beliefs, block->people, block->count);
  for (Inference next; !run_is_cancelled(r->run) && beliefs_next(examiner->beliefs, &next);) {
    Examinee *examinee = &examinees[next.person];
    examinee->loglik = next.loglik;
    if (!isfinite(next.loglik))
      examinee->weight = 0;
    if (examinee->weight > 0)
      examine(r, examiner, &block->people[next.person], &r->arenas[index], examinee);
  }
}

static void report_density(const Rounds *r, size_t case_number) {
  StoreBlock *block = r->examiners[0].block;
  sample_unpack(r->sample, case_number / STORE_BLOCK_PEOPLE, block);
  density_report(r->network, &block->people[case_number % STORE_BLOCK_PEOPLE],
                 r->assessment->simulated ? "responses to all of these items make a network that is"
                                          : "this person's responses make a network that is",
                 r->sample->store->name, store_line(r->sample->store, case_number),
                 &r->run->diagnostics);
}

// Returns false if someone's tree is too dense.
static bool report_refused(Rounds *r) {
  for (size_t i = 0; i < r->round.n_examinees; i++) {
    size_t case_number = r->first_block * STORE_BLOCK_PEOPLE + i;
    double loglik = r->round.examinees[i].loglik;
    if (isnan(loglik)) {
      report_density(r, case_number);
      return false;
    }
    if (isinf(loglik) && r->n_named++ < MOST_NAMED_PEOPLE)
      diag_add_at(&r->run->diagnostics, SEVERITY_WARNING, r->sample->store->name,
                  store_line(r->sample->store, case_number), CODE_IMPOSSIBLE,
                  "what is known of this person is impossible under the model, so they and any "
                  "others like them are left out");
  }
  return true;
}

// A counting sort, which keeps the order of the people.
static void sort_by_item(Rounds *r) {
  Round *round = &r->round;
  size_t n_items = (size_t)r->assessment->n_items, *first = round->first_response;
  const Examinee *end = round->examinees + round->n_examinees;
  memset(first, 0, (n_items + 2) * sizeof *first);
  for (const Examinee *e = round->examinees; e < end; e++)
    for (size_t k = 0; k < e->count; k++)
      first[e->predictions[k].item + 2]++;
  for (size_t i = 0; i < n_items; i++)
    first[i + 2] += first[i + 1];
  round->responses = arena_take_bytes(&r->arenas[0], first[n_items + 1] * sizeof(Response));
  for (const Examinee *e = round->examinees; e < end; e++)
    for (const Prediction *p = e->predictions; p && p < e->predictions + e->count; p++)
      round->responses[first[p->item + 1]++] = (Response){e, p};
}

const Round *rounds_next(Rounds *r) {
  const Store *store = r->sample->store;
  r->first_block = r->end_block;
  r->end_block = MIN(r->first_block + r->most_blocks, store->n_blocks);
  if (r->first_block == r->end_block)
    return NULL;
  r->round.n_examinees =
      MIN(r->end_block * STORE_BLOCK_PEOPLE, store->n_cases) - r->first_block * STORE_BLOCK_PEOPLE;
  size_t blocks = r->end_block - r->first_block;
  run_each_by_thread(r->run, blocks, grain_for_threads(r->run, blocks, r->network->threads),
                     examine_block, r);
  run_progress(r->run, (double)r->end_block / (double)store->n_blocks);
  if (run_is_cancelled(r->run) || !report_refused(r))
    return NULL;
  sort_by_item(r);
  return &r->round;
}
