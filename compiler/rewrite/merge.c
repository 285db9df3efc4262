// One change can move many facts: a rubric's reaches its users, and a rule reshapes its numbers. To
// tell the changes from what follows from them, the draft is built again from what it last read or
// saved. Whatever still differs when its turn comes is a net change, and only those are merged.
#include "compiler/rewrite/merge.h"

#include "base/text.h"
#include "compiler/rewrite/draft.h"
#include "compiler/rewrite/facts.h"

enum { ID_LENGTH = 12 };

typedef struct {
  const Node *node; // in my model
  FactScope scope;
  const Fact *wanted;
  const Facts *before, *after; // of the node, around this change
  bool is_made;
} NetChange;

typedef struct {
  const Compilation *base, *mine;
  Draft *rebuilt, *theirs;
  const char *const *insisted;
  GArray *changes; // of NetChange, in an order in which they can be made
  GPtrArray *kept; // the Facts that those point into
  Arena *arena;
} Merge;

static bool agree(const Fact *a, const Fact *b) {
  return a && b && text_equal(a->value, b->value);
}

static bool set_fact(Draft *draft, const Node *node, const Fact *place, const Fact *wanted) {
  Change change = fact_change(node, place, wanted);
  return draft_apply(draft, &change, false);
}

// Finding the net changes

static const Node *rebuilt_node(const Merge *m, const Node *node) {
  return &draft_compilation(m->rebuilt)->model.nodes[node->index];
}

static Facts *keep_rebuilt_facts(Merge *m, const Node *node, FactScope scope) {
  Facts *facts = facts_of(draft_compilation(m->rebuilt), rebuilt_node(m, node), scope);
  g_ptr_array_add(m->kept, facts);
  return facts;
}

// A change that is refused, such as a curve moved past its neighbour, may pass after the others.
static void rebuild_node(Merge *m, const Node *node, FactScope scope, const Facts *mine) {
  NetChange change = {node, scope, .after = keep_rebuilt_facts(m, node, scope)};
  g_autofree bool *is_set = g_new0(bool, mine->list->len);
  for (guint count = G_MAXUINT; count != m->changes->len;) {
    count = m->changes->len;
    for (guint i = 0; i < mine->list->len; i++) {
      change.wanted = mine->list->pdata[i];
      const Fact *old = facts_find(change.after, change.wanted->key);
      if (is_set[i] || !old || agree(old, change.wanted) ||
          !set_fact(m->rebuilt, rebuilt_node(m, node), old, change.wanted))
        continue;
      is_set[i] = true;
      change.before = change.after;
      change.after = keep_rebuilt_facts(m, node, scope);
      g_array_append_val(m->changes, change);
    }
  }
  change.before = change.after;
  for (guint i = 0; i < mine->list->len; i++) { // what could not be reached is still wanted
    change.wanted = mine->list->pdata[i];
    if (!agree(facts_find(change.after, change.wanted->key), change.wanted))
      g_array_append_val(m->changes, change);
  }
}

static bool may_differ(const Merge *m, const Node *node, FactScope scope) {
  const NodeOrigins *old = &m->base->origins[node->index], *now = &m->mine->origins[node->index];
  if (scope == FACTS_AT_SITES)
    return now->declaration->is_instance || node->terms;
  return (now->rubric && !span_equal(old->rubric->span, now->rubric->span)) ||
         (scope == FACTS_OF_NODE && !span_equal(old->declaration->span, now->declaration->span));
}

static void find_changes(Merge *m, const Node *node, FactScope scope) {
  guint n_changes = m->changes->len, n_kept = m->kept->len;
  Facts *mine = facts_of(m->mine, node, scope);
  g_ptr_array_add(m->kept, mine);
  rebuild_node(m, node, scope, mine);
  if (m->changes->len == n_changes)
    g_ptr_array_set_size(m->kept, (int)n_kept);
}

static bool is_counterpart(const Node *theirs, const Node *mine, FactScope scope) {
  return theirs && (scope != FACTS_OF_RUBRIC || g_strcmp0(theirs->rubric, mine->rubric) == 0);
}

// What several nodes read is found at the first of them, so those that are gone come last.
static void find_all_changes(Merge *m) {
  const Model *model = &m->mine->model, *other = &draft_compilation(m->theirs)->model;
  g_autoptr(GHashTable) theirs = g_hash_table_new(g_str_hash, g_str_equal);
  for (Node *node = other->nodes; node < other->nodes + other->n_nodes; node++)
    g_hash_table_insert(theirs, (char *)node->name, node);
  for (FactScope scope = 0; scope < FACT_SCOPES; scope++)
    for (int is_there = true; is_there >= false; is_there--)
      for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
        if (is_counterpart(g_hash_table_lookup(theirs, node->name), node, scope) == is_there &&
            may_differ(m, node, scope))
          find_changes(m, node, scope);
}

