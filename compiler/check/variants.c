// Binds a node's shared and picked numbers to terms, and makes a variant for each combination of
// the groups that it uses.
#include "compiler/check/resolver.h"

#include "runtime/tables/validity.h"

typedef struct {
  Resolver *r;
  const Stmt *stmt; // the field that is being bound
  NodeDecl *groups[MAX_PARENTS];
  const Expr *names[MAX_PARENTS];
  int n_groups;
  GPtrArray *picks; // of Term, whose `group` is a node's index until all groups are known
} Binder;

static NodeDecl *find_group(Binder *b, const Expr *name) {
  Resolver *r = b->r;
  Checker *c = r->c;
  NodeDecl *group = find_node(c, r->node->task, name->text);
  if (group && group->node->kind == NODE_GROUP) {
    note_node_use(c, name, group->node);
    return group->node->n_states > 0 ? group : NULL;
  }
  if (group)
    HINT(c,
         fault(r, b->stmt, name, CODE_GROUP, "picks by the %s '%s', which is no group",
               node_kind_name(group->node->kind), name->text),
         "a skill or item is named among the parents, and acts through its thetas");
  else if (!may_be_node(c, name->text))
    offer_node(c,
               fault(r, b->stmt, name, CODE_UNKNOWN_NAME,
                     "picks by '%s', but there is no such group", name->text),
               r->node, name->text, "group");
  return NULL;
}

static bool add_group(Binder *b, NodeDecl *group, const Expr *name) {
  int at = 0;
  while (at < b->n_groups && b->groups[at] < group)
    at++;
  if (at < b->n_groups && b->groups[at] == group)
    return true;
  if (b->n_groups + b->r->node->n_parents == MAX_PARENTS) {
    fault(b->r, b->stmt, name, CODE_LIMIT, "brings the parents to more than %d", MAX_PARENTS);
    return false;
  }
  for (int i = b->n_groups++; i > at; i--) {
    b->groups[i] = b->groups[i - 1];
    b->names[i] = b->names[i - 1];
  }
  b->groups[at] = group;
  b->names[at] = name;
  return true;
}

// Sets entries[s] to the list's entry for each of the group's states.
static bool match_states(Binder *b, const Derivation *pick, const NodeDecl *group,
                         const Derivation **entries) {
  Resolver *r = b->r;
  const Node *node = group->node;
  const Expr *list = pick->expr->first;
  const char *all = text_list(&r->c->scratch, node->states, node->n_states, "and");
  if (!pick->labels) {
    HINT(r->c, fault(r, b->stmt, list, CODE_SHAPE, "must name the states of '%s'", node->name),
         "a group's states have no order; name %s, as in [%s: 0, ...]", all, node->states[0]);
    return false;
  }
  for (int i = 0; i < pick->count; i++) {
    const Expr *label = pick->label_exprs[i];
    bool in_order = i < node->n_states && text_equal(node->states[i], pick->labels[i]);
    int s = in_order && !r->c->uses ? i : match_state(r, b->stmt, label, group);
    if (s >= 0 && entries[s])
      fault(r, b->stmt, label, CODE_DUPLICATE, "names '%s' twice", pick->labels[i]);
    if (s < 0 || entries[s])
      return false;
    entries[s] = pick->operands[i];
  }
  for (int s = 0; s < node->n_states; s++)
    if (!entries[s]) {
      HINT(r->c,
           fault(r, b->stmt, list, CODE_SHAPE, "has no entry for '%s' of '%s'", node->states[s],
                 node->name),
           "the list has one entry for each of %s", all);
      return false;
    }
  return true;
}

static Term *term_new(Binder *b, const Derivation *from, TermKind kind, int count) {
  Arena *arena = b->r->c->written;
  DerivedTerm *own = ARENA_NEW(arena, DerivedTerm, 1);
  *own = (DerivedTerm){{kind, from->op, NO_PARAMETER, from->number, .count = count,
                        .operands = ARENA_NEW(arena, const Term *, count)},
                       from};
  return &own->term;
}

