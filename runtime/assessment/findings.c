#include "runtime/assessment/findings.h"

#include "base/indices.h"
#include "base/number.h"
#include "base/text.h"

#include <math.h>

// Most severities are a size as a multiple of what matters. These stand above or below those.
static const double OF_MODEL = 1e4, OF_IMPOSSIBLE = 1e3, OF_REVERSED = 100, OF_NO_EVIDENCE = 3;

static const double MOSTLY = 0.75; // of the items, as answered by a person on average

enum {
  MANY_ITEMS = 5, // and a third of all: then it is the model that does not fit
  FEW_PEOPLE = 100,
};

typedef struct {
  const Assessment *assessment;
  Arena *arena;
  GArray *list;
} Finder;

G_GNUC_PRINTF(6, 7)
static void add(const Finder *f, const char *kind, const Node *node, double severity,
                const char *hint, const char *format, ...) {
  Finding finding = {kind, node, ARENA_FORMATTED(f->arena, format), hint, severity};
  g_array_append_val(f->list, finding);
}

// "41% are Correct, where the model expects 62%"
static const char *compare_scores(const Finder *f, const Node *item, double observed,
                                  double expected) {
  if (item->n_states == 2)
    return arena_printf(f->arena, "%.0f%% are %s, where the model expects %.0f%%", 100 * observed,
                        item->states[0], 100 * expected);
  int top = item->n_states - 1;
  return arena_printf(f->arena, "the mean score is %.2f of %d, where the model expects %.2f",
                      top * observed, top, top * expected);
}

static bool has_twin(const Assessment *a, const ItemFit *item) {
  int index = (int)(item - a->items);
  for (const ItemPair *pair = a->pairs; pair < a->pairs + a->n_pairs && pair->flagged; pair++)
    if ((pair->a == index || pair->b == index) && pair_residual(pair) > 0)
      return true;
  return false;
}

static void find_misfit(const Finder *f, const ItemFit *item) {
  const Node *node = item->node;
  double severity = item->misfit / LEAST_MISFIT, gap = item->observed - item->expected;
  bool is_level = !node->unranked && gap * gap > item->misfit * item->misfit / 2;
  if (!is_level && item->steepness > 1 && has_twin(f->assessment, item))
    return; // each predicts the other too well, and the pair has a finding
  if (is_level)
    add(f, gap > 0 ? "easier" : "harder", node, severity,
        "Look at its difficulty, and at whether it was changed or has become known.",
        "%s is %s than the model says: %s.", node->name, gap > 0 ? "easier" : "harder",
        compare_scores(f, node, item->observed, item->expected));
  else if (!node->unranked && item->steepness < 0.8)
    add(f, "flatter", node, severity,
        "Look at its wording and key, and at whether it needs these skills.",
        "%s tells better from worse people less well than the model says: scores %s.", node->name,
        item->steepness < 0.1
            ? "hardly rise with skill"
            : arena_printf(f->arena, "rise %.0f%% as much as expected", 100 * item->steepness));
  else if (!node->unranked && item->steepness > 1.2)
    add(f, "steeper", node, severity, "Look at its slope, and at whether it repeats another item.",
        "%s tells better from worse people more sharply than the model says: scores rise %.1f "
        "times as much as expected.",
        node->name, item->steepness);
  else
    add(f, "misfit", node, severity, "Look at its curve on the page, and at its steps and rule.",
        "%s does not fit: the shares of its states are typically %.0f points from the expected "
        "ones.",
        node->name, 100 * item->misfit);
}

int best_informed_skill(const Assessment *a, const ItemFit *item) {
  int best = a->n_skills ? 0 : -1;
  for (int i = 1; i < a->n_skills; i++)
    best = item->information[i] > item->information[best] ? i : best;
  return best;
}

// An item gets one finding: that which would explain the others.
static void find_item(const Finder *f, const ItemFit *item) {
  const Node *node = item->node;
  int skill = best_informed_skill(f->assessment, item);
  if (item->reversed)
    add(f, "reversed", node, OF_REVERSED - item->discrimination,
        "Look at its key or codes, and at the order of its states.",
        "%s is reversed: better people do worse on it (correlation %.2f).", node->name,
        item->discrimination);
  else if (item->impossible > 0)
    add(f, "impossible", node, OF_IMPOSSIBLE + item->impossible / item->n,
        "Look at those responses, or write a small probability, guess or slip in place of the 0.",
        "%s has %s response%s that the model rules out, given the person's others.", node->name,
        number_text(item->impossible, 6).text, item->impossible == 1 ? "" : "s");
  else if (item->flagged)
    find_misfit(f, item);
  else if (item->n > 0 && skill >= 0 && item->information[skill] < LEAST_INFORMATION)
    add(f, "uninformative", node, 1 - item->information[skill] / LEAST_INFORMATION,
        "Look at its slope and difficulty; the scores would hardly change without it.",
        "%s tells almost nothing about any skill: at most %.3f bits.", node->name,
        item->information[skill]);
}

