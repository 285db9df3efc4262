// Peanut's Omega sheet, with a row for each skill, and its Q sheet, with a row for each step.
#include "compiler/import/sheets.h"

#include "compiler/import/netica.h"

// A skill's columns: SKILL, A.SKILL and B.SKILL. The last two may be -1.
typedef struct {
  const char *name;
  int mark, a, b;
  SketchNode *in_hub; // or NULL
} SkillColumns;

typedef struct {
  const Sheets *sheets;
  Sketch *sketch;
  const Worksheet *ws;
  GArray *skills; // of SkillColumns
  int rules, a;   // those columns

  // The node that is being read.
  const NodeRows *rows;
  SketchNode *node;
  SkillColumns parents[MAX_PARENTS];
} ParameterReader;

static bool is_parameter_header(const char *header) {
  return *header && strchr("AaBb", header[0]) && header[1] == '.';
}

// A.SKILL, as Peanut spells it, or A_SKILL and the like where that is no node's name.
static int find_parameter(const Sheets *sheets, const Worksheet *ws, char letter,
                          const char *skill) {
  for (const char *joint = "._ -"; *joint; joint++) {
    const char *header = arena_printf(ws->arena, "%c%c%s", letter, *joint, skill);
    int column = worksheet_column(ws, header);
    if (column >= 0 && !sheets_find(sheets, sheets->hub, header))
      return column;
  }
  return -1;
}

// A column is a skill's if it has a parameter's column or a node's name.
static GArray *find_skills(const Sheets *sheets, const Worksheet *ws) {
  GArray *skills = g_array_new(FALSE, FALSE, sizeof(SkillColumns));
  for (int i = 0; i < ws->n_columns; i++) {
    const char *name = ws->header.cells[i];
    SkillColumns skill = {name, i, find_parameter(sheets, ws, 'A', name),
                          find_parameter(sheets, ws, 'B', name),
                          sheets_find(sheets, sheets->hub, name)};
    if (*name && (skill.a >= 0 || skill.b >= 0 || skill.in_hub))
      g_array_append_val(skills, skill);
    else if (is_parameter_header(name) && worksheet_column(ws, name + 2) < 0)
      sketch_error(ws->sketch, ws->header.where, CODE_DAMAGED,
                   "there is a column '%s', but no column '%s'", name, name + 2);
  }
  return skills;
}

// Whether a cell is that name, in any letter case and in straight, curly or no quotes.
static bool names(const char *cell, const char *name) {
  static const char quotes[] = "\"' “”‘’";
  size_t start = strspn(cell, quotes), length = strlen(name);
  return !g_ascii_strncasecmp(cell + start, name, length) &&
         !cell[start + length + strspn(cell + start + length, quotes)];
}

static const Link *read_link(const ParameterReader *r, NodeKind kind) {
  int column = worksheet_column(r->ws, "Link");
  const WorksheetRow *row = sheets_row_with(r->ws, r->rows, column);
  const char *cell = worksheet_text(row, column);
  for (LinkId id = 0; cell && id < LINK_COUNT; id++)
    if (names(cell, builtin_links[id].name))
      return &builtin_links[id];
  if (cell)
    worksheet_error(r->ws, row, column,
                    "the links are partialCredit, gradedResponse and normalLink");
  return link_default(kind);
}

static const Rule *read_rule(const ParameterReader *r, const WorksheetRow *row) {
  const char *cell = worksheet_text(row, r->rules);
  for (RuleId id = 0; cell && id < RULE_INHIBITOR; id++)
    if (names(cell, builtin_rules[id].name))
      return &builtin_rules[id];
  if (cell)
    worksheet_error(r->ws, row, r->rules,
                    "the rules are Compensatory, Conjunctive, Disjunctive, OffsetConjunctive and "
                    "OffsetDisjunctive");
  return &builtin_rules[RULE_COMPENSATORY];
}

// The cell is a number, or R's text for one.
static void read_weight(const ParameterReader *r) {
  int column = worksheet_column(r->ws, "PriorWeight");
  const WorksheetRow *row = sheets_row_with(r->ws, r->rows, column);
  const char *cell = worksheet_text(row, column);
  if (cell && (strchr(cell, '(') || g_str_has_suffix(cell, "L")))
    r->node->prior_weight = peanut_prior_weight(r->sketch, cell);
  else
    r->node->prior_weight = worksheet_number(r->ws, row, column);
}