static const Term *bind(Binder *b, const Derivation *from) {
  const Derivation *const *operands = from->operands;
  Term *term;
  if (from->kind == DERIVED_PICK) {
    const Expr *name = from->expr->first->next;
    NodeDecl *group = find_group(b, name);
    const Derivation **entries =
        ARENA_NEW(&b->r->c->node_scratch, const Derivation *, group ? group->node->n_states : 0);
    if (!group || !add_group(b, group, name) || !match_states(b, from, group, entries))
      return NULL;
    term = term_new(b, from, TERM_PICK, group->node->n_states);
    term->group = group->node->index;
    g_ptr_array_add(b->picks, term);
    operands = entries;
  } else {
    term = term_new(b, from, from->count ? TERM_OPERATION : TERM_NUMBER, from->count);
  }
  for (int i = 0; i < term->count; i++)
    if (!(((const Term **)term->operands)[i] = bind(b, operands[i])))
      return NULL;
  return term;
}

static const Term *bind_number(Binder *b, const WrittenNumber *number) {
  b->stmt = number->given->stmt;
  const Term *term = bind(b, number->value->derivation);
  Spelling spelling = number->given->field->spelling;
  if (!term || spelling == SPELLING_PLAIN)
    return term;
  static const Derivation exponential = {DERIVED_OPERATION, .op = OP_EXP},
                          negation = {DERIVED_OPERATION, .op = OP_NEGATE};
  Term *whole =
      term_new(b, spelling == SPELLING_LOGARITHM ? &exponential : &negation, TERM_OPERATION, 1);
  *(const Term **)whole->operands = term;
  return whole;
}

static const Derivation *derivation_at(const WrittenNumber *number) {
  return number->value ? number->value->derivation : NULL;
}

// Steps that take a number from one value for all of them share its term. So must the slopes of
// parallel curves.
static bool bind_steps(Binder *b, ParameterKind kind, const Term **terms) {
  Resolver *r = b->r;
  const WrittenNumber *numbers = r->decl->origins->numbers;
  int first[MAX_PARENTS + 1]; // by parent + 1: the number that serves all steps
  for (int k = 0; k <= MAX_PARENTS; k++)
    first[k] = NO_PARAMETER;
  bool parallel = kind == PARAMETER_ALPHA && r->node->link->parallel;
  for (int s = 0; s < r->node->n_steps; s++) {
    const Step *step = &r->node->steps[s];
    bool once = parallel || r->decl->origins->steps[s].settings[setting_of_parameter(kind)].once;
    for (int slot = 0; slot < step_number_count(step, kind); slot++) {
      int at = step_first_number(step, kind) + slot;
      int *known = &first[r->node->n_parents == 1 ? 0 : step_number_parent(step, kind, slot) + 1];
      const Derivation *own = derivation_at(&numbers[at]);
      if (once && *known != NO_PARAMETER && own == derivation_at(&numbers[*known])) {
        terms[at] = terms[*known];
      } else if (parallel && *known != NO_PARAMETER) {
        HINT(r->c,
             fault(r, numbers[own ? at : *known].given->stmt, NULL, CODE_CROSSING,
                   "would let the steps' slopes part, but under %s steps differ in beta alone",
                   r->node->link->name),
             "write alpha once for all steps");
        return false;
      } else if (own && !(terms[at] = bind_number(b, &numbers[at]))) {
        return false;
      }
      *known = once && *known == NO_PARAMETER ? at : *known;
    }
  }
  return true;
}

static bool bind_all(Binder *b, const Term **terms) {
  const Node *node = b->r->node;
  const WrittenNumber *numbers = b->r->decl->origins->numbers;
  for (int at = node_whole_number(node, PARAMETER_SCALE); at < node_number_count(node); at++)
    if (derivation_at(&numbers[at]) && !(terms[at] = bind_number(b, &numbers[at])))
      return false;
  return bind_steps(b, PARAMETER_ALPHA, terms) && bind_steps(b, PARAMETER_BETA, terms);
}

