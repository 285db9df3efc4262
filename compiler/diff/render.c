// A diff as text for a reviewer, and as JSON.
#include "compiler/diff/comparison.h"

#include "base/json.h"
#include "base/number.h"

enum {
  SHOWN_MOVES = 3,
  SHOWN_NAMES = 20,
  SUMMARY_MOVES = 5,
  PARAMETER_DIGITS = 6,
  PROBABILITY_DIGITS = 3
};

static const char *const kind_names[] = {"changed", "added", "removed"};

// The parents in a move's row: the new node's, then those that it has lost.
typedef struct {
  int count;
  const char *parents[SIDES * MAX_PARENTS], *states[SIDES * MAX_PARENTS];
} MovedRow;

static MovedRow row_of(const Move *move) {
  MovedRow row = {0};
  for (int side = NEW; side >= OLD; side--) {
    const Node *node = move->nodes[side];
    for (int k = 0; k < node->n_parents; k++)
      if (text_find(row.parents, row.count, node->parents[k]->name) < 0) {
        row.parents[row.count] = node->parents[k]->name;
        row.states[row.count++] =
            node->parents[k]->states[node_parent_state(node, move->rows[side], k)];
      }
  }
  return row;
}

// Text

// At least `digits`, and as many as it takes to tell the two apart.
static int digits_for(double a, double b, int digits) {
  while (digits < NUMBER_DEFAULT_DIGITS && !same_number(a, b) && fabs(a - b) < fabs(a) * 0.1 &&
         text_equal(number_text(a, digits).text, number_text(b, digits).text))
    digits++;
  return digits;
}

static void append_datum(GString *out, const Datum *datum, const Datum *other, bool are_parents) {
  bool alike = other->kind == datum->kind && other->count == datum->count;
  if (datum->kind == DATUM_NUMBER) {
    number_append(out, datum->number,
                  digits_for(datum->number, alike ? other->number : 0, PARAMETER_DIGITS));
  } else if (datum->kind == DATUM_NAME) {
    text_append_printable(out, datum->text);
  } else if (datum->kind == DATUM_TEXT) {
    g_autoptr(GString) quoted = g_string_new(NULL);
    syntax_append_string(quoted, datum->text);
    text_append_printable(out, quoted->str);
  } else if (datum->count == 0) {
    g_string_append(out, "none");
  }
  const char *open = are_parents ? "(" : "[", *close = are_parents ? ")" : "]";
  for (int i = 0; i < datum->count; i++) {
    g_string_append(out, i ? ", " : open);
    if (datum->kind == DATUM_NUMBERS)
      number_append(out, datum->numbers[i],
                    digits_for(datum->numbers[i], alike ? other->numbers[i] : 0, PARAMETER_DIGITS));
    else if (are_parents)
      g_string_append(out, datum->names[i]);
    else
      syntax_append_state(out, datum->names[i]);
    g_string_append(out, i + 1 < datum->count ? "" : close);
  }
}

static void append_difference(GString *out, const Difference *d, FindingKind kind) {
  g_string_append(g_string_append(out, "  "), d->field);
  if (d->name)
    text_append_printable(g_string_append_c(out, ' '), d->name);
  if (d->parent)
    g_string_append(g_string_append(out, " for "), d->parent);
  if (d->step)
    syntax_append_state(
        g_string_append(out, text_equal(d->field, "description") ? " of level " : " of step "),
        d->step);
  if (d->node)
    text_append_printable(g_string_append(out, " of "), d->node);
  if (d->group)
    g_string_append_printf(out, " at (%s)", d->group);
  g_string_append(out, ": ");
  bool are_parents = text_equal(d->field, "parents");
  if (d->values[OLD].kind == DATUM_NONE && d->values[NEW].kind == DATUM_NONE) {
    g_string_append(out, text_equal(d->field, "table_se") ? "other standard errors\n"
                                                          : "other probabilities\n");
    return;
  }
  if (kind != FINDING_ADDED)
    append_datum(out, &d->values[OLD], &d->values[NEW], are_parents);
  if (kind == FINDING_CHANGED)
    g_string_append(out, " -> ");
  if (kind != FINDING_REMOVED)
    append_datum(out, &d->values[NEW], &d->values[OLD], are_parents);
  g_string_append_c(out, '\n');
}

