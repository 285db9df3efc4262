#include "runtime/responses/faults.h"

#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "runtime/model/cells.h"

enum { LONGEST_SHOWN_CELL = 60 };

// So many scores without one 0 are more likely coded from 1 than all above the lowest state.
enum { DOUBTFUL_SCORES = 50 };

static const char *shown_cell(Arena *arena, const char *cell) {
  if (g_utf8_strlen(cell, -1) <= LONGEST_SHOWN_CELL)
    return cell;
  int bytes = (int)(g_utf8_offset_to_pointer(cell, LONGEST_SHOWN_CELL) - cell);
  return arena_printf(arena, "%.*s...", bytes, cell);
}

static const char *node_phrase(Arena *arena, const Node *node) {
  return arena_printf(arena, "%s '%s'", node_kind_name(node->kind), node->name);
}

// The field that numbers the node's states from `first`, in steps of `step`.
static const char *codes_field(Arena *arena, const Node *node, long first, long step) {
  GString *text = g_string_new("codes = [");
  for (int s = 0; s < node->n_states; s++)
    g_string_append_printf(text, "%s%ld", s ? ", " : "", first + s * step);
  return arena_take(arena, g_string_append_c(text, ']'));
}

static const char *codes_from(Arena *arena, const Node *node, long lowest) {
  return codes_field(arena, node, lowest + node->n_states - 1, -1);
}

static const char *list_texts(Arena *arena, CellTexts list) {
  const char **shown = ARENA_NEW(arena, const char *, list.count);
  for (int i = 0; i < list.count; i++)
    shown[i] = *list.texts[i] ? list.texts[i] : "a blank";
  return text_list(arena, shown, list.count, "or");
}

const char *fault_list_allowed(const Coding *coding, const Vocabulary *vocabulary, Arena *arena) {
  const Node *node = vocabulary->node;
  const char *states = text_list(arena, node->states, node->n_states, "or");
  int last = node->n_states - 1;
  long lowest = coding->options->lowest;
  if (node->options.count)
    return arena_printf(arena, "the options %s", list_texts(arena, node->options));
  if (node->codes.count)
    return arena_printf(arena, "the codes %s", list_texts(arena, node->codes));
  if (node->bounds)
    return arena_printf(arena, "%s, or a measurement from %s to %s", states,
                        number_text(node->bounds[0], NUMBER_EXACT).text,
                        number_text(node->bounds[last + 1], NUMBER_EXACT).text);
  if (node_takes_values(node))
    return arena_printf(arena, "a value from -%s to %s", number_text(node->span, NUMBER_EXACT).text,
                        number_text(node->span, NUMBER_EXACT).text);
  if (coding->options->netica)
    return arena_printf(arena, "%s, or an index from #0 to #%d", states, last);
  if (!vocabulary->takes_scores)
    return states;
  return arena_printf(arena, "%s, or a score from %ld to %ld", states, lowest, lowest + last);
}

static const char *advise_missing(const Coding *coding, const Fault *fault, Arena *arena) {
  const char *cell = shown_cell(arena, fault->cell);
  return arena_printf(arena, "if it means not observed, add %s, or list it in the field 'missing'",
                      option_text(coding, "missing", cell));
}

static const char *advise_on_number(const Coding *coding, const Fault *fault, double number,
                                    Arena *arena) {
  const Node *node = fault->node;
  long lowest = coding->options->lowest;
  const char *missing = advise_missing(coding, fault, arena);
  if (node->bounds || node->span > 0 || node->codes.count || node->options.count)
    return missing;
  if (coding->options->netica)
    return "in a .cas file a number is Netica's state index, which counts from the first state "
           "listed, and not a score; write the state's name, or #INDEX if the index is meant, or "
           "give the node codes";
  if (node->kind == NODE_GROUP)
    return arena_printf(arena,
                        "a group's states have no order, so a number is no score; give %s "
                        "the numbers that stand for them, as in %s; %s",
                        node_phrase(arena, node), codes_field(arena, node, 1, 1), missing);
  if (node->unranked && fault->vocabulary->states.numbers->len == 0)
    return arena_printf(arena,
                        "the states of %s are not known to run highest first, so a number is no "
                        "score; give it %s if %s is %ld, or %s if %s is",
                        node_phrase(arena, node), codes_field(arena, node, lowest, 1),
                        node->states[0], lowest, codes_from(arena, node, lowest),
                        node->states[node->n_states - 1]);
  bool below = number == (double)(lowest - 1), above = number == (double)(lowest + node->n_states);
  if (!fault->vocabulary->takes_scores || !(below || above))
    return missing;
  long meant = below ? lowest - 1 : lowest + 1;
  return arena_printf(arena, "if the lowest state's score is %ld, add %s, or give %s alone %s; %s",
                      meant, option_text(coding, "lowest", arena_printf(arena, "%ld", meant)),
                      node_phrase(arena, node), codes_from(arena, node, meant), missing);
}

