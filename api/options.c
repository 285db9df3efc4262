#include "api/options.h"

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"

enum { MOST_OPTIONS = 32 };

// NULL for what is neither a string nor a number. R has no whole numbers of 64 bits, so 1e6 is one.
static char *text_of(Arena *arena, const json_t *value) {
  if (json_is_string(value))
    return arena_strdup(arena, json_string_value(value));
  if (json_is_integer(value))
    return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
  return json_is_real(value)
             ? arena_strdup(arena, number_text(json_real_value(value), NUMBER_EXACT).text)
             : NULL;
}

static char **list_of(Arena *arena, const json_t *value) {
  bool is_list = json_is_array(value);
  size_t count = is_list ? json_array_size(value) : 1;
  char **texts = ARENA_NEW(arena, char *, count + 1);
  for (size_t i = 0; i < count; i++)
    if (!(texts[i] = text_of(arena, is_list ? json_array_get(value, i) : value)))
      return NULL;
  return texts;
}

static bool set_option(Job *job, const Option *option, const json_t *value) {
  const char *key = job_option(job, option->key);
  if (option->kind == OPTION_SWITCH) {
    *(gboolean *)option->value = json_is_true(value);
    return json_is_boolean(value) || job_fail(job, JOB_MISUSED, "%s takes true or false", key);
  }
  char **texts = list_of(&job->arena, value);
  if (!texts)
    return job_fail(job, JOB_MISUSED, "%s takes texts or numbers", key);
  if (option->kind == OPTION_LIST) {
    *(char ***)option->value = texts[0] ? texts : NULL;
    return true;
  }
  g_autofree char *joined = g_strjoinv(",", texts);
  *(char **)option->value = arena_strdup(&job->arena, joined);
  return true;
}

static bool set_options(Job *job, json_t *object, const Option *options) {
  const char *keys[MOST_OPTIONS], *key;
  int count = 0;
  for (; options[count].key; count++)
    keys[count] = options[count].key;
  json_t *value;
  json_object_foreach(object, key, value) {
    int index = text_find(keys, count, key);
    if (index < 0)
      return job_fail_unknown(job, "option", key, keys, count);
    if (!json_is_null(value) && !set_option(job, &options[index], value))
      return false;
  }
  return true;
}

bool options_read(Job *job, const char *json, const Option *options) {
  if (!json)
    return true;
  json_error_t error;
  json_auto_t *object = json_loads(json, JSON_REJECT_DUPLICATES, &error);
  if (!json_is_object(object))
    return job_fail(job, JOB_MISUSED, "the options are no JSON object: %s",
                    object ? "they are a list" : error.text);
  return set_options(job, object, options);
}
