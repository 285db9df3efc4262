// From a sketch to source text: each node's block, the rubrics, lets and templates that they
// share, the layout, and the proof that the text means what the sketch does.
#pragma once

#include "compiler/fields.h"
#include "compiler/import/sketch.h"
#include "runtime/export/names.h"

// What stands between a node's or a rubric's braces, as text.
typedef struct {
  const SketchNode *node;            // whose it is; for a rubric, the first that uses it
  const char *values[SETTING_COUNT]; // NULL where the setting does not apply or has no spelling
  unsigned defaults;                 // bit 1 << Setting: the value goes without saying
  const char *levels, *table;        // whole lines, or NULL

  // Where the levels list parents: the same lines over placeholders, for a rubric.
  const char *placeholder_levels;
} BlockText;

typedef struct {
  const char *name;
  int n_placeholders; // 0 if it takes any parents
  unsigned inherited; // bit 1 << Setting; private to alike_tasks.c
  BlockText block;
} RubricText;

typedef struct TemplateText TemplateText;

typedef struct {
  SketchNode *node;
  const char **parents;
  const char *title; // or NULL
  BlockText block;
  RubricText *rubric;     // or NULL
  TemplateText *template; // of its task, or NULL
  const char *arguments;  // in the first node of such a task: with their brackets, or ""
  uint64_t digest;        // of its table on trial; 0 before that
} NodeText;

enum { SLOT_TITLE = SETTING_COUNT, SLOT_PARENT };

// A place in a task that a placeholder can fill.
typedef struct {
  int node;
  int part; // a Setting, or one of the two above
  int parent;
} Slot;

typedef struct {
  const char *name;
  Slot slot; // the first that it fills
  int index; // of that among the task's slots
  int n_uses;
} Placeholder;

struct TemplateText {
  const char *name;
  int n_placeholders, n_nodes, n_tasks;
  Placeholder *placeholders;
  NodeText *nodes;
  const char **tasks; // their names
};

// A whole source.
typedef struct {
  GPtrArray *nodes;     // of NodeText, as a batch or a group is
  GPtrArray *rubrics;   // of RubricText
  GPtrArray *templates; // of TemplateText
  GString *lets;        // whole lines
} Script;

static inline NodeText *member(const GPtrArray *nodes, guint i) {
  return nodes->pdata[i];
}

static inline bool block_states(const BlockText *block, Setting setting) {
  return block->values[setting] && !(block->defaults >> setting & 1);
}

// block.c

BlockText block_of(Sketch *sketch, const SketchNode *node);
NodeText *node_text_new(Sketch *sketch, SketchNode *node);

// What a rubric or template calls a parent.
const char *placeholder_name(Arena *arena, int parent);

// table_lines.c

// The node's `table { ... }`, with one line for neighbouring rows that are equal. Equal texts
// have one address.
const char *table_text(Sketch *sketch, const SketchNode *node);

// coining.c. `taken` is a table for name_claim.

// Where the text stands that over half of them are, or -1.
int majority(const char *const *texts, guint count);

const char *name_rubric(Sketch *sketch, GHashTable *taken, const GPtrArray *group);
const char *name_let(Arena *arena, GHashTable *taken, const SketchNode *node, Setting setting);

// The template's nodes are still those of its first task.
void name_placeholders(Arena *arena, TemplateText *template);

void name_templates(Arena *arena, GPtrArray *templates);

// sharing.c

// Moves what blocks have in common into rubrics, and the lists that are still repeated into lets.
void share_blocks(Sketch *sketch, const Script *script);

// alike_tasks.c

// Makes templates for tasks that are alike. The blocks have been shared.
void share_tasks(Sketch *sketch, const Script *script);

// script.c

// Appends the lines of a block, each ending in a line end.
void append_block_lines(GString *out, const BlockText *block);

// Appends the source for a batch of nodes. With `faults` it is formatted, and the result is false,
// with a message there, if that goes wrong.
bool append_script(GString *out, Sketch *sketch, const Script *script, const GPtrArray *batch,
                   Diagnostics *faults);

// prove.c

// Compiles the sketch on trial, which may replace parameters by their table and add `allow`; then
// appends the formatted source. Returns false after errors.
bool write_proven(Sketch *sketch, GString *out);
