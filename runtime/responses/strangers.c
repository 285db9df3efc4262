#include "runtime/responses/strangers.h"

#include "base/lists.h"
#include "base/suggest.h"
#include "base/text.h"

#include <stdlib.h>

// These keep the work in proportion to the columns, however many items lack one.
enum {
  NEIGHBOURS = 16,        // the names on each side in the alphabet that a stranger's is compared to
  MOST_VOCABULARIES = 16, // that its cells are tried in
  PLENTY_OF_MISFITS = 20,
};

enum { FITS_PER_MISFIT = 4 }; // responses may have a few codes that nobody has declared

// Columns that hold small whole numbers at times, but say by their names what they are.
static const char ID_NAMES[] =
    "^(|id.?(num|no)?|.*[^a-z]id|(?-i:.*I[Dd])|(student|person|pupil|learner|subj|subject|"
    "respondent|candidate|examinee|participant|user|case|row|p)(.?id)?)$";
static const char TIME_NAMES[] = "[^a-z](t|tt|rt|time|secs?|ms|latency|duration)$|^(rt|time)[_. -]";
static const char WEIGHT_NAMES[] =
    "^(n|w|num.?cases)$|(^|[^a-z])(counts?|cases|freq|frequency|wg?t)$|weights?$|[a-z]wg?t$";

typedef struct {
  int column;
  const Node *meant;            // an item without a column whose name is near; or NULL
  const Vocabulary *vocabulary; // its
  bool is_time, is_known;       // by its name; ids and weights are known too
  Tally seen;         // its filled cells, as read_kind has them for the items without a column
  size_t odd_numbers; // cells that are numbers, but no responses to `meant`
  int rows;
  bool counts_rows; // it holds 1, 2, 3, ...
} Stranger;

typedef struct {
  Columns *columns;
  GPtrArray *wanting; // of Node
  Suspects suspects;
  Stranger *strangers;
  Memo *memo;
} Survey;

static GRegex *names_regex(const char *pattern) {
  return g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
}

static int compare_columns(const void *a, const void *b) {
  return g_ascii_strcasecmp((*(const Node *const *)a)->column, (*(const Node *const *)b)->column);
}

// Returns a node that beats the suggestion so far, or NULL.
static const Node *consider_neighbours(Suggestion *suggestion, const GPtrArray *sorted,
                                       const char *name) {
  const Node *key = &(Node){.column = name};
  size_t place = sorted_place(&key, sorted->pdata, sorted->len, sizeof(Node *), compare_columns);
  const Node *best = NULL;
  for (size_t i = place - MIN(place, NEIGHBOURS); i < MIN(place + NEIGHBOURS, sorted->len); i++) {
    const Node *node = sorted->pdata[i];
    suggest_consider(suggestion, node->column);
    best = suggestion->best == node->column ? node : best;
  }
  return best;
}

// A name that is nearer still to an item that has its column says something about that item.
static void study_names(const Survey *s) {
  g_autoptr(GPtrArray) wanting = g_ptr_array_copy(s->wanting, NULL, NULL);
  g_autoptr(GPtrArray) present = g_ptr_array_new();
  for (int i = 0; i < s->columns->n_evidence; i++)
    g_ptr_array_add(present, (Node *)s->columns->evidence[i].node);
  g_ptr_array_sort(wanting, compare_columns);
  g_ptr_array_sort(present, compare_columns);
  g_autoptr(GRegex) ids = names_regex(ID_NAMES), times = names_regex(TIME_NAMES);
  g_autoptr(GRegex) weights = names_regex(WEIGHT_NAMES);
  for (int i = 0; i < s->columns->n_strangers; i++) {
    int column = s->columns->strangers[i];
    const char *name = s->columns->sheet->header.cells[column];
    Suggestion suggestion = suggest_for(name);
    const Node *meant = consider_neighbours(&suggestion, wanting, name);
    if (meant && consider_neighbours(&suggestion, present, name))
      meant = NULL;
    bool is_time = g_regex_match(times, name, 0, NULL);
    bool is_known =
        is_time || g_regex_match(ids, name, 0, NULL) || g_regex_match(weights, name, 0, NULL);
    s->strangers[i] =
        (Stranger){column,  meant,    meant ? coding_vocabulary(s->columns->coding, meant) : NULL,
                   is_time, is_known, .counts_rows = true};
  }
}

// Any number is a measurement, so that being one shows nothing.
static void gather_vocabularies(Survey *s) {
  GPtrArray *gathered = s->suspects.vocabularies = arena_list(&s->columns->arena);
  for (guint i = 0; i < s->wanting->len && gathered->len < MOST_VOCABULARIES; i++) {
    const Node *node = s->wanting->pdata[i];
    const Vocabulary *vocabulary =
        node->bounds ? NULL : coding_vocabulary(s->columns->coding, node);
    if (vocabulary && !g_ptr_array_find(gathered, vocabulary, NULL))
      g_ptr_array_add(gathered, (Vocabulary *)vocabulary);
  }
}

