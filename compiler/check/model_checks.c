// The named checks that need the whole model, with its calibration. It has no errors.
#include "compiler/check/checker.h"

#include "base/number.h"
#include "runtime/inference/marginals.h"
#include "runtime/model/coarse_grid.h"

static const size_t MARGINAL_MEMORY = 64 << 20; // a denser marginal is not looked at

static bool allows(const Checker *c, const Node *node, Code check) {
  return c->compilation->origins[node->index].allowed >> check & 1;
}

// coarse_grid

static void check_grid(Checker *c, const Node *node, const double *marginal) {
  const Stmt *stmt = c->current = c->compilation->origins[node->index].declaration;
  Coarseness found = grid_coarseness(&c->scratch, node, marginal);
  if (found.fault)
    HINT(c, report(c, stmt->name->span, CODE_COARSE_GRID, "%s %s", subject(c, stmt), found.fault),
         "%s; if it is meant so, add allow = coarse_grid", found.advice);
}

static void check_grids(Checker *c) {
  const Model *model = c->model;
  for (int first = 0, end; first < model->n_nodes; first = end + 1) {
    for (end = first; end < model->n_nodes && model->nodes[end].span > 0 &&
                      !allows(c, &model->nodes[end], CODE_COARSE_GRID);)
      end++;
    if (end == first)
      continue;
    g_auto(Run) run = {.threads = 1, .memory = MARGINAL_MEMORY};
    g_autofree double *marginals = marginals_new(&run, model, first, end - first);
    const double *marginal = marginals;
    for (const Node *node = &model->nodes[first]; node < &model->nodes[end]; node++) {
      check_grid(c, node, marginal);
      marginal = marginal ? marginal + node->n_states : NULL;
    }
  }
}

// uncalibrated

static void check_unlearnt(Checker *c, const Node *node) {
  size_t row = 0;
  while (row < node->n_rows && !table_is_unlearnt(&node->table, row))
    row++;
  if (row == node->n_rows)
    return;
  const NodeOrigins *origins = &c->compilation->origins[node->index];
  const WrittenTable *written = table_as_written(&node->table);
  const Stmt *line = origins->table->first;
  for (uint32_t i = 0; i < written->line_of_row[row]; i++)
    line = line->next;
  c->current = origins->declaration;
  HINT(c,
       report(c, line->value->span, CODE_UNCALIBRATED, "%s has rows that are still to be learnt",
              subject(c, origins->table->owner)),
       "they are uniform until pnet fit --write has calibrated them");
}

// unused

static bool has_number(const Expr *first) {
  for (const Expr *expr = first; expr; expr = expr->next)
    if (expr->kind == EXPR_NUMBER || (expr->count && has_number(expr->first)))
      return true;
  return false;
}

static void reach_lets(Checker *c, const Expr *first, GPtrArray *queue) {
  for (const Expr *expr = first; expr; expr = expr->next) {
    Definition *let =
        expr->kind == EXPR_NAME ? g_hash_table_lookup(c->definitions, expr->text) : NULL;
    if (let && !let->reached) {
      let->reached = true;
      g_ptr_array_add(queue, let);
    }
    reach_lets(c, expr->count ? expr->first : NULL, queue);
  }
}

static bool is_in_main_file(const Stmt *stmt) {
  return stmt->span.source->rank == 0;
}

typedef struct {
  Checker *c;
  GPtrArray *queue; // of Definition: those that are reached
  const Rubric *rubric;
  bool has_said;
} Reach;

static void judge(Reach *reach, const Stmt *stmt, bool is_reached, bool holds_numbers) {
  Checker *c = reach->c;
  const Rubric *rubric = reach->rubric;
  if (is_reached) {
    reach_lets(c, stmt->value, reach->queue);
    return;
  }
  if (!holds_numbers || !has_number(stmt->value) || !is_in_main_file(stmt) || reach->has_said ||
      given_bits(rubric->block->given[SETTING_ALLOW]) >> CODE_UNUSED & 1)
    return;
  reach->has_said = !rubric->used;
  stmt = stmt->kind == STMT_LINE ? stmt->owner : stmt;
  if (rubric->used)
    HINT(c, report(c, stmt->name->span, CODE_UNUSED, "%s reaches no node", subject(c, stmt)),
         "every node that uses the rubric overrides it; take it out");
  else
    HINT(c,
         report(c, rubric->stmt->name->span, CODE_UNUSED, "no node uses %s",
                subject(c, rubric->stmt)),
         "take it out, or move it to a file that the model imports");
}

