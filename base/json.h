// What Jansson lacks. Whatever takes a json_t here takes over its reference.
#pragma once

#include <glib.h>
#include <jansson.h>

// A string, with U+FFFD for what is not UTF-8; null for NULL.
json_t *json_text(const char *text);

// An array of such strings.
json_t *json_texts(const char *const *texts, int count);

// A number, without a point if it is whole; null if it is not finite.
json_t *json_double(double number);

// `flags` are those of json_dumps.
void json_append(GString *out, json_t *value, size_t flags);

// Appends an array with an entry a line. The entries are made one at a time, so they may be many.
void json_append_lines(GString *out, size_t count,
                       json_t *(*entry)(const void *context, size_t index), const void *context);

// Appends valid UTF-8 as a string, or null for NULL. It is for JSON that grows with the model,
// which is written in a fraction of the time that Jansson takes.
void json_append_text(GString *out, const char *text);
