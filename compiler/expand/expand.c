// Runs the loops and templates, and puts the copies in their place.
#include "compiler/expand/expander.h"

static const size_t USUAL_MEMORY = (size_t)4 << 30; // without a run to ask

// The copy of a task, while it may get more members.
typedef struct {
  Stmt *stmt, **end;
} OpenTask;

// Tasks and loops

static void expand(Expander *e, const Stmt *stmt, const Binding *scope, OpenTask *task);

static void emit(Expander *e, Stmt *copy, OpenTask *task) {
  if (task)
    task->end = append_member(task->stmt, task->end, copy);
  else if (copy)
    g_ptr_array_add(e->compilation->instances, copy);
}

static void expand_members(Expander *e, const Stmt *owner, const Binding *scope, OpenTask *task) {
  FOR_STATEMENTS (member, owner)
    expand(e, member, scope, task);
}

// What the task has from its own block or from an earlier row stands.
static void add_task_field(Expander *e, const Stmt *field, const Binding *scope, OpenTask *task) {
  e->parents = (Gaps){0};
  Stmt *copy = copy_member(e, field, scope);
  const Stmt *known = copy && !copy->broken ? stmt_field(task->stmt, field->name->text) : NULL;
  if (known && field->owner->kind == STMT_TEMPLATE && stmt_written(known)->owner != field->owner)
    return;
  if (!known || stmt_written(known) != field)
    emit(e, copy, task);
  else if (!known->broken && !stmt_equal(known, copy, false))
    ADVISE(e,
           complain(e, field->name->span, scope, CODE_DUPLICATE,
                    "the rows of task '%s' differ in '%s'", task->stmt->name->text,
                    field->name->text),
           "write it in one of them, or the same in all");
}

static void join_titles(Expander *e, Stmt *task, const Stmt *row) {
  if (task->title && row->title && !text_equal(task->title->text, row->title->text))
    ADVISE(e,
           complain(e, row->title->span, instance_of(row)->scope, CODE_DUPLICATE,
                    "the rows of task '%s' give it different titles", task->name->text),
           "write it in one of them, or the same in all");
  task->title = task->title ? task->title : row->title;
}

static void expand_task(Expander *e, const Stmt *stmt, const Binding *scope) {
  Stmt *copy = copy_named(e, stmt, scope);
  if (!copy)
    return;
  OpenTask *task = stmt->value ? NULL : g_hash_table_lookup(e->open_tasks, copy->name->text);
  if (task) {
    join_titles(e, task->stmt, copy);
  } else {
    task = arena_copy(&e->scratch, &(OpenTask){copy, &copy->first}, sizeof *task);
    emit(e, copy, NULL);
  }
  if (!stmt->value)
    g_hash_table_insert(e->open_tasks, (char *)copy->name->text, task);
  const Binding *inner = NULL;
  const Stmt *template = stmt->value ? bind_template(e, stmt, scope, e->arena, &inner) : NULL;
  if (stmt->value && !template) {
    abandon_copy(copy);
    return;
  }
  expand_members(e, stmt, scope, task);
  if (template) {
    ((Instance *)copy)->template = template;
    copy->value = copy->parents = NULL;
    copy->brace = template->brace;
    expand_members(e, template, inner, task);
  }
}

static void expand_loop(Expander *e, const Stmt *loop, const Binding *scope, OpenTask *task) {
  LoopRun run = loop_begin(e, loop, scope);
  g_autoptr(GPtrArray) copies = copy_rows_at_once(e, loop, &run);
  for (guint i = 0; copies && i < copies->len; i++)
    emit(e, copies->pdata[i], task);
  while (!copies && loop_next(e, &run))
    expand_members(e, loop, arena_copy(e->arena, &run.binding, sizeof run.binding), task);
}

static void expand(Expander *e, const Stmt *stmt, const Binding *scope, OpenTask *task) {
  if (e->bytes_left == 0)
    return;
  if (stmt->kind == STMT_FOR && stmt->name) {
    expand_loop(e, stmt, scope, task);
  } else if (stmt_is_node(stmt) && stmt->name) {
    emit(e, copy_node(e, stmt, scope), task);
  } else if (stmt->kind == STMT_TASK && stmt->name && !task) {
    expand_task(e, stmt, scope);
  } else if (stmt->kind == STMT_FIELD && task && stmt->owner->kind != STMT_FOR) {
    add_task_field(e, stmt, scope, task);
  } else { // it could not be read
    e->compilation->lost_nodes = true;
  }
}

// The whole model

