// Writes in calls of `shared`: new values, or a let for each number.
#include "compiler/rewrite/editor.h"

#include "base/number.h"
#include "compiler/print/spell.h"

// The argument's brackets, with the next of `texts` for each number, or for NULL the number itself.
static void append_argument(GString *out, const Value *value, const char *const **texts) {
  if (value->kind == VALUE_NUMBER) {
    const char *text = *(*texts)++;
    g_string_append(out, text ? text : number_text(value->number, NUMBER_EXACT).text);
    return;
  }
  g_string_append_c(out, value->kind == VALUE_LIST ? '[' : '(');
  for (int i = 0; i < value->count; i++) {
    g_string_append(out, i ? ", " : "");
    if (is_named(value)) {
      spell_expr(out, value->entries[i].expr->label, NULL);
      g_string_append(out, ": ");
    }
    append_argument(out, &value->entries[i], texts);
  }
  g_string_append_c(out, value->kind == VALUE_LIST ? ']' : ')');
}

static const char *argument_text(Arena *arena, const Value *argument, const char *const *texts) {
  return ARENA_TEXT(arena, append_argument, argument, &texts);
}

static void list_argument(const Value *value, GArray *numbers) {
  if (value->kind == VALUE_NUMBER)
    g_array_append_val(numbers, value->number);
  for (int i = 0; i < value->count; i++)
    list_argument(&value->entries[i], numbers);
}

void write_shared(Target *t, const GPtrArray *parameters) {
  Editor *editor = t->editor;
  const Derivation *const *derivations = editor->compilation->derivations;
  const SharedPlace *place =
      &derivations[(const Parameter *)parameters->pdata[0] - editor->parameters]->shared;
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
  list_argument(place->argument, numbers);
  const char **texts = ARENA_NEW(&editor->scratch, const char *, numbers->len);
  guint planned = t->numbers->len;
  bool in_place = true;
  for (guint i = 0; i < parameters->len; i++) {
    const Parameter *parameter = parameters->pdata[i];
    const Derivation *from = derivations[parameter - editor->parameters];
    const char *text = texts[from->shared.ordinal] =
        arena_strdup(&editor->scratch, number_text(parameter->value, editor->shared_digits).text);
    in_place &= from->expr != NULL;
    if (in_place)
      g_array_append_val(t->numbers, ((TextEdit){from->expr->span, text}));
  }
  if (in_place)
    return;
  TextEdit whole = {place->call->first->next->span,
                    argument_text(&editor->scratch, place->argument, texts)};
  g_array_append_val(g_array_set_size(t->numbers, planned), whole);
}

// Names

const char *unused_name(Editor *editor, const char *wish) {
  const Compilation *compilation = editor->compilation;
  const char *base = name_from_text(&editor->arena, wish, "Shared"), *name = base;
  for (int n = 2; is_defined(editor, name) || g_hash_table_contains(compilation->rubrics, name) ||
                  g_hash_table_contains(editor->new_names, name);
       n++)
    name = arena_printf(&editor->arena, "%s_%d", base, n);
  g_hash_table_add(editor->new_names, (char *)name);
  return name;
}

static void name_numbers(Editor *editor, const SharedPlace *place) {
  const Stmt *top = place->site;
  while (top->owner)
    top = top->owner;
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
  list_argument(place->argument, numbers);
  const char **names = ARENA_NEW(&editor->arena, const char *, numbers->len);
  GString *lets = g_string_new(NULL);
  for (guint i = 0; i < numbers->len; i++) {
    const char *wish = arena_printf(&editor->arena, "%s_%s", top->name->text,
                                    top == place->site ? "shared" : place->site->name->text);
    names[i] = unused_name(
        editor, numbers->len > 1 ? arena_printf(&editor->arena, "%s_%u", wish, i + 1) : wish);
    g_string_append_printf(lets, "let %s = shared(%s)%s", names[i],
                           number_text(g_array_index(numbers, double, i), NUMBER_EXACT).text,
                           line_end_near(top->span));
  }
  TextEdit edits[] = {
      {{top->span.source, top->span.start, top->span.start}, arena_take(&editor->arena, lets)},
      {place->call->span, argument_text(&editor->arena, place->argument, names)}};
  g_array_append_vals(editor->edits, edits, G_N_ELEMENTS(edits));
}

void plan_names(Editor *editor) {
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  g_array_set_size(editor->edits, 0);
  for (guint i = 0; i < editor->unnamed->len; i++) {
    const SharedPlace *place = editor->unnamed->pdata[i];
    if (g_hash_table_add(done, place->call->first))
      name_numbers(editor, place);
  }
}
