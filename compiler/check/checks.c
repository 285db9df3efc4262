// The named checks. They look at nodes that are free of errors, and `allow` turns each one off.
#include "compiler/check/checker.h"

#include "base/number.h"
#include "runtime/model/state_order.h"
#include "runtime/tables/analysis.h"

#include <math.h>

typedef struct {
  Checker *c;
  const NodeDecl *decl;
  const Node *node;
  const TableFindings *findings;
  Code code;
} Subject;

static Diagnostic *G_GNUC_PRINTF(3, 4) say(const Subject *s, Span span, const char *format, ...) {
  const char *text = ARENA_FORMATTED(&s->c->scratch, format);
  return report(s->c, span, s->code, "%s %s", subject(s->c, s->decl->origins->declaration), text);
}

static Span name_span(const Subject *s) {
  return s->decl->origins->declaration->name->span;
}

static void advise(const Subject *s, Diagnostic *d, const char *advice) {
  HINT(s->c, d, "%s; if it is meant so, add allow = %s", advice, explanations[s->code].name);
}

// A link ranks its own node's states and those of its parents. Written tables do not.
static void check_state_order(const Subject *s) {
  const Node *node = s->node;
  if (node->kind == NODE_GROUP || !s->decl->states.look_lowest_first ||
      !(node->link || s->decl->has_linked_child ||
        states_plainly_rise(node->states, node->n_states)))
    return;
  const Stmt *origin = s->decl->states.origin;
  advise(s,
         say(s, (origin->value ? origin->value : origin->name)->span,
             "has states from '%s' to '%s', which look lowest first", node->states[0],
             node->states[node->n_states - 1]),
         "states run highest first, and this order makes more skill do worse: reverse it, and the "
         "lists that follow it");
}

static void check_bounds_order(const Subject *s) {
  const Node *node = s->node;
  if (!node->bounds)
    return;
  bool rising = node->bounds[0] < node->bounds[node->n_states];
  if (states_size_order(node->states, node->n_states) == (rising ? HIGHEST_FIRST : LOWEST_FIRST))
    advise(s,
           say(s, s->decl->origins->fields[SETTING_BOUNDS]->value->span,
               "has bounds that give the %s measurements to '%s'", rising ? "smallest" : "largest",
               node->states[0]),
           "the first state lies between the first two bounds: reverse them");
}

static void check_monotonic(const Subject *s) {
  const Dip *dip = &s->findings->dip;
  if (!s->findings->has_dip)
    return;
  const char *higher = ARENA_TEXT(&s->c->scratch, node_append_row, s->node, dip->higher_row);
  const char *lower = ARENA_TEXT(&s->c->scratch, node_append_row, s->node, dip->lower_row);
  int digits = dip->lower_p - dip->higher_p < 1e-3 ? 10 : 4;
  advise(s,
         say(s, name_span(s),
             "does worse with more '%s': the chance of '%s'%s is %s at %s, but %s at %s",
             node_parent_name(s->node, dip->parent), s->node->states[dip->state],
             dip->state ? " or better" : "", number_text(dip->lower_p, digits).text, lower,
             number_text(dip->higher_p, digits).text, higher),
         s->node->link ? "look at the signs in its rule"
                       : "look for two lines or two columns that are swapped");
}

// The first state whose value does not lie below that of the state before it, or 0.
static int first_rising_value(const Node *node) {
  for (int i = 1; node->has_values && i < node->n_states; i++)
    if (node->values[i] >= node->values[i - 1])
      return i;
  return 0;
}

static void check_values_order(const Subject *s) {
  const Node *node = s->node;
  int i = first_rising_value(node);
  if (i > 0)
    advise(s,
           say(s, s->decl->origins->fields[SETTING_VALUES]->value->span,
               "has values that do not fall: '%s' is %s, and '%s' below it is %s",
               node->states[i - 1], number_text(node->values[i - 1], 6).text, node->states[i],
               number_text(node->values[i], 6).text),
           "values run highest first, like the states");
}

static void check_values_scale(const Subject *s) {
  const Node *node = s->node;
  if (!node->has_values || node->span > 0 || node->link != &builtin_links[LINK_NORMAL] ||
      first_rising_value(node))
    return;
  double upper = INFINITY;
  for (int i = 0; i < node->n_states; i++) {
    double lower = normal_cut(i, node->n_states);
    if (node->values[i] < lower || node->values[i] > upper) {
      advise(
          s,
          say(s, s->decl->origins->fields[SETTING_VALUES]->value->span,
              "gives '%s' the value %s, but under normalLink that state runs from %s to %s",
              node->states[i], number_text(node->values[i], 6).text, number_text(lower, 3).text,
              number_text(upper, 3).text),
          "normalLink gives the states equal shares whatever their values: leave the values out, "
          "or for a continuous skill write grid = 41");
      return;
    }
    upper = lower;
  }
}