static void append_move(GString *out, const Move *move) {
  const double *p = move->probabilities;
  int digits = digits_for(p[OLD], p[NEW], PROBABILITY_DIGITS);
  number_append(g_string_append(out, "up to "), move->size, PROBABILITY_DIGITS);
  syntax_append_state(g_string_append(out, ": P("), move->state);
  number_append(g_string_append(out, ") "), p[OLD], digits);
  number_append(g_string_append(out, " -> "), p[NEW], digits);
  MovedRow row = row_of(move);
  for (int k = 0; k < row.count; k++) {
    g_string_append_printf(out, "%s%s: ", k ? ", " : " at (", row.parents[k]);
    syntax_append_state(out, row.states[k]);
  }
  g_string_append(out, row.count ? ")\n" : "\n");
}

static bool is_own_move(const Finding *finding, const Move *move) {
  const Node *node = move->nodes[NEW];
  return text_equal(finding->name, node->name) &&
         text_equal(finding->what, node_kind_name(node->kind));
}

// The largest moves in full, then the names of the rest.
static void append_reached(GString *out, const Finding *finding, guint count, bool all) {
  g_string_append_printf(out, "  reaches %u node%s:\n", count, plural(count));
  guint shown = 0, named = 0;
  for (guint i = 0; i < finding->moves->len && (all || named < SHOWN_NAMES); i++) {
    const Move *move = finding->moves->pdata[i];
    if (is_own_move(finding, move))
      continue;
    bool in_full = move->size > 0 && (all || shown < SHOWN_MOVES);
    if (named && !in_full)
      g_string_append(out, ", ");
    else
      g_string_append(out, shown && !in_full ? "    and " : "    ");
    g_string_append(out, move->nodes[NEW]->name);
    if (in_full)
      append_move(g_string_append(out, " moves by "), move);
    shown += in_full;
    named += !in_full;
  }
  if (shown + named < count)
    g_string_append_printf(out, " and %u more (--all lists them)", count - shown - named);
  g_string_append(out, named ? "\n" : "");
}

static void append_alike(GString *out, const Finding *const *alike, guint count) {
  g_string_append_printf(out, "  likewise from template %s:", alike[0]->template);
  for (guint i = 0; i < MIN(count, SHOWN_NAMES); i++)
    g_string_append_printf(out, "%s %s", i ? "," : "", alike[i]->name);
  if (count > SHOWN_NAMES)
    g_string_append_printf(out, " and %u more (--all lists them)", count - SHOWN_NAMES);
  g_string_append_c(out, '\n');
}

// `alike` is NULL, or begins with the finding; the others in it are only named.
static void append_finding(GString *out, const Finding *finding, const GPtrArray *alike, bool all,
                           bool colour) {
  static const char *const colours[] = {"\033[1m", "\033[1;32m", "\033[1;31m"};
  g_string_append(out, colour ? colours[finding->kind] : "");
  g_string_append_c(g_string_append(out, kind_names[finding->kind]), ' ');
  text_append_printable(g_string_append_c(g_string_append(out, finding->what), ' '), finding->name);
  g_string_append(out, colour ? "\033[0m" : "");
  if (finding->row.source) {
    text_append_printable(g_string_append(out, " ("), finding->row.source->path);
    g_string_append_printf(out, ":%u)", span_line(finding->row));
  }
  g_string_append_c(out, '\n');
  for (const Difference *d = finding->differences; d; d = d->next)
    append_difference(out, d, finding->kind);
  if (alike && alike->len > 1)
    append_alike(out, (const Finding *const *)alike->pdata + 1, alike->len - 1);
  guint others = finding->moves->len;
  for (guint i = 0; i < finding->moves->len; i++) {
    const Move *move = finding->moves->pdata[i];
    if (is_own_move(finding, move) && others-- && move->size > 0)
      append_move(g_string_append(out, "  probabilities move by "), move);
  }
  if (others > 0)
    append_reached(out, finding, others, all);
}

