// Numbers that are shared, or that groups pick. Two formulas are the same if they agree at values
// of the shared numbers that nobody would write: so `Base + 2 * Step` differs from `Base + 3 *
// Step` while Step is 0, and not from `Step * 2 + Base`. What the shared numbers are is compared
// apart.
#include "compiler/diff/comparison.h"

#include "base/number.h"
#include "compiler/functions.h"
#include "compiler/print/print.h"
#include "runtime/model/resolved.h"

enum { FORMULA_DIGITS = 10 };

static const Parameter *parameters_of(const Comparison *c, Side side) {
  return c->sides[side]->model.parameters;
}

static bool is_shared_leaf(const Parameter *table, const Term *leaf) {
  return leaf->parameter != NO_PARAMETER && table[leaf->parameter].shared;
}

// Matching

typedef struct {
  const Parameter *table;
  GArray *indices;
} SharedList;

static void add_shared(void *context, const Term *leaf, G_GNUC_UNUSED int number) {
  SharedList *list = context;
  if (is_shared_leaf(list->table, leaf))
    g_array_append_val(list->indices, leaf->parameter);
}

GArray *shared_in(const Comparison *c, const Pair *pair, Side side) {
  SharedList list = {parameters_of(c, side), g_array_new(FALSE, FALSE, sizeof(int))};
  node_visit_leaves(pair->nodes[side], EVERY_VARIANT, add_shared, &list);
  return list.indices;
}

static void match(Comparison *c, int old, int now) {
  if (!c->is_kept[old] && c->old_shared[now] == UNMATCHED) {
    c->is_kept[old] = true;
    c->old_shared[now] = old;
  }
}

// One with a new name, which stands in the place of one whose name is gone, is that one.
static void match_renamed(Comparison *c, const Pair *pair) {
  g_autoptr(GArray) old = shared_in(c, pair, OLD), now = shared_in(c, pair, NEW);
  for (guint i = 0; old->len == now->len && i < now->len; i++)
    match(c, g_array_index(old, int, i), g_array_index(now, int, i));
}

void match_shared(Comparison *c) {
  const Model *old = &c->sides[OLD]->model, *now = &c->sides[NEW]->model;
  if (!c->sides[OLD]->derivations && !c->sides[NEW]->derivations)
    return;
  c->is_kept = ARENA_NEW(c->arena, bool, old->n_parameters);
  c->old_shared = ARENA_NEW(c->arena, int, now->n_parameters);
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < old->n_parameters; i++)
    if (old->parameters[i].shared)
      g_hash_table_insert(by_name, (char *)old->parameters[i].shared, &old->parameters[i]);
  bool is_any_new = false;
  for (size_t i = 0; i < now->n_parameters; i++) {
    const char *name = now->parameters[i].shared;
    const Parameter *namesake = name ? g_hash_table_lookup(by_name, name) : NULL;
    c->old_shared[i] = UNMATCHED;
    if (namesake)
      match(c, (int)(namesake - old->parameters), (int)i);
    is_any_new |= name && !namesake;
  }
  for (int i = 0; is_any_new && i < now->n_nodes; i++)
    if (c->pairs[i] && c->pairs[i]->varied)
      match_renamed(c, c->pairs[i]);
}

static unsigned kinds_with_terms(const Node *node) {
  unsigned kinds = 0;
  for (int number = 0; node->terms && number < node_number_count(node); number++)
    kinds |= node->terms[number] ? 1U << node_number_kind(node, number) : 0;
  return kinds;
}

// Beside a plain beta a plain shift is only a way to write it, but otherwise each is a parameter.
uint8_t varied_kinds(const Pair *pair) {
  const unsigned difficulty = 1U << PARAMETER_BETA | 1U << PARAMETER_SHIFT;
  unsigned kinds = kinds_with_terms(pair->nodes[OLD]) | kinds_with_terms(pair->nodes[NEW]);
  return (uint8_t)(kinds & difficulty ? kinds | difficulty : kinds);
}

// Operands

Operand step_operand(const Node *node, const Step *step, ParameterKind kind, int slot) {
  const Term *term = node->terms ? node->terms[step_first_number(step, kind) + slot] : NULL;
  if (term)
    return (Operand){.term = term};
  double number = kind == PARAMETER_ALPHA ? step->alpha[slot] : step->beta[slot] - node->shift;
  return (Operand){.plain = number_datum(fabs(number) < DIFF_TOLERANCE ? 0 : number)};
}

