#include "runtime/responses/coding.h"

#include "base/text.h"
#include "runtime/export/netica.h"
#include "runtime/model/cells.h"

#include <math.h>

// In lower case. Unlike the codes that a user adds, they give way to a state of that name.
static const char *const usual_missing[] = {"",     "na", "n/a", "#n/a", "nan",
                                            "-nan", "*",  "?",   ".",    NULL};

static const Reading FAULT = {READ_FAULT, 0}, MISSING = {READ_MISSING, 0};

typedef struct {
  double number;
  int state;
} NumberSpelling;

// A cell, ready to be looked up.
typedef struct {
  const char *folded; // or NULL, where only its number can match
  double number;      // or NAN
} CellKey;

static Spellings spellings_new(Arena *arena) {
  return (Spellings){arena_by_name(arena), ARENA_ARRAY(arena, NumberSpelling)};
}

// A text keeps the first meaning that it is given. Cells have no outer spaces, so neither has it.
static void spell(Coding *coding, Spellings spellings, const char *text, int state) {
  char *folded = g_strstrip((char *)text_fold(coding->arena, text));
  if (!g_hash_table_contains(spellings.texts, folded))
    g_hash_table_insert(spellings.texts, folded, GINT_TO_POINTER(state + 1));
  NumberSpelling spelling = {cell_number(folded), state};
  if (!isnan(spelling.number))
    g_array_append_val(spellings.numbers, spelling);
}

// The state, or -1.
static int look_up(Spellings spellings, CellKey key) {
  int state = key.folded ? GPOINTER_TO_INT(g_hash_table_lookup(spellings.texts, key.folded)) : 0;
  if (state > 0)
    return state - 1;
  const NumberSpelling *numbers = ARRAY_ITEMS(spellings.numbers, NumberSpelling);
  for (guint i = 0; i < spellings.numbers->len; i++)
    if (numbers[i].number == key.number)
      return numbers[i].state;
  return -1;
}

void coding_init(Coding *coding, Arena *arena, const Model *model, const Sheet *sheet,
                 const ResponseOptions *options, Diagnostics *diagnostics) {
  *coding = (Coding){sheet, options, diagnostics, .arena = arena};
  coding->sets = arena_list(arena);
  coding->vocabularies = arena_by_name(arena);
  coding->set_numbers = arena_by_name(arena);
  coding->missing = spellings_new(arena);
  coding->by_node = ARENA_NEW(arena, const Vocabulary *, model->n_nodes);
  g_ptr_array_add(coding->sets, NULL);
  for (const char *const *code = options->missing; code && *code; code++)
    spell(coding, coding->missing, *code, 0);
}

const char *option_text(const Coding *coding, const char *option, const char *value) {
  Arena *arena = &coding->diagnostics->arena;
  if (coding->options->spell)
    return coding->options->spell(arena, option, value);
  return value ? arena_printf(arena, "%s = %s", option, value) : option;
}

// A name that is a number gives way to codes and options. Netica would take it for an index.
static void spell_names(Coding *coding, const Vocabulary *vocabulary) {
  const Node *node = vocabulary->node;
  bool netica = coding->options->netica;
  bool takes_numbers = !netica && !node->codes.count && !node->options.count;
  for (int s = 0; s < node->n_states; s++)
    if (takes_numbers || isnan(cell_number(node->states[s])))
      spell(coding, vocabulary->states, node->states[s], s);
  if (!netica)
    return;
  const char *const *exported =
      names_fit(coding->arena, &netica_state_names, 's', node->states, node->n_states);
  for (int s = 0; s < node->n_states; s++)
    spell(coding, vocabulary->states, exported[s], s);
}

// TRUE and FALSE are 1 and 0 to a node whose two states are those numbers. To any other they could
// mean anything.
static void spell_truths(Coding *coding, const Vocabulary *vocabulary) {
  const Node *node = vocabulary->node;
  Spellings states = vocabulary->states;
  if (node->n_states != 2 || node->bounds || node->options.count ||
      g_hash_table_contains(states.texts, "true") || g_hash_table_contains(states.texts, "false"))
    return;
  int one = node_takes_scores(node) ? 0 : look_up(states, (CellKey){NULL, 1});
  int zero = node_takes_scores(node) ? 1 : look_up(states, (CellKey){NULL, 0});
  if (one >= 0 && zero >= 0) {
    spell(coding, states, "true", one);
    spell(coding, states, "false", zero);
  }
}

static void extend_key(GString *key, CellTexts list) {
  g_string_append_printf(key, "%d\n", list.count);
  for (int i = 0; i < list.count; i++)
    g_string_append_c(g_string_append(key, list.texts[i]), '\n');
}

