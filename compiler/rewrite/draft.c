// A draft is a compilation of texts in memory. Each change plans edits, compiles the edited texts,
// and takes the result if it has no errors.
#include "compiler/rewrite/draft.h"

#include "base/number.h"
#include "compiler/rewrite/editor.h"

// What one change did to one file.
typedef struct {
  guint file;
  size_t offset;
  const char *texts[2]; // what stood there before, and after
  bool begins;          // an undo goes back as far as this
  const char *node;     // that the change named, or NULL
} Splice;

Draft *draft_from(Run *run, const Compilation *compilation) {
  Draft *draft = g_new0(Draft, 1);
  draft->run = run;
  draft->compilation = draft->saved = compilation;
  draft->owned = arena_list(&draft->arena);
  g_ptr_array_set_free_func(draft->owned, (GDestroyNotify)compilation_free);
  draft->history = ARENA_ARRAY(&draft->arena, Splice);
  return draft;
}

static const Compilation *own(const Draft *draft, Compilation *compilation) {
  g_ptr_array_add(draft->owned, compilation);
  return compilation;
}

static void free_unused(const Draft *draft) {
  for (guint i = draft->owned->len; i-- > 0;) {
    const Compilation *c = draft->owned->pdata[i];
    if (c != draft->compilation && c != draft->saved && c != draft->before && c != draft->refused)
      g_ptr_array_remove_index(draft->owned, i);
  }
}

Draft *draft_open(Run *run, const char *path, GError **error) {
  Compilation *compilation = compile(path, &(CompileOptions){.run = run}, error);
  Draft *draft = compilation ? draft_from(run, compilation) : NULL;
  if (draft)
    own(draft, compilation);
  return draft;
}

static void forget_refusal(Draft *draft) {
  diag_free(&draft->refusal);
  draft->refused = NULL;
  free_unused(draft);
}

void draft_free(Draft *draft) {
  if (!draft)
    return;
  diag_free(&draft->refusal);
  arena_free(&draft->arena);
  g_free(draft);
}

const Compilation *draft_compilation(const Draft *draft) {
  return draft->compilation;
}

const Compilation *draft_saved(const Draft *draft) {
  return draft->saved;
}

const Diagnostics *draft_refusal(const Draft *draft) {
  return draft->refusal.errors == 0 && draft->refused ? &draft->refused->diagnostics
                                                      : &draft->refusal;
}

// Compiling

// The text of each of its files after the edits.
static GString **edited_texts(Arena *arena, const Compilation *compilation, const GArray *edits) {
  GString **texts = ARENA_NEW(arena, GString *, compilation->trees->len);
  for (guint i = 0; i < compilation->trees->len; i++) {
    texts[i] = arena_string(arena);
    text_edits_apply(edits, source_span(compilation_source(compilation, i)), texts[i]);
  }
  return texts;
}

static const Compilation *compile_texts(const Draft *draft, GString *const *texts) {
  CompileOptions options = {.run = draft->run};
  return own(draft, compile_again(draft->compilation, texts, NULL, &options));
}

static const Compilation *compile_edits(const Draft *draft, Editor *editor) {
  if (editor->edits->len == 0)
    return editor->compilation;
  text_edits_sort(editor->edits);
  g_auto(Arena) arena = {0};
  return compile_texts(draft, edited_texts(&arena, editor->compilation, editor->edits));
}

static const Compilation *name_shared(const Draft *draft, Editor *editor) {
  plan_names(editor);
  return compile_edits(draft, editor);
}

// History

static Splice splice_between(Arena *arena, guint file, const Source *old, const Source *now) {
  size_t start = 0, end = 0, shorter = MIN(old->length, now->length);
  while (start < shorter && old->text[start] == now->text[start])
    start++;
  while (start + end < shorter &&
         old->text[old->length - end - 1] == now->text[now->length - end - 1])
    end++;
  return (Splice){file, start,
                  .texts = {arena_strndup(arena, old->text + start, old->length - start - end),
                            arena_strndup(arena, now->text + start, now->length - start - end)}};
}

