#include "runtime/export/names.h"

#include "base/text.h"
#include "runtime/export/peanut.h"

enum { FEW_NOTES = 10 };

static bool is_plain(const char *name) {
  if (!g_ascii_isalpha(*name))
    return false;
  while (g_ascii_isalnum(*name) || *name == '_')
    name++;
  return !*name;
}

static bool is_reserved(const NameRule *rule, const char *name) {
  size_t length = strlen(name);
  for (const char *at = rule->reserved; at && at[1]; at = strchr(at + 1, ' '))
    if (at[1] == *name && strncmp(at + 1, name, length) == 0 && at[1 + length] == ' ')
      return true;
  return false;
}

static bool fits(const NameRule *rule, const char *name) {
  if (rule->fix && !is_plain(name)) {
    g_autofree char *copy = g_strdup(name);
    rule->fix(copy);
    return g_str_is_ascii(name) && text_equal(copy, name);
  }
  return is_plain(name) && (!rule->longest || strlen(name) <= rule->longest) &&
         !is_reserved(rule, name) && !(rule->find_keyword && rule->find_keyword(name));
}

// A letter loses its accents; one of another script is spelt by its code point.
static void append_in_ascii(GString *out, const char *at) {
  gunichar c = g_utf8_get_char(at);
  g_autofree char *one = g_strndup(at, (size_t)(g_utf8_next_char(at) - at));
  g_autofree char *ascii = g_str_to_ascii(one, "C");
  if (is_plain(ascii))
    g_string_append(out, ascii);
  else if (g_unichar_isalnum(c) || g_unichar_ismark(c))
    g_string_append_printf(out, "u%04X", c);
  else
    g_string_append_c(out, '_');
}

static void spell_in_ascii(GString *out, const NameRule *rule, const char *name) {
  g_string_truncate(out, 0);
  for (const char *at = name; *at; at = g_utf8_next_char(at)) {
    if (*at & 0x80)
      append_in_ascii(out, at);
    else if (rule->fix || g_ascii_isalnum(*at) || *at == '_')
      g_string_append_c(out, *at);
    else if (out->len == 0 || out->str[out->len - 1] != '_')
      g_string_append_c(out, '_');
  }
}

static void make_plain(GString *name, const NameRule *rule, char prefix) {
  if (!g_ascii_isalpha(name->str[0]))
    g_string_prepend_c(name, prefix);
  if (is_reserved(rule, name->str))
    g_string_append_c(name, '_');
  for (char *word; rule->find_keyword && (word = (char *)rule->find_keyword(name->str));)
    *word = g_ascii_toupper(*word);
  if (rule->longest && name->len > rule->longest)
    peanut_cut_name(name);
}

static void fix(GString *out, const NameRule *rule, char prefix, const char *name) {
  g_autofree char *valid = g_utf8_make_valid(name, -1); // a model may be named after its file
  // as.IDname keeps letters beyond ASCII, which Netica refuses.
  if (rule->by_peanut && fits(rule, peanut_id_name(out, valid)))
    return;
  spell_in_ascii(out, rule, valid);
  if (rule->fix)
    rule->fix(out->str);
  else
    make_plain(out, rule, prefix);
}

// Each name in `taken` is folded, and has the last number that was tried after it.
const char *name_claim(Arena *arena, GHashTable *taken, GHashTable *avoid, const char *name,
                       size_t longest) {
  const char *wanted = text_fold(arena, name), *key = wanted, *claimed = name;
  int number = MAX(1, GPOINTER_TO_INT(g_hash_table_lookup(taken, wanted)));
  while (g_hash_table_contains(taken, key) || (avoid && g_hash_table_contains(avoid, key))) {
    const char *suffix = arena_printf(arena, "_%d", ++number);
    size_t kept = longest ? longest - strlen(suffix) : strlen(name);
    claimed = arena_printf(arena, "%.*s%s", (int)kept, name, suffix);
    key = text_fold(arena, claimed);
  }
  g_hash_table_insert(taken, (char *)key, NULL);
  g_hash_table_insert(taken, (char *)wanted, GINT_TO_POINTER(number));
  return claimed;
}

const char *const *names_fit(Arena *arena, const NameRule *rule, char prefix,
                             const char *const *names, int count) {
  int first = 0;
  while (first < count && fits(rule, names[first]))
    first++;
  if (first == count)
    return names;
  const char **fitted = ARENA_NEW(arena, const char *, count);
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  for (int i = 0; i < count; i++)
    if (fits(rule, names[i]))
      g_hash_table_insert(taken, (char *)text_fold(arena, fitted[i] = names[i]), NULL);
  g_autoptr(GString) name = g_string_new(NULL);
  for (int i = first; i < count; i++) {
    if (fitted[i])
      continue;
    fix(name, rule, prefix, names[i]);
    fitted[i] = name_claim(arena, taken, NULL, arena_strdup(arena, name->str), rule->longest);
  }
  return fitted;
}

