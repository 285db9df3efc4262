#include "jobs/flags.h"

#include "base/text.h"
#include "jobs/names.h"
#include "runtime/assessment/assessment.h"
#include "runtime/model/cells.h"

#include <math.h>

enum { MOST_DRAWS = 10000, MOST_DRAW_COLUMNS = 1000000, MOST_STARTS = 10000 };
static const guint64 MOST_SIMULATED = 1000000000000000, MOST_ASSESSED = 100000000;

static void refuse_value(Job *job, const char *option, const char *wanted, const char *text) {
  job_fail(job, JOB_MISUSED, "%s takes %s, not '%s'", job_option(job, option), wanted, text);
}

// `usual` where the option is not given. `range` says what it takes.
static guint64 read_count(Job *job, const char *option, const char *text, guint64 usual,
                          guint64 least, guint64 most, const char *range) {
  guint64 count;
  if (text && g_ascii_string_to_unsigned(text, 10, least, most, &count, NULL))
    return count;
  if (text)
    refuse_value(job, option, range, text);
  return usual;
}

static guint64 read_seed(Job *job, const char *text) {
  return read_count(job, "seed", text, 1, 0, G_MAXUINT64, "a whole number from 0 to 2^64 - 1");
}

// Responses

bool response_flags_are_given(const ResponseFlags *f) {
  return f->observe || f->missing || f->carry || f->lowest || f->encoding || f->weight ||
         f->long_columns || f->repeats || f->netica;
}

static void read_long_flags(Job *job, const ResponseFlags *flags, ResponseOptions *options) {
  g_auto(GStrv) names = g_strsplit(flags->long_columns, ",", -1);
  if (g_strv_length(names) != LONG_COLUMNS) {
    refuse_value(job, "long", "three columns, PERSON,ITEM,RESPONSE", flags->long_columns);
    return;
  }
  const char **columns = ARENA_NEW(&job->arena, const char *, LONG_COLUMNS);
  for (int i = 0; i < LONG_COLUMNS; i++)
    columns[i] = arena_strdup(&job->arena, g_strstrip(names[i]));
  options->long_columns = columns;
  if (g_strcmp0(flags->repeats, "first") == 0)
    options->repeats = REPEATS_FIRST;
  else if (g_strcmp0(flags->repeats, "last") == 0)
    options->repeats = REPEATS_LAST;
  else if (flags->repeats)
    refuse_value(job, "repeats", "first or last", flags->repeats);
}

static const bool *mark_observed(Job *job, const Model *model, char **lists) {
  g_autoptr(GPtrArray) skills = g_ptr_array_new();
  job_find_nodes(job, model, lists, skills);
  bool *observed = ARENA_NEW(&job->arena, bool, model->n_nodes);
  for (guint i = 0; i < skills->len; i++)
    observed[((const Node *)skills->pdata[i])->index] = true;
  return observed;
}

ResponseOptions job_response_options(Job *job, const Model *model, const ResponseFlags *flags) {
  gint64 lowest = 0;
  if (flags->lowest &&
      !g_ascii_string_to_signed(flags->lowest, 10, G_MININT, G_MAXINT, &lowest, NULL))
    refuse_value(job, "lowest", "a whole number", flags->lowest);
  for (char **code = flags->missing; code && *code; code++)
    if (!g_utf8_validate(g_strstrip(*code), -1, NULL))
      job_fail(job, JOB_MISUSED, "%s takes UTF-8 text", job_option(job, "missing"));
  ResponseOptions options = {.observe = mark_observed(job, model, flags->observe),
                             .missing = (const char *const *)flags->missing,
                             .carry = (const char *const *)flags->carry,
                             .has_lowest = flags->lowest != NULL,
                             .lowest = (int)lowest,
                             .encoding = flags->encoding,
                             .netica = flags->netica,
                             .weight = flags->weight,
                             .spell = job->spell};
  if (flags->long_columns)
    read_long_flags(job, flags, &options);
  else if (flags->repeats)
    job_fail(job, JOB_MISUSED, "%s needs %s", job_option(job, "repeats"), job_option(job, "long"));
  return options;
}

// score

Scoring job_scoring(Job *job, const ScoreFlags *flags) {
  int n_draws = (int)read_count(job, "draws", flags->draws, 0, 1, MOST_DRAWS,
                                "a whole number from 1 to 10000");
  const char *draws = job_option(job, "draws"), *history = job_option(job, "history");
  if (flags->seed && !flags->draws)
    job_fail(job, JOB_MISUSED, "%s is for %s; nothing else in the scores is random",
             job_option(job, "seed"), draws);
  if (flags->woe && !flags->history)
    job_fail(job, JOB_MISUSED, "%s weighs each response, so it needs %s", job_option(job, "woe"),
             history);
  if (flags->draws && flags->history)
    job_fail(job, JOB_MISUSED, "%s are from a person's last posterior, and do not go with %s",
             draws, history);
  return (Scoring){.request = {.profile = flags->profile, n_draws, read_seed(job, flags->seed)},
                   .digits = SCORE_DIGITS,
                   .history = flags->history};
}

