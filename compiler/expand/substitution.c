// Copies a value, with what its placeholders, variables and cells stand for.
#include "compiler/expand/expander.h"

static Expr *copy_leaf(Expander *e, const Expr *expr) {
  e->bytes_left -= MIN(e->bytes_left, sizeof *expr);
  Expr *copy = arena_copy(e->arena, expr, sizeof *expr);
  copy->label = copy->next = NULL;
  return copy;
}

static Expr *failure(Expander *e, const Expr *expr) {
  e->failed = true;
  return copy_leaf(e, &(Expr){.kind = EXPR_ERROR, .span = expr->span});
}

// A copy that was made where the meaning ended, put where it was written.
static Expr *moved(Expander *e, const Meaning *m, const Expr *copy) {
  BoundExpr *bound = (BoundExpr *)bound_new(e, m, copy->kind, NULL);
  bound->expr = *copy;
  bound->expr.is_bound = true;
  bound->expr.span = m->written->span;
  return &bound->expr;
}

// Cells

static const char *value_hint(const char *cell, Role role) {
  if (role == ROLE_STATES)
    return "name the list in a let and write that name here, or give each entry a column";
  if (strpbrk(cell, ",;"))
    return "give each entry of a list or vector a column of its own: [row.b2, row.b1]";
  return CELL_VALUE_HINT;
}

static Expr *read_value(Expander *e, const Meaning *m, const char *cell, Role role) {
  double number;
  SheetNumber kind = sheet_style_number(m->row->sheet->style, cell, &number);
  if (kind == SHEET_NUMBER) {
    Expr *expr = bound_new(e, m, EXPR_NUMBER, NULL);
    expr->number = number;
    return expr;
  }
  if (kind == SHEET_AMBIGUOUS)
    ADVISE(e, complain_of(e, m, CODE_CELL, "'%s' can be read as two different numbers", cell),
           SHEET_AMBIGUOUS_HINT);
  else if (!syntax_is_name(cell))
    ADVISE(e, complain_of(e, m, CODE_CELL, "'%s' is neither a number nor a name", cell), "%s",
           value_hint(cell, role));
  else
    return bound_new(e, m, EXPR_NAME,
                     spell_declared(e, STMT_LET, name_from_text(e->arena, cell, "")));
  return failure(e, m->written);
}

static void report_empty(Expander *e, const Meaning *m, const char *what) {
  ADVISE(e,
         complain_of(e, m, CODE_CELL, "the column '%s' is empty here, where %s is needed",
                     m->row->sheet->cells[m->column], what),
         "an empty cell is left out only as a field's whole value, a title, a template's argument, "
         "or a whole entry without a name");
}

static Expr *read_placeholder(Expander *e, const Meaning *m, const Binding *placeholder,
                              Role role) {
  Expr name = {.kind = EXPR_NAME, .span = m->written->span, .text = placeholder->name->text};
  guint uses = e->compilation->uses ? e->compilation->uses->len : 0;
  Expr *copy = substitute(e, arena_copy(&e->scratch, &name, sizeof name), placeholder, role);
  if (e->compilation->uses) // it is the cell that names the placeholder
    g_array_index(e->compilation->uses, Use, uses).at =
        expr_origin(bound_new(e, m, EXPR_NAME, name.text));
  return copy;
}

// `text` is the cell, or one of several entries in it.
static Expr *read_cell(Expander *e, const Meaning *m, const char *text, Role role) {
  if (role == ROLE_TEXT || role == ROLE_STATE)
    return bound_new(e, m, EXPR_STRING, text);
  if (role == ROLE_WORD)
    text = text_fold(e->arena, text);
  if (role == ROLE_LABEL || role == ROLE_WORD)
    return bound_new(e, m, EXPR_NAME, name_from_text(e->arena, text, "Label"));
  const Binding *placeholder = find_binding(m->scope, text, strlen(text));
  if (placeholder && placeholder->kind == BINDING_PLACEHOLDER)
    return read_placeholder(e, m, placeholder, role);
  if (role == ROLE_VALUE || role == ROLE_STATES)
    return read_value(e, m, text, role);
  if (role != ROLE_NODE)
    text = spell_declared(e, role == ROLE_RUBRIC ? STMT_RUBRIC : STMT_TEMPLATE,
                          name_from_text(e->arena, text, ""));
  Expr *name = bound_new(e, m, EXPR_NAME, text);
  if (role == ROLE_NODE)
    g_ptr_array_add(e->references, name);
  return name;
}

