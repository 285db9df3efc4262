// Hover: a node's resolved steps and the head of its table, and what other words mean.
#include "base/grid.h"
#include "base/number.h"
#include "base/text.h"
#include "runtime/model/describe.h"
#include "runtime/model/numbers.h"
#include "runtime/model/resolved.h"
#include "runtime/tables/links.h"
#include "runtime/tables/table.h"
#include "servers/lsp/scope.h"
#include "servers/lsp/uses.h"

#include <math.h>

enum {
  SHOWN_ROWS = 9,
  SHOWN_STATES = 10,
  SHOWN_LINES = 20,
  SHOWN_DECLARATIONS = 3,
  SHOWN_VARIANTS = 3,
  DIGITS = 4
};

// All that comes from the model is shown as code, so that none of it can act as markup.
typedef struct {
  Request *request;
  bool markdown;
  GString *text;
  GString *code; // of the block that is being written
} HoverText;

static void add_prose(HoverText *page, const char *prose) {
  g_string_append_printf(page->text, "%s%s", page->text->len ? "\n\n" : "", prose);
}

static void end_code(HoverText *page, const char *language) {
  g_autoptr(GString) fence = g_string_new("```");
  for (const char *at = page->code->str; (at = strchr(at, '`')); at += strspn(at, "`"))
    while (fence->len <= strspn(at, "`"))
      g_string_append_c(fence, '`');
  const char *code = g_strchomp(page->code->str);
  add_prose(page, page->markdown ? arena_printf(&page->request->arena, "%s%s\n%s\n%s", fence->str,
                                                language, code, fence->str)
                                 : code);
  g_string_truncate(page->code, 0);
}

// Nodes

static void add_heading(HoverText *page, const Node *node, NameScope scope) {
  GString *out = page->code;
  g_string_append_printf(out, "%s %s", node_kind_name(node->kind), node->name);
  if (node->rubric)
    g_string_append_printf(out, " = %s", node->rubric);
  for (int k = 0; k < scope.parents.count; k++)
    g_string_append_printf(out, "%s%s%s", k ? ", " : "(",
                           scope.parents.names[k] ? scope.parents.names[k] : "?",
                           k + 1 == scope.parents.count ? ")" : "");
  if (node->title)
    syntax_append_string(g_string_append_c(out, ' '), node->title);
  if (node->description)
    syntax_append_string(g_string_append(out, "\n  description = "), node->description);
  if (node->span > 0) {
    g_string_append_printf(out, "\n  grid = %d; span = %s", node->n_states,
                           number_text(node->span, DIGITS).text);
    return;
  }
  for (int s = 0; s < MIN(node->n_states, SHOWN_STATES); s++)
    syntax_append_state(g_string_append(out, s ? ", " : "\n  states = ["), node->states[s]);
  if (node->n_states > 0)
    g_string_append(out, node->n_states > SHOWN_STATES ? ", ...]" : "]");
}

static void add_step(GString *out, const Node *node, int s) {
  const char *name = node_step_name(node, s);
  if (name) {
    syntax_append_state(g_string_append(out, "\n  level "), name);
    describe_step_part(out, node, s, PART_PARENTS, DIGITS);
  }
  g_autoptr(GString) value = g_string_new(NULL);
  const char *indent = name ? "\n    " : "\n  ";
  for (StepPart part = PART_RULE; part < PART_COUNT; part++)
    if (describe_step_part(g_string_truncate(value, 0), node, s, part, DIGITS))
      g_string_append_printf(out, "%s%s = %s", part > PART_RULE ? "; " : indent,
                             step_part_names[part], value->str);
}

static void add_steps(GString *out, const Node *node) {
  g_string_append_printf(out, "\n  link = %s", node->link->name);
  LinkNumber numbers[4];
  for (int i = 0, count = describe_link(node, numbers); i < count; i++)
    g_string_append_printf(out, "; %s = %s", numbers[i].name,
                           number_text(numbers[i].value, DIGITS).text);
  for (int s = 0; s < MIN(node->n_steps, SHOWN_STATES); s++)
    add_step(out, node, s);
  if (node->n_steps > SHOWN_STATES)
    g_string_append_printf(out, "\n  # and %d more", node->n_steps - SHOWN_STATES);
}

static void add_variants(GString *out, const Node *node) {
  for (int v = 0; v < MIN(node_variant_count(node), SHOWN_VARIANTS); v++) {
    if (node->variants)
      variant_append(g_string_append(out, "\n  # "), node, v);
    add_steps(out, node_variant(node, v));
  }
  if (node->n_variants > SHOWN_VARIANTS)
    g_string_append_printf(out, "\n  # and %d more for other groups",
                           node->n_variants - SHOWN_VARIANTS);
}

