// Loading a model, and the arguments that name its parts.
#include "base/text.h"
#include "cli/cli.h"

#include <stdio.h>
#include <unistd.h>

Source *cli_read_source(const char *path, size_t limit, GError **error) {
  return text_equal(path, "-") ? source_read_fd(STDIN_FILENO, "<stdin>", limit, error)
                               : source_read(path, limit, error);
}

Compilation *cli_compile(const char *path, LoadFlags flags) {
  static GSList *kept; // tells a leak checker that these are not forgotten
  GError *error = NULL;
  Compilation *compilation = compile(path,
                                     &(CompileOptions){.run = cli_run(),
                                                       .tables_only = flags & LOAD_TABLES_ONLY,
                                                       .recalibrating = flags & LOAD_RECALIBRATING},
                                     &error);
  if (!compilation)
    cli_exit_on_failure(cli_failure(error));
  kept = g_slist_prepend(kept, compilation);
  return kept->data;
}

Compilation *cli_load(const char *path, LoadFlags flags) {
  Compilation *compilation = cli_compile(path, flags);
  const Diagnostics *diagnostics = &compilation->diagnostics;
  bool failed = diagnostics->errors || (flags & LOAD_STRICT && diagnostics->warnings);
  if (failed || !(flags & LOAD_QUIET))
    cli_report(diagnostics);
  if (failed)
    fprintf(stderr, "pnet: %zu error%s and %zu warning%s%s; 'pnet explain CODE' tells more\n",
            diagnostics->errors, plural(diagnostics->errors), diagnostics->warnings,
            plural(diagnostics->warnings),
            diagnostics->errors ? "" : ", which --strict does not allow");
  cli_exit_on_failure(failed ? STATUS_ERRORS : STATUS_DONE);
  return compilation;
}

// Names are compared in NFC, whatever the keyboard sends.
static char *normalized(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return g_utf8_normalize(g_strstrip(valid), -1, G_NORMALIZE_NFC);
}

const Node *cli_find_node(const Model *model, const char *name) {
  g_autofree char *wanted = normalized(name);
  const Node *node = model_find(model, wanted);
  if (node)
    return node;
  g_autofree const char **names = g_new(const char *, (size_t)model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++) {
    names[i] = model->nodes[i].name;
    if (text_equal(model->nodes[i].short_name, wanted))
      cli_refuse("there is no node '%s'; did you mean '%s'?", wanted, names[i]);
  }
  cli_unknown("node", wanted, names, model->n_nodes);
}

// A state may hold commas itself, so the longest one that fits is taken each time.
static void keep_states(const Node *parent, const char *list, bool *left_out) {
  for (const char *at = list;; at++) {
    at += strspn(at, " ");
    size_t length = 0;
    int found = -1;
    for (int s = 0; s < parent->n_states; s++) {
      size_t size = strlen(parent->states[s]);
      if (size > length && strncmp(at, parent->states[s], size) == 0 &&
          (!at[size] || at[size] == ',')) {
        found = s;
        length = size;
      }
    }
    if (found < 0) {
      g_autofree char *state = g_strndup(at, strcspn(at, ","));
      cli_unknown("state", state, parent->states, parent->n_states);
    }
    left_out[found] = false;
    if (!*(at += length))
      return;
  }
}

void cli_parse_where(const Node *node, char **where, Slice *slice) {
  const char *names[MAX_PARENTS], *full_names[MAX_PARENTS];
  bool named[MAX_PARENTS] = {0};
  for (int k = 0; k < node->n_parents; k++) {
    names[k] = node_parent_name(node, k);
    full_names[k] = node->parents[k]->name;
  }
  for (char **option = where; option && *option; option++) {
    g_autofree char *name = normalized(*option);
    char *states = strchr(name, '=');
    if (!states)
      cli_usage_error("--where takes PARENT=STATE[,STATE], not '%s'", name);
    *states++ = '\0';
    g_strchomp(name);
    int k =
        MAX(text_find(names, node->n_parents, name), text_find(full_names, node->n_parents, name));
    if (k < 0)
      cli_unknown("parent", name, names, node->n_parents);
    if (!named[k])
      memset(slice->left_out[k], true, sizeof slice->left_out[k]);
    named[k] = true;
    keep_states(node->parents[k], states, slice->left_out[k]);
  }
}
