#include "servers/lsp/server.h"

#include "base/text.h"
#include "servers/lsp/request.h"
#include "servers/lsp/wire.h"

typedef struct {
  json_t *json; // NULL for one that could not be read
  char *fault;
  bool cancelled;
} Message;

struct LanguageServer {
  Arena *arena;
  Wire wire;
  GArray *queue; // of Message
  GString *out;  // during a step
  Workspace workspace;
  json_t *capabilities; // the client's; NULL until `initialize`
  json_t *published;
  bool changed; // diagnostics are due
  bool shut_down, exited;
};

// The life cycle

static void change_folder(Workspace *workspace, const json_t *uri, bool add) {
  g_autofree char *path = json_is_string(uri) ? path_of_uri(json_string_value(uri)) : NULL;
  guint index;
  if (path && g_ptr_array_find_with_equal_func(workspace->folders, path, g_str_equal, &index))
    g_ptr_array_remove_index(workspace->folders, index);
  if (path && add)
    g_ptr_array_add(workspace->folders, g_steal_pointer(&path));
  workspace->survey_due = true;
}

static void change_folders(Workspace *workspace, const json_t *folders, bool add) {
  for (size_t i = 0; i < json_array_size(folders); i++)
    change_folder(workspace, JSON_AT(json_array_get(folders, i), "uri"), add);
}

static json_t *initialize(Request *request) {
  static const char result[] =
      "{\"serverInfo\": {\"name\": \"pnet\", \"version\": \"" PNET_VERSION "\"},"
      " \"capabilities\": {"
      "  \"positionEncoding\": \"utf-16\","
      "  \"textDocumentSync\": {\"openClose\": true, \"change\": 2, \"save\": true},"
      "  \"completionProvider\": {\"triggerCharacters\": [\"(\", \"[\", \".\", \"/\"]},"
      "  \"codeActionProvider\": {\"codeActionKinds\": [\"quickfix\"]},"
      "  \"renameProvider\": {\"prepareProvider\": true},"
      "  \"hoverProvider\": true, \"inlayHintProvider\": true, \"definitionProvider\": true,"
      "  \"referencesProvider\": true, \"documentHighlightProvider\": true,"
      "  \"documentSymbolProvider\": true, \"workspaceSymbolProvider\": true,"
      "  \"documentFormattingProvider\": true,"
      "  \"workspace\": {"
      "   \"workspaceFolders\": {\"supported\": true, \"changeNotifications\": true}}}}";
  if (request->capabilities)
    return request_fail(request, RPC_INVALID_REQUEST, "the server is initialized already");
  json_t *capabilities = JSON_AT(request->params, "capabilities");
  request->server->capabilities =
      ARENA_OWN(request->server->arena, json_incref(capabilities) ?: json_object(), json_decref);
  change_folder(request->workspace, JSON_AT(request->params, "rootUri"), true);
  change_folders(request->workspace, JSON_AT(request->params, "workspaceFolders"), true);
  return json_loads(result, 0, NULL);
}

static json_t *watch_files(Request *request) {
  if (json_is_true(JSON_AT(request->capabilities, "workspace", "didChangeWatchedFiles",
                           "dynamicRegistration")))
    wire_append(request->server->out,
                json_pack("{ss ss ss s{s[{ss ss s{s[{ss}{ss}]}}]}}", "jsonrpc", "2.0", "id",
                          "watch", "method", "client/registerCapability", "params", "registrations",
                          "id", "pnet-files", "method", "workspace/didChangeWatchedFiles",
                          "registerOptions", "watchers", "globPattern", "**/*.pnet", "globPattern",
                          "**/*.{csv,tsv,txt,CSV,TSV,TXT}"));
  return NULL;
}

static json_t *shut_down(Request *request) {
  request->server->shut_down = true;
  return NULL;
}

// Documents

