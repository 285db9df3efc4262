// Random edits to random models: the edited node has the asked value, and nothing else moves.
#include "runtime/model/parameters.h"
#include "tests/unit/unit.h"

#include "base/text.h"
#include "compiler/diff/diff.h"
#include "compiler/print/print.h"
#include "compiler/rewrite/edit.h"
#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"

#include <math.h>
#include <stdio.h>

enum { MODELS = 150, EDITS = 60, ITEMS = 4 };

static GRand *dice;

static int roll(int sides) {
  return g_rand_int_range(dice, 0, sides);
}

static double draw(double low, double high) {
  return round(g_rand_double_range(dice, low, high) * 100) / 100;
}

#define ONE_OF(...)                                                                                \
  ((const char *[]){__VA_ARGS__})[roll((int)G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))]

// Models

// The lines of a block over the parents $1, $2 and $3, with `;` between them.
static char *random_block(void) {
  const char *states = "states = [F, \"so so\", 0]; ";
  const char *alpha = ONE_OF("", "alpha = Steep; ", "ln_alpha = (log(1.2), 0, -0.25); ",
                             "alpha = Slopes; ", "alpha = ($3: 1 / 3, $1: 1.5, $2: Steep); ",
                             "ln_alpha = 0.1; ", "alpha = (1, # first\n 2, # second\n 0.5); ");
  const char *beta = ONE_OF("", "beta = Steps; ", "intercept = [-1, 0.5]; ",
                            "beta = [\"so so\": Easy, F: (0.5)]; ", "beta = [1, # hard\n 0]; ");
  const char *shift = ONE_OF("", "", "shift = 0.4; ");
  switch (roll(9)) {
  case 0:
    return g_strconcat(alpha, shift, ONE_OF("", "beta = Easy; ", "intercept = 0.3; guess = 0.2; "),
                       NULL);
  case 1:
    return g_strconcat(states, "link = gradedResponse; ", alpha, beta, shift, NULL);
  case 2:
    return g_strconcat(states, "link = normalLink; ", alpha, shift,
                       ONE_OF("r2 = 0.6; ", "scale = 0.5; "),
                       ONE_OF("", "beta = [0.25]; ", "intercept = Easy; "), NULL);
  case 3:
    return g_strconcat(states,
                       ONE_OF("q = Rows; ", "q = [F: ($2: 1, $1: 0, $3: 1), \"so so\": 1]; "),
                       alpha, beta, NULL);
  case 4:
    return g_strconcat("level F($3, $1) \"Best\" { rule = OffsetConjunctive; beta = (0.5, -inf) }; "
                       "level P($2)",
                       ONE_OF("", " { intercept = 1; ln_alpha = (0.2) }", " {}"), "; level N; ",
                       shift, ONE_OF("", "alpha = Steep; "), NULL);
  case 5:
    return g_strconcat(states, "rule = [Inhibitor, ", ONE_OF("Inhibitor", "Average"), "]; ",
                       "threshold = ($2: Medium); ", beta, NULL);
  case 6:
    return g_strconcat(states, "rule = OffsetDisjunctive; ", shift,
                       ONE_OF("", "alpha = [1.2, 0.8]; "),
                       ONE_OF("beta = Slopes; ", "beta = [(1, 2, inf), Slopes]; ", ""), NULL);
  case 7:
    return g_strconcat(states, "table { () -> Row; ($2: High | Medium) -> [0.333, 0.333, 0.333]; ",
                       "(High, _, High) -> [0: 0.1, F: 0.7, \"so so\": 1 / 5] }; ", NULL);
  default:
    return g_strconcat(states, alpha, ONE_OF("", "level F { ln_alpha = 0.5 }; "), beta, shift,
                       NULL);
  }
}

static void append_block(GString *out, const char *const parents[3]) {
  g_autoptr(GString) block = g_string_new(NULL);
  g_autofree char *lines = random_block();
  g_string_printf(block, " { %s}", lines);
  for (int k = 0; k < 3; k++)
    g_string_replace(block, (char[]){'$', (char)('1' + k), '\0'}, parents[k], 0);
  const char *separator = ONE_OF("; ", ";", "\n  ", " # why\n\t", "\n");
  g_string_replace(block, "; ", separator, 0);
  g_string_append_printf(out, "%s\n", block->str);
}

