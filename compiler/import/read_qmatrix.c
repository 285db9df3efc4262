// A Q-matrix: a row for each item, a column for each skill, and 1 where the item needs the skill.
#include "compiler/import/worksheet.h"

#include "compiler/load/source_sheet.h"
#include "runtime/export/names.h"

// Without them DINA and DINO call most responses impossible, and `fit` has nothing to move.
#define FIRST_GUESS_AND_SLIP 0.2

// The starting values are nobody's beliefs. One made-up case only keeps the estimates finite.
#define QMATRIX_PRIOR_WEIGHT 1

enum {
  MOST_SATURATED_SKILLS = 10, // by default; they have 1,023 parameters
  GENERAL_GRID = 21,
};

typedef struct {
  Sketch *sketch;
  const Worksheet *ws;
  int names;           // the column of the items' names: 0, or -1 for none
  SketchNode **skills; // by column; NULL for the others
  const Rule *rule;
  const Link *link; // NULL for `?` rows
  bool two_states;  // of the skills
  size_t blanks;
} QReader;

// Whether half of a column's cells or more are neither 0, 1 nor missing.
static bool holds_text(const Worksheet *ws, int column) {
  guint texts = 0, marks = 0;
  for (guint i = 0; i < ws->rows->len && 2 * marks <= ws->rows->len; i++) {
    const char *cell = worksheet_text(worksheet_row(ws, i), column);
    if (cell && worksheet_truth(ws, cell) < 0)
      texts++;
    else
      marks++;
  }
  return texts >= marks;
}

// Whether a column tells the rows apart, as names and running numbers do. So do two rows of a skill
// with a mistyped mark.
static bool is_label(const Worksheet *ws, int column) {
  if (!holds_text(ws, column) ||
      (ws->rows->len <= 2 && column > 0 && !worksheet_holds_words(ws, column)))
    return false;
  g_autoptr(GPtrArray) distinct = worksheet_distinct(ws, column);
  return distinct->len == ws->rows->len;
}

// Item settles it. Name gives way to ID if it does not tell the rows apart.
static int find_names_by_header(const Worksheet *ws) {
  static const char *const headers[] = {"item", "items", "name", "id"};
  int first = -1;
  for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
    int column = worksheet_column(ws, headers[i]);
    if (column >= 0 && (i == 0 || is_label(ws, column)))
      return column;
    first = first < 0 ? column : first;
  }
  return first;
}

// Of the columns before the skills, names go before running numbers, and those before the rest.
static int find_names(const Worksheet *ws) {
  int names = find_names_by_header(ws), column = 0;
  if (names >= 0)
    return names;
  for (; column < ws->n_columns && (!*ws->header.cells[column] || holds_text(ws, column));
       column++) {
    bool is_number = worksheet_numbers_rows(ws, column);
    if (!is_number && is_label(ws, column))
      return column;
    names = is_number || names < 0 ? column : names;
  }
  for (; names < 0 && column < ws->n_columns; column++)
    if (worksheet_holds_words(ws, column) && is_label(ws, column))
      return column;
  return names;
}

// Leaves the skills' columns, after that of the items' names. Returns whether there is such a one.
// Where no skill would be left, the words are marks that are not known, and stay to be reported.
static bool arrange_columns(Worksheet *ws) {
  ColumnPlace *places = ARENA_NEW(ws->arena, ColumnPlace, ws->n_columns);
  int names = find_names(ws), n_skills = 0;
  bool has_choice = false;
  for (int column = 0; column < ws->n_columns; column++) {
    bool is_named = *ws->header.cells[column],
         is_other_label = column != names && is_label(ws, column);
    has_choice |= is_other_label && is_named;
    if (column == names)
      places[column] = COLUMN_FIRST;
    else if (is_other_label || worksheet_holds_words(ws, column) || (column == 0 && !is_named))
      places[column] = COLUMN_DROPPED;
    else
      places[column] = COLUMN_STAYS;
    n_skills += places[column] == COLUMN_STAYS;
  }
  for (int column = names + 1; n_skills == 0 && column < ws->n_columns; column++)
    places[column] = COLUMN_STAYS;
  if (has_choice && names >= 0 && names != worksheet_column(ws, "Item"))
    sketch_remark(ws->sketch, SEVERITY_NOTE, ws->header.where, CODE_ASSUMED, NULL,
                  "the items are named by column %d, '%s'; if responses go by another, head that "
                  "one Item",
                  names + 1, ws->header.cells[names]);
  worksheet_arrange(ws, places);
  return names >= 0;
}