// Names

static bool is_allowed_in_shared(Expander *e, const Meaning *m) {
  if (!e->in_shared || !m->placeholder)
    return true;
  ADVISE(e,
         complain(e, m->written->span, NULL, CODE_SHARED,
                  "the placeholder '%s' cannot be shared, since each task gives it its own value",
                  m->placeholder),
         "write shared(...) in the task's arguments, or in the placeholder's default");
  return false;
}

static Expr *substitute_path(Expander *e, const Meaning *m) {
  if (m->expr->kind == EXPR_NAME)
    return bound_new(e, m, EXPR_NAME, arena_printf(e->arena, "%s.%s", m->expr->text, m->tail));
  complain_of(e, m, CODE_TYPE, "this stands before '.%s', and so must be a task or a row", m->tail);
  return failure(e, m->written);
}

static Expr *substitute_meaning(Expander *e, const Meaning *m, Role role) {
  const char *cell = meaning_cell(m);
  if (!m->expr || !is_allowed_in_shared(e, m))
    return failure(e, m->written);
  if (cell && !cell_is_empty(cell))
    return read_cell(e, m, cell, role);
  if (cell)
    report_empty(e, m, role == ROLE_VALUE ? "a value" : "a name or text");
  else if (m->row)
    ADVISE(e,
           complain(e, m->written->span, NULL, CODE_LOOP, "'%s' is a whole row of '%s'",
                    m->written->text, m->row->sheet->source->path),
           "write %s.Column for one of its cells; or, among parents, marked(%s) for a Q-matrix's "
           "skills",
           m->written->text, m->written->text);
  if (m->row)
    return failure(e, m->written);
  if (m->expr == m->written)
    return copy_leaf(e, m->expr);
  if (m->tail)
    return substitute_path(e, m);
  if (m->expr->kind != EXPR_NAME) // `fixed = alpha` is meant even beside a placeholder `alpha`
    return role == ROLE_WORD ? copy_leaf(e, m->written)
                             : moved(e, m, substitute(e, m->expr, m->scope, role));
  bool is_text = role == ROLE_TEXT && !g_hash_table_contains(e->declared[STMT_LET], m->expr->text);
  return bound_new(e, m, is_text ? EXPR_STRING : EXPR_NAME, m->expr->text);
}

// Entries

typedef struct {
  Expr *first, **end;
  int count;
} Siblings;

static void add_sibling(Siblings *siblings, Expr *expr) {
  *(siblings->count++ ? siblings->end : &siblings->first) = expr;
  siblings->end = &expr->next;
}

static Expr *with_children(Expander *e, const Expr *expr, const Siblings *children) {
  Expr *copy = copy_leaf(e, expr);
  copy->first = children->first;
  copy->count = children->count;
  for (const Expr *child = children->first; child; child = child->next)
    if (child->kind == EXPR_ERROR)
      return failure(e, expr);
  return copy;
}

static void add_parts(Expander *e, const Meaning *m, Role role, Siblings *siblings) {
  const char *cell = meaning_cell(m);
  if (!strpbrk(cell, ",;")) {
    add_sibling(siblings, read_cell(e, m, cell, role));
    return;
  }
  for (char *part = arena_strdup(e->arena, cell), *next; part; part = next) {
    next = strpbrk(part, ",;");
    if (next)
      *next++ = '\0';
    if (*g_strstrip(part))
      add_sibling(siblings, read_cell(e, m, part, role));
  }
}

// Returns whether the entry is an empty cell.
static bool add_several(Expander *e, const Expr *entry, const Binding *scope, Role role,
                        Siblings *siblings) {
  Meaning m = meaning_of(e, entry, scope);
  const char *cell = meaning_cell(&m);
  if (!cell)
    add_sibling(siblings, substitute(e, entry, scope, role));
  else if (!cell_is_empty(cell))
    add_parts(e, &m, role, siblings);
  else if (*cell && role == ROLE_NODE && !e->dropped_na.expr)
    e->dropped_na = m;
  return cell && cell_is_empty(cell);
}

Expr *substitute_several(Expander *e, const Expr *first, const Binding *scope, Role role) {
  Siblings siblings = {0};
  for (const Expr *entry = first; entry; entry = entry->next)
    add_several(e, entry, scope, role, &siblings);
  return siblings.first;
}

