// Counts what loops and templates would make, without making it.
#include "compiler/expand/expander.h"

enum { BYTES_A_NODE = 1000, BYTES_A_CHARACTER = 12 }; // of a node's text, once it is a tree

typedef struct {
  Expander *e;
  double nodes, turns, bytes;
  bool in_task; // a task in here is what a syntax error left, and is not expanded
} Census;

static bool has_too_many(const Census *c) {
  return c->nodes > MAX_NODES || c->turns > 2.0 * MAX_NODES;
}

static void count_statement(Census *c, const Stmt *stmt, const Binding *scope);

static void count_members(Census *c, const Stmt *owner, const Binding *scope) {
  FOR_STATEMENTS (member, owner)
    count_statement(c, member, scope);
}

static bool is_same_each_turn(const Stmt *owner) {
  FOR_STATEMENTS (member, owner)
    if (member->kind == STMT_FOR ||
        (member->kind == STMT_TASK && (member->value || !is_same_each_turn(member))))
      return false;
  return true;
}

static void count_loop(Census *c, const Stmt *loop, const Binding *scope) {
  LoopRun run = loop_begin(c->e, loop, scope);
  c->turns += run.turns;
  if (is_same_each_turn(loop)) {
    Census once = {.e = c->e, .in_task = c->in_task};
    count_members(&once, loop, &run.binding);
    c->nodes += once.nodes * run.turns;
    c->bytes += once.bytes * run.turns;
    return;
  }
  while (!has_too_many(c) && loop_next(c->e, &run))
    count_members(c, loop, &run.binding);
}

// What a task binds is forgotten before the next one, since no task stands in another.
static void count_task(Census *c, const Stmt *task, const Binding *scope) {
  Expander *e = c->e;
  arena_reset(&e->census);
  const Stmt *body = task->value ? bind_template(e, task, scope, &e->census, &scope) : task;
  c->bytes += scope ? BYTES_A_NODE : 0;
  c->in_task = true;
  if (body)
    count_members(c, body, scope);
  c->in_task = false;
}

static void count_statement(Census *c, const Stmt *stmt, const Binding *scope) {
  if (stmt_is_node(stmt)) {
    c->nodes++;
    c->bytes += scope ? BYTES_A_NODE + BYTES_A_CHARACTER * (double)span_length(stmt->span) : 0;
  } else if (stmt->kind == STMT_FOR && stmt->name) {
    count_loop(c, stmt, scope);
  } else if (stmt->kind == STMT_TASK && stmt->name && !c->in_task) {
    count_task(c, stmt, scope);
  }
}

const Stmt *find_excess(Expander *e, bool *too_many) {
  Census census = {.e = e};
  const GPtrArray *declarations = e->compilation->declarations;
  for (guint i = 0; i < declarations->len; i++) {
    count_statement(&census, declarations->pdata[i], NULL);
    *too_many = has_too_many(&census);
    if (*too_many || census.bytes > (double)e->bytes_left)
      return declarations->pdata[i];
  }
  return NULL;
}
