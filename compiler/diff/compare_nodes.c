// The states, parents and fields of one pair of nodes.
#include "compiler/diff/comparison.h"

// Matching

// By name. Where the number of states is the same, one that stands in the place of a lost one is
// taken for that one, renamed.
static const int *match_states(Comparison *c, const Node *old, const Node *now) {
  bool are_grids = old->span > 0 && now->span > 0;
  if (old->n_states == now->n_states &&
      (are_grids || texts_equal(old->states, now->states, now->n_states)))
    return NULL;
  int *states = ARENA_NEW(c->arena, int, now->n_states);
  for (int s = 0; s < now->n_states; s++) {
    states[s] = text_find(old->states, old->n_states, now->states[s]);
    if (states[s] == UNMATCHED && old->n_states == now->n_states &&
        text_find(now->states, now->n_states, old->states[s]) < 0)
      states[s] = s;
  }
  return states;
}

void match_pair(Comparison *c, Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  pair->varied = varied_kinds(pair);
  pair->old_states = match_states(c, old, now);
  pair->old_parents = ARENA_NEW(c->arena, int, now->n_parents);
  for (int k = 0; k < now->n_parents; k++) {
    const Pair *parent = c->pairs[now->parents[k]->index];
    pair->old_parents[k] = UNMATCHED;
    for (int j = 0; parent && j < old->n_parents; j++)
      if (old->parents[j] == parent->nodes[OLD])
        pair->old_parents[k] = j;
  }
}

// Fields

static Datum fixed_datum(Comparison *c, unsigned fixed) {
  if (!fixed)
    return names_datum(NULL, 0);
  const char **words = ARENA_NEW(c->arena, const char *, PARAMETER_KINDS);
  return names_datum(words, fixed_words(fixed, words));
}

static Datum allowed_datum(Comparison *c, unsigned allowed) {
  if (!allowed)
    return names_datum(NULL, 0);
  const char **names = ARENA_NEW(c->arena, const char *, CHECK_COUNT);
  int count = 0;
  for (int check = 0; check < CHECK_COUNT; check++)
    if (allowed >> check & 1)
      names[count++] = explanations[check].name;
  return names_datum(names, count);
}

static Datum numbers_datum(const double *numbers, int count) {
  return numbers ? (Datum){DATUM_NUMBERS, count, .numbers = numbers} : (Datum){0};
}

// The effective thetas follow from the states, and a grid's values from its span.
static bool are_values_told(const Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  return (old->has_values || now->has_values) && old->span == 0 && now->span == 0;
}

static Datum field_datum(Comparison *c, const Pair *pair, Side side, Setting setting) {
  const Node *node = pair->nodes[side];
  switch (setting) {
  case SETTING_LINK:
    return text_datum(DATUM_NAME, node->link ? node->link->name : "table");
  case SETTING_GUESS:
    return is_varied(pair, PARAMETER_GUESS) ? (Datum){0} : number_datum(node->guess);
  case SETTING_SLIP:
    return is_varied(pair, PARAMETER_SLIP) ? (Datum){0} : number_datum(node->slip);
  case SETTING_STATES:
    return states_datum(node);
  case SETTING_GRID:
    return node->span > 0 ? number_datum(node->n_states) : (Datum){0};
  case SETTING_SPAN:
    return node->span > 0 ? number_datum(node->span) : (Datum){0};
  case SETTING_VALUES:
    return numbers_datum(are_values_told(pair) ? node->values : NULL, node->n_states);
  case SETTING_BOUNDS:
    return numbers_datum(node->bounds, node->n_states + 1);
  case SETTING_CODES:
    return names_datum(node->codes.texts, node->codes.count);
  case SETTING_OPTIONS:
    return sorted_names(c, node->options.texts, node->options.count);
  case SETTING_KEY:
    return sorted_names(c, node->key.texts, node->key.count);
  case SETTING_MISSING:
    return sorted_names(c, node->missing.texts, node->missing.count);
  case SETTING_PRIOR_WEIGHT:
    return number_datum(node->prior_weight);
  case SETTING_FIXED:
    return fixed_datum(c, node->fixed);
  case SETTING_COLUMN:
    return text_datum(DATUM_TEXT, node->column);
  case SETTING_LABELS:
    return sorted_names(c, node->labels, node->n_labels);
  case SETTING_ALLOW:
    return allowed_datum(c, pair->origins[side]->allowed);
  case SETTING_DESCRIPTION:
    return text_datum(DATUM_TEXT, node->description);
  default: // shift, q and scale are compared apart
    return (Datum){0};
  }
}

// States that levels declare are the rubric's if it has any.
static Wording wording_of(const Pair *pair, Setting setting) {
  Wording wording = field_wording(pair, setting);
  for (Side side = OLD; side < SIDES; side++) {
    const NodeOrigins *origins = pair->origins[side];
    if (setting == SETTING_LINK && origins->table)
      wording.stmts[side] = origins->table;
    if (setting == SETTING_STATES && origins->states && !stmt_rubric(origins->states))
      wording.stmts[side] = origins->states;
  }
  return wording;
}