static bool is_marked(const ParameterReader *r, const SkillColumns *skill) {
  bool marked = false;
  for (int s = 0; s < r->rows->count; s++)
    marked |= worksheet_flag(r->ws, r->rows->rows[s], skill->mark);
  return marked;
}

// A name is that of a node of the same model, else of the hub. Omega marks a skill's own column.
static bool read_parents(ParameterReader *r, const char *model, const SkillColumns **own) {
  SketchNode *node = r->node, *parents[MAX_PARENTS];
  const WorksheetRow *first = r->rows->rows[0];
  for (guint i = 0; i < r->skills->len; i++) {
    const SkillColumns *skill = &g_array_index(r->skills, SkillColumns, i);
    if (own && skill->in_hub == node)
      *own = skill;
    if (own && *own == skill)
      first->used[skill->mark] = true;
    if ((own && *own == skill) || !is_marked(r, skill))
      continue;
    SketchNode *parent = sheets_find(r->sheets, model, skill->name);
    parent = parent ? parent : skill->in_hub;
    if (!parent)
      return SKETCH_FAIL(r->sketch, first->where, CODE_DAMAGED,
                         "'%s' has the parent '%s', which the Nodes sheet does not have",
                         node->name, skill->name);
    if (node->n_parents == MAX_PARENTS)
      return SKETCH_FAIL(r->sketch, first->where, CODE_LIMIT,
                         "'%s' has more parents than the limit of %d", node->name, MAX_PARENTS);
    r->parents[node->n_parents] = *skill;
    parents[node->n_parents++] = parent;
  }
  node->parents = arena_copy(&r->sketch->arena, parents, sizeof *parents * (size_t)node->n_parents);
  return true;
}

// Finds the node of these rows. From here on, messages about it point to its parameters.
static bool start_node(ParameterReader *r, const NodeRows *rows, const char *model, NodeKind kind) {
  Where where = rows->rows[0]->where;
  SketchNode *node = r->node = sheets_find(r->sheets, model, rows->name);
  r->rows = rows;
  if (!node || node->link)
    return SKETCH_FAIL(r->sketch, where, CODE_DAMAGED, "'%s' of the model '%s' %s", rows->name,
                       model,
                       node ? "is in both the Omega and the Q sheet" : "is not in the Nodes sheet");
  node->where = where;
  node->kind = node->kind_is_guessed ? kind : node->kind;
  read_weight(r);
  return true;
}

// Leaves `out` as it is where the cell is missing.
static void read_optional(const ParameterReader *r, const WorksheetRow *row, int column,
                          double *out) {
  double number = worksheet_number(r->ws, row, column);
  *out = isnan(number) ? *out : number;
}

static void read_required(const ParameterReader *r, const WorksheetRow *row, int column,
                          const char *prefix, const char *name, double *out) {
  if (!worksheet_text(row, column))
    sketch_error(r->sketch, row->where, CODE_DAMAGED, "'%s' needs a number in the column '%s%s'",
                 r->node->name, prefix, name);
  read_optional(r, row, column, out);
}

static void read_skill(ParameterReader *r, const NodeRows *rows) {
  const WorksheetRow *row = rows->rows[0];
  const SkillColumns *own = NULL;
  if (rows->count > 1)
    sketch_error(r->sketch, rows->rows[1]->where, CODE_DAMAGED, "'%s' has a second row",
                 rows->name);
  if (!start_node(r, rows, r->sheets->hub, NODE_SKILL) || !read_parents(r, r->sheets->hub, &own))
    return;
  SketchNode *node = r->node;
  sketch_set_parameters(r->sketch, node, read_link(r, NODE_SKILL), read_rule(r, row));
  Step *step = node->steps;
  if (step->rule->alpha == SHAPE_SCALAR)
    worksheet_error(r->ws, row, r->rules, "Omega has no columns for an offset rule's parameters");
  for (int k = 0; k < node->n_parents; k++)
    read_optional(r, row, r->parents[k].a, &step->alpha[k]);
  // Peanut subtracts the Intercept, and keeps the scale on the diagonal.
  step->beta[0] = 0;
  read_optional(r, row, worksheet_column(r->ws, "Intercept"), step->beta);
  if (!own || own->a < 0)
    sketch_error(r->sketch, row->where, CODE_DAMAGED, "the skill '%s' has no column 'A.%s'",
                 node->name, node->name);
  else if (node->link->one_step)
    read_optional(r, row, own->a, &node->scale);
  node->shares_beta = true;
  for (int s = 1; s < node->n_steps; s++)
    node->steps[s] = *step;
}