static bool is_call_of(const Expr *expr, const char *function) {
  return expr->kind == EXPR_CALL && text_equal(expr->first->text, function);
}

static void add_marked(Expander *e, const Expr *call, const Binding *scope, Siblings *siblings) {
  Meaning m = meaning_of(e, call->first->next ? call->first->next : call, scope);
  if (call->count != 2 || !m.row || m.column != NO_COLUMN) {
    ADVISE(e, complain(e, call->span, NULL, CODE_LOOP, "marked takes one whole row of a sheet"),
           "write for row in \"q.csv\" { item row.Item(marked(row)) }");
    add_sibling(siblings, failure(e, call));
    return;
  }
  Marked marked = {call, scope, m.row, .stand_in = copy_leaf(e, call)};
  g_array_append_val(e->marks, marked);
  add_sibling(siblings, marked.stand_in);
}

Expr *substitute_parents(Expander *e, const Expr *parents, const Binding *scope) {
  Siblings siblings = {0};
  e->parents = (Gaps){parents, scope, .empty = ARENA_NEW(&e->scratch, bool, parents->count)};
  e->first_mark = e->marks->len;
  int i = 0;
  FOR_CHILDREN (entry, parents) {
    if (entry->label) {
      Expr *copy = substitute(e, entry, scope, ROLE_NODE);
      copy->label = copy_leaf(e, entry->label); // the rubric's placeholder
      add_sibling(&siblings, copy);
    } else if (is_call_of(entry, "marked")) {
      add_marked(e, entry, scope, &siblings);
    } else {
      e->parents.empty[i] = add_several(e, entry, scope, ROLE_NODE, &siblings);
    }
    i++;
  }
  Expr *copy = with_children(e, parents, &siblings);
  if (copy->kind == EXPR_ERROR)
    g_array_set_size(e->marks, e->first_mark);
  for (guint k = e->first_mark; k < e->marks->len; k++)
    g_array_index(e->marks, Marked, k).parents = copy;
  return copy;
}

static Expr *substitute_brackets(Expander *e, const Expr *expr, const Binding *scope, Role role) {
  bool has_entries = !is_parenthesized(expr);
  Role inner = role == ROLE_STATES && has_entries ? ROLE_STATE : role;
  Siblings siblings = {0};
  Gaps gaps = {expr, scope, .empty = ARENA_NEW(&e->scratch, bool, expr->count)};
  int i = 0;
  FOR_CHILDREN (entry, expr) {
    gaps.empty[i] = has_entries && is_empty_cell(e, entry, scope) &&
                    (!entry->label || is_empty_cell(e, entry->label, scope));
    if (gaps.empty[i++])
      continue;
    Expr *copy = substitute(e, entry, scope, inner);
    if (entry->label)
      copy->label =
          substitute(e, entry->label, scope, expr->kind == EXPR_LIST ? ROLE_STATE : ROLE_NODE);
    if (entry->label && copy->label->kind == EXPR_ERROR)
      return failure(e, expr);
    add_sibling(&siblings, copy);
  }
  if (expr->kind == EXPR_VECTOR && expr->count > 1 && !expr->first->label && role == ROLE_VALUE)
    check_gaps(e, &gaps);
  return with_children(e, expr, &siblings);
}

static Expr *substitute_operation(Expander *e, const Expr *expr, const Binding *scope, Role role) {
  Siblings siblings = {0};
  FOR_CHILDREN (part, expr) {
    bool is_first = part == expr->first;
    Role inner = role == ROLE_STATES ? ROLE_VALUE : role;
    Expr *copy =
        expr->kind == EXPR_CALL && is_first
            ? copy_leaf(e, part)
            : substitute(e, part, scope, expr->kind == EXPR_INDEX && !is_first ? ROLE_NODE : inner);
    copy->label = part->label;
    add_sibling(&siblings, copy);
  }
  return with_children(e, expr, &siblings);
}

// Shared numbers
//
// The checker knows a `shared` by the address of its function's name. So all copies for the same
// rows of the loops around it have the children of the first.

typedef struct {
  const Expr *written;
  const Binding *scope;
  const Expr *copy;
} SharedCopy;

static const Binding *next_loop(const Binding *scope) {
  while (scope && scope->kind != BINDING_ROW && scope->kind != BINDING_ENTRY)
    scope = scope->outer;
  return scope;
}

