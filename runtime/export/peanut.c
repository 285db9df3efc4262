#include "runtime/export/peanut.h"

#include "base/number.h"
#include "base/text.h"
#include "runtime/export/format.h"
#include "runtime/model/parameters.h"
#include "runtime/tables/links.h"

#include <math.h>

enum { CUT_LENGTH = PEANUT_LONGEST_NAME - 3, LAST_SUMMED = 1000 };

// The last character that is kept counts in the sum too.
void peanut_cut_name(GString *name) {
  const char *at = g_utf8_offset_to_pointer(name->str, CUT_LENGTH - 1);
  size_t kept = (size_t)(g_utf8_next_char(at) - name->str);
  unsigned sum = 0;
  for (int place = CUT_LENGTH; *at && place <= LAST_SUMMED; place++, at = g_utf8_next_char(at))
    sum += g_utf8_get_char(at);
  g_string_append_printf(g_string_truncate(name, kept), "_%u", sum % 100);
}

const char *peanut_id_name(GString *out, const char *name) {
  g_string_assign(out, g_unichar_isalpha(g_utf8_get_char(name)) ? "" : "y");
  for (const char *at = name; *at; at = g_utf8_next_char(at)) {
    if (g_ascii_isalnum(*at))
      g_string_append_c(out, *at);
    else
      g_string_append_unichar(out,
                              g_unichar_isalnum(g_utf8_get_char(at)) ? g_utf8_get_char(at) : '_');
  }
  if (out->len > PEANUT_LONGEST_NAME && g_utf8_strlen(out->str, -1) > PEANUT_LONGEST_NAME)
    peanut_cut_name(out);
  return out->str;
}

void peanut_append_strings(GString *out, const char *const *texts, int count) {
  g_string_append(out, "c(");
  for (int i = 0; i < count; i++) {
    g_string_append(out, i ? ", \"" : "\"");
    for (const char *c = texts[i]; *c; c++) {
      if (*c == '"' || *c == '\\')
        g_string_append_c(out, '\\');
      g_string_append_c(out, *c);
    }
    g_string_append_c(out, '"');
  }
  g_string_append_c(out, ')');
}

// Peanut takes the middle of each interval for the theta of a parent with bounds.
static bool has_peanuts_thetas(const Node *parent) {
  for (int s = 0; parent->bounds && s < parent->n_states; s++)
    if (!(fabs((parent->bounds[s] + parent->bounds[s + 1]) / 2 - parent->values[s]) < 1e-12))
      return false;
  return true;
}

// Its normalLink cuts the normal curve into bands, and takes no densities on a grid.
static bool has_peanuts_link(const Node *node) {
  return node->link == &builtin_links[LINK_PARTIAL_CREDIT] ||
         node->link == &builtin_links[LINK_GRADED_RESPONSE] ||
         (node->link == &builtin_links[LINK_NORMAL] && node->span == 0);
}

bool peanut_can_rebuild(const Node *node) {
  if (!has_peanuts_link(node) || node->n_groups > 0 || node->guess > 0 || node->slip > 0)
    return false;
  for (int s = 0; s < node->n_steps; s++)
    if (node->steps[s].rule->formula || node->steps[s].rule->gated)
      return false;
  for (int k = 0; k < node->n_parents; k++)
    if (!has_peanuts_thetas(node->parents[k]))
      return false;
  return true;
}

static bool needs_backticks(const char *name) {
  static const char *const words[] = {"if",    "else", "repeat", "while", "function",
                                      "for",   "in",   "next",   "break", "TRUE",
                                      "FALSE", "NULL", "Inf",    "NaN",   "NA"};
  return !g_str_is_ascii(name) || strncmp(name, "NA_", 3) == 0 ||
         text_find(words, G_N_ELEMENTS(words), name) >= 0;
}

// R's c() takes these for its own arguments, even in backticks, and drops the number.
static bool is_argument_of_c(const char *name) {
  return text_equal(name, "recursive") || text_equal(name, "use.names");
}

typedef struct {
  const Node *node;
  const char *const *parents;
  GString *out;
} PeanutWriter;

