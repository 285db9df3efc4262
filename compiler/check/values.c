// Names, lets and arithmetic.
#include "compiler/check/checker.h"

#include <math.h>

bool check_naming(Checker *c, const Stmt *site, const Expr *brackets) {
  FOR_CHILDREN (entry, brackets)
    if (!entry->label != !brackets->first->label) {
      HINT(c,
           report(c, expr_full_span(entry), CODE_SHAPE, "%s mixes named and unnamed entries",
                  subject(c, site)),
           "name all of them, or none");
      return false;
    }
  return true;
}

// The mode for a part of `whole`, or -1 if that part is a state.
static int mode_of_part(const Expr *whole, const Expr *part, StateMode mode) {
  if (is_parenthesized(whole))
    return (int)mode;
  if (whole->kind != EXPR_VECTOR && whole->kind != EXPR_LIST)
    return STATES_NOWHERE;
  bool holds_states = mode >= (whole->kind == EXPR_VECTOR ? STATES_IN_VECTORS : STATES_IN_BRACKETS);
  return holds_states && unwrap(part)->kind == EXPR_NAME ? -1 : (int)mode;
}

// Lets

typedef struct {
  Definition *let;
  StateMode mode;
  const Expr *name;
} Need;

static void find_needs(Checker *c, const Expr *expr, StateMode mode, GArray *needs) {
  Definition *let =
      expr->kind == EXPR_NAME ? g_hash_table_lookup(c->definitions, expr->text) : NULL;
  if (let && let->stmt->kind == STMT_LET)
    g_array_append_val(needs, ((Need){let, mode, expr}));
  FOR_CHILDREN (part, expr) {
    int part_mode = mode_of_part(expr, part, mode);
    bool is_function = expr->kind == EXPR_CALL && part == expr->first;
    bool is_group = expr->kind == EXPR_INDEX && part != expr->first;
    if (part_mode >= 0 && !is_function && !is_group)
      find_needs(c, part, (StateMode)part_mode, needs);
  }
}

void settle(Definition *definition, Value value) {
  for (int mode = 0; mode < STATE_MODES; mode++) {
    definition->as[mode].progress = FINISHED;
    definition->as[mode].value = value;
  }
}

static void report_too_deep(Checker *c, Definition *let) {
  if (!c->lets_too_deep)
    report(c, let->stmt->name->span, CODE_LIMIT,
           "at %s, lets are nested deeper than the limit of %d", subject(c, let->stmt),
           MAX_NESTING);
  c->lets_too_deep = true;
  settle(let, (Value){.kind = VALUE_UNKNOWN});
}

static void report_loop(Checker *c, Definition *let, const Need *need) {
  const char *through =
      need->let == let ? "" : arena_printf(&c->scratch, ", through '%s'", need->name->text);
  HINT(c,
       report(c, need->name->span, CODE_CYCLE, "%s depends on itself%s", subject(c, let->stmt),
              through),
       "a let names one value for the whole model; give the new value a new name");
  settle(let, (Value){.kind = VALUE_UNKNOWN});
}

// The lets that it needs are worked out first, so that the depths of lets and of expressions do not
// multiply on the stack.
static void work_out(Checker *c, Definition *let, StateMode mode, int level) {
  if (let->as[mode].progress != NOT_STARTED)
    return;
  if (c->tentative) {
    c->has_doubt = true;
    return;
  }
  if (let->stmt->broken || let->stmt->kind != STMT_LET) {
    settle(let, (Value){.kind = VALUE_UNKNOWN});
    return;
  }
  if (level > MAX_NESTING) {
    report_too_deep(c, let);
    return;
  }
  let->as[mode].progress = STARTED;
  g_autoptr(GArray) needs = g_array_new(FALSE, FALSE, sizeof(Need));
  find_needs(c, let->stmt->value, mode, needs);
  for (guint i = 0; i < needs->len && let->as[mode].progress == STARTED; i++) {
    const Need *need = &g_array_index(needs, Need, i);
    work_out(c, need->let, need->mode, level + 1);
    let->as[mode].depth = MAX(let->as[mode].depth, need->let->as[need->mode].depth + 1);
    if (need->let->as[need->mode].progress == STARTED)
      report_loop(c, let, need);
    else if (let->as[mode].depth > MAX_NESTING)
      report_too_deep(c, let);
  }
  if (let->as[mode].progress == STARTED) {
    Arena *written = c->written;
    c->written = c->arena; // it outlasts the node that first asks for it
    evaluate(c, let->stmt, let->stmt->value, mode, &let->as[mode].value);
    c->written = written;
    let->as[mode].progress = FINISHED;
  }
}