static bool needs_expansion(const Stmt *stmt) {
  if (stmt->kind != STMT_TASK || stmt->value)
    return stmt->kind == STMT_FOR || stmt->kind == STMT_TASK;
  FOR_STATEMENTS (member, stmt)
    if (member->kind == STMT_FOR)
      return true;
  return false;
}

static void declare(Expander *e, const Stmt *stmt) {
  StmtKind kind = stmt->kind == STMT_RULE ? STMT_LET : stmt->kind;
  if (!e->declared[kind] || !stmt->name ||
      g_hash_table_contains(e->declared[kind], stmt->name->text))
    return;
  char *name = (char *)stmt->name->text, *folded = (char *)text_fold(&e->scratch, name);
  g_hash_table_insert(e->declared[kind], name, (Stmt *)stmt);
  g_hash_table_insert(e->folded[kind], folded,
                      g_hash_table_contains(e->folded[kind], folded) ? NULL : name);
  if (kind == STMT_TEMPLATE && check_template(e, stmt))
    g_hash_table_add(e->usable, (Stmt *)stmt);
}

static void check_variables(Expander *e) {
  const GPtrArray *all = e->compilation->instances;
  for (guint i = 0; i < all->len; i++) {
    const Stmt *task = all->pdata[i];
    const Stmt *loop = task->kind == STMT_TASK && task->name
                           ? g_hash_table_lookup(e->variables, task->name->text)
                           : NULL;
    if (loop)
      ADVISE(e,
             complain(e, loop->name->span, NULL, CODE_DUPLICATE,
                      "the variable '%s' has the name of a task", loop->name->text),
             "rename one of them: '%s.X' could mean a cell or a node", loop->name->text);
  }
}

static void report_excess(Expander *e, const Stmt *stmt, bool too_many) {
  const char *who = stmt_subject(&e->scratch, stmt);
  Diagnostic *d = too_many ? complain(e, stmt->name->span, NULL, CODE_LIMIT,
                                      "with %s the model passes the limit of 10 million nodes", who)
                           : complain(e, stmt->name->span, NULL, CODE_LIMIT,
                                      "with %s the model needs more memory than there is", who);
  ADVISE(e, d, "a loop inside another runs once for each of that one's rows");
  e->compilation->incomplete = true;
}

static void expand_all(Expander *e) {
  const GPtrArray *declarations = e->compilation->declarations;
  for (guint i = 0; i < declarations->len; i++)
    declare(e, declarations->pdata[i]);
  bool too_many;
  const Stmt *excess = find_excess(e, &too_many);
  for (guint i = 0; i < declarations->len && !excess; i++) {
    Stmt *stmt = declarations->pdata[i];
    g_hash_table_remove_all(e->open_tasks);
    if (needs_expansion(stmt))
      expand(e, stmt, NULL, NULL);
    else
      emit(e, stmt, NULL);
    excess = e->bytes_left == 0 ? stmt : NULL;
  }
  if (excess) {
    report_excess(e, excess, too_many);
    g_ptr_array_set_size(e->compilation->instances, 0);
    return;
  }
  resolve_references(e);
  check_variables(e);
}

void expand_compilation(Loader *loader, Reporter *reporter) {
  Compilation *compilation = loader->compilation;
  const GPtrArray *declarations = compilation->declarations;
  for (guint i = 0; i < declarations->len; i++) {
    const Stmt *stmt = declarations->pdata[i];
    compilation->is_generated |= stmt->kind == STMT_TEMPLATE || needs_expansion(stmt);
  }
  if (!compilation->is_generated)
    return;
  compilation->instances = arena_list(&compilation->arena);
  g_auto(Arena) tables = {0};
  Expander e = {loader,
                compilation,
                reporter,
                .arena = &compilation->arena,
                .usable = arena_by_pointer(&tables),
                .sheets = arena_by_pointer(&tables),
                .shared = shared_table_new(&tables),
                .variables = arena_by_name(&tables),
                .open_tasks = arena_by_name(&tables),
                .references = arena_list(&tables),
                .marks = ARENA_ARRAY(&tables, Marked),
                .bytes_left = loader->run ? loader->run->memory : USUAL_MEMORY};
  const StmtKind kinds[] = {STMT_LET, STMT_RUBRIC, STMT_TEMPLATE};
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
    e.declared[kinds[i]] = arena_by_name(&tables);
    e.folded[kinds[i]] = arena_by_name(&tables);
  }
  expand_all(&e);
  arena_free(&e.scratch);
  arena_free(&e.census);
}
