// Each node's rubric and parents, cycles, and the order of the nodes.
#include "compiler/check/checker.h"

enum { LONGEST_CYCLE_SHOWN = 8 };

static bool check_parent_count(Checker *c, const Stmt *stmt) {
  if (stmt->parents->count <= MAX_PARENTS)
    return stmt->parents->kind != EXPR_ERROR;
  HINT(c,
       report(c, stmt->name->span, CODE_LIMIT,
              "with %d parents, the table of %s would pass the limit of 100 million cells",
              stmt->parents->count, subject(c, stmt)),
       "each parent multiplies the rows by its number of states; join some of them in a skill of "
       "their own");
  return false;
}

static bool read_placeholders(Checker *c, Rubric *rubric) {
  const Stmt *stmt = rubric->stmt;
  if (!check_parent_count(c, stmt))
    return false;
  rubric->placeholders = ARENA_NEW(c->arena, const char *, stmt->parents->count);
  FOR_CHILDREN (name, stmt->parents) {
    if (text_find(rubric->placeholders, rubric->n_placeholders, name->text) >= 0) {
      report(c, name->span, CODE_DUPLICATE, "%s names the parent '%s' twice", subject(c, stmt),
             name->text);
      return false;
    }
    rubric->placeholders[rubric->n_placeholders++] = name->text;
  }
  return true;
}

void read_rubric(Checker *c, Rubric *rubric) {
  Block *block = rubric->block = read_block(c, rubric->stmt);
  rubric->broken = !rubric->stmt->brace || (rubric->stmt->parents && !read_placeholders(c, rubric));
  if (!block->given[SETTING_STATES] && block->n_levels > 0)
    block->states = states_of_levels(c, block);
}

Diagnostic *report_no_parent(Checker *c, const Expr *at, const char *name, const Stmt *child) {
  return report_at(c, at, CODE_UNKNOWN_NAME, "there is no node '%s' to be a parent of %s", name,
                   subject(c, child));
}

// `at` is the name itself, or the rubric's name where that binds its placeholders' namesakes.
static void bind_parent(Checker *c, NodeDecl *decl, int k, const char *name, const Expr *at) {
  const Stmt *stmt = decl->origins->declaration;
  Node *node = decl->node;
  NodeDecl *parent = find_node(c, node->task, name);
  bool implicit = !stmt->parents;
  decl->parent_exprs[k] = at;
  decl->parent_names[k] = name;
  if (!parent) {
    decl->failed = true;
    if (may_be_node(c, name))
      return;
    Diagnostic *d = report_no_parent(c, at, name, stmt);
    if (implicit)
      HINT(c, d,
           "a bare rubric takes the nodes that have its placeholders' names; to choose others "
           "write %s(%s: ...)",
           at->text, name);
    else if (!offer_in_scope(c, d, at) && !hint_several_parents(c, d, at))
      offer_node(c, d, node, name, "skill");
    return;
  }
  if (!implicit)
    note_node_use(c, at, parent->node);
  for (int j = 0; j < node->n_parents; j++)
    if (node->parents[j] == parent->node) {
      report_at(c, at, CODE_DUPLICATE, "%s has the parent '%s' twice", subject(c, stmt), name);
      decl->failed = decl->open_parents = true;
      return;
    }
  node->parents[k] = parent->node;
  parent->has_children = true;
}

static void make_parents(Checker *c, NodeDecl *decl, int count) {
  decl->node->n_parents = count;
  decl->node->parents = ARENA_NEW(c->arena, Node *, count);
  decl->parent_exprs = ARENA_NEW(&c->scratch, const Expr *, count);
  decl->parent_names = ARENA_NEW(&c->scratch, const char *, count);
}