static size_t find_set(Coding *coding, const Node *node) {
  g_autoptr(GString) key = g_string_new(NULL);
  extend_key(key, (CellTexts){node->n_states, node->states});
  size_t set = GPOINTER_TO_SIZE(g_hash_table_lookup(coding->set_numbers, key->str));
  if (!set) {
    set = coding->sets->len;
    g_hash_table_insert(coding->set_numbers, arena_strdup(coding->arena, key->str),
                        GSIZE_TO_POINTER(set));
    g_ptr_array_add(coding->sets, (Node *)node);
  }
  return set;
}

static Vocabulary *vocabulary_new(Coding *coding, const Node *node) {
  Vocabulary *vocabulary = ARENA_NEW(coding->arena, Vocabulary, 1);
  *vocabulary = (Vocabulary){node, spellings_new(coding->arena), spellings_new(coding->arena),
                             .takes_scores = node_takes_scores(node) && !coding->options->netica};
  for (int s = 0; s < node->codes.count; s++)
    spell(coding, vocabulary->states, node->codes.texts[s], s);
  for (int i = 0; i < node->key.count; i++)
    spell(coding, vocabulary->states, node->key.texts[i], 0);
  for (int i = 0; i < node->options.count; i++)
    spell(coding, vocabulary->states, node->options.texts[i], 1);
  spell_names(coding, vocabulary);
  spell_truths(coding, vocabulary);
  for (int i = 0; i < node->missing.count; i++)
    spell(coding, vocabulary->missing, node->missing.texts[i], 0);
  vocabulary->takes_blank = g_hash_table_contains(vocabulary->states.texts, "");
  vocabulary->set = vocabulary->takes_scores ? find_set(coding, node) : 0;
  return vocabulary;
}

const Vocabulary *coding_vocabulary(Coding *coding, const Node *node) {
  if (coding->by_node[node->index])
    return coding->by_node[node->index];
  g_autoptr(GString) key = g_string_new(node->bounds ? node->name : "");
  g_string_append_c(key, node->unranked ? '?' : '>');
  const CellTexts lists[] = {
      {node->n_states, node->states}, node->codes, node->options, node->key, node->missing};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    extend_key(key, lists[i]);
  Vocabulary *vocabulary = g_hash_table_lookup(coding->vocabularies, key->str);
  if (!vocabulary) {
    vocabulary = vocabulary_new(coding, node);
    g_hash_table_insert(coding->vocabularies, arena_strdup(coding->arena, key->str), vocabulary);
  }
  return coding->by_node[node->index] = vocabulary;
}

static Reading state_reading(int state) {
  return state < 0 ? FAULT : (Reading){READ_STATE, (uint16_t)state};
}

static Reading read_score(const Coding *coding, const Node *node, double score) {
  double above_lowest = score - coding->options->lowest;
  if (above_lowest < 0 || above_lowest >= node->n_states || above_lowest != floor(above_lowest))
    return FAULT;
  return (Reading){above_lowest == 0 ? READ_ZERO_SCORE : READ_SCORE,
                   (uint16_t)(node->n_states - 1 - (int)above_lowest)};
}

// Netica counts states from 0, in the order in which they are listed.
static int netica_state(const Node *node, const char *cell) {
  guint64 index;
  return cell[0] == '#' && g_ascii_string_to_unsigned(cell + 1, 10, 0, (guint64)node->n_states - 1,
                                                      &index, NULL)
             ? (int)index
             : -1;
}

// The state that a text names, as opposed to one that it measures or scores; or -1.
static int named_state(const Coding *coding, const Vocabulary *vocabulary, CellKey key) {
  int state = look_up(vocabulary->states, key);
  if (state >= 0 || !key.folded)
    return state;
  if (key.folded[0] == '\'') // as text_append_inert_csv writes a name such as "+/-"
    return key.folded[1] ? look_up(vocabulary->states, (CellKey){key.folded + 1, NAN}) : -1;
  return coding->options->netica ? netica_state(vocabulary->node, key.folded) : -1;
}

static Reading read_response(const Coding *coding, const Vocabulary *vocabulary, CellKey key) {
  int state = named_state(coding, vocabulary, key);
  if (state >= 0 || isnan(key.number))
    return state_reading(state);
  if (vocabulary->node->bounds)
    return state_reading(node_measured_state(vocabulary->node, key.number));
  if (node_takes_values(vocabulary->node))
    return state_reading(node_nearest_state(vocabulary->node, key.number));
  return vocabulary->takes_scores ? read_score(coding, vocabulary->node, key.number) : FAULT;
}

