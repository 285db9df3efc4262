// Compiles users' rules to formulas.
#include "compiler/check/checker.h"

#include <math.h>

enum { FAILED = -1 }; // in place of an operation's number

typedef struct {
  Checker *c;
  const Stmt *stmt;
  Rule *rule;
  GArray *operations;
  int inputs[OP_K + 1]; // the operation that loads theta, alpha, beta or K, once there is one
  int parents_needed;
} RuleCompiler;

static int compile_expr(RuleCompiler *rc, const Expr *expr);

static Shape shape_of(const RuleCompiler *rc, int operation) {
  return g_array_index(rc->operations, Operation, operation).shape;
}

static int emit(RuleCompiler *rc, Operation operation) {
  g_array_append_val(rc->operations, operation);
  return (int)rc->operations->len - 1;
}

// An operation with fewer than three operands repeats its last.
static int emit_entrywise(RuleCompiler *rc, Opcode op, int a, int b, int c) {
  if (a == FAILED || b == FAILED || c == FAILED)
    return FAILED;
  Shape shape = MAX(shape_of(rc, a), MAX(shape_of(rc, b), shape_of(rc, c)));
  return emit(rc, (Operation){.op = op, .shape = shape, .operands = {a, b, c}});
}

static int emit_input(RuleCompiler *rc, Opcode op) {
  Shape shapes[] = {[OP_THETA] = SHAPE_VECTOR,
                    [OP_ALPHA] = rc->rule->alpha,
                    [OP_BETA] = rc->rule->beta,
                    [OP_K] = SHAPE_SCALAR};
  if (rc->inputs[op] == FAILED)
    rc->inputs[op] = emit(rc, (Operation){.op = op, .shape = shapes[op]});
  return rc->inputs[op];
}

static int fail(RuleCompiler *rc, const Expr *expr, const char *what, const char *hint) {
  HINT(rc->c, report(rc->c, expr->span, CODE_OWN_RULE, "in %s, %s", subject(rc->c, rc->stmt), what),
       "%s", hint);
  return FAILED;
}

static int compile_name(RuleCompiler *rc, const Expr *name) {
  static const char *const inputs[] = {"theta", "alpha", "beta", "K"};
  Checker *c = rc->c;
  int input = text_find(inputs, G_N_ELEMENTS(inputs), name->text);
  if (input >= 0)
    return emit_input(rc, (Opcode)(OP_THETA + input));
  if (!g_hash_table_contains(c->definitions, name->text) && !text_equal(name->text, "inf")) {
    if (may_be_declared(c, name->text))
      return FAILED;
    Diagnostic *d =
        report(c, name->span, CODE_UNKNOWN_NAME, "there is no value '%s', which %s asks for",
               name->text, subject(c, rc->stmt));
    if (!offer(c, d, nearest_name(c, name->text, inputs, G_N_ELEMENTS(inputs), c->definitions)))
      HINT(c, d, "a rule sees theta, alpha, beta, K, and the lets that are numbers");
    return FAILED;
  }
  Value value;
  evaluate(c, rc->stmt, name, STATES_IN_BRACKETS, &value);
  if (value.kind == VALUE_NUMBER && !check_constant(c, rc->stmt, &value))
    return FAILED;
  if (value.kind == VALUE_NUMBER)
    return emit(rc, (Operation){.op = OP_CONSTANT, .constant = value.number});
  return value.kind == VALUE_UNKNOWN
             ? FAILED
             : fail(rc, name,
                    arena_printf(&c->scratch, "'%s' is %s", name->text, describe_value(&value)),
                    "a rule sees only the lets that are numbers");
}

static int compile_reduction(RuleCompiler *rc, const Expr *call, const Function *function) {
  const Expr *argument = call->first->next;
  int result = compile_expr(rc, argument);
  if (!argument->next && result != FAILED && shape_of(rc, result) == SHAPE_VECTOR) {
    result = emit(rc, (Operation){.op = OP_REDUCE, .operands = {result}, .reducer = function->op});
    int count = text_equal(function->name, "mean") ? emit_input(rc, OP_K) : FAILED;
    return count == FAILED ? result : emit_entrywise(rc, OP_DIVIDE, result, count, count);
  }
  for (const Expr *next = argument->next; next; next = next->next) {
    int operand = compile_expr(rc, next);
    result = emit_entrywise(rc, function->op, result, operand, operand);
  }
  if (result == FAILED || (argument->next && shape_of(rc, result) == SHAPE_SCALAR))
    return result;
  const char *what = arena_printf(&rc->c->scratch, "'%s' takes one vector%s", function->name,
                                  function->arguments ? "" : ", or several scalars");
  return fail(rc, call, what,
              argument->next ? "to choose entry by entry, write ifelse(theta < 0, theta, 0)"
                             : "it runs over the parents, and this is a single number already");
}

static int compile_call(RuleCompiler *rc, const Expr *call) {
  const Function *function = check_call(rc->c, rc->stmt, call, true);
  if (!function)
    return FAILED;
  if (function->reduces)
    return compile_reduction(rc, call, function);
  const Expr *argument = call->first->next;
  int a = compile_expr(rc, argument);
  int b = argument->next ? compile_expr(rc, argument->next) : a;
  int c = argument->next ? compile_expr(rc, argument->next->next) : a;
  return emit_entrywise(rc, function->op, a, b, c);
}

