#include "servers/lsp/scope.h"

#include "base/text.h"
#include "runtime/tables/links.h"
#include "servers/lsp/generators.h"

NameList placeholders_of(const Stmt *template, Arena *arena) {
  NameList names = names_in(template->parents, arena);
  const Expr *entry = names.count ? template->parents->first : NULL;
  for (const char **name = (const char **)names.names; entry; entry = entry->next)
    *name++ = expr_state(arena, placeholder_of_entry(entry));
  return names;
}

int names_find(NameList names, const char *name) {
  for (int i = 0; name && i < names.count; i++)
    if (names.names[i] && text_equal(names.names[i], name))
      return i;
  return -1;
}

NameList names_in(const Expr *brackets, Arena *arena) {
  if (!brackets || (brackets->kind != EXPR_VECTOR && brackets->kind != EXPR_LIST))
    return (NameList){0};
  const char **names = ARENA_NEW(arena, const char *, brackets->count), **next = names;
  FOR_CHILDREN (entry, brackets)
    *next++ = entry->kind == EXPR_NAME ? entry->text : expr_state(arena, entry);
  return (NameList){brackets->count, names};
}

// A field's value, looking through one `let`.
static const Expr *written_value(const Analysis *analysis, const Stmt *block, const char *name) {
  const Stmt *field = block ? stmt_field(block, name) : NULL;
  const Expr *value = field ? field->value : NULL;
  const Definition *let = value && value->kind == EXPR_NAME
                              ? g_hash_table_lookup(analysis->compilation->definitions, value->text)
                              : NULL;
  return let && let->stmt->kind == STMT_LET ? let->stmt->value : value;
}

static NameList written_states(const Analysis *analysis, const Stmt *block, Arena *arena) {
  if (stmt_field(block, "states"))
    return names_in(written_value(analysis, block, "states"), arena);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  FOR_STATEMENTS (member, block)
    if (member->kind == STMT_LEVEL && member->name)
      g_ptr_array_add(names, (char *)expr_state(arena, member->name));
  return (NameList){(int)names->len, arena_copy(arena, names->pdata, names->len * sizeof(char *))};
}

static NameList find_states(const Analysis *analysis, const NameScope *scope, const Stmt *rubric,
                            Arena *arena) {
  if (scope->node && scope->node->n_states > 0)
    return (NameList){scope->node->n_states, scope->node->states};
  NameList inherited = rubric ? written_states(analysis, rubric, arena) : (NameList){0};
  return inherited.count ? inherited : written_states(analysis, scope->stmt, arena);
}

// In a template or loop, a parent goes by what stands for it there; by nothing if that is a cell.
static const char *written_parent(const NameScope *scope, const Stmt *instance, int k,
                                  Arena *arena) {
  const Node *parent = scope->node->parents[k];
  const Expr *given = instance != scope->stmt ? instance->parents : NULL;
  for (const Expr *p = given && given->count ? given->first : NULL; p; p = p->next)
    if (bound_of(p) && p->kind == EXPR_NAME &&
        (text_equal(p->text, parent->name) || text_equal(p->text, parent->short_name)))
      return expr_cell(p) ? NULL
                          : arena_strndup(arena, span_text(p->span), (size_t)span_length(p->span));
  return node_parent_name(scope->node, k);
}

static NameList find_parents(const Analysis *analysis, const NameScope *scope, Arena *arena) {
  const Node *node = scope->node;
  if (!scope->stmt->value || !node)
    return names_in(scope->stmt->parents, arena);
  const Stmt *instance = analysis->compilation->origins[node->index].declaration;
  int count = node->n_parents - node->n_groups;
  const char **names = ARENA_NEW(arena, const char *, count);
  for (int k = 0; k < count; k++)
    names[k] = node->parents[k] ? written_parent(scope, instance, k, arena) : NULL;
  return (NameList){count, names};
}

static bool has_one_step(const Analysis *analysis, const NameScope *scope, const Stmt *rubric) {
  if (scope->node && scope->node->link)
    return scope->node->link->one_step;
  const Expr *name = written_value(analysis, scope->stmt, "link");
  name = name ? name : written_value(analysis, rubric, "link");
  const Link *link = name && name->kind == EXPR_NAME ? link_find(name->text) : NULL;
  return link ? link->one_step : scope->stmt->kind == STMT_SKILL;
}

NameScope scope_of(Analysis *analysis, const Stmt *stmt, Arena *arena) {
  // Where cells give the rubric, the first row does not speak for the others.
  bool varies = column_named_by(analysis->compilation, stmt, stmt->value).sheet;
  NameScope scope = {stmt, .node = varies ? NULL : analysis_node(analysis, stmt->name)};
  const Stmt *rubric = scope.node ? analysis->compilation->origins[scope.node->index].rubric : NULL;
  scope.parents = find_parents(analysis, &scope, arena);
  scope.states = find_states(analysis, &scope, rubric, arena);
  if (scope.states.count > 0 && !has_one_step(analysis, &scope, rubric))
    scope.steps = (NameList){scope.states.count - 1, scope.states.names};
  return scope;
}

int scope_level_step(const NameScope *scope, const Stmt *level, Arena *arena) {
  return level->name ? names_find(scope->steps, expr_state(arena, level->name)) : -1;
}

static NameList written_step_parents(const NameScope *scope, int step, Arena *arena) {
  FOR_STATEMENTS (member, scope->stmt)
    if (member->kind == STMT_LEVEL && member->parents &&
        scope_level_step(scope, member, arena) == step)
      return names_in(member->parents, arena);
  const Stmt *q = stmt_field(scope->stmt, "q");
  return q && !q->broken ? (NameList){0} : scope->parents;
}

NameList scope_step_parents(const NameScope *scope, int step, Arena *arena) {
  const Node *node = scope->node;
  if (step < 0)
    return scope->parents;
  if (!node || !node->steps || step >= node->n_steps ||
      node->n_parents - node->n_groups != scope->parents.count)
    return written_step_parents(scope, step, arena);
  const Step *resolved = &node->steps[step];
  const char **names = ARENA_NEW(arena, const char *, resolved->n_parents);
  for (int i = 0; i < resolved->n_parents; i++)
    names[i] = scope->parents.names[resolved->parents[i]];
  return (NameList){resolved->n_parents, names};
}

// An unused rubric's placeholder is taken for the node of its name, as a bare use would bind it.
NameList scope_parent_states(const Analysis *analysis, const NameScope *scope, int k) {
  const Node *parent = NULL;
  if (k >= 0 && scope->node && k < scope->node->n_parents)
    parent = scope->node->parents[k];
  else if (k >= 0 && k < scope->parents.count && scope->parents.names[k])
    parent = model_find(&analysis->compilation->model, scope->parents.names[k]);
  return parent ? (NameList){parent->n_states, parent->states} : (NameList){0};
}