Reading coding_read_anew(const Coding *coding, const Vocabulary *vocabulary, const char *cell,
                         Arena *scratch) {
  CellKey key = {NULL, NAN};
  if (coding->sheet)
    sheet_number(coding->sheet, cell, &key.number);
  else
    key.number = cell_number(cell);
  // Measurements are many, so they are spared the search among names that cannot be numbers.
  if (!vocabulary->node->bounds || !isfinite(key.number) || strchr(cell, ',')) {
    arena_reset(scratch);
    key.folded = text_fold(scratch, cell);
  }
  Reading reading = read_response(coding, vocabulary, key);
  if (look_up(vocabulary->missing, key) >= 0 || look_up(coding->missing, key) >= 0)
    return reading_has_state(reading) ? (Reading){READ_CLASH, 0} : MISSING;
  if (reading_has_state(reading))
    return reading;
  if (key.folded && g_strv_contains(usual_missing, key.folded))
    return MISSING;
  return cell[0] == '{' ? (Reading){READ_LIKELIHOOD, 0} : FAULT;
}

static int likelihood_state(const Coding *coding, const Vocabulary *vocabulary, const char *name,
                            Arena *scratch) {
  CellKey key = {text_fold(scratch, name), cell_number(name)};
  return *name ? named_state(coding, vocabulary, key) : -1;
}

// Cuts the number off an entry such as "Correct 0.8". NAN where there is none.
static double take_weight(char *entry) {
  char *start = entry + strlen(entry);
  while (start > entry && !g_ascii_isspace(start[-1]))
    start--;
  double weight = start > entry ? cell_number(start) : NAN;
  if (!isnan(weight)) {
    *start = '\0';
    g_strchomp(entry);
  }
  return weight;
}

// The entries as they are written with decimal points: "A 0,8; B 0,2" becomes "A 0.8, B 0.2". A
// comma is decimal between the digits that end an entry.
static char *with_decimal_points(char *entries) {
  g_strdelimit(entries, ";", ',');
  for (char *space = entries; (space = strchr(space, ' ')); space++) {
    char *mark = space + 1 + strspn(space + 1, "+-" G_CSET_DIGITS);
    if (!g_ascii_isdigit(mark[-1]) || *mark != ',' || !g_ascii_isdigit(mark[1]))
      continue;
    const char *end = mark + 1 + strspn(mark + 1, "+-eE" G_CSET_DIGITS);
    end += strspn(end, " ");
    if (!*end || *end == ',')
      *mark = '.';
  }
  return entries;
}

static const char *read_entries(const Coding *coding, const Vocabulary *vocabulary, char *entries,
                                double *weights, Arena *scratch) {
  int n_states = vocabulary->node->n_states;
  bool *named = ARENA_NEW(scratch, bool, n_states), weighted = false, plain = false, any = false;
  memset(weights, 0, (size_t)n_states * sizeof *weights);
  for (char *rest = entries; rest;) {
    char *entry = rest;
    if ((rest = strchr(entry, ',')))
      *rest++ = '\0';
    int state = likelihood_state(coding, vocabulary, g_strstrip(entry), scratch);
    double weight = state >= 0 ? 1 : take_weight(entry);
    plain |= state >= 0;
    weighted |= state < 0;
    if (state < 0 && (state = likelihood_state(coding, vocabulary, entry, scratch)) < 0)
      return arena_printf(scratch, "in this likelihood, '%s' is no state", entry);
    if (named[state])
      return arena_printf(scratch, "this likelihood names %s twice",
                          vocabulary->node->states[state]);
    if (!(weight >= 0 && weight <= 1) || (plain && weighted))
      return "in a likelihood each state has a number from 0 to 1";
    named[state] = true;
    weights[state] = weight;
    any |= weight > 0;
  }
  return any ? NULL : "a likelihood needs a number above 0";
}

// Points are tried first, since {Level 1,2} may name two states.
const char *coding_read_likelihood(const Coding *coding, const Vocabulary *vocabulary,
                                   const char *cell, double *weights, Arena *scratch) {
  size_t length = strlen(cell);
  if (cell[length - 1] != '}')
    return "the brace is never closed; a cell that holds the separator needs quotes round it";
  arena_reset(scratch);
  char *entries = arena_strndup(scratch, cell + 1, length - 2);
  if (!read_entries(coding, vocabulary, entries, weights, scratch))
    return NULL;
  entries = with_decimal_points(arena_strndup(scratch, cell + 1, length - 2));
  return read_entries(coding, vocabulary, entries, weights, scratch);
}

const char *coding_write(const Node *node, int state) {
  if (node->codes.count)
    return node->codes.texts[state];
  const char *text = node->states[state];
  g_auto(Arena) arena = {0};
  for (int i = 0; i < node->options.count; i++)
    if ((cell_find(&arena, node->key, node->options.texts[i]) >= 0) == (state == 0)) {
      text = node->options.texts[i];
      if (*text)
        break;
    }
  return text;
}
