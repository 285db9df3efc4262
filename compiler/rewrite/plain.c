// A model as one file that needs no other: imports stand in their place, and loops and templates
// are written out.
#include "compiler/rewrite/editor.h"

#include "compiler/expand/instances.h"
#include "compiler/print/spell.h"

// A call of `shared`, which one copy after another may hold.
typedef struct {
  const char *name; // of its parameters, without the path to each
  int copies;
} SharedCall;

typedef struct {
  Editor *editor;
  GHashTable *calls; // by a call's first child: SharedCall
  GHashTable *names; // likewise: the let that stands for it
  GString *lets;     // those that the current declaration is the first to use
} PlainWriter;

typedef void (*CallVisitor)(PlainWriter *w, const Expr *expr, SharedCall *call);

static void visit_siblings(PlainWriter *w, const Expr *first, CallVisitor visit) {
  for (const Expr *expr = first; expr; expr = expr->next) {
    SharedCall *call = expr->kind == EXPR_CALL ? g_hash_table_lookup(w->calls, expr->first) : NULL;
    if (call)
      visit(w, expr, call);
    else if (expr->count > 0)
      visit_siblings(w, expr->first, visit);
  }
}

static void visit_calls(PlainWriter *w, const Stmt *stmt, CallVisitor visit) {
  visit_siblings(w, stmt->value, visit);
  FOR_STATEMENTS (member, stmt)
    visit_calls(w, member, visit);
}

static void count_copy(G_GNUC_UNUSED PlainWriter *w, G_GNUC_UNUSED const Expr *expr,
                       SharedCall *call) {
  call->copies++;
}

// Written out twice it would be two parameters.
static void name_call(PlainWriter *w, const Expr *expr, SharedCall *call) {
  if (call->copies < 2 || g_hash_table_contains(w->names, expr->first))
    return;
  const char *name = unused_name(w->editor, call->name);
  g_string_append_printf(w->lets, "let %s = ", name);
  spell_expr(w->lets, expr, NULL);
  g_string_append_c(w->lets, '\n');
  g_hash_table_insert(w->names, expr->first, (char *)name);
}

static void find_calls(PlainWriter *w) {
  const Compilation *compilation = w->editor->compilation;
  Arena *arena = &w->editor->arena;
  for (size_t i = 0; i < compilation->model.n_parameters; i++) {
    const char *name = compilation->model.parameters[i].shared;
    if (!name)
      continue;
    SharedCall call = {.name = arena_strndup(arena, name, strcspn(name, "[( "))};
    g_hash_table_insert(w->calls, compilation->derivations[i]->shared.call->first,
                        arena_copy(arena, &call, sizeof call));
  }
  for (guint i = 0; i < compilation->instances->len; i++)
    visit_calls(w, compilation->instances->pdata[i], count_copy);
}

static bool is_copy_from(const Stmt *instance, const Stmt *declaration) {
  return instance->is_instance && span_contains(declaration->span, instance->span);
}

static void write_instances(Editor *editor) {
  const GPtrArray *declarations = editor->compilation->declarations,
                  *instances = editor->compilation->instances;
  g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL), names = g_hash_table_new(NULL, NULL);
  PlainWriter w = {editor, calls, .names = names};
  find_calls(&w);
  for (guint d = 0, i = 0; d < declarations->len; d++) {
    const Stmt *declaration = declarations->pdata[d];
    bool stays = i < instances->len && instances->pdata[i] == declaration;
    i += stays;
    if (stays && declaration->kind != STMT_TEMPLATE)
      continue;
    g_autoptr(GString) text = g_string_new(NULL);
    w.lets = g_string_new(NULL);
    for (; i < instances->len && is_copy_from(instances->pdata[i], declaration); i++) {
      const Stmt *instance = instances->pdata[i];
      visit_calls(&w, instance, name_call);
      if (text->len > 0)
        g_string_append(text, instance->kind == STMT_TASK ? "\n\n" : "\n");
      spell_declaration(text, instance, names);
    }
    g_string_append(g_string_append(w.lets, w.lets->len ? "\n" : ""), text->str);
    g_array_append_val(editor->edits,
                       ((TextEdit){declaration->span, arena_take(&editor->arena, w.lets)}));
  }
}

static void remove_calibration(Editor *editor) {
  const Stmt *model = editor->compilation->model_stmt;
  Target t = target_of_statement(editor, model);
  remove_member(&t, stmt_field(model, "calibration"));
  finish_edits(&t);
}

// `next` is the number of the import that comes next.
static void append_file(const Editor *editor, guint *next, Source *source, GString *out) {
  const GArray *imports = editor->compilation->imports;
  uint32_t done = source->rank > 0 ? source_bom(source) : 0;
  while (*next < imports->len && g_array_index(imports, Import, *next).stmt->kind == STMT_IMPORT &&
         g_array_index(imports, Import, *next).stmt->span.source == source) {
    const Import *import = &g_array_index(imports, Import, (*next)++);
    text_edits_apply(editor->edits, (Span){source, done, import->stmt->span.start}, out);
    if (import->is_first)
      append_file(editor, next, import->tree->source, out);
    done = import->stmt->span.end;
    done += (uint32_t)strspn(source->text + done, " \t\r;");
    if (out->len > 0 && out->str[out->len - 1] != '\n')
      g_string_append_c(out, '\n');
    done += source->text[done] == '\n';
  }
  text_edits_apply(editor->edits, (Span){source, done, source->length}, out);
}

void append_plain_source(const Compilation *compilation, GString *out) {
  g_auto(Diagnostics) refusal = {0};
  g_auto(Editor) editor = editor_open(compilation, &refusal);
  if (compilation->is_generated)
    write_instances(&editor);
  if (compilation->calibration_path)
    remove_calibration(&editor);
  text_edits_sort(editor.edits);
  append_file(&editor, &(guint){0}, compilation_source(compilation, 0), out);
}