void diff_render(const GPtrArray *findings, bool all, bool colour, GString *out) {
  g_auto(Buckets) buckets = buckets_new();
  g_autofree const GPtrArray **alike = g_new0(const GPtrArray *, findings->len);
  for (guint i = 0; i < findings->len; i++) {
    const Finding *f = findings->pdata[i];
    if (all || !f->template)
      continue;
    g_autofree char *key =
        g_strdup_printf("%u %s %s%s", f->kind, f->what, f->template, strchr(f->name, '.'));
    alike[i] = buckets_add(&buckets, key, f);
  }
  for (guint i = 0; i < findings->len; i++) {
    const Finding *f = findings->pdata[i];
    if (!alike[i] || alike[i]->pdata[0] == f)
      append_finding(g_string_append(out, i ? "\n" : ""), f, alike[i], all, colour);
  }
}

// The summary

// Tells of the findings of one kind, and adds their moves to `moves`.
static void append_tally(GString *out, const GPtrArray *findings, GPtrArray *moves) {
  g_autoptr(GPtrArray) reached = g_ptr_array_new();
  size_t differences = 0;
  for (guint i = 0; i < findings->len; i++) {
    const Finding *finding = findings->pdata[i];
    for (const Difference *d = finding->differences; d; d = d->next)
      differences++;
    g_ptr_array_extend(reached, finding->moves, NULL, NULL);
  }
  sort_moves(reached);
  g_ptr_array_extend(moves, reached, NULL, NULL);

  const Finding *first = findings->pdata[0];
  g_string_append_printf(out, "%s ", kind_names[first->kind]);
  if (findings->len == 1)
    text_append_printable(g_string_append_c(g_string_append(out, first->what), ' '), first->name);
  else
    g_string_append_printf(out, "%u %ss", findings->len,
                           text_equal(first->what, "shared") ? "shared number" : first->what);
  if (first->kind == FINDING_CHANGED)
    g_string_append_printf(out, ": %zu difference%s, %u node%s", differences, plural(differences),
                           reached->len, plural(reached->len));
  if (first->largest > 0) // the findings are in that order
    number_append(g_string_append(out, ", up to "), first->largest, PROBABILITY_DIGITS);
  g_string_append_c(out, '\n');
}

static void append_largest(GString *out, const GPtrArray *moves, bool all) {
  guint moved = 0;
  while (moved < moves->len && ((const Move *)moves->pdata[moved])->size > 0)
    moved++;
  guint shown = all ? moved : MIN(moved, SUMMARY_MOVES);
  if (moved == 0)
    g_string_append(out, "\nno probability moves\n");
  else
    g_string_append_printf(out, "\nprobabilities move in %u node%s%s:\n", moved, plural(moved),
                           shown < moved ? ", most in these" : "");
  for (guint i = 0; i < shown; i++) {
    const Move *move = moves->pdata[i];
    g_string_append_printf(out, "  %s by ", move->nodes[NEW]->name);
    append_move(out, move);
  }
}

void diff_render_summary(const GPtrArray *findings, bool all, GString *out) {
  g_auto(Buckets) kinds = buckets_new();
  for (guint i = 0; i < findings->len; i++) {
    const Finding *finding = findings->pdata[i];
    g_autofree char *key = g_strconcat(kind_names[finding->kind], finding->what, NULL);
    buckets_add(&kinds, key, finding);
  }
  g_autoptr(GPtrArray) moves = g_ptr_array_new();
  for (guint i = 0; i < kinds.lists->len; i++)
    append_tally(out, kinds.lists->pdata[i], moves);
  sort_moves(moves);
  if (kinds.lists->len > 0)
    append_largest(out, moves, all);
}

// JSON

// JSON has no infinity.
static void append_json_number(GString *out, double number) {
  if (isinf(number))
    g_string_append(out, number > 0 ? "\"inf\"" : "\"-inf\"");
  else
    number_append(out, number, NUMBER_DEFAULT_DIGITS);
}

