// A nest is one effect with its loops as a box. Conditions and strides that
// only select points have become bounds and congruences:
//
//   for (i = 0; i < n; i++)                 i in [1, n)
//     if (i > 0 && (i + t) % 2 == 0)   =>   where 2 divides i + t
//       u[i] = ...                          u[i] = ...
#ifndef STENCILC_FRONTEND_MODEL_NESTS_H
#define STENCILC_FRONTEND_MODEL_NESTS_H

#include "frontend/model/RegionBuilder.h"

namespace stencilc::frontend {

/// The largest radius of a stencil. An access that is further from the point is
/// assumed to be to another array, or to a fixed element.
constexpr int64_t MaxRadius = 16;

struct NestLoop {
  Expr Counter = nullptr;
  Polynomial Lo, Hi;
  bool Descending = false;
  int Source = -1;       ///< Its index in `Trace::Sweeps`.
  Polynomial Stride = 1; ///< A constant, once the nest is a box.
  /// The source's counter in terms of the nest's, if that has been changed.
  Expr Meaning = nullptr;
  /// Tells apart the copies of a loop that are made for pieces (Pieces.h).
  int Piece = 0;
  bool IsCut = false; ///< It runs over a part of the source's range.
  bool operator==(const NestLoop &) const = default;
};

/// The condition that `Modulus` divides `Value`.
struct NestCongruence {
  Polynomial Value; ///< Linear in the counters and Step.
  int64_t Modulus = 2;
  bool operator==(const NestCongruence &) const = default;
};

/// Its expressions are resolved (see Recurrences.h).
struct Nest {
  Effect Action;
  /// Its position in the step. Effect k has 2k + 1, and a read made just before
  /// that effect has 2k.
  size_t Order = 0;
  std::optional<int> Reduction;
  std::vector<NestLoop> Loops;
  std::vector<NestCongruence> Congruences;
  /// If set, the nest's stage is optional, and this says whether it runs.
  Expr Enabled = nullptr;
  /// For each time that its loops were split, the piece that it is in.
  std::map<int, int> Pieces;
  /// The loops over blocks that have been merged, and the blocks' ranges. Nests
  /// in which these are equal visit the same point in the same block.
  std::vector<Polynomial> Blocks;
  bool IsBulk = false;
  bool IsReordered = false; ///< The source visits its points block by block.
};

Box boxOf(const std::vector<NestLoop> &Loops);
/// Whether the two differ by a constant of at most MaxRadius.
bool isNear(const Polynomial &A, const Polynomial &B);

/// Shrinks the box by the few layers at its faces where `Test` fails. Returns
/// whether the test then holds throughout.
bool narrow(Box &Points, Expr Test, RegionBuilder &Builder,
            SymbolTable &Symbols);

std::vector<Expr> expressionsOf(const Effect &Action);
void rewriteEffect(Effect &Action, const std::function<Expr(Expr)> &Change);
/// Whether an effect's tests may become bounds and congruences. Those of a
/// failure and of a sample are needed as they are.
bool selectsPoints(const Effect &Action, const Trace &Step);

/// The effect with its loops as the source has them. It is no box yet.
Nest nestOf(const Effect &Source, const Trace &Step, Recurrences &Evolution,
            RegionBuilder &Builder, SymbolTable &Symbols);

/// Turns strides and tests into congruences and bounds. Refuses a loop whose
/// range varies otherwise than evenly with time.
void makeBox(Nest &Changed, const Trace &Step, RegionBuilder &Builder,
             SymbolTable &Symbols);

/// Guards that an assertion or an exit in a sweep fires at no point.
void excludeFailure(const Nest &Failure, RegionBuilder &Builder,
                    SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