static bool check_states(const ParameterReader *r) {
  const SketchNode *node = r->node;
  int steps = r->rows->count, states = worksheet_column(r->ws, "State");
  if (!sheets_check_count(r->ws, r->rows, steps + 1))
    return false;
  if (steps != node->n_states - 1)
    return SKETCH_FAIL(r->sketch, node->where, CODE_DAMAGED,
                       "'%s' has %d row%s, but needs %d for its %d states in the Nodes sheet",
                       node->name, steps, plural((size_t)steps), node->n_states - 1,
                       node->n_states);
  for (int s = 0; s < steps; s++) {
    const WorksheetRow *row = r->rows->rows[s];
    const char *state = worksheet_text(row, states);
    if (state && !cells_match(state, node->states[s].name)) {
      worksheet_error(r->ws, row, states, "by the Nodes sheet this row is for '%s'",
                      node->states[s].name);
      return false;
    }
  }
  return true;
}

// Whether a node's rule stands on its first row alone. Otherwise every row must have one.
static bool has_one_rule(const ParameterReader *r) {
  int steps = r->rows->count;
  bool later = false;
  for (int s = 1; s < steps; s++)
    later |= worksheet_is_filled(r->rows->rows[s], r->rules);
  for (int s = 0; later && s < steps; s++)
    if (!worksheet_is_filled(r->rows->rows[s], r->rules))
      worksheet_error(r->ws, r->rows->rows[s], r->rules,
                      "a rule stands on a node's first row alone, or on all of its rows");
  return !later;
}

// Offset rules have their slope in A, and the others in A.SKILL. With one parent the two mean the
// same, so either may stand in for the other, unless it only holds a 0 for "not used".
static int slope_column(const ParameterReader *r, int index, int slot) {
  const WorksheetRow *row = r->rows->rows[index];
  const Step *step = &r->node->steps[index];
  int of_skill = step->n_parents > 0 ? r->parents[step->parents[slot]].a : -1;
  bool is_offset = step->rule->alpha == SHAPE_SCALAR;
  int own = is_offset ? r->a : of_skill, other = is_offset ? of_skill : r->a;
  bool stands_in = step->n_parents == 1 && !worksheet_is_filled(row, own) &&
                   worksheet_is_filled(row, other) &&
                   worksheet_truth(r->ws, row->cells[other]) != 0;
  return stands_in ? other : own;
}

static void read_slope(const ParameterReader *r, int index, int slot) {
  Step *step = &r->node->steps[index];
  int column = slope_column(r, index, slot);
  read_optional(r, r->rows->rows[index], column, &step->alpha[slot]);
  if (step->alpha[slot] != 1 && (column == r->a) != (step->rule->alpha == SHAPE_SCALAR))
    node_remark(r->sketch, SEVERITY_WARNING, r->node, CODE_ASSUMED,
                "takes its slope from the column '%s', which Peanut passes over under the rule %s",
                r->ws->header.cells[column], step->rule->name);
}

static bool has_slopes(const ParameterReader *r, int index) {
  for (int slot = 0; slot < r->node->steps[index].n_parents; slot++)
    if (worksheet_is_filled(r->rows->rows[index], slope_column(r, index, slot)))
      return true;
  return false;
}

