// One model open in the editor. Requests come in and replies go out as JSON; no HTTP is known here.
//
// A request has an `action`, the `node` that the page shows, and the `revision` and `reading` of
// the last reply. A reply is the whole state, but for the list of nodes while `reading` stays.
//   view                  changes nothing
//   poll                  the same, but the reply is {} while `revision` is the latest
//   change                see changes.h; for its `merge`, see draft_apply
//   undo, redo, save
//   discard               reads the files again, without the unsaved changes
//   merge                 the same with them, by the request's `sides`; or replies with `clashes`
// All but the first two are refused unless `revision` is the latest.
#pragma once

#include "compiler/rewrite/edit.h"

typedef struct Session Session;

// Takes over the draft, which was opened from `path`. `node` is the one to show first, or NULL.
// Where an earlier editor has left unsaved changes behind, the session begins with those instead.
Session *session_new(Run *run, const char *path, Draft *draft, const char *node);
void session_free(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_free)

// An ApiHandler: appends the reply, or returns false if the request is malformed.
bool session_answer(void *session, const char *body, size_t size, GString *reply);

const Draft *session_draft(const Session *session);

// Why unsaved changes could not be kept for the next start, or be recovered from the last; or NULL.
const char *session_recovery_failure(const Session *session);
