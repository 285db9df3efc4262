// A correlation or covariance matrix of skills.
#include "compiler/import/worksheet.h"

#include "base/number.h"
#include "base/suggest.h"
#include "compiler/import/chain.h"
#include "runtime/model/cells.h"

// On the scale of correlations. It allows for the two halves being rounded apart.
#define LARGEST_ASYMMETRY 1e-6

enum { MOST_SKILLS = 1000, DIGITS = 6, COMMENT_DIGITS = 3 };

typedef struct {
  Sketch *sketch;
  const Worksheet *ws;
  int n, first_column;
  const char *const *names;
  const WorksheetRow **rows; // by skill
  double *r;                 // n by n
} Matrix;

static double *cell(const Matrix *m, int i, int j) {
  return &m->r[i * m->n + j];
}

// What follows the number in "2. Algebra", "(2)" or R's "X2"; NULL if that number does not lead.
static const char *after_number(const char *text, int number) {
  char *end;
  if (strtol(text + (*text && strchr("(XV", *text)), &end, 10) != number)
    return NULL;
  const char *rest = end + strspn(end, ".): ");
  return rest > end || !*rest ? rest : NULL;
}

// Rows may stand in any order if they are named.
static bool match_rows(Matrix *m) {
  const Worksheet *ws = m->ws;
  for (int i = 0; i < m->n; i++) {
    const WorksheetRow *row = worksheet_row(ws, (guint)i);
    int skill = m->first_column ? worksheet_column(ws, row->cells[0]) - 1 : i;
    if (skill < 0 && number_read(row->cells[0], NULL) == i + 1)
      skill = i;
    if (skill < 0 || m->rows[skill])
      return SKETCH_FAIL(m->sketch, row->where, CODE_DAMAGED, "the row '%s' %s", row->cells[0],
                         skill < 0 ? "has no column of that name" : "is there twice");
    m->rows[skill] = row;
  }
  return true;
}

// A printed table has stars after its significant correlations.
static void remove_stars(const Worksheet *ws) {
  for (guint i = 0; i < ws->rows->len; i++) {
    const char **cells = worksheet_row(ws, i)->cells;
    for (const char **text = cells; text < cells + ws->n_columns; text++) {
      const char *stars = strchr(*text, '*');
      if (stars && stars > *text && !stars[strspn(stars, "*")] && worksheet_column(ws, *text) < 0)
        *text = arena_strndup(ws->arena, *text, (size_t)(stars - *text));
    }
  }
}

// It also has a dash for each 1 of the diagonal.
static bool is_dash(const char *text) {
  static const char *const dashes[] = {"-", "--", "–", "—"};
  return text_find(dashes, G_N_ELEMENTS(dashes), text) >= 0;
}

// Under a header such as Variable,1,2,3 the rows give the columns their names.
static void name_numbered_columns(Worksheet *ws) {
  int n = (int)ws->rows->len, first = ws->n_columns - 1, names = 0;
  while (first > 0 && g_strcmp0(after_number(ws->header.cells[first], 1), "") != 0)
    first--;
  while (names < first && !worksheet_holds_words(ws, names))
    names++;
  if (names == first || first + n > ws->n_columns ||
      worksheet_column(ws, worksheet_row(ws, 0)->cells[names]) >= 0)
    return;
  for (int i = 0; i < n; i++) {
    const char **name = &worksheet_row(ws, (guint)i)->cells[names];
    const char *bare = after_number(*name, i + 1);
    *name = text_or_null(bare) ? bare : *name;
    if (**name && g_strcmp0(after_number(ws->header.cells[first + i], i + 1), "") == 0)
      worksheet_rename(ws, first + i, *name);
  }
}

