#include "cli/report_page.h"

#include "runtime/plots/diagram.h"

#include <stdio.h>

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

Status save_report(const Compilation *compilation, const PictureOptions *options,
                   const ReportFindings *findings) {
  g_autoptr(GString) network = g_string_new(NULL);
  g_autoptr(GError) lack = NULL;
  if (!network_append(network, &compilation->model, options->colour, false, &lack))
    fprintf(stderr, "pnet: note: the report has no picture of the network, because %s\n",
            lack->message);
  g_autoptr(GPtrArray) rubrics = find_rubrics(compilation);
  g_autofree const Node **warned = compilation_blame(compilation);
  Report report = {.model = &compilation->model,
                   .colour = options->colour,
                   .network = lack ? NULL : network->str,
                   .network_lack = lack ? lack->message : NULL,
                   .rubrics = rubrics,
                   .warnings = &compilation->diagnostics,
                   .warned = warned,
                   .findings = findings};
  OutFile file;
  outfile_open(&file, options->output, 0);
  report_write(cli_run(), &report, &file);
  return cli_commit(&file);
}