// The placeholder that a named entry binds, or -1.
static int find_placeholder(Checker *c, const NodeDecl *decl, const Expr *label) {
  const Rubric *rubric = decl->rubric;
  const char *name =
      arena_strndup(&c->scratch, span_text(label->span), (size_t)span_length(label->span));
  int k = text_find(rubric->placeholders, rubric->n_placeholders,
                    label->kind == EXPR_NAME ? label->text : name);
  if (k >= 0)
    note_use(c, label, expr_child(rubric->stmt->parents, k));
  if (k >= 0 && !decl->parent_exprs[k])
    return k;
  const char *who = subject(c, decl->origins->declaration), *whom = subject(c, rubric->stmt);
  if (k >= 0)
    report(c, label->span, CODE_DUPLICATE, "%s binds '%s' twice", who, name);
  else if (!rubric->placeholders)
    HINT(c,
         report(c, label->span, CODE_RUBRIC, "%s binds '%s', but %s has no placeholders", who, name,
                whom),
         "it takes any parents, by position: leave out the names");
  else
    offer_among(c,
                report(c, label->span, CODE_UNKNOWN_NAME,
                       "%s binds '%s', which is no placeholder of %s", who, name, whom),
                name, rubric->placeholders, rubric->n_placeholders, "its placeholders are");
  return -1;
}

static bool bind_written(Checker *c, NodeDecl *decl, const Stmt *stmt) {
  const Rubric *rubric = decl->rubric;
  if (!check_parent_count(c, stmt) || !check_naming(c, stmt, stmt->parents))
    return false;
  if (rubric && rubric->placeholders && rubric->n_placeholders != stmt->parents->count) {
    HINT(c,
         report(c, stmt->parents->span, CODE_RUBRIC, "%s gives %d parent%s to %s, which takes %d",
                subject(c, stmt), stmt->parents->count, plural((size_t)stmt->parents->count),
                subject(c, rubric->stmt), rubric->n_placeholders),
         "its placeholders are (%s)",
         text_list(&c->scratch, rubric->placeholders, rubric->n_placeholders, "and"));
    return false;
  }
  make_parents(c, decl, stmt->parents->count);
  int position = 0;
  FOR_CHILDREN (entry, stmt->parents) {
    int k = entry->label && rubric ? find_placeholder(c, decl, entry->label) : position++;
    const Expr *name = unwrap(entry);
    if (k >= 0 && name->kind != EXPR_NAME && !stmt->broken)
      HINT(c,
           report(c, name->span, CODE_TYPE,
                  "%s has something other than a node's name among its parents", subject(c, stmt)),
           name->is_bound
               ? "a placeholder among the parents stands for one node, named without quotes"
               : "the parentheses bind nodes; parameters go in braces after them");
    if (k < 0 || name->kind != EXPR_NAME)
      return false;
    bind_parent(c, decl, k, name->text, name);
  }
  return true;
}

// Who fills in a sheet chooses among the rubrics that there are.
static void hint_rubrics(Checker *c, Diagnostic *d, const Expr *name) {
  guint count = d && expr_cell(name) ? c->all_rubrics->len : 0;
  g_autofree const char **names = g_new(const char *, count);
  for (guint i = 0; i < count; i++)
    names[i] = ((Rubric *)c->all_rubrics->pdata[i])->stmt->name->text;
  if (count > 0)
    HINT(c, d, "the rubrics are %s", text_list(&c->scratch, names, (int)count, "and"));
  else
    HINT(c, d, "what nodes share is declared as: rubric %s(Parent) { ... }", name->text);
}

Rubric *find_rubric(Checker *c, const Stmt *stmt) {
  const Expr *name = stmt->value;
  Rubric *rubric = g_hash_table_lookup(c->rubrics, name->text);
  if (rubric) {
    note_use(c, name, rubric->stmt->name);
    rubric->used = true;
    return rubric->broken ? NULL : rubric;
  }
  if (may_be_declared(c, name->text))
    return NULL;
  const char *meant = nearest_name(c, name->text, NULL, 0, c->rubrics);
  Diagnostic *d = report(c, name->span, CODE_UNKNOWN_NAME, "there is no rubric '%s' for %s",
                         name->text, subject(c, stmt));
  if (g_hash_table_contains(c->compilation->templates, name->text))
    HINT(c, d, "'%s' is a template, which makes a task: task Name = %s(...)", name->text,
         name->text);
  else if (!offer_in_scope(c, d, name) && !offer(c, d, meant))
    hint_rubrics(c, d, name);
  return NULL;
}

