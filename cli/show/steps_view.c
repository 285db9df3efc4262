// The steps view: each setting as it ends up, and where it came from.
#include "base/number.h"
#include "cli/show/provenance.h"
#include "cli/show/views.h"
#include "compiler/expand/instances.h"
#include "runtime/model/describe.h"

typedef struct {
  Grid *grid;
  const Node *node;
  const NodeOrigins *origins;
  Provenance *from;
  GString *value;
  const char *step; // or NULL
} StepsView;

// Empties the value and its provenance. `groups` are those that pick the value.
static void end_row(StepsView *v, const char *setting, unsigned groups) {
  grid_texts(v->grid, (const char *[]){v->step ?: "", setting}, 2);
  if (v->node->n_groups) {
    g_autoptr(GString) states = g_string_new(NULL);
    variant_append_states(states, v->node, v->from->variant, groups);
    grid_text(v->grid, states->str);
  }
  grid_texts(v->grid, (const char *[]){v->value->str, v->from->text->str}, 2);
  grid_end_row(v->grid);
  g_string_truncate(v->value, 0);
  g_string_truncate(v->from->text, 0);
}

static void add_field(StepsView *v, const char *setting, const char *value, const Stmt *field) {
  g_string_assign(v->value, value);
  provenance_add_written(v->from, field, field ? field->value : NULL);
  end_row(v, setting, 0);
}

// Moves on to the next variant that differs in these groups, or back to the first at the end.
static bool next_variant(StepsView *v, unsigned groups) {
  do
    v->from->variant = groups ? (v->from->variant + 1) % v->node->n_variants : 0;
  while (!variant_leads(v->node, v->from->variant, groups));
  return v->from->variant > 0;
}

static void add_table(StepsView *v) {
  const Node *node = v->node;
  add_field(v, "table", v->origins->table ? "written" : "equal shares", v->origins->table);
  RowCounts counts = count_rows(node);
  if (counts.calibrated) {
    g_string_printf(v->value, "%zu of %zu", counts.calibrated, node->n_rows);
    provenance_add_table_calibration(v->from);
    end_row(v, "rows calibrated", 0);
  }
  if (counts.unlearnt) {
    g_string_printf(v->value, "%zu of %zu", counts.unlearnt, node->n_rows);
    provenance_add_written(v->from, v->origins->table, NULL);
    end_row(v, "rows to be learnt", 0);
  }
}

static void add_whole_number(StepsView *v, LinkNumber number) {
  const Node *node = v->node;
  const Stmt *field = v->origins->fields[setting_of_parameter(number.kind)];
  unsigned groups = link_number_groups(node, number);
  do {
    number_append(v->value, link_number_value(node, v->from->variant, number), v->from->digits);
    provenance_add_written(v->from, field, field ? field->value : NULL);
    provenance_add_parameters(v->from, whole_number(node, number.kind));
    end_row(v, number.name, groups);
  } while (next_variant(v, groups));
}

// The betas' rows name the shift's line, which says all about a number that is written there.
static bool shift_needs_row(const StepsView *v) {
  const Stmt *field = v->origins->fields[SETTING_SHIFT];
  const Parameter *own = node_parameter(v->node, PARAMETER_SHIFT);
  return field && (!own || own->calibrated || field->is_instance);
}

static void add_link(StepsView *v) {
  const Node *node = v->node;
  const Stmt **given = v->origins->fields;
  if (node->span > 0) {
    add_field(v, "grid", number_text(node->n_states, NUMBER_EXACT).text, given[SETTING_GRID]);
    add_field(v, "span", number_text(node->span, v->from->digits).text, given[SETTING_SPAN]);
  }
  add_field(v, "link", node->link->name, given[SETTING_LINK]);
  LinkNumber numbers[4];
  for (int i = 0, count = describe_link(node, numbers); i < count; i++)
    add_whole_number(v, numbers[i]);
  if (shift_needs_row(v))
    add_whole_number(v, (LinkNumber){"shift", PARAMETER_SHIFT, node->shift});
}

static void add_step_origin(StepsView *v, int s, StepPart part) {
  static const Setting settings[PART_COUNT] = {[PART_RULE] = SETTING_RULE,
                                               [PART_THRESHOLD] = SETTING_THRESHOLD,
                                               [PART_ALPHA] = SETTING_ALPHA,
                                               [PART_BETA] = SETTING_BETA};
  const StepOrigins *origins = &v->origins->steps[s];
  if (part == PART_PARENTS) {
    const Stmt *stmt = origins->parents ?: v->origins->declaration;
    provenance_add_written(v->from, stmt, stmt->kind == STMT_FIELD ? stmt->value : stmt->parents);
    return;
  }
  const Origin *origin = &origins->settings[settings[part]];
  provenance_add_written(v->from, origin->field, origin->value);
  if (part == PART_ALPHA || part == PART_BETA)
    provenance_add_parameters(
        v->from,
        step_numbers(&v->node->steps[s], part == PART_ALPHA ? PARAMETER_ALPHA : PARAMETER_BETA));
  if (part == PART_BETA)
    provenance_add_shift(v->from);
}

static void add_step(StepsView *v, int s) {
  v->step = node_step_name(v->node, s);
  for (StepPart part = 0; part < PART_COUNT; part++) {
    unsigned groups = step_part_groups(v->node, s, part);
    while (describe_step_part(v->value, node_variant(v->node, v->from->variant), s, part,
                              v->from->digits)) {
      add_step_origin(v, s, part);
      end_row(v, step_part_names[part], groups);
      if (!next_variant(v, groups))
        break;
    }
  }
}

void view_steps(Grid *grid, const void *context) {
  const Showing *showing = context;
  const Node *node = showing->node;
  g_auto(Arena) arena = {0};
  Provenance from = provenance_new(&arena, showing->compilation, node, showing->digits);
  g_autoptr(GString) value = g_string_new(NULL);
  StepsView v = {grid, node, &showing->compilation->origins[node->index], &from, .value = value};
  grid_texts(grid, (const char *[]){"step", "setting", "group"}, node->n_groups ? 3 : 2);
  grid_texts(grid, (const char *[]){"value", "from"}, 2);
  grid_end_row(grid);
  if (v.origins->declaration->is_instance && instance_of(v.origins->declaration)->scope) {
    g_string_assign(value, node->name);
    provenance_add_instance(&from);
    end_row(&v, node_kind_name(node->kind), 0);
  }
  if (!node->link) {
    add_table(&v);
    return;
  }
  add_link(&v);
  for (int s = 0; s < node->n_steps; s++) {
    grid_gap(grid);
    add_step(&v, s);
  }
}
