// The edits for a change, one target at a time.
#include "compiler/rewrite/editor.h"

#include "base/number.h"
#include "compiler/rewrite/sites.h"

// Sites

static bool refuse_node(Editor *editor, const Node *node, const char *why) {
  diag_add_at(editor->refusal, SEVERITY_ERROR, NULL, 0, CODE_EDIT, "'%s' %s", node->name, why);
  return false;
}

static void write_site(Editor *editor, const Site *site, double number) {
  if (number == site->number)
    return;
  const char *text = arena_strdup(&editor->arena, number_text(number, NUMBER_EXACT).text);
  if (site->kind == SITE_FIELD) {
    Target t = target_of_statement(editor, site->owner);
    add_member(&t, EVERY, arena_printf(&editor->scratch, "%s = %s", site->field, text));
    finish_edits(&t);
    return;
  }
  TextEdit edit = site->kind == SITE_CELL ? cell_edit(&editor->arena, site, number)
                                          : (TextEdit){site->span, text};
  g_array_append_val(editor->edits, edit);
}

static bool plan_site(Editor *editor, const Node *node, const Change *change) {
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Site));
  if (number_has_sites(editor->compilation, node, change->at))
    number_sites(editor->compilation, node, change->at, sites);
  if ((guint)change->site >= sites->len ||
      g_array_index(sites, Site, change->site).kind == SITE_NONE)
    return refuse_node(editor, node, "has no one place where that number is written");
  if (!isfinite(change->number))
    return refuse_node(editor, node, "cannot be given a number that is not finite");
  write_site(editor, &g_array_index(sites, Site, change->site), change->number);
  return true;
}

static bool plan_line(Editor *editor, const Node *node, const Change *change) {
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Site));
  if (!change->probabilities || !row_sites(editor->compilation, node, change->row, sites))
    return refuse_node(editor, node, "has no numbers written for that row");
  for (int s = 0; s < node->n_states; s++)
    write_site(editor, &g_array_index(sites, Site, s), change->probabilities[s]);
  return true;
}

// Nodes and rubrics

bool plan_change(Editor *editor, const Change *change) {
  const Node *node = model_find(&editor->compilation->model, change->node);
  if (change->setting == SETTING_SITE)
    return plan_site(editor, node, change);
  if (editor->compilation->origins[node->index].declaration->is_instance)
    return change->setting == SETTING_TABLE_ROW
               ? plan_line(editor, node, change)
               : refuse_node(editor, node, "has no text of its own in which to write that");
  Target t = target_open(editor, node, change->in_rubric);
  if (change->setting == SETTING_LINK) {
    bool wants_table = text_equal(change->name, TABLE_AS_LINK), has_table = !t.link;
    if (wants_table && has_table)
      return true;
    if (wants_table || has_table)
      return write_switch(&t, change->name);
  }
  if (!change_values(&t, change) || !write_target(&t))
    return false;
  if (editor->unnamed->len > 0 && editor->compilation->calibration) // it goes by their names
    return refuse(&t, "cannot override that without renaming a shared number that is calibrated; "
                      "change it where it is written");
  return true;
}

// Fixing the nodes of a rubric

// Whether the node follows its rubric in a setting that decides the shape of others.
static bool follows(const Target *t, Setting setting, int step) {
  return setting == SETTING_Q ? !t->values.link->one_step
                              : find_written(t, OWN, setting, step).text == INHERITED;
}

// Gives a step the rule, gates and parents that it now inherits.
static bool inherit_shape(Target *t, int s) {
  const StepValues *step = &t->values.steps[s];
  Change change = {
      .setting = SETTING_Q, .step = s, .parents = listing_bits(&t->listings[INHERITED][s])};
  if (follows(t, SETTING_Q, s) && !change_values(t, &change))
    return false;
  Written rule = find_written(t, OWN, SETTING_RULE, s);
  change = (Change){.setting = SETTING_RULE, .step = s};
  change.name = rule.value ? rule.value->rule->name : builtin_rules[RULE_COMPENSATORY].name;
  if (follows(t, SETTING_RULE, s) && !change_values(t, &change))
    return false;
  Written gates = find_written(t, OWN, SETTING_THRESHOLD, s);
  bool has_gates = step_rule(t, step)->gated && gates.given && follows(t, SETTING_THRESHOLD, s);
  FOR_BITS (k, has_gates ? step->parents : 0) {
    const Value *leaf = gates.leaves[k];
    change = (Change){.setting = SETTING_THRESHOLD, .step = s, .parent = (int)k};
    change.state = leaf ? (int)leaf_number(t, gates.given->field, leaf, (int)k) : NO_THRESHOLD;
    if (!change_values(t, &change))
      return false;
  }
  return true;
}

// What the node does not override is left to the rubric, where that has the right shape.
static void inherit_numbers(Target *t, int s) {
  for (Setting setting = SETTING_ALPHA; setting <= SETTING_BETA; setting++) {
    Written written = find_written(t, OWN, setting, s);
    double *numbers = t->values.steps[s].numbers[setting];
    bool fits = takes_vector(t, setting, &t->values.steps[s]) || !written.value ||
                written.value->kind != VALUE_VECTOR;
    fits &= !(setting == SETTING_ALPHA && t->values.link->parallel &&
              (written.in_level || written.in_list));
    for (int k = 0; fits && written.text == INHERITED && k < MAX_PARENTS; k++)
      if (!written.given || written.leaves[k])
        numbers[k] =
            written.given ? leaf_number(t, written.given->field, written.leaves[k], k) : OPEN;
  }
}

static bool fix(Target *t, const Block *rubric) {
  target_inherit(t, rubric);
  const Given *link = given_in(t->blocks, SETTING_LINK);
  if (t->blocks[INHERITED]->failed || !t->link)
    return true;
  if (link && !change_values(t, &(Change){.setting = SETTING_LINK, .name = link->value.link->name}))
    return false;
  for (int s = 0; s < t->values.n_steps; s++)
    if (!inherit_shape(t, s))
      return false;
  for (int s = 0; s < t->values.n_steps; s++)
    inherit_numbers(t, s);
  t->values.shift = given_number(given_in(t->blocks, SETTING_SHIFT), 0);
  return write_target(t);
}

bool plan_fixes(Editor *editor, const char *node, const Compilation *broken) {
  const Compilation *compilation = editor->compilation;
  const Model *model = &compilation->model;
  const Stmt *rubric = compilation->origins[model_find(model, node)->index].rubric;
  bool well = true;
  for (int i = 0; well && i < MIN(model->n_nodes, broken->model.n_nodes); i++) {
    const NodeOrigins *origins = &compilation->origins[i], *now = &broken->origins[i];
    if (origins->rubric != rubric || !origins->declaration->brace || now->complete ||
        !now->blocks[INHERITED] || origins->declaration->is_instance || model->nodes[i].terms)
      continue;
    Target t = target_open(editor, &model->nodes[i], false);
    well = fix(&t, now->blocks[INHERITED]);
  }
  return well;
}