static char *random_model(void) {
  GString *text = g_string_new(
      "let Easy = -1; let Steep = 1.5; let Slopes = (0.5, Steep, 1); let Steps = [0.5, Easy]\n"
      "let Rows = [F: (1, 0, 1), \"so so\": (0, 1, 1)]; let Row = [0.2, 0.3, 0.5]\n"
      "rule Average(alpha: vector, beta: scalar) = mean(alpha * theta) - beta\n"
      "skill A\nskill B(A) { r2 = 0.5 } # second\nrubric R(X, Y, Z)");
  append_block(text, (const char *[]){"X", "Y", "Z"});
  g_string_append(text, "task T {\n  skill C(A, B) { scale = 1 }\n  item Inner = R(C, A, B)\n}\n");
  for (int i = 0; i < ITEMS; i++) {
    g_string_append_printf(text, i % 2 ? "item I%d = R(B, T.C, A)\n" : "item I%d(B, T.C, A)", i);
    if (i % 2 == 0)
      append_block(text, (const char *[]){"B", "T.C", "A"});
  }
  if (roll(2)) {
    g_autoptr(Source) source = source_new("", text->str, text->len);
    CU_ASSERT(format_source(source, g_string_truncate(text, 0), &(Diagnostics){0}));
  } else if (roll(3) == 0) {
    g_string_replace(text, "\n", "\r\n", 0);
  }
  return g_string_free(text, FALSE);
}

// Changes

static void draw_parameter(const Node *node, Change *c) {
  const Step *step = &node->steps[MAX(c->step, 0)];
  bool is_alpha = c->setting == SETTING_ALPHA;
  bool is_vector = (is_alpha ? step->rule->alpha : step->rule->beta) == SHAPE_VECTOR;
  c->number = is_alpha ? draw(0.2, 2) : draw(-2, 2);
  c->parent =
      is_vector && step->n_parents && roll(4) ? step->parents[roll(step->n_parents)] : EVERY;
}

static Change random_change(const Node *node, double *probabilities) {
  Change c = {node->name, node->rubric && roll(4) == 0, SETTING_TABLE_ROW, EVERY, EVERY,
              .number = 0};
  if (!node->link) {
    probabilities[0] = draw(0, 0.5), probabilities[1] = draw(0, 0.5);
    probabilities[2] = 1 - probabilities[0] - probabilities[1];
    c.row = (size_t)roll((int)node->n_rows), c.probabilities = probabilities;
    return c;
  }
  c.setting = roll(3) ? (Setting)roll(PARAMETER_SETTING_COUNT) : SETTING_ALPHA + (Setting)roll(2);
  c.step = roll(node->n_steps + 1) - 1;
  c.number = draw(0.05, 0.45);
  c.is_r2 = c.setting == SETTING_SCALE && roll(2);
  c.parents = (uint32_t)roll(1 << node->n_parents);
  c.name = c.setting == SETTING_LINK ? builtin_links[roll(LINK_DIRECT)].name
           : roll(7)                 ? builtin_rules[roll(RULE_COUNT)].name
                                     : "Average";
  if (c.setting == SETTING_THRESHOLD && node->n_parents > 0)
    c.parent = roll(node->n_parents), c.state = roll(3) - 1;
  if (c.setting == SETTING_ALPHA || c.setting == SETTING_BETA)
    draw_parameter(node, &c);
  return c;
}

// Whether the language has no way to say what was asked. Anything else is the editor's fault.
static bool is_fair_refusal(const Change *c, const Compilation *old, const Diagnostics *refusal) {
  const Diagnostic *d = refusal->items[0];
  for (size_t i = refusal->count; i-- > 0;)
    d = refusal->items[i]->severity == SEVERITY_ERROR ? refusal->items[i] : d;
  static const char *const reasons[] = {"has no '",
                                        "has no parents",
                                        "fewer than two parents",
                                        "cannot choose the parents",
                                        "uses all parents",
                                        "needs a parent",
                                        "which takes two states",
                                        "cross or touch",
                                        "but not all and no others",
                                        "takes every parent out",
                                        "the last gate",
                                        "has no table that gives"};
  for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
    if (strstr(d->message, reasons[i]))
      return true;
  const Stmt *rubric = old->origins[model_find(&old->model, c->node)->index].rubric;
  const Stmt *link = c->in_rubric ? stmt_field(rubric, "link") : NULL;
  if (link && text_equal(link->value->text, "gradedResponse") && d->code == CODE_STEP_ORDER)
    return true; // the rubric's curves cross, and a node with another link is the first to say so
  if (strstr(d->message, "'threshold' of rubric")) // under normalLink, nothing can cancel it
    return strstr(d->message, "one unnamed step") || strstr(d->message, "the rule of the node");
  return (c->setting >= SETTING_SCALE && d->code == CODE_NOT_APPLICABLE) ||
         (c->setting == SETTING_LINK && strstr(d->message, "differ in their parents")) ||
         (c->in_rubric && strstr(d->message, "has no step number"));
}

