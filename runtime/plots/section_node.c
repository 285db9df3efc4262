// The report on one node, rubric or task.
#include "base/text.h"
#include "runtime/model/describe.h"
#include "runtime/model/resolved.h"
#include "runtime/plots/chart.h"
#include "runtime/plots/markup.h"
#include "runtime/plots/sections.h"
#include "runtime/tables/links.h"

static void append_heading(GString *out, const char *kind, const char *name, const char *title) {
  markup(out, "<h3><span class=\"kind %m\">%m</span> %s", kind, kind, title ?: name);
  if (title)
    markup(out, " <span class=\"name\">%s</span>", name);
  markup(out, "</h3>");
}

static void append_notes(GString *out, const char *description, const char *const *labels,
                         int n_labels) {
  if (description)
    markup(out, "<p class=\"description\">%s</p>", description);
  for (int i = 0; i < n_labels; i++)
    markup(out, "<span class=\"label\">%s</span> ", labels[i]);
}

static const char *list_separator(int index, int count) {
  if (index == 0)
    return "";
  return index == count - 1 ? " and " : ", ";
}

void section_links(GString *out, const Node *const *nodes, int count) {
  for (int i = 0; i < count; i++)
    markup(out, "%m<a href=\"#%s\">%s</a>", list_separator(i, count), nodes[i]->name,
           nodes[i]->name);
}

static void append_users(GString *out, const char *noun, const GPtrArray *users) {
  markup(out, "<p class=\"users\"><span class=\"faint\">Used by %z %m%m</span> ",
         (size_t)users->len, noun, plural(users->len));
  section_links(out, (const Node *const *)users->pdata, (int)users->len);
  markup(out, "</p>");
}

static void append_table_facts(GString *out, const Node *node) {
  RowCounts counts = count_rows(node);
  const struct {
    const char *words;
    size_t rows;
  } sorts[] = {{"written by hand", node->n_rows - counts.calibrated - counts.unlearnt},
               {"calibrated", counts.calibrated},
               {"still to be learnt, and so uniform", counts.unlearnt}};
  markup(out, "<div><dt>Probabilities<dd>");
  for (size_t i = 0, said = 0; i < G_N_ELEMENTS(sorts); i++)
    if (sorts[i].rows == node->n_rows)
      markup(out, "%m", sorts[i].words);
    else if (sorts[i].rows)
      markup(out, "%m%z row%m %m", said++ ? "; " : "", sorts[i].rows, plural(sorts[i].rows),
             sorts[i].words);
  markup(out, "</div>");
}

static void append_parameter_facts(GString *out, const Node *node) {
  g_autoptr(GPtrArray) found = g_ptr_array_new(), shared = g_ptr_array_new();
  run_find_parameters(node, EVERY_VARIANT, (NumberRun){0, node_number_count(node)}, found);
  int calibrated = 0;
  for (guint i = 0; i < found->len; i++) {
    const Parameter *parameter = found->pdata[i];
    calibrated += parameter->calibrated;
    if (parameter->shared)
      g_ptr_array_add(shared, (char *)parameter->shared);
  }
  if (calibrated)
    markup(out, "<div><dt>Calibrated<dd>%d of %d parameter%m</div>", calibrated, (int)found->len,
           plural(found->len));
  g_auto(Arena) arena = {0};
  if (shared->len)
    markup(out, "<div><dt>Shared<dd>%s</div>",
           text_list(&arena, (const char *const *)shared->pdata, (int)shared->len, "and"));
}

static void append_facts(GString *out, const Node *node) {
  markup(out, "<dl class=\"facts\"><div><dt>Depends on<dd>%m", node->n_parents ? "" : "nothing");
  section_links(out, (const Node *const *)node->parents, node->n_parents);
  markup(out, "</div>");
  if (node->rubric)
    markup(out, "<div><dt>Rubric<dd><a href=\"#rubric-%s\">%s</a></div>", node->rubric,
           node->rubric);
  if (node->link) {
    markup(out, "<div><dt>Link<dd><a href=\"#link-%m\">%m</a></div>", node->link->name,
           node->link->name);
    section_link_facts(out, node);
    append_parameter_facts(out, node);
  } else {
    append_table_facts(out, node);
  }
  markup(out, "</dl>");
}