// READ_STATE for any response, READ_MISSING or READ_FAULT.
static ReadingKind read_kind(const Coding *coding, const Vocabulary *vocabulary,
                             const SheetRow *row, int column, Memo *memo) {
  const char *cell = row->cells[column];
  ReadingKind kind = coding_read(coding, vocabulary, cell, row->lengths[column], memo).kind;
  double weights[MAX_STATES];
  if (kind == READ_LIKELIHOOD &&
      coding_read_likelihood(coding, vocabulary, cell, weights, &memo->scratch))
    return READ_FAULT;
  return kind == READ_MISSING || kind == READ_FAULT ? kind : READ_STATE;
}

// Even for items that would refuse them, 0 and 1 look like responses.
static ReadingKind read_as_any(const Suspects *suspects, const Coding *coding, const SheetRow *row,
                               int column, Memo *memo) {
  if (suspects->vocabularies->len > 0 && row->lengths[column] == 1 &&
      strchr("01", row->cells[column][0]))
    return READ_STATE;
  ReadingKind kind = READ_FAULT;
  for (guint i = 0; kind == READ_FAULT && i < suspects->vocabularies->len; i++)
    kind = read_kind(coding, suspects->vocabularies->pdata[i], row, column, memo);
  return kind;
}

static bool is_worth_study(const Tally *seen) {
  return seen->cells[READ_FAULT] < seen->cells[READ_STATE] + PLENTY_OF_MISFITS;
}

static size_t cells_not_missing(const Tally *seen) {
  return seen->cells[READ_STATE] + seen->cells[READ_FAULT];
}

static void study_cell(const Survey *s, Stranger *stranger, const SheetRow *row) {
  int column = stranger->column;
  double number = 0;
  bool is_number = sheet_number(s->columns->sheet, row->cells[column], &number) != SHEET_NOT_NUMBER;
  stranger->counts_rows &= number == ++stranger->rows;
  ReadingKind kind = READ_FAULT;
  if (stranger->meant) {
    kind = read_kind(s->columns->coding, stranger->vocabulary, row, column, s->memo);
    if (kind == READ_FAULT && is_number)
      stranger->odd_numbers++;
  }
  if (kind == READ_FAULT)
    kind = read_as_any(&s->suspects, s->columns->coding, row, column, s->memo);
  stranger->seen.cells[kind]++;
}

static void study_cells(const Survey *s) {
  g_auto(Arena) arena = {0};
  SheetChunk *chunk = sheet_peek(&arena, s->columns->sheet, SHEET_SAMPLE_ROWS);
  for (SheetRow row; sheet_chunk_next(chunk, &row);)
    for (Stranger *one = s->strangers; one < s->strangers + s->columns->n_strangers; one++)
      if (row.lengths[one->column] && is_worth_study(&one->seen))
        study_cell(s, one, &row);
}

static bool is_near_miss(const Stranger *stranger) {
  if (!stranger->meant || (stranger->is_time && !stranger->meant->bounds))
    return false;
  return 2 * stranger->odd_numbers <= cells_not_missing(&stranger->seen);
}

static bool looks_like_responses(const Tally *seen) {
  size_t fits = seen->cells[READ_STATE];
  return fits > 0 && fits >= FITS_PER_MISFIT * seen->cells[READ_FAULT];
}

static bool holds_responses(const Stranger *stranger) {
  bool numbers_people = stranger->counts_rows && stranger->rows > 1;
  return !stranger->is_known && !numbers_people && looks_like_responses(&stranger->seen);
}

static const char *list_wanting(const Columns *columns, Arena *arena) {
  g_autoptr(GPtrArray) wanting = columns_find_wanting(columns);
  g_autofree const char **names = g_new(const char *, wanting->len);
  for (guint i = 0; i < wanting->len; i++)
    names[i] = ((const Node *)wanting->pdata[i])->column;
  return text_list(arena, names, (int)wanting->len, "and");
}

static void report_near_miss(const Survey *s, const Stranger *stranger) {
  const char *name = s->columns->sheet->header.cells[stranger->column];
  diag_hint(s->columns->diagnostics,
            COLUMN_ERROR(s->columns,
                         "column %d, '%s', is nearly the name of an item without a column, '%s'",
                         stranger->column + 1, name, stranger->meant->column),
            "rename the column, or give the item column = \"%s\"; if it is something else, add %s",
            name, option_text(s->columns->coding, "carry", name));
}

static void report_unread(const Columns *columns, const GPtrArray *names) {
  if (names->len == 0)
    return;
  Arena *arena = &columns->diagnostics->arena;
  const char *first = names->pdata[0];
  bool one = names->len == 1;
  diag_hint(
      columns->diagnostics,
      COLUMN_ERROR(columns, "%u column%s what look like responses, but %s no item: %s", names->len,
                   one ? " holds" : "s hold", one ? "names" : "name",
                   text_list(arena, (const char *const *)names->pdata, (int)names->len, "and")),
      "there is no column for %s; rename the columns, or give each item its column, as in "
      "column = \"%s\"; for a column that is something else, add %s",
      list_wanting(columns, arena), first, option_text(columns->coding, "carry", first));
}