// Comparing

static bool is_near(double a, double b) {
  return a == b || fabs(a - b) < 1e-11;
}

// NAN where the step has no such number.
static double number_of(const Step *step, Setting setting, int parent) {
  int slot = step_slot(step, parent);
  if (setting == SETTING_THRESHOLD)
    return slot >= 0 && step->threshold ? step->threshold[slot] : NO_THRESHOLD;
  const double *numbers = setting == SETTING_ALPHA ? step->alpha : step->beta;
  if ((setting == SETTING_ALPHA ? step->rule->alpha : step->rule->beta) == SHAPE_SCALAR)
    return numbers[0];
  return slot < 0 || step_is_gate(step, slot) ? NAN : numbers[slot];
}

static bool reaches(const Change *c, const Node *node, int s) {
  return c->step == EVERY || c->step == s || (node->link->parallel && c->setting != SETTING_BETA);
}

static bool has_numbers(const Change *c, const Node *old, const Node *now, int s, Setting setting) {
  const Step *a = &old->steps[s], *b = &now->steps[s];
  bool well = true, reached = c->setting == setting && reaches(c, old, s);
  bool is_scalar = setting != SETTING_THRESHOLD &&
                   (setting == SETTING_ALPHA ? a->rule->alpha : a->rule->beta) == SHAPE_SCALAR;
  for (int k = 0; k < MAX(old->n_parents, 1); k++) {
    double was = number_of(a, setting, k), is = number_of(b, setting, k);
    bool asked = reached && (c->parent == EVERY || (c->parent == k && !is_scalar));
    if (setting == SETTING_THRESHOLD)
      well &= c->setting == SETTING_Q ||
              is == (asked && a->rule->gated && step_slot(a, k) >= 0 ? c->state : was);
    else if (!isnan(was) && !isnan(is))
      well &= is_near(is, asked ? c->number : was);
  }
  return well;
}

static bool has_step(const Change *c, const Node *old, const Node *now, int s) {
  const Step *a = &old->steps[s], *b = &now->steps[s];
  bool reached = reaches(c, old, s), well = true;
  for (int k = 0; k < old->n_parents; k++)
    well &= (step_slot(b, k) >= 0) ==
            (reached && c->setting == SETTING_Q ? c->parents >> k & 1 : step_slot(a, k) >= 0);
  if (reached && c->setting == SETTING_RULE)
    return well && text_equal(b->rule->name, c->name);
  bool moves_betas =
      c->setting == SETTING_SHIFT || (c->setting == SETTING_Q && old->link->parallel);
  return well && text_equal(a->rule->name, b->rule->name) &&
         has_numbers(c, old, now, s, SETTING_THRESHOLD) &&
         has_numbers(c, old, now, s, SETTING_ALPHA) &&
         (moves_betas || has_numbers(c, old, now, s, SETTING_BETA));
}

static bool has_rows(const Change *c, const Node *old, const Node *now) {
  bool well = true;
  for (size_t row = 0; row < old->n_rows; row++)
    for (size_t s = 0, n = (size_t)old->n_states; s < n; s++)
      well &= is_near(now->table.lines[now->table.line_of_row[row] * n + s],
                      c->probabilities && c->row == row
                          ? c->probabilities[s]
                          : old->table.lines[old->table.line_of_row[row] * n + s]);
  return well;
}