static void append_figures(GString *out, const Excerpt *excerpt, Colour colour) {
  if (excerpt->n_held)
    markup(out, "<p class=\"message note\">This table has %z rows. These are %m %z.</p>",
           excerpt->node->n_rows,
           excerpt->rows[excerpt->count - 1] == excerpt->count - 1 ? "the first" : "only",
           excerpt->count);
  // On paper, a chart may land on the page after its heading.
  markup(out, "<div class=\"figures\"><div class=\"picture\"><h4>%s</h4>", excerpt->node->name);
  chart_append(out, excerpt, colour, false);
  markup(out, "</div><div class=\"scroll tall\">");
  excerpt_append_table(out, excerpt, true);
  markup(out, "</div></div>");
}

static void append_measured(GString *out, const Excerpt *excerpt, Colour colour,
                            const char *warnings) {
  const Node *node = excerpt->node;
  append_facts(out, node);
  markup(out, "%m", warnings);
  if (node->link || node->level_descriptions || node->bounds || node->has_values)
    section_levels(out, node, NULL);
  if (node->n_groups)
    section_variants(out, excerpt);
  append_figures(out, excerpt, colour);
}

static void append_group(GString *out, const Node *group, const char *warnings) {
  markup(out, "<p>Known of each person, and not measured.%m</p>%m",
         count_rows(group).calibrated ? " The shares are calibrated." : "", warnings);
  section_shares(out, group);
}

void section_search_text(GString *out, const Node *node) {
  markup(out, "%s %s %s ", node->name, node->title ?: "",
         node->task && node->task->title ? node->task->title : "");
  for (int k = 0; node->kind == NODE_ITEM && k < node->n_parents; k++)
    if (node->parents[k]->kind == NODE_SKILL)
      markup(out, "%s %s ", node->parents[k]->name, node->parents[k]->title ?: "");
}

void section_node(GString *out, const Node *node, Colour colour, const GPtrArray *items,
                  const char *warnings) {
  g_auto(Excerpt) excerpt = excerpt_of(node, NULL);
  append_heading(out, node_kind_name(node->kind), node->name, node->title);
  append_notes(out, node->description, node->labels, node->n_labels);
  if (items)
    append_users(out, "item", items);
  if (node->kind == NODE_GROUP)
    append_group(out, node, warnings ?: "");
  else
    append_measured(out, &excerpt, colour, warnings ?: "");
}

void section_rubric(GString *out, const ReportRubric *rubric) {
  markup(out, "<article id=\"rubric-%s\" data-find=\"%s %s\">", rubric->name, rubric->name,
         rubric->title ?: "");
  append_heading(out, "rubric", rubric->name, rubric->title);
  append_notes(out, rubric->description, NULL, 0);
  markup(out, "<dl class=\"facts\"><div><dt>Roles<dd>%m", rubric->placeholders ? "" : "any skills");
  for (int k = 0; rubric->placeholders && k < rubric->n_placeholders; k++)
    markup(out, "%m<bdi>%s</bdi>", list_separator(k, rubric->n_placeholders),
           rubric->placeholders[k]);
  markup(out, "</div></dl>");
  if (!rubric->as_written)
    markup(out, "<p>Each of its users changes some of it. These are the levels of %s.</p>",
           rubric->sample->name);
  if (rubric->sample)
    section_levels(out, rubric->sample, rubric);
  else
    markup(out, "<p>It has no levels of its own. Each of its users shows those that it has.</p>");
  if (rubric->users->len)
    append_users(out, "node", rubric->users);
  else
    markup(out, "<p>Nothing uses it.</p>");
  markup(out, "</article>\n");
}

void section_task_heading(GString *out, const Task *task) {
  append_heading(g_string_append(out, "<header>"), "task", task->name, task->title);
  append_notes(out, task->description, task->labels, task->n_labels);
  if (task->template)
    markup(out, "<dl class=\"facts\"><div><dt>Template<dd>%s</div></dl>", task->template);
  markup(out, "</header>\n");
}
