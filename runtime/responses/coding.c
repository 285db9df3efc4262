#include "runtime/responses/coding.h"

#include "runtime/base/number.h"
#include "runtime/base/suggest.h"
#include "runtime/base/text.h"

#include <math.h>

enum { LONGEST_SHOWN_CELL = 60 };

static const char *const missing_codes[] = {"NA", "*", "?", ".", NULL};

static const Reading FAULT = {READ_FAULT, 0}, MISSING = {READ_MISSING, 0};

static void vocabulary_free(void *vocabulary) {
  g_hash_table_unref(((Vocabulary *)vocabulary)->states);
}

void coding_init(Coding *coding, const Sheet *sheet, const ResponseOptions *options) {
  *coding = (Coding){sheet, options,
                     .vocabularies =
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, vocabulary_free)};
}

void coding_free(Coding *coding) {
  if (coding->vocabularies)
    g_hash_table_unref(coding->vocabularies);
  arena_free(&coding->arena);
}

// A number as a model or an option has it, or NAN.
static double plain_number(const char *text) {
  const char *end;
  if (text[strspn(text, "0123456789+-.eE")])
    return NAN;
  double number = number_read(text, &end);
  return end > text && !*end ? number : NAN;
}

static Vocabulary *vocabulary_new(Coding *coding, const Node *node) {
  Vocabulary *vocabulary = ARENA_NEW(&coding->arena, Vocabulary, 1);
  double *numbers = ARENA_NEW(&coding->arena, double, node->n_states);
  *vocabulary = (Vocabulary){node, .states = g_hash_table_new(g_str_hash, g_str_equal)};
  for (int s = 0; s < node->n_states; s++) {
    g_hash_table_insert(vocabulary->states, (char *)text_fold(&coding->arena, node->states[s]),
                        GINT_TO_POINTER(s + 1));
    if (!isnan(numbers[s] = plain_number(node->states[s])))
      vocabulary->numbers = numbers;
  }
  return vocabulary;
}

const Vocabulary *coding_vocabulary(Coding *coding, const Node *node) {
  g_autoptr(GString) key = g_string_new(node->bounds ? node->name : "");
  for (int s = 0; s < node->n_states; s++)
    g_string_append(g_string_append_c(key, '\n'), node->states[s]);
  Vocabulary *vocabulary = g_hash_table_lookup(coding->vocabularies, key->str);
  if (!vocabulary)
    g_hash_table_insert(coding->vocabularies, g_strdup(key->str),
                        vocabulary = vocabulary_new(coding, node));
  return vocabulary;
}

static Reading state_reading(int state) {
  return state < 0 ? FAULT : (Reading){READ_STATE, (uint16_t)state};
}

static int named_state(const Vocabulary *vocabulary, const char *cell, Arena *scratch) {
  arena_reset(scratch);
  return GPOINTER_TO_INT(g_hash_table_lookup(vocabulary->states, text_fold(scratch, cell))) - 1;
}

// `number` is the cell as a number, or NAN.
static bool is_code(const char *const *codes, const char *cell, double number) {
  for (; codes && *codes; codes++)
    if (g_ascii_strcasecmp(*codes, cell) == 0 || plain_number(*codes) == number)
      return true;
  return false;
}

// An inner bound belongs to the interval above it in value.
static int measured_state(const Node *node, double value) {
  const double *bounds = node->bounds;
  bool rising = bounds[0] < bounds[1];
  double least = bounds[rising ? 0 : node->n_states], most = bounds[rising ? node->n_states : 0];
  int state = 0;
  for (int s = 1; s < node->n_states; s++)
    state += rising ? value >= bounds[s] : value < bounds[s];
  return value >= least && value <= most ? state : -1;
}

static Reading read_score(const Coding *coding, const Node *node, double score) {
  double above_lowest = score - coding->options->lowest;
  if (above_lowest < 0 || above_lowest >= node->n_states || above_lowest != floor(above_lowest))
    return FAULT;
  return (Reading){above_lowest == 0 ? READ_ZERO_SCORE : READ_SCORE,
                   (uint16_t)(node->n_states - 1 - (int)above_lowest)};
}

static int numbered_state(const Vocabulary *vocabulary, const char *cell, double number) {
  const Node *node = vocabulary->node;
  int state = text_find(node->states, node->n_states, cell);
  for (int s = 0; state < 0 && s < node->n_states; s++)
    if (vocabulary->numbers[s] == number)
      state = s;
  return state;
}

