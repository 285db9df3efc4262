// The values that are compared, and the findings that differences are added to.
#include "compiler/diff/comparison.h"

#include "base/number.h"

#include <stdlib.h>

bool same_datum(const Datum *a, const Datum *b) {
  if (a->kind != b->kind || a->count != b->count)
    return false;
  if (a->kind == DATUM_NUMBER)
    return same_number(a->number, b->number);
  if (a->kind == DATUM_TEXT || a->kind == DATUM_NAME)
    return text_equal(a->text, b->text);
  bool same = true;
  for (int i = 0; same && i < a->count; i++)
    same = a->kind == DATUM_NAMES ? text_equal(a->names[i], b->names[i])
                                  : same_number(a->numbers[i], b->numbers[i]);
  return same;
}

Datum sorted_names(Comparison *c, const char *const *names, int count) {
  if (count < 2)
    return names_datum(names, count);
  const char **sorted = arena_copy(c->arena, names, sizeof *names * (size_t)count);
  return names_datum(sorted, (int)sort_unique(sorted, (guint)count, sizeof *sorted, compare_texts));
}

Finding *new_finding(Comparison *c, FindingKind kind, const char *what, const char *name) {
  Finding *finding = ARENA_NEW(c->arena, Finding, 1);
  *finding = (Finding){kind, what, name, .moves = arena_list(c->arena)};
  g_ptr_array_add(c->findings, finding);
  return finding;
}

Finding *shared_finding(Comparison *c, const char *what, const char *name) {
  char *key = arena_printf(c->arena, "%s %s", what, name);
  Finding *finding = g_hash_table_lookup(c->shared, key);
  if (!finding)
    g_hash_table_insert(c->shared, key, finding = new_finding(c, FINDING_CHANGED, what, name));
  return finding;
}

void add_difference(Comparison *c, Finding *finding, const Difference *difference) {
  Difference *copy = arena_copy(c->arena, difference, sizeof *difference);
  *(finding->last ? &finding->last->next : &finding->differences) = copy;
  finding->last = copy;
}

static void append_key(GString *key, const Datum *datum) {
  g_string_append_c(key, '\n');
  if (datum->kind == DATUM_NUMBER) // a shift, put on and taken off, leaves noise
    number_append(key, round(datum->number * 1e9) / 1e9, 9);
  else if (datum->kind == DATUM_TEXT || datum->kind == DATUM_NAME)
    g_string_append(key, datum->text);
  for (int i = 0; i < datum->count; i++)
    g_string_append_printf(key, "%s\t",
                           datum->kind == DATUM_NAMES ? datum->names[i]
                                                      : number_text(datum->numbers[i], 12).text);
}

void add_difference_once(Comparison *c, Finding *finding, const Difference *d) {
  g_autoptr(GString) key = g_string_new(NULL);
  g_string_printf(key, "%p", (void *)finding);
  const char *const parts[] = {d->field, d->step, d->parent, d->name, d->node, d->group};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    g_string_append(g_string_append_c(key, '\n'), parts[i] ? parts[i] : "");
  append_key(key, &d->values[OLD]);
  append_key(key, &d->values[NEW]);
  if (g_hash_table_contains(c->told, key->str))
    return;
  g_hash_table_add(c->told, arena_strdup(c->arena, key->str));
  add_difference(c, finding, d);
}

// Repeats that are not next to each other are dropped when the moves are sorted.
void add_reached(Finding *finding, const Pair *pair) {
  GPtrArray *moves = finding->moves;
  if (moves->len == 0 || moves->pdata[moves->len - 1] != &pair->move)
    g_ptr_array_add(moves, (Move *)&pair->move);
}

// The lists are kept short, since a web of lets could otherwise make them long for every node.
enum { MOST_CAUSES = 32 };

Cause *with_cause(Comparison *c, Cause *list, const void *item) {
  int count = 0;
  for (const Cause *cause = list; cause; cause = cause->next, count++)
    if (cause->item == item || count == MOST_CAUSES)
      return list;
  return arena_copy(c->arena, &(Cause){item, list}, sizeof(Cause));
}

// Without its comments.
static const char *on_one_line(Arena *arena, Span span) {
  GString *text = g_string_new(NULL);
  bool quoted = false;
  for (const char *at = span_text(span), *end = at + span_length(span); at < end; at++) {
    if (!quoted && *at == '#')
      at += strcspn(at, "\n");
    if (quoted || !g_ascii_isspace(*at))
      g_string_append_c(text, *at);
    else if (text->str[text->len - 1] != ' ')
      g_string_append_c(text, ' ');
    if (quoted && *at == '\\')
      g_string_append_c(text, *++at);
    else
      quoted ^= *at == '"';
  }
  return arena_take(arena, text);
}

Datum source_datum(Comparison *c, const Expr *value) {
  if (!value)
    return (Datum){0};
  if (!value->next && !isnan(expr_literal(value)))
    return number_datum(expr_literal(value));
  const Expr *last = value;
  while (last->next)
    last = last->next;
  return text_datum(DATUM_NAME, on_one_line(c->arena, span_join(value->span, last->span)));
}

Datum parents_datum(Comparison *c, const Node *node, const Step *step) {
  int count = step ? step->n_parents : node->n_parents;
  const char **names = ARENA_NEW(c->arena, const char *, count);
  for (int i = 0; i < count; i++)
    names[i] = node->parents[step ? step->parents[i] : i]->name;
  return names_datum(names, count);
}

bool differs(const Difference *d) {
  return !same_datum(&d->values[OLD], &d->values[NEW]);
}

int compare_sizes(double a, double b) {
  return (a < b) - (a > b);
}

static int compare_moves(const void *first, const void *second) {
  const Move *a = *(const Move *const *)first, *b = *(const Move *const *)second;
  int order = compare_sizes(a->size, b->size);
  return order ? order : strcmp(a->nodes[NEW]->name, b->nodes[NEW]->name);
}

void sort_moves(GPtrArray *moves) {
  g_ptr_array_set_size(moves,
                       (int)sort_unique(moves->pdata, moves->len, sizeof(Move *), compare_moves));
}
