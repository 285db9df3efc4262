// What must wait until all nodes are declared: which node a cell names, and which columns of a
// Q-matrix are skills.
#include "compiler/expand/expander.h"

static void report_gap(Expander *e, const Gaps *gaps, int index, const char *other) {
  Meaning m = meaning_of(e, unwrap(expr_child(gaps->written, index)), gaps->scope);
  ADVISE(e, complain_of(e, &m, CODE_CELL, "this cell is empty, but %s", other),
         "a vector's entry and its parent are left out together, so that the others stay matched");
}

// Where parents are not written one by one, only the last entries can be told to be spare.
static void check_last_gaps(Expander *e, const Gaps *vector) {
  for (int i = 0; i + 1 < vector->written->count; i++)
    if (vector->empty[i] && !vector->empty[i + 1]) {
      report_gap(e, vector, i, "the next entry of its vector is not");
      return;
    }
}

void check_gaps(Expander *e, const Gaps *vector) {
  const Gaps *parents = &e->parents;
  if (e->marks->len > e->first_mark) {
    Marked *marked = &g_array_index(e->marks, Marked, e->first_mark);
    Gaps *kept = arena_copy(&e->scratch, vector, sizeof *vector);
    kept->next = marked->vectors;
    marked->vectors = kept;
  } else if (!parents->written || parents->written->count != vector->written->count) {
    check_last_gaps(e, vector);
  } else {
    int i = 0;
    while (i < vector->written->count && vector->empty[i] == parents->empty[i])
      i++;
    if (i < vector->written->count && vector->empty[i])
      report_gap(e, vector, i, "the parent that it belongs to is not");
    else if (i < vector->written->count)
      report_gap(e, parents, i, "its entry in a vector is not");
  }
}

// Nodes by the ways in which a cell may spell them

typedef struct {
  Expander *e;
  GHashTable *names;  // from a spelling to a name, which is a short one unless that has a dot
  bool has_items;     // few cells name one, and they are most of the nodes
  GHashTable *skills; // by SourceSheet: the skill or NULL for each column
} NodeNames;

static const char *as_declared(const Expr *name) {
  return expr_cell(name) ? expr_cell(name) : name->text;
}

static void enter_name(NodeNames *n, const char *name, const char *spelling) {
  const char *const keys[] = {text_fold(&n->e->scratch, spelling), text_fold(&n->e->scratch, name)};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    if (!g_hash_table_contains(n->names, keys[i]))
      g_hash_table_insert(n->names, (char *)keys[i], (char *)name);
  g_hash_table_insert(n->names, (char *)name, (char *)name);
}

static void enter_node(NodeNames *n, const Stmt *node, bool items) {
  if (!stmt_is_node(node) || !node->name || (node->kind == STMT_ITEM) != items)
    return;
  const Expr *name = node->name, *task = node->owner ? node->owner->name : NULL;
  enter_name(n, name->text, as_declared(name));
  if (task)
    enter_name(n, arena_printf(n->e->arena, "%s.%s", task->text, name->text),
               arena_printf(&n->e->scratch, "%s.%s", as_declared(task), as_declared(name)));
}

static void enter_nodes(NodeNames *n, bool items) {
  const GPtrArray *all = n->e->compilation->instances;
  for (guint i = 0; i < all->len; i++) {
    const Stmt *stmt = all->pdata[i];
    enter_node(n, stmt, items);
    for (const Stmt *member = stmt->kind == STMT_TASK ? stmt->first : NULL; member;
         member = member->next)
      enter_node(n, member, items);
  }
  n->has_items = items;
}

static const char *look_up(NodeNames *n, const char *cell) {
  Arena *arena = &n->e->scratch;
  const char *name = g_hash_table_lookup(n->names, cell);
  if (!name)
    name = g_hash_table_lookup(n->names, text_fold(arena, cell));
  return name ? name
              : g_hash_table_lookup(n->names, text_fold(arena, name_from_text(arena, cell, "")));
}

static void spell_references(NodeNames *n) {
  for (guint i = 0; i < n->e->references->len; i++) {
    Expr *reference = n->e->references->pdata[i];
    if (!n->has_items && !g_hash_table_contains(n->names, reference->text))
      enter_nodes(n, true);
    const char *name = look_up(n, reference->text);
    reference->text = name ? name : reference->text;
  }
}

