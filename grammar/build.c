// The grammar's actions: they make the tree and do nothing else.
#include "grammar/parser.h"
#include "runtime/base/number.h"

static Expr *new_expr(Parser *parser, ExprKind kind, Span span) {
  Expr *expr = ARENA_NEW(parser->arena, Expr, 1);
  expr->kind = kind;
  expr->span = span;
  return expr;
}

Expr *build_leaf(Parser *parser, ExprKind kind, Span span, const char *text) {
  Expr *expr = new_expr(parser, kind, span);
  expr->text = text;
  return expr;
}

Expr *build_number(Parser *parser, Span span) {
  Expr *expr = new_expr(parser, EXPR_NUMBER, span);
  expr->number = number_read(span_text(span), NULL);
  return expr;
}

Expr *build_path(Parser *parser, Expr *task, const Expr *node) {
  task->text = arena_printf(parser->arena, "%s.%s", task->text, node->text);
  task->span.end = node->span.end;
  return task;
}

Expr *build_group(Parser *parser, ExprKind kind, Span span, Exprs children) {
  int depth = 0;
  for (const Expr *child = children.first; child; child = child->next) {
    if (child->kind == EXPR_ERROR)
      return new_expr(parser, EXPR_ERROR, span);
    depth = MAX(depth, child->depth);
  }
  if (depth >= MAX_NESTING) {
    parser_too_deep(parser, span);
    return new_expr(parser, EXPR_ERROR, span);
  }
  Expr *expr = new_expr(parser, kind, span);
  expr->depth = (uint8_t)(depth + 1);
  expr->first = children.first;
  expr->count = children.count;
  return expr;
}

Expr *build_operation(Parser *parser, ExprKind kind, Opcode op, Span span, Expr *left,
                      Expr *right) {
  left->next = right;
  Expr *expr = build_group(parser, kind, span, (Exprs){left, right, right ? 2 : 1});
  expr->op = op;
  return expr;
}

Expr *build_call(Parser *parser, Span span, Expr *function, Exprs arguments) {
  parser->saw_habit |= is_habit_function(function->text);
  function->next = arguments.first;
  return build_group(parser, EXPR_CALL, span, (Exprs){function, NULL, arguments.count + 1});
}

Expr *build_entry(Expr *label, Expr *value) {
  value->label = label;
  return value;
}

Exprs exprs_add(Exprs list, Expr *expr) {
  if (list.last)
    list.last->next = expr;
  return (Exprs){list.first ? list.first : expr, expr, list.count + 1};
}

Stmt *build_stmt(Parser *parser, Stmt parts) {
  return arena_copy(parser->arena, &parts, sizeof parts);
}

Stmt *build_block(Parser *parser, Span brace, Stmts members) {
  Stmt *block = build_stmt(parser, (Stmt){.brace = brace.start, .first = members.first});
  for (Stmt *member = members.first; member; member = member->next) {
    member->owner = block;
    block->broken |= member->broken;
  }
  return block;
}

Stmt *build_head(Parser *parser, Stmt *block, Stmt parts) {
  if (!block)
    return build_stmt(parser, parts);
  parts.broken = block->broken;
  parts.brace = block->brace;
  parts.first = block->first;
  *block = parts;
  return block;
}

Stmts stmts_add(Stmts list, Stmt *stmt) {
  if (list.last)
    list.last->next = stmt;
  return (Stmts){list.first ? list.first : stmt, stmt};
}

void build_declaration(Parser *parser, Stmt *stmt) {
  parser->declarations = stmts_add(parser->declarations, stmt);
}
