// Which function a call means, in a value or in the body of a rule.
#include "compiler/check/checker.h"

static const Function *find_function(Checker *c, const Stmt *site, const Expr *name, bool in_rule) {
  const Definition *hider = g_hash_table_lookup(c->definitions, name->text);
  if (hider) {
    bool is_list = hider->stmt->value && hider->stmt->value->kind == EXPR_LIST;
    HINT(c,
         report(c, name->span, CODE_TYPE, "%s calls '%s', which is the %s on %s and no function",
                subject(c, site), name->text, stmt_keyword(hider->stmt->kind),
                line_of(c, hider->stmt->span, name->span)),
         is_list ? "a group picks from a list with square brackets: List[Group]"
                 : "a let or rule hides a built-in of its name");
    return NULL;
  }
  const char **names = ARENA_NEW(&c->scratch, const char *, n_functions);
  int count = 0;
  for (const Function *function = functions; function < functions + n_functions; function++) {
    bool usable = in_rule ? !function->values_only : !function->rules_only;
    if (text_equal(function->name, name->text)) {
      if (!usable)
        report(c, name->span, CODE_ARITHMETIC, "%s calls '%s', which %s", subject(c, site),
               name->text,
               in_rule ? "the body of a rule may not do" : "only the body of a rule may do");
      return usable ? function : NULL;
    }
    if (usable)
      names[count++] = function->name;
  }
  Diagnostic *d = report(c, name->span, CODE_UNKNOWN_NAME,
                         "there is no function '%s', which %s calls", name->text, subject(c, site));
  if (!offer(c, d, text_equal(name->text, "ln") ? "log" : NULL))
    offer_among(c, d, name->text, names, count, "the functions are");
  return NULL;
}

const Function *check_call(Checker *c, const Stmt *site, const Expr *call, bool in_rule) {
  const Function *function = find_function(c, site, call->first, in_rule);
  if (!function)
    return NULL;
  int given = call->count - 1, wanted = MAX(function->arguments, 1);
  if (function->arguments ? given != wanted : given == 0) {
    report(c, call->span, CODE_ARITHMETIC, "in %s, '%s' takes %d argument%s, but has %d",
           subject(c, site), function->name, wanted, plural((size_t)wanted), given);
    return NULL;
  }
  FOR_CHILDREN (argument, call)
    if (argument->label) {
      report(c, argument->label->span, CODE_ARITHMETIC,
             "in %s, the arguments of '%s' take no names", subject(c, site), function->name);
      return NULL;
    }
  return function;
}
