// Conditional probability frames, as `pnet build` and CPTtools write them: one file a node, with a
// column for each parent and then one for each state.
#include "compiler/import/worksheet.h"

#include "base/number.h"
#include "compiler/import/stale.h"

typedef struct {
  Worksheet *ws;
  SketchNode *node;
  int first_parent, first_state; // columns
} Frame;

typedef struct {
  Sketch *sketch;
  GHashTable *nodes;  // by folded full name
  GHashTable *unread; // the file of each node whose states have not been looked for
  Arena *scratch;     // holds one frame and those of its parents
} FrameReader;

static SketchNode *find(const FrameReader *r, const char *name) {
  return g_hash_table_lookup(r->nodes, text_fold(r->scratch, name));
}

// A header is a node's short name inside its task, else its full name.
static SketchNode *find_parent(const FrameReader *r, const SketchNode *child, const char *header) {
  SketchNode *local =
      child->task ? find(r, arena_printf(r->scratch, "%s.%s", child->task->name, header)) : NULL;
  return local ? local : find(r, header);
}

static SketchNode *add_node(const FrameReader *r, Where where, const char *full_name) {
  SketchNode *node = sketch_add_node(r->sketch, where, full_name, NULL);
  sketch_find_task_in_name(r->sketch, node);
  node->kind_is_guessed = true;
  g_hash_table_insert(r->nodes, (char *)text_fold(&r->sketch->arena, full_name), node);
  return node;
}

static void add_file(const FrameReader *r, const Source *source) {
  const char *name = name_of_file(&r->sketch->arena, source->path);
  const SketchNode *twin = find(r, name);
  Where where = {source->path, 1};
  if (twin)
    sketch_error(r->sketch, where, CODE_DAMAGED, "%s is a frame of '%s' too", twin->where.file,
                 name);
  g_hash_table_insert(r->unread, add_node(r, where, name), (Source *)source);
}

static bool is_distribution(const double *row, int count) {
  return is_near_one(row_sum(row, count)) || is_short_of_digits(row, count);
}

static bool sums_to_one(const Worksheet *ws, int first) {
  g_autofree double *row = g_new(double, (size_t)ws->n_columns);
  for (guint i = 0; i < ws->rows->len; i++) {
    for (int column = first; column < ws->n_columns; column++)
      if (sheet_number(ws->sheet, worksheet_row(ws, i)->cells[column], &row[column]) !=
          SHEET_NUMBER)
        return false;
    if (!is_distribution(row + first, ws->n_columns - first))
      return false;
  }
  return true;
}

// Whether any cell of the column is a number strictly between the two.
static bool has_number(const Worksheet *ws, int column, double low, double high) {
  for (guint i = 0; i < ws->rows->len; i++) {
    double value;
    if (sheet_number(ws->sheet, worksheet_row(ws, i)->cells[column], &value) == SHEET_NUMBER &&
        value > low && value < high)
      return true;
  }
  return false;
}

// A column of text after the probabilities is a parent's if it has a node's name, or else remarks.
static void arrange_columns(const FrameReader *r, const SketchNode *node, Worksheet *ws) {
  ColumnPlace *places = ARENA_NEW(r->scratch, ColumnPlace, ws->n_columns);
  bool is_last = true;
  for (int column = ws->n_columns - 1; column >= 0; column--) {
    const char *header = ws->header.cells[column];
    is_last = is_last && !has_number(ws, column, -INFINITY, INFINITY);
    places[column] = *header || column > 0 ? COLUMN_STAYS : COLUMN_FIRST;
    if (is_last && find_parent(r, node, header))
      places[column] = COLUMN_FIRST;
    else if (is_last && worksheet_holds_words(ws, column))
      places[column] = COLUMN_DROPPED;
  }
  if (!is_last)
    worksheet_arrange(ws, places);
}

// Such as the X that R's row names become when a file is read and saved again.
static bool may_be_row_numbers(const FrameReader *r, const Frame *frame, int column) {
  return !find_parent(r, frame->node, frame->ws->header.cells[column]) &&
         worksheet_numbers_rows(frame->ws, column);
}

// A parent with a state for each row is the only one, and a single row has none.
static void skip_row_numbers(const FrameReader *r, Frame *frame) {
  int end = frame->ws->rows->len > 1 ? frame->first_state - 1 : frame->first_state;
  while (frame->first_parent < end && may_be_row_numbers(r, frame, frame->first_parent))
    worksheet_drop_column(frame->ws, frame->first_parent++);
}

// Parents' columns come first. They end where the rest are probabilities, or where they have
// accounted for all rows; so states may be numbers, or be called like nodes.
static int find_first_state(const FrameReader *r, const Frame *frame) {
  const Worksheet *ws = frame->ws;
  int column = frame->first_parent;
  for (size_t combinations = 1; column + 2 < ws->n_columns && column <= MAX_PARENTS; column++) {
    bool is_node = find_parent(r, frame->node, ws->header.cells[column]);
    if (sums_to_one(ws, column) || (!is_node && has_number(ws, column, 0, 1)) ||
        (!is_node && combinations >= ws->rows->len && !sums_to_one(ws, column + 1)))
      break;
    if (may_be_row_numbers(r, frame, column))
      continue;
    g_autoptr(GPtrArray) states = worksheet_distinct(ws, column);
    combinations = MIN(combinations * states->len, ws->rows->len);
  }
  return column;
}