// Whether `now` is `old` with the change, and no more.
static bool has_change(const Change *c, const Node *old, const Node *now) {
  if (!old->link)
    return !now->link && has_rows(c, old, now);
  if (c->setting == SETTING_LINK)
    return text_equal(now->link->name, c->name);
  bool well = old->link == now->link &&
              now->guess == (c->setting == SETTING_GUESS ? c->number : old->guess) &&
              now->slip == (c->setting == SETTING_SLIP ? c->number : old->slip);
  if (c->setting == SETTING_SCALE)
    well &= is_near(c->is_r2 ? now->r2 : now->scale, c->number) && c->is_r2 == (now->r2 > 0);
  else
    well &= now->r2 ? now->r2 == old->r2 : is_near(now->scale, old->scale);
  for (int s = 0; well && s < old->n_steps; s++)
    well = has_step(c, old, now, s);
  return well;
}

static const Source *source_of(const Compilation *compilation) {
  return ((const Tree *)compilation->trees->pdata[0])->source;
}

static bool is_formatted(const Compilation *compilation) {
  g_autoptr(GString) text = g_string_new(NULL);
  return format_tree(compilation->trees->pdata[0], text, &(Diagnostics){0}) &&
         text_equal(text->str, source_of(compilation)->text);
}

static bool same_declaration(const NodeOrigins *a, const NodeOrigins *b) {
  Span x = a->declaration->span, y = b->declaration->span;
  return span_length(x) == span_length(y) &&
         !memcmp(span_text(x), span_text(y), (size_t)span_length(x));
}

static bool keeps_style(const Compilation *old, const Compilation *now) {
  const Tree *a = old->trees->pdata[0], *b = now->trees->pdata[0];
  bool well = a->n_comments == b->n_comments && (!is_formatted(old) || is_formatted(now));
  for (const char *at = b->source->text;
       strchr(a->source->text, '\r') && (at = strchr(at + 1, '\n'));)
    well &= at[-1] == '\r';
  return well;
}

// The diff lays a change to one node at that node's door.
static bool is_blamed(const Change *c, const Compilation *old, const Compilation *now) {
  g_auto(Arena) arena = {0};
  const GPtrArray *diff = diff_models(&arena, NULL, old, now);
  g_autoptr(GString) text = g_string_new(NULL);
  diff_render(diff, true, false, text);
  diff_render_json(diff, text);
  const Finding *first = diff->len ? diff->pdata[0] : NULL;
  if (c->in_rubric)
    return true;
  return first ? diff->len == 1 && text_equal(first->name, c->node)
               : has_change(&(Change){.setting = SETTING_STATES}, model_find(&old->model, c->node),
                            model_find(&now->model, c->node));
}

static bool is_right(const Change *c, const Compilation *old, const Compilation *now) {
  const Change nothing = {.setting = SETTING_STATES};
  const Node *edited = model_find(&old->model, c->node);
  bool well = now->diagnostics.errors == 0 && keeps_style(old, now) && is_blamed(c, old, now);
  for (int i = 0; well && i < old->model.n_nodes; i++) {
    const Node *a = &old->model.nodes[i], *b = &now->model.nodes[i];
    bool is_bare = !old->origins[i].declaration->brace;
    if (a == edited && (is_bare || !c->in_rubric))
      well = has_change(c, a, b) &&
             (c->setting != SETTING_SHIFT || now->origins[i].shift == c->number);
    else if (!c->in_rubric || !a->rubric)
      well = has_change(&nothing, a, b) && same_declaration(&old->origins[i], &now->origins[i]);
  }
  return well;
}

static void show_failure(const Change *c, const Compilation *old, const Draft *draft, bool done) {
  g_autoptr(GString) text = g_string_new(source_of(old)->text);
  if (done)
    g_string_append_printf(text, "--- became\n%s", source_of(draft_compilation(draft))->text);
  diag_render(text, draft_refusal(draft), false);
  printf("\n=== %s%s: %s step %d parent %d number %g name %s state %d parents %u\n%s", c->node,
         c->in_rubric ? "'s rubric" : "",
         c->setting == SETTING_TABLE_ROW ? "row" : setting_name(c->setting), c->step, c->parent,
         c->number, c->name ? c->name : "", c->state, c->parents, text->str);
}

// Fitting

static double nudge(double x) {
  return isfinite(x) ? x * 1.000123456789 + 0.000987654321 * (x >= 0 ? 1 : -1) : x;
}

