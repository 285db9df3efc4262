// From changes to text edits. A node's values are read from its text, changed, and written back
// wherever the text no longer gives them. Each file needs only those above it:
//   formulas.c     numbers that are shared or picked by a group
//   target.c       what the text says, and where
//   apply.c        what a change means for the values, with all that depends on it
//   members.c      adding to and removing from braces, in the layout that is there
//   forms.c        a new value beside the one that is written, and the least edit between them
//   write_table.c  writing a table's lines
//   write_steps.c  writing rule, alpha, beta and threshold: in which field, list or level
//   write_node.c   writing the link, the steps' parents, and the settings that are one number
//   write_shared.c writing in calls of `shared`
//   sites.c        the one place of a number that cannot be overridden
//   plan.c         the edits for a change
//   match.c        the edits for a fit
//   facts.c        the values by name, for a merge
#pragma once

#include "base/text.h"
#include "compiler/rewrite/edit.h"

#include <math.h>

// The edits to one compilation.
typedef struct {
  const Compilation *compilation;
  GArray *edits;        // of TextEdit
  Diagnostics *refusal; // takes what makes no sense
  Arena arena;          // for the edits' texts
  Arena scratch;        // for what lasts while one target is written

  // The SharedPlaces that the edits would mention, but that have no names. If there are any, the
  // edits are void: see plan_names.
  GPtrArray *unnamed;
  GHashTable *new_names; // of lets

  const Parameter *parameters; // a copy of the model's table with the values to write, or NULL
  int shared_digits;
} Editor;

enum { MORE_DIGITS = 3 }; // at each try, while rounding spoils a fitted model

// Values

// A number that is left to the text: whatever is written will do, and else a likely one.
#define OPEN ((double)NAN)

typedef struct {
  uint32_t parents; // a bit for each of the node's
  // By the node's parents, with a scalar in the first place. A rule is its index in the editor's
  // rules, a threshold is a state or NO_THRESHOLD, and a beta is without the shift. A formula
  // has a stand-in.
  double numbers[STEP_SETTING_COUNT][MAX_PARENTS];
} StepValues;

typedef struct {
  const Link *link; // NULL for a written table
  int n_steps;
  StepValues *steps;
  double shift, scale, r2, guess, slip; // all but the shift are OPEN until they are changed
  const double **rows;                  // of a written table: NULL, or NULL for those that stay
} Values;

// Targets

// A step's parents in the order of its vectors.
typedef struct {
  int count, parents[MAX_PARENTS];
  Layer text; // whose `q` or level gives them; OWN if nothing does
  bool by_level;
} Listing;

// The node or rubric that is being edited.
typedef struct {
  Editor *editor;
  const Node *node;             // for a rubric, one that uses it
  const Node *fitted;           // that it is to match, or NULL
  const Block *blocks[LAYERS];  // the second is NULL for a rubric, and for a node without one
  const Level **levels[LAYERS]; // by state
  Listing *listings[LAYERS];    // by step: those that each text's unnamed vectors were written for
  const Link *link;             // that the target's own text was written for
  int digits;                   // or NUMBER_EXACT
  bool has_new_rubric;
  double unwritten_shift; // what a change's beta includes beyond the shift in `values`
  Values values;
  Listing *new_listings; // by step

  GArray *stand_ins;

  GArray *edits;
  GArray *numbers;    // edits in formulas, which give way to any of `edits` that writes those again
  GPtrArray *removed; // statements
  GPtrArray **added;  // texts, by state for its level; those for the target's own braces come last
  const char **added_parents; // by state: the brackets for a level that has no line yet
  bool reshaped;              // more has changed than numbers
} Target;

