// Adds to and removes from braces, in the layout that is there. No comment is ever lost.
#include "compiler/rewrite/editor.h"

#include "base/lists.h"
#include "compiler/print/print.h"

// Lines

const char *line_end_near(Span span) {
  const char *end = memchr(span_text(span), '\n', MIN(span.source->length - span.start, 4096));
  if (!end)
    end = memchr(span.source->text, '\n', MIN(span.source->length, 4096));
  return end && end > span.source->text && end[-1] == '\r' ? "\r\n" : "\n";
}

static const char *line_end(const Target *t) {
  return line_end_near(target_stmt(t)->span);
}

// The white space before a place, or a span without a source if anything else is on that line.
static Span indent_of(Span place) {
  const char *text = place.source->text;
  uint32_t start = place.start, first = source_bom(place.source);
  while (start > first && (text[start - 1] == ' ' || text[start - 1] == '\t'))
    start--;
  return start == first || text[start - 1] == '\n' ? (Span){place.source, start, place.start}
                                                   : (Span){0};
}

static const char *indent_text(Target *t, Span place) {
  Span indent = indent_of(place);
  return indent.source
             ? arena_strndup(&t->editor->scratch, span_text(indent), (size_t)span_length(indent))
             : "";
}

static uint32_t skip_separators(const Source *source, uint32_t offset) {
  return offset + (uint32_t)strspn(source->text + offset, " \t\r;");
}

// Where the next line begins if no statement follows `offset` on this one, and else 0.
static uint32_t next_line(const Source *source, uint32_t offset) {
  const char *at = source->text + skip_separators(source, offset);
  const char *end = *at == '#' || *at == '\n' ? strchr(at, '\n') : NULL;
  return end ? (uint32_t)(end + 1 - source->text) : 0;
}

// Edits

static void add_edit(Target *t, Span span, const char *text) {
  g_array_append_val(t->edits, ((TextEdit){span, text}));
  t->reshaped = true;
}

void insert_text(Target *t, Source *source, uint32_t offset, const char *text) {
  add_edit(t, (Span){source, offset, offset}, text);
}

static int compare_spans(const void *a, const void *b) {
  return span_compare(*(const Span *)a, *(const Span *)b);
}

// The comments in a span, each with a line end and the indentation of `site` after it.
static const char *comments_in(Target *t, const Stmt *site, Span span) {
  if (!memchr(span_text(span), '#', (size_t)span_length(span)))
    return "";
  const Tree *tree = t->editor->compilation->trees->pdata[span.source->rank];
  size_t first = sorted_place(&span, tree->comments, tree->n_comments, sizeof span, compare_spans);
  GString *text = g_string_new(NULL);
  for (size_t i = first; i < tree->n_comments && tree->comments[i].start < span.end; i++)
    g_string_append_printf(text, "%.*s%s%s", span_length(tree->comments[i]),
                           span_text(tree->comments[i]), line_end(t), indent_text(t, site->span));
  return arena_take(&t->editor->scratch, text);
}

void replace_text(Target *t, const Stmt *site, Span span, const char *text) {
  const char *comments = comments_in(t, site, span);
  if (*comments)
    insert_text(t, span.source, site->span.start, comments);
  add_edit(t, span, text);
}

// Members

void add_member(Target *t, int state, const char *text) {
  GPtrArray **texts = &t->added[state == EVERY ? t->node->n_states : state];
  *texts = *texts ? *texts : arena_list(&t->editor->scratch);
  g_ptr_array_add(*texts, (char *)text);
}

void remove_member(Target *t, const Stmt *member) {
  g_ptr_array_add(t->removed, (Stmt *)member);
}

static bool is_removed(const Target *t, const Stmt *member) {
  return g_ptr_array_find(t->removed, member, NULL);
}

static bool keeps_a_member(const Target *t, const Stmt *owner) {
  FOR_STATEMENTS (member, owner)
    if (!is_removed(t, member))
      return true;
  return false;
}

const char *join_texts(Target *t, const GPtrArray *texts, const char *separator) {
  return ARENA_TEXT(&t->editor->scratch, text_append_joined, (const char *const *)texts->pdata,
                    (int)texts->len, separator);
}

static const char *member_indent(Target *t, const Stmt *owner, const Stmt *anchor) {
  const Stmt *model = anchor ? anchor : owner->first;
  if (model && indent_of(model->span).source)
    return indent_text(t, model->span);
  return arena_printf(&t->editor->scratch, "%s%*s", indent_text(t, owner->span), FORMAT_INDENT, "");
}

void insert_members(Target *t, const Stmt *owner, const Stmt *anchor, const GPtrArray *texts) {
  if (!texts || texts->len == 0)
    return;
  Arena *scratch = &t->editor->scratch;
  Source *source = owner->span.source;
  uint32_t after = owner->brace ? owner->brace + 1 : owner->span.end;
  if (anchor)
    after = anchor->span.end;
  uint32_t line = owner->brace ? next_line(source, after) : 0;
  const char *text;
  if (line) {
    const char *indent = member_indent(t, owner, anchor), *end = line_end(t);
    const char *separator = arena_printf(scratch, "%s%s", end, indent);
    text = arena_printf(scratch, "%s%s%s", indent, join_texts(t, texts, separator), end);
  } else if (anchor || !owner->brace) {
    text = arena_printf(scratch, anchor ? "; %s" : " { %s }", join_texts(t, texts, "; "));
  } else {
    const char *gap = source->text[after] == '}' ? " " : "";
    text = arena_printf(scratch, " %s%s", join_texts(t, texts, "; "),
                        keeps_a_member(t, owner) ? ";" : gap);
  }
  insert_text(t, source, line ? line : after, text);
}