// Making them

static Clash *clash_new(Arena *arena, const NetChange *change, const char *theirs,
                        const char *why_unfitting) {
  Clash clash = {.subject = change->scope == FACTS_OF_RUBRIC
                                ? arena_printf(arena, "rubric %s", change->node->rubric)
                                : change->node->name,
                 .name = arena_strdup(arena, change->wanted->name),
                 .mine = arena_strdup(arena, change->wanted->value),
                 .theirs = arena_strdup(arena, theirs),
                 .why_unfitting = arena_strdup(arena, why_unfitting)};
  g_autofree char *all = g_strjoin("\n", clash.subject, clash.name, clash.mine, theirs, NULL);
  g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
  clash.id = arena_strndup(arena, sum, ID_LENGTH);
  return arena_copy(arena, &clash, sizeof clash);
}

// Says which of their values the change would replace or do away with, or returns NULL.
static char *find_overwritten(const NetChange *change, const Facts *theirs, const Fact *place) {
  if (!agree(place, facts_find(change->before, place->key)))
    return g_strdup(place->value);
  for (guint i = 0; i < change->before->list->len; i++) {
    const Fact *old = change->before->list->pdata[i], *their = facts_find(theirs, old->key);
    const Fact *now = facts_find(change->after, old->key);
    if (their && !agree(old, now) && !agree(their, old) && !agree(their, now))
      return g_strdup_printf("%s, with %s = %s", place->value, their->name, their->value);
  }
  return NULL;
}

// Returns NULL once their draft has the change.
static Clash *make_change(const Merge *m, const NetChange *change) {
  const Compilation *compilation = draft_compilation(m->theirs);
  const Node *node = model_find(&compilation->model, change->node->name);
  if (!is_counterpart(node, change->node, change->scope))
    return clash_new(m->arena, change, NULL, "it is no longer in the model");
  g_autoptr(Facts) facts = facts_of(compilation, node, change->scope);
  const Fact *place = facts_find(facts, change->wanted->key);
  if (!place)
    return clash_new(m->arena, change, NULL, "it no longer has that parameter");
  if (agree(place, change->wanted))
    return NULL;
  g_autofree char *overwritten = find_overwritten(change, facts, place);
  Clash *clash = overwritten ? clash_new(m->arena, change, overwritten, NULL) : NULL;
  if (clash && !g_strv_contains(m->insisted, clash->id))
    return clash;
  if (change->wanted->change.setting == SETTING_TABLE_ROW && !change->wanted->change.probabilities)
    return clash_new(m->arena, change, NULL, "a '?' is written in a text editor");
  if (set_fact(m->theirs, node, place, change->wanted))
    return NULL;
  return clash_new(m->arena, change, NULL, diag_first_error(draft_refusal(m->theirs))->message);
}

static gboolean clash_equal(const void *a, const void *b) {
  return text_equal(((const Clash *)a)->id, ((const Clash *)b)->id);
}

// Tries all that are not made yet, and returns whether any now is.
static bool make_changes(Merge *m, GPtrArray *clashes) {
  bool any = false;
  g_ptr_array_set_size(clashes, 0);
  for (guint i = 0; i < m->changes->len; i++) {
    NetChange *change = &g_array_index(m->changes, NetChange, i);
    if (change->is_made)
      continue;
    Clash *clash = make_change(m, change);
    if (!clash)
      any = change->is_made = true;
    else if (!g_ptr_array_find_with_equal_func(clashes, clash, clash_equal, NULL))
      g_ptr_array_add(clashes, clash);
  }
  return any;
}

GPtrArray *draft_merge(Arena *arena, Draft *theirs, const Draft *mine,
                       const char *const *insisted) {
  g_autoptr(Draft) rebuilt = draft_from(mine->run, mine->saved);
  g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)facts_free);
  Merge m = {mine->saved, mine->compilation,
             rebuilt,     theirs,
             insisted,    ARENA_ARRAY(arena, NetChange),
             kept,        arena};
  find_all_changes(&m);
  GPtrArray *clashes = arena_list(arena);
  while (make_changes(&m, clashes))
    continue;
  return clashes;
}
