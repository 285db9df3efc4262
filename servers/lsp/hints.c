// Inlay hints: the parent, step, state or placeholder that each unnamed entry stands for, how many
// nodes a statement generates, and the calibrated value of a written one.
#include "base/number.h"
#include "servers/lsp/request.h"
#include "servers/lsp/scope.h"

enum { PARAMETER_HINT = 2, DIGITS = 3 };

typedef struct {
  Request *request;
  json_t *hints;
  NameScope scope;
} Hinter;

// Brackets of the wrong length get none: which entry is missing would be a guess.
static void name_entries(Hinter *h, const Expr *brackets, ExprKind kind, NameList names) {
  if (!brackets || brackets->kind != kind || brackets->count != names.count || !names.names)
    return;
  const char *const *name = names.names;
  FOR_CHILDREN (entry, brackets) {
    Span start = {entry->span.source, entry->span.start, entry->span.start};
    if (!entry->label && *name && span_touches(start, h->request->at))
      json_array_append_new(h->hints,
                            json_pack("{so ss+ si sb}", "position",
                                      lsp_position(h->request->file, start.start), "label", *name,
                                      ":", "kind", PARAMETER_HINT, "paddingRight", true));
    name++;
  }
}

static void hint_after(Hinter *h, Span span, const char *label) {
  if (span_touches((Span){span.source, span.end, span.end}, h->request->at))
    json_array_append_new(h->hints, json_pack("{so ss sb}", "position",
                                              lsp_position(h->request->file, span.end), "label",
                                              label, "paddingLeft", true));
}

static void name_parents(Hinter *h, const Field *field, const Expr *value, int step) {
  if (field->takes == TAKES_NUMBERS && value->kind == EXPR_VECTOR)
    name_entries(
        h, value, EXPR_VECTOR,
        scope_step_parents(&h->scope, field->setting == SETTING_Q ? -1 : step, &h->request->arena));
}

static void hint_list(Hinter *h, const Field *field, const Expr *list) {
  name_entries(h, list, EXPR_LIST, h->scope.steps);
  int position = 0;
  FOR_CHILDREN (entry, list) {
    int step = -1;
    if (entry->label)
      step = names_find(h->scope.steps, expr_state(&h->request->arena, entry->label));
    else if (list->count == h->scope.steps.count)
      step = position++;
    if (step >= 0 || h->scope.steps.count == 0)
      name_parents(h, field, entry, step);
  }
}

static void hint_field(Hinter *h, const Stmt *stmt, int step) {
  const Field *field = stmt->value ? field_find(stmt->name->text) : NULL;
  if (!field)
    return;
  if (field->setting == SETTING_VALUES || field->setting == SETTING_CODES)
    name_entries(h, stmt->value, EXPR_LIST, h->scope.states);
  else if (stmt->value->kind != EXPR_LIST)
    name_parents(h, field, stmt->value, step);
  else if (field->setting < STEP_SETTING_COUNT || field->setting == SETTING_Q)
    hint_list(h, field, stmt->value);
}

static void hint_members(Hinter *h, const Stmt *block, int step) {
  FOR_STATEMENTS (member, block) {
    if (!span_touches(member->span, h->request->at))
      continue;
    if (member->kind == STMT_FIELD) {
      hint_field(h, member, step);
    } else if (member->kind == STMT_LINE) {
      name_entries(h, member->parents, EXPR_VECTOR, h->scope.parents);
      name_entries(h, member->value, EXPR_LIST, h->scope.states);
    } else if (member->kind == STMT_LEVEL) {
      hint_members(h, member, scope_level_step(&h->scope, member, &h->request->arena));
    } else {
      hint_members(h, member, -1);
    }
  }
}

static void hint_binding(Hinter *h, const Stmt *stmt) {
  const Node *node = h->scope.node;
  const Stmt *rubric = node ? h->request->analysis->compilation->origins[node->index].rubric : NULL;
  if (rubric)
    name_entries(h, stmt->parents, EXPR_VECTOR, names_in(rubric->parents, &h->request->arena));
}

// Those with names come last, and the placeholders with defaults may be left out.
static void hint_arguments(Hinter *h, const Stmt *task) {
  const Stmt *template =
      task->value->kind == EXPR_NAME
          ? g_hash_table_lookup(h->request->analysis->compilation->templates, task->value->text)
          : NULL;
  NameList names = template ? placeholders_of(template, &h->request->arena) : (NameList){0};
  name_entries(h, task->parents, EXPR_VECTOR,
               (NameList){MIN(names.count, task->parents->count), names.names});
}

static void hint_declarations(Hinter *h, const Stmt *first) {
  for (const Stmt *stmt = first; stmt; stmt = stmt->next) {
    if (!span_touches(stmt->span, h->request->at))
      continue;
    if (stmt->kind == STMT_TASK && stmt->value && stmt->parents)
      hint_arguments(h, stmt);
    if (stmt->kind == STMT_TASK || kind_is_generator(stmt->kind))
      hint_declarations(h, stmt->first);
    if (!stmt_is_node(stmt) && stmt->kind != STMT_RUBRIC)
      continue;
    int count = analysis_count(h->request->analysis, stmt);
    if (count > 0)
      hint_after(h, stmt->name->span, arena_printf(&h->request->arena, "×%d", count));
    h->scope = scope_of(h->request->analysis, stmt, &h->request->arena);
    if (stmt->value)
      hint_binding(h, stmt);
    hint_members(h, stmt, -1);
  }
}

static int compare_written(const void *a, const void *b) {
  const Parameter *x = *(const Parameter *const *)a, *y = *(const Parameter *const *)b;
  if (x->written.end != y->written.end)
    return x->written.end < y->written.end ? -1 : 1;
  return (x->value > y->value) - (x->value < y->value);
}

// A written value that serves several parameters gets their range.
static void hint_calibrated(Hinter *h) {
  const Model *model = &h->request->analysis->compilation->model;
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  for (size_t i = 0; i < model->n_parameters; i++) {
    Parameter *p = &model->parameters[i];
    if (p->calibrated && p->kind != PARAMETER_TABLE && span_touches(p->written, h->request->at))
      g_ptr_array_add(found, p);
  }
  g_ptr_array_sort(found, compare_written);
  for (guint first = 0, next = 0; first < found->len; first = next) {
    const Parameter *least = found->pdata[first], *most = least;
    for (;
         next < found->len && ((Parameter *)found->pdata[next])->written.end == least->written.end;
         next++)
      most = found->pdata[next];
    bool is_one = least->value == most->value;
    hint_after(h, least->written,
               arena_printf(&h->request->arena, "→ %s%s%s", number_text(least->value, DIGITS).text,
                            is_one ? "" : " to ",
                            is_one ? "" : number_text(most->value, DIGITS).text));
  }
}

json_t *answer_inlay_hints(Request *request) {
  Hinter h = {request, .hints = json_array()};
  hint_declarations(&h, request->file->tree->first);
  hint_calibrated(&h);
  return h.hints;
}