// The rows' names may stand in any column, or after their numbers. Other text is remarks.
static void arrange_columns(Worksheet *ws) {
  ColumnPlace *places = ARENA_NEW(ws->arena, ColumnPlace, ws->n_columns);
  int n_kept = 0;
  for (int column = 0; column < ws->n_columns; column++) {
    const char *first = ws->rows->len ? worksheet_row(ws, 0)->cells[column] : "";
    places[column] =
        column > 0 && worksheet_holds_words(ws, column) ? COLUMN_DROPPED : COLUMN_STAYS;
    if (*first && isnan(cell_number(first)) && worksheet_column(ws, first) >= 0)
      places[column] = COLUMN_FIRST;
    n_kept += places[column] != COLUMN_DROPPED;
  }
  if (n_kept == (int)ws->rows->len + 2 && places[1] == COLUMN_FIRST &&
      worksheet_numbers_rows(ws, 0))
    places[0] = COLUMN_DROPPED;
  worksheet_arrange(ws, places);
}

static bool read_shape(Matrix *m) {
  const Worksheet *ws = m->ws;
  m->n = (int)ws->rows->len;
  m->first_column = ws->n_columns - m->n;
  double number;
  bool named = m->n > 0 && *worksheet_row(ws, 0)->cells[0] &&
               sheet_number(ws->sheet, worksheet_row(ws, 0)->cells[0], &number) == SHEET_NOT_NUMBER;
  named |= !*ws->header.cells[0];
  if (m->n == 0 || m->first_column != named)
    return SKETCH_FAIL(m->sketch, ws->header.where, CODE_DAMAGED,
                       "the matrix is not square: the header names %d skills, and there are %d "
                       "rows",
                       ws->n_columns - named, m->n);
  if (m->n > MOST_SKILLS)
    return SKETCH_FAIL(m->sketch, ws->header.where, CODE_LIMIT,
                       "the matrix has more skills than the limit of %d", MOST_SKILLS);
  m->names = ws->header.cells + m->first_column;
  m->rows = ARENA_NEW(&m->sketch->arena, const WorksheetRow *, m->n);
  m->r = ARENA_NEW(&m->sketch->arena, double, m->n * m->n);
  return worksheet_check_headers(ws) && match_rows(m);
}

// Either half may be left empty.
static void standardise_pair(const Matrix *m, int i, int j) {
  double lower = *cell(m, i, j), upper = *cell(m, j, i);
  double unit = sqrt(*cell(m, i, i)) * sqrt(*cell(m, j, j));
  double r = (isnan(lower) ? upper : lower) / unit;
  if (isnan(lower) && isnan(upper))
    worksheet_error(m->ws, m->rows[i], m->first_column + j, "a number is due here or opposite");
  else if (fabs(lower - upper) / unit > LARGEST_ASYMMETRY)
    worksheet_error(m->ws, m->rows[i], m->first_column + j,
                    "the matrix is not symmetric: line %zu has %s", m->rows[j]->where.line,
                    m->rows[j]->cells[m->first_column + i]);
  else if (!(fabs(r) <= 1))
    worksheet_error(m->ws, m->rows[isnan(lower) ? j : i], m->first_column + (isnan(lower) ? i : j),
                    "that is a correlation beyond 1 in size");
  *cell(m, i, j) = *cell(m, j, i) = r;
}

static bool read_correlations_of(const Matrix *m) {
  for (int i = 0; i < m->n; i++)
    for (int j = 0; j < m->n; j++)
      *cell(m, i, j) = i == j && is_dash(m->rows[i]->cells[m->first_column + j])
                           ? 1
                           : worksheet_number(m->ws, m->rows[i], m->first_column + j);
  for (int i = 0; i < m->n && !sketch_failed(m->sketch); i++)
    if (!(*cell(m, i, i) > 0 && isfinite(*cell(m, i, i))))
      worksheet_error(m->ws, m->rows[i], m->first_column + i, "a variance is above 0");
  for (int i = 0; i < m->n && !sketch_failed(m->sketch); i++)
    for (int j = 0; j < i; j++)
      standardise_pair(m, i, j);
  for (int i = 0; i < m->n; i++)
    *cell(m, i, i) = 1;
  return !sketch_failed(m->sketch);
}

static int find_root(const Matrix *m) {
  const char *name = m->sketch->request->root;
  int root = name ? worksheet_column(m->ws, name) - m->first_column : 0;
  if (root >= 0)
    return root;
  const char *near = suggest_among(name, m->names, m->n);
  Diagnostic *error = sketch_error(m->sketch, m->ws->header.where, CODE_UNKNOWN_NAME,
                                   "--root names '%s', but the skills are %s", name,
                                   text_list(&m->sketch->arena, m->names, m->n, "and"));
  if (near)
    SKETCH_HINT(m->sketch, error, "did you mean '%s'?", near);
  return -1;
}