static guint hash_shared(const void *key) {
  const SharedCopy *shared = key;
  guint hash = g_direct_hash(shared->written);
  for (const Binding *loop = next_loop(shared->scope); loop; loop = next_loop(loop->outer))
    hash = hash * 31 + (loop->sheet ? (guint)loop->row : g_str_hash(loop->entry));
  return hash;
}

static gboolean same_shared(const void *first, const void *second) {
  const SharedCopy *x = first, *y = second;
  const Binding *a = next_loop(x->scope), *b = next_loop(y->scope);
  for (; a && b; a = next_loop(a->outer), b = next_loop(b->outer))
    if (a->sheet != b->sheet || (a->sheet ? a->row != b->row : !text_equal(a->entry, b->entry)))
      return FALSE;
  return x->written == y->written && !a && !b;
}

GHashTable *shared_table_new(Arena *arena) {
  return arena_table(arena, hash_shared, same_shared);
}

static Expr *substitute_shared(Expander *e, const Expr *call, const Binding *scope) {
  if (!e->shared) {
    e->has_doubt = true;
    return failure(e, call);
  }
  SharedCopy own = {call, .scope = scope};
  const SharedCopy *known = g_hash_table_lookup(e->shared, &own);
  if (known)
    return known->copy->kind == EXPR_ERROR ? failure(e, call) : copy_leaf(e, known->copy);
  const Expr *outer = e->in_shared;
  e->in_shared = call;
  Expr *copy = substitute_operation(e, call, scope, ROLE_VALUE);
  e->in_shared = outer;
  own.copy = copy;
  g_hash_table_add(e->shared, arena_copy(&e->scratch, &own, sizeof own));
  return copy;
}

Expr *substitute(Expander *e, const Expr *expr, const Binding *scope, Role role) {
  if (expr->kind == EXPR_ERROR || e->bytes_left == 0)
    return failure(e, expr);
  if (expr->kind == EXPR_NAME) {
    Meaning m = meaning_of(e, expr, scope);
    return substitute_meaning(e, &m, role);
  }
  if (expr->count == 0)
    return copy_leaf(e, expr);
  if (expr->kind == EXPR_VECTOR || expr->kind == EXPR_LIST)
    return substitute_brackets(e, expr, scope, role);
  return is_call_of(expr, "shared") ? substitute_shared(e, expr, scope)
                                    : substitute_operation(e, expr, scope, role);
}

// The declared name

static const char *name_prefix(StmtKind kind) {
  static const char *const prefixes[] = {
      [STMT_TASK] = "Task", [STMT_GROUP] = "Group", [STMT_SKILL] = "Skill", [STMT_ITEM] = "Item"};
  return prefixes[kind];
}

static bool check_not_placeholder(Expander *e, const Meaning *m, const char *name,
                                  const Binding *scope) {
  const Binding *binding = find_binding(scope, name, strlen(name));
  if (!binding || binding->kind != BINDING_PLACEHOLDER)
    return true;
  ADVISE(e, complain_of(e, m, CODE_TEMPLATE, "the node '%s' has the name of a placeholder", name),
         "rename one of them: inside the template, the placeholder hides any other name");
  return false;
}

Expr *substitute_name(Expander *e, const Stmt *stmt, const Binding *scope) {
  const Expr *written = stmt->name;
  if (!check_not_placeholder(e, &(Meaning){written, .expr = written}, written->text, scope))
    return NULL;
  Meaning m = meaning_of(e, written, scope);
  const char *cell = meaning_cell(&m);
  if (cell && cell_is_empty(cell)) {
    report_empty(e, &m, "a name");
    return NULL;
  }
  Expr *name =
      cell ? bound_new(e, &m, EXPR_NAME, name_from_text(e->arena, cell, name_prefix(stmt->kind)))
           : substitute_meaning(e, &m, ROLE_NODE);
  if (name->kind == EXPR_NAME && strchr(name->text, '.'))
    ADVISE(e,
           complain(e, written->span, NULL, CODE_LOOP, "'%s' is neither a name nor a cell",
                    name->text),
           "before the dot stands the variable of a loop over a sheet");
  else if (name->kind == EXPR_NAME && check_not_placeholder(e, &m, name->text, scope))
    return name;
  return NULL;
}