static void find_items(const Finder *f) {
  const Assessment *a = f->assessment;
  int flagged = 0, answered = 0;
  for (const ItemFit *item = a->items; item < a->items + a->n_items; item++) {
    find_item(f, item);
    flagged += item->flagged;
    answered += item->n > 0;
  }
  if (flagged >= MANY_ITEMS && 3 * flagged >= answered)
    add(f, "model", NULL, OF_MODEL,
        "If the model has not been calibrated to such people, run pnet fit and assess the result.",
        "%d of %d items do not fit, so the scores and their reliability are in doubt too.", flagged,
        answered);
}

// By the formula of Spearman and Brown.
static const char *advise_length(const Finder *f, const SkillQuality *skill) {
  double r = skill->reliability;
  if (skill->n_items == 0 || r < 0.05)
    return "Give it items of its own, or do not report it.";
  return arena_printf(f->arena,
                      "About %.1f times the evidence would reach %.1f; or do not report it.",
                      ceil(10 * LEAST_RELIABILITY * (1 - r) / ((1 - LEAST_RELIABILITY) * r)) / 10,
                      LEAST_RELIABILITY);
}

static const char *count_evidence(const Finder *f, const SkillQuality *skill) {
  if (skill->n_items == 0)
    return f->assessment->simulated ? "it has no item of its own"
                                    : "no response bears on it directly";
  if (skill->responses > MOSTLY * skill->n_items)
    return arena_printf(f->arena, "it has %d item%s of its own", skill->n_items,
                        plural((size_t)skill->n_items));
  return arena_printf(f->arena, "on average a person answers %.1f of its %d items",
                      skill->responses, skill->n_items);
}

static void find_skills(const Finder *f) {
  const Assessment *a = f->assessment;
  for (const SkillQuality *skill = a->skills; skill < a->skills + a->n_skills; skill++) {
    if (!(skill->reliability < LEAST_RELIABILITY - 0.005)) // as it is printed
      continue;
    add(f, "unreliable", skill->node, OF_NO_EVIDENCE * (1 - skill->reliability / LEAST_RELIABILITY),
        advise_length(f, skill), "%s has too little evidence: its reliability is %.2f, and %s.",
        skill->node->name, skill->reliability, count_evidence(f, skill));
  }
}

// Labels whose items depend on different skills are topics, and no rivals.
static void find_weak_form(const Finder *f, const Form *form) {
  const Assessment *a = f->assessment;
  const Form *best = NULL;
  int skill = 0;
  double gap = LEAST_FORM_GAP;
  for (const Form *other = a->forms; other < a->forms + a->n_forms; other++) {
    if (!ARRAYS_EQUAL(form->is_parent, other->is_parent, a->n_skills))
      continue;
    for (int i = 0; i < a->n_skills; i++)
      if (other->reliability[i] - form->reliability[i] > gap) {
        gap = other->reliability[i] - form->reliability[i];
        best = other;
        skill = i;
      }
  }
  if (best)
    add(f, "form", a->skills[skill].node, gap / LEAST_FORM_GAP,
        "If these are forms of one test, they are not parallel; --label shows each alone.",
        "%s is weaker than %s: its items measure %s with a reliability of %.2f, against %.2f.",
        form->label, best->label, a->skills[skill].node->name, form->reliability[skill],
        best->reliability[skill]);
}

static void find_dif(const Finder *f, const Dif *dif) {
  const Node *item = dif->item->node;
  const char *group = dif->group->name, *state = dif->group->states[dif->state];
  const char *hint = arena_printf(
      f->arena, "Look at its content, or give it numbers of its own for each state of %s.", group);
  if (dif->in_slope)
    add(f, "dif", item, dif->size / LEAST_DIF, hint,
        "%s tells better from worse people %s sharply where %s is %s than elsewhere.", item->name,
        dif->is_higher ? "more" : "less", group, state);
  else
    add(f, "dif", item, dif->size / LEAST_DIF, hint,
        "%s is %s where %s is %s: people there score %.0f points in 100 %s than equally able "
        "others.",
        item->name, dif->is_higher ? "easier" : "harder", group, state, 100 * dif->size,
        dif->is_higher ? "more" : "less");
}

static void find_leads(const Finder *f, const GroupSummary *group) {
  const Node *node = group->node;
  int n_states = node->n_states == 2 ? 1 : node->n_states; // the second would say the same
  for (int s = 0; s < n_states; s++) {
    double lead = group->states[s].lead;
    if (group->states[s].flagged)
      add(f, "group", node, fabs(lead) / LEAST_DIF + 1,
          "Let the skills' intercept, or the items' shift, depend on the group.",
          "Where %s is %s, people do %s on most items than the model says, by %.0f points in 100 "
          "against the others.",
          node->name, node->states[s], lead > 0 ? "better" : "worse", 100 * fabs(lead));
  }
}