static Operand whole_operand(const Pair *pair, Side side, ParameterKind kind) {
  const Node *node = pair->nodes[side];
  bool is_there = pair->origins[side]->fields[setting_of_parameter(kind)] ||
                  (kind == PARAMETER_SCALE && node->link && node->link->one_step);
  const Term *term = node->terms ? node->terms[node_whole_number(node, kind)] : NULL;
  if (term || !is_there)
    return (Operand){.term = term};
  return (Operand){.plain = number_datum(variant_whole_value(node, kind))};
}

// One side's term, for some states of its groups.
typedef struct {
  const Comparison *c;
  Side side;
  const Node *node;
  bool is_chosen; // without it, the states are not known
  int states[MAX_PARENTS];
  bool met_shared;
} Reading;

static double unusual_value(const Reading *r, int parameter) {
  int old = r->side == OLD ? parameter : r->c->old_shared[parameter];
  return 0.6 + 0.3 * sin(old == UNMATCHED ? -1.0 - parameter : 1.0 + old);
}

static double evaluate(Reading *r, const Term *term) {
  if (term->kind == TERM_PICK)
    return evaluate(r, term->operands[r->states[term->group]]);
  if (term->kind == TERM_OPERATION) {
    double a = evaluate(r, term->operands[0]);
    return formula_arithmetic(term->op, a, term->count > 1 ? evaluate(r, term->operands[1]) : 0);
  }
  if (!is_shared_leaf(parameters_of(r->c, r->side), term))
    return term->value;
  r->met_shared = true;
  return unusual_value(r, term->parameter);
}

static const Term *chosen(const Reading *r, const Term *term) {
  while (term->kind == TERM_PICK && r->is_chosen)
    term = term->operands[r->states[term->group]];
  return term;
}

static void append_term(GString *out, const Reading *r, const Term *term);

static void append_operand(GString *out, const Reading *r, const Term *whole, int index) {
  const Term *term = chosen(r, whole->operands[index]);
  bool binds_closer = whole->op == OP_ADD || (whole->op == OP_SUBTRACT && term->op >= OP_MULTIPLY);
  bool bracketed = term->count == 2 && term->kind == TERM_OPERATION && !binds_closer;
  append_term(g_string_append(out, bracketed ? "(" : ""), r, term);
  g_string_append(out, bracketed ? ")" : "");
}

static void append_operation(GString *out, const Reading *r, const Term *term) {
  if (term->count == 2) {
    append_operand(out, r, term, 0);
    g_string_append_printf(out, " %s ", format_operator(term->op));
    append_operand(out, r, term, 1);
    return;
  }
  for (int i = 0; i < n_functions; i++)
    if (functions[i].op == term->op && !functions[i].reduces) {
      append_term(g_string_append_c(g_string_append(out, functions[i].name), '('), r,
                  term->operands[0]);
      g_string_append_c(out, ')');
      return;
    }
  append_operand(g_string_append(out, term->op == OP_NEGATE ? "-" : ""), r, term, 0);
}

static void append_pick(GString *out, const Reading *r, const Term *pick) {
  const Node *group = node_group(r->node, pick->group);
  for (int s = 0; s < pick->count; s++) {
    syntax_append_state(g_string_append(out, s ? ", " : "["), group->states[s]);
    append_term(g_string_append(out, ": "), r, pick->operands[s]);
  }
  g_string_append_printf(out, "][%s]", group->name);
}

static void append_term(GString *out, const Reading *r, const Term *term) {
  const Parameter *table = parameters_of(r->c, r->side);
  term = chosen(r, term);
  if (term->kind == TERM_PICK)
    append_pick(out, r, term);
  else if (term->kind == TERM_OPERATION)
    append_operation(out, r, term);
  else if (is_shared_leaf(table, term))
    g_string_append(out, table[term->parameter].shared);
  else
    number_append(out, term->value, FORMULA_DIGITS);
}

static Datum formula_datum(const Reading *r, const Operand *operand) {
  if (!operand->term)
    return operand->plain;
  return text_datum(DATUM_NAME, ARENA_TEXT(r->c->arena, append_term, r, operand->term));
}

// Comparing

// The old node's number for one of the new one's groups; negative if it has no such group.
static int old_group(const Pair *pair, int group) {
  int parent = pair->old_parents[listed_parents(pair->nodes[NEW]) + group];
  return parent == UNMATCHED ? UNMATCHED : parent - listed_parents(pair->nodes[OLD]);
}

static bool has_same_groups(const Pair *pair, uint32_t old, uint32_t now) {
  for (int g = 0; now >> g; g++) {
    int match = now >> g & 1 ? old_group(pair, g) : MAX_PARENTS;
    if (match < 0 || (match < MAX_PARENTS && !(old >> match & 1)))
      return false;
    old &= ~(1U << match);
  }
  return old == 0;
}