void connect_node(Checker *c, NodeDecl *decl) {
  const Stmt *stmt = c->current = decl->origins->declaration;
  if (stmt->kind == STMT_GROUP && (stmt->value || stmt->parents)) {
    HINT(c,
         report(c, (stmt->value ? stmt->value : stmt->parents)->span, CODE_GROUP,
                "%s cannot have %s", subject(c, stmt), stmt->value ? "a rubric" : "parents"),
         "a group is known of a person; it has states, and may have a table of their shares");
    decl->failed = decl->open_parents = true;
    return;
  }
  const Rubric *rubric = decl->rubric = stmt->value ? find_rubric(c, stmt) : NULL;
  if (rubric) {
    decl->origins->rubric = rubric->stmt;
    decl->node->rubric = rubric->stmt->name->text;
  }
  if (stmt->parents && !bind_written(c, decl, stmt)) {
    decl->failed = decl->open_parents = true;
  } else if (!stmt->parents && rubric && rubric->placeholders) {
    make_parents(c, decl, rubric->n_placeholders);
    for (int k = 0; k < rubric->n_placeholders; k++)
      bind_parent(c, decl, k, rubric->placeholders[k], stmt->value);
  }
  if (decl->open_parents)
    decl->node->n_parents = 0;
}

typedef struct {
  int node, next_parent;
} Visit;

// path[top] names path[from] as a parent, and each node on the path names the next.
static void report_cycle(Checker *c, const Visit *path, int from, int top) {
  NodeDecl *decl = &c->decls[path[top].node];
  if (decl->in_cycle || c->decls[path[from].node].in_cycle)
    return;
  g_autoptr(GString) chain = g_string_new(NULL);
  for (int i = top; i >= from; i--) {
    NodeDecl *member = &c->decls[path[i].node];
    if (member->in_cycle || top - i == LONGEST_CYCLE_SHOWN)
      g_string_append(chain, "... -> ");
    if (member->in_cycle)
      break;
    member->in_cycle = member->failed = true;
    if (top - i < LONGEST_CYCLE_SHOWN)
      g_string_append_printf(chain, "%s -> ", member->node->name);
  }
  Span at = decl->parent_exprs[path[top].next_parent - 1]->span;
  const char *who = subject(c, c->current = decl->origins->declaration);
  HINT(c,
       from == top ? report(c, at, CODE_CYCLE, "%s is its own parent", who)
                   : report(c, at, CODE_CYCLE, "%s is its own ancestor: %s%s", who, chain->str,
                            decl->node->name),
       "a Bayesian network has no cycles; remove one of the arrows");
}

// A depth-first search on a stack of its own, since a chain of skills can be as long as the source.
void order_nodes(Checker *c) {
  enum { UNSEEN = 0, ORDERED = -1 }; // or else its place on the path, from 1
  Model *model = c->model;
  int *marks = ARENA_NEW(&c->scratch, int, model->n_nodes), ordered = 0;
  Visit *path = ARENA_NEW(&c->scratch, Visit, model->n_nodes);
  model->order = ARENA_NEW(c->arena, Node *, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++) // they become parents later
    if (model->nodes[i].kind == NODE_GROUP) {
      marks[i] = ORDERED;
      model->order[ordered++] = &model->nodes[i];
    }
  for (int start = 0; start < model->n_nodes; start++) {
    if (marks[start] != UNSEEN)
      continue;
    path[0] = (Visit){start, 0};
    marks[start] = 1;
    for (int top = 0; top >= 0;) {
      Node *node = &model->nodes[path[top].node];
      if (path[top].next_parent == node->n_parents) {
        marks[node->index] = ORDERED;
        model->order[ordered++] = node;
        top--;
        continue;
      }
      const Node *parent = node->parents[path[top].next_parent++];
      if (parent && marks[parent->index] == UNSEEN) {
        path[++top] = (Visit){parent->index, 0};
        marks[parent->index] = top + 1;
      } else if (parent && marks[parent->index] != ORDERED) {
        report_cycle(c, path, marks[parent->index] - 1, top);
      }
    }
  }
}
