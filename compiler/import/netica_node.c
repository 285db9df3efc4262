// One node of a .dne file: its states, table and weight.
#include "compiler/import/netica.h"

#include "compiler/syntax.h"
#include "runtime/base/number.h"

static const struct {
  const char *field, *what;
} left_behind[] = {{"evidence", "saved findings"}, {"equation", "equations"}};

static bool is_continuous(const Netica *in) {
  return g_strcmp0(netica_text(in, "discrete"), "FALSE") == 0;
}

// The numbers of a field that must hold `count` of them and nothing else, or NULL after an error.
static const double *numbers_of(const Netica *in, const DneField *field, size_t count) {
  for (size_t i = 0; field->texts && i < field->count; i++)
    if (field->texts[i]) {
      netica_error(in, field, "damaged", "has '%s' as entry %zu of '%s', where a number is due",
                   field->texts[i], i + 1, field->name);
      return NULL;
    }
  if (field->count != count)
    netica_error(in, field, "damaged", "has %zu number%s in '%s', but needs %zu", field->count,
                 plural(field->count), field->name, count);
  return field->count == count ? field->numbers : NULL;
}

static size_t count_states(const Netica *in) {
  const DneField *field;
  if ((field = netica_field(in, "states")) || (field = netica_field(in, "statetitles")))
    return field->count;
  if ((field = netica_field(in, "levels")))
    return field->count - is_continuous(in);
  field = netica_field(in, "numstates");
  return field && field->numbers[0] > 0 ? (size_t)MIN(field->numbers[0], G_MAXINT) : 0;
}

// Netica lets states go without names. Their titles serve if they can, else their numbers.
static void name_unnamed_states(const Netica *in, SketchNode *node) {
  bool titled = true;
  for (int s = 0; s < node->n_states; s++)
    titled &= node->states[s].title && !syntax_state_fault(node->states[s].title);
  for (int s = 0; s < node->n_states; s++)
    node->states[s].name = titled ? g_steal_pointer(&node->states[s].title)
                                  : arena_printf(&in->sketch->arena, "State%d", s);
  if (!titled)
    sketch_remark(in->sketch, SEVERITY_NOTE, node->where, "renamed",
                  "the states of '%s' have no names, and are now State0 to State%d", node->name,
                  node->n_states - 1);
}

static bool read_states(const Netica *in, SketchNode *node) {
  size_t count = count_states(in);
  if (count < 2)
    return netica_error(in, NULL, "unsupported", "has %s, but a node needs two or more",
                        count ? "one state" : "no states");
  if (count > MAX_STATES)
    return netica_error(in, NULL, "limit", "has more states than the limit of %d", MAX_STATES);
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
    if (g_strcmp0(state->name, state->title) == 0)
      state->title = NULL;
  }
  if (!names)
    name_unnamed_states(in, node);
  return true;
}

void netica_read_node(const Netica *in, SketchNode *node) {
  node->title = netica_text(in, "title");
  node->description = netica_text(in, "comment");
  if (g_strcmp0(node->title, netica_true_name(in)) == 0)
    node->title = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(left_behind); i++)
    if (dne_field(in->block, left_behind[i].field))
      sketch_drop(in->sketch, left_behind[i].what);
  if (netica_field(in, "delays"))
    netica_error(in, netica_field(in, "delays"), "unsupported",
                 "has links with time delays; expand the network in Netica first");
  const DneField *levels = netica_field(in, "levels");
  if (!read_states(in, node) || !levels)
    return;
  bool continuous = is_continuous(in);
  *(continuous ? &node->bounds : &node->values) =
      numbers_of(in, levels, (size_t)node->n_states + continuous);
}

// Netica writes * or @undef for a probability that was never set.
static bool is_unset(const DneField *probs) {
  for (size_t i = 0; i < probs->count; i++) {
    const char *text = dne_text(probs, i);
    if (!text || !(text_equal(text, "*") || text_equal(text, "@undef")))
      return false;
  }
  return true;
}

static const double *read_probs(const Netica *in, const DneField *probs, const SketchNode *node,
                                size_t cells) {
  const double *table = numbers_of(in, probs, cells);
  if (!table || !probs->row_length || probs->row_length == (size_t)node->n_states)
    return table;
  netica_error(in, probs, "damaged", "has a row in 'probs' that does not have %d numbers",
               node->n_states);
  return NULL;
}

// The state that an entry of a functable gives, by name or as #INDEX; or -1.
static int state_in(const SketchNode *node, const char *text) {
  if (text && *text == '#') {
    guint64 index = g_ascii_strtoull(text + 1, NULL, 10);
    return index < (guint64)node->n_states ? (int)index : -1;
  }
  for (int s = 0; text && s < node->n_states; s++)
    if (text_equal(node->states[s].name, text))
      return s;
  return -1;
}

static const double *read_functable(const Netica *in, const DneField *field, const SketchNode *node,
                                    size_t cells) {
  size_t states = (size_t)node->n_states;
  if (field->count != cells / states) {
    netica_error(in, field, "damaged", "has %zu entries in 'functable', but needs %zu",
                 field->count, cells / states);
    return NULL;
  }
  if ((in->sketch->functable_cells += cells) > MAX_TABLE_CELLS) {
    netica_error(in, field, "limit", "brings the functables past the limit of %d million cells",
                 MAX_TABLE_CELLS / 1000000);
    return NULL;
  }
  double *table = ARENA_NEW(&in->sketch->arena, double, cells);
  for (size_t row = 0; row < field->count; row++) {
    int state = state_in(node, dne_text(field, row));
    if (state < 0) {
      netica_error(in, field, "unsupported",
                   "has something other than one of its states as entry %zu of 'functable'",
                   row + 1);
      return NULL;
    }
    table[row * states + (size_t)state] = 1;
  }
  return table;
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
  size_t cells = sketch_cells(in->sketch, node), errors = in->sketch->diagnostics->errors;
  if (cells == 0)
    return;
  const DneField *probs = netica_field(in, "probs"), *function = netica_field(in, "functable");
  if (probs && !is_unset(probs))
    node->table = read_probs(in, probs, node, cells);
  else if (function)
    node->table = read_functable(in, function, node, cells);
  node->prior_weight = read_weight(in, net_weight);
  if (in->sketch->diagnostics->errors == errors)
    peanut_read_parameters(in, node);
  if (in->sketch->diagnostics->errors == errors && !node->table && !node->link)
    netica_error(in, NULL, "unsupported", "has neither a table nor parameters%s",
                 dne_field(in->block, "equation") ? "; let Netica turn its equation into a table"
                                                  : "");
}
