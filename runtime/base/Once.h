// Values that a process makes on first use.
#ifndef STENCILC_RUNTIME_BASE_ONCE_H
#define STENCILC_RUNTIME_BASE_ONCE_H

#include <mutex>

namespace stencilc::runtime {

/// What `Make` returned the first time. It is never destroyed, since a region
/// may run while the program's statics are. Unlike a static's initialiser, it
/// starts afresh in a child that was forked while another thread ran it.
template <auto Make> auto &madeOnce() {
  static decltype(Make()) *Value = nullptr;
  static std::once_flag Once;
  std::call_once(Once, [] { Value = new decltype(Make())(Make()); });
  return *Value;
}

} // namespace stencilc::runtime

#endif