const char *name_fit(Arena *arena, const NameRule *rule, const char *name) {
  return names_fit(arena, rule, 'n', &name, 1)[0];
}

Names *names_new(Export *export, const NameRule *node_rule, const NameRule *state_rule) {
  const Model *model = export->model;
  Arena *arena = &export->arena;
  const char **full_names = ARENA_NEW(arena, const char *, model->n_nodes);
  const char *const **states = ARENA_NEW(arena, const char *const *, model->n_nodes);
  const Node *changed = NULL; // the last node whose states were: the next ones are often the same
  for (int i = 0; i < model->n_nodes; i++) {
    const Node *node = &model->nodes[i];
    full_names[i] = node->name;
    states[i] = changed && changed->n_states == node->n_states &&
                        texts_equal(changed->states, node->states, node->n_states)
                    ? states[changed->index]
                    : names_fit(arena, state_rule, 's', node->states, node->n_states);
    changed = states[i] == node->states ? changed : node;
  }
  Names *names = ARENA_NEW(arena, Names, 1);
  *names = (Names){export, name_fit(arena, node_rule, model->name),
                   names_fit(arena, node_rule, 'n', full_names, model->n_nodes), .states = states};
  return names;
}

#define NOTE(export, where, ...)                                                                   \
  diag_add_at(&(export)->run->diagnostics, SEVERITY_NOTE, where, 0, CODE_RENAMED, __VA_ARGS__)

void names_note(Export *export, const char *where, const char *what, const char *name,
                const char *written) {
  NOTE(export, where, "%s '%s' is written as %s", what, name, written);
}

static bool only_dot_changed(const Node *node, const char *written) {
  size_t length = node->task ? strlen(node->task->name) : 0;
  return length && strncmp(written, node->name, length) == 0 && written[length] == '_' &&
         text_equal(written + length + 1, node->short_name);
}

static void report_nodes(Export *export, const Names *names, const char *where, int most) {
  bool said_dot = false;
  int count = 0;
  for (int i = 0; i < export->model->n_nodes; i++) {
    const Node *node = &export->model->nodes[i];
    const char *written = names->nodes[i];
    if (written == node->name || written == node->short_name)
      continue;
    bool dot = only_dot_changed(node, written);
    if (dot ? !said_dot : ++count <= most)
      NOTE(export, where, "%s '%s' is written as %s%s", node_kind_name(node->kind), node->name,
           written, dot ? ", and the tasks' other nodes likewise" : "");
    said_dot |= dot;
  }
  if (count > most)
    NOTE(export, where, "%d more name%s changed; each node keeps its true name as Truename",
         count - most, count - most == 1 ? " is" : "s are");
}

static char *describe_changes(const Node *node, const char *const *written) {
  GString *text = g_string_new(NULL);
  for (int s = 0; s < node->n_states; s++)
    if (!text_equal(written[s], node->states[s]))
      g_string_append_printf(text, "%s'%s' to '%s'", text->len ? ", " : "", node->states[s],
                             written[s]);
  return g_string_free(text, FALSE);
}

static void report_states(Export *export, const Names *names, const char *where) {
  g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const char *const *last = NULL;
  for (int i = 0; i < export->model->n_nodes; i++) {
    const Node *node = &export->model->nodes[i];
    if (names->states[i] == node->states || names->states[i] == last)
      continue;
    // All grids' names change in one way, which the last name shows.
    int end = node->n_states - 1;
    char *changes = node->span > 0 ? g_strdup("") : describe_changes(node, last = names->states[i]);
    if (!g_hash_table_add(said, changes))
      continue;
    if (node->span > 0)
      NOTE(export, where,
           "states of '%s', and of any other grid, get _ for a sign or point: '%s' to '%s'",
           node->name, node->states[end], names->states[i][end]);
    else
      NOTE(export, where, "states of '%s', and of nodes like it, are changed: %s", node->name,
           changes);
  }
}

void names_report(Export *export, const Names *names, const char *where, bool keeps_true_names) {
  if (names->model != export->model->name)
    names_note(export, where, "model", export->model->name, names->model);
  report_nodes(export, names, where, keeps_true_names ? FEW_NOTES : G_MAXINT);
  report_states(export, names, where);
}

void names_append_parents(GString *out, const Names *names, const Node *node, const char *between) {
  for (int k = 0; k < node->n_parents; k++)
    APPEND(out, k ? between : "", names_parent(names, node, k));
}

void names_append_rows(GString *out, const Names *names, const Rows *rows, const RowStyle *style) {
  const char *const *states[MAX_PARENTS];
  for (int k = 0; k < rows->node->n_parents; k++)
    states[k] = names->states[rows->node->parents[k]->index];
  append_rows(out, rows, style, states, names->export->digits);
}