// RNetica's frames head the states' columns NODE.STATE.
static bool read_states(const FrameReader *r, const Frame *frame) {
  const Worksheet *ws = frame->ws;
  SketchNode *node = frame->node;
  int count = ws->n_columns - frame->first_state;
  if (count < 2 || count > MAX_STATES)
    return SKETCH_FAIL(r->sketch, node->where, count < 2 ? CODE_DAMAGED : CODE_LIMIT,
                       "a frame has from 2 to %d columns of probabilities", MAX_STATES);
  const char *const *headers = ws->header.cells + frame->first_state;
  const char *prefix = arena_printf(r->scratch, "%s.", node->name);
  bool prefixed = true;
  for (int s = 0; s < count; s++) {
    prefixed &= g_str_has_prefix(headers[s], prefix);
    if (!has_number(ws, frame->first_state + s, -INFINITY, INFINITY))
      return SKETCH_FAIL(r->sketch, node->where, CODE_DAMAGED,
                         "column '%s' holds no probabilities; a frame has its parents' columns "
                         "first, then its states', and no others",
                         headers[s]);
  }
  const char **names = ARENA_NEW(r->scratch, const char *, count);
  for (int s = 0; s < count; s++)
    names[s] = headers[s] + (prefixed ? strlen(prefix) : 0);
  sketch_set_states(r->sketch, node, names, count);
  return true;
}

// The first time, this gives the node its states. The frame has no worksheet after an error.
static Frame open_frame(const FrameReader *r, SketchNode *node, const Source *source) {
  bool is_first = g_hash_table_remove(r->unread, node);
  Worksheet *ws =
      is_first || node->n_states > 0 ? worksheet_read(r->sketch, source, NULL, r->scratch) : NULL;
  if (!ws)
    return (Frame){0};
  node->where = ws->header.where;
  if (ws->rows->len == 0) {
    sketch_error(r->sketch, node->where, CODE_DAMAGED,
                 "a frame has a header, and then a row of probabilities for each combination");
    return (Frame){0};
  }
  arrange_columns(r, node, ws);
  Frame frame = {ws, .node = node};
  while (frame.first_parent < ws->n_columns && !*ws->header.cells[frame.first_parent])
    frame.first_parent++;
  frame.first_state = is_first ? find_first_state(r, &frame) : ws->n_columns - node->n_states;
  skip_row_numbers(r, &frame);
  frame.ws = !is_first || read_states(r, &frame) ? ws : NULL;
  return frame;
}

static SketchNode *add_missing_parent(const FrameReader *r, const Worksheet *ws, int column) {
  g_autoptr(GPtrArray) states = worksheet_distinct(ws, column);
  if (states->len < 2 || states->len > MAX_STATES || !*ws->header.cells[column]) {
    sketch_error(r->sketch, ws->header.where, CODE_DAMAGED,
                 "column %d, '%s', holds neither probabilities nor the states of a parent",
                 column + 1, ws->header.cells[column]);
    return NULL;
  }
  SketchNode *node =
      add_node(r, ws->header.where, arena_strdup(&r->sketch->arena, ws->header.cells[column]));
  sketch_set_states(r->sketch, node, (const char *const *)states->pdata, (int)states->len);
  sketch_make_usual(r->sketch, node, NODE_SKILL);
  node->ranking = RANKING_UNKNOWN;
  sketch_remark(r->sketch, SEVERITY_WARNING, node->where, CODE_ASSUMED, node->name,
                "the parent '%s' has no frame, so it is a skill whose states are equally likely, "
                "and in the order of this file",
                ws->header.cells[column]);
  return node;
}

static bool read_parents(const FrameReader *r, const Frame *frame) {
  SketchNode *node = frame->node;
  if (frame->first_parent == frame->first_state && frame->ws->rows->len > 1) {
    SKETCH_HINT(
        r->sketch,
        sketch_error(r->sketch, node->where, CODE_DAMAGED,
                     "the frame has %u rows, but no parent's column before its probabilities",
                     frame->ws->rows->len),
        "if the row names are a parent's states, put its name above them");
    return false;
  }
  node->parents = ARENA_NEW(&r->sketch->arena, SketchNode *, frame->first_state);
  for (int column = frame->first_parent; column < frame->first_state; column++) {
    SketchNode *parent = find_parent(r, node, frame->ws->header.cells[column]);
    if (!parent && !(parent = add_missing_parent(r, frame->ws, column)))
      return false;
    const Source *unread = g_hash_table_lookup(r->unread, parent);
    if (unread)
      open_frame(r, parent, unread);
    if (parent->n_states == 0)
      return false;
    node->parents[node->n_parents++] = parent;
  }
  return true;
}

