// The four sets of names: nodes, tasks, rubrics and values.
#include "compiler/check/checker.h"

static bool have_one_origin(const Expr *a, const Expr *b) {
  Span x = expr_origin(a), y = expr_origin(b);
  return x.source == y.source && x.start == y.start;
}

static void report_duplicate(Checker *c, const Stmt *stmt, const Stmt *first) {
  if (stmt->broken || first->broken)
    return; // either name may be a guess
  const char *line = line_of(c, expr_origin(first->name), expr_origin(stmt->name));
  c->current = stmt;
  if (stmt_written(stmt) == stmt_written(first) && !stmt->name->is_bound)
    HINT(c,
         report(c, stmt->name->span, CODE_DUPLICATE, "each row of the loop declares %s again",
                subject(c, stmt)),
         "take its name from the row, or move it out of the loop");
  else if (stmt->owner == first->owner && stmt->name->is_bound &&
           have_one_origin(stmt->name, first->name))
    HINT(c,
         report(c, (Span){stmt->span.source, stmt->span.start, stmt->name->span.end},
                CODE_DUPLICATE, "%s is declared again, from the same %s", subject(c, stmt),
                expr_cell(stmt->name) ? "cell" : "entry"),
         "to have a loop's nodes more than once, put each set in a task of its own");
  else if (!text_equal(stmt->name->text, first->name->text))
    HINT(c,
         report(c, stmt->name->span, CODE_DUPLICATE, "%s differs only in letter case from %s on %s",
                subject(c, stmt), subject(c, first), line),
         "rename one of them: Windows and macOS would give both the same file");
  else if (stmt->owner != first->owner)
    HINT(c,
         report(c, stmt->name->span, CODE_DUPLICATE, "%s has the name of %s on %s",
                subject(c, stmt), subject(c, first), line),
         "rename one of them: inside the task, '%s' could mean either", stmt->name->text);
  else
    HINT(c,
         report(c, stmt->name->span, CODE_DUPLICATE, "'%s' is declared again; it is the %s on %s",
                stmt->name->text, stmt_keyword(first->kind), line),
         "rename or remove one of them");
  c->current = NULL;
}

// Enters a statement under `key`, unless another has that already.
static void claim(Checker *c, GHashTable *table, const char *key, const Stmt *stmt) {
  const Stmt *first = g_hash_table_lookup(table, key);
  if (first)
    report_duplicate(c, stmt, first);
  else
    g_hash_table_insert(table, (char *)key, (Stmt *)stmt);
}

static void declare_node(Checker *c, const Stmt *stmt, const Task *task) {
  int index = c->model->n_nodes++;
  Node *node = &c->model->nodes[index];
  NodeDecl *decl = &c->decls[index];
  decl->node = node;
  decl->origins = &c->compilation->origins[index];
  decl->origins->declaration = stmt;
  node->index = index;
  static const NodeKind kinds[] = {
      [STMT_GROUP] = NODE_GROUP, [STMT_SKILL] = NODE_SKILL, [STMT_ITEM] = NODE_ITEM};
  node->kind = kinds[stmt->kind];
  decl->has_children = node->kind == NODE_GROUP; // which nodes it picks for is known only later
  node->task = task;
  node->short_name = stmt->name->text;
  node->name =
      task ? arena_printf(c->arena, "%s.%s", task->name, node->short_name) : node->short_name;
  node->column = node->name;
  if (!task && expr_cell(stmt->name) && !text_equal(expr_cell(stmt->name), node->name)) {
    node->column = expr_cell(stmt->name);
    decl->column = stmt->name;
  }
  node->title = stmt->title ? stmt->title->text : NULL;

  const NodeDecl *first = node_names_add(c, decl);
  if (first &&
      first->origins->declaration->owner == stmt->owner) // otherwise it is the tasks that clash
    report_duplicate(c, stmt, first->origins->declaration);
  decl->failed = first != NULL;
}

static void declare_task(Checker *c, const Stmt *stmt) {
  c->compilation->task_stmts[c->model->n_tasks] = stmt;
  Task *task = &c->model->tasks[c->model->n_tasks++];
  task->name = stmt->name->text;
  task->title = stmt->title ? stmt->title->text : NULL;
  const Instance *instance = instance_of(stmt);
  task->template = instance && instance->template ? instance->template->name->text : NULL;
  claim(c, c->tasks, text_fold(&c->scratch, task->name), stmt);
  if (stmt->broken && !stmt->brace)
    g_hash_table_add(c->broken_names, (char *)task->name);
  FOR_STATEMENTS (member, stmt)
    if (stmt_is_node(member) && member->name)
      declare_node(c, member, task);
}

static void declare_model(Checker *c, const Stmt *stmt) {
  const Stmt *first = c->compilation->model_stmt;
  if (first) {
    if (!stmt->broken && !first->broken)
      HINT(c,
           report(c, stmt->name->span, CODE_DUPLICATE, "there is a 'model' already, '%s' on %s",
                  first->name->text, line_of(c, first->span, stmt->span)),
           "a model has one such line; files that others import usually have none");
    return;
  }
  c->compilation->model_stmt = stmt;
  c->model->name = stmt->name->text;
  c->model->title = stmt->title ? stmt->title->text : NULL;
}

