#include "jobs/fit/summary.h"

#include "base/grid.h"
#include "base/number.h"
#include "base/text.h"
#include "jobs/fit/wording.h"

#include <math.h>

enum { MOST_LISTED = 40, SE_DIGITS = 3 }; // findings of one kind; the JSON has them all

typedef struct {
  const Fit *fit;
  bool has_errors;
} EstimateTable;

static void fill_estimates(Grid *grid, const void *context) {
  const EstimateTable *table = context;
  const Fit *fit = table->fit;
  grid_texts(grid, (const char *[]){"node", "parameter", " before", " after", "se"},
             table->has_errors ? 5 : 4);
  g_autoptr(GString) name = g_string_new(NULL);
  for (guint i = 0; grid_end_row(grid) && i < fit->estimates->len; i++) {
    const Estimate *estimate = &g_array_index(fit->estimates, Estimate, i);
    estimate_append(g_string_truncate(name, 0), fit, estimate);
    grid_text(grid, parameter_owner(&fit->model, estimate->parameter));
    grid_text(grid, name->str);
    grid_signed(grid, estimate->before);
    grid_signed(grid, estimate->after);
    if (table->has_errors)
      grid_text(grid, isnan(estimate->se) ? "none" : number_text(estimate->se, SE_DIGITS).text);
  }
}

static void append_overview(GString *out, const Fit *fit) {
  guint iterations = fit->objective->len;
  g_string_append_printf(out, "%s after %u iteration%s\n",
                         fit->converged ? "converged" : "did not converge", iterations,
                         plural(iterations));
  if (fit->starts > 1)
    g_string_append_printf(out, "starts           %d, of which %d reached this maximum\n",
                           fit->starts, fit->starts_at_best);
  g_string_append_printf(out, "people           %s\n", number_text(fit->cases, 12).text);
  g_string_append_printf(out, "free parameters  %zu\n", fit->n_free);
  g_string_append_printf(out, "log-likelihood   %.4f (from %.4f)\n", fit->loglik,
                         fit->loglik_before);
  g_string_append_printf(out, "AIC              %.4f\n", fit->aic);
  g_string_append_printf(out, "BIC              %.4f\n", fit->bic);
  prior_append(g_string_append(out, "prior            "), fit);
  g_string_append(out, fit_has_prior(fit) ? "\n                 AIC and BIC compare models only "
                                            "under --prior-weight 0\n"
                                          : "\n");
}

// Findings of one kind, a line each.
typedef struct {
  GString *out;
  const char *heading;
  guint count;
} Section;

// Starts the next line, or returns false if there have been enough.
static bool next_line(Section *section) {
  if (section->count == 0)
    g_string_append_printf(section->out, "\n%s:", section->heading);
  if (section->count++ < MOST_LISTED)
    g_string_append(section->out, "\n  ");
  return section->count <= MOST_LISTED;
}

static void end_section(const Section *section) {
  if (section->count > MOST_LISTED)
    g_string_append_printf(section->out, "\n  and %u more, which --json lists",
                           section->count - MOST_LISTED);
  if (section->count > 0)
    g_string_append_c(section->out, '\n');
}

static void append_falls(GString *out, const Fit *fit, bool reversed, const char *heading) {
  Section section = {out, heading, 0};
  for (guint i = 0; i < fit->falls->len; i++) {
    const Fall *fall = &g_array_index(fit->falls, Fall, i);
    if (fall->is_reversed == reversed && next_line(&section))
      fall_append(out, fall);
  }
  end_section(&section);
}

static void append_held(GString *out, const Fit *fit) {
  Section section = {out, "held, and not counted", 0};
  for (guint i = 0; i < fit->held->len; i++) {
    const Held *held = &g_array_index(fit->held, Held, i);
    if (next_line(&section)) {
      held_append(out, fit, held);
      held_append_reason(g_string_append(out, ": "), fit, held);
    }
  }
  end_section(&section);
}

static void append_doubtful(GString *out, const Fit *fit, bool singular, const char *heading) {
  Section section = {out, heading, 0};
  for (guint i = 0; i < fit->estimates->len; i++) {
    const Estimate *estimate = &g_array_index(fit->estimates, Estimate, i);
    if (!(singular ? estimate->is_singular : estimate->ran_off) || !next_line(&section))
      continue;
    estimate_append_name(out, fit, estimate);
    if (!singular)
      g_string_append_printf(out, " stopped at %s", number_text(estimate->after, FIT_DIGITS).text);
  }
  end_section(&section);
}

static void append_sparse(GString *out, const Fit *fit) {
  Section states = {out, "states that nobody reached", 0};
  for (guint i = 0; i < fit->unreached->len; i++) {
    Answer answer = g_array_index(fit->unreached, Answer, i);
    const Node *node = &fit->model.nodes[answer.node];
    if (next_line(&states))
      g_string_append_printf(out, "%s %s", node->name, node->states[answer.state]);
  }
  end_section(&states);
  Section rows = {out, "rows that rest on fewer than five expected cases", 0};
  for (guint i = 0; i < fit->thin_rows->len; i++) {
    const ThinRow *thin = &g_array_index(fit->thin_rows, ThinRow, i);
    if (next_line(&rows)) {
      g_string_append_printf(out, "%s ", thin->node->name);
      node_append_row(out, thin->node, thin->row);
      g_string_append_printf(out, " has %s", number_text(thin->cases, 3).text);
    }
  }
  end_section(&rows);
}

void fit_write_summary(OutFile *file, const Fit *fit, const FitOptions *options) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_overview(text, fit);
  append_falls(text, fit, true, "nodes on which better people do worse");
  append_held(text, fit);
  append_sparse(text, fit);
  append_doubtful(text, fit, false, "estimates that ran off (a larger prior_weight holds them)");
  append_doubtful(text, fit, true, "no standard error, since " SINGULAR_REASON);
  append_falls(text, fit, false, "learnt tables that fall as a parent rises");
  outfile_drain(file, fit->estimates->len ? g_string_append_c(text, '\n') : text);
  if (fit->estimates->len)
    grid_write(file, fill_estimates, &(EstimateTable){fit, options->standard_errors}, false,
               FIT_DIGITS);
}