// marked(row)

typedef enum { MARK_OFF, MARK_ON, MARK_NONE } MarkState;

static MarkState read_mark(const SourceSheet *sheet, const char *cell) {
  if ((*cell == '0' || *cell == '1') && !cell[1])
    return *cell == '1' ? MARK_ON : MARK_OFF;
  double number;
  if (sheet_style_number(sheet->style, cell, &number) == SHEET_NUMBER &&
      (number == 0 || number == 1))
    return number == 1 ? MARK_ON : MARK_OFF;
  if (g_ascii_strcasecmp(cell, "true") == 0)
    return MARK_ON;
  return cell_is_empty(cell) || g_ascii_strcasecmp(cell, "false") == 0 ? MARK_OFF : MARK_NONE;
}

static Meaning cell_meaning(const Marked *marked, const Binding *row, int column) {
  return (Meaning){marked->written, marked->written, marked->scope, row, .column = column};
}

static const Binding *placeholder_of(const Marked *marked, int column) {
  const Binding *binding = marked->scope;
  while (binding && (binding->kind != BINDING_PLACEHOLDER ||
                     g_ascii_strcasecmp(binding->name->text, marked->row->sheet->cells[column])))
    binding = binding->outer;
  return binding;
}

static Diagnostic *complain_of_header(NodeNames *n, const Marked *marked, int column, Code code,
                                      const char *fault) {
  Binding header = *marked->row;
  header.row = HEADER_ROW;
  Meaning m = cell_meaning(marked, &header, column);
  return complain_of(n->e, &m, code, "the column '%s' %s", meaning_cell(&m), fault);
}

// A skill that has no column, and whose name is near that of this one; or NULL.
static const char *skill_meant(NodeNames *n, GHashTable *has_column, const char *header) {
  Suggestion suggestion = suggest_for(header);
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, n->names);
  for (gpointer skill; g_hash_table_iter_next(&iterator, NULL, &skill);)
    if (!g_hash_table_contains(has_column, skill))
      suggest_consider(&suggestion, skill);
  return suggestion.best;
}

// A misspelt skill would silently lose its items, even where one of its marks is mistyped too.
static void check_other_column(NodeNames *n, const Marked *marked, GHashTable *has_column,
                               int column) {
  const SourceSheet *sheet = marked->row->sheet;
  int marks = 0, others = 0;
  for (int row = 0; row < sheet->n_rows; row++) {
    const char *cell = source_sheet_cell(sheet, row, column);
    if (read_mark(sheet, cell) == MARK_NONE)
      others++;
    else if (!cell_is_empty(cell))
      marks++;
  }
  const char *meant = marks > others ? skill_meant(n, has_column, sheet->cells[column]) : NULL;
  if (!meant && (marks == 0 || others > 0))
    return;
  Diagnostic *d = complain_of_header(n, marked, column, CODE_UNKNOWN_NAME,
                                     "holds marks, but there is no skill of that name");
  if (meant)
    ADVISE(n->e, d, "did you mean '%s'?", meant);
  else
    ADVISE(n->e, d, "declare the skill, or take the column out of the sheet");
}

static const char *const *skill_columns(NodeNames *n, const Marked *marked) {
  const SourceSheet *sheet = marked->row->sheet;
  const char **skills = g_hash_table_lookup(n->skills, sheet);
  if (skills)
    return skills;
  skills = ARENA_NEW(&n->e->scratch, const char *, sheet->n_columns);
  g_autoptr(GHashTable) has_column = g_hash_table_new(g_str_hash, g_str_equal);
  for (int column = 0; column < sheet->n_columns; column++) {
    skills[column] = *sheet->cells[column] ? look_up(n, sheet->cells[column]) : NULL;
    if (skills[column] && !g_hash_table_add(has_column, (char *)skills[column])) {
      complain_of_header(n, marked, column, CODE_DUPLICATE, "is the second for its skill");
      skills[column] = NULL;
      sheet->used[column] = true;
    }
  }
  bool knows_skills = !n->e->compilation->incomplete && !n->e->compilation->lost_nodes;
  for (int column = 0; knows_skills && column < sheet->n_columns; column++)
    if (*sheet->cells[column] && !skills[column] && !sheet->used[column] &&
        !placeholder_of(marked, column))
      check_other_column(n, marked, has_column, column);
  g_hash_table_insert(n->skills, (SourceSheet *)sheet, skills);
  return skills;
}

