#include "jobs/report_page.h"

#include "base/text.h"
#include "runtime/plots/diagram.h"
#include "runtime/plots/report.h"

// Whether a node says nothing of its own about what a rubric's table of levels shows.
static bool keeps_levels(const Block *own) {
  return !own->table && own->n_levels == 0 && !own->given[SETTING_RULE] && !own->given[SETTING_Q] &&
         !own->given[SETTING_LINK] && !own->given[SETTING_THRESHOLD];
}

static const Node *bare_levels(Arena *arena, const Block *block) {
  const char **descriptions = ARENA_NEW(arena, const char *, block->states.count);
  Node *node = ARENA_NEW(arena, Node, 1);
  *node = (Node){.n_states = block->states.count, .states = block->states.names};
  for (const Level *level = block->levels; level < block->levels + block->n_levels; level++) {
    int state = level->description ? text_find(node->states, node->n_states, level->state) : -1;
    if (state >= 0) {
      descriptions[state] = level->description;
      node->level_descriptions = descriptions;
    }
  }
  return node;
}

static ReportRubric *describe_rubric(Arena *arena, const Rubric *written) {
  const Block *block = written->block;
  ReportRubric *rubric = ARENA_NEW(arena, ReportRubric, 1);
  *rubric = (ReportRubric){.name = written->stmt->name->text,
                           .title = written->stmt->title ? written->stmt->title->text : NULL,
                           .description = given_text(block->given[SETTING_DESCRIPTION]),
                           .placeholders = written->placeholders,
                           .n_placeholders = written->n_placeholders,
                           .users = arena_list(arena),
                           .sample = block->states.count ? bare_levels(arena, block) : NULL,
                           .as_written = true};
  return rubric;
}

static void add_user(ReportRubric *rubric, Node *node, const Block *own) {
  if (rubric->sample && (!rubric->users->len || (!rubric->as_written && keeps_levels(own)))) {
    rubric->sample = node;
    rubric->as_written = keeps_levels(own);
  }
  g_ptr_array_add(rubric->users, node);
}

// All rubrics, as they are declared.
static GPtrArray *find_rubrics(Arena *arena, const Compilation *compilation) {
  GPtrArray *rubrics = arena_list(arena);
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < compilation->instances->len; i++) {
    const Stmt *stmt = compilation->instances->pdata[i];
    if (stmt->kind != STMT_RUBRIC)
      continue;
    ReportRubric *rubric =
        describe_rubric(arena, g_hash_table_lookup(compilation->rubrics, stmt->name->text));
    g_hash_table_insert(by_name, (char *)rubric->name, rubric);
    g_ptr_array_add(rubrics, rubric);
  }
  for (int i = 0; i < compilation->model.n_nodes; i++) {
    Node *node = &compilation->model.nodes[i];
    if (node->rubric)
      add_user(g_hash_table_lookup(by_name, node->rubric), node,
               compilation->origins[i].blocks[OWN]);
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
  GPtrArray *rubrics = find_rubrics(&job->arena, compilation);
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
