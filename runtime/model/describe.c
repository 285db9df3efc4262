#include "runtime/model/describe.h"

#include "base/number.h"
#include "base/text.h"
#include "runtime/model/resolved.h"

const char *const step_part_names[] = {"parents", "rule", "threshold", "alpha", "beta"};

static void append_vector(GString *out, const Node *node, const Step *step, StepPart part,
                          int digits) {
  g_string_append_c(out, '(');
  for (int slot = 0, count = 0; slot < step->n_parents; slot++) {
    int parent = step->parents[slot];
    if (part != PART_PARENTS && step_is_gate(step, slot) != (part == PART_THRESHOLD))
      continue;
    g_string_append_printf(out, "%s%s%s", count++ ? ", " : "", node_parent_name(node, parent),
                           part == PART_PARENTS ? "" : ": ");
    if (part == PART_THRESHOLD)
      g_string_append(out, node->parents[parent]->states[step->threshold[slot]]);
    else if (part != PART_PARENTS)
      number_append(out, (part == PART_ALPHA ? step->alpha : step->beta)[slot], digits);
  }
  g_string_append_c(out, ')');
}

bool describe_step_part(GString *out, const Node *node, int step, StepPart part, int digits) {
  const Step *s = &node->steps[step];
  if ((part == PART_THRESHOLD && !s->threshold) || (part == PART_ALPHA && s->n_parents == 0))
    return false;
  if (part == PART_RULE)
    g_string_append(out, s->rule->name);
  else if (part == PART_ALPHA && s->rule->alpha == SHAPE_SCALAR)
    number_append(out, s->alpha[0], digits);
  else if (part == PART_BETA && s->rule->beta == SHAPE_SCALAR)
    number_append(out, s->beta[0], digits);
  else
    append_vector(out, node, s, part, digits);
  return true;
}

int describe_link(const Node *node, LinkNumber numbers[4]) {
  int count = 0;
  if (node->r2 > 0)
    numbers[count++] = (LinkNumber){"r2", PARAMETER_SCALE, node->r2};
  for (ParameterKind kind = PARAMETER_SCALE; kind <= PARAMETER_SLIP; kind++) {
    double value = node->link_numbers[kind - PARAMETER_SCALE];
    bool has_term = node->terms && node->terms[node_whole_number(node, kind)];
    if (value > 0 || has_term || node_parameter(node, kind))
      numbers[count++] = (LinkNumber){parameter_names[kind], kind, value};
  }
  return count;
}

double link_number_value(const Node *node, int variant, LinkNumber number) {
  const Node *own = node_variant(node, variant);
  return text_equal(number.name, "r2") ? own->r2 : variant_whole_value(own, number.kind);
}

double link_number_se(const Node *node, int variant, LinkNumber number) {
  return variant_whole_se(node, variant, number.kind, text_equal(number.name, "r2"));
}

unsigned link_number_groups(const Node *node, LinkNumber number) {
  bool follows_slopes = node->r2 > 0 && text_equal(number.name, "scale");
  return follows_slopes ? step_part_groups(node, 0, PART_ALPHA)
                        : run_groups(node, whole_number(node, number.kind));
}

unsigned step_part_groups(const Node *node, int step, StepPart part) {
  if (part == PART_ALPHA)
    return run_groups(node, step_numbers(&node->steps[step], PARAMETER_ALPHA));
  if (part != PART_BETA)
    return 0;
  return run_groups(node, step_numbers(&node->steps[step], PARAMETER_BETA)) |
         run_groups(node, whole_number(node, PARAMETER_SHIFT));
}

RowCounts count_rows(const Node *node) {
  const WrittenTable *table = &node->table;
  RowCounts counts = {0};
  for (size_t row = 0; (table->calibrated || table->unlearnt) && row < node->n_rows; row++) {
    if (table->calibrated && table->calibrated[row])
      counts.calibrated++;
    else if (table_is_unlearnt(table, row))
      counts.unlearnt++;
  }
  return counts;
}
