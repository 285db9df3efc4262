// GLib's locks are bare futexes, which ThreadSanitizer cannot see. The linker's --wrap leads the
// library's calls through here, where it is told what they mean.
#include <glib.h>
#include <sanitizer/tsan_interface.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker has chosen the names
#define WRAP(Result, name, ...)                                                                    \
  Result __real_##name(__VA_ARGS__);                                                               \
  Result __wrap_##name(__VA_ARGS__);                                                               \
  Result __wrap_##name(__VA_ARGS__)

WRAP(void, g_mutex_lock, GMutex *mutex) {
  __real_g_mutex_lock(mutex);
  __tsan_acquire(mutex);
}

WRAP(void, g_mutex_unlock, GMutex *mutex) {
  __tsan_release(mutex);
  __real_g_mutex_unlock(mutex);
}

WRAP(void, g_cond_wait, GCond *cond, GMutex *mutex) {
  __tsan_release(mutex);
  __real_g_cond_wait(cond, mutex);
  __tsan_acquire(mutex);
}

WRAP(void, g_async_queue_push, GAsyncQueue *queue, void *entry) {
  __tsan_release(queue);
  __real_g_async_queue_push(queue, entry);
}

WRAP(void *, g_async_queue_pop, GAsyncQueue *queue) {
  void *entry = __real_g_async_queue_pop(queue);
  __tsan_acquire(queue);
  return entry;
}

WRAP(gboolean, g_once_init_enter, volatile void *place) {
  gboolean is_first = __real_g_once_init_enter(place);
  __tsan_acquire((void *)place);
  return is_first;
}

WRAP(void, g_once_init_leave, volatile void *place, gsize value) {
  __tsan_release((void *)place);
  __real_g_once_init_leave(place, value);
}
// NOLINTEND(bugprone-reserved-identifier)
