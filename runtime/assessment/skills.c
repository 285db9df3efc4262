#include "runtime/assessment/tallies.h"

#include "runtime/inference/scores.h"

#include <math.h>

// What rounding may leave of 0.
static const double ROUNDING = 1e-12;

typedef struct {
  size_t first;                   // of its states, in an examinee's posterior
  double weight, mean, deviation; // of the EAPs so far; the last is their sum of squares
  double variance;                // the sum of the posteriors'
} SkillSums;

struct SkillTally {
  Assessment *assessment;
  SkillSums *sums;
};

SkillTally *skill_tally_new(Assessment *a, Arena *arena) {
  SkillTally tally = {a, ARENA_NEW(arena, SkillSums, a->n_skills)};
  size_t first = 0;
  for (int i = 0; i < a->n_skills; i++) {
    SkillQuality *skill = &a->skills[i];
    int n_states = skill->node->n_states;
    tally.sums[i].first = first;
    first += (size_t)n_states + SUMMARY_NUMBERS;
    if (skill->node->span)
      skill->precision = ARENA_NEW(&a->arena, Precision, n_states);
    else
      skill->confusion = ARENA_NEW(&a->arena, double, n_states *n_states);
  }
  for (GroupSummary *group = a->groups; group < a->groups + a->n_groups; group++) {
    group->states = ARENA_NEW(&a->arena, GroupState, group->node->n_states);
    for (int s = 0; s < group->node->n_states; s++)
      group->states[s] =
          (GroupState){.means = ARENA_NEW(&a->arena, double, a->n_skills), .lead = NAN};
  }
  return arena_copy(arena, &tally, sizeof tally);
}

static void classify(const SkillQuality *skill, const double *posterior, int mode, double weight) {
  int n_states = skill->node->n_states;
  for (int s = 0; s < n_states; s++)
    skill->confusion[s * n_states + mode] += weight * posterior[s];
}

static void place_on_grid(const SkillQuality *skill, double eap, double variance, double weight) {
  const Node *node = skill->node;
  long state = lround((node->span - eap) / (2 * node->span) * (node->n_states - 1));
  Precision *precision = &skill->precision[CLAMP(state, 0, node->n_states - 1)];
  precision->share += weight;
  precision->sd += weight * variance;
}

void skill_tally_add(SkillTally *tally, const Round *round, int index) {
  const Assessment *a = tally->assessment;
  const SkillQuality *skill = &a->skills[index];
  const Node *node = skill->node;
  SkillSums sums = tally->sums[index];
  for (const Examinee *e = round->examinees; e < round->examinees + round->n_examinees; e++) {
    if (e->weight == 0)
      continue;
    double *posterior = e->posterior + sums.first;
    int states[FIRST_DRAW];
    scores_summarise(node, posterior, states);
    double eap = posterior[node->n_states], variance = pow(posterior[node->n_states + 1], 2);
    double step = eap - sums.mean;
    sums.weight += e->weight;
    sums.mean += step * (e->weight / sums.weight);
    sums.deviation += e->weight * step * (eap - sums.mean);
    sums.variance += e->weight * variance;
    if (skill->confusion)
      classify(skill, posterior, states[STATE_MODE], e->weight);
    else
      place_on_grid(skill, eap, variance, e->weight);
    for (int g = 0; g < a->n_groups; g++)
      if (e->groups[g] != UNKNOWN_GROUP)
        a->groups[g].states[e->groups[g]].means[index] += e->weight * eap;
  }
  tally->sums[index] = sums;
}

// How much of the way from `baseline` to 1 the accuracy has come.
static double gain_over(double accuracy, double baseline) {
  double gain = baseline < 1 - ROUNDING ? (accuracy - baseline) / (1 - baseline) : NAN;
  return fabs(gain) < ROUNDING ? 0 : gain;
}

static void conclude_confusion(SkillQuality *skill, double people) {
  int n = skill->node->n_states;
  double *shares = skill->confusion, by_chance = 0, commonest = 0;
  for (int i = 0; i < n * n; i++)
    shares[i] /= people;
  skill->accuracy = 0;
  for (int s = 0; s < n; s++) {
    double truly = 0, called = 0;
    for (int other = 0; other < n; other++) {
      truly += shares[s * n + other];
      called += shares[other * n + s];
    }
    skill->accuracy += shares[s * n + s];
    by_chance += truly * called;
    commonest = MAX(commonest, truly);
  }
  skill->kappa = gain_over(skill->accuracy, by_chance);
  skill->lambda = gain_over(skill->accuracy, commonest);
}

static void conclude_precision(SkillQuality *skill, double people) {
  skill->accuracy = skill->kappa = skill->lambda = NAN;
  for (Precision *p = skill->precision; p < skill->precision + skill->node->n_states; p++)
    *p = (Precision){p->share / people, sqrt(p->sd / p->share)};
}

void skill_tally_conclude(const SkillTally *tally) {
  const Assessment *a = tally->assessment;
  for (int i = 0; i < a->n_skills; i++) {
    SkillQuality *skill = &a->skills[i];
    const SkillSums *sums = &tally->sums[i];
    double reliability = sums->deviation / (sums->deviation + sums->variance);
    skill->reliability = reliability < ROUNDING ? 0 : reliability;
    skill->mean = sums->mean;
    skill->sd = sqrt(MAX(sums->deviation, 0) / sums->weight);
    skill->error = sqrt(sums->variance / sums->weight);
    if (skill->confusion)
      conclude_confusion(skill, sums->weight);
    else
      conclude_precision(skill, sums->weight);
    for (const GroupSummary *group = a->groups; group < a->groups + a->n_groups; group++)
      for (int s = 0; s < group->node->n_states; s++)
        group->states[s].means[i] /= group->states[s].n;
  }
}
