// Array expansion. An array that each row or column uses afresh is replaced by
// a work array with a part for each of them. The statements can then become
// stages of their own, which are vectorised across columns and tiled:
//
//   for (i ...) {                       for i, k: work[k][i] = u[k][i]
//     for (k ...) c[k] = u[k][i];  =>   for i, k: v[k][i] = work[k + 1][i]
//     for (k ...) v[k][i] = c[k + 1];   for k: c[k] = work[k][n - 1]
//   }
//
// The last line is needed only if the program can see `c` afterwards.
#ifndef STENCILC_FRONTEND_EVAL_PRIVATISATION_H
#define STENCILC_FRONTEND_EVAL_PRIVATISATION_H

#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

/// An array whose storage the runtime gives the region: see WorkArrays.cpp.
struct WorkArray {
  size_t Depth = 0;     ///< The sweeps round its declaration.
  Expr Bytes = nullptr; ///< As declared; null or 0 if that is not known.
  /// Each iteration of those sweeps, or each thread of a team, has its own.
  bool IsPrivate = false;
  bool IsAllocated = false; ///< The source allocates it, and has not freed it.
  ir::Location Where{};
  /// If it stands for a carried scalar, the refusal of that.
  std::optional<ir::RejectReason> Carries{};
};
using WorkArraysByRoot = std::map<Expr, WorkArray, ir::ById>;

/// Stands for the scalars that a loop carries from point to point. If it is in
/// `Assumptions::Arrays`, they are kept in work arrays.
inline Expr carriedBy(const Node &Loop, SymbolTable &Symbols) {
  return Symbols.unknown(Type::Pointer, {}, &Loop);
}

/// Expands the arrays of the outermost sweep whose effects end the trace, and
/// start at `FirstEffect`.
void privatiseArrays(Trace &Step, size_t FirstEffect,
                     const WorkArraysByRoot &Declared, SymbolTable &Symbols);

/// At the end of a step, drops the stores to work arrays that nothing reads.
/// Refuses a work array that is left shared or that outlives its scope.
void settleWorkArrays(Trace &Step, const WorkArraysByRoot &Declared,
                      SymbolTable &Symbols);

/// The table level and the typical size of the stride of a counter in an
/// address, which order the axes of an array; none if it has no stride.
std::optional<std::pair<int, double>> strideRank(Expr Address, Expr Counter,
                                                 SymbolTable &Symbols);

/// What an effect stores to, and the addresses that it reads.
std::vector<Expr> addressesOf(const Effect &Action);

} // namespace stencilc::frontend

#endif
