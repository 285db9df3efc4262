#include "compiler/fields.h"

#include "base/text.h"

#include <float.h>
#include <math.h>

enum { NODES = IN_NODE | IN_RUBRIC, STEPS = NODES | IN_LEVEL, ALL_NODES = NODES | IN_GROUP };

// The largest number below 1, and the largest whose exp is finite.
#define BELOW_1 (1 - DBL_EPSILON / 2)
#define LOG_DBL_MAX 709.782712893384

static const Range any_finite = {-DBL_MAX, DBL_MAX, .due = "finite"},
                   not_negative = {0, DBL_MAX, .due = "finite, and 0 or more"},
                   positive = {DBL_TRUE_MIN, DBL_MAX, .due = "finite and above 0"},
                   logarithm = {-INFINITY, LOG_DBL_MAX, .due = "the logarithm of a finite slope"},
                   below_one = {0, BELOW_1, .due = "a probability below 1"},
                   fraction = {DBL_TRUE_MIN, BELOW_1, .due = "strictly between 0 and 1"},
                   binary = {0, 1, "0 or 1", .whole = true},
                   grid = {5, MAX_STATES, "a whole number from 5 to 1000", .whole = true},
                   span = {1e-6, 1e6, .due = "from 0.000001 to a million"};

const Field fields[] = {
    {"states", SETTING_STATES, ALL_NODES, TAKES_STATES,
     .meaning = "The node's states, highest first."},
    {"link", SETTING_LINK, NODES, TAKES_LINK, .meaning = "How the steps' Zs become probabilities."},
    {"rule", SETTING_RULE, STEPS, TAKES_RULES,
     .meaning =
         "How a step joins its parents' thetas into one Z: one rule, or a list with one a step."},
    {"alpha", SETTING_ALPHA, STEPS, TAKES_NUMBERS, &not_negative,
     .meaning = "Slopes (discriminations): one a parent under the weighted rules, one a step under "
                "the offset rules."},
    {"beta", SETTING_BETA, STEPS, TAKES_NUMBERS,
     .meaning =
         "Difficulties: one a step under the weighted rules, one a parent under the offset rules."},
    {"ln_alpha", SETTING_ALPHA, STEPS, TAKES_NUMBERS, &logarithm, SPELLING_LOGARITHM,
     "The natural logarithms of the slopes: another spelling of alpha."},
    {"intercept", SETTING_BETA, STEPS, TAKES_NUMBERS, &any_finite, SPELLING_NEGATED,
     "Minus the difficulty: another spelling of beta, where that is a scalar."},
    {"shift", SETTING_SHIFT, NODES, TAKES_NUMBER, &any_finite,
     .meaning = "Added to every beta: makes the whole node harder, or easier if negative."},
    {"q", SETTING_Q, NODES, TAKES_NUMBERS, &binary,
     .meaning = "The inner Q-matrix: for each step by name, 1 for the parents that it uses and 0 "
                "for the others."},
    {"threshold", SETTING_THRESHOLD, STEPS, TAKES_THRESHOLD,
     .meaning =
         "For Inhibitor: the state that each named parent must reach before the others count."},
    {"scale", SETTING_SCALE, NODES, TAKES_NUMBER, &positive,
     .meaning = "For normalLink: the residual standard deviation."},
    {"r2", SETTING_SCALE, NODES, TAKES_NUMBER, &fraction, SPELLING_R2,
     "For normalLink: the share of the latent variance that the parents explain. It sets the "
     "scale."},
    {"guess", SETTING_GUESS, NODES, TAKES_NUMBER, &below_one,
     .meaning = "For two states: the chance of the higher one without any skill."},
    {"slip", SETTING_SLIP, NODES, TAKES_NUMBER, &below_one,
     .meaning = "For two states: the chance of the lower one with all the skill there is."},
    {"values", SETTING_VALUES, NODES, TAKES_NUMBER_LIST, &any_finite,
     .meaning = "The theta that children see for each state, highest first."},
    {"grid", SETTING_GRID, NODES, TAKES_NUMBER, &grid,
     .meaning = "Makes a skill continuous: the number of evenly spaced points that stand for it."},
    {"span", SETTING_SPAN, NODES, TAKES_NUMBER, &span,
     .meaning = "For a grid: its points run from this down to minus this. The default is 6."},
    {"bounds", SETTING_BOUNDS, NODES, TAKES_NUMBER_LIST,
     .meaning = "Turns a measurement into a state: the first state lies between the first two "
                "bounds, and so on."},
    {"codes", SETTING_CODES, ALL_NODES, TAKES_CELL_LIST,
     .meaning = "What a response file holds for each state: a list of numbers or texts."},
    {"options", SETTING_OPTIONS, NODES, TAKES_CELLS,
     .meaning = "For two states: all answers that a response file may hold."},
    {"key", SETTING_KEY, NODES, TAKES_CELLS,
     .meaning = "The options that count as the higher state."},
    {"missing", SETTING_MISSING, ALL_NODES | IN_MODEL, TAKES_CELLS,
     .meaning = "More codes that mean not observed in a response file."},
    {"prior_weight", SETTING_PRIOR_WEIGHT, NODES | IN_MODEL, TAKES_NUMBER, &not_negative,
     .meaning = "How many cases the written parameters are worth to pnet fit."},
    {"fixed", SETTING_FIXED, ALL_NODES, TAKES_NAMES,
     .meaning = "What pnet fit leaves alone: any of alpha, beta, shift, scale, guess, slip, table "
                "and all."},
    {"column", SETTING_COLUMN, IN_NODE | IN_GROUP, TAKES_STRING,
     .meaning = "The node's column in response files, where that is not its full name."},
    {"labels", SETTING_LABELS, ALL_NODES | IN_TASK, TAKES_NAMES,
     .meaning = "Names for grouping nodes."},
    {"allow", SETTING_ALLOW, ALL_NODES, TAKES_NAMES,
     .meaning = "The named checks that this node fails on purpose."},
    {"description", SETTING_DESCRIPTION, STEPS | IN_GROUP | IN_TASK | IN_MODEL, TAKES_STRING,
     .meaning = "Text for readers; it changes no table."},
    {"calibration", SETTING_CALIBRATION, IN_MODEL, TAKES_STRING,
     .meaning = "The sheet that pnet fit writes, whose values replace the written ones."},
};

const int n_fields = G_N_ELEMENTS(fields);

const Field *field_find(const char *name) {
  for (int i = 0; i < n_fields; i++)
    if (text_equal(fields[i].name, name))
      return &fields[i];
  return NULL;
}

const char *setting_name(Setting setting) {
  const Field *field = fields;
  while (field->setting != setting)
    field++;
  return field->name;
}

Setting setting_of_parameter(ParameterKind kind) {
  static const Setting settings[] = {SETTING_ALPHA, SETTING_BETA, SETTING_SCALE,
                                     SETTING_GUESS, SETTING_SLIP, SETTING_SHIFT};
  return settings[kind];
}

bool field_may_vary(const Field *field) {
  for (ParameterKind kind = 0; kind < PARAMETER_TABLE; kind++)
    if (field->setting == setting_of_parameter(kind))
      return field->spelling != SPELLING_R2;
  return false;
}
