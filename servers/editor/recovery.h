// Unsaved changes, kept on disk so that they outlast any end of the editor.
//
// Each editor that has some owns a folder in $XDG_STATE_HOME/pnet/unsaved, which only the user can
// enter, and holds a lock on it. So a folder without a lock was left behind, and two editors of one
// model never take or replace each other's changes.
#pragma once

#include "compiler/rewrite/edit.h"

typedef struct Recovery Recovery;

Recovery *recovery_new(Arena *arena, const char *model_path);

// What is kept stays on disk.

// Takes over the latest changes that an editor of this model has left behind. Returns NULL if there
// are none; and then sets `error` if there are some that cannot be read, which stay where they are.
Draft *recovery_take(Recovery *recovery, Run *run, GError **error);

// Replaces what is kept by the draft's unsaved changes, or removes it if there are none.
bool recovery_keep(Recovery *recovery, const Draft *draft, GError **error);
