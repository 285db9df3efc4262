// What all passes use to report.
#include "compiler/check/checker.h"

// `shared(x)` has the value of x, and so has its faults.
static const Expr *value_within(const Expr *expr, Code code) {
  expr = unwrap(expr);
  return expr_is_shared_call(expr) && code != CODE_SHARED ? unwrap(expr->first->next) : expr;
}

static Diagnostic *add(Checker *c, Span span, const Expr *at, Code code, const char *message) {
  c->has_doubt = true;
  if (c->tentative)
    return NULL;
  const Instance *instance = instance_of(c->current);
  Mistake mistake = {.span = span};
  at = at || !instance ? at : stmt_find_expr(c->current, span);
  if (instance && (at || span_contains(c->current->span, span)))
    mistake.scope = instance->scope;
  // A message at a node's name is about the node, unless it is that the name is taken.
  if (at && bound_of(value_within(at, code)) &&
      (!instance || at != c->current->name || code == CODE_DUPLICATE))
    mistake.culprit = value_within(at, code);
  return reporter_add(c->reporter, mistake, code, message);
}

Diagnostic *report(Checker *c, Span span, Code code, const char *format, ...) {
  return add(c, span, NULL, code, ARENA_FORMATTED(&c->scratch, format));
}

Diagnostic *report_at(Checker *c, const Expr *at, Code code, const char *format, ...) {
  return add(c, at->span, at, code, ARENA_FORMATTED(&c->scratch, format));
}

bool offer(Checker *c, Diagnostic *d, const char *meant) {
  if (d && meant) {
    HINT(c, d, "did you mean '%s'?", meant);
    if (d != c->displaced)
      diag_fix(c->diagnostics, d, d->span, meant);
  }
  return meant;
}

void offer_among(Checker *c, Diagnostic *d, const char *name, const char *const *names, int count,
                 const char *lead) {
  if (d && !offer(c, d, suggest_among(name, names, count)) && count > 0)
    HINT(c, d, "%s %s", lead, text_list(&c->scratch, names, count, "and"));
}

const char *rebracket(Checker *c, const Value *value, const char *brackets,
                      const char *const *names) {
  GString *text = g_string_new_len(brackets, 1);
  for (int i = 0; i < value->count; i++) {
    Span span = expr_full_span(value->entries[i].expr);
    if (i > 0)
      g_string_append(text, ", ");
    if (names && brackets[0] == '[')
      syntax_append_state(text, names[i]);
    else if (names)
      g_string_append(text, names[i]);
    g_string_append_printf(text, "%s%.*s", names ? ": " : "", span_length(span), span_text(span));
  }
  return arena_take(&c->scratch, g_string_append_c(text, brackets[1]));
}

void offer_brackets(Checker *c, Diagnostic *d, const Value *value, const char *brackets,
                    const char *const *names, const char *lead) {
  if (!d)
    return;
  if (value->computed) { // its entries are not what they say
    HINT(c, d, "%s %c%s%s...%c", lead, brackets[0], names ? names[0] : "", names ? ": " : "",
         brackets[1]);
    return;
  }
  const char *fixed = rebracket(c, value, brackets, names);
  Span span = value->expr->span;
  HINT(c, d, "%s %s", lead, fixed);
  if (span_contains(span, d->span) && !memchr(span_text(span), '#', (size_t)span_length(span)))
    diag_fix(c->diagnostics, d, span, fixed);
}

const char *nearest_name(Checker *c, const char *name, const char *const *builtins, int count,
                         GHashTable *declared) {
  Suggestion suggestion = suggest_for(name);
  for (int i = 0; i < count; i++)
    suggest_consider(&suggestion, builtins[i]);
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, declared);
  for (gpointer key;
       !diag_is_flooded(c->diagnostics) && g_hash_table_iter_next(&iterator, &key, NULL);)
    suggest_consider(&suggestion, key);
  return suggestion.best;
}

