// Numbers that are shared, or picked by a group, or follow from such. No one number can take the
// place of a formula, so it is written again whole, or its parameters are changed where they stand.
#include "compiler/rewrite/editor.h"

#include "base/number.h"
#include "compiler/print/spell.h"
#include "runtime/model/numbers.h"

// Stand-ins are far from all real values, and from each other.
static const double STAND_IN_UNIT = 0x1p990;

typedef struct {
  const Derivation *derivation;
  const Term *term; // NULL while none of the node's own parameters in it changes
  bool in_place;    // those that do have been changed where they stand
} StandIn;

GArray *stand_ins_new(Arena *arena) {
  return ARENA_ARRAY(arena, StandIn);
}

static guint find_stand_in(const Target *t, const Derivation *derivation, const Term *term) {
  const StandIn *all = ARRAY_ITEMS(t->stand_ins, StandIn);
  guint count = t->stand_ins->len;
  for (guint i = count; i-- > 0;)
    if (all[i].derivation == derivation &&
        (term ? all[i].term == term : !all[i].term || all[i].in_place))
      return i;
  g_array_append_val(t->stand_ins, ((StandIn){derivation, .term = term}));
  return count;
}

double stand_in(const Target *t, const Derivation *derivation) {
  return (find_stand_in(t, derivation, NULL) + 1) * STAND_IN_UNIT;
}

bool is_stand_in(const Target *t, double number) {
  return number >= STAND_IN_UNIT && number <= t->stand_ins->len * STAND_IN_UNIT;
}

// Terms

const Term *spelt_term(const Node *node, const NodeOrigins *origins, int at) {
  return written_spelling(&origins->numbers[at]) ? node->terms[at]->operands[0] : node->terms[at];
}

// A pick's operands run as its list does, and those of its term as the group's states do.
const Term *operand_term(const Node *node, const Derivation *from, const Term *term, int i) {
  if (!term || from->kind != DERIVED_PICK)
    return term ? term->operands[i] : NULL;
  const Node *group = node_group(node, term->group);
  return term->operands[text_find(group->states, group->n_states, from->labels[i])];
}

static double new_number(const Target *t, const Derivation *from, const Term *term) {
  bool moves = term && term->parameter != NO_PARAMETER && t->editor->parameters;
  return moves ? t->editor->parameters[term->parameter].value : from->number;
}

static const char *number_spelt(const Target *t, double number, double old) {
  return arena_strdup(&t->editor->scratch,
                      number_text(number, number == old ? NUMBER_EXACT : t->digits).text);
}

// Writing a formula again

// To copy `shared(1)` would make a second parameter, so a formula can mention only those that have
// a let to themselves.
static const char *shared_name(const Target *t, const SharedPlace *place) {
  if (place->site->kind == STMT_LET && unwrap(place->site->value) == place->call && !*place->path)
    return place->site->name->text;
  if (!g_ptr_array_find(t->editor->unnamed, place, NULL))
    g_ptr_array_add(t->editor->unnamed, (SharedPlace *)place);
  return "0";
}

static const char *formula_text(const Target *t, const Derivation *from, const Term *term) {
  if (from->kind == DERIVED_SHARED)
    return shared_name(t, &from->shared);
  if (from->kind == DERIVED_NUMBER)
    return number_spelt(t, new_number(t, from, term), from->number);
  const char **operands = ARENA_NEW(&t->editor->scratch, const char *, from->count + 1);
  for (int i = 0; i < from->count; i++)
    operands[i] = formula_text(t, from->operands[i], operand_term(t->node, from, term, i));
  GString *text = g_string_new(NULL);
  if (from->kind == DERIVED_OPERATION)
    spell_operation(text, from->op, operands[0], operands[1]);
  for (int i = 0; from->kind == DERIVED_PICK && i < from->count; i++)
    g_string_append_printf(text, "%s%s: %s", i ? ", " : "[", state_text(t, from->labels[i]),
                           operands[i]);
  if (from->kind == DERIVED_PICK)
    g_string_append_printf(text, "][%s]", from->expr->first->next->text);
  return arena_take(&t->editor->scratch, text);
}

const char *stand_in_text(const Target *t, double number) {
  const StandIn *own = &g_array_index(t->stand_ins, StandIn, (guint)(number / STAND_IN_UNIT) - 1);
  return formula_text(t, own->derivation, own->term);
}

// The entries of picks

typedef struct {
  Target *t;
  GHashTable *readers; // by Expr: the one Term that reads it, or the table itself for several
  GArray *edits;       // of the number that is being looked at
  bool changed, in_place;
} EntryPlan;

typedef void (*EntryVisitor)(EntryPlan *plan, const Derivation *from, const Term *leaf);

static void visit_entries(EntryPlan *plan, const Derivation *from, const Term *term,
                          EntryVisitor visit) {
  if (from->kind == DERIVED_NUMBER)
    visit(plan, from, term);
  for (int i = 0; i < from->count; i++)
    visit_entries(plan, from->operands[i], operand_term(plan->t->node, from, term, i), visit);
}

static void note_reader(EntryPlan *plan, const Derivation *from, const Term *leaf) {
  const void *known = g_hash_table_lookup(plan->readers, from->expr);
  g_hash_table_insert(plan->readers, (Expr *)from->expr,
                      known && known != leaf ? (void *)plan->readers : (Term *)leaf);
}

static void plan_entry(EntryPlan *plan, const Derivation *from, const Term *leaf) {
  double number = new_number(plan->t, from, leaf);
  if (number == from->number)
    return;
  plan->changed = true;
  plan->in_place &= from->expr && span_contains(target_stmt(plan->t)->span, from->expr->span) &&
                    g_hash_table_lookup(plan->readers, from->expr) == leaf;
  if (plan->in_place)
    g_array_append_val(plan->edits,
                       ((TextEdit){from->expr->span, number_spelt(plan->t, number, from->number)}));
}

static double match_formula(EntryPlan *plan, int at) {
  Target *t = plan->t;
  const Derivation *from = target_origins(t)->numbers[at].value->derivation;
  const Term *term = spelt_term(t->node, target_origins(t), at);
  g_array_set_size(plan->edits, 0);
  plan->changed = false;
  plan->in_place = true;
  visit_entries(plan, from, term, plan_entry);
  if (!plan->changed)
    return stand_in(t, from);
  guint index = find_stand_in(t, from, plan->in_place ? NULL : term);
  g_array_index(t->stand_ins, StandIn, index) = (StandIn){from, term, plan->in_place};
  if (plan->in_place)
    g_array_append_vals(t->numbers, plan->edits->data, plan->edits->len);
  return (index + 1) * STAND_IN_UNIT;
}

const double *match_formulas(Target *t) {
  const Node *node = t->node;
  int count = node_number_count(node);
  g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(TextEdit));
  EntryPlan plan = {t, readers, .edits = edits};
  for (int at = 0; at < count; at++)
    if (node->terms[at])
      visit_entries(&plan, target_origins(t)->numbers[at].value->derivation,
                    spelt_term(node, target_origins(t), at), note_reader);
  double *numbers = ARENA_NEW(&t->editor->scratch, double, count);
  for (int at = 0; at < count; at++)
    numbers[at] = node->terms[at] ? match_formula(&plan, at) : OPEN;
  return numbers;
}
