// Large state that belongs to a thread.
#pragma once

#include <pthread.h>

namespace hit::runtime {

// The calling thread's one T. As a thread_local it would take room in the small static block that
// glibc keeps for libraries, and dlopen would refuse us. This also outlives the thread's own
// destructors, which may still launch kernels.
template <class T>
T& thread_state() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* state) { delete static_cast<T*>(state); });
    return created;
  }();
  void* state = pthread_getspecific(key);
  if (state == nullptr) pthread_setspecific(key, state = new T{});
  return *static_cast<T*>(state);
}

}  // namespace hit::runtime
