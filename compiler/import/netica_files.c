// The files of one import of Netica networks.
#include "compiler/import/netica.h"

#include "compiler/import/sheets.h"

// By Netica's mark near the top, or by the first word after any comments.
bool looks_like_netica(const Source *source) {
  const char *at = source->text + source_bom(source);
  while (g_ascii_isspace(*at) || (at[0] == '/' && at[1] == '/'))
    at += *at == '/' ? strcspn(at, "\r\n") : 1;
  return g_strstr_len(source->text, MIN(source->length, 1024), "~->[DNET") ||
         (strncmp(at, "bnet", 4) == 0 && g_ascii_isspace(at[4]));
}

static const DneBlock *find_network(Sketch *sketch, const Source *source) {
  const DneBlock *net =
      dne_parse_file(source, sketch->request->converter, &sketch->arena, sketch->diagnostics);
  const DneBlock *odd = net && text_equal(net->keyword, "bnet") ? net->next : net;
  if (odd)
    sketch_error(sketch, (Where){source->path, odd->line}, CODE_UNSUPPORTED,
                 "a file should hold one 'bnet' and nothing else, but here is '%s %s'",
                 odd->keyword, odd->name);
  return odd ? NULL : net;
}

static void check_fields_differ(const Netica *in) {
  static const char *const vital[] = {"states", "levels", "parents", "probs", "functable"};
  unsigned seen = 0;
  for (const DneField *field = in->block->fields; field; field = field->next) {
    int index = text_find(vital, G_N_ELEMENTS(vital), field->name);
    if (index >= 0 && seen >> index & 1)
      netica_error(in, field, CODE_DAMAGED, "has '%s' twice", field->name);
    seen |= index >= 0 ? 1U << index : 0;
  }
}

// Older versions call a constant ASSUME. A caption is a constant too, or else a node that has no
// states, parents or table.
static bool is_constant(const Netica *in, const char *kind) {
  if (kind && !text_equal(kind, "NATURE"))
    return text_equal(kind, "CONSTANT") || text_equal(kind, "ASSUME");
  return text_equal(in->block->keyword, "node") && netica_count_states(in) == 0 &&
         !netica_field(in, "parents") && !netica_field(in, "probs");
}

static void add_entry(Net *net, const DneBlock *block) {
  Entry *entry = ARENA_NEW(&net->in.sketch->arena, Entry, 1);
  const Netica *in = &entry->in;
  entry->in = (Netica){net->in.sketch, net->in.file, block};
  const char *kind = netica_text(in, "kind");
  entry->is_stub = text_equal(block->keyword, "param") || !g_strcmp0(kind, "DISCONNECTED");
  entry->is_constant = is_constant(in, kind);
  if (entry->is_stub)
    net->n_stubs++;
  check_fields_differ(in);
  if (!g_hash_table_insert(net->entries, (char *)block->name, entry))
    netica_error(in, NULL, CODE_DAMAGED, "is declared twice");
  else if (entry->is_constant)
    sketch_drop(in->sketch, netica_field(in, "title") && netica_count_states(in) == 0
                                ? "captions"
                                : "constants");
  else if (!entry->is_stub && kind && !text_equal(kind, "NATURE"))
    netica_error(in, NULL, CODE_UNSUPPORTED,
                 "is a %s node, but a model has chance nodes only; delete it in Netica", kind);
  else if (!entry->is_stub)
    g_ptr_array_add(net->nodes, entry);
}

static bool has_stub_as_parent(const Net *net) {
  for (guint i = 0; net->n_stubs > 0 && i < net->nodes->len; i++) {
    const DneField *parents = dne_field(((Entry *)net->nodes->pdata[i])->in.block, "parents");
    for (size_t k = 0; parents && k < parents->count; k++) {
      const char *name = dne_text(parents, k);
      const Entry *parent = name ? g_hash_table_lookup(net->entries, name) : NULL;
      if (parent && parent->is_stub)
        return true;
    }
  }
  return false;
}

static void open_net(Sketch *sketch, const Source *source, Net *net) {
  *net = (Net){{sketch, source->path, find_network(sketch, source)},
               .entries = arena_by_name(&sketch->arena),
               .nodes = arena_list(&sketch->arena)};
  if (!net->in.block)
    return;
  net->name = netica_true_name(&net->in);
  for (const DneBlock *block = net->in.block->blocks; block; block = block->next)
    if (block->inherits)
      sketch_error(sketch, (Where){source->path, block->line}, CODE_UNSUPPORTED,
                   "'%s' uses inheritance, which is not read; open the file in Netica and save it",
                   block->name);
    else if (text_equal(block->keyword, "node") || text_equal(block->keyword, "param"))
      add_entry(net, block);
    else if (text_equal(block->keyword, "visual"))
      sketch_drop(sketch, "the layout");
    else if (!text_equal(block->keyword, "user") && !text_equal(block->keyword, "NodeSet"))
      sketch_drop(sketch, arena_printf(&sketch->arena, "'%s' blocks", block->keyword));
  net->needs_hub = has_stub_as_parent(net);
}