// Gives the old reading the new one's states. Returns false if one of those is new.
static bool match_reading(const Pair *pair, uint32_t groups, Reading readings[SIDES]) {
  for (int g = 0; groups >> g; g++) {
    if (!(groups >> g & 1))
      continue;
    const Pair *group = readings->c->pairs[node_group(pair->nodes[NEW], g)->index];
    int state = readings[OLD].states[old_group(pair, g)] =
        old_state(group, readings[NEW].states[g]);
    if (state == UNMATCHED)
      return false;
  }
  return true;
}

static const char *states_text(uint32_t groups, const Reading *r) {
  if (!groups)
    return NULL;
  GString *text = g_string_new(NULL);
  for (int g = 0; groups >> g; g++)
    if (groups >> g & 1) {
      const Node *group = node_group(r->node, g);
      g_string_append_printf(text, "%s%s: %s", text->len ? ", " : "", group->name,
                             group->states[r->states[g]]);
    }
  return arena_take(r->c->arena, text);
}

static void describe_formulas(Difference *d, const Reading readings[SIDES],
                              const Operand operands[SIDES]) {
  d->field = arena_printf(readings->c->arena, "%s_formula", d->field);
  for (Side side = OLD; side < SIDES; side++)
    d->values[side] = formula_datum(&readings[side], &operands[side]);
}

// Sets the difference's values for the readings' states, and returns whether there is one.
static bool compare_reading(Difference *d, Reading readings[SIDES], const Operand operands[SIDES]) {
  for (Side side = OLD; side < SIDES; side++) {
    const Term *term = operands[side].term;
    readings[side].met_shared = false;
    double value = term ? evaluate(&readings[side], term) : 0;
    d->values[side] = term ? number_datum(isnan(value) ? INFINITY : value) : operands[side].plain;
  }
  if (!differs(d) && readings[OLD].met_shared == readings[NEW].met_shared)
    return false;
  if (readings[OLD].met_shared || readings[NEW].met_shared)
    describe_formulas(d, readings, operands);
  return true;
}

void compare_operands(Comparison *c, Pair *pair, Wording wording, Difference where,
                      const Operand operands[SIDES]) {
  uint32_t groups = term_groups(operands[NEW].term);
  bool alike = has_same_groups(pair, term_groups(operands[OLD].term), groups);
  Reading readings[SIDES] = {{c, OLD, pair->nodes[OLD], .is_chosen = alike},
                             {c, NEW, pair->nodes[NEW], .is_chosen = alike}};
  if (!alike) {
    describe_formulas(&where, readings, operands);
    pair->has_new_parameters = true;
    tell(c, pair, wording, where);
    return;
  }
  for (int v = 0; v < (groups ? pair->nodes[NEW]->n_variants : 1); v++) {
    if (!variant_leads(pair->nodes[NEW], v, groups))
      continue;
    variant_states(pair->nodes[NEW], v, readings[NEW].states);
    Difference d = where;
    Operand matched[SIDES] = {[NEW] = operands[NEW]};
    if (match_reading(pair, groups, readings))
      matched[OLD] = operands[OLD];
    if (!compare_reading(&d, readings, matched))
      continue;
    d.group = states_text(groups, &readings[NEW]);
    pair->has_new_parameters = true;
    tell(c, pair, wording, d);
  }
}

static void compare_shared(Comparison *c, Pair *pair, int now) {
  const int indices[SIDES] = {c->old_shared[now], now};
  if (indices[OLD] == UNMATCHED)
    return;
  Difference d = {"shared", .name = parameters_of(c, NEW)[now].shared};
  Wording wording = {0};
  for (Side side = OLD; side < SIDES; side++) {
    const SharedPlace *place = &c->sides[side]->derivations[indices[side]]->shared;
    d.values[side] = number_datum(parameters_of(c, side)[indices[side]].source);
    wording.stmts[side] = place->site;
    wording.values[side] = place->call;
  }
  pair->has_new_parameters |= differs(&d);
  if (differs(&d))
    tell_shared(c, pair, wording, d);
}

void compare_terms(Comparison *c, Pair *pair) {
  if (!pair->varied)
    return;
  for (ParameterKind kind = PARAMETER_SCALE; kind <= PARAMETER_SHIFT; kind++)
    if (is_varied(pair, kind))
      compare_operands(c, pair, field_wording(pair, setting_of_parameter(kind)),
                       (Difference){.field = parameter_names[kind]},
                       (Operand[]){whole_operand(pair, OLD, kind), whole_operand(pair, NEW, kind)});
  g_autoptr(GArray) shared = shared_in(c, pair, NEW);
  for (guint i = 0; i < shared->len; i++)
    compare_shared(c, pair, g_array_index(shared, int, i));
}