// A file that begins with an item's row has only 0 and 1 where the skills' names should be.
static bool names_skills(const QReader *r) {
  for (int column = r->names + 1; column < r->ws->n_columns; column++)
    if (worksheet_truth(r->ws, r->ws->header.cells[column]) < 0)
      return true;
  return false;
}

static SketchNode *add_skill(const QReader *r, int column) {
  static const char *const mastery[] = {"Master", "NonMaster"};
  const WorksheetRow *header = &r->ws->header;
  if (!*header->cells[column])
    sketch_error(r->sketch, header->where, CODE_DAMAGED, "column %d has no skill's name",
                 column + 1);
  SketchNode *skill = sketch_add_node(r->sketch, header->where, header->cells[column], NULL);
  if (r->two_states)
    sketch_set_states(r->sketch, skill, mastery, G_N_ELEMENTS(mastery));
  sketch_make_usual(r->sketch, skill, NODE_SKILL);
  return skill;
}

static void read_parents(QReader *r, const WorksheetRow *row, SketchNode *item) {
  g_autoptr(GPtrArray) parents = g_ptr_array_new();
  for (int column = r->names + 1; column < r->ws->n_columns; column++) {
    if (!worksheet_is_filled(row, column))
      r->blanks++;
    else if (worksheet_flag(r->ws, row, column))
      g_ptr_array_add(parents, r->skills[column]);
  }
  item->n_parents = (int)parents->len;
  item->parents =
      arena_copy(&r->sketch->arena, parents->pdata, parents->len * sizeof(SketchNode *));
}

static void add_item(QReader *r, guint index, GHashTable *seen) {
  const WorksheetRow *row = worksheet_row(r->ws, index);
  const char *name =
      r->names < 0 ? arena_printf(&r->sketch->arena, "Item%u", index + 1) : row->cells[r->names];
  if (cell_is_empty(name) || !g_hash_table_add(seen, (char *)name))
    worksheet_error(r->ws, row, r->names, "each item needs a name of its own");
  SketchNode *item = sketch_add_node(r->sketch, row->where, name, NULL);
  sketch_make_usual(r->sketch, item, NODE_ITEM);
  read_parents(r, row, item);
  if (sketch_cells(r->sketch, item) == 0 || !r->link) {
    item->link = NULL;
    return;
  }
  sketch_set_parameters(r->sketch, item, r->link, item->n_parents ? r->rule : item->steps->rule);
  if (r->link->two_states)
    item->guess = item->slip = FIRST_GUESS_AND_SLIP;
}

// Each skill depends on all before it, which allows any joint distribution.
static void saturate(Sketch *sketch, SketchNode **skills, int n_skills) {
  for (int k = 0; k < n_skills; k++) {
    skills[k]->link = NULL;
    skills[k]->parents = skills;
    skills[k]->n_parents = k;
    if (sketch_cells(sketch, skills[k]) == 0)
      return;
  }
}

// A standard normal skill above the others. It is continuous above skills of two states, as in
// higher-order DINA, and otherwise has their three.
static SketchNode *add_general_skill(const QReader *r) {
  Sketch *sketch = r->sketch;
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < sketch->nodes->len; i++)
    name_claim(&sketch->arena, taken, NULL, sketch_node(sketch, i)->name, 0);
  SketchNode *general = sketch_add_node(
      sketch, r->ws->header.where, name_claim(&sketch->arena, taken, NULL, "General", 0), NULL);
  if (r->two_states) {
    const char *names[GENERAL_GRID];
    for (int s = 0; s < GENERAL_GRID; s++)
      names[s] = "t";
    sketch_set_states(sketch, general, names, GENERAL_GRID);
    general->is_grid = true;
  }
  sketch_make_usual(sketch, general, NODE_SKILL);
  general->fixed = FIXED_ALL;
  g_ptr_array_insert(sketch->nodes, 0,
                     g_ptr_array_steal_index(sketch->nodes, sketch->nodes->len - 1));
  return general;
}

