// A template's placeholders, and the arguments that a task binds to them.
#include "compiler/expand/expander.h"

// A placeholder is written `Name`, or `Name: default`.
static const Expr *placeholder_name(const Expr *entry) {
  return entry->label ? entry->label : entry;
}

static int placeholder_count(const Stmt *template) {
  return template->parents ? template->parents->count : 0;
}

static const char **placeholder_names(Arena *arena, const Stmt *template) {
  const char **names = ARENA_NEW(arena, const char *, placeholder_count(template)), **next = names;
  for (const Expr *entry = placeholder_count(template) ? template->parents->first : NULL; entry;
       entry = entry->next)
    *next++ = placeholder_name(entry)->text;
  return names;
}

static bool check_placeholder(Expander *e, const Stmt *template, const Expr *entry,
                              const Expr *before, GHashTable *seen) {
  const Expr *name = placeholder_name(entry);
  const char *who = stmt_subject(&e->scratch, template);
  if (name->kind != EXPR_NAME || strchr(name->text, '.'))
    ADVISE(e, complain(e, name->span, NULL, CODE_TEMPLATE, "a placeholder of %s is no name", who),
           "write each as a name, with a default after a colon: (Skill, Difficulty: 0)");
  else if (!g_hash_table_add(seen, (char *)name->text))
    complain(e, name->span, NULL, CODE_DUPLICATE, "%s has the placeholder '%s' twice", who,
             name->text);
  else if (before && before->label && !entry->label)
    ADVISE(e,
           complain(e, name->span, NULL, CODE_TEMPLATE,
                    "'%s' has no default, but follows a placeholder that has one", name->text),
           "those without a default come first");
  else
    return true;
  return false;
}

bool check_template(Expander *e, const Stmt *template) {
  if (!template->brace || !template->parents)
    return template->brace;
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  const Expr *before = NULL;
  if (template->parents->count > MAX_NESTING) {
    complain(e, template->name->span, NULL, CODE_LIMIT, "%s has more than %d placeholders",
             stmt_subject(&e->scratch, template), MAX_NESTING);
    return false;
  }
  FOR_CHILDREN (entry, template->parents) {
    if (!check_placeholder(e, template, entry, before, seen))
      return false;
    before = entry;
  }
  return template->parents->kind != EXPR_ERROR;
}

static void report_no_template(Expander *e, const Stmt *task, const Binding *scope,
                               const char *name) {
  Meaning m = meaning_of(e, task->value, scope);
  Diagnostic *d = complain_of(e, &m, CODE_UNKNOWN_NAME, "there is no template '%s'", name);
  guint count;
  g_autofree const char **names =
      (const char **)g_hash_table_get_keys_as_array(e->declared[STMT_TEMPLATE], &count);
  if (g_hash_table_contains(e->declared[STMT_RUBRIC], name))
    ADVISE(e, d, "'%s' is a rubric, which makes one node: item Name = %s(...)", name, name);
  else if (count == 0)
    ADVISE(e, d, "what tasks share is declared as: template %s(Skill) { ... }", name);
  else
    advise_among(e, d, name, names, (int)count, "the templates are");
}

static const Stmt *find_template(Expander *e, const Stmt *task, const Binding *scope) {
  const Expr *name = substitute(e, task->value, scope, ROLE_TEMPLATE);
  if (name->kind != EXPR_NAME)
    return NULL;
  const Stmt *template = g_hash_table_lookup(e->declared[STMT_TEMPLATE], name->text);
  if (template)
    note_meant(e, expr_origin(name), template->name);
  else if (!e->compilation->incomplete)
    report_no_template(e, task, scope, name->text);
  return g_hash_table_contains(e->usable, template) ? template : NULL;
}

typedef struct {
  Expander *e;
  const Stmt *task, *template;
  const char **names;
  const Expr *arguments[MAX_NESTING];
} Call;

static const char *subject(const Call *call, const Stmt *stmt) {
  return stmt_subject(&call->e->scratch, stmt);
}