static void add_cluster(const Finder *f, const ItemPair *worst, GPtrArray *names) {
  const Node *a = f->assessment->items[worst->a].node, *b = f->assessment->items[worst->b].node;
  bool more = pair_residual(worst) > 0;
  const char *whose =
      names->len > 2 ? arena_printf(f->arena, "%s and %s", a->name, b->name) : "they";
  add(f, "dependent", a, fabs(pair_residual(worst)) / LEAST_PAIR_RESIDUAL,
      more ? "Look for a shared passage or a clue; a context skill can account for it."
           : "Look at whether one takes time from the other, or excludes it.",
      "%s go together %s than the model says: %s correlate %.2f, where it expects %.2f.",
      text_list(f->arena, (const char *const *)names->pdata, (int)names->len, "and"),
      more ? "more" : "less", whose, worst->observed, worst->implied);
}

// Items that are linked by flagged pairs of one sign make one finding, as a passage's do.
static void find_clusters(const Finder *f, bool more) {
  const Assessment *a = f->assessment;
  g_auto(Arena) arena = {0};
  int *joined_to = ARENA_NEW(&arena, int, a->n_items);
  GPtrArray **names = ARENA_NEW(&arena, GPtrArray *, a->n_items);
  for (int i = 0; i < a->n_items; i++)
    joined_to[i] = i;
  size_t flagged = 0;
  for (; flagged < a->n_pairs && a->pairs[flagged].flagged; flagged++)
    if ((pair_residual(&a->pairs[flagged]) > 0) == more) {
      int root = forest_root(joined_to, a->pairs[flagged].a);
      joined_to[root] = forest_root(joined_to, a->pairs[flagged].b);
    }
  for (int i = 0; i < a->n_items; i++) {
    GPtrArray **list = &names[forest_root(joined_to, i)];
    g_ptr_array_add(*list = *list ?: arena_list(&arena), (char *)a->items[i].node->name);
  }
  for (const ItemPair *pair = a->pairs; pair < a->pairs + flagged; pair++) {
    GPtrArray **list = &names[forest_root(joined_to, pair->a)];
    if (*list && (pair_residual(pair) > 0) == more)
      add_cluster(f, pair, g_steal_pointer(list));
  }
}

static int compare_findings(const void *first, const void *second) {
  const Finding *a = first, *b = second;
  return (a->severity < b->severity) - (a->severity > b->severity);
}

GArray *findings_new(Assessment *a) {
  Finder f = {a, &a->arena, g_array_new(FALSE, FALSE, sizeof(Finding))};
  find_items(&f);
  find_skills(&f);
  for (int k = 0; k < a->n_forms; k++)
    find_weak_form(&f, &a->forms[k]);
  for (size_t k = 0; k < a->n_difs; k++)
    if (a->difs[k].flagged)
      find_dif(&f, &a->difs[k]);
  for (int g = 0; g < a->n_groups; g++)
    find_leads(&f, &a->groups[g]);
  find_clusters(&f, true);
  find_clusters(&f, false);
  g_array_sort(f.list, compare_findings); // it is stable
  return f.list;
}

char *assessment_describe(const Assessment *a) {
  int answered = 0;
  double responses = 0;
  for (int i = 0; i < a->n_items; i++) {
    answered += a->items[i].n > 0;
    responses += a->items[i].n;
  }
  GString *text = g_string_new(NULL);
  g_string_append_printf(text, a->people < 10 ? "%.2g" : "%.0f", a->people);
  g_string_append_printf(text, " %s%s", a->simulated ? "simulated " : "",
                         a->people == 1 ? "person" : "people");
  if (a->effective_people != a->people)
    g_string_append_printf(text, " by weight, as good as a sample of %.0f", a->effective_people);
  if (answered < a->n_items)
    g_string_append_printf(text, ", with responses to %d of", answered);
  g_string_append_printf(text, "%s %d item%s", answered < a->n_items ? "" : ",", a->n_items,
                         plural((size_t)a->n_items));
  if (a->label)
    g_string_append_printf(text, " with the label %s", a->label);
  if (isfinite(a->srmsr))
    g_string_append_printf(text, ". SRMSR %.3f%s", a->srmsr,
                           responses < MOSTLY * answered * a->people
                               ? ", which means little if the test is adaptive"
                               : "");
  return g_string_free(g_string_append_c(text, '.'), FALSE);
}

const char *findings_none(const Assessment *a) {
  if (a->simulated)
    return "Nothing stands out in the design. Fit can be judged only from responses.";
  return a->effective_people < FEW_PEOPLE ? "Nothing stands out, but so few people can show little."
                                          : "Nothing stands out.";
}
