// Turns graphs of expressions into variables and branches, for `placeValues`.
#ifndef STENCILC_KERNEL_PASSES_VALUEPLACER_H
#define STENCILC_KERNEL_PASSES_VALUEPLACER_H

#include "kernel/Stmt.h"

#include <unordered_set>

namespace stencilc::kernel {

/// Remembers the values that statements so far have computed.
class ValuePlacer {
public:
  /// Forgets what was placed during its lifetime, when that ends.
  class [[nodiscard]] Scope {
  public:
    explicit Scope(ValuePlacer &Placer)
        : Placer(Placer), Outer(Placer.History.size()) {}
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    ValuePlacer &Placer;
    size_t Outer;
  };

  /// Appends to `Out` what the roots need, and returns them as expressions that
  /// share nothing. All of the roots are taken to be evaluated.
  std::vector<Expr> place(Block &Out, const std::vector<Expr> &Roots);

  /// Appends the parts of some later expressions that depend only on constants
  /// among the `Bound` variables. Those that can trap move only if they are
  /// evaluated as part of `Sure`, and not merely of `Possible`.
  void hoist(Block &Out, const std::vector<Expr> &Sure,
             const std::vector<Expr> &Possible,
             const std::unordered_set<Expr> &Bound);

  /// Call it after each statement, which may have changed what is Mutable.
  void forgetMutable();

  /// What arms under different conditions share is repeated in each, so the
  /// code can grow exponentially. Past a limit the arms are left out.
  bool isOverlong() const;

private:
  /// A value that was computed before the condition that guards it in the
  /// source. It is valid if `IsKnown`, the test that computing it raises no
  /// flag, holds.
  struct Speculated {
    Expr IsKnown = nullptr, Value = nullptr;
  };
  using Set = std::unordered_set<Expr>;

  bool isPlaced(Expr E) const { return Placed.contains(E); }
  std::vector<Expr> pendingUnder(const std::vector<Expr> &Roots) const;
  void remember(Expr E, Expr Replacement);
  void placeNodes(Block &Out, const std::vector<Expr> &Sure,
                  const std::vector<Expr> &Possible, const Set *Excluded);
  void placeNode(Block &Out, Expr E, int Uses);
  void branch(Block &Out, const std::vector<Expr> &Selections);
  void repeat(Block &Out, Expr Loop);
  void speculate(Block &Out, Expr E);

  std::unordered_map<Expr, Expr> Placed;
  std::unordered_map<Expr, Speculated> Early;
  /// The keys of the two maps in order, with `true` for those of `Early`.
  std::vector<std::pair<Expr, bool>> History;
  std::vector<Expr> PlacedMutable;
  size_t NodesPlaced = 0;
};

} // namespace stencilc::kernel

#endif
