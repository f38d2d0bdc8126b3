// A rough sketch of a source: its loops, its calls, and which counters each
// access to an array depends on. It is cheap to make and to keep for a whole
// project, and no construct is refused. It only says where to look for time
// loops, so it need not be exact.
#ifndef STENCILC_FRONTEND_SUGGEST_OUTLINE_H
#define STENCILC_FRONTEND_SUGGEST_OUTLINE_H

#include "ir/Diagnostic.h"

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

namespace stencilc::frontend {

struct Source;

namespace outline {

/// What an index or an address is computed from: a bit for each loop round it
/// in its function, by depth, and a bit for each parameter.
using Origins = uint64_t;
constexpr size_t DeepestLoop = 15, LastParameter = 46;
constexpr Origins AllLoops = (Origins(2) << DeepestLoop) - 1;
/// It has a sum of two counters, as in a convolution.
constexpr Origins SumOfCounters = Origins(1) << 63;

constexpr Origins loopBit(size_t Depth) {
  return Depth <= DeepestLoop ? Origins(1) << Depth : 0;
}
constexpr Origins parameterBit(size_t Number) {
  return Number <= LastParameter ? Origins(2) << (DeepestLoop + Number) : 0;
}

/// An array, a pointer, an element or a number. A member is named by its
/// declaration, whatever object it is in.
struct Reference {
  std::string Array{};
  Origins From = 0;
};

struct Access : Reference {
  bool IsStore = false;
  /// It loads a neighbour: its subscripts differ from another access's, though
  /// they have the same counters.
  bool IsShifted = false;
  unsigned Subscripts = 0; ///< A hash of them.
};

struct Call {
  /// A name for the linker, or the `Function::Signature` of an indirect call.
  std::string Callee;
  std::vector<Reference> Arguments; ///< The object, or a blank, comes first.
};

struct Loop;
struct Body {
  std::vector<Access> Accesses;
  std::vector<Call> Calls;
  std::vector<Loop> Loops;
};

/// What the names in a loop's condition suggest that it counts.
enum class Hint { None, Iterations, Time };

struct Loop {
  ir::Location Where;
  Origins Counter = 0;
  Hint Counts = Hint::None;
  std::optional<int64_t> Trips{};
  Body Inside{};
};

struct Function {
  std::string Name, LinkName;
  /// Of a virtual method, its name; otherwise its type.
  std::string Signature;
  bool IsVirtual = false, IsExported = false;
  std::vector<std::string> Parameters{}; ///< As `Call::Arguments`.
  /// Arrays that it assigns, swaps or copies to each other.
  std::set<std::pair<std::string, std::string>> Aliases{};
  Body Inside{};
};

struct File {
  std::string Directory{}, Path{};
  /// Clang's errors if it did not parse. It then has no functions.
  std::optional<std::string> Errors{};
  std::vector<Function> Functions{};
  std::set<std::string> AddressTaken{}; ///< Functions, by `LinkName`.
  std::vector<ir::Location> Marked{};   ///< The loops that have a pragma.
};

/// Several threads may call this at once.
File read(const Source &From);

} // namespace outline
} // namespace stencilc::frontend

#endif