static void judge_fields(Reach *reach, const Given *const *given, int count) {
  for (int i = 0; i < count; i++) {
    Takes takes = given[i] ? given[i]->field->takes : TAKES_NAMES;
    if (given[i])
      judge(reach, given[i]->stmt, given[i]->reached,
            takes == TAKES_NUMBER || takes == TAKES_NUMBERS || takes == TAKES_NUMBER_LIST);
  }
}

static void judge_rubric(Checker *c, const Rubric *rubric, GPtrArray *queue) {
  Reach reach = {c, queue, .rubric = rubric};
  const Block *block = rubric->block;
  judge_fields(&reach, block->given, SETTING_COUNT);
  for (int i = 0; i < block->n_levels; i++)
    judge_fields(&reach, block->levels[i].given, STEP_SETTING_COUNT);
  for (const Stmt *line = block->table ? block->table->first : NULL; line; line = line->next)
    judge(&reach, line, rubric->table_reached, true);
}

static bool mentions(const Expr *first, const char *name) {
  size_t length = strlen(name);
  for (const Expr *expr = first; expr; expr = expr->next)
    if ((expr->kind == EXPR_NAME && !strncmp(expr->text, name, length) &&
         (!expr->text[length] || expr->text[length] == '.')) ||
        mentions(expr->label, name) || (expr->count && mentions(expr->first, name)))
      return true;
  return false;
}

// A sheet's cells and columns may name a placeholder too.
static bool may_use(const Stmt *owner, const char *name) {
  FOR_STATEMENTS (stmt, owner)
    if ((stmt->kind == STMT_FOR && stmt->value->kind != EXPR_LIST) ||
        (stmt->kind != STMT_FIELD && mentions(stmt->name, name)) || mentions(stmt->parents, name) ||
        mentions(stmt->title, name) || mentions(stmt->value, name) || may_use(stmt, name))
      return true;
  return false;
}

// Tasks would give it values that change nothing.
static void check_placeholders(Checker *c, const Stmt *template) {
  FOR_CHILDREN (entry, template->parents) {
    const Expr *name = entry->label ? entry->label : entry;
    if (!may_use(template, name->text))
      HINT(c,
           report(c, name->span, CODE_UNUSED, "%s does not use its placeholder '%s'",
                  subject(c, template), name->text),
           "its argument changes no table; use it, or take it out");
  }
}

static void check_unused(Checker *c) {
  g_autoptr(GPtrArray) queue = g_ptr_array_new();
  c->current = NULL;
  for (guint i = 0; i < c->all_definitions->len; i++)
    if (((Definition *)c->all_definitions->pdata[i])->reached)
      g_ptr_array_add(queue, c->all_definitions->pdata[i]);
  for (guint i = 0; i < c->compilation->declarations->len; i++) {
    const Stmt *stmt = c->compilation->declarations->pdata[i];
    if (stmt->kind == STMT_TEMPLATE && stmt->parents && is_in_main_file(stmt))
      check_placeholders(c, stmt);
  }
  for (guint i = 0; i < c->all_rubrics->len; i++)
    judge_rubric(c, c->all_rubrics->pdata[i], queue);
  for (guint i = 0; i < queue->len; i++)
    reach_lets(c, ((Definition *)queue->pdata[i])->stmt->value, queue);
  for (guint i = 0; i < c->all_definitions->len; i++) {
    const Definition *let = c->all_definitions->pdata[i];
    if (!let->reached && let->stmt->kind == STMT_LET && is_in_main_file(let->stmt) &&
        has_number(let->stmt->value))
      HINT(c,
           report(c, let->stmt->name->span, CODE_UNUSED, "%s reaches no node",
                  subject(c, let->stmt)),
           "changing it changes no table; use it, or take it out");
  }
}

void check_model(Checker *c) {
  check_grids(c);
  for (const Node *node = c->model->nodes; node < c->model->nodes + c->model->n_nodes; node++)
    if (node->table.unlearnt && !allows(c, node, CODE_UNCALIBRATED))
      check_unlearnt(c, node);
  if (c->model->n_nodes > 0) // a file without any is a library
    check_unused(c);
}
