#include "servers/editor/session.h"

#include "base/number.h"
#include "base/text.h"
#include "servers/editor/changes.h"
#include "servers/editor/recovery.h"
#include "servers/editor/sources.h"
#include "servers/editor/state.h"

struct Session {
  Run *run;
  const char *path, *first_node;
  Draft *draft;
  json_int_t revision; // counts the states that a page may have seen
  json_int_t reading;  // counts the times that the files were read
  bool conflict;       // the files have changed, and so has the draft
  char *unreadable;    // why the files on disk cannot be taken now, or NULL

  Recovery *recovery;
  GError *recovery_failure;
  bool is_recovered; // the draft has changes from an earlier editor
  Arena arena;
};

static void take_draft(Session *s, Draft *draft) {
  draft_free(s->draft);
  s->draft = draft;
  s->conflict = s->is_recovered = false;
  s->reading++;
  s->revision++;
}

Session *session_new(Run *run, const char *path, Draft *draft, const char *node) {
  Session *s = g_new0(Session, 1);
  s->run = run;
  s->path = arena_strdup(&s->arena, path);
  s->first_node = arena_strdup(&s->arena, node);
  s->recovery = recovery_new(&s->arena, s->path);
  take_draft(s, draft);
  Draft *recovered = recovery_take(s->recovery, run, &s->recovery_failure);
  if (recovered)
    take_draft(s, recovered);
  s->is_recovered = recovered != NULL;
  return s;
}

void session_free(Session *session) {
  g_free(session->unreadable);
  draft_free(session->draft);
  g_clear_error(&session->recovery_failure);
  arena_free(&session->arena);
  g_free(session);
}

const char *session_recovery_failure(const Session *session) {
  return session->recovery_failure ? session->recovery_failure->message : NULL;
}

const Draft *session_draft(const Session *session) {
  return session->draft;
}

static void set_unreadable(Session *s, const char *why) {
  s->revision += g_strcmp0(why, s->unreadable) != 0;
  g_free(s->unreadable);
  s->unreadable = g_strdup(why);
}

// NULL if the files cannot be read, or `for_merging` if they cannot take a change.
static Draft *read_again(Session *s, bool for_merging) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Draft) draft = draft_open(s->run, s->path, &error);
  const char *why = error ? error->message : NULL;
  if (draft && for_merging && draft_compilation(draft)->diagnostics.errors)
    why = "The file on disk has errors, which 'pnet check' shows. Fix them, and then merge.";
  set_unreadable(s, why);
  return why ? NULL : g_steal_pointer(&draft);
}

static char *errors_of(const Draft *draft) {
  GString *text = g_string_new(NULL);
  diag_render(text, &draft_compilation(draft)->diagnostics, false);
  return g_string_free(text, FALSE);
}

static bool have_same_errors(const Draft *a, const Draft *b) {
  g_autofree char *first = errors_of(a), *second = errors_of(b);
  return text_equal(first, second);
}

// A model with errors is read each time, since what fixes it may be an import that was missing.
static void follow_files(Session *s) {
  bool stale = draft_is_stale(s->draft), conflict = stale && draft_is_changed(s->draft);
  s->revision += conflict != s->conflict;
  s->conflict = conflict;
  if (!stale)
    set_unreadable(s, NULL);
  if (conflict && s->unreadable)
    draft_free(read_again(s, true));
  if (conflict || (!stale && !draft_compilation(s->draft)->diagnostics.errors))
    return;
  g_autoptr(Draft) fresh = read_again(s, false);
  if (fresh && (stale || !have_same_errors(fresh, s->draft)))
    take_draft(s, g_steal_pointer(&fresh));
}

// Each action may add `refusal`, `notes`, `clashes` or `failure` to the reply.

static void G_GNUC_PRINTF(2, 3) fail(json_t *reply, const char *format, ...) {
  g_autofree char *text = FORMATTED(format);
  json_object_set_new(reply, "failure", json_text(text));
}

static bool change(Session *s, const json_t *request, json_t *reply) {
  const Compilation *compilation = draft_compilation(s->draft);
  Change wanted;
  double row[MAX_STATES];
  if (compilation->diagnostics.errors || !changes_read(&compilation->model, request, &wanted, row))
    return false;
  bool made = draft_apply(s->draft, &wanted, json_is_true(json_object_get(request, "merge")));
  s->revision += made;
  json_object_set_new(reply, made ? "notes" : "refusal",
                      describe_messages(draft_refusal(s->draft), NULL));
  return true;
}

static void save(Session *s, json_t *reply) {
  g_autoptr(GError) error = NULL;
  if (draft_save(s->draft, &error)) {
    s->is_recovered = false;
    s->revision++;
  } else if (g_error_matches(error, EDIT_ERROR, EDIT_ERROR_STALE)) {
    fail(reply, "Nothing was saved, because a file has changed on disk.");
  } else {
    fail(reply, "Nothing was saved: %s.", error->message);
  }
}

