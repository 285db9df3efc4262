#include "jobs/report_page.h"

#include "runtime/plots/diagram.h"
#include "runtime/plots/report.h"

// Whether a node says nothing of its own about what a rubric's table of levels shows.
static bool keeps_levels(const Block *own) {
  return !own->table && own->n_levels == 0 && !own->given[SETTING_RULE] && !own->given[SETTING_Q] &&
         !own->given[SETTING_LINK] && !own->given[SETTING_THRESHOLD];
}

static void free_rubric(gpointer rubric) {
  g_ptr_array_unref(((ReportRubric *)rubric)->users);
  g_free(rubric);
}

// The rubrics that are in use, in the order of their first users.
static GPtrArray *find_rubrics(const Compilation *compilation) {
  GPtrArray *rubrics = g_ptr_array_new_with_free_func(free_rubric);
  g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < compilation->model.n_nodes; i++) {
    Node *node = &compilation->model.nodes[i];
    if (!node->rubric)
      continue;
    ReportRubric *rubric = g_hash_table_lookup(found, node->rubric);
    if (!rubric) {
      const Rubric *written = g_hash_table_lookup(compilation->rubrics, node->rubric);
      const Expr *title = written->stmt->title;
      rubric = g_new(ReportRubric, 1);
      *rubric = (ReportRubric){node->rubric, title ? title->text : NULL, written->placeholders,
                               node, .users = g_ptr_array_new()};
      g_hash_table_insert(found, (char *)node->rubric, rubric);
      g_ptr_array_add(rubrics, rubric);
    }
    g_ptr_array_add(rubric->users, node);
    if (!rubric->as_written && keeps_levels(compilation->origins[i].blocks[OWN])) {
      rubric->sample = node;
      rubric->as_written = true;
    }
  }
  return rubrics;
}

static const ReportFindings *place_findings(Arena *arena, const Results *results) {
  const char **places = ARENA_NEW(arena, const char *, results->findings->len);
  for (guint i = 0; i < results->findings->len; i++) {
    Span span = finding_span(results, &g_array_index(results->findings, Finding, i));
    // A page is passed on, and the folders of its author's machine are not the reader's business.
    g_autofree char *file = span.source ? g_filename_display_basename(span.source->path) : NULL;
    places[i] = file ? arena_printf(arena, "%s, line %u", file, span_line(span)) : NULL;
  }
  ReportFindings findings = {results->assessment, results->findings, places};
  return arena_copy(arena, &findings, sizeof findings);
}

const char *job_write_page(Job *job, OutFile *file, const Compilation *compilation, Colour colour,
                           const Results *results) {
  g_autoptr(GString) network = g_string_new(NULL);
  g_autoptr(GError) lack = NULL;
  network_append(network, &compilation->model, colour, false, &lack);
  g_autoptr(GPtrArray) rubrics = find_rubrics(compilation);
  g_autofree const Node **warned = compilation_blame(compilation);
  Report report = {.model = &compilation->model,
                   .colour = colour,
                   .network = lack ? NULL : network->str,
                   .network_lack = lack ? lack->message : NULL,
                   .rubrics = rubrics,
                   .warnings = &compilation->diagnostics,
                   .warned = warned,
                   .findings = results ? place_findings(&job->arena, results) : NULL};
  report_write(job->run, &report, file);
  return lack ? arena_printf(&job->arena, "the report has no picture of the network, because %s",
                             lack->message)
              : NULL;
}