static void compare_fields(Comparison *c, Pair *pair) {
  for (Setting setting = SETTING_LINK; setting < SETTING_COUNT; setting++) {
    Datum old = field_datum(c, pair, OLD, setting), now = field_datum(c, pair, NEW, setting);
    if (same_datum(&old, &now))
      continue;
    Difference d = {setting_name(setting), .values = {old, now}};
    Wording wording = wording_of(pair, setting);
    pair->has_new_parameters |= setting <= SETTING_SPAN;
    bool model_has_it = setting == SETTING_PRIOR_WEIGHT || setting == SETTING_MISSING;
    if (model_has_it && !wording.stmts[OLD] && !wording.stmts[NEW])
      add_reached(shared_finding(c, "model", c->sides[NEW]->model.name), pair);
    else
      tell(c, pair, wording, d);
  }
}

// An unchanged r2 gives a new scale when the slopes change, and those are told already.
static void compare_scale(Comparison *c, Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  // Where groups pick the slopes, one r2 is many scales.
  if ((old->r2 > 0) != (now->r2 > 0) && (old->variants || now->variants)) {
    Difference r2 = {.field = "r2"};
    r2.values[old->r2 > 0 ? OLD : NEW] = number_datum(MAX(old->r2, now->r2));
    pair->has_new_parameters = true;
    tell(c, pair, field_wording(pair, SETTING_SCALE), r2);
  }
  if (is_varied(pair, PARAMETER_SCALE) ||
      (same_number(old->scale, now->scale) && !(old->r2 > 0 && now->r2 > 0)))
    return;
  bool as_r2 = old->r2 > 0 && now->r2 > 0;
  Difference d = {.field = as_r2 ? "r2" : "scale"};
  for (Side side = OLD; side < SIDES; side++) {
    const Node *node = pair->nodes[side];
    if (node->link && node->link->one_step)
      d.values[side] = number_datum(as_r2 ? node->r2 : node->scale);
  }
  pair->has_new_parameters |= differs(&d) || !same_number(old->scale, now->scale);
  if (differs(&d))
    tell(c, pair, field_wording(pair, SETTING_SCALE), d);
}

// The level in the node's own block that describes a state, or NULL.
static const Stmt *describing_level(Comparison *c, const NodeOrigins *origins, const char *state) {
  FOR_STATEMENTS (level, origins->declaration)
    if (level->kind == STMT_LEVEL && (level->title || stmt_field(level, "description")) &&
        text_equal(expr_state(c->arena, level->name), state))
      return level;
  return NULL;
}

static void compare_level_descriptions(Comparison *c, Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  for (int s = 0; (old->level_descriptions || now->level_descriptions) && s < now->n_states; s++) {
    const int states[SIDES] = {old_state(pair, s), s};
    Difference d = {"description", .step = now->states[s]};
    Wording wording = {0};
    for (Side side = OLD; side < SIDES; side++) {
      const Node *node = pair->nodes[side];
      if (states[side] == UNMATCHED || !node->level_descriptions)
        continue;
      d.values[side] = text_datum(DATUM_TEXT, node->level_descriptions[states[side]]);
      wording.stmts[side] = describing_level(c, pair->origins[side], node->states[states[side]]);
    }
    if (differs(&d))
      tell(c, pair, wording, d);
  }
}

// A group that comes or goes is told with the number that it picks. One that a table lists is the
// same parent as one that picks.
static bool has_same_parents(const Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  int kept = 0;
  for (int k = 0; k < now->n_parents; k++)
    if (pair->old_parents[k] == UNMATCHED && k < listed_parents(now))
      return false;
    else if (pair->old_parents[k] != UNMATCHED && pair->old_parents[k] < listed_parents(old))
      kept++;
  return kept == listed_parents(old);
}

static void compare_head(Comparison *c, Pair *pair) {
  const Node *old = pair->nodes[OLD], *now = pair->nodes[NEW];
  Difference kind = {"kind", .values = {text_datum(DATUM_NAME, node_kind_name(old->kind)),
                                        text_datum(DATUM_NAME, node_kind_name(now->kind))}};
  Difference title = {
      "title", .values = {text_datum(DATUM_TEXT, old->title), text_datum(DATUM_TEXT, now->title)}};
  if (differs(&kind))
    tell(c, pair, own_wording(pair), kind);
  if (differs(&title))
    tell(c, pair, own_wording(pair), title);
  if (has_same_parents(pair))
    return;
  bool is_bound_by_name =
      !pair->origins[OLD]->declaration->parents && !pair->origins[NEW]->declaration->parents;
  pair->has_new_parameters = true;
  tell(c, pair, is_bound_by_name ? (Wording){0} : own_wording(pair),
       (Difference){"parents",
                    .values = {parents_datum(c, old, NULL), parents_datum(c, now, NULL)}});
}

void compare_pair(Comparison *c, Pair *pair) {
  compare_head(c, pair);
  compare_fields(c, pair);
  compare_steps(c, pair);
  compare_scale(c, pair);
  compare_terms(c, pair);
  compare_freedom(c, pair);
  compare_calibration(c, pair);
  compare_level_descriptions(c, pair);
}
