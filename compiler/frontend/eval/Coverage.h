// Whether each iteration of some outer loops writes the elements of an array
// before it reads them. Nothing then flows from one iteration to the next.
#ifndef STENCILC_FRONTEND_EVAL_COVERAGE_H
#define STENCILC_FRONTEND_EVAL_COVERAGE_H

#include "frontend/eval/Expander.h"
#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// A store to an array, or a read of it that an effect uses.
struct ArrayAccess {
  Expr Read = nullptr; ///< Null for a store.
  size_t Effect = 0;
  size_t Order = 0;       ///< 2k + 1 for effect k, and 2k for a read before it.
  std::vector<int> Loops; ///< Those round it.
  Polynomial Offset;      ///< In bytes from the array's root.
  Type Element = Type::F64;
};

/// The ranges of the loops that follow the first `Outer`.
Box innerBoxOf(const ArrayAccess &Access, size_t Outer, const Trace &Step,
               SymbolTable &Symbols);

/// Whether it is an invariant plus invariant multiples of the counters.
bool isAffineOffset(const Polynomial &Offset, SymbolTable &Symbols);

/// All the accesses share their first `Outer` loops.
bool readsAreCovered(const std::vector<ArrayAccess> &Accesses, size_t Outer,
                     const Trace &Step, SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