bool may_be_declared(const Checker *c, const char *name) {
  const char *dot = strchr(name, '.');
  if (c->compilation->incomplete || g_hash_table_contains(c->broken_names, dot ? dot + 1 : name))
    return true;
  g_autofree char *task = dot ? g_strndup(name, (gsize)(dot - name)) : NULL;
  return task && g_hash_table_contains(c->broken_names, task);
}

const char *describe_value(const Value *value) {
  static const char *const names[] = {"unknown", "a number", "a string", "a name",
                                      "a rule",  "a link",   "a vector", "a list"};
  return names[value->kind];
}

Span place_in(const Stmt *stmt, Span span) {
  bool is_argument = stmt->is_instance && stmt_find_expr(stmt, span);
  return span_contains(stmt->span, span) || is_argument || !stmt->value ? span : stmt->value->span;
}

bool may_be_node(const Checker *c, const char *name) {
  return c->compilation->lost_nodes || may_be_declared(c, name);
}

// Outside its task, a node goes by its full name.
static const char *suggest_node(Checker *c, const Node *child, const char *name, bool group) {
  Suggestion suggestion = suggest_for(name);
  for (int i = 0; i < c->model->n_nodes && !diag_is_flooded(c->diagnostics); i++) {
    const Node *node = &c->model->nodes[i];
    if (node == child || (group && node->kind != NODE_GROUP))
      continue;
    if (text_equal(node->short_name, name))
      return node->name;
    suggest_consider(&suggestion, node->task == child->task && !strchr(name, '.') ? node->short_name
                                                                                  : node->name);
  }
  return suggestion.best;
}

void offer_node(Checker *c, Diagnostic *d, const Node *child, const char *name,
                const char *keyword) {
  if (d && !offer(c, d, suggest_node(c, child, name, text_equal(keyword, "group"))))
    HINT(c, d, "declare it: %s %s", keyword, name_from_text(&c->scratch, name, "Skill"));
}

bool check_constant(Checker *c, const Stmt *site, const Value *number) {
  if (!number->derivation)
    return true;
  bool is_shared = number->derivation->has_shared;
  HINT(c,
       report(c, place_in(site, number->expr->span), is_shared ? CODE_SHARED : CODE_GROUP,
              "%s cannot take %s", subject(c, site),
              is_shared ? "a shared number" : "a number that a group picks"),
       "only alpha, ln_alpha, beta, intercept, shift, scale, guess and slip can");
  return false;
}

const char *subject(Checker *c, const Stmt *stmt) {
  return stmt_subject(&c->scratch, stmt);
}

const char *line_of(Checker *c, Span span, Span seen_from) {
  if (span.source == seen_from.source)
    return arena_printf(&c->scratch, "line %u", span_line(span));
  return arena_printf(&c->scratch, "line %u of %s", span_line(span), span.source->path);
}

void note_use(Checker *c, const Expr *at, const Expr *declared) {
  if (c->uses && declared)
    g_array_append_val(c->uses, ((Use){expr_origin(at), declared}));
}

void note_node_use(Checker *c, const Expr *path, const Node *node) {
  if (!c->uses || !node)
    return;
  const Stmt *declaration = c->decls[node->index].origins->declaration;
  Span at = expr_origin(path), task = at;
  if (declaration->owner && strchr(path->text, '.')) {
    if (!memchr(span_text(at), '.', (size_t)span_length(at))) // a variable stands for the task
      at = path->span;
    const char *text = span_text(at), *dot = memchr(text, '.', (size_t)span_length(at));
    task.end = MIN(task.end, task.start + (uint32_t)strcspn(span_text(task), ". \t\r\n#"));
    g_array_append_val(c->uses, ((Use){task, declaration->owner->name}));
    at.start += dot ? (uint32_t)(dot + 1 + strspn(dot + 1, " \t\r\n") - text) : 0;
  }
  g_array_append_val(c->uses, ((Use){at, declaration->name}));
}