// Calibrated values

static void append_calibrated(GString *out, const Model *model, const Parameter *p) {
  if (p->shared)
    g_string_append(out, p->shared);
  else
    parameter_append(out, model, p);
  if (p->kind != PARAMETER_TABLE)
    g_string_append_printf(out, " = %s, written %s", number_text(p->value, DIGITS).text,
                           number_text(p->source, DIGITS).text);
  if (p->kind != PARAMETER_TABLE && !isnan(p->se))
    g_string_append_printf(out, ", se %s", number_text(p->se, DIGITS).text);
  g_string_append_c(out, '\n');
}

// Those of a node, or without one the shared ones that are written in `stmt`.
static void add_calibrated(HoverText *page, const Compilation *compilation, const Node *node,
                           const Stmt *stmt) {
  if (!compilation->calibration)
    return;
  const Model *model = &compilation->model;
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  for (int i = 0; node && i < node->n_parameters; i++)
    g_ptr_array_add(found, (Parameter *)&node->parameters[i]);
  if (node && node->terms && node->parameter_of)
    run_find_parameters(node, EVERY_VARIANT, (NumberRun){0, node_number_count(node)}, found);
  for (size_t i = 0; !node && i < model->n_parameters; i++)
    if (model->parameters[i].shared && span_contains(stmt->span, model->parameters[i].written))
      g_ptr_array_add(found, &model->parameters[i]);
  int count = 0;
  for (guint i = 0; i < found->len; i++)
    if (((const Parameter *)found->pdata[i])->calibrated && count++ < SHOWN_LINES)
      append_calibrated(page->code, model, found->pdata[i]);
  if (count == 0)
    return;
  g_string_append(page->code, count > SHOWN_LINES ? "..." : "");
  add_prose(page, "Calibrated:");
  end_code(page, "text");
}

// What follows the cell of state `s`.
static const char *more_states(const Node *node, int s) {
  return s == SHOWN_STATES - 1 && node->n_states > SHOWN_STATES ? "  ..." : "";
}

static void fill_table(Grid *grid, const void *context) {
  const Node *node = context;
  int states = MIN(node->n_states, SHOWN_STATES);
  for (int k = 0; k < node->n_parents; k++)
    grid_text(grid, node_parent_name(node, k));
  for (int s = 0; s < states; s++)
    grid_printf(grid, "%s%s", node->states[s], more_states(node, s));
  for (size_t row = 0; grid_end_row(grid) && row < MIN(node->n_rows, SHOWN_ROWS); row++) {
    double p[MAX_STATES];
    table_probabilities(FRAME_ROWS(node, row, 1), p, 1);
    for (int k = 0; k < node->n_parents; k++)
      grid_text(grid, node->parents[k]->states[node_parent_state(node, row, k)]);
    for (int s = 0; s < states; s++)
      grid_printf(grid, p[s] > 0 && p[s] < 0.0005 ? "%.0e%s" : "%.3f%s", p[s],
                  more_states(node, s));
  }
}

static void add_table(HoverText *page, const Node *node) {
  OutFile file;
  outfile_open_memory(&file, page->code);
  grid_write(&file, fill_table, node, false, DIGITS);
  if (node->n_rows > SHOWN_ROWS)
    g_string_append_printf(page->code, "... %zu rows in all", node->n_rows);
  end_code(page, "text");
}

static void describe_node(HoverText *page, Analysis *analysis, const Node *node) {
  const NodeOrigins *origins = &analysis->compilation->origins[node->index];
  add_heading(page, node, scope_of(analysis, origins->declaration, &page->request->arena));
  if (origins->complete && node->link)
    add_variants(page->code, node);
  end_code(page, "pnet");
  add_calibrated(page, analysis->compilation, node, NULL);
  if (origins->complete)
    add_table(page, node);
  else
    add_prose(page, "Its steps and table appear when its errors, and its parents', are fixed.");
}

// Other declarations

static void quote_statement(HoverText *page, const Stmt *stmt) {
  const char *start = span_text(stmt->span), *end = start + span_length(stmt->span), *cut = start;
  for (int i = 0; i < SHOWN_LINES && cut < end; i++)
    cut += strcspn(cut, "\n") + 1;
  g_string_append_len(page->code, start, MIN(cut, end) - start);
  g_string_append(page->code, cut < end ? "..." : "");
  end_code(page, "pnet");
}