static const char *advise(const Coding *coding, const Fault *fault, Arena *arena) {
  const Node *node = fault->node;
  const char *cell = fault->cell;
  double number;
  SheetNumber kind = sheet_number(coding->sheet, cell, &number);
  if (kind == SHEET_AMBIGUOUS)
    return SHEET_AMBIGUOUS_HINT;
  if (kind == SHEET_NUMBER)
    return advise_on_number(coding, fault, number, arena);
  if (!g_ascii_strcasecmp(cell, "true") || !g_ascii_strcasecmp(cell, "false"))
    return arena_printf(arena,
                        "TRUE and FALSE are read only where two states are 1 and 0; codes or "
                        "options can say what they mean to %s",
                        node_phrase(arena, node));
  const char *meant = suggest_among(cell, node->states, node->n_states);
  if (meant)
    return arena_printf(arena, "did you mean '%s'?", meant);
  const char *missing = advise_missing(coding, fault, arena);
  bool may_be_number = strpbrk(cell, G_CSET_DIGITS) || !g_str_is_ascii(cell);
  if (!may_be_number || !(node->bounds || fault->vocabulary->takes_scores))
    return missing;
  return arena_printf(
      arena, "a number has plain digits, and no unit or marks between thousands; %s", missing);
}

static Diagnostic *refuse(const Coding *coding, const Fault *fault, const char *reason) {
  return diag_add_at(coding->diagnostics, SEVERITY_ERROR, coding->sheet->name, fault->line,
                     CODE_RESPONSE, "column %d, '%s', has '%s', %s", fault->column + 1,
                     coding->sheet->header.cells[fault->column],
                     shown_cell(&coding->diagnostics->arena, fault->cell), reason);
}

static void report_weight(const Coding *coding, const Fault *fault) {
  double weight;
  Diagnostic *d = refuse(coding, fault, "but takes a weight from 0 to 1e15");
  if (sheet_number(coding->sheet, fault->cell, &weight) == SHEET_AMBIGUOUS)
    diag_hint(coding->diagnostics, d, SHEET_AMBIGUOUS_HINT);
}

static void report_clash(const Coding *coding, const Fault *fault) {
  Arena *arena = &coding->diagnostics->arena;
  const char *meaning = node_cell_meaning(arena, fault->node, fault->cell, coding->options->lowest);
  const char *reason =
      arena_printf(arena, "which is both a code for \"not observed\" and %s of %s",
                   meaning ? meaning : "a response", node_phrase(arena, fault->node));
  diag_hint(coding->diagnostics, refuse(coding, fault, reason),
            "%s reaches every node; list the code in the field 'missing' of only those nodes for "
            "which it means not observed%s",
            option_text(coding, "missing", NULL),
            fault->node->bounds ? "; to use it here, narrow the bounds so that it lies outside"
                                : "");
}

void fault_report(const Coding *coding, const Fault *fault) {
  if (!fault->node) {
    report_weight(coding, fault);
    return;
  }
  Arena *arena = &coding->diagnostics->arena;
  g_auto(Arena) scratch = {0};
  ReadingKind kind = coding_read_anew(coding, fault->vocabulary, fault->cell, &scratch).kind;
  if (kind == READ_CLASH) {
    report_clash(coding, fault);
  } else {
    double weights[MAX_STATES];
    const char *hint =
        kind == READ_LIKELIHOOD
            ? coding_read_likelihood(coding, fault->vocabulary, fault->cell, weights, &scratch)
            : advise(coding, fault, arena);
    bool is_named = text_equal(coding->sheet->header.cells[fault->column], fault->node->name);
    const char *reason =
        arena_printf(arena, "but %s%stakes %s", is_named ? "" : node_phrase(arena, fault->node),
                     is_named ? "" : " ", fault_list_allowed(coding, fault->vocabulary, arena));
    diag_hint(coding->diagnostics, refuse(coding, fault, reason), "%s", hint);
  }
}

// The number of scores if none of them is 0, and otherwise 0.
static size_t doubtful_scores(const Tally *tally) {
  return tally->cells[READ_ZERO_SCORE] ? 0 : tally->cells[READ_SCORE];
}

bool scores_in_doubt(const Coding *coding, const Tally *tallies) {
  for (guint set = 1; !coding->options->has_lowest && set < coding->sets->len; set++)
    if (doubtful_scores(&tallies[set]))
      return true;
  return false;
}

static void report_set(const Coding *coding, const Node *node, size_t scores,
                       bool others_have_zero) {
  Arena *arena = &coding->diagnostics->arena;
  const char *codes = arena_printf(arena, "give each %s", codes_from(arena, node, 1));
  const char *option = arena_printf(arena, "add %s", option_text(coding, "lowest", "1"));
  diag_hint(coding->diagnostics,
            diag_add_at(coding->diagnostics, SEVERITY_ERROR, coding->sheet->name, 0, CODE_RESPONSE,
                        "%s and those like it have %zu scores but not one 0, so the coding is in "
                        "doubt",
                        node_phrase(arena, node), scores),
            "if the lowest state is coded 1, %s; if nobody is in it, add %s",
            others_have_zero ? codes : option, option_text(coding, "lowest", "0"));
}

void scores_check(const Coding *coding, const Tally *tallies) {
  if (!scores_in_doubt(coding, tallies))
    return;
  Tally all = {0};
  guint first = 0;
  for (guint set = 1; set < coding->sets->len; set++) {
    all.cells[READ_SCORE] += tallies[set].cells[READ_SCORE];
    all.cells[READ_ZERO_SCORE] += tallies[set].cells[READ_ZERO_SCORE];
    if (!first && doubtful_scores(&tallies[set]))
      first = set;
  }
  if (doubtful_scores(&all) >= DOUBTFUL_SCORES) {
    report_set(coding, coding->sets->pdata[first], doubtful_scores(&all), false);
    return;
  }
  for (guint set = 1; set < coding->sets->len; set++)
    if (doubtful_scores(&tallies[set]) >= DOUBTFUL_SCORES)
      report_set(coding, coding->sets->pdata[set], doubtful_scores(&tallies[set]), true);
}
