#include "base/diag.h"

#include "base/lists.h"

static Diagnostic *enter(Diagnostics *list, Diagnostic *diagnostic) {
  if (!list->array)
    list->array = g_ptr_array_new();
  list->errors += diagnostic->severity == SEVERITY_ERROR;
  list->warnings += diagnostic->severity == SEVERITY_WARNING;
  g_ptr_array_add(list->array, diagnostic);
  list->items = (Diagnostic **)list->array->pdata;
  list->count++;
  return diagnostic;
}

Diagnostic *diag_add(Diagnostics *list, Severity severity, Span span, Code code,
                     const char *message) {
  Diagnostic diagnostic = {severity, code, arena_strdup(&list->arena, message), .span = span};
  return enter(list, arena_copy(&list->arena, &diagnostic, sizeof diagnostic));
}

const Diagnostic *diag_first_error(const Diagnostics *list) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i]->severity == SEVERITY_ERROR)
      return list->items[i];
  return NULL;
}

void diag_absorb(Diagnostics *list, Diagnostics *other) {
  for (size_t i = 0; i < other->count; i++)
    enter(list, other->items[i]);
  arena_absorb(&list->arena, &other->arena);
  diag_free(other);
}

void diag_drop(Diagnostics *list, GHashTable *set) {
  g_autoptr(GPtrArray) all = g_steal_pointer(&list->array);
  list->items = NULL;
  list->count = list->errors = list->warnings = 0;
  for (guint i = 0; all && i < all->len; i++)
    if (!g_hash_table_contains(set, all->pdata[i]))
      enter(list, all->pdata[i]);
}

Diagnostic *diag_error(Diagnostics *list, Span span, Code code, const char *format, ...) {
  g_autofree char *message = FORMATTED(format);
  return diag_add(list, SEVERITY_ERROR, span, code, message);
}

Diagnostic *diag_add_at(Diagnostics *list, Severity severity, const char *file, size_t line,
                        Code code, const char *format, ...) {
  g_autofree char *message = FORMATTED(format);
  Diagnostic *diagnostic = diag_add(list, severity, (Span){0}, code, message);
  diagnostic->file = arena_strdup(&list->arena, file);
  diagnostic->line = line;
  return diagnostic;
}

void diag_hint(Diagnostics *list, Diagnostic *diagnostic, const char *format, ...) {
  if (diagnostic)
    diagnostic->hint = ARENA_FORMATTED(&list->arena, format);
}

void diag_fix(Diagnostics *list, Diagnostic *diagnostic, Span span, const char *replacement) {
  if (!diagnostic)
    return;
  diagnostic->fix = arena_strdup(&list->arena, replacement);
  diagnostic->fix_span = span;
}

static int compare_places(gconstpointer a, gconstpointer b) {
  return span_compare((*(Diagnostic *const *)a)->span, (*(Diagnostic *const *)b)->span);
}

void diag_sort(Diagnostics *list) {
  if (list->array)
    g_ptr_array_sort(list->array, compare_places);
}

size_t diag_first_from(const Diagnostics *list, Span span) {
  const Diagnostic *key = &(Diagnostic){.span = span};
  return sorted_place(&key, list->items, list->count, sizeof(Diagnostic *), compare_places);
}

void diag_free(Diagnostics *list) {
  arena_free(&list->arena);
  g_clear_pointer(&list->array, g_ptr_array_unref);
  *list = (Diagnostics){0};
}

const char *severity_name(Severity severity) {
  static const char *const names[] = {"error", "warning", "note"};
  return names[severity];
}