// Makes `result` the draft's model. Returns whether any text has changed.
static bool take(Draft *draft, const Compilation *result, const char *node, bool merge) {
  bool changed = false;
  for (guint i = 0; i < draft->saved->trees->len; i++) {
    const Source *old = compilation_source(draft->compilation, i),
                 *now = compilation_source(result, i);
    if (span_equal(source_span(old), source_span(now)))
      continue;
    Splice splice = splice_between(&draft->arena, i, old, now);
    splice.begins = !changed && !merge;
    splice.node = arena_strdup(&draft->arena, node);
    g_array_set_size(draft->history, draft->done++);
    g_array_append_val(draft->history, splice);
    changed = true;
  }
  draft->compilation = result;
  return changed;
}

Draft *draft_between(Run *run, Compilation *saved, Compilation *changed) {
  Draft *draft = draft_from(run, saved);
  own(draft, saved);
  take(draft, own(draft, changed), NULL, false);
  return draft;
}

static void apply_splice(GString **texts, const Splice *splice, bool forwards) {
  GString *text = texts[splice->file];
  g_string_erase(text, (gssize)splice->offset, (gssize)strlen(splice->texts[!forwards]));
  g_string_insert(text, (gssize)splice->offset, splice->texts[forwards]);
}

bool draft_can_undo(const Draft *draft) {
  return draft->done > 0;
}

bool draft_can_redo(const Draft *draft) {
  return draft->done < draft->history->len;
}

const char *draft_node_to_undo(const Draft *draft) {
  return draft_can_undo(draft) ? g_array_index(draft->history, Splice, draft->done - 1).node : NULL;
}

const char *draft_node_to_redo(const Draft *draft) {
  return draft_can_redo(draft) ? g_array_index(draft->history, Splice, draft->done).node : NULL;
}

static bool travel(Draft *draft, bool forwards) {
  if (!(forwards ? draft_can_redo(draft) : draft_can_undo(draft)))
    return false;
  g_auto(Arena) arena = {0};
  GString **texts = edited_texts(&arena, draft->compilation, &(GArray){0});
  const Splice *history = ARRAY_ITEMS(draft->history, Splice);
  do
    apply_splice(texts, &history[forwards ? draft->done++ : --draft->done], forwards);
  while (draft_can_redo(draft) && !history[draft->done].begins);
  draft->before = NULL;
  draft->has_step = false;
  forget_refusal(draft);
  draft->compilation = compile_texts(draft, texts);
  free_unused(draft);
  return true;
}

bool draft_undo(Draft *draft) {
  return travel(draft, false);
}

bool draft_redo(Draft *draft) {
  return travel(draft, true);
}

// Changes

// Returns the edited model, with or without errors; or `from` after a refusal.
static const Compilation *apply(Draft *draft, const Compilation *from, const Change *change) {
  g_auto(Editor) editor = editor_open(from, &draft->refusal);
  if (from->diagnostics.errors || !plan_change(&editor, change))
    return from;
  if (editor.unnamed->len > 0)
    return apply(draft, name_shared(draft, &editor), change);
  const Compilation *result = compile_edits(draft, &editor);
  if (!change->in_rubric || !result->diagnostics.errors)
    return result;
  guint planned = editor.edits->len;
  bool well = plan_fixes(&editor, change->node, result);
  if (well && editor.edits->len == planned)
    return result;
  g_ptr_array_remove(draft->owned, (Compilation *)result);
  return well ? compile_edits(draft, &editor) : from;
}

// Says what a change sets.
static const char *describe_drag(Arena *arena, const Change *c) {
  return arena_printf(arena, "%s %d %d %d %d %d %zu %d %d", c->node, c->in_rubric, c->setting,
                      c->step, c->parent, c->is_r2, c->row, c->at, c->site);
}

