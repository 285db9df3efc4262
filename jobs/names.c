#include "jobs/names.h"

#include "base/text.h"

// Names are compared in NFC, whatever the keyboard sends.
static char *normalized(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return g_utf8_normalize(g_strstrip(valid), -1, G_NORMALIZE_NFC);
}

const Node *job_find_node(Job *job, const Model *model, const char *name) {
  g_autofree char *wanted = normalized(name);
  const Node *node = model_find(model, wanted);
  if (node)
    return node;
  g_autofree const char **names = g_new(const char *, (size_t)model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++) {
    names[i] = model->nodes[i].name;
    if (text_equal(model->nodes[i].short_name, wanted))
      job_fail(job, JOB_REFUSED, "there is no node '%s'; did you mean '%s'?", wanted, names[i]);
  }
  job_fail_unknown(job, "node", wanted, names, model->n_nodes);
  return NULL;
}

void job_find_nodes(Job *job, const Model *model, char **lists, GPtrArray *nodes) {
  for (; lists && *lists; lists++) {
    g_auto(GStrv) names = g_strsplit(*lists, ",", -1);
    if (!names[0])
      job_fail(job, JOB_MISUSED, "a list of nodes is empty");
    for (char **name = names; *name && !job->failure; name++) {
      const Node *node = job_find_node(job, model, *name);
      if (node && !g_ptr_array_find(nodes, node, NULL))
        g_ptr_array_add(nodes, (Node *)node);
    }
  }
}

Hypothesis job_read_hypothesis(Job *job, const Model *model, const char *option, const char *text) {
  Hypothesis hypothesis = {0};
  g_auto(GStrv) parts = g_strsplit(text, "=", 2);
  if (g_strv_length(parts) != 2) {
    job_fail(job, JOB_MISUSED, "%s takes SKILL=STATE, not '%s'", job_option(job, option), text);
    return hypothesis;
  }
  const Node *skill = job_find_node(job, model, g_strstrip(parts[0]));
  const char *fault =
      skill ? hypothesis_read(&job->arena, skill, g_strstrip(parts[1]), &hypothesis) : NULL;
  if (fault)
    job_fail(job, JOB_REFUSED, "%s", fault);
  return hypothesis;
}

// A state may hold commas itself, so the longest one that fits is taken each time.
static bool keep_states(Job *job, const Node *parent, const char *list, bool *left_out) {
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
      return job_fail_unknown(job, "state", state, parent->states, parent->n_states);
    }
    left_out[found] = false;
    if (!*(at += length))
      return true;
  }
}

bool job_read_where(Job *job, const Node *node, char **where, Slice *slice) {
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
      return job_fail(job, JOB_MISUSED, "%s takes PARENT=STATE[,STATE], not '%s'",
                      job_option(job, "where"), name);
    *states++ = '\0';
    g_strchomp(name);
    int k =
        MAX(text_find(names, node->n_parents, name), text_find(full_names, node->n_parents, name));
    if (k < 0)
      return job_fail_unknown(job, "parent", name, names, node->n_parents);
    if (!named[k])
      memset(slice->left_out[k], true, sizeof slice->left_out[k]);
    named[k] = true;
    if (!keep_states(job, node->parents[k], states, slice->left_out[k]))
      return false;
  }
  return true;
}