// The skill that a column stands for in this place, or NULL.
static const char *column_skill(NodeNames *n, const Marked *marked, int column, const char *skill) {
  const Binding *placeholder = placeholder_of(marked, column);
  if (!placeholder)
    return skill;
  Meaning m = meaning_of(n->e, placeholder->value, placeholder->scope);
  if (!m.expr || m.expr->kind != EXPR_NAME)
    return NULL;
  return look_up(n, meaning_cell(&m) ? meaning_cell(&m) : m.expr->text);
}

// A vector with an entry for each skill's column has gaps just where there is no mark.
static void check_marked_gaps(Expander *e, const Marked *marked, const bool *marks, int n_skills) {
  for (const Gaps *vector = marked->vectors; vector; vector = vector->next) {
    int count = vector->written->count;
    if (count != n_skills) {
      check_last_gaps(e, vector);
      continue;
    }
    for (int i = 0; i < count; i++)
      if (vector->empty[i] && marks[i])
        report_gap(e, vector, i, "the skill that it belongs to is marked");
  }
}

static void fill_marked(NodeNames *n, const Marked *marked) {
  Expander *e = n->e;
  const SourceSheet *sheet = marked->row->sheet;
  const char *const *skills = skill_columns(n, marked);
  g_autofree bool *marks = g_new(bool, sheet->n_columns);
  int n_skills = 0;
  Expr **link = &marked->parents->first;
  while (*link != marked->stand_in)
    link = &(*link)->next;
  size_t errors = e->compilation->diagnostics.errors;
  e->failed = false;
  for (int column = 0; column < sheet->n_columns; column++) {
    const char *skill = column_skill(n, marked, column, skills[column]);
    if (!skill)
      continue;
    Meaning m = cell_meaning(marked, marked->row, column);
    MarkState state = read_mark(sheet, meaning_cell(&m));
    marks[n_skills++] = state == MARK_ON;
    if (state == MARK_NONE && !e->failed) // a row of totals is one mistake
      ADVISE(e,
             complain_of(e, &m, CODE_CELL,
                         "the column of the skill '%s' has '%s', which is no mark", skill,
                         meaning_cell(&m)),
             "write 1 or TRUE where the node needs the skill, and otherwise 0, FALSE or nothing");
    if (state != MARK_ON)
      continue;
    m.placeholder = placeholder_of(marked, column) ? sheet->cells[column] : NULL;
    *link = bound_new(e, &m, EXPR_NAME, skill);
    link = &(*link)->next;
    marked->parents->count++;
  }
  *link = marked->stand_in->next;
  marked->parents->count--;
  if (n_skills == 0 && errors == 0 && !e->failed)
    ADVISE(e,
           complain(e, marked->written->span, NULL, CODE_LOOP, "no column of '%s' is a skill's",
                    sheet->source->path),
           "a Q-matrix has a column for each skill, named as the skill is");
  check_marked_gaps(e, marked, marks, n_skills);
  if (e->failed || (marked->parents->count == 0 && e->compilation->diagnostics.errors))
    marked->parents->kind = EXPR_ERROR;
}

static void check_dropped_na(const NodeNames *n) {
  Expander *e = n->e;
  if (e->dropped_na.expr && g_strcmp0(g_hash_table_lookup(n->names, "NA"), "NA") == 0)
    ADVISE(e,
           complain_of(e, &e->dropped_na, CODE_CELL,
                       "NA means an empty cell, but is also the name of a skill"),
           "write na for the skill, since any letter case will do; or leave the cell empty");
}

void resolve_references(Expander *e) {
  if (e->references->len == 0 && e->marks->len == 0 && !e->dropped_na.expr)
    return;
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) skills = g_hash_table_new(NULL, NULL);
  NodeNames n = {e, names, .skills = skills};
  enter_nodes(&n, false);
  check_dropped_na(&n);
  for (guint i = 0; i < e->marks->len; i++)
    fill_marked(&n, &g_array_index(e->marks, Marked, i));
  spell_references(&n);
}