static bool is_same_in_all_modes(const Value *value) {
  for (int i = 0; i < value->count; i++)
    if (value->entries[i].kind != VALUE_NUMBER)
      return false;
  return true;
}

// Names in a let's brackets may be states, so they are looked up only where the let is used.
void check_lets(Checker *c) {
  for (guint i = 0; i < c->all_definitions->len; i++) {
    Definition *let = c->all_definitions->pdata[i];
    work_out(c, let, STATES_IN_BRACKETS, 0);
    if (is_same_in_all_modes(&let->as[STATES_IN_BRACKETS].value))
      let->as[STATES_NOWHERE] = let->as[STATES_IN_VECTORS] = let->as[STATES_IN_BRACKETS];
  }
}

// Names

static bool report_r_constant(Checker *c, const Expr *name) {
  static const char *const in_r[] = {"TRUE", "FALSE", "T", "F", "Inf"};
  static const char *const here[] = {"1", "0", "1", "0", "inf"};
  int found = text_find(in_r, G_N_ELEMENTS(in_r), name->text);
  if (found < 0)
    return false;
  Diagnostic *d = report(c, name->span, CODE_HABIT, "'%s' is R's", name->text);
  HINT(c, d, "write %s", here[found]);
  diag_fix(c->diagnostics, d, name->span, here[found]);
  return true;
}

static void report_unknown_name(Checker *c, const Stmt *site, const Expr *name) {
  if (may_be_declared(c, name->text) || report_r_constant(c, name))
    return;
  const Field *field = site->kind == STMT_FIELD ? field_find(site->name->text) : NULL;
  bool wants_rule = field && field->takes == TAKES_RULES,
       wants_link = field && field->takes == TAKES_LINK;
  const char *builtins[RULE_COUNT + LINK_COUNT + 1];
  int count = 0;
  for (int i = 0; (wants_rule || !field) && i < RULE_COUNT; i++)
    builtins[count++] = builtin_rules[i].name;
  for (int i = 0; (wants_link || !field) && i < LINK_COUNT; i++)
    builtins[count++] = builtin_links[i].name;
  if (!wants_rule && !wants_link)
    builtins[count++] = "inf";
  const char *meant = nearest_name(c, name->text, builtins, count, c->definitions);

  const char *kind = "value";
  if (wants_rule || wants_link)
    kind = wants_rule ? "rule" : "link";
  Diagnostic *d = report(c, name->span, CODE_UNKNOWN_NAME, "there is no %s '%s', which %s asks for",
                         kind, name->text, subject(c, site));
  if (!d || offer_in_scope(c, d, name) || offer(c, d, meant))
    return;
  if (wants_rule || wants_link)
    HINT(c, d, "the built-in %ss are %s", kind, text_list(&c->scratch, builtins, count, "and"));
  else if (field && field->takes == TAKES_STRING)
    HINT(c, d, "text goes in double quotes: \"%s\"", name->text);
  else if (field && field->takes == TAKES_THRESHOLD)
    HINT(c, d, "a threshold names a parent and its state: (Parent: %s)", name->text);
  else if (!hint_no_value(c, d, name))
    HINT(c, d, "a value gets its name from a line 'let %s = ...'", name->text);
}