// Whether all steps are weighted and use all parents, and no later row has slopes. The first row's
// then serve all, provided that the rule stands there alone too.
static bool has_one_row_of_slopes(const ParameterReader *r) {
  for (int s = 0; s < r->node->n_steps; s++) {
    const Step *step = &r->node->steps[s];
    if (step->rule->alpha != SHAPE_VECTOR || step->n_parents < r->node->n_parents ||
        (s > 0 && has_slopes(r, s)))
      return false;
  }
  return true;
}

static void read_step_form(const ParameterReader *r, int index, bool one_rule) {
  const WorksheetRow *row = r->rows->rows[index];
  Step *step = &r->node->steps[index];
  bool uses[MAX_PARENTS];
  for (int k = 0; k < r->node->n_parents; k++)
    uses[k] = worksheet_truth(r->ws, row->cells[r->parents[k].mark]) > 0;
  sketch_set_step_parents(r->sketch, r->node, step, uses);
  step->rule = one_rule && index > 0 ? r->node->steps->rule : read_rule(r, row);
}

static void read_step_numbers(const ParameterReader *r, int index, bool one_row_of_slopes) {
  const WorksheetRow *row = r->rows->rows[index];
  Step *step = &r->node->steps[index];
  bool is_offset = step->rule->alpha == SHAPE_SCALAR;
  if (is_offset)
    read_slope(r, index, 0);
  else
    read_required(r, row, worksheet_column(r->ws, "B"), "B", "", step->beta);
  r->node->shares_alpha = one_row_of_slopes;
  for (int slot = 0; slot < step->n_parents; slot++) {
    const SkillColumns *skill = &r->parents[step->parents[slot]];
    if (is_offset)
      read_required(r, row, skill->b, "B.", skill->name, &step->beta[slot]);
    else if (one_row_of_slopes && index > 0)
      step->alpha[slot] = r->node->steps->alpha[slot];
    else
      read_slope(r, index, slot);
  }
}

// A link with one step reads the first row alone, which Peanut writes again for each state.
static void pass_over_repeats(const ParameterReader *r) {
  const WorksheetRow *first = r->rows->rows[0];
  for (int s = 1; s < r->rows->count; s++)
    for (int column = 0; column < r->ws->n_columns; column++)
      if (text_equal(r->rows->rows[s]->cells[column], first->cells[column]))
        r->rows->rows[s]->used[column] = true;
}

static void read_item(ParameterReader *r, const NodeRows *rows) {
  if (!start_node(r, rows, rows->model, NODE_ITEM) || !check_states(r) ||
      !read_parents(r, rows->model, NULL))
    return;
  SketchNode *node = r->node;
  sketch_set_parameters(r->sketch, node, read_link(r, NODE_ITEM), builtin_rules);
  bool one_rule = has_one_rule(r);
  for (int s = 0; s < node->n_steps; s++)
    read_step_form(r, s, one_rule);
  bool one_row_of_slopes = has_one_row_of_slopes(r);
  for (int s = 0; s < node->n_steps; s++)
    read_step_numbers(r, s, one_rule && one_row_of_slopes);
  if (one_row_of_slopes && !one_rule && has_slopes(r, 0))
    node_remark(r->sketch, SEVERITY_NOTE, node, CODE_ASSUMED,
                "has a rule on every row, so as in Peanut its blank slopes are 1, and not those of "
                "its first row");
  int scales = worksheet_column(r->ws, "LinkScale");
  if (node->link->one_step) {
    read_required(r, sheets_row_with(r->ws, rows, scales), scales, "LinkScale", "", &node->scale);
    pass_over_repeats(r);
  }
}

void sheets_read_parameters(const Sheets *sheets, SheetKind kind) {
  const Worksheet *ws = sheets->worksheets[kind];
  g_autoptr(GArray) skills = find_skills(sheets, ws);
  g_autoptr(GArray) nodes = sheets_rows_by_node(ws, "Node");
  ParameterReader reader = {sheets,
                            sheets->sketch,
                            ws,
                            skills,
                            .rules = worksheet_column(ws, "Rules"),
                            .a = worksheet_column(ws, "A")};
  for (guint i = 0; i < nodes->len; i++)
    if (kind == SHEET_OMEGA)
      read_skill(&reader, &g_array_index(nodes, NodeRows, i));
    else
      read_item(&reader, &g_array_index(nodes, NodeRows, i));
}
