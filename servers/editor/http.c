#include "servers/editor/http.h"

#include "base/platform.h"
#include "base/source.h"
#include "base/text.h"
#include "servers/editor/assets.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <sys/random.h>
#include <unistd.h>

#define FUNCTIONS(X)                                                                               \
  X(start_daemon)                                                                                  \
  X(stop_daemon)                                                                                   \
  X(run_wait)                                                                                      \
  X(lookup_connection_value)                                                                       \
  X(create_response_from_buffer) X(add_response_header) X(queue_response) X(destroy_response)

enum { SECRET_LENGTH = 32, HTTP_PORT = 80, TOO_LARGE = 413 };

static struct {
#define DECLARE(name) __typeof__(MHD_##name) *(name);
  FUNCTIONS(DECLARE)
} mhd;

typedef struct MHD_Connection Connection;

static bool load_library(GError **error) {
  void *library = platform_open_library("microhttpd", 12);
  bool loaded = library != NULL;
#define LOAD(name) loaded = loaded && (*(void **)&mhd.name = dlsym(library, "MHD_" #name));
  FUNCTIONS(LOAD)
  if (!loaded)
    g_set_error(
        error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
        "the editor needs libmicrohttpd 0.9.73 or later (on Debian and Ubuntu, 'apt install "
        "libmicrohttpd12'): %s",
        dlerror());
  return loaded;
}