static void append_json_datum(GString *out, const Datum *datum) {
  if (datum->kind == DATUM_NUMBER) {
    append_json_number(out, datum->number);
    return;
  }
  if (datum->kind != DATUM_NAMES && datum->kind != DATUM_NUMBERS) {
    json_append_text(out, datum->kind == DATUM_NONE ? NULL : datum->text);
    return;
  }
  g_string_append_c(out, '[');
  for (int i = 0; i < datum->count; i++) {
    g_string_append(out, i ? ", " : "");
    if (datum->kind == DATUM_NAMES)
      json_append_text(out, datum->names[i]);
    else
      append_json_number(out, datum->numbers[i]);
  }
  g_string_append_c(out, ']');
}

static void append_json_difference(GString *out, const Difference *d) {
  json_append_text(g_string_append(out, "\n    {\"field\": "), d->field);
  json_append_text(g_string_append(out, ", \"step\": "), d->step);
  json_append_text(g_string_append(out, ", \"parent\": "), d->parent);
  append_json_datum(g_string_append(out, ", \"old\": "), &d->values[OLD]);
  append_json_datum(g_string_append(out, ", \"new\": "), &d->values[NEW]);
  if (d->name)
    json_append_text(g_string_append(out, ", \"name\": "), d->name);
  if (d->node)
    json_append_text(g_string_append(out, ", \"node\": "), d->node);
  if (d->group)
    json_append_text(g_string_append(out, ", \"group\": "), d->group);
  g_string_append(out, d->next ? "}," : "}");
}

static void append_json_move(GString *out, const Move *move) {
  json_append_text(g_string_append(out, "\n    {\"name\": "), move->nodes[NEW]->name);
  append_json_number(g_string_append(out, ", \"largest\": "), move->size);
  if (move->size == 0) {
    g_string_append(out, ", \"row\": null, \"state\": null, \"old\": null, \"new\": null}");
    return;
  }
  MovedRow row = row_of(move);
  g_string_append(out, ", \"row\": {");
  for (int k = 0; k < row.count; k++) {
    json_append_text(g_string_append(out, k ? ", " : ""), row.parents[k]);
    json_append_text(g_string_append(out, ": "), row.states[k]);
  }
  json_append_text(g_string_append(out, "}, \"state\": "), move->state);
  append_json_number(g_string_append(out, ", \"old\": "), move->probabilities[OLD]);
  append_json_number(g_string_append(out, ", \"new\": "), move->probabilities[NEW]);
  g_string_append_c(out, '}');
}

static void append_json_finding(GString *out, const Finding *finding) {
  json_append_text(g_string_append(out, "\n  {\"status\": "), kind_names[finding->kind]);
  json_append_text(g_string_append(out, ", \"kind\": "), finding->what);
  json_append_text(g_string_append(out, ", \"name\": "), finding->name);
  if (finding->template)
    json_append_text(g_string_append(out, ", \"template\": "), finding->template);
  if (finding->row.source) {
    g_autofree char *path = g_utf8_make_valid(finding->row.source->path, -1);
    json_append_text(g_string_append(out, ", \"file\": "), path);
    g_string_append_printf(out, ", \"line\": %u", span_line(finding->row));
  }
  append_json_number(g_string_append(out, ", \"largest\": "), finding->largest);
  g_string_append(out, ", \"fields\": [");
  for (const Difference *d = finding->differences; d; d = d->next)
    append_json_difference(out, d);
  g_string_append(out, "], \"nodes\": [");
  for (guint i = 0; i < finding->moves->len; i++)
    append_json_move(g_string_append(out, i ? "," : ""), finding->moves->pdata[i]);
  g_string_append(out, "]}");
}

void diff_render_json(const GPtrArray *findings, GString *out) {
  g_string_append(out, "{\"format\": \"pnet-diff\", \"version\": 1, \"changes\": [");
  for (guint i = 0; i < findings->len; i++)
    append_json_finding(g_string_append(out, i ? "," : ""), findings->pdata[i]);
  g_string_append(out, "]}\n");
}