static void check_unused_parent(const Subject *s) {
  const char *names[MAX_PARENTS];
  uint32_t unused = s->findings->unused_parents;
  int count = 0;
  for (int k = 0; k < s->node->n_parents; k++)
    if (unused >> k & 1)
      names[count++] = node_parent_name(s->node, k);
  if (count > 0)
    advise(s,
           say(s, s->decl->parent_exprs[__builtin_ctz(unused)]->span,
               "has the same probabilities whatever the state of its parent%s %s",
               plural((size_t)count), text_list(&s->c->scratch, names, count, "and")),
           "look for a slope of 0, a parent that no step uses, or one that never wins the minimum "
           "or maximum");
}

static void check_zero_alpha(const Subject *s) {
  for (int i = 0; i < s->node->n_steps; i++) {
    const Step *step = &s->node->steps[i];
    bool caps = step->rule == &builtin_rules[RULE_CONJUNCTIVE] ||
                step->rule == &builtin_rules[RULE_DISJUNCTIVE];
    for (int slot = 0; caps && step->n_parents > 1 && slot < step->n_parents; slot++)
      if (step->alpha[slot] == 0) {
        advise(s,
               say(s, s->decl->origins->steps[i].settings[SETTING_ALPHA].value->span,
                   "has a slope of 0 for '%s' under %s, which caps Z at -beta and does not remove "
                   "the parent",
                   node_parent_name(s->node, step->parents[slot]), step->rule->name),
               "to leave a parent out of a step, use q or list the level's parents");
        return;
      }
  }
}

static void check_dead_line(const Subject *s) {
  const Stmt *table = s->decl->origins->table;
  if (!table)
    return;
  g_autofree bool *alive = g_new0(bool, stmt_count(table));
  for (size_t row = 0; row < s->node->n_rows; row++)
    alive[s->node->table.line_of_row[row]] = true;
  size_t count = 0;
  FOR_STATEMENTS (line, table)
    if (!alive[count++])
      advise(s,
             say(s, line->parents->span, "has a table line that later lines overwrite completely"),
             "a later line wins, so put general lines first and exceptions after them");
}

static void check_no_parents(const Subject *s) {
  if (s->node->kind == NODE_ITEM && s->node->n_parents == s->node->n_groups && s->node->link)
    advise(s, say(s, name_span(s), "has no parents, so it tells nothing about any skill"),
           "name the skills that it measures in parentheses after its name");
}

// The others are in model_checks.c and calibrated.c.
static void (*const checks[])(const Subject *) = {
    [CODE_STATE_ORDER] = check_state_order,   [CODE_MONOTONIC] = check_monotonic,
    [CODE_VALUES_ORDER] = check_values_order, [CODE_UNUSED_PARENT] = check_unused_parent,
    [CODE_ZERO_ALPHA] = check_zero_alpha,     [CODE_DEAD_LINE] = check_dead_line,
    [CODE_NO_PARENTS] = check_no_parents,     [CODE_BOUNDS_ORDER] = check_bounds_order,
    [CODE_VALUES_SCALE] = check_values_scale,
};

static bool is_on(const NodeDecl *decl, Code check) {
  return decl->origins->complete && !(decl->origins->allowed >> check & 1);
}

static void run_check(Checker *c, const NodeDecl *decl, Code check, const TableFindings *findings) {
  c->current = decl->origins->declaration;
  if (is_on(decl, check))
    checks[check](&(Subject){c, decl, decl->node, findings, check});
}

void check_node(Checker *c, const NodeDecl *decl) {
  if (!decl->origins->complete)
    return;
  bool is_known = !decl->node->table.unlearnt;
  TableFindings findings =
      analysis_of_table(c->run, decl->node, is_known && is_on(decl, CODE_UNUSED_PARENT),
                        is_known && is_on(decl, CODE_MONOTONIC));
  for (Code check = CODE_STATE_ORDER + 1; check < G_N_ELEMENTS(checks); check++)
    run_check(c, decl, check, &findings);
}

void check_state_orders(Checker *c) {
  for (int i = c->model->n_nodes - 1; i >= 0; i--) {
    const Node *node = c->model->order[i];
    for (int k = 0; node->link && k < node->n_parents; k++)
      if (node->parents[k])
        c->decls[node->parents[k]->index].has_linked_child = true;
    if (node->unranked)
      run_check(c, &c->decls[node->index], CODE_STATE_ORDER, NULL);
  }
}