// The first node of a statement that may declare many.
static void describe_first_node(HoverText *page, Analysis *analysis, const Stmt *stmt) {
  int count = analysis_count(analysis, stmt);
  if (count > 1)
    add_prose(page, arena_printf(&page->request->arena, "The first of %d nodes:", count));
  describe_node(page, analysis, analysis_node(analysis, stmt->name));
}

static void describe_name(HoverText *page, const Name *name) {
  const Node *node = stmt_is_node(name->stmt) ? analysis_node(name->analysis, name->expr) : NULL;
  if (node && name->expr != name->stmt->name) { // a use has led to one of the statement's instances
    describe_node(page, name->analysis, node);
  } else if (stmt_is_node(name->stmt) && analysis_node(name->analysis, name->stmt->name)) {
    describe_first_node(page, name->analysis, name->stmt);
  } else {
    quote_statement(page, name->stmt);
    add_calibrated(page, name->analysis->compilation, NULL, name->stmt);
  }
  if (name->kind == NAME_OF_PLACEHOLDER)
    add_prose(
        page,
        name->stmt->kind == STMT_TEMPLATE
            ? "A placeholder: each task that uses the template binds a node, rubric or value to it."
            : "A placeholder: each node that uses the rubric binds a parent to it.");
}

static void describe_column(HoverText *page, SheetColumn column) {
  const SourceSheet *sheet = column.sheet;
  g_autofree char *file = g_path_get_basename(sheet->source->path);
  g_string_append_printf(page->code, "%s: %d row%s\n", file, sheet->n_rows,
                         plural((size_t)sheet->n_rows));
  for (int row = HEADER_ROW; row < MIN(sheet->n_rows, SHOWN_ROWS); row++) {
    const char *text = source_sheet_cell(sheet, row, column.index);
    text_append_printable(g_string_append_c(page->code, '\n'), text);
  }
  g_string_append(page->code, sheet->n_rows > SHOWN_ROWS ? "\n..." : "");
  end_code(page, "text");
}

// Built-in words

static const char *meaning_of(Spot spot) {
  const char *word = spot.leaf->text;
  const Field *field = spot.stmt->kind == STMT_FIELD ? field_find(spot.stmt->name->text) : NULL;
  if (spot.leaf == spot.stmt->name)
    return field ? field->meaning : NULL;
  if (field && field->setting == SETTING_ALLOW)
    return code_find(word) < CODE_COUNT ? explanations[code_find(word)].summary : NULL;
  if (field ? field->takes != TAKES_RULES && field->takes != TAKES_LINK
            : spot.stmt->kind != STMT_LET)
    return NULL;
  if (rule_find(word))
    return rule_find(word)->summary;
  return link_find(word) ? link_find(word)->summary : NULL;
}

static bool wants_markdown(const Request *request) {
  const json_t *formats = JSON_AT(request->capabilities, "textDocument", "hover", "contentFormat");
  return g_strcmp0(json_string_value(json_array_get(formats, 0)), "plaintext") != 0;
}

// For a word that means no declaration.
static void describe_word(HoverText *page, Spot spot) {
  SheetColumn column = column_named_by(page->request->analysis->compilation, spot.stmt, spot.leaf);
  const char *meaning = spot.leaf && spot.leaf->kind == EXPR_NAME ? meaning_of(spot) : NULL;
  if (column.sheet) {
    describe_column(page, column);
  } else if (meaning) {
    g_string_append(page->code, spot.leaf->text);
    end_code(page, "text");
    add_prose(page, meaning);
  }
}

json_t *answer_hover(Request *request) {
  g_autoptr(GString) text = g_string_new(NULL), code = g_string_new(NULL);
  HoverText page = {request, wants_markdown(request), text, code};
  g_autoptr(GArray) names = names_at(request);
  const Name *first = names->len ? &g_array_index(names, Name, 0) : NULL;
  Spot spot = spot_at(request->file->tree, request->at.start);
  if (spot.leaf && spot.leaf == spot.stmt->name && analysis_count(request->analysis, spot.stmt)) {
    describe_first_node(&page, request->analysis, spot.stmt);
    first = NULL;
  } else if (first) {
    for (guint i = 0; i < MIN(names->len, SHOWN_DECLARATIONS); i++)
      describe_name(&page, first + i);
  } else {
    describe_word(&page, spot);
  }
  if (text->len == 0 || (!first && !spot.leaf))
    return NULL;
  return json_pack("{s{ssso}so}", "contents", "kind", page.markdown ? "markdown" : "plaintext",
                   "value", json_text(text->str), "range",
                   lsp_range(request->file, first ? first->seen_at : spot.leaf->span));
}