// Equal numbers stay equal, and falling ones keep falling.
static void nudge_node(Node *node) {
  for (Step *step = node->steps; step < node->steps + node->n_steps; step++) {
    for (int i = 0; i < step_alpha_count(step); i++)
      step->alpha[i] = step_is_gate(step, i) ? 0 : nudge(step->alpha[i]);
    for (int i = 0; i < step_beta_count(step); i++)
      step->beta[i] = nudge(step->beta[i]);
  }
  node->scale = node->scale ? nudge(node->scale) : 0;
  node->guess = node_parameter(node, PARAMETER_GUESS) ? nudge(node->guess) : 0;
}

static bool is_fitted(const Node *fitted, const Node *now) {
  bool well = fabs(fitted->scale - now->scale) < 1e-4 && fabs(fitted->guess - now->guess) < 1e-6;
  int shared = 0;
  for (int s = 0; s < now->n_steps; s++)
    shared += step_shares(fitted, &fitted->steps[s], PARAMETER_ALPHA);
  for (int s = 0; s < now->n_steps; s++) {
    well &= shared < 2 || !step_shares(fitted, &fitted->steps[s], PARAMETER_ALPHA) ||
            step_shares(now, &now->steps[s], PARAMETER_ALPHA);
    for (int k = 0; k < MAX(now->n_parents, 1); k++)
      for (Setting setting = SETTING_ALPHA; setting <= SETTING_BETA; setting++)
        well &= !(fabs(number_of(&fitted->steps[s], setting, k) -
                       number_of(&now->steps[s], setting, k)) > 2e-5);
  }
  return well;
}

static bool fits(Draft *draft) {
  g_autoptr(Compilation) fitted = unit_compile(source_of(draft_compilation(draft))->text);
  for (int i = 0; i < fitted->model.n_nodes; i++)
    nudge_node(&fitted->model.nodes[i]);
  bool done = draft_match(draft, &fitted->model, 6);
  bool well = done && keeps_style(fitted, draft_compilation(draft));
  for (int i = 0; well && i < fitted->model.n_nodes; i++)
    well = is_fitted(&fitted->model.nodes[i], &draft_compilation(draft)->model.nodes[i]);
  if (!well)
    show_failure(&(Change){.node = "fit"}, fitted, draft, done);
  return well;
}

// Returns how many edits were made, or -1 after a failure.
static int edit_at_random(const char *text) {
  g_autoptr(Compilation) first = unit_compile(text);
  g_autoptr(Draft) draft = draft_from(NULL, first);
  int made = 0;
  for (int i = 0; i < EDITS; i++) {
    g_autoptr(Compilation) old = unit_compile(source_of(draft_compilation(draft))->text);
    double probabilities[3];
    Change c = random_change(&old->model.nodes[roll(old->model.n_nodes)], probabilities);
    bool done = draft_apply(draft, &c, false);
    if (done ? !is_right(&c, old, draft_compilation(draft))
             : !is_fair_refusal(&c, old, draft_refusal(draft))) {
      show_failure(&c, old, draft, done);
      return -1;
    }
    made += done;
    if (roll(EDITS) == 0 && !fits(draft))
      return -1;
  }
  while (draft_undo(draft))
    continue;
  return unit_same_text(source_of(draft_compilation(draft))->text, text) ? made : -1;
}

// PNET_TEST_ROUNDS=100 looks a hundred times as long.
TEST(random_edits_give_the_asked_value_and_touch_nothing_else) {
  const char *rounds = g_getenv("PNET_TEST_ROUNDS");
  int models = MODELS * (rounds ? (int)g_ascii_strtoll(rounds, NULL, 10) : 1), made = 0, failed = 0;
  for (int seed = 0; seed < models && failed < 3; seed++) {
    dice = g_rand_new_with_seed((guint32)seed);
    g_autofree char *text = random_model();
    g_autoptr(Compilation) trial = compile_text("test.pnet", text, NULL);
    int count = trial->diagnostics.errors ? 0 : edit_at_random(text);
    made += MAX(count, 0);
    failed += count < 0;
    g_rand_free(dice);
  }
  CU_ASSERT_EQUAL(failed, 0);
  CU_ASSERT(made > models * EDITS / 2);
}
