#include "base/grid.h"
#include "base/lists.h"
#include "base/text.h"
#include "compiler/expand/instances.h"
#include "jobs/assess/results.h"

#include <math.h>

enum { MOST_FINDINGS = 10, MOST_SKILLS = 30 };

Span finding_span(const Results *results, const Finding *finding) {
  if (!finding->node)
    return (Span){0};
  const Stmt *stmt = results->compilation->origins[finding->node->index].declaration;
  bool by_task = !expr_cell(stmt->name) && stmt->owner && expr_cell(stmt->owner->name);
  return expr_origin(by_task ? stmt->owner->name : stmt->name);
}

static void append_sentence(GString *out, const char *text, int indent) {
  g_autoptr(GString) printable = g_string_new(NULL);
  text_append_printable(printable, text);
  text_append_wrapped(out, printable->str, indent);
}

static void append_finding(GString *out, const Results *results, const Finding *finding) {
  Span span = finding_span(results, finding);
  g_string_append_c(out, '\n');
  if (span.source) {
    Position at = source_position(span.source, span.start);
    text_append_printable(out, span.source->path);
    g_string_append_printf(out, ":%u:%u: %s\n", at.line, at.column, finding->kind);
  }
  append_sentence(out, finding->message, span.source ? 2 : 0);
  append_sentence(out, finding->hint, span.source ? 2 : 0);
}

// Says what the rest are: "And 12 more: 9 harder, 3 dif."
static void append_rest(GString *out, const GArray *findings) {
  g_auto(Buckets) kinds = buckets_new();
  for (guint i = MOST_FINDINGS; i < findings->len; i++)
    buckets_add(&kinds, g_array_index(findings, Finding, i).kind, NULL);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(
      text, "And %u more, which --json and -o FILE.html list:", findings->len - MOST_FINDINGS);
  for (guint k = 0; k < kinds.keys->len; k++)
    g_string_append_printf(text, " %u %s%c", ((GPtrArray *)kinds.lists->pdata[k])->len,
                           (char *)kinds.keys->pdata[k], k + 1 < kinds.keys->len ? ',' : '.');
  append_sentence(g_string_append_c(out, '\n'), text->str, 0);
}

static void put_share(Grid *grid, double value) {
  if (isfinite(value))
    grid_printf(grid, "%.2f", value);
  else
    grid_text(grid, "-");
}

static void fill_skills(Grid *grid, const void *context) {
  const Assessment *a = context;
  grid_texts(grid, (const char *[]){"skill", "items", "reliability", "accuracy", "kappa"}, 5);
  for (int i = 0; grid_end_row(grid) && i < MIN(a->n_skills, MOST_SKILLS); i++) {
    const SkillQuality *skill = &a->skills[i];
    grid_text(grid, skill->node->name);
    grid_printf(grid, "%d", skill->n_items);
    put_share(grid, skill->reliability);
    put_share(grid, skill->accuracy);
    put_share(grid, skill->kappa);
  }
}

static void fill_forms(Grid *grid, const void *context) {
  const Assessment *a = context;
  grid_text(grid, "reliability by label");
  for (int k = 0; k < a->n_forms; k++)
    grid_text(grid, a->forms[k].label);
  for (int i = 0; grid_end_row(grid) && i < MIN(a->n_skills, MOST_SKILLS); i++) {
    grid_text(grid, a->skills[i].node->name);
    for (int k = 0; k < a->n_forms; k++)
      put_share(grid, a->forms[k].reliability[i]);
  }
}

// Writes the text so far, and then the table.
static void write_table(OutFile *file, GString *out, GridFiller fill, const Assessment *a) {
  outfile_drain(file, g_string_append_c(out, '\n'));
  if (a->n_skills > MOST_SKILLS)
    g_string_append_printf(out, "and %d more\n", a->n_skills - MOST_SKILLS);
  grid_write(file, fill, a, false, 2);
}

void assessment_write_summary(OutFile *file, const Results *results) {
  const Assessment *a = results->assessment;
  const GArray *findings = results->findings;
  g_autoptr(GString) out = g_string_new(NULL);
  g_autofree char *description = assessment_describe(a);
  append_sentence(out, description, 0);
  for (guint i = 0; i < MIN(findings->len, MOST_FINDINGS); i++)
    append_finding(out, results, &g_array_index(findings, Finding, i));
  if (findings->len > MOST_FINDINGS)
    append_rest(out, findings);
  if (findings->len == 0)
    append_sentence(g_string_append_c(out, '\n'), findings_none(a), 0);
  if (a->n_skills)
    write_table(file, out, fill_skills, a);
  if (a->n_forms)
    write_table(file, out, fill_forms, a);
  outfile_drain(file, out);
}