// The general skill starts by explaining half of each skill's variance.
static void add_higher_order(const QReader *r) {
  SketchNode *general = add_general_skill(r);
  for (int column = r->names + 1; column < r->ws->n_columns; column++) {
    SketchNode *skill = r->skills[column];
    skill->parents = arena_copy(&r->sketch->arena, &general, sizeof(SketchNode *));
    skill->n_parents = 1;
    sketch_make_usual(r->sketch, skill, NODE_SKILL);
    skill->steps->alpha[0] = skill->scale = sqrt(0.5);
  }
}

// Returns what is assumed of them.
static const char *join_skills(const QReader *r, int n_skills) {
  Structure structure = r->sketch->request->structure;
  if (structure == STRUCTURE_USUAL && r->two_states && n_skills <= MOST_SATURATED_SKILLS)
    structure = STRUCTURE_SATURATED;
  if (structure == STRUCTURE_SATURATED) {
    saturate(r->sketch, r->skills + r->names + 1, n_skills);
    return "may go together in any way (saturated)";
  }
  if (structure == STRUCTURE_INDEPENDENT || n_skills == 1)
    return "are independent";
  add_higher_order(r);
  return "depend on one general skill (higher-order)";
}

static void note_assumptions(const QReader *r, const char *structure) {
  Where where = {r->ws->header.where.file, 0};
  if (r->names < 0)
    sketch_remark(r->sketch, SEVERITY_NOTE, where, CODE_ASSUMED, NULL,
                  "no column names the items, so they are Item1 to Item%u", r->ws->rows->len);
  if (r->blanks > 0)
    sketch_remark(r->sketch, SEVERITY_NOTE, where, CODE_ASSUMED, NULL,
                  "%zu empty or NA cell%s taken as 0", r->blanks, r->blanks == 1 ? " is" : "s are");
  sketch_remark(r->sketch, SEVERITY_NOTE, where, CODE_ASSUMED, NULL,
                "a Q-matrix has no parameters: the skills have %s states and %s, and all numbers "
                "are only a start for pnet fit",
                r->two_states ? "two" : "three", structure);
}

// A model needs a name to have a prior weight, and takes the one that it would have without.
static void name_model(Sketch *sketch) {
  const ImportRequest *request = sketch->request;
  const char *path = request->output ? request->output : request->files[0]->path;
  sketch->name = name_from_text(&sketch->arena, name_of_file(&sketch->arena, path), "Model");
  sketch->prior_weight = QMATRIX_PRIOR_WEIGHT;
}

void read_qmatrix(Sketch *sketch) {
  const ImportRequest *request = sketch->request;
  Worksheet *ws = worksheet_read(sketch, request->files[0], NULL, &sketch->arena);
  if (!ws)
    return;
  bool has_names = ws->rows->len > 0 && arrange_columns(ws);
  const Node *usual = usual_node(sketch, NODE_ITEM);
  QReader r = {sketch,
               ws,
               has_names ? 0 : -1,
               ARENA_NEW(&sketch->arena, SketchNode *, ws->n_columns),
               request->rule ? request->rule : usual->steps->rule,
               .link = request->link ? request->link : usual->link};
  r.link = request->free_tables ? NULL : r.link;
  r.two_states = !r.link || r.link->two_states;
  if (ws->rows->len == 0 || !names_skills(&r)) {
    sketch_error(sketch, ws->header.where, CODE_DAMAGED,
                 "a Q-matrix has a header that names the skills, and then a row for each item");
    return;
  }
  if (!worksheet_check_headers(ws))
    return;
  for (int column = r.names + 1; column < ws->n_columns; column++)
    r.skills[column] = add_skill(&r, column);
  int n_skills = (int)sketch->nodes->len;
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < ws->rows->len; i++)
    add_item(&r, i, seen);
  name_model(sketch);
  note_assumptions(&r, join_skills(&r, n_skills));
}