// Those that are empty so far become suspects.
static void judge_strangers(Survey *s) {
  g_autoptr(GPtrArray) unread = g_ptr_array_new();
  const Stranger *end = s->strangers + s->columns->n_strangers;
  for (const Stranger *one = s->strangers; one < end; one++)
    if (holds_responses(one) && !is_near_miss(one))
      g_ptr_array_add(unread, (char *)s->columns->sheet->header.cells[one->column]);
    else if (!one->is_known && cells_not_missing(&one->seen) == 0)
      s->suspects.columns[s->suspects.count++] = one->column;
  report_unread(s->columns, unread);
  for (const Stranger *one = s->strangers; one < end && !diag_is_flooded(s->columns->diagnostics);
       one++)
    if (is_near_miss(one))
      report_near_miss(s, one);
}

static void report_no_evidence(const Survey *s) {
  const SheetRow *header = &s->columns->sheet->header;
  diag_hint(
      s->columns->diagnostics,
      COLUMN_ERROR(s->columns, "no column is an item of the model; the header has %s",
                   column_labels(&s->columns->diagnostics->arena, header->cells, header->count)),
      "%s%s; a skill's column counts only with %s; for people who have answered nothing, "
      "name their id with %s",
      s->wanting->len ? "the first row must name the items, such as " : "the model has no items",
      list_wanting(s->columns, &s->columns->diagnostics->arena),
      option_text(s->columns->coding, "observe", NULL),
      option_text(s->columns->coding, "carry", NULL));
}

Suspects strangers_check(Columns *columns) {
  g_autoptr(GPtrArray) wanting = columns_find_wanting(columns);
  Survey s = {columns, .wanting = wanting};
  if (columns->n_evidence == columns->n_groups && !columns->options->carry)
    report_no_evidence(&s);
  if (columns->diagnostics->errors || wanting->len == 0 || columns->n_strangers == 0)
    return s.suspects;
  s.strangers = ARENA_NEW(&columns->arena, Stranger, columns->n_strangers);
  s.suspects.columns = ARENA_NEW(&columns->arena, int, columns->n_strangers);
  s.memo = memo_new(&columns->arena);
  study_names(&s);
  gather_vocabularies(&s);
  study_cells(&s);
  judge_strangers(&s);
  return s.suspects;
}

void suspects_study(const Suspects *suspects, const Coding *coding, const SheetRow *row, Memo *memo,
                    Tally *tallies) {
  Tally *seen = tallies + coding->sets->len;
  for (int i = 0; i < suspects->count; i++)
    if (row->lengths[suspects->columns[i]] && is_worth_study(&seen[i]))
      seen[i].cells[read_as_any(suspects, coding, row, suspects->columns[i], memo)]++;
}

void suspects_check(const Suspects *suspects, const Tally *tallies, const Columns *columns) {
  g_autoptr(GPtrArray) unread = g_ptr_array_new();
  for (int i = 0; i < suspects->count; i++)
    if (looks_like_responses(&tallies[columns->coding->sets->len + (guint)i]))
      g_ptr_array_add(unread, (char *)columns->sheet->header.cells[suspects->columns[i]]);
  report_unread(columns, unread);
}

void strangers_note_unused(const Columns *columns) {
  const Sheet *sheet = columns->sheet;
  Diagnostics *diagnostics = columns->diagnostics;
  Arena *arena = &diagnostics->arena;
  g_autoptr(GRegex) weights = names_regex(WEIGHT_NAMES);
  const char **names = ARENA_NEW(arena, const char *, columns->n_carried);
  const char *weight = NULL, *skill = NULL;
  int count = 0;
  for (int i = 0; i < columns->n_carried; i++) {
    int column = columns->carried[i];
    const char *name = sheet->header.cells[column];
    if (column == columns->long_columns[LONG_PERSON] || option_carries(columns->options, name))
      continue;
    if (columns_find_evidence(columns, &sheet->header, column))
      continue;
    names[count++] = column_label(arena, sheet->header.cells, column);
    const Node *node = node_index_find(&columns->nodes, name);
    if (node && !skill)
      skill = node->name;
    if (!node && !weight && columns->weight == NO_COLUMN && g_regex_match(weights, name, 0, NULL))
      weight = name;
  }
  if (count == 0)
    return;
  Diagnostic *note = diag_add_at(diagnostics, SEVERITY_NOTE, sheet->name, 0, CODE_COLUMN,
                                 "%d column%s not used: %s", count, count == 1 ? " is" : "s are",
                                 text_list(arena, names, count, "and"));
  g_autoptr(GString) hint = g_string_new(NULL);
  if (weight)
    g_string_printf(hint, "each row counts once; if '%s' holds weights, add %s", weight,
                    option_text(columns->coding, "weight", weight));
  if (skill)
    g_string_append_printf(hint, "%sa skill's column counts only with %s", weight ? "; " : "",
                           option_text(columns->coding, "observe", skill));
  if (hint->len)
    diag_hint(diagnostics, note, "%s", hint->str);
}