// For rubrics and definitions, both of which begin with their statement.
static void declare_in(Checker *c, GHashTable *table, GPtrArray *all, size_t size,
                       const Stmt *stmt) {
  const Stmt **entry = arena_alloc(c->arena, size);
  const Stmt **first = g_hash_table_lookup(table, stmt->name->text);
  *entry = stmt;
  g_ptr_array_add(all, entry);
  if (first)
    report_duplicate(c, stmt, *first);
  else
    g_hash_table_insert(table, (char *)stmt->name->text, entry);
}

static void note_broken_names(Checker *c, const Stmt *stmt) {
  bool is_member = stmt->kind == STMT_FIELD || stmt->kind == STMT_LEVEL || stmt->kind == STMT_TABLE;
  if (stmt->name && !stmt->brace && !is_member && (stmt->kind == STMT_UNKNOWN || stmt->owner))
    g_hash_table_add(c->broken_names, (char *)stmt->name->text);
  FOR_STATEMENTS (member, stmt)
    if (member->broken)
      note_broken_names(c, member);
}

static void declare(Checker *c, const Stmt *stmt) {
  if (stmt->broken)
    note_broken_names(c, stmt);
  if (!stmt->name)
    return;
  if (stmt_is_node(stmt))
    declare_node(c, stmt, NULL);
  else if (stmt->kind == STMT_TASK)
    declare_task(c, stmt);
  else if (stmt->kind == STMT_MODEL)
    declare_model(c, stmt);
  else if (stmt->kind == STMT_TEMPLATE)
    claim(c, c->compilation->templates, stmt->name->text, stmt);
  else if (stmt->kind == STMT_RUBRIC)
    declare_in(c, c->rubrics, c->all_rubrics, sizeof(Rubric), stmt);
  else if (stmt->kind == STMT_LET || stmt->kind == STMT_RULE)
    declare_in(c, c->definitions, c->all_definitions, sizeof(Definition), stmt);
}

static void make_room(Checker *c) {
  GPtrArray *declarations = c->compilation->instances;
  size_t nodes = 0, tasks = 0;
  for (guint i = 0; i < declarations->len; i++) {
    const Stmt *stmt = declarations->pdata[i];
    nodes += stmt_is_node(stmt);
    if (stmt->kind == STMT_TASK) {
      tasks++;
      FOR_STATEMENTS (member, stmt)
        nodes += stmt_is_node(member);
    }
  }
  c->model->nodes = ARENA_NEW(c->arena, Node, nodes);
  c->model->tasks = ARENA_NEW(c->arena, Task, tasks);
  c->compilation->task_stmts = ARENA_NEW(c->arena, const Stmt *, tasks);
  c->compilation->origins = ARENA_NEW(c->arena, NodeOrigins, nodes);
  c->decls = ARENA_NEW(&c->scratch, NodeDecl, nodes);
}

static void check_task_nodes(Checker *c) {
  for (int i = 0; i < c->model->n_nodes; i++) {
    NodeDecl *decl = &c->decls[i];
    if (!decl->node->task || decl->failed)
      continue;
    const NodeDecl *outer = node_in_any_case(c, decl->node->short_name);
    if (outer)
      report_duplicate(c, decl->origins->declaration, outer->origins->declaration);
    decl->failed = outer != NULL;
  }
}

static void read_model_and_tasks(Checker *c) {
  Task *task = c->model->tasks;
  c->model->prior_weight = DEFAULT_PRIOR_WEIGHT;
  for (guint i = 0; i < c->compilation->instances->len; i++) {
    const Stmt *stmt = c->compilation->instances->pdata[i];
    if (!stmt->name || (stmt->kind != STMT_MODEL && stmt->kind != STMT_TASK))
      continue;
    c->current = stmt;
    const Block *block = read_block(c, stmt);
    c->current = NULL;
    if (stmt->kind == STMT_TASK) {
      task->description = given_text(block->given[SETTING_DESCRIPTION]);
      task->labels = given_names(c, block->given[SETTING_LABELS], &task->n_labels);
      task++;
    } else if (stmt == c->compilation->model_stmt) {
      c->model->description = given_text(block->given[SETTING_DESCRIPTION]);
      c->calibration =
          given_text(block->given[SETTING_CALIBRATION]) ? block->given[SETTING_CALIBRATION] : NULL;
      c->model_missing = block->given[SETTING_MISSING];
      c->model->missing = given_cells(c, c->model_missing);
      c->model->prior_weight =
          given_number(block->given[SETTING_PRIOR_WEIGHT], DEFAULT_PRIOR_WEIGHT);
    }
  }
}

void declare_all(Checker *c) {
  make_room(c);
  for (guint i = 0; i < c->compilation->instances->len; i++)
    declare(c, c->compilation->instances->pdata[i]);
  check_task_nodes(c);
  compile_own_rules(c);
  check_lets(c);
  read_model_and_tasks(c);
}