// The lower, the more a file looks like the hub. The Hub field is often missing or wrong, so it
// only tells apart files that need no hub.
static int spoke_rank(const Net *net) {
  if (net->n_stubs > 0)
    return net->needs_hub ? 3 : 2;
  return netica_user_text(&net->in, "Hub") ? 1 : 0;
}

static void report_missing_hub(const Nets *r) {
  const Netica *in = &r->nets[0].in;
  const char *hub = netica_user_text(in, "Hub");
  SKETCH_HINT(
      r->sketch,
      sketch_error(r->sketch, netica_where(in, NULL), CODE_UNSUPPORTED,
                   "'%s' is a spoke, whose stubs stand for nodes of a hub that is not given",
                   r->nets[0].name),
      "name the hub's file too%s%s", hub ? "; this file calls it " : "", hub ? hub : "");
}

// A file without stubs that has one of the hub's nodes is a whole network, whatever its Hub says.
static bool rivals_hub(const Net *net, const Net *hub) {
  for (guint i = 0; net->n_stubs == 0 && i < net->nodes->len; i++)
    if (g_hash_table_contains(hub->entries, ((Entry *)net->nodes->pdata[i])->in.block->name))
      return true;
  return spoke_rank(net) == spoke_rank(hub);
}

static bool choose_hub(Nets *r) {
  r->hub = r->nets;
  for (Net *net = r->nets; net < r->nets + r->n_nets; net++)
    if (spoke_rank(net) < spoke_rank(r->hub))
      r->hub = net;
  if (r->hub->needs_hub)
    report_missing_hub(r);
  for (const Net *net = r->nets; net < r->nets + r->n_nets && !r->hub->needs_hub; net++)
    if (net != r->hub && rivals_hub(net, r->hub))
      SKETCH_HINT(r->sketch,
                  sketch_error(r->sketch, netica_where(&net->in, NULL), CODE_UNSUPPORTED,
                               "this file and %s are both networks without stubs, so either could "
                               "be the hub",
                               r->hub->in.file),
                  "import one network, or one hub with its spokes");
  return !sketch_failed(r->sketch);
}

// A spoke that was saved from a copy of another network still has that one's name.
static void name_nets(const Nets *r) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) repeated = g_hash_table_new(g_str_hash, g_str_equal);
  for (Net *net = r->nets; net < r->nets + r->n_nets; net++) {
    // Peanut knows a network by its name in the Nets sheet, whatever its file calls it.
    const char *listed = r->listing ? sheets_net_of_file(r->listing, net->in.file) : NULL;
    if (listed && !text_equal(listed, net->in.block->name))
      net->name = listed;
    if (!g_hash_table_add(seen, (char *)net->name))
      g_hash_table_add(repeated, (char *)net->name);
  }
  for (Net *net = r->nets; net < r->nets + r->n_nets; net++) {
    const char *stem = name_of_file(&r->sketch->arena, net->in.file);
    if (net == r->hub || !g_hash_table_contains(repeated, net->name) || text_equal(stem, net->name))
      continue;
    sketch_remark(r->sketch, SEVERITY_NOTE, netica_where(&net->in, NULL), CODE_RENAMED, stem,
                  "another network is called '%s' too, so this spoke has its file's name, '%s'",
                  net->name, stem);
    net->name = stem;
  }
}

static void open_file(Nets *r, const Source *source) {
  bool is_network = looks_like_netica(source);
  if (!is_network && !r->listing && (r->listing = sheets_open_nets(r->sketch, source)))
    return;
  if (is_network || strstr(source->text, "bnet"))
    open_net(r->sketch, source, &r->nets[r->n_nets++]);
  else
    sketch_error(r->sketch, (Where){source->path, 1}, CODE_UNSUPPORTED,
                 "this is not a Netica .dne file, and only one Nets sheet can go with those");
}

bool nets_open(Nets *nets, Sketch *sketch) {
  int count = sketch->request->n_files;
  *nets = (Nets){sketch, .nets = ARENA_NEW(&sketch->arena, Net, count),
                 .shared = arena_by_name(&sketch->arena)};
  for (int i = 0; i < count; i++)
    open_file(nets, sketch->request->files[i]);
  if (nets->n_nets == 0 || sketch_failed(sketch) || !choose_hub(nets))
    return false;
  name_nets(nets);
  if (nets->listing)
    sketch_drop(sketch, "the Nets sheet's titles and descriptions");
  return true;
}