static SketchNode *add_skill(const Matrix *m, const Regression *regression, SketchNode **skills) {
  Sketch *sketch = m->sketch;
  SketchNode *node =
      sketch_add_node(sketch, m->rows[regression->skill]->where, m->names[regression->skill], NULL);
  node->n_parents = regression->count;
  node->parents = ARENA_NEW(&sketch->arena, SketchNode *, node->n_parents);
  node->scale = number_round(sqrt(regression->residual), DIGITS);
  sketch_make_usual(sketch, node, NODE_SKILL);
  GString *comment = g_string_new(NULL);
  for (int k = 0; k < node->n_parents; k++) {
    node->parents[k] = skills[regression->parents[k]];
    node->steps->alpha[k] =
        number_round(regression->coefficients[k] * sqrt(node->n_parents), DIGITS);
    g_string_append_printf(comment, "%s%s %s", k ? " + " : "Regression: ",
                           number_text(regression->coefficients[k], COMMENT_DIGITS).text,
                           node->parents[k]->name);
  }
  node->comment = text_or_null(arena_take(&sketch->arena, comment));
  return node;
}

static void report_chain(const Matrix *m, const Chain *chain) {
  for (guint i = 0; i < chain->losses->len; i++) {
    const Loss *loss = &g_array_index(chain->losses, Loss, i);
    sketch_remark(
        m->sketch, SEVERITY_WARNING, m->rows[loss->skill]->where, CODE_DROPPED,
        arena_printf(&m->sketch->arena, "%s (%s)", m->names[loss->skill], m->names[loss->parent]),
        "'%s' loses the parent '%s', whose coefficient is %s: a slope cannot be negative",
        m->names[loss->skill], m->names[loss->parent],
        number_text(loss->coefficient, COMMENT_DIGITS).text);
  }
  const Misfit *worst = &chain->worst;
  double residual = fabs(worst->gap);
  if (m->n > 1)
    sketch_remark(m->sketch, residual > CHAIN_TOLERANCE ? SEVERITY_WARNING : SEVERITY_NOTE,
                  (Where){m->ws->header.where.file, 0}, CODE_ASSUMED, NULL,
                  "the largest residual is %.3f: '%s' and '%s' correlate %.3f in the matrix, and "
                  "%.3f in the regressions",
                  residual, m->names[worst->other], m->names[worst->skill], worst->given,
                  worst->given - worst->gap);
}

void read_correlations(Sketch *sketch) {
  const Source *source = sketch->request->files[0];
  Worksheet *ws = worksheet_read(sketch, source, NULL, &sketch->arena);
  if (!ws)
    return;
  if (memchr(source->text, '*', source->length))
    remove_stars(ws);
  name_numbered_columns(ws);
  arrange_columns(ws);
  Matrix m = {sketch, .ws = ws};
  int root;
  if (!read_shape(&m) || !read_correlations_of(&m) || (root = find_root(&m)) < 0)
    return;
  g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(Loss));
  Chain chain = {ARENA_NEW(&sketch->arena, Regression, m.n), .losses = losses};
  if (!chain_find(&chain, m.r, m.n, root, sketch->request->threshold)) {
    SKETCH_HINT(sketch,
                sketch_error(sketch, ws->header.where, CODE_DAMAGED,
                             "the matrix is not positive definite, so no skills can have it"),
                "look for a mistyped entry, or a skill that is a sum of others");
  } else if (chain.crowded >= 0) {
    sketch_error(sketch, m.rows[chain.crowded]->where, CODE_LIMIT,
                 "'%s' would have more parents than the limit of %d; raise --threshold",
                 m.names[chain.crowded], MAX_PARENTS);
  } else {
    SketchNode **skills = ARENA_NEW(&sketch->arena, SketchNode *, m.n);
    for (const Regression *r = chain.regressions; r < chain.regressions + m.n; r++)
      skills[r->skill] = add_skill(&m, r, skills);
    report_chain(&m, &chain);
  }
}