static bool make_secret(Arena *arena, const char **secret, GError **error) {
  uint64_t bits[2];
  if (getentropy(bits, sizeof bits) != 0)
    return file_error(error, "get", "random bytes", errno);
  *secret = arena_printf(arena, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
  return true;
}

// What follows "/SECRET/" in the path, or NULL. Its time does not tell how much was right.
static const char *after_secret(const char *path, const char *secret) {
  if (strlen(path) < SECRET_LENGTH + 2)
    return NULL;
  int difference = (path[0] ^ '/') | (path[SECRET_LENGTH + 1] ^ '/');
  for (size_t i = 0; i < SECRET_LENGTH; i++)
    difference |= path[i + 1] ^ secret[i];
  return difference ? NULL : path + SECRET_LENGTH + 2;
}

static const char *header(Connection *connection, const char *name) {
  return mhd.lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

// Another name in Host is how a foreign page reaches a local port through DNS.
static bool is_from_own_page(const HttpServer *server, Connection *connection) {
  const char *host = header(connection, "Host"), *origin = header(connection, "Origin");
  size_t prefix = strlen("localhost"); // as long as "127.0.0.1"
  if (!host || !(g_str_has_prefix(host, "127.0.0.1") || g_str_has_prefix(host, "localhost")) ||
      strcmp(host + prefix, server->port) != 0)
    return false;
  return !origin ||
         (g_str_has_prefix(origin, "http://") && text_equal(origin + strlen("http://"), host));
}

static enum MHD_Result respond(Connection *connection, unsigned status, const char *name,
                               const char *value, const char *text) {
  static const char *const always[][2] = {
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
       "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"},
  };
  struct MHD_Response *response =
      mhd.create_response_from_buffer(strlen(text), (char *)text, MHD_RESPMEM_MUST_COPY);
  if (!response)
    return MHD_NO;
  mhd.add_response_header(response, name, value);
  for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
    mhd.add_response_header(response, always[i][0], always[i][1]);
  enum MHD_Result result = mhd.queue_response(connection, status, response);
  mhd.destroy_response(response);
  return result;
}

static enum MHD_Result refuse(Connection *connection, unsigned status, const char *why) {
  return respond(connection, status, "Content-Type", "text/plain; charset=utf-8", why);
}

// Looks at a request before any of its body is read. One that is let in gets a place for its body.
static enum MHD_Result admit(HttpServer *server, Connection *connection, const char *path,
                             const char *method, void **body) {
  if (!is_from_own_page(server, connection))
    return refuse(connection, MHD_HTTP_FORBIDDEN, "The editor answers only its own page.\n");
  if (server->ticket && after_secret(path, server->ticket)) {
    server->ticket = NULL;
    return respond(connection, MHD_HTTP_SEE_OTHER, "Location", server->address, "");
  }
  const char *name = after_secret(path, server->token),
             *length = header(connection, "Content-Length");
  if (!name)
    return refuse(connection, MHD_HTTP_FORBIDDEN,
                  "Open the whole address that 'pnet edit' printed.\n");
  if (!text_equal(name, "api") && !asset_find(name))
    return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
  const char *allowed = asset_find(name) ? "GET" : "POST";
  if (!text_equal(method, allowed))
    return respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Allow", allowed, "");
  if (header(connection, "Transfer-Encoding"))
    return refuse(connection, MHD_HTTP_LENGTH_REQUIRED, "A request must state its length.\n");
  if (length && !g_ascii_string_to_unsigned(length, 10, 0, MAX_REQUEST_BYTES, NULL, NULL))
    return refuse(connection, TOO_LARGE, "A request may have 64 KB at the most.\n");
  *body = g_string_new(NULL);
  return MHD_YES;
}

// libmicrohttpd calls this with the headers, with each piece of the body, and at the end.
static enum MHD_Result on_request(void *data, Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version,
                                  const char *piece, size_t *size, void **state) {
  HttpServer *server = data;
  GString *body = *state;
  if (!body)
    return admit(server, connection, path, method, state);
  if (*size > 0) {
    g_string_append_len(body, piece, (gssize)*size);
    *size = 0;
    return body->len <= MAX_REQUEST_BYTES ? MHD_YES : MHD_NO;
  }
  const Asset *asset = asset_find(after_secret(path, server->token));
  if (asset)
    return respond(connection, MHD_HTTP_OK, "Content-Type", asset->type, asset->text);
  g_autoptr(GString) reply = g_string_new(NULL);
  if (!server->handler(server->context, body->str, body->len, reply))
    return refuse(connection, MHD_HTTP_BAD_REQUEST,
                  "That is not a request that the editor's page makes.\n");
  return respond(connection, MHD_HTTP_OK, "Content-Type", "application/json", reply->str);
}

static void on_completion(G_GNUC_UNUSED void *data, G_GNUC_UNUSED Connection *connection,
                          void **body, G_GNUC_UNUSED enum MHD_RequestTerminationCode how) {
  if (*body)
    g_string_free(g_steal_pointer(body), TRUE);
}

// Returns the socket and sets `port` to the one that it got, or returns -1.
static int listen_on_loopback(int *port, GError **error) {
  struct sockaddr_in address = {.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)*port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  int fd = platform_open_socket();
  if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
      bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
      listen(fd, MAX_CONNECTIONS) == 0 &&
      getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0) {
    *port = ntohs(address.sin_port);
    return fd;
  }
  int cause = errno;
  g_autofree char *place = g_strdup_printf("127.0.0.1:%d", *port);
  file_error(error, "listen on", place, cause);
  if (fd >= 0)
    close(fd);
  return -1;
}

HttpServer *server_start(Arena *arena, int port, ApiHandler handler, void *context,
                         GError **error) {
  HttpServer *server = ARENA_NEW(arena, HttpServer, 1);
  *server = (HttpServer){.handler = handler, .context = context};
  if (!load_library(error) || !make_secret(arena, &server->token, error) ||
      !make_secret(arena, &server->ticket, error))
    return NULL;
  int fd = listen_on_loopback(&port, error);
  if (fd < 0)
    return NULL;
  server->port = port == HTTP_PORT ? "" : arena_printf(arena, ":%d", port);
  server->address = arena_printf(arena, "http://127.0.0.1%s/%s/", server->port, server->token);
  server->ticket_address =
      arena_printf(arena, "http://127.0.0.1%s/%s/", server->port, server->ticket);
  server->daemon =
      mhd.start_daemon(MHD_USE_AUTO, 0, NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET,
                       fd, MHD_OPTION_NOTIFY_COMPLETED, on_completion, NULL,
                       MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
                       MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
  if (ARENA_OWN(arena, server->daemon, mhd.stop_daemon))
    return server;
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "libmicrohttpd could not start a server");
  return NULL;
}

void server_run(HttpServer *server, int milliseconds) {
  mhd.run_wait(server->daemon, milliseconds);
}
