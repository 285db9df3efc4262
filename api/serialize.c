// A model as JSON: {"format": "pnet-model", "version": 1, "name", "files": [TEXT], "paths": {PATH:
// index of a file}}. The main file is the first of both. Paths and texts need not be UTF-8, so they
// are in base64.
#include "api/call.h"
#include "base/json.h"
#include "base/text.h"

#include <errno.h>

static const char FORMAT[] = "pnet-model";
enum { FORMAT_VERSION = 1 };

static void add_path(json_t *paths, const char *path, const Tree *tree) {
  g_autofree char *key = g_base64_encode((const guchar *)path, strlen(path));
  json_object_set_new(paths, key, json_integer(tree->source->rank));
}

char *pnet_serialize(const pnet_model *model) {
  const Compilation *compilation = model->compilation;
  json_t *files = json_array(), *paths = json_object();
  for (guint i = 0; i < compilation->trees->len; i++) {
    const Source *source = compilation_source(compilation, i);
    g_autofree char *text = g_base64_encode((const guchar *)source->text, source->length);
    json_array_append_new(files, json_string_nocheck(text));
  }
  add_path(paths, compilation_source(compilation, 0)->path, compilation->trees->pdata[0]);
  for (guint i = 0; i < compilation->imports->len; i++) {
    const Import *import = &g_array_index(compilation->imports, Import, i);
    if (import->tree)
      add_path(paths, import->path, import->tree);
  }
  GString *out = g_string_new(NULL);
  json_append(out,
              json_pack("{ss si so so so}", "format", FORMAT, "version", FORMAT_VERSION, "name",
                        json_text(compilation->model.name), "files", files, "paths", paths),
              JSON_COMPACT);
  return g_string_free(out, FALSE);
}

typedef struct {
  json_t *files, *paths;
} Archive;

static const json_t *find_index(const Archive *archive, const char *path) {
  g_autofree char *key = g_base64_encode((const guchar *)path, strlen(path));
  return json_object_get(archive->paths, key);
}

static char *identify_archived(void *archive, const char *path) {
  const json_t *index = find_index(archive, path);
  return index ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(index)) : g_strdup("");
}

static char *decode(const char *base64, gsize *size) {
  char *text = g_strdup(base64);
  *size = 0;
  if (strlen(text) > 1) // GLib refuses less
    g_base64_decode_inplace(text, size);
  text[*size] = '\0';
  return text;
}

static Source *read_archived(void *context, const char *path, G_GNUC_UNUSED const char *identity,
                             GError **error) {
  const Archive *archive = context;
  const json_t *index = find_index(archive, path);
  const json_t *file =
      index ? json_array_get(archive->files, (size_t)json_integer_value(index)) : NULL;
  if (!json_is_string(file)) {
    file_error(error, "read", path, ENOENT);
    return NULL;
  }
  gsize size;
  g_autofree char *text = decode(json_string_value(file), &size);
  return source_new(path, text, size);
}

static Compilation *compile_archive(Job *job, Archive *archive, const char *name) {
  gsize size;
  g_autofree char *path = decode(json_object_iter_key(json_object_iter(archive->paths)), &size);
  GError *error = NULL;
  Compilation *compilation =
      compile(path, &(CompileOptions){{identify_archived, read_archived, archive}, .run = job->run},
              &error);
  if (compilation)
    compilation->model.name = arena_strdup(&compilation->arena, name); // see fitted_compile
  else
    job_fail_file(job, error);
  return compilation;
}

pnet_model *pnet_deserialize(pnet_run *run, const char *serialized) {
  Job *job = call_begin(run);
  json_auto_t *json = json_loads(serialized, 0, NULL);
  const char *format, *name;
  int version;
  Archive archive;
  if (json_unpack(json, "{ss si ss so so}", "format", &format, "version", &version, "name", &name,
                  "files", &archive.files, "paths", &archive.paths) < 0 ||
      !text_equal(format, FORMAT) || json_object_size(archive.paths) == 0)
    job_fail(job, JOB_MISUSED, "this is no serialized model, or it is damaged");
  else if (version != FORMAT_VERSION)
    job_fail(job, JOB_MISUSED, "this model was serialized by a newer pnet than " PNET_VERSION);
  else
    return call_end_with_model(run, compile_archive(job, &archive, name));
  return call_end_with_model(run, NULL);
}
