// An address as a root and polynomials in the counters, with what happens to it
// at the edges of the box told apart.
#ifndef STENCILC_FRONTEND_MODEL_SUBSCRIPTS_H
#define STENCILC_FRONTEND_MODEL_SUBSCRIPTS_H

#include "frontend/model/Translator.h"

namespace stencilc::frontend {

/// The address is found by adding each level's bytes in turn, and loading a
/// pointer after all levels but the last.
struct Chain {
  Expr Root = nullptr;
  std::vector<Polynomial> Levels;
  bool operator==(const Chain &) const = default;
};

/// Outside `Inside`, a counter is moved to its nearest end or by one period.
struct Edge {
  ir::Index::Form Kind = ir::Index::Form::Clamped;
  Interval Inside;
  bool AtFirst = false, AtLast = false; ///< The sides on which it is moved.
  Polynomial Period;
  bool operator==(const Edge &) const = default;
};

struct Subscript {
  std::vector<Chain> Phases; ///< Away from the edges, in each phase.
  std::map<Expr, Edge, ir::ById> Edges;
};

/// Refuses an address whose root cannot be found. If its edges are neither
/// clamped nor wrapped, what is not linear stays in the polynomials.
Subscript subscriptOf(Expr Address, const Box &Points, Recurrences &Time,
                      std::vector<Polynomial> &Facts, Symbols &Table,
                      const ir::Location &Where);

/// Whether it is an invariant plus invariant multiples of the counters and
/// Step.
bool isLinear(const Subscript &Found, Symbols &Table);

/// A read whose address is linear but for a few layers at the faces, as with a
/// mirror, as a choice among reads with linear addresses; or null.
Expr readByLayers(Expr Read, const Box &Points, Translator &Out,
                  Symbols &Table);

/// Whether guards can make a test of the counters hold at every point.
bool holdsThroughout(Expr Test, const Box &Points, Translator &Out,
                     Symbols &Table);

} // namespace stencilc::frontend

#endif
