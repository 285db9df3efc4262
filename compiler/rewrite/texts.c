// What has changed in a draft's texts, as a patch.
#include "compiler/rewrite/draft.h"

#include "base/text.h"

// Lines

typedef struct Line {
  char *text;             // with its line end
  struct Line *next_same; // or NULL
} Line;

typedef struct {
  Line *at;
  guint count;
} TextLines;

// Lines from `old` and from `now` on, up to the ends, that differ.
typedef struct {
  guint old, old_end, now, now_end;
} Gap;

static TextLines split_lines(Arena *arena, const Source *source) {
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Line));
  for (const char *at = source->text, *end; *at; at = end) {
    end = at + strcspn(at, "\n");
    end += *end == '\n';
    g_array_append_val(lines, ((Line){arena_strndup(arena, at, (size_t)(end - at)), NULL}));
  }
  return (TextLines){arena_copy(arena, lines->data, lines->len * sizeof(Line)), lines->len};
}

// The first line like `wanted` from `from` on. `from` never goes back, so nor does the index.
static guint find_line(GHashTable *index, TextLines lines, const Line *wanted, guint from) {
  Line *found = g_hash_table_lookup(index, wanted->text);
  for (; found && found < lines.at + from; found = found->next_same)
    g_hash_table_insert(index, found->text, found->next_same);
  return found ? (guint)(found - lines.at) : lines.count;
}

// Ends a gap at the nearest pair of equal lines. That takes linear time in all, however many lines
// have changed, and for edits of this kind gives the shortest diff or nearly so.
static void close_gap(Gap *gap, GHashTable *index, TextLines old, TextLines now) {
  gap->old_end = old.count;
  gap->now_end = now.count;
  for (guint i = gap->old; i < old.count && i + gap->now < gap->old_end + gap->now_end; i++) {
    guint j = find_line(index, now, &old.at[i], gap->now);
    if (j < now.count && i + j < gap->old_end + gap->now_end) {
      gap->old_end = i;
      gap->now_end = j;
    }
  }
}

static GArray *find_gaps(TextLines old, TextLines now) {
  g_autoptr(GHashTable) index = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint j = now.count; j-- > 0;) {
    now.at[j].next_same = g_hash_table_lookup(index, now.at[j].text);
    g_hash_table_insert(index, now.at[j].text, &now.at[j]);
  }
  GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Gap));
  for (guint i = 0, j = 0; i < old.count || j < now.count; i++, j++) {
    if (i < old.count && j < now.count && text_equal(old.at[i].text, now.at[j].text))
      continue;
    Gap gap = {.old = i, .now = j};
    close_gap(&gap, index, old, now);
    g_array_append_val(gaps, gap);
    i = gap.old_end;
    j = gap.now_end;
  }
  return gaps;
}

static void append_lines(GString *out, char mark, TextLines lines, guint from, guint to) {
  for (const Line *line = lines.at + from; line < lines.at + to; line++) {
    g_string_append(g_string_append_c(out, mark), line->text);
    if (out->str[out->len - 1] != '\n')
      g_string_append(out, "\n\\ No newline at end of file\n");
  }
}

static void append_hunk(GString *out, TextLines old, TextLines now, const Gap *first,
                        const Gap *last, guint context) {
  guint before = MIN(context, first->old), after = MIN(context, old.count - last->old_end);
  guint old_count = last->old_end - first->old + before + after,
        now_count = last->now_end - first->now + before + after;
  g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n", first->old - before + (old_count > 0),
                         old_count, first->now - before + (now_count > 0), now_count);
  append_lines(out, ' ', old, first->old - before, first->old);
  for (const Gap *gap = first; gap <= last; gap++) {
    append_lines(out, '-', old, gap->old, gap->old_end);
    append_lines(out, '+', now, gap->now, gap->now_end);
    append_lines(out, ' ', old, gap->old_end, gap < last ? gap[1].old : gap->old_end + after);
  }
}

static void append_patch(GString *out, const Source *before, const Source *after, guint context) {
  g_auto(Arena) arena = {0};
  TextLines old = split_lines(&arena, before), now = split_lines(&arena, after);
  g_autoptr(GArray) gaps = find_gaps(old, now);
  g_string_append_printf(out, "--- %s\n+++ %s\n", before->path, after->path);
  const Gap *end = gaps->len ? ARRAY_ITEMS(gaps, Gap) + gaps->len : ARRAY_ITEMS(gaps, Gap);
  for (const Gap *first = ARRAY_ITEMS(gaps, Gap), *last; first < end; first = last + 1) {
    for (last = first; last + 1 < end && last[1].old - last->old_end <= 2 * context;)
      last++;
    append_hunk(out, old, now, first, last, context);
  }
}

void draft_append_patch(const Draft *draft, int context, GString *out) {
  for (guint i = 0; i < draft->saved->trees->len; i++)
    if (draft_has_changed(draft, i))
      append_patch(out, compilation_source(draft->saved, i),
                   compilation_source(draft->compilation, i), (guint)MAX(context, 0));
}