static void append_vector(GString *out, const char *const *names, const double *numbers,
                          int count) {
  bool names_apart = false;
  for (int i = 0; i < count; i++)
    names_apart |= is_argument_of_c(names[i]);
  g_string_append(out, names_apart ? "structure(c(" : "c(");
  for (int i = 0; i < count; i++) {
    const char *quote = needs_backticks(names[i]) ? "`" : "";
    if (names_apart)
      APPEND(out, i ? ", " : "");
    else
      APPEND(out, i ? ", " : "", quote, names[i], quote, " = ");
    append_number_or(out, numbers[i], NUMBER_DEFAULT_DIGITS, "Inf");
  }
  if (names_apart)
    peanut_append_strings(g_string_append(out, "), .Names = "), names, count);
  g_string_append_c(out, ')');
}

// Peanut binds by position, so the entries follow the node's order of parents and not the step's.
static void append_value(const PeanutWriter *writer, const Step *step, ParameterKind kind) {
  bool is_alpha = kind == PARAMETER_ALPHA;
  if ((is_alpha ? step->rule->alpha : step->rule->beta) == SHAPE_SCALAR) {
    append_number_or(writer->out, is_alpha ? log(*step->alpha) : *step->beta, NUMBER_DEFAULT_DIGITS,
                     "Inf");
    return;
  }
  const char *names[MAX_PARENTS];
  double numbers[MAX_PARENTS];
  int count = 0;
  for (int k = 0; k < writer->node->n_parents; k++) {
    int slot = step_slot(step, k);
    if (slot < 0)
      continue;
    names[count] = writer->parents[k];
    numbers[count++] = is_alpha ? log(step->alpha[slot]) : step->beta[slot];
  }
  if (count > 0)
    append_vector(writer->out, names, numbers, count);
  else
    g_string_append(writer->out, "numeric(0)");
}

// In place of a kind of parameter.
static const ParameterKind RULES = PARAMETER_KINDS;

// One value where all steps share it, which Peanut then fits as one; otherwise a list.
static const char *steps_text(const PeanutWriter *writer, ParameterKind kind) {
  GString *out = g_string_assign(writer->out, "list(");
  size_t first = out->len, length = 0;
  bool single = true;
  for (int s = 0; s < writer->node->n_steps; s++) {
    size_t start = s ? g_string_append(out, ", ")->len : first;
    const Step *step = &writer->node->steps[s];
    if (kind == RULES)
      APPEND(out, "\"", step->rule->name, "\"");
    else
      append_value(writer, step, kind);
    single &= kind == RULES || writer->node->n_steps == 1 || step_shares(writer->node, step, kind);
    length = s ? length : out->len - first;
    single = single && out->len - start == length &&
             memcmp(out->str + first, out->str + start, length) == 0;
  }
  return single ? g_string_truncate(out, first + length)->str + first
                : g_string_append_c(out, ')')->str;
}

static const char *q_text(const Node *node, GString *out) {
  bool full = true;
  for (int s = 0; s < node->n_steps; s++)
    full &= node->steps[s].n_parents == node->n_parents;
  if (full)
    return "TRUE";
  g_string_assign(out, "structure(c(");
  for (int k = 0; k < node->n_parents; k++)
    for (int s = 0; s < node->n_steps; s++)
      APPEND(out, k || s ? ", " : "", step_slot(&node->steps[s], k) < 0 ? "FALSE" : "TRUE");
  g_string_append_printf(out, "), .Dim = c(%dL, %dL))", node->n_steps, node->n_parents);
  return out->str;
}

void peanut_parameters(const Node *node, const char *const *parents, PeanutSink sink,
                       GString *out) {
  g_autoptr(GString) text = g_string_sized_new(200);
  PeanutWriter writer = {node, parents, text};
  APPEND(text, "\"", node->link->name, "\"");
  sink(out, "link", text->str);
  sink(out, "rules", steps_text(&writer, RULES));
  sink(out, "Q", q_text(node, text));
  sink(out, "lnAlphas", steps_text(&writer, PARAMETER_ALPHA));
  sink(out, "betas", steps_text(&writer, PARAMETER_BETA));
  if (node->link->one_step)
    sink(out, "linkScale", number_text(node->scale, NUMBER_DEFAULT_DIGITS).text);
}
