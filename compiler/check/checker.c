// The order of the passes, and the checks that look at all nodes together.
#include "compiler/check/checker.h"

#include "base/number.h"

enum { NODES_A_TURN = 32, FEW_ROWS = 64, LARGE_TABLE_CELLS = 64 << 10, PARALLEL_CELLS = 32 << 10 };

enum { CACHE_LINE = 64, USUAL_FIELD = 384 }; // bytes

// Gives the checker all that it does not share with others.
static void open_checker(Checker *c, Arena *arena) {
  c->arena = c->written = arena;
  c->scratch = c->node_scratch = (Arena){0};
  c->faulted = arena_by_pointer(&c->scratch);
  c->keys = arena_by_name(&c->scratch);
  c->state_lists = state_lists_new(&c->scratch);
}

static void close_checker(Checker *c) {
  arena_free(&c->scratch);
  arena_free(&c->node_scratch);
}

// Sizes

static double count_rows(const Node *node) {
  double rows = 1;
  for (int k = 0; k < node->n_parents; k++)
    rows *= node->parents[k] ? MAX(node->parents[k]->n_states, 2) : 2;
  return rows;
}

static void resolve_size(Checker *c, NodeDecl *decl) {
  Node *node = decl->node;
  const Stmt *stmt = decl->origins->declaration;
  resolve_states(c, decl);
  double rows = count_rows(node), cells = rows * MAX(node->n_states, 2);
  if (cells <= MAX_TABLE_CELLS) {
    node->n_rows = (size_t)rows;
    return;
  }
  HINT(c,
       report(c, stmt->name->span, CODE_LIMIT,
              "the table of %s would have %s cells, and the limit is 100 million", subject(c, stmt),
              number_text(cells, 12).text),
       "each of its %d parents multiplies the rows by its number of states; "
       "join some of them in a skill of their own",
       node->n_parents);
  decl->failed = decl->open_parents = true;
  node->n_parents = 0;
}

// Counts the nodes whose sizes are known so far.
static bool check_total_size(Checker *c) {
  size_t total = 0;
  for (int i = 0; i < c->model->n_nodes; i++)
    if ((total += node_cells(&c->model->nodes[i])) > MAX_MODEL_CELLS) {
      const Stmt *stmt = c->decls[i].origins->declaration;
      report(c, stmt->name->span, CODE_LIMIT,
             "with %s the model's tables pass the limit of 2 billion cells", subject(c, stmt));
      return false;
    }
  return true;
}

// Nodes

static void *kept_origins(Checker *c, const void *origins, size_t size) {
  return c->keeps_origins && origins ? arena_copy(c->arena, origins, size) : NULL;
}

// Works out what is left of a node at one go, while its text is in the cache.
static void finish_node(Checker *c, NodeDecl *decl) {
  NodeOrigins *origins = decl->origins;
  c->written = c->tables_only ? &c->node_scratch : c->arena;
  if (!origins->blocks[OWN])
    resolve_size(c, decl);
  resolve_probabilities(c, decl);
  check_node(c, decl);
  if (c->tables_only) {
    origins->blocks[OWN] = NULL;
    origins->fields = kept_origins(c, origins->fields, SETTING_COUNT * sizeof(Stmt *));
    origins->steps =
        kept_origins(c, origins->steps, (size_t)decl->node->n_steps * sizeof(StepOrigins));
    origins->numbers = NULL;
    origins->lines = NULL;
    decl->node->terms = NULL;
  }
  decl->finished = true;
  arena_reset(&c->node_scratch);
}

// These are always inlined, since gcc drops the call of a function that only prefetches.
__attribute__((always_inline)) static inline void prefetch(const void *start, ptrdiff_t from,
                                                           ptrdiff_t to) {
  for (ptrdiff_t at = from; start && at < to; at += CACHE_LINE)
    __builtin_prefetch((const char *)start + at);
}

// A large tree has left the cache by now. A node's fields lie together, each after its value.
__attribute__((always_inline)) static inline void prefetch_after(const Checker *c,
                                                                 const NodeDecl *decl) {
  if (c->decls + c->model->n_nodes - decl <= 2)
    return;
  prefetch(decl[1].origins->declaration->first, -USUAL_FIELD, 4 * USUAL_FIELD);
  prefetch(decl[2].origins->declaration, 0, sizeof(Stmt));
  prefetch(decl[2].node, 0, sizeof(Node));
}

typedef struct {
  Arena arena;
  Checker checker;
} Helper;

// Most nodes of a large model have no children and no mistakes, and those can be finished side by
// side. Each thread's checker is tentative: where it would report something, it puts the node back
// as it was and leaves it to the main one. So the messages do not depend on the threads.
static void try_leaf(void *context, size_t index, int thread) {
  Checker *c = &((Helper *)context)[thread].checker;
  NodeDecl *decl = &c->decls[index];
  prefetch_after(c, decl);
  if (decl->has_children || node_cells(decl->node) >= LARGE_TABLE_CELLS)
    return;
  const NodeDecl old_decl = *decl;
  const NodeOrigins old_origins = *decl->origins;
  const Node old_node = *decl->node;
  c->has_doubt = false;
  finish_node(c, decl);
  if (c->has_doubt) {
    *decl = old_decl;
    *decl->origins = old_origins;
    *decl->node = old_node;
  }
}