static void check_request(Job *job, const ScoreRequest *request) {
  const char *nodes = job_option(job, "nodes");
  if (request->n_nodes == 0 && (request->profile || request->n_draws > 0))
    job_fail(job, JOB_MISUSED, "the model has no top-level skill, so %s needs %s",
             job_option(job, request->profile ? "profile" : "draws"), nodes);
  if ((size_t)request->n_nodes * (size_t)request->n_draws > MOST_DRAW_COLUMNS)
    job_fail(job, JOB_MISUSED,
             "%d draws of %d nodes are more than %d columns; ask for fewer, or use %s",
             request->n_draws, request->n_nodes, MOST_DRAW_COLUMNS, nodes);
}

void job_choose_scored(Job *job, const Model *model, const ScoreFlags *flags, Scoring *scoring) {
  g_autoptr(GPtrArray) nodes = g_ptr_array_new();
  for (int i = 0; !flags->nodes && i < model->n_nodes; i++)
    if (node_is_top_level_skill(&model->nodes[i]))
      g_ptr_array_add(nodes, &model->nodes[i]);
  job_find_nodes(job, model, flags->nodes, nodes);
  if (flags->woe)
    scoring->hypothesis = job_read_hypothesis(job, model, "woe", flags->woe);
  // That skill is reported, whatever "nodes" says.
  if (flags->woe && !g_ptr_array_find(nodes, scoring->hypothesis.skill, NULL))
    g_ptr_array_add(nodes, (Node *)scoring->hypothesis.skill);
  scoring->model = model;
  scoring->request.nodes = arena_copy(&job->arena, nodes->pdata, nodes->len * sizeof(Node *));
  scoring->request.n_nodes = (int)nodes->len;
  check_request(job, &scoring->request);
}

// simulate

Simulation job_simulation(Job *job, const SimulationFlags *flags) {
  if (!flags->people)
    job_fail(job, JOB_MISUSED, "%s is needed, to say how many people to draw",
             job_option(job, "people"));
  guint64 people = read_count(job, "people", flags->people, 0, 0, MOST_SIMULATED,
                              "a whole number from 0 to 10^15");
  return (Simulation){
      .people = people, .seed = read_seed(job, flags->seed), .with_skills = flags->skills};
}

// fit

static const double *read_prior_weight(Job *job, const char *text) {
  double weight = cell_number(text);
  if (!(weight >= 0 && weight <= 1e15))
    refuse_value(job, "prior-weight", "a number from 0 to 10^15", text);
  return arena_copy(&job->arena, &weight, sizeof weight);
}

FitOptions job_fit_options(Job *job, const FitFlags *flags) {
  FitOptions fit = {.skills = !flags->only || text_equal(flags->only, "skills"),
                    .items = !flags->only || text_equal(flags->only, "items"),
                    .tolerance =
                        flags->tolerance ? cell_number(flags->tolerance) : DEFAULT_TOLERANCE,
                    .standard_errors = flags->standard_errors,
                    .seed = read_seed(job, flags->seed)};
  if (!fit.skills && !fit.items)
    refuse_value(job, "only", "skills or items", flags->only);
  fit.most_iterations = (int)read_count(job, "max-iterations", flags->most_iterations,
                                        DEFAULT_MOST_ITERATIONS, 1, G_MAXINT, "a number from 1 up");
  fit.random_starts =
      (int)read_count(job, "starts", flags->starts, 1, 1, MOST_STARTS, "a number from 1 to 10000") -
      1;
  if (!(fit.tolerance > 0 && isfinite(fit.tolerance)))
    refuse_value(job, "tolerance", "a number above 0", flags->tolerance);
  if (flags->prior_weight)
    fit.prior_weight = read_prior_weight(job, flags->prior_weight);
  return fit;
}

// assess

DesignTrial job_design_trial(Job *job, const AssessFlags *flags, const ResponseFlags *reading,
                             bool has_responses) {
  if (!has_responses && response_flags_are_given(reading))
    job_fail(job, JOB_MISUSED, "the options that say how a file is read need RESPONSES");
  if (has_responses && (flags->people || flags->seed))
    job_fail(job, JOB_MISUSED, "%s is for simulated people; with RESPONSES nothing is random",
             job_option(job, flags->people ? "people" : "seed"));
  size_t people = read_count(job, "people", flags->people, 0, 1, MOST_ASSESSED,
                             "a whole number from 1 to 10^8");
  return (DesignTrial){people, read_seed(job, flags->seed)};
}

void job_check_label(Job *job, const Model *model, const char *label) {
  g_autoptr(GPtrArray) labels = item_labels(model);
  const char *const *known = (const char *const *)labels->pdata;
  if (label && text_find(known, (int)labels->len, label) < 0)
    job_fail_unknown(job, "label", label, known, (int)labels->len);
}