static Reading read_number(const Coding *coding, const Vocabulary *vocabulary, const char *cell,
                           double number) {
  const ResponseOptions *options = coding->options;
  int state = vocabulary->numbers ? numbered_state(vocabulary, cell, number) : -1;
  if (state >= 0)
    return options->netica ? FAULT : state_reading(state);
  if (is_code(options->missing, cell, number))
    return MISSING;
  if (vocabulary->node->bounds)
    return state_reading(measured_state(vocabulary->node, number));
  return vocabulary->numbers || options->netica ? FAULT
                                                : read_score(coding, vocabulary->node, number);
}

// Netica counts states from 0, in the order in which they are listed.
static int netica_state(const Node *node, const char *cell) {
  guint64 index;
  return cell[0] == '#' && g_ascii_string_to_unsigned(cell + 1, 10, 0, (guint64)node->n_states - 1,
                                                      &index, NULL)
             ? (int)index
             : -1;
}

Reading coding_read_anew(const Coding *coding, const Vocabulary *vocabulary, const char *cell,
                         Arena *scratch) {
  double number;
  bool is_number = sheet_number(coding->sheet, cell, &number) == SHEET_NUMBER;
  // Measurements are many, so they are spared the search among names that cannot be numbers.
  bool is_measurement =
      is_number && vocabulary->node->bounds && isfinite(number) && !strchr(cell, ',');
  int state = is_measurement ? -1 : named_state(vocabulary, cell, scratch);
  if (is_number && (state < 0 || vocabulary->numbers))
    return read_number(coding, vocabulary, cell, number);
  if (state >= 0)
    return state_reading(state);
  if (is_code(missing_codes, cell, NAN) || is_code(coding->options->missing, cell, NAN))
    return MISSING;
  return coding->options->netica ? state_reading(netica_state(vocabulary->node, cell)) : FAULT;
}

static const char *list_allowed(const Coding *coding, const Vocabulary *vocabulary, Arena *arena) {
  const Node *node = vocabulary->node;
  const char *states = text_list(arena, node->states, node->n_states, "or");
  int last = node->n_states - 1;
  long lowest = coding->options->lowest;
  if (node->bounds)
    return arena_printf(arena, "%s, or a measurement from %s to %s", states,
                        number_text(node->bounds[0], NUMBER_EXACT).text,
                        number_text(node->bounds[last + 1], NUMBER_EXACT).text);
  if (coding->options->netica)
    return arena_printf(arena, "%s, or an index from #0 to #%d", states, last);
  if (vocabulary->numbers)
    return states;
  return arena_printf(arena, "%s, or a score from %ld to %ld", states, lowest, lowest + last);
}

static const char *advise(const Coding *coding, const Vocabulary *vocabulary, const char *cell,
                          Arena *arena) {
  const Node *node = vocabulary->node;
  double number;
  SheetNumber kind = sheet_number(coding->sheet, cell, &number);
  bool is_code_number = kind == SHEET_NUMBER && !node->bounds;
  long lowest = coding->options->lowest;
  if (kind == SHEET_AMBIGUOUS)
    return SHEET_AMBIGUOUS_HINT;
  if (is_code_number && coding->options->netica)
    return "in a .cas file a number is Netica's state index, which counts from the highest state, "
           "and not a score; write the state's name, or #INDEX if the index is meant";
  if (is_code_number && !vocabulary->numbers &&
      (number == (double)(lowest + node->n_states) || number == (double)(lowest - 1)))
    return arena_printf(arena,
                        "if the lowest state's score is %ld, add --lowest %ld; if this value means "
                        "not observed, add --missing %s",
                        number < (double)lowest ? lowest - 1 : lowest + 1,
                        number < (double)lowest ? lowest - 1 : lowest + 1, cell);
  if (is_code_number && !vocabulary->numbers)
    return "if it means not observed, name it with --missing; --lowest gives the lowest score";
  const char *meant =
      kind == SHEET_NUMBER ? NULL : suggest_among(cell, node->states, node->n_states);
  return meant ? arena_printf(arena, "did you mean '%s'?", meant)
               : "empty, NA, *, ? and . mean not observed, and so does a code named with --missing";
}

void coding_report(const Coding *coding, const Vocabulary *vocabulary, const char *cell,
                   size_t line, int column, Diagnostics *diagnostics) {
  Arena *arena = &diagnostics->arena;
  g_autofree char *shown =
      g_utf8_substring(cell, 0, MIN(g_utf8_strlen(cell, -1), LONGEST_SHOWN_CELL));
  Diagnostic *d = diag_add_at(
      diagnostics, SEVERITY_ERROR, coding->sheet->name, line, "response",
      "column %d, '%s', has '%s%s', but takes %s", column + 1, coding->sheet->header.cells[column],
      shown, strlen(shown) < strlen(cell) ? "..." : "", list_allowed(coding, vocabulary, arena));
  diag_hint(diagnostics, d, "%s", advise(coding, vocabulary, cell, arena));
}