static void finish_leaves(Checker *c) {
  int threads = run_threads(c->run);
  if (threads == 1 || model_cells(c->model) + 16 * (size_t)c->model->n_nodes < PARALLEL_CELLS)
    return;
  g_auto(ArenaTrunk) trunk = {.arena = c->arena};
  g_autofree Helper *helpers = g_new(Helper, threads);
  for (Helper *h = helpers; h < helpers + threads; h++) {
    *h = (Helper){{.trunk = &trunk}, *c};
    open_checker(&h->checker, &h->arena);
    h->checker.tentative = true;
    h->checker.uses = c->uses ? ARENA_ARRAY(&h->checker.scratch, Use) : NULL;
  }
  run_each_by_thread(c->run, (size_t)c->model->n_nodes, NODES_A_TURN, try_leaf, helpers);
  for (Helper *h = helpers; h < helpers + threads; h++) {
    if (c->uses)
      g_array_append_vals(c->uses, h->checker.uses->data, h->checker.uses->len);
    close_checker(&h->checker);
  }
}

// The nodes that others depend on come first. So do those with many rows, so that a model that is
// too large is refused before memory is taken for its tables.
static bool resolve_nodes(Checker *c) {
  for (int i = 0; i < c->model->n_nodes; i++) {
    NodeDecl *decl = &c->decls[c->model->order[i]->index];
    if (decl->has_children || count_rows(decl->node) > FEW_ROWS)
      resolve_size(c, decl);
  }
  if (!check_total_size(c))
    return false;
  finish_leaves(c);
  for (int i = 0; i < c->model->n_nodes; i++)
    if (!c->decls[i].finished)
      finish_node(c, &c->decls[i]);
  return check_total_size(c);
}

static void check_columns(Checker *c) {
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (NodeDecl *decl = c->decls; decl < c->decls + c->model->n_nodes; decl++) {
    if (!decl->column)
      continue;
    const char *column = decl->node->column;
    const NodeDecl *other = g_hash_table_lookup(taken, column);
    const NodeDecl *namesake = find_node(c, NULL, column);
    if (!other && namesake && namesake != decl && text_equal(namesake->node->column, column))
      other = namesake;
    c->current = decl->origins->declaration;
    if (other && !decl->failed)
      HINT(c,
           report_at(c, decl->column, CODE_DUPLICATE,
                     "'column' of %s is \"%s\", which is the column of %s already",
                     subject(c, c->current), column, subject(c, other->origins->declaration)),
           "a column of a response file holds one node's responses");
    else
      g_hash_table_insert(taken, (char *)column, decl);
  }
}

static bool calls_shared(const Expr *first) {
  for (const Expr *expr = first; expr; expr = expr->next)
    if (expr->count && (expr_is_shared_call(expr) || calls_shared(expr->first)))
      return true;
  return false;
}

// Whether it is or holds a group or a shared number. That must be known before a node is worked
// out.
static bool brings_terms(const Stmt *stmt) {
  FOR_STATEMENTS (member, stmt)
    if (brings_terms(member))
      return true;
  return stmt->kind == STMT_GROUP || calls_shared(stmt->value);
}

static void run_passes(Checker *c) {
  declare_all(c);
  c->tables_only &= !c->calibration;
  for (guint i = 0; c->keeps_origins && c->tables_only && i < c->compilation->instances->len; i++)
    c->tables_only = !brings_terms(c->compilation->instances->pdata[i]);
  for (guint i = 0; i < c->all_rubrics->len; i++)
    read_rubric(c, c->all_rubrics->pdata[i]);
  for (int i = 0; i < c->model->n_nodes; i++)
    connect_node(c, &c->decls[i]);
  order_nodes(c);
  check_idle_templates(c);
  for (guint i = 0; i < c->all_rubrics->len; i++)
    try_rubric(c, c->all_rubrics->pdata[i]);
  if (!resolve_nodes(c))
    return;
  check_columns(c);
  check_state_orders(c);
  if (!c->tables_only && !c->diagnostics->errors)
    list_parameters(c);
  if (c->calibration && !c->diagnostics->errors)
    apply_calibration(c);
  if (!c->diagnostics->errors)
    check_model(c);
}

void check_compilation(Loader *loader, Reporter *reporter, const CompileOptions *options) {
  Compilation *compilation = loader->compilation;
  g_auto(Arena) tables = {0};
  Checker c = {.compilation = compilation,
               .run = options->run,
               .tables_only = options->tables_only,
               .keeps_origins = options->keeps_origins,
               .model = &compilation->model,
               .diagnostics = &compilation->diagnostics,
               .uses = compilation->uses,
               .nodes = node_names_new(&tables),
               .clashing_nodes = arena_by_name(&tables),
               .rubrics = compilation->rubrics,
               .definitions = compilation->definitions,
               .tasks = arena_by_name(&tables),
               .broken_names = arena_by_name(&tables),
               .all_rubrics = arena_list(&tables),
               .all_definitions = arena_list(&tables),
               .reporter = reporter,
               .loader = loader,
               .recalibrating = options->recalibrating,
               .wrong_anyway = arena_by_pointer(&tables)};
  open_checker(&c, &compilation->arena);
  run_passes(&c);
  close_checker(&c);
}