static const char *document_uri(Request *request) {
  const char *uri = json_string_value(JSON_AT(request->params, "textDocument", "uri"));
  if (!uri)
    request_fail(request, RPC_INVALID_PARAMS, "textDocument.uri is not a string");
  return uri;
}

static Document *open_document(Request *request) {
  const char *uri = document_uri(request);
  Document *document = uri ? g_hash_table_lookup(request->workspace->documents, uri) : NULL;
  if (uri && !document)
    request_fail(request, RPC_INVALID_PARAMS, "'%s' is not open", uri);
  return document;
}

static json_t *did_open(Request *request) {
  const json_t *text = JSON_AT(request->params, "textDocument", "text");
  const char *uri = document_uri(request);
  if (!uri || !json_is_string(text))
    return request_fail(request, RPC_INVALID_PARAMS, "textDocument needs a uri and a text");
  Document *document = document_open(request->workspace, uri);
  document->version = json_integer_value(JSON_AT(request->params, "textDocument", "version"));
  document_change(request->workspace, document, NULL, text);
  return NULL;
}

static const json_t *range_of_change(const json_t *change) {
  const json_t *range = JSON_AT(change, "range");
  return json_is_null(range) ? NULL : range;
}

static json_t *did_change(Request *request) {
  Document *document = open_document(request);
  const json_t *changes = JSON_AT(request->params, "contentChanges"), *change;
  bool valid = json_is_array(changes);
  size_t i;
  json_array_foreach(changes, i, change) {
    valid &= json_is_string(JSON_AT(change, "text")) &&
             (!range_of_change(change) || lsp_is_range(range_of_change(change)));
  }
  if (!document)
    return NULL;
  if (!valid)
    return request_fail(request, RPC_INVALID_PARAMS, "contentChanges is not a list of changes");
  document->version = json_integer_value(JSON_AT(request->params, "textDocument", "version"));
  json_array_foreach(changes, i, change) {
    document_change(request->workspace, document, range_of_change(change), JSON_AT(change, "text"));
  }
  return NULL;
}

static json_t *did_close(Request *request) {
  Document *document = open_document(request);
  if (document)
    document_close(request->workspace, document);
  return NULL;
}

static json_t *did_change_disk(Request *request) {
  request->workspace->survey_due = true;
  return NULL;
}

static json_t *did_change_folders(Request *request) {
  change_folders(request->workspace, JSON_AT(request->params, "event", "removed"), false);
  change_folders(request->workspace, JSON_AT(request->params, "event", "added"), true);
  return NULL;
}

// Methods

typedef struct {
  const char *name;
  json_t *(*handle)(Request *request);
  enum { NOTIFICATION, ABOUT_NOTHING, ABOUT_DOCUMENT, ABOUT_POSITION, ABOUT_RANGE } kind;
  bool surveys; // it must know of every model that imports the file
} Method;

static const Method methods[] = {
    {"initialize", initialize, .kind = ABOUT_NOTHING},
    {"initialized", watch_files, .kind = NOTIFICATION},
    {"shutdown", shut_down, .kind = ABOUT_NOTHING},
    {"textDocument/didOpen", did_open, .kind = NOTIFICATION},
    {"textDocument/didChange", did_change, .kind = NOTIFICATION},
    {"textDocument/didClose", did_close, .kind = NOTIFICATION},
    {"textDocument/didSave", did_change_disk, .kind = NOTIFICATION},
    {"workspace/didChangeWatchedFiles", did_change_disk, .kind = NOTIFICATION},
    {"workspace/didChangeWorkspaceFolders", did_change_folders, .kind = NOTIFICATION},
    {"textDocument/codeAction", answer_code_actions, .kind = ABOUT_RANGE},
    {"textDocument/completion", answer_completion, .kind = ABOUT_POSITION},
    {"textDocument/hover", answer_hover, .kind = ABOUT_POSITION},
    {"textDocument/inlayHint", answer_inlay_hints, .kind = ABOUT_RANGE},
    {"textDocument/definition", answer_definition, .kind = ABOUT_POSITION},
    {"textDocument/references", answer_references, .kind = ABOUT_POSITION, .surveys = true},
    {"textDocument/documentHighlight", answer_highlights, .kind = ABOUT_POSITION},
    {"textDocument/prepareRename", answer_prepare_rename, .kind = ABOUT_POSITION},
    {"textDocument/rename", answer_rename, .kind = ABOUT_POSITION, .surveys = true},
    {"textDocument/documentSymbol", answer_document_symbols, .kind = ABOUT_DOCUMENT},
    {"workspace/symbol", answer_workspace_symbols, .kind = ABOUT_NOTHING},
    {"textDocument/formatting", answer_formatting, .kind = ABOUT_DOCUMENT},
};