static int compile_index(RuleCompiler *rc, const Expr *expr) {
  const Expr *index = expr->first->next;
  int vector = compile_expr(rc, expr->first);
  if (index->kind != EXPR_NUMBER || index->number < 1 || index->number != floor(index->number) ||
      index->number > G_MAXINT)
    return fail(rc, index, "an index is a whole number from 1 on",
                "theta[1] is the step's first parent");
  if (vector == FAILED)
    return FAILED;
  if (shape_of(rc, vector) != SHAPE_VECTOR)
    return fail(rc, expr, "a scalar has an index",
                "only a vector has entries; see how alpha and beta are declared");
  rc->parents_needed = MAX(rc->parents_needed, (int)index->number);
  return emit(rc,
              (Operation){.op = OP_INDEX, .operands = {vector}, .index = (int)index->number - 1});
}

static int compile_expr(RuleCompiler *rc, const Expr *expr) {
  expr = unwrap(expr);
  switch (expr->kind) {
  case EXPR_ERROR:
    return FAILED;
  case EXPR_NUMBER:
    return emit(rc, (Operation){.op = OP_CONSTANT, .constant = expr->number});
  case EXPR_NAME:
    return compile_name(rc, expr);
  case EXPR_CALL:
    return compile_call(rc, expr);
  case EXPR_INDEX:
    return compile_index(rc, expr);
  case EXPR_UNARY: {
    int a = compile_expr(rc, expr->first);
    return expr->op == OP_NEGATE ? emit_entrywise(rc, OP_NEGATE, a, a, a) : a;
  }
  case EXPR_BINARY: {
    int a = compile_expr(rc, expr->first), b = compile_expr(rc, expr->first->next);
    return emit_entrywise(rc, expr->op, a, b, b);
  }
  default:
    return fail(rc, expr, "only arithmetic may stand",
                "the vectors of a rule are theta, alpha and beta; a node gives their entries");
  }
}

static bool read_shape(const Expr *entry, const char *parameter, Shape *shape) {
  if (!entry->label || entry->label->kind != EXPR_NAME || entry->kind != EXPR_NAME ||
      !text_equal(entry->label->text, parameter))
    return false;
  *shape = text_equal(entry->text, "vector") ? SHAPE_VECTOR : SHAPE_SCALAR;
  return *shape == SHAPE_VECTOR || text_equal(entry->text, "scalar");
}

// Returns the operation that gives Z.
static int compile_rule(RuleCompiler *rc) {
  const Expr *head = rc->stmt->parents;
  if (head->kind == EXPR_ERROR)
    return FAILED;
  if (head->count != 2 || !read_shape(head->first, "alpha", &rc->rule->alpha) ||
      !read_shape(head->first->next, "beta", &rc->rule->beta))
    return fail(rc, head, "the parentheses must give the shapes of alpha and beta",
                "write (alpha: vector, beta: scalar), with scalar or vector for each");
  int result = compile_expr(rc, rc->stmt->value);
  if (result == FAILED || shape_of(rc, result) == SHAPE_SCALAR)
    return result;
  return fail(rc, rc->stmt->value,
              "the body is a vector, with one number for each parent, but Z is one number",
              "join the parents with sum, mean, prod, min or max");
}

void compile_own_rules(Checker *c) {
  // A let can name a rule and a rule can use a let, so all rules exist before any is compiled.
  GPtrArray *own = arena_list(&c->scratch);
  for (int i = 0; i < RULE_COUNT; i++)
    g_ptr_array_add(c->compilation->rules, (Rule *)&builtin_rules[i]);
  for (guint i = 0; i < c->all_definitions->len; i++) {
    Definition *definition = c->all_definitions->pdata[i];
    if (definition->stmt->kind != STMT_RULE || definition->stmt->broken)
      continue;
    Rule *rule = ARENA_NEW(c->arena, Rule, 1);
    *rule = (Rule){definition->stmt->name->text, .evaluate = formula_evaluate, formula_derive};
    settle(definition, (Value){.kind = VALUE_RULE, .rule = rule});
    g_ptr_array_add(c->compilation->rules, rule);
    g_ptr_array_add(own, (Stmt *)definition->stmt);
  }
  for (guint i = 0; i < own->len; i++) {
    RuleCompiler rc = {c, own->pdata[i], c->compilation->rules->pdata[RULE_COUNT + i],
                       ARENA_ARRAY(c->arena, Operation),
                       .inputs = {FAILED, FAILED, FAILED, FAILED, FAILED}};
    int last = compile_rule(&rc);
    Formula formula = {last + 1, ARRAY_ITEMS(rc.operations, Operation), rc.parents_needed};
    rc.rule->formula = last == FAILED ? NULL : arena_copy(c->arena, &formula, sizeof formula);
  }
}

bool is_broken_rule(const Rule *rule) {
  return rule->evaluate == formula_evaluate && !rule->formula;
}
