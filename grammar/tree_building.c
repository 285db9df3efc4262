// The grammar's actions: they make the tree and do nothing else.
#include "base/number.h"
#include "grammar/parser.h"

Expr *exprs_add(Expr *ring, Expr *expr) {
  expr->next = ring ? ring->next : expr;
  if (ring)
    ring->next = expr;
  return expr;
}

Stmt *stmts_add(Stmt *ring, Stmt *stmt) {
  Stmt *first = stmt->next ? stmt->next : stmt;
  stmt->next = ring ? ring->next : first;
  if (ring)
    ring->next = first;
  return stmt;
}

Expr *exprs_open(Expr *ring) {
  return ring ? g_steal_pointer(&ring->next) : NULL;
}

Stmt *stmts_open(Stmt *ring) {
  return ring ? g_steal_pointer(&ring->next) : NULL;
}

Expr *build_leaf(Parser *parser, ExprKind kind, Location at, const char *text) {
  Expr *expr = ARENA_NEW(tree_arena(parser), Expr, 1);
  expr->kind = kind;
  expr->span = (Span){parser->source, at.start, at.end};
  expr->text = text;
  return expr;
}

Expr *build_number(Parser *parser, Location at) {
  Expr *expr = build_leaf(parser, EXPR_NUMBER, at, NULL);
  expr->number = number_read(parser->source->text + at.start, NULL);
  return expr;
}

Expr *build_path(Parser *parser, Expr *task, const Expr *node) {
  task->text = arena_printf(parser->arena, "%s.%s", task->text, node->text);
  task->span.end = node->span.end;
  task->op = node->kind == EXPR_STRING ? OP_INDEX : 0;
  return task;
}

static Expr *build_parent(Parser *parser, ExprKind kind, Location at, Expr *first) {
  int depth = 0, count = 0;
  for (const Expr *child = first; child; child = child->next, count++) {
    if (child->kind == EXPR_ERROR)
      return build_leaf(parser, EXPR_ERROR, at, NULL);
    depth = MAX(depth, child->depth);
  }
  if (depth >= MAX_NESTING) {
    parser_too_deep(parser, at);
    return build_leaf(parser, EXPR_ERROR, at, NULL);
  }
  Expr *expr = build_leaf(parser, kind, at, NULL);
  expr->depth = (uint8_t)(depth + 1);
  expr->first = first;
  expr->count = count;
  return expr;
}

Expr *build_group(Parser *parser, ExprKind kind, Location at, Expr *ring) {
  return build_parent(parser, kind, at, exprs_open(ring));
}

Expr *build_operation(Parser *parser, ExprKind kind, Opcode op, Location at, Expr *left,
                      Expr *right) {
  left->next = right;
  Expr *expr = build_parent(parser, kind, at, left);
  expr->op = op;
  return expr;
}

Expr *build_call(Parser *parser, Location at, Expr *function, Expr *ring) {
  parser->saw_habit |= is_habit_function(function->text);
  function->next = exprs_open(ring);
  return build_parent(parser, EXPR_CALL, at, function);
}

Expr *build_entry(Expr *label, Expr *value) {
  value->label = label;
  return value;
}

Stmt *build_block(Parser *parser, Location brace, Stmt *ring) {
  Stmt *block = ARENA_NEW(tree_arena(parser), Stmt, 1);
  block->brace = brace.start;
  block->first = stmts_open(ring);
  for (Stmt *member = block->first; member; member = member->next) {
    member->owner = block;
    block->broken |= member->broken;
  }
  return block;
}

Stmt *build_stmt(Parser *parser, StmtKind kind, Location at, Expr *name, Stmt *block) {
  Stmt *stmt = block ? block : ARENA_NEW(tree_arena(parser), Stmt, 1);
  stmt->kind = kind;
  stmt->span = (Span){parser->source, at.start, at.end};
  stmt->name = name;
  return stmt;
}