static bool check_variant_count(Binder *b, double count) {
  Checker *c = b->r->c;
  if (count * (double)node_cells(b->r->node) > MAX_TABLE_CELLS)
    fault(b->r, NULL, NULL, CODE_LIMIT,
          "would pass the limit of 100 million cells with its groups");
  else if ((c->variant_steps += count * b->r->node->n_steps) > MAX_NODES)
    fault(b->r, NULL, NULL, CODE_LIMIT,
          "passes the limit of 10 million steps in all combinations of groups");
  return !b->r->decl->failed;
}

static void *widened(Arena *arena, const void *array, int count, int more) {
  void *copy = arena_alloc(arena, sizeof(void *) * (size_t)(count + more));
  return count ? memcpy(copy, array, sizeof(void *) * (size_t)count) : copy;
}

static void add_parents(const Binder *b) {
  Checker *c = b->r->c;
  NodeDecl *decl = b->r->decl;
  Node *node = decl->node;
  node->parents = widened(c->arena, node->parents, node->n_parents, b->n_groups);
  decl->parent_exprs = widened(&c->scratch, decl->parent_exprs, node->n_parents, b->n_groups);
  decl->parent_names = widened(&c->scratch, decl->parent_names, node->n_parents, b->n_groups);
  for (int g = 0; g < b->n_groups; g++, node->n_parents++) {
    node->parents[node->n_parents] = b->groups[g]->node;
    decl->parent_exprs[node->n_parents] = b->names[g];
    decl->parent_names[node->n_parents] = b->names[g]->text;
  }
  node->n_groups = b->n_groups;
  for (guint i = 0; i < b->picks->len; i++) {
    Term *pick = b->picks->pdata[i];
    int g = 0;
    while (node_group(node, g)->index != pick->group)
      g++;
    pick->group = g;
  }
}

static void check_variants(Resolver *r) {
  const Node *node = r->node;
  ParameterKind kind;
  const char *text = node_fault(r->c->run, &r->c->scratch, node, &kind);
  if (!text)
    return;
  const NodeOrigins *origins = r->decl->origins;
  Setting setting = setting_of_parameter(kind);
  const Stmt *stmt = (int)setting < STEP_SETTING_COUNT ? origins->steps[0].settings[setting].field
                                                       : origins->fields[setting];
  const Stmt *declaration = origins->declaration;
  r->decl->failed = true;
  report(r->c, stmt && stmt->owner == declaration ? stmt->value->span : declaration->name->span,
         CODE_RANGE, "%s %s", subject(r->c, declaration), text);
}

static void make_variants(const Binder *b, int count) {
  Checker *c = b->r->c;
  Node *node = b->r->node, plain = *node;
  plain.terms = NULL;
  add_parents(b);
  node->n_variants = count;
  node->n_rows *= (size_t)count;
  node->variants = ARENA_NEW(c->arena, Node, count);
  for (int v = 0; v < count; v++) {
    node->variants[v] = plain;
    node_own_numbers(&node->variants[v], c->arena);
  }
  const WrittenNumber *written = b->r->decl->origins->numbers;
  double *numbers = ARENA_NEW(&c->node_scratch, double, node_number_count(node));
  for (int at = 0; at < node_number_count(node); at++)
    numbers[at] = spelling_to_setting(written_spelling(&written[at]), written[at].number);
  node_set_written_numbers(node, numbers);
}

void resolve_variants(Resolver *r) {
  Node *node = r->node;
  bool has_terms = false;
  for (int at = 0; at < node_number_count(node); at++)
    has_terms |= derivation_at(&r->decl->origins->numbers[at]) != NULL;
  if (!has_terms)
    return;
  g_autoptr(GPtrArray) picks = g_ptr_array_new();
  Binder b = {r, .picks = picks};
  const Term **terms = ARENA_NEW(r->c->written, const Term *, node_number_count(node));
  if (!bind_all(&b, terms)) {
    r->decl->failed = true;
    return;
  }
  double count = 1;
  for (int g = 0; g < b.n_groups; g++)
    count *= b.groups[g]->node->n_states;
  node->terms = terms;
  if (b.n_groups > 0 && r->c->tentative) { // the limit is on all nodes together
    r->c->has_doubt = true;
  } else if (b.n_groups > 0 && check_variant_count(&b, count)) {
    make_variants(&b, (int)count);
    if (parents_have_values(r))
      check_variants(r);
  }
}
