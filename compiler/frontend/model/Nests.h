// An effect with its loops as a box: conditions and strides that only select
// points have become bounds and congruences.
#ifndef STENCILC_FRONTEND_MODEL_NESTS_H
#define STENCILC_FRONTEND_MODEL_NESTS_H

#include "frontend/model/Translator.h"

namespace stencilc::frontend {

/// Offsets beyond this are taken for another array, or another place.
constexpr int64_t MaxRadius = 16;

struct NestLoop {
  Expr Counter = nullptr;
  Polynomial Lo, Hi;
  bool Descending = false;
  int Source = -1; ///< In `Trace::Sweeps`.
  int64_t Stride = 1;
  bool operator==(const NestLoop &) const = default;
};

struct Multiple {
  Polynomial Value; ///< Linear in the counters and Step.
  int64_t Modulus = 2;
  bool operator==(const Multiple &) const = default;
};

/// Its expressions are resolved.
struct Nest {
  Effect Does;
  /// Twice the number of effects before it, plus one if it is in the trace.
  size_t Order = 0;
  std::optional<int> Reduction;
  std::vector<NestLoop> Loops;
  std::vector<Multiple> Multiples;
  bool IsBulk = false;
  bool IsReordered = false; ///< The source visits its points block by block.
};

Box boxOf(const std::vector<NestLoop> &Loops);
bool isNear(const Polynomial &A, const Polynomial &B);

/// Cuts from the box the few layers at its faces where `Test` fails. Returns
/// whether it then holds throughout.
bool narrow(Box &Points, Expr Test, Translator &Out, Symbols &Table);

Nest nestOf(const Effect &Source, const Trace &Step, Recurrences &Time,
            Translator &Out, Symbols &Table);

/// Splits the last loop, which runs over whole rows of these lengths, outermost
/// first, into a loop for each axis.
void splitIntoRows(Nest &Flat, const std::vector<Polynomial> &Lengths,
                   Translator &Out, Symbols &Table);

/// Guards that an assertion or an exit in a sweep fires at no point.
void excludeFailure(const Nest &Failure, Translator &Out, Symbols &Table);

} // namespace stencilc::frontend

#endif
