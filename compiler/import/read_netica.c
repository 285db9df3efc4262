// Netica files as a whole: one network, or a hub and the spokes whose stubs stand for its nodes.
#include "compiler/import/netica.h"

static void add_spoke(Nets *r, Net *net) {
  const SketchTask *twin = g_hash_table_lookup(r->sketch->tasks, net->name);
  if (twin)
    netica_error(&net->in, NULL, CODE_DAMAGED, "has the same name as the spoke in %s",
                 twin->where.file);
  if (net->nodes->len == 0)
    sketch_drop(r->sketch, "spokes without nodes");
  net->task = sketch_task(r->sketch, netica_where(&net->in, NULL), net->name);
  net->task->title = netica_text(&net->in, "title");
  net->task->description = netica_text(&net->in, "comment");
  net->task->labels = netica_task_labels(&net->in, "pnetLabels");
}

static void share(Nets *r, const char *name, Entry *entry) {
  if (r->n_nets > 1 && !g_hash_table_contains(r->shared, name))
    g_hash_table_insert(r->shared, (char *)name, entry);
}

static void read_nodes(Nets *r, Net *net) {
  for (guint i = 0; i < net->nodes->len; i++) {
    Entry *entry = net->nodes->pdata[i];
    SketchNode *node = entry->node = sketch_add_node(r->sketch, netica_where(&entry->in, NULL),
                                                     netica_true_name(&entry->in), net->task);
    node->kind_is_guessed = true;
    netica_read_node(&entry->in, node);
    if (!net->task)
      sketch_find_task_in_name(r->sketch, node);
    if (r->n_nets > 1)
      share(r, sketch_full_name(r->sketch, node), entry);
  }
  for (guint i = 0; !net->task && i < net->nodes->len; i++)
    share(r, ((Entry *)net->nodes->pdata[i])->in.block->name, net->nodes->pdata[i]);
}

static void add_to_set(const Net *net, const DneBlock *set) {
  const Netica in = {net->in.sketch, net->in.file, set};
  const DneField *members = netica_field(&in, "Nodes");
  for (size_t i = 0; members && i < members->count; i++) {
    const char *name = dne_text(members, i);
    const Entry *entry = name ? g_hash_table_lookup(net->entries, name) : NULL;
    if (!entry)
      netica_error(&in, members, CODE_DAMAGED, "holds '%s', which is no node", name ? name : "?");
    else if (entry->node)
      sketch_add_label(net->in.sketch, entry->node, set->name);
  }
}

// Where Peanut's set of observed nodes is there, the nodes that no set speaks for are skills.
static void read_sets(const Net *net) {
  bool lists_observed = false;
  for (const DneBlock *block = net->in.block->blocks; block; block = block->next)
    if (text_equal(block->keyword, "NodeSet")) {
      add_to_set(net, block);
      lists_observed |= text_equal(block->name, "onodes");
    }
  for (guint i = 0; lists_observed && i < net->nodes->len; i++)
    ((Entry *)net->nodes->pdata[i])->node->kind_is_guessed = false;
}

static bool has_same_states(const DneField *states, const DneField *others) {
  bool same = states->count == others->count;
  for (size_t s = 0; same && s < states->count; s++)
    same = g_strcmp0(dne_text(states, s), dne_text(others, s)) == 0;
  return same;
}

// `input` is what the child calls the stub, or NULL.
static SketchNode *node_behind_stub(const Nets *r, const Netica *stub, const char *input) {
  const char *names[] = {netica_user_text(stub, "Truename"), text_or_null(input),
                         netica_text(stub, "title"), stub->block->name};
  const char *name = NULL;
  const Entry *real = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(names) && !real; i++) {
    name = name ? name : names[i];
    real = names[i] ? g_hash_table_lookup(r->shared, names[i]) : NULL;
  }
  if (!real) {
    netica_error(stub, NULL, CODE_DAMAGED, "stands for '%s', but the hub in %s has no such node",
                 name, r->hub->in.file);
    return NULL;
  }
  const DneField *states = netica_field(stub, "states");
  const DneField *real_states = dne_field(real->in.block, "states");
  if (!states || !real_states || has_same_states(states, real_states))
    return real->node;
  netica_error(stub, states, CODE_DAMAGED, "stands for '%s' in %s, but has other states",
               real->node->name, real->in.file);
  return NULL;
}

static bool read_parents(const Nets *r, const Net *net, const Entry *entry) {
  const Netica *in = &entry->in;
  const DneField *names = netica_field(in, "parents"), *inputs = netica_field(in, "inputs");
  SketchNode *node = entry->node;
  if (names && names->count > MAX_PARENTS)
    return netica_error(in, names, CODE_LIMIT, "has more parents than the limit of %d",
                        MAX_PARENTS);
  node->parents = ARENA_NEW(&r->sketch->arena, SketchNode *, names ? names->count : 0);
  for (size_t k = 0; names && k < names->count; k++) {
    const char *name = dne_text(names, k);
    const Entry *parent = name ? g_hash_table_lookup(net->entries, name) : NULL;
    if (!parent || parent->is_constant)
      return netica_error(in, names, parent ? CODE_UNSUPPORTED : CODE_DAMAGED,
                          "has the parent '%s', which is %s", name ? name : "?",
                          parent ? "a constant, or has no states" : "no node");
    SketchNode *found =
        parent->is_stub ? node_behind_stub(r, &parent->in, dne_text(inputs, k)) : parent->node;
    if (!found || found->n_states == 0)
      return false;
    node->parents[node->n_parents++] = found;
  }
  return true;
}

static double net_weight(const Net *net) {
  return peanut_prior_weight(net->in.sketch, netica_user_text(&net->in, "priorWeight"));
}

static void read_distributions(const Nets *r, const Net *net) {
  double weight = net_weight(net);
  for (guint i = 0; i < net->nodes->len; i++) {
    const Entry *entry = net->nodes->pdata[i];
    netica_read_extras(&entry->in, entry->node);
    if (entry->node->n_states == 0 || !read_parents(r, net, entry))
      continue;
    netica_read_distribution(&entry->in, entry->node, weight);
    netica_read_table_extras(&entry->in, entry->node);
  }
}

void read_netica(Sketch *sketch) {
  Nets r;
  if (!nets_open(&r, sketch))
    return;
  const Netica *in = &r.hub->in;
  sketch->where = netica_where(in, NULL);
  sketch->name = r.hub->name;
  sketch->title = netica_text(in, "title");
  sketch->description = netica_text(in, "comment");
  double weight = net_weight(r.hub);
  sketch->prior_weight = isnan(weight) ? DEFAULT_PRIOR_WEIGHT : weight;
  read_nodes(&r, r.hub);
  for (Net *net = r.nets; net < r.nets + r.n_nets; net++)
    if (net != r.hub) {
      add_spoke(&r, net);
      read_nodes(&r, net);
    }
  for (const Net *net = r.nets; net < r.nets + r.n_nets; net++) {
    read_sets(net);
    read_distributions(&r, net);
  }
  if (sketch_failed(sketch))
    return;
  sketch_value_intervals(sketch);
  sketch_guess_kinds(sketch);
  netica_find_model_missing(sketch);
}
