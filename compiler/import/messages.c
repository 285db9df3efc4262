// What an import has to say.
#include "compiler/import/sketch.h"

// Of the remarks of one kind, so many are spelt out. The last of them names the other subjects.
static const guint most_alike[] = {[SEVERITY_WARNING] = 3, [SEVERITY_NOTE] = 1};

typedef struct {
  Severity severity;
  Where where;
  Code code;
  const char *message;
  const GPtrArray *subjects; // of its kind, if it is the last that is spelt out; else NULL
} Remark;

Diagnostic *sketch_error(Sketch *sketch, Where where, Code code, const char *format, ...) {
  g_autofree char *message = FORMATTED(format);
  return diag_add_at(sketch->diagnostics, SEVERITY_ERROR, where.file, where.line, code, "%s",
                     message);
}

// `format` only tells the kind.
static void add_remark(Sketch *sketch, Remark remark, const char *format, const char *subject) {
  g_autofree char *kind = g_strconcat(explanations[remark.code].name, format, NULL);
  if (subject &&
      !g_hash_table_add(sketch->remarked, arena_printf(&sketch->arena, "%s%s", kind, subject)))
    return;
  const GPtrArray *subjects = buckets_add(&sketch->subjects, kind, subject);
  if (subject && subjects->len > most_alike[remark.severity])
    return;
  remark.subjects = subject && subjects->len == most_alike[remark.severity] ? subjects : NULL;
  remark.message = arena_strdup(&sketch->arena, remark.message);
  g_ptr_array_add(sketch->remarks, arena_copy(&sketch->arena, &remark, sizeof remark));
}

void sketch_remark(Sketch *sketch, Severity severity, Where where, Code code, const char *subject,
                   const char *format, ...) {
  g_autofree char *message = FORMATTED(format);
  add_remark(sketch, (Remark){severity, where, code, .message = message}, format, subject);
}

void node_remark(Sketch *sketch, Severity severity, const SketchNode *node, Code code,
                 const char *format, ...) {
  g_autofree char *text = FORMATTED(format);
  const char *name = sketch_full_name(sketch, node);
  g_autofree char *message = g_strdup_printf("'%s' %s", name, text);
  add_remark(sketch, (Remark){severity, node->where, code, .message = message}, format, name);
}

void sketch_drop(Sketch *sketch, const char *what) {
  if (!g_ptr_array_find_with_equal_func(sketch->dropped, what, g_str_equal, NULL))
    g_ptr_array_add(sketch->dropped, (char *)what);
}

const char *sketch_list(Sketch *sketch, const GPtrArray *names) {
  return text_list(&sketch->arena, (const char *const *)names->pdata, (int)names->len, "and");
}

static const char *name_others(Sketch *sketch, const Remark *r) {
  guint told = most_alike[r->severity];
  if (!r->subjects || r->subjects->len == told)
    return "";
  return arena_printf(&sketch->arena, "; likewise %s",
                      text_list(&sketch->arena, (const char *const *)r->subjects->pdata + told,
                                (int)(r->subjects->len - told), "and"));
}

// Warnings go first, so that the notes cannot hide them.
void sketch_hand_over_remarks(Sketch *sketch) {
  if (sketch->dropped->len > 0)
    sketch_remark(sketch, SEVERITY_NOTE, (Where){0}, CODE_DROPPED, NULL,
                  "left behind, since a model has no place for them: %s",
                  sketch_list(sketch, sketch->dropped));
  for (Severity severity = SEVERITY_WARNING; severity <= SEVERITY_NOTE; severity++)
    for (guint i = 0; i < sketch->remarks->len; i++) {
      const Remark *r = sketch->remarks->pdata[i];
      if (r->severity == severity)
        diag_add_at(sketch->diagnostics, severity, r->where.file, r->where.line, r->code, "%s%s",
                    r->message, name_others(sketch, r));
    }
}

const char *sketch_full_name(Sketch *sketch, const SketchNode *node) {
  return node->task ? arena_printf(&sketch->arena, "%s.%s", node->task->name, node->name)
                    : node->name;
}
