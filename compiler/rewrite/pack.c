// A draft as bytes: for each file its identity, its text as last read or saved, and its new text.
#include "compiler/rewrite/draft.h"

#include "base/text.h"

#include <errno.h>

#define PACKED_TYPE "a(ayaymay)"

static GVariant *pack_text(const Source *source) {
  return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, source->text, source->length, 1);
}

GBytes *draft_pack(const Draft *draft) {
  GVariantBuilder files;
  g_variant_builder_init(&files, G_VARIANT_TYPE(PACKED_TYPE));
  for (guint i = 0; i < draft->saved->trees->len; i++) {
    const Source *saved = compilation_source(draft->saved, i);
    g_autofree char *identity = file_identity(saved->path);
    g_variant_builder_add(
        &files, "(^ay@aym@ay)", identity, pack_text(saved),
        draft_has_changed(draft, i) ? pack_text(compilation_source(draft->compilation, i)) : NULL);
  }
  g_autoptr(GVariant) packed = g_variant_ref_sink(g_variant_builder_end(&files));
  return g_variant_get_data_as_bytes(packed);
}

typedef struct {
  GVariant *files;
  bool with_changes;
} Unpacking;

static Source *read_packed(void *context, const char *path, const char *identity, GError **error) {
  const Unpacking *from = context;
  for (size_t i = 0; i < g_variant_n_children(from->files); i++) {
    const char *name;
    g_autoptr(GVariant) saved = NULL;
    g_autoptr(GVariant) changed = NULL;
    g_variant_get_child(from->files, i, "(^&ay@aym@ay)", &name, &saved, &changed);
    if (!text_equal(name, identity))
      continue;
    size_t length;
    const char *text =
        g_variant_get_fixed_array(from->with_changes && changed ? changed : saved, &length, 1);
    return source_new(path, text ?: "", length);
  }
  file_error(error, "read", path, ENOENT);
  return NULL;
}

// NULL if it has errors.
static Compilation *compile_packed(Run *run, const char *path, Unpacking from) {
  CompileOptions options = {.reader = {.read = read_packed, .context = &from}, .run = run};
  g_autoptr(Compilation) compilation = compile(path, &options, NULL);
  return compilation && !compilation->diagnostics.errors ? g_steal_pointer(&compilation) : NULL;
}

Draft *draft_unpack(Run *run, const char *path, GBytes *bytes) {
  g_autoptr(GVariant) files =
      g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PACKED_TYPE), bytes, FALSE));
  g_autoptr(Compilation) saved = compile_packed(run, path, (Unpacking){files, false});
  g_autoptr(Compilation) changed = compile_packed(run, path, (Unpacking){files, true});
  if (!saved || !changed || saved->trees->len != changed->trees->len ||
      saved->model.n_nodes != changed->model.n_nodes)
    return NULL;
  return draft_between(run, g_steal_pointer(&saved), g_steal_pointer(&changed));
}