static int state_of(const SketchNode *node, const char *cell) {
  for (int s = 0; s < node->n_states; s++)
    if (text_equal(node->states[s].name, cell))
      return s;
  for (int s = 0; s < node->n_states; s++)
    if (cells_match(node->states[s].name, cell))
      return s;
  return -1;
}

// Where a row belongs in the sketch's table, or SIZE_MAX after an error.
static size_t place_of(const Frame *frame, const WorksheetRow *row) {
  size_t place = 0;
  for (int k = 0; k < frame->node->n_parents; k++) {
    const SketchNode *parent = frame->node->parents[k];
    int column = frame->first_parent + k, state = state_of(parent, row->cells[column]);
    if (state < 0) {
      worksheet_error(frame->ws, row, column, "that is no state of '%s' in %s", parent->name,
                      parent->where.file);
      return SIZE_MAX;
    }
    place = place * (size_t)parent->n_states + (size_t)state;
  }
  return place;
}

// The compiler would find these faults too, but could not name the row.
static void read_row(const Frame *frame, const WorksheetRow *row, double *out) {
  int count = frame->node->n_states;
  for (int s = 0; s < count; s++) {
    int column = frame->first_state + s;
    out[s] = worksheet_number(frame->ws, row, column);
    if (out[s] >= 0 && (out[s] <= 1 || is_near_one(out[s])))
      continue;
    // A cell that is no number has been reported.
    if (!worksheet_text(row, column) || !isnan(out[s]))
      worksheet_error(frame->ws, row, column, "a probability is due");
    return;
  }
  if (!is_distribution(out, count))
    sketch_error(frame->ws->sketch, row->where, CODE_DAMAGED, "the probabilities sum to %s, not 1",
                 number_text(row_sum(out, count), 6).text);
}

static void report_missing_row(Sketch *sketch, const SketchNode *node, size_t place) {
  g_autoptr(GString) states = g_string_new(NULL);
  for (int k = node->n_parents - 1; k >= 0; k--) {
    const SketchNode *parent = node->parents[k];
    g_string_prepend(states, arena_printf(&sketch->arena, "%s%s: %s", k ? ", " : "", parent->name,
                                          parent->states[place % (size_t)parent->n_states].name));
    place /= (size_t)parent->n_states;
  }
  sketch_error(sketch, node->where, CODE_DAMAGED, "the frame has no row for (%s)", states->str);
}

static void read_table(Sketch *sketch, const Frame *frame) {
  SketchNode *node = frame->node;
  size_t cells = sketch_cells(sketch, node), states = (size_t)node->n_states;
  if (cells == 0)
    return;
  size_t errors = sketch->diagnostics->errors, n_rows = cells / states;
  g_autofree guint *row_at = g_new0(guint, n_rows); // the sheet's, from 1
  for (guint i = 0; i < frame->ws->rows->len; i++) {
    const WorksheetRow *row = worksheet_row(frame->ws, i);
    size_t place = place_of(frame, row);
    if (place != SIZE_MAX && row_at[place])
      sketch_error(sketch, row->where, CODE_DAMAGED,
                   "line %zu is for the same states of the parents",
                   worksheet_row(frame->ws, row_at[place] - 1)->where.line);
    else if (place != SIZE_MAX)
      row_at[place] = i + 1;
  }
  for (size_t place = 0; place < n_rows && sketch->diagnostics->errors == errors; place++)
    if (!row_at[place])
      report_missing_row(sketch, node, place);
  if (sketch->diagnostics->errors > errors)
    return;
  double *table = ARENA_NEW(&sketch->arena, double, cells);
  for (size_t place = 0; place < n_rows; place++)
    read_row(frame, worksheet_row(frame->ws, row_at[place] - 1), table + place * states);
  node->table = table;
}

// Frames have no order of their own: top-level skills go first, and of those the roots.
static int section_of(const SketchNode *node) {
  if (node->task)
    return 3;
  if (node->kind == NODE_ITEM)
    return 2;
  return node->n_parents > 0 ? 1 : 0;
}

static int compare_sections(gconstpointer a, gconstpointer b) {
  return section_of(*(SketchNode *const *)a) - section_of(*(SketchNode *const *)b);
}

// One frame is held at a time, so that of a parent may be read twice.
void read_frames(Sketch *sketch) {
  g_auto(Arena) scratch = {0};
  FrameReader r = {sketch, arena_by_name(&sketch->arena), arena_by_pointer(&sketch->arena),
                   &scratch};
  const ImportRequest *request = sketch->request;
  for (int i = 0; i < request->n_files; i++)
    add_file(&r, request->files[i]);
  for (int i = 0; i < request->n_files; i++) {
    Frame frame = open_frame(&r, sketch_node(sketch, (guint)i), request->files[i]);
    if (frame.ws && read_parents(&r, &frame))
      read_table(sketch, &frame);
    arena_reset(&scratch);
  }
  if (!sketch_failed(sketch)) {
    sketch_guess_kinds(sketch);
    g_ptr_array_sort(sketch->nodes, compare_sections);
  }
}