// `kept` is where the text that stays before it on its line ends, or 0. With the member goes its
// whole line, or else the separator on one side.
static void delete_member(Target *t, const Stmt *member, uint32_t kept) {
  Span span = member->span, indent = indent_of(span);
  const char *comments = comments_in(t, member, span);
  uint32_t end = skip_separators(span.source, span.end);
  if (indent.source && !*comments && span.source->text[end] == '\n')
    span = (Span){span.source, indent.start, end + 1};
  else if (kept && !*comments)
    span.start = kept;
  else
    span.end = span.source->text[end - 1] == '\r' ? end - 1 : end;
  add_edit(t, span, comments);
}

static bool is_left_empty(Target *t, const Stmt *owner, const GPtrArray *added) {
  if (keeps_a_member(t, owner))
    return false;
  Span braces = {owner->span.source, owner->brace, owner->span.end};
  return owner->first && !added && owner->kind != STMT_RUBRIC && !*comments_in(t, owner, braces);
}

// New fields go after the last field.
static void edit_braces(Target *t, const Stmt *owner, const GPtrArray *added) {
  if (is_left_empty(t, owner, added)) {
    uint32_t start = owner->brace;
    while (strchr(" \t", owner->span.source->text[start - 1]))
      start--;
    add_edit(t, (Span){owner->span.source, start, owner->span.end}, "");
    return;
  }
  const Stmt *last_field = NULL;
  uint32_t kept = 0;
  FOR_STATEMENTS (member, owner) {
    kept = indent_of(member->span).source ? 0 : kept;
    if (is_removed(t, member)) {
      delete_member(t, member, kept);
      kept = kept && !*comments_in(t, member, member->span) ? member->span.end : 0;
      continue;
    }
    kept = member->span.end;
    last_field = member->kind == STMT_FIELD ? member : last_field;
  }
  insert_members(t, owner, last_field, added);
}

// Whether a level that only refined a state would say nothing any more.
static bool is_spent(Target *t, const Stmt *level, int s) {
  const Block *rubric = t->blocks[INHERITED];
  bool refines = given_in(t->blocks, SETTING_STATES) || (rubric && rubric->n_levels > 0);
  return refines && !level->title && !level->parents && !t->new_listings[s].by_level &&
         is_left_empty(t, level, t->added[s]);
}

static void edit_levels(Target *t) {
  for (int s = 0; s < t->node->n_states; s++) {
    const Level *level = t->levels[OWN][s];
    Arena *scratch = &t->editor->scratch;
    if (level && t->values.link && is_spent(t, level->stmt, s)) {
      remove_member(t, level->stmt);
    } else if (level) {
      edit_braces(t, level->stmt, t->added[s]);
    } else if (t->added[s] || t->added_parents[s]) {
      const char *block =
          t->added[s] ? arena_printf(scratch, " { %s }", join_texts(t, t->added[s], "; ")) : "";
      add_member(t, EVERY,
                 arena_printf(scratch, "level %s%s%s", state_text(t, t->node->states[s]),
                              t->added_parents[s] ? t->added_parents[s] : "", block));
    }
  }
}

// Replaces the edits by one that has the standard layout, if the declaration had that before.
static void restyle(Target *t) {
  Span span = target_stmt(t)->span, indent = indent_of(span);
  int depth = target_stmt(t)->owner != NULL;
  if (!indent.source || span_length(indent) != depth * FORMAT_INDENT || line_end(t)[0] == '\r')
    return;
  g_autoptr(GString) text = g_string_new(NULL);
  if (!format_declaration(span_text(span), (size_t)span_length(span), depth, text) ||
      text->len != (size_t)span_length(span) || memcmp(text->str, span_text(span), text->len) != 0)
    return;
  g_autoptr(GString) edited = g_string_new(NULL);
  text_edits_apply(t->edits, span, edited);
  if (!format_declaration(edited->str, edited->len, depth, g_string_truncate(text, 0)))
    return;
  g_array_set_size(t->edits, 0);
  add_edit(t, span, arena_strdup(&t->editor->scratch, text->str));
}

static void hand_over(Editor *editor, TextEdit edit) {
  edit.text = arena_strdup(&editor->arena, edit.text);
  g_array_append_val(editor->edits, edit);
}

static void add_numbers(Target *t) {
  guint others = t->edits->len;
  for (guint i = 0; i < t->numbers->len; i++) {
    TextEdit edit = g_array_index(t->numbers, TextEdit, i);
    bool is_rewritten = false;
    for (guint k = 0; k < others; k++)
      is_rewritten |= span_contains(g_array_index(t->edits, TextEdit, k).span, edit.span);
    if (!span_contains(target_stmt(t)->span, edit.span))
      hand_over(t->editor, edit);
    else if (!is_rewritten)
      g_array_append_val(t->edits, edit);
  }
}

void finish_edits(Target *t) {
  edit_levels(t);
  edit_braces(t, target_stmt(t), t->added[t->node->n_states]);
  add_numbers(t);
  if (!text_edits_sort(t->edits))
    refuse(t, "cannot be changed in this way, because two edits of its text would overlap");
  else if (t->reshaped)
    restyle(t);
  for (guint i = 0; i < t->edits->len; i++)
    hand_over(t->editor, g_array_index(t->edits, TextEdit, i));
}