static void discard(Session *s) {
  Draft *fresh = read_again(s, false);
  if (fresh)
    take_draft(s, fresh);
}

// The draft stays as it is until every clash is settled, so that no value is lost meanwhile.
static void merge(Session *s, const json_t *request, json_t *reply) {
  g_autoptr(Draft) fresh = s->conflict ? read_again(s, true) : NULL;
  if (!fresh)
    return;
  json_t *clashes = changes_merge(fresh, s->draft, json_object_get(request, "sides"));
  if (clashes)
    json_object_set_new(reply, "clashes", clashes);
  else
    take_draft(s, g_steal_pointer(&fresh));
}

enum { VIEW, POLL, CHANGE, UNDO, REDO, SAVE, DISCARD, MERGE, ACTION_COUNT };

static const char *const actions[] = {"view", "poll", "change",  "undo",
                                      "redo", "save", "discard", "merge"};

// Returns false for a malformed request.
static bool act(Session *s, int action, const json_t *request, json_t *reply) {
  if (action == UNDO || action == REDO)
    s->revision += action == UNDO ? draft_undo(s->draft) : draft_redo(s->draft);
  else if (action == SAVE)
    save(s, reply);
  else if (action == DISCARD)
    discard(s);
  else if (action == MERGE)
    merge(s, request, reply);
  return action != CHANGE || change(s, request, reply);
}

static bool has_latest(const json_t *request, const char *counter, json_int_t latest) {
  return json_integer_value(json_object_get(request, counter)) == latest;
}

static const Node *node_to_show(const Session *s, const Model *model, const json_t *request) {
  const Node *node = model_find(model, member_text(request, "node"));
  if (!node && s->first_node)
    node = model_find(model, s->first_node);
  return node || !model->n_nodes ? node : model->nodes;
}

static void describe_model(const Session *s, const json_t *request, json_t *reply) {
  const Compilation *compilation = draft_compilation(s->draft);
  const Model *model = &compilation->model;
  const Node *node = node_to_show(s, model, request);
  g_autofree const Node **blamed = blame_messages(compilation);
  json_object_set_new(reply, "title", json_string(model->title ?: model->name));
  json_object_set_new(reply, "warnings", describe_messages(&compilation->diagnostics, blamed));
  json_object_set_new(reply, "changed", describe_changed_nodes(s->draft));
  json_object_set_new(reply, "calibration", json_text(compilation->calibration_path));
  if (!has_latest(request, "reading", s->reading))
    json_object_set_new(reply, "nodes", describe_nodes(model));
  if (node)
    json_object_set_new(reply, "node", describe_node(compilation, node, request));
}

static void describe_state(const Session *s, const json_t *request, json_t *reply) {
  g_autoptr(GString) patch = g_string_new(NULL);
  draft_append_patch(s->draft, 0, patch);
  json_object_update_new(
      reply, json_pack("{sI sI so so sb sb sb so}", "revision", s->revision, "reading", s->reading,
                       "path", json_text(s->path), "patch", json_text(patch->str), "can_undo",
                       draft_can_undo(s->draft), "can_redo", draft_can_redo(s->draft), "conflict",
                       s->conflict, "unreadable", json_text(s->unreadable)));
  json_object_update_new(reply,
                         json_pack("{ss? ss? sb so}", "node_to_undo", draft_node_to_undo(s->draft),
                                   "node_to_redo", draft_node_to_redo(s->draft), "recovered",
                                   s->is_recovered && patch->len > 0, "recovery_failure",
                                   json_text(session_recovery_failure(s))));
  g_autofree char *errors =
      draft_compilation(s->draft)->diagnostics.errors ? errors_of(s->draft) : NULL;
  if (errors)
    json_object_set_new(reply, "errors", json_text(errors));
  else
    describe_model(s, request, reply);
}

// This is done before the reply goes out, so whatever a page has shown can be recovered.
static void keep_changes(Session *s) {
  g_clear_error(&s->recovery_failure);
  if (!recovery_keep(s->recovery, s->draft, &s->recovery_failure))
    g_prefix_error(&s->recovery_failure, "unsaved changes are not kept for the next start: ");
}

bool session_answer(void *session, const char *body, size_t size, GString *out) {
  Session *s = session;
  json_auto_t *request = json_loadb(body, size, 0, NULL);
  json_auto_t *reply = json_object();
  int action = text_find(actions, ACTION_COUNT, member_text(request, "action"));
  if (action < 0)
    return false;
  json_int_t revision = s->revision;
  follow_files(s);
  bool in_step = has_latest(request, "revision", s->revision);
  if (action > POLL && !in_step)
    fail(reply,
         "That was not done, because the model has just changed on disk or in another window.");
  else if (!act(s, action, request, reply))
    return false;
  if (s->revision != revision)
    keep_changes(s);
  if (!in_step || action != POLL)
    describe_state(s, request, reply);
  json_append(out, json_incref(reply), JSON_COMPACT | JSON_REAL_PRECISION(NUMBER_DEFAULT_DIGITS));
  return true;
}
