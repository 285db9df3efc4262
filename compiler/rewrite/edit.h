// Changes to a model's source text, on two levels: text edits replace spans, and a draft turns
// "set this setting to this value" into the fewest text edits that leave the model valid.
#pragma once

#include "compiler/compile.h"
#include "runtime/model/parameters.h"

// Text edits

// Puts `text` in place of the span. An empty span inserts, and an empty text deletes.
typedef struct {
  Span span;
  const char *text;
} TextEdit;

// Orders an array of TextEdit by file and place, and drops repeats of one replacement. Insertions
// at one place keep their order. Returns false if two edits overlap.
bool text_edits_sort(GArray *edits);

// Appends a part of a source, with those of the sorted edits that are in it.
void text_edits_apply(const GArray *edits, Span part, GString *out);

// Changes

enum { EVERY = -1 }; // as a change's step or parent

// One new value. Steps, parents and states are numbered as in the Node, and values mean what they
// mean there, whatever the source's spelling: beta includes the shift, and alpha is no logarithm.
// The node must have the rubric, parent, row and number `at` that it speaks of, and `number` is
// never NAN. Whatever else makes no sense is refused.
//
//   setting            step   parent  value
//   SETTING_RULE       yes            `name`: a built-in rule or one of the model's own
//   SETTING_ALPHA      yes    yes     `number`; the parent is EVERY where the rule takes a scalar
//   SETTING_BETA       yes    yes     the same
//   SETTING_THRESHOLD  yes    yes     `state` of that parent, or NO_THRESHOLD
//   SETTING_Q          yes            `parents`
//   SETTING_LINK                      `name`, or TABLE_AS_LINK: see node_can_switch
//   SETTING_SHIFT                     `number`; all betas move with it
//   SETTING_SCALE                     `number`: the scale, or R squared if `is_r2`; written so
//   SETTING_GUESS                     `number`
//   SETTING_SLIP                      `number`
//   SETTING_TABLE_ROW                 `probabilities` for `row` of a written table
//   SETTING_SITE                      `number`, as it is spelt, for one `site` of the number `at`
//
// A number that has sites (see sites.h) is changed only there. So is a row of a node from a loop or
// template, together with all that its line gives. Such a node, and one with a shared or picked
// number, keeps its link, rules, thresholds and parents.
//
// What depends on a setting follows it. A new rule gives alpha, beta and the threshold its shapes,
// a parent that joins a step gets a slope or a difficulty, and a new link gains or loses its scale
// and its steps. Under gradedResponse, where steps differ in beta alone, every other setting
// changes for all steps. Under `r2`, a new alpha keeps R squared and so moves the scale.
// Where a step's last parent without a threshold gets one, another gives its own up.
typedef struct {
  const char *node; // its full name
  // Changes the rubric that the node uses, and with it all nodes that do not override the setting.
  // It is the only way to the steps' parents where the rubric declares them.
  bool in_rubric;

  Setting setting;
  int step;   // or EVERY
  int parent; // among the node's parents, or EVERY

  double number;
  bool is_r2;
  const char *name;
  int state;
  uint32_t parents; // bit k for the node's parent number k
  size_t row;
  const double *probabilities; // one for each state
  int at, site;
} Change;

#define SETTING_TABLE_ROW SETTING_COUNT
#define SETTING_SITE ((Setting)(SETTING_COUNT + 1))

#define TABLE_AS_LINK "table"
enum { MAX_SWITCHED_ROWS = 729 };

// Whether the node's link can give way to a written table of its probabilities, or its table to a
// link with the default numbers.
static inline bool node_can_switch(const Compilation *compilation, const Node *node) {
  return node->kind != NODE_GROUP && !node->rubric && !node->terms && !node->n_groups &&
         node->n_rows <= MAX_SWITCHED_ROWS &&
         !compilation->origins[node->index].declaration->is_instance;
}

// The shift that a change's beta includes: none where that is shared, or differs by group.
static inline double change_shift(const Node *node) {
  return node->terms && node->terms[node_whole_number(node, PARAMETER_SHIFT)] ? 0 : node->shift;
}

