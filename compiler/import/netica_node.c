// One node of a .dne file: its states and its weight.
#include "compiler/import/netica.h"

#include "base/number.h"
#include "grammar/syntax.h"
#include "runtime/model/cells.h"

static bool is_continuous(const Netica *in) {
  return g_strcmp0(netica_text(in, "discrete"), "FALSE") == 0;
}

size_t netica_count_states(const Netica *in) {
  const DneField *field;
  if ((field = netica_field(in, "states")) || (field = netica_field(in, "statetitles")))
    return field->count;
  if ((field = netica_field(in, "levels")))
    return is_continuous(in) ? field->count - 1 : field->count;
  field = netica_field(in, "numstates");
  return field && field->numbers[0] > 0 ? (size_t)MIN(field->numbers[0], G_MAXINT) : 0;
}

// Beside intervals, a number would be taken for a measurement.
static bool can_be_state(const Netica *in, const char *title) {
  return title && !syntax_state_fault(title) && (!is_continuous(in) || isnan(cell_number(title)));
}

// Netica lets states go without names. Their titles serve if they can, else their numbers.
static void name_unnamed_states(const Netica *in, SketchNode *node) {
  bool titled = true;
  for (int s = 0; s < node->n_states; s++)
    titled &= can_be_state(in, node->states[s].title);
  for (int s = 0; s < node->n_states; s++)
    node->states[s].name = titled ? g_steal_pointer(&node->states[s].title)
                                  : arena_printf(&in->sketch->arena, "State%d", s);
  if (titled)
    return;
  node_remark(in->sketch, SEVERITY_NOTE, node, CODE_RENAMED,
              "has states without names, which are now State0, State1 and so on");
  // A case file gives such a state by its number, or else by its index.
  double indices[MAX_STATES];
  for (int s = 0; s < node->n_states; s++)
    indices[s] = s;
  if (!netica_field(in, "levels"))
    node->codes = list_text(&in->sketch->arena, indices, node->n_states);
}

static bool read_states(const Netica *in, SketchNode *node) {
  size_t count = netica_count_states(in);
  if (count < 2)
    return netica_error(in, NULL, CODE_UNSUPPORTED, "has %s, but a node needs two or more",
                        count ? "one state" : "no states");
  if (count > MAX_STATES)
    return netica_error(in, NULL, CODE_LIMIT, "has more states than the limit of %d", MAX_STATES);
  const DneField *names = netica_field(in, "states"), *titles = netica_field(in, "statetitles");
  const DneField *comments = netica_field(in, "StateComments");
  // There pnet has kept the true names of states that Netica cannot spell.
  if (netica_user_field(in, "pnetStates"))
    names = NULL;
  node->n_states = (int)count;
  node->states = ARENA_NEW(&in->sketch->arena, SketchState, count);
  for (size_t s = 0; s < count; s++) {
    SketchState *state = &node->states[s];
    *state = (SketchState){dne_text(names, s), text_or_null(dne_text(titles, s)),
                           text_or_null(dne_text(comments, s))};
    if (names && !state->name)
      state->name =
          arena_strdup(&in->sketch->arena, number_text(names->numbers[s], NUMBER_EXACT).text);
  }
  if (!names)
    name_unnamed_states(in, node);
  return true;
}

static bool has_delay(const DneField *delays) {
  for (size_t i = 0; delays && i < delays->count; i++)
    if (delays->numbers[i] != 0)
      return true;
  return false;
}

void netica_read_node(const Netica *in, SketchNode *node) {
  node->title = netica_text(in, "title");
  node->description = netica_text(in, "comment");
  if (g_strcmp0(node->title, netica_true_name(in)) == 0)
    node->title = NULL;
  if (dne_field(in->block, "evidence"))
    sketch_drop(in->sketch, "saved findings");
  if (dne_field(in->block, "equation"))
    sketch_drop(in->sketch, "equations");
  if (has_delay(netica_field(in, "delays")))
    netica_error(in, netica_field(in, "delays"), CODE_UNSUPPORTED,
                 "has links with time delays; expand the network in Netica first");
  const DneField *levels = netica_field(in, "levels");
  if (!read_states(in, node) || !levels)
    return;
  bool continuous = is_continuous(in);
  size_t count = (size_t)node->n_states + (continuous ? 1 : 0);
  if (netica_has_count(in, levels, count) && netica_has_numbers(in, levels, 0, count))
    *(continuous ? &node->bounds : &node->values) = levels->numbers;
}

static double read_weight(const Netica *in, double net_weight) {
  double weight = peanut_prior_weight(in->sketch, netica_user_text(in, "priorWeight"));
  const DneField *cases = netica_field(in, "numcases");
  if (!isnan(weight) || !cases)
    return isnan(weight) ? net_weight : weight;
  for (size_t i = 0; i < cases->count; i++)
    if (!(fabs(cases->numbers[i] - cases->numbers[0]) <= 1e-6 * cases->numbers[0])) {
      sketch_drop(in->sketch, "prior weights that differ from row to row");
      return net_weight;
    }
  return cases->numbers[0];
}

void netica_read_distribution(const Netica *in, SketchNode *node, double net_weight) {
  size_t errors = in->sketch->diagnostics->errors;
  if (sketch_cells(in->sketch, node) == 0)
    return;
  netica_read_table(in, node);
  node->prior_weight = read_weight(in, net_weight);
  if (in->sketch->diagnostics->errors == errors)
    peanut_read_parameters(in, node);
  if (in->sketch->diagnostics->errors > errors || node->table || node->link)
    return;
  if (netica_text(in, "equation"))
    netica_error(in, NULL, CODE_UNSUPPORTED,
                 "has neither a table nor parameters; let Netica turn its equation into a table");
  else
    node_remark(in->sketch, SEVERITY_NOTE, node, CODE_ASSUMED,
                "has neither a table nor parameters, so its rows are written as ?: uniform until "
                "pnet fit learns from data");
}