static const Method *find_method(const char *name, bool is_request) {
  for (const Method *method = methods; method < methods + G_N_ELEMENTS(methods); method++)
    if (text_equal(method->name, name) && is_request == (method->kind != NOTIFICATION))
      return method;
  return NULL;
}

static void publish(LanguageServer *server) {
  workspace_refresh(&server->workspace);
  publish_diagnostics(&server->workspace, server->published, server->out);
  server->changed = false;
}

// A file that is not open is read from disk.
static bool find_file(Request *request) {
  const char *uri = document_uri(request);
  if (!uri)
    return false;
  const Document *document = g_hash_table_lookup(request->workspace->documents, uri);
  g_autofree char *path = document ? g_strdup(document->path) : path_of_uri(uri);
  g_autofree char *key = path ? key_of_path(request->workspace, document ? uri : path) : NULL;
  request->analyses = key ? workspace_analyses(request->workspace, key, path) : NULL;
  if (!request->analyses || request->analyses->len == 0)
    return request_fail(request, RPC_INVALID_PARAMS, "'%s' is not open and cannot be read", uri);
  request->analysis = request->analyses->pdata[0];
  request->file = analysis_file(request->analysis, key);
  return true;
}

static bool find_place(Request *request, bool is_range) {
  const char *name = is_range ? "range" : "position";
  const json_t *place = JSON_AT(request->params, name);
  if (!(is_range ? lsp_is_range(place) : lsp_is_position(place)))
    return request_fail(request, RPC_INVALID_PARAMS, "the %s is missing or malformed", name);
  uint32_t start = lsp_file_offset(request->file, is_range ? JSON_AT(place, "start") : place);
  uint32_t end = is_range ? lsp_file_offset(request->file, JSON_AT(place, "end")) : start;
  request->at = (Span){request->file->tree->source, MIN(start, end), MAX(start, end)};
  return true;
}

static json_t *call(Request *request, const char *name) {
  LanguageServer *server = request->server;
  const Method *method = find_method(name, true);
  if (!server->capabilities && !text_equal(name, "initialize"))
    return request_fail(request, RPC_NOT_INITIALIZED, "'initialize' comes first");
  if (server->shut_down)
    return request_fail(request, RPC_INVALID_REQUEST, "the server has been shut down");
  if (!method)
    return request_fail(request, RPC_METHOD_NOT_FOUND, "there is no method '%s'", name);
  server->workspace.survey_due |= method->surveys;
  publish(server);
  if ((method->kind >= ABOUT_DOCUMENT && !find_file(request)) ||
      (method->kind >= ABOUT_POSITION && !find_place(request, method->kind == ABOUT_RANGE)))
    return NULL;
  return method->handle(request);
}

// A notification has no answer, so what is wrong with one goes to the client's log.
static void notify(Request *request, const char *name) {
  LanguageServer *server = request->server;
  const Method *method = find_method(name, false);
  server->exited = text_equal(name, "exit");
  if (!method || !server->capabilities || server->shut_down)
    return;
  method->handle(request);
  server->changed = true;
  if (!request->message)
    return;
  json_t *text = json_text(arena_printf(&request->arena, "%s: %s", name, request->message));
  wire_notify(server->out, "window/logMessage", json_pack("{siso}", "type", 1, "message", text));
}

