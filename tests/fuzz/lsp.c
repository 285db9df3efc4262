// The language server's input, after a document is open. The first character says what follows:
//   C   raw bytes, headers and all
//   {   one message a line
//   else, a new text for the document, in which every request is made at the first @
#include "tests/fuzz/fuzz.h"

#include "servers/lsp/server.h"
#include "servers/lsp/wire.h"

#define DOCUMENT "file:///no/such/folder/m.pnet"

static void deliver(LanguageServer *server, const char *bytes, size_t size) {
  g_autoptr(GString) out = g_string_new(NULL);
  server_receive(server, bytes, size);
  while (server_backlog(server) > 0 && !server_has_exited(server))
    server_step(server, out);
}

static void call(LanguageServer *server, const char *method, bool is_request, json_t *params) {
  json_t *message = json_pack("{ss ss so*}", "jsonrpc", "2.0", "method", method, "params", params);
  if (is_request)
    json_object_set_new(message, "id", json_integer(1));
  g_autoptr(GString) bytes = g_string_new(NULL);
  wire_append(bytes, message);
  deliver(server, bytes->str, bytes->len);
}

static void open_document(LanguageServer *server, const char *text) {
  call(server, "textDocument/didOpen", false,
       json_pack("{s{ss si ss}}", "textDocument", "uri", DOCUMENT, "version", 1, "text", text));
}

static void ask_everything(LanguageServer *server, const char *bytes, size_t size) {
  static const char *const methods[] = {"codeAction", "completion",     "hover",
                                        "inlayHint",  "definition",     "references",
                                        "rename",     "documentSymbol", "formatting"};
  g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);
  size_t at = strcspn(text->str, "@");
  g_autoptr(Source) source = source_new("", text->str, text->len);
  Position cursor = source_position(source, (uint32_t)at);
  open_document(server, g_string_erase(text, (gssize)at, at < text->len)->str);
  for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
    g_autofree char *method = g_strconcat("textDocument/", methods[i], NULL);
    call(server, method, true,
         json_pack("{s{ss} s{si si} s{s{si si} s{si si}} ss s{}}", "textDocument", "uri", DOCUMENT,
                   "position", "line", cursor.line - 1, "character", cursor.column - 1, "range",
                   "start", "line", 0, "character", 0, "end", "line", 999, "character", 0,
                   "newName", "Renamed", "context"));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_auto(Arena) arena = {0};
  LanguageServer *server = server_new(&arena, NULL);
  call(server, "initialize", true, json_pack("{s{}}", "capabilities"));
  if (size == 0 || (data[0] != 'C' && data[0] != '{')) {
    ask_everything(server, (const char *)data, size);
    return 0;
  }
  open_document(server, FUZZ_MODEL);
  g_autoptr(GPtrArray) lines = fuzz_split(data, size, '\n');
  for (guint i = 0; data[0] == '{' && i < lines->len; i++) {
    const Source *line = lines->pdata[i];
    g_autofree char *header = g_strdup_printf("Content-Length: %u\r\n\r\n", line->length);
    deliver(server, header, strlen(header));
    deliver(server, line->text, line->length);
  }
  if (data[0] == 'C')
    deliver(server, (const char *)data, size);
  return 0;
}
