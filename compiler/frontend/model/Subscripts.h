// An address as a root and polynomials in the counters. Where the subscript is
// clamped, mirrored or wrapped at the ends of its loop, that is split off as a
// boundary rule:
//
//   u[(i + 1) % n]          =>   u + 8 i + 8, wrapped at the last i
//   u[i > 0 ? i - 1 : 0]    =>   u + 8 i - 8, clamped at the first i
#ifndef STENCILC_FRONTEND_MODEL_SUBSCRIPTS_H
#define STENCILC_FRONTEND_MODEL_SUBSCRIPTS_H

#include "frontend/model/RegionBuilder.h"

namespace stencilc::frontend {

/// An address that may pass through tables of row pointers, as `u[i][j]` does
/// for a `double **u`. Starting from the root, each level's bytes are added in
/// turn, and a pointer is loaded after every level but the last.
struct AddressChain {
  Expr Root = nullptr;
  std::vector<Polynomial> Levels;
  /// If set, the root is a table with an array for each step, as in `u[t][i]`.
  /// These bytes lead to the entry, from whose pointer the levels start.
  std::optional<Polynomial> StepEntry{};
  bool operator==(const AddressChain &) const = default;
};

/// A counter that lies outside `Inside` is clamped to its nearest end,
/// reflected there, or wrapped by one period.
struct BoundaryRule {
  ir::Index::Form Kind = ir::Index::Form::Clamped;
  Interval Inside;
  bool AtFirst = false, AtLast = false; ///< The sides on which it is moved.
  Polynomial Period;
  bool operator==(const BoundaryRule &) const = default;
};

struct Subscript {
  /// The address in the interior, in each state of the rotation.
  std::vector<AddressChain> ByState;
  std::map<Expr, BoundaryRule, ir::ById> Boundaries;
};

/// Refuses an address whose root cannot be found. If it follows no boundary
/// rule, whatever is not linear stays in the polynomials as an atom.
Subscript subscriptOf(Expr Address, const Box &Points, Recurrences &Evolution,
                      std::vector<Polynomial> &Checks, SymbolTable &Symbols,
                      const ir::Location &Where);

/// Whether it is an invariant plus invariant multiples of the counters and
/// Step.
bool isLinear(const Subscript &Address, SymbolTable &Symbols);

/// The refusal of an address that does not follow the counters of its loops.
ir::RejectReason whyNotAffine(const Subscript &Address,
                              const ir::Location &Where, SymbolTable &Symbols);

/// If a read's address is linear but for a few layers at the faces, returns a
/// selection among reads with linear addresses. Otherwise null.
Expr readByLayers(Expr Read, const Box &Points, RegionBuilder &Builder,
                  SymbolTable &Symbols);

/// Whether guards can make a test of the counters hold at every point.
bool holdsThroughout(Expr Test, const Box &Points, RegionBuilder &Builder,
                     SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