static void respond(Request *request, json_t *id, json_t *result) {
  json_t *response = json_pack("{sssO?}", "jsonrpc", "2.0", "id", id);
  if (request->message)
    json_object_set_new(
        response, "error",
        json_pack("{siso}", "code", request->error, "message", json_text(request->message)));
  else
    json_object_set_new(response, "result", result ? result : json_null());
  wire_append(request->server->out, response);
}

static void handle(Request *request, const Message *message) {
  const json_t *json = message->json;
  const char *name = json_string_value(JSON_AT(json, "method"));
  const char *version = json_string_value(JSON_AT(json, "jsonrpc"));
  json_t *id = JSON_AT(json, "id"), *result = NULL;
  bool has_good_id = json_is_number(id) || json_is_string(id);
  if (!name && id && (JSON_AT(json, "result") || JSON_AT(json, "error")))
    return; // the client's answer to a request of ours
  if (!json) {
    request_fail(request, RPC_PARSE_ERROR, "%s", message->fault);
  } else if (!name || g_strcmp0(version, "2.0") != 0 || (id && !has_good_id)) {
    request_fail(request, RPC_INVALID_REQUEST,
                 "a message is an object with \"jsonrpc\": \"2.0\", a method, and perhaps a "
                 "number or string as its id");
  } else if (!id) {
    notify(request, name);
    return;
  } else if (message->cancelled) {
    request_fail(request, RPC_CANCELLED, "the request was cancelled");
  } else {
    result = call(request, name);
  }
  respond(request, has_good_id ? id : NULL, result);
}

// The queue

static void message_clear(void *message) {
  json_decref(((Message *)message)->json);
  g_free(((Message *)message)->fault);
}

LanguageServer *server_new(Arena *owner, Run *run) {
  LanguageServer *server = ARENA_NEW(owner, LanguageServer, 1);
  *server = (LanguageServer){owner,
                             {.input = arena_string(owner)},
                             ARENA_ARRAY(owner, Message),
                             .workspace = workspace_new(owner, run),
                             .published = ARENA_OWN(owner, json_object(), json_decref)};
  g_array_set_clear_func(server->queue, message_clear);
  return server;
}

static void cancel(LanguageServer *server, const json_t *id) {
  Message *messages = ARRAY_ITEMS(server->queue, Message);
  for (guint i = 0; i < server->queue->len; i++)
    messages[i].cancelled |= json_equal(JSON_AT(messages[i].json, "id"), id);
}

void server_receive(LanguageServer *server, const char *bytes, size_t size) {
  wire_add(&server->wire, bytes, size);
  for (Message message = {0}; wire_take(&server->wire, &message.json, &message.fault);) {
    if (g_strcmp0(json_string_value(JSON_AT(message.json, "method")), "$/cancelRequest") == 0)
      cancel(server, JSON_AT(message.json, "params", "id"));
    g_array_append_val(server->queue, message);
  }
}

size_t server_backlog(const LanguageServer *server) {
  return server->exited ? 0 : server->queue->len + server->changed;
}

void server_step(LanguageServer *server, GString *out) {
  server->out = out;
  if (server->queue->len == 0) {
    publish(server);
    return;
  }
  const Message *message = ARRAY_ITEMS(server->queue, Message);
  Request request = {server, &server->workspace, JSON_AT(message->json, "params"),
                     .capabilities = server->capabilities};
  handle(&request, message);
  g_clear_pointer(&request.analyses, g_ptr_array_unref);
  arena_free(&request.arena);
  g_array_remove_index(server->queue, 0);
}

bool server_has_exited(const LanguageServer *server) {
  return server->exited;
}

bool server_was_shut_down(const LanguageServer *server) {
  return server->shut_down;
}