// Runs `k` over the numbers of the bits that are set.
// NOLINTBEGIN(bugprone-macro-parentheses): `k` is being declared
#define FOR_BITS(k, bits)                                                                          \
  for (uint32_t rest = (bits), k; rest && (k = (uint32_t)__builtin_ctz(rest), 1); rest &= rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline uint32_t all_parents_of(const Node *node) {
  return (1U << (node->n_parents - node->n_groups)) - 1;
}

static inline const Stmt *target_stmt(const Target *t) {
  return t->blocks[OWN]->stmt;
}

static inline const NodeOrigins *target_origins(const Target *t) {
  return &t->editor->compilation->origins[t->node->index];
}

static inline const char *state_text(const Target *t, const char *state) {
  return ARENA_TEXT(&t->editor->scratch, syntax_append_state, state);
}

// formulas.c

// The term of a number as it is spelt: without the exp of `ln_alpha`, or the sign of `intercept`.
const Term *spelt_term(const Node *node, const NodeOrigins *origins, int at);

// The term that goes with operand `i` of a derivation, whose own is `term`; NULL if that is.
const Term *operand_term(const Node *node, const Derivation *from, const Term *term, int i);

GArray *stand_ins_new(Arena *arena);

// The number by which a target's values know a formula. It is equal to no other.
double stand_in(const Target *t, const Derivation *derivation);
bool is_stand_in(const Target *t, double number);
const char *stand_in_text(const Target *t, double number);

// Gives the entries of the node's picks the editor's values, in place where each has a place of its
// own. Returns a stand-in for each of its numbers, which is a new one for a formula that must be
// written again, or OPEN for what is no formula.
const double *match_formulas(Target *t);

// target.c

Editor editor_open(const Compilation *compilation, Diagnostics *refusal);
void editor_close(Editor *editor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Editor, editor_close)

// Reads the node, or with `in_rubric` its rubric. A target lasts until the next is opened.
Target target_open(Editor *editor, const Node *node, bool in_rubric);
// For adding to and removing from the braces of a statement that is neither.
Target target_of_statement(Editor *editor, const Stmt *stmt);

// Lets the target inherit from a new text of its rubric, and keeps its values.
void target_inherit(Target *t, const Block *rubric);

// Says why the target cannot be changed, and returns false.
bool refuse(const Target *t, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Whether a let or a rule of the model's own has this name.
bool is_defined(const Editor *editor, const char *name);

// The rule's index in the compilation's rules, or -1.
int find_rule(const Target *t, const char *name);

// What is written for one setting of one step.
typedef struct {
  const Given *given; // NULL for the default
  const Value *value; // the step's entry, if the field has a list
  Layer text;
  bool in_level, in_list;
  bool misfit;                      // the list was written for the steps of another link
  const Value *leaves[MAX_PARENTS]; // by the node's parents, as in StepValues; NULL for none
} Written;

// Under the link in the target's values, looking from the text `first` on.
Written find_written(const Target *t, Layer first, Setting setting, int step);

// A list's entry for a state, or NULL.
const Value *find_state_entry(Arena *arena, const Node *node, const Value *list, int state);

static inline const Value *find_entry(const Target *t, const Value *list, int state) {
  return find_state_entry(&t->editor->scratch, t->node, list, state);
}

// Sets leaves[k] for each parent that a scalar or vector has an entry for.
void find_leaves(const Target *t, Layer text, const Value *value, const Listing *order,
                 const Value **leaves);

// The parent that a name in one of the texts means, or -1; and what the target calls a parent.
int find_parent(const Target *t, Layer text, const Expr *name);
const char *parent_label(const Target *t, int parent);

// The node's parents in `bits`, in its order.
Listing listing_of(uint32_t bits);
uint32_t listing_bits(const Listing *listing);

// As in StepValues. `field` is NULL for a plain number.
double leaf_number(const Target *t, const Field *field, const Value *leaf, int parent);
double default_number(const Target *t, Setting setting, int step);

const Rule *step_rule(const Target *t, const StepValues *step);
bool takes_vector(const Target *t, Setting setting, const StepValues *step);

uint32_t gates_of(const StepValues *step);

// The places in the step's numbers that its rule reads.
uint32_t needed_places(const Target *t, Setting setting, const StepValues *step);

// Whether a level line would refine a state, rather than declare one.
bool can_add_levels(const Target *t);

// apply.c

// A likely value for one more of the step's numbers.
double likely_number(const Target *t, Setting setting, const StepValues *step);

bool change_values(Target *t, const Change *change);

// forms.c

// A value as it is to be written.
typedef struct Form {
  const Value *old;   // what is written in its place, in any text; or NULL
  bool stays;         // that is right as it is
  const char *label;  // as an entry of brackets
  const Value *place; // the entry of the old brackets that it follows, or NULL

  char bracket; // '(' or '[', or 0 for a leaf
  bool named;
  int count;
  struct Form *entries;

  double number;     // a leaf's, as in StepValues
  int parent;        // whose state a threshold's leaf is
  bool is_old;       // the number is that of `old`, or of the default, and must not be rounded
  bool copies;       // the text of `old` can be used
  bool keeps_parens; // `old` may stay written as (x)
} Form;

// `old` is spelled as `old_field` has it, and the form as `field`. Both are NULL for plain numbers.
Form leaf_form(const Target *t, const Field *field, double number, const Field *old_field,
               const Value *old, int parent);

// For `count` entries, which the caller fills in before form_finish.
Form bracket_form(const Target *t, char bracket, int count, const Value *old);
void form_finish(Form *form);

const char *form_text(Target *t, const Field *field, const Form *form);

// Edits `old`, which stands in the target's statement `site`, to be the form.
void form_patch(Target *t, const Stmt *site, const Field *field, const Form *form,
                const Value *old);

// Edits the field of that setting in the target's level for `state`, or with EVERY in its own
// braces; or adds one.
void write_field(Target *t, int state, const Field *field, const Form *form);

bool is_close(const Target *t, Setting setting, double a, double b);

// members.c

// Comments in the span move to just above `site`, the statement that holds it.
void replace_text(Target *t, const Stmt *site, Span span, const char *text);
void insert_text(Target *t, Source *source, uint32_t offset, const char *text);

// `state` is that of a level, or EVERY for the target's own braces.
void add_member(Target *t, int state, const char *text);
void remove_member(Target *t, const Stmt *member);

// Puts statements right after `anchor` in the braces of `owner`, or first if it is NULL.
void insert_members(Target *t, const Stmt *owner, const Stmt *anchor, const GPtrArray *texts);

// "\n" or "\r\n", as the file has it there.
const char *line_end_near(Span span);

// Texts joined by `separator`.
const char *join_texts(Target *t, const GPtrArray *texts, const char *separator);

// Hands the target's edits to the editor. A declaration that had the standard layout keeps it.
void finish_edits(Target *t);

// write_node.c, write_steps.c and write_table.c: each writes the target's values.
bool write_target(Target *t);
void write_step_setting(Target *t, Setting setting);
void write_table(Target *t);

// write_table.c: the text of a table with the probabilities that the node's link gives.
const char *table_of_link(Target *t);

// write_node.c: replaces the target's link by that table, or its table by a link.
bool write_switch(Target *t, const char *link_name);

// write_shared.c

// Writes those of the editor's parameters, which are all of one call.
void write_shared(Target *t, const GPtrArray *parameters);

// A name for a new let.
const char *unused_name(Editor *editor, const char *wish);

// Replaces the editor's edits by those that give each unnamed shared number a let.
void plan_names(Editor *editor);

// plan.c: each adds edits to the editor's, or returns false after a refusal.

bool plan_change(Editor *editor, const Change *change);

// After a change to the rubric of `node` has given `broken`: fixes the overrides that no longer
// fit.
bool plan_fixes(Editor *editor, const char *node, const Compilation *broken);

// match.c

// As those of plan.c. `digits` has an entry for each node.
bool plan_match(Editor *editor, const Model *fitted, const int *digits);

// Whether the two give the same table, but for rounding.
bool node_matches(const Node *fitted, const Node *node);

// Whether the model has the nodes and parameters of `fitted`, whatever their numbers; and whether
// it also has those. Each adds an error if not.
bool check_outline(const Compilation *compilation, const Model *fitted, Diagnostics *refusal);
bool check_match(const Compilation *compilation, const Model *fitted, Diagnostics *refusal);
