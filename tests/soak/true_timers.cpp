#include <sys/syscall.h>
#include <unistd.h>

// Preloaded before libfaketime, which would shift the timers of the steady clock too. No real jump of the clock does.
extern "C" int timerfd_settime(int descriptor, int flags, const void* value, void* old_value) {
  return static_cast<int>(syscall(SYS_timerfd_settime, descriptor, flags, value, old_value));
}
