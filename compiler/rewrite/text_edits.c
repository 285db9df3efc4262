#include "compiler/rewrite/edit.h"

#include <string.h>

static int compare_places(const void *first, const void *second) {
  Span a = ((const TextEdit *)first)->span, b = ((const TextEdit *)second)->span;
  return span_compare(a, b) ?: span_length(a) - span_length(b);
}

bool text_edits_sort(GArray *edits) {
  g_array_sort(edits, compare_places); // which is stable
  TextEdit *all = ARRAY_ITEMS(edits, TextEdit);
  guint kept = 0;
  bool apart = true;
  for (guint i = 0; i < edits->len; i++) {
    const TextEdit *last = kept ? &all[kept - 1] : NULL;
    if (last && last->span.source == all[i].span.source && last->span.end > all[i].span.start) {
      if (compare_places(last, &all[i]) == 0 && strcmp(last->text, all[i].text) == 0)
        continue;
      apart = false;
    }
    all[kept++] = all[i];
  }
  g_array_set_size(edits, kept);
  return apart;
}

void text_edits_apply(const GArray *edits, Span part, GString *out) {
  for (guint i = 0; i < edits->len; i++) {
    const TextEdit *edit = &g_array_index(edits, TextEdit, i);
    if (!span_contains(part, edit->span))
      continue;
    g_string_append_len(out, span_text(part), edit->span.start - part.start);
    g_string_append(out, edit->text);
    part.start = edit->span.end;
  }
  g_string_append_len(out, span_text(part), span_length(part));
}