// The placeholder that an argument binds, or -1.
static int match_argument(const Call *call, const Expr *argument, int position, bool after_named) {
  Expander *e = call->e;
  const Expr *label = argument->label;
  int count = placeholder_count(call->template);
  if (!label && after_named)
    ADVISE(e,
           complain(e, argument->span, NULL, CODE_TEMPLATE,
                    "%s has an argument without a name after one with a name",
                    subject(call, call->task)),
           "put those without names first");
  else if (!label && position >= count)
    ADVISE(e,
           complain(e, argument->span, NULL, CODE_TEMPLATE,
                    "%s gives %d argument%s to %s, which takes %d", subject(call, call->task),
                    call->task->parents->count, plural((size_t)call->task->parents->count),
                    subject(call, call->template), count),
           "its placeholders are (%s)", text_list(&e->scratch, call->names, count, "and"));
  else if (!label)
    return position;
  if (!label)
    return -1;
  const char *name = label->kind == EXPR_NUMBER ? "a number" : label->text;
  int k = text_find(call->names, count, name);
  if (k < 0)
    advise_among(e,
                 complain(e, label->span, NULL, CODE_UNKNOWN_NAME,
                          "%s binds '%s', which is no placeholder of %s", subject(call, call->task),
                          name, subject(call, call->template)),
                 name, call->names, count, "its placeholders are");
  else if (call->arguments[k])
    complain(e, label->span, NULL, CODE_DUPLICATE, "%s binds '%s' twice", subject(call, call->task),
             name);
  else
    note_meant(e, label->span, placeholder_name(expr_child(call->template->parents, k)));
  return k >= 0 && !call->arguments[k] ? k : -1;
}

static bool match_arguments(Call *call) {
  const Expr *arguments = call->task->parents;
  if (!arguments)
    return true;
  int position = 0;
  bool after_named = false;
  FOR_CHILDREN (argument, arguments) {
    int k = match_argument(call, argument, position++, after_named);
    if (k < 0)
      return false;
    call->arguments[k] = argument;
    after_named |= argument->label != NULL;
  }
  return arguments->kind != EXPR_ERROR;
}

static void report_unbound(const Call *call, int k, const Binding *scope) {
  Expander *e = call->e;
  const char *name = call->names[k], *whose = subject(call, call->template);
  Meaning m = call->arguments[k] ? meaning_of(e, unwrap(call->arguments[k]), scope) : (Meaning){0};
  Diagnostic *d =
      m.expr ? complain_of(e, &m, CODE_CELL, "this cell is empty, but '%s' of %s has no default",
                           name, whose)
             : complain(e, call->task->value->span, NULL, CODE_TEMPLATE,
                        "%s gives nothing for '%s' of %s", subject(call, call->task), name, whose);
  ADVISE(e, d, "give it a value, or give the placeholder a default: (%s: ...)", name);
}

const Stmt *bind_template(Expander *e, const Stmt *task, const Binding *scope, Arena *arena,
                          const Binding **inner) {
  Call call = {e, task, .template = find_template(e, task, scope)};
  if (!call.template)
    return NULL;
  int count = placeholder_count(call.template);
  call.names = placeholder_names(arena, call.template);
  if (!match_arguments(&call))
    return NULL;
  Binding *bindings = ARENA_NEW(arena, Binding, count + 1);
  bindings[0] = (Binding){BINDING_TASK, .value = task->name, .scope = scope};
  const Expr *entry = count ? call.template->parents->first : NULL;
  for (int k = 0; entry; k++, entry = entry->next) {
    const Expr *argument = call.arguments[k];
    bool is_given = argument && !is_empty_cell(e, argument, scope);
    if (!is_given && !entry->label) {
      report_unbound(&call, k, scope);
      return NULL;
    }
    bindings[k + 1] = (Binding){BINDING_PLACEHOLDER, .name = placeholder_name(entry),
                                .value = is_given ? argument : entry,
                                .scope = is_given ? scope : bindings, .outer = &bindings[k]};
  }
  *inner = &bindings[count];
  return call.template;
}