static Value look_up(Checker *c, const Stmt *site, const Expr *name, StateMode mode) {
  Definition *definition = g_hash_table_lookup(c->definitions, name->text);
  if (definition) {
    note_use(c, name, definition->stmt->name);
    work_out(c, definition, mode, 0);
    if (site->kind != STMT_LET && !stmt_rubric(site))
      mark_reached(&definition->reached);
    return definition->as[mode].value;
  }
  Value value = {.kind = VALUE_RULE, .rule = rule_find(name->text)};
  if (value.rule)
    return value;
  value = (Value){.kind = VALUE_LINK, .link = link_find(name->text)};
  if (value.link)
    return value;
  if (text_equal(name->text, "inf"))
    return (Value){.kind = VALUE_NUMBER, .number = INFINITY};
  report_unknown_name(c, site, name);
  return (Value){.kind = VALUE_UNKNOWN};
}

// Expressions

static void evaluate_brackets(Checker *c, const Stmt *site, const Expr *expr, StateMode mode,
                              Value *value) {
  Value *entries = ARENA_NEW(c->written, Value, expr->count), *entry = entries;
  bool known = check_naming(c, site, expr);
  FOR_CHILDREN (part, expr) {
    if (mode_of_part(expr, part, mode) < 0)
      *entry = (Value){.kind = VALUE_NAME, .expr = part};
    else
      evaluate(c, site, part, mode, entry);
    known &= entry++->kind != VALUE_UNKNOWN;
  }
  ValueKind kind = expr->kind == EXPR_VECTOR ? VALUE_VECTOR : VALUE_LIST;
  if (known)
    *value = (Value){.kind = kind, .count = expr->count, .entries = entries};
  else
    *value = (Value){0};
}

static Value evaluate_operation(Checker *c, const Stmt *site, const Expr *expr) {
  const Function *function = expr->kind == EXPR_CALL ? check_call(c, site, expr, false) : NULL;
  const Expr *first = function ? expr->first->next : expr->first;
  if (expr->kind == EXPR_CALL && !function)
    return (Value){0};
  Value a, b;
  if (expr->kind == EXPR_INDEX && first->next->kind == EXPR_NAME) {
    evaluate(c, site, first, STATES_NOWHERE, &a);
    return a.kind == VALUE_UNKNOWN ? a : apply_pick(c, site, expr, &a);
  }
  if (!function && expr->op >= OP_LESS) {
    report(c, expr->span, CODE_ARITHMETIC, "%s has %s, which only the body of a rule may have",
           subject(c, site), expr->op == OP_INDEX ? "an index that is no group" : "a comparison");
    return (Value){0};
  }
  evaluate(c, site, first, STATES_NOWHERE, &a);
  if (first->next)
    evaluate(c, site, first->next, STATES_NOWHERE, &b);
  if (a.kind == VALUE_UNKNOWN || (first->next && b.kind == VALUE_UNKNOWN))
    return (Value){0};
  if (function && function->values_only)
    return apply_shared(c, site, expr, &a);
  if (expr->kind == EXPR_UNARY && expr->op == OP_ADD && a.derivation)
    return a;
  return apply_operation(c, site, expr, function ? function->op : expr->op, &a,
                         first->next ? &b : NULL);
}

void evaluate(Checker *c, const Stmt *site, const Expr *expr, StateMode mode, Value *value) {
  if (expr->kind == EXPR_NUMBER)
    *value = (Value){.kind = VALUE_NUMBER, .number = expr->number};
  else if (expr->kind == EXPR_UNARY && expr->op == OP_NEGATE && expr->first->kind == EXPR_NUMBER)
    *value = (Value){.kind = VALUE_NUMBER, .number = -expr->first->number};
  else if (expr->kind == EXPR_STRING)
    *value = (Value){.kind = VALUE_STRING, .text = expr->text};
  else if (expr->kind == EXPR_NAME)
    *value = look_up(c, site, expr, mode);
  else if (is_parenthesized(expr))
    evaluate(c, site, expr->first, mode, value);
  else if (expr->kind == EXPR_VECTOR || expr->kind == EXPR_LIST)
    evaluate_brackets(c, site, expr, mode, value);
  else if (expr->kind == EXPR_ERROR)
    *value = (Value){0};
  else
    *value = evaluate_operation(c, site, expr);
  value->expr = expr;
}
