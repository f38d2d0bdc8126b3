// A callback that never allocates.
#ifndef STENCILC_RUNTIME_BASE_FUNCTIONREF_H
#define STENCILC_RUNTIME_BASE_FUNCTIONREF_H

#include <type_traits>

namespace stencilc::runtime {

template <typename Signature> class FunctionRef;

/// Refers to a lambda or another function object, which must outlive it.
template <typename Result, typename... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
  template <typename Function>
    requires(!std::is_same_v<Function, FunctionRef>)
  FunctionRef(const Function &Target)
      : Object(&Target), Call([](const void *Opaque, Arguments... Values) {
          return (*static_cast<const Function *>(Opaque))(Values...);
        }) {}

  Result operator()(Arguments... Values) const {
    return Call(Object, Values...);
  }

private:
  const void *Object;
  Result (*Call)(const void *, Arguments...);
};

} // namespace stencilc::runtime

#endif