static bool is_refused(const Draft *draft, const Compilation *result) {
  return result->diagnostics.errors || draft->refusal.errors;
}

// Takes the result unless it is refused, and returns whether it did.
static bool conclude(Draft *draft, const Compilation *result, const char *node) {
  if (is_refused(draft, result))
    draft->refused = result;
  else
    draft->has_step |= take(draft, result, node, draft->has_step);
  free_unused(draft);
  return !draft->refused;
}

bool draft_apply(Draft *draft, const Change *change, bool merge) {
  forget_refusal(draft);
  const char *drag = describe_drag(&draft->arena, change);
  if (!merge) {
    draft->before = NULL;
    draft->has_step = false;
  }
  bool goes_on = draft->before && text_equal(drag, draft->dragged);
  const Compilation *start = goes_on ? draft->before : draft->compilation;
  const Compilation *result = apply(draft, start, change);
  if (!is_refused(draft, result)) {
    draft->before = change->setting == SETTING_Q ? NULL : start; // parents are ticked one by one
    draft->dragged = drag;
  }
  return conclude(draft, result, change->node);
}

// Fitted values

// Returns whether any node that the checker refused, or that rounding spoilt, could be given more.
static bool add_digits(const Compilation *result, const Model *fitted, int *digits) {
  bool added = false;
  for (int i = 0; i < MIN(fitted->n_nodes, result->model.n_nodes); i++) {
    bool is_well = result->diagnostics.errors
                       ? result->origins[i].complete
                       : node_matches(&fitted->nodes[i], &result->model.nodes[i]);
    if (!is_well && digits[i] > 0 && digits[i] < NUMBER_MAX_DIGITS) {
      digits[i] = MIN(digits[i] + MORE_DIGITS, NUMBER_MAX_DIGITS);
      added = true;
    }
  }
  return added;
}

static const Compilation *match(Draft *draft, const Compilation *from, const Model *fitted,
                                const int *digits) {
  g_auto(Editor) editor = editor_open(from, &draft->refusal);
  if (from->diagnostics.errors || !check_outline(from, fitted, &draft->refusal) ||
      !plan_match(&editor, fitted, digits))
    return from;
  if (editor.unnamed->len > 0)
    return match(draft, name_shared(draft, &editor), fitted, digits);
  return compile_edits(draft, &editor);
}

bool draft_match(Draft *draft, const Model *fitted, int digits) {
  draft->before = NULL;
  draft->has_step = false;
  forget_refusal(draft);
  g_autofree int *node_digits = g_new0(int, (size_t)fitted->n_nodes);
  for (int i = 0; i < fitted->n_nodes; i++)
    node_digits[i] = digits;
  const Compilation *result;
  do {
    free_unused(draft);
    result = match(draft, draft->compilation, fitted, node_digits);
  } while (!draft->refusal.errors && add_digits(result, fitted, node_digits));
  if (!is_refused(draft, result))
    check_match(result, fitted, &draft->refusal);
  return conclude(draft, result, NULL);
}

// Saving

bool draft_is_changed(const Draft *draft) {
  for (guint i = 0; i < draft->saved->trees->len; i++)
    if (draft_has_changed(draft, i))
      return true;
  return false;
}

bool draft_is_stale(const Draft *draft) {
  for (guint i = 0; i < draft->saved->trees->len; i++)
    if (!source_is_on_disk(compilation_source(draft->saved, i), NULL))
      return true;
  return false;
}

bool draft_save(Draft *draft, GError **error) {
  guint count = draft->saved->trees->len;
  g_autofree Replacement *files = g_new(Replacement, count);
  for (guint i = 0; i < count; i++) {
    const Source *now = compilation_source(draft->compilation, i);
    files[i] = (Replacement){compilation_source(draft->saved, i),
                             draft_has_changed(draft, i) ? now->text : NULL, .length = now->length};
  }
  if (!sources_replace(files, count, error))
    return false;
  draft->saved = draft->compilation;
  free_unused(draft);
  return true;
}