// Drafts

// A model's files in memory, with the changes that have not been saved. It is always free of
// errors if it was so when it was opened; one with errors refuses every change.
typedef struct Draft Draft;

// Reads and compiles a model. Returns NULL only if the main file cannot be read.
Draft *draft_open(Run *run, const char *path, GError **error);

// Begins with a compilation of the files on disk, which it neither changes nor frees, and which
// must outlive it. Its model must be as the checker left it.
Draft *draft_from(Run *run, const Compilation *compilation);

void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

// The model as it stands. A successful change, undo or redo ends this compilation's life.
const Compilation *draft_compilation(const Draft *draft);

// The model of the files as last read or saved.
const Compilation *draft_saved(const Draft *draft);

// Makes a change whole, or not at all. A value that came from a default, a `let` or a rubric
// becomes an override on the node; comments, layout and spellings stay. With `merge`, one undo
// takes back both this call and the one before it, as the moves of one slider want; and while such
// calls set one and the same thing, each starts again from the text before the first, so that a
// slider or menu put back leaves no trace.
bool draft_apply(Draft *draft, const Change *change, bool merge);

// Gives a model without loops, templates or a calibration the numbers of `fitted`, which is a copy
// of it with other values in its table of parameters, its nodes and their written tables. Numbers
// that differ are written with `digits` significant digits, or with more in the nodes that would
// not pass the checker otherwise. A value that is written once for all steps stays so while the
// steps agree. A table line stays one line while all its rows agree. A shared number is changed
// where it is written, and gets a let if an override has to mention it.
bool draft_match(Draft *draft, const Model *fitted, int digits);

// Why the last of those two calls failed: the checker's diagnostics for the text that was refused,
// or one with the code "edit" for a change that makes no sense. After a success it may have notes
// on what else had to change. It lasts until the next change.
const Diagnostics *draft_refusal(const Draft *draft);

// Each returns false if there is nothing to take back, or to make again. Saving changes neither.
bool draft_undo(Draft *draft);
bool draft_redo(Draft *draft);
bool draft_can_undo(const Draft *draft);
bool draft_can_redo(const Draft *draft);

// The node that was named by the change which each would take back or make again, or NULL.
const char *draft_node_to_undo(const Draft *draft);
const char *draft_node_to_redo(const Draft *draft);

// Whether any text differs from what was last read or saved.
bool draft_is_changed(const Draft *draft);

// Whether any of the files on disk is no longer what was last read or saved.
bool draft_is_stale(const Draft *draft);

// Appends the unsaved differences as a unified diff, with `context` unchanged lines around each.
void draft_append_patch(const Draft *draft, int context, GString *out);

// Writes the changed files durably, all of them or none. If any of the model's files is no longer
// what was read, it writes nothing and fails with EDIT_ERROR_STALE; of two runs that race, one
// does.
bool draft_save(Draft *draft, GError **error);

// All the texts of a draft, saved and unsaved, and the way back, which reads no file. That returns
// NULL unless the bytes are those of a draft of the model at `path`.
GBytes *draft_pack(const Draft *draft);
Draft *draft_unpack(Run *run, const char *path, GBytes *bytes);

// Appends a model without errors as one file that means its written values. Each import is replaced
// by the text that it brings in, and each loop or task of a template by what it declares. It has
// the same table of parameters, and names no calibration.
void append_plain_source(const Compilation *compilation, GString *out);

// Saving

#define EDIT_ERROR g_quark_from_static_string("pnet-edit")
enum { EDIT_ERROR_STALE };

typedef struct {
  const Source *read; // the file as it was read
  const char *text;   // what it is to hold, or NULL if it must only be as it was
  size_t length;
  bool is_new; // nothing had its name, so `read` is empty
} Replacement;

// Writes all the texts durably, or none. Fails with EDIT_ERROR_STALE if a file is not as it was
// read.
bool sources_replace(const Replacement *files, size_t count, GError **error);

// Whether the file still holds what was read from it.
bool source_is_on_disk(const Source *read, GError **error);
