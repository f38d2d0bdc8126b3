// C text for expressions, a vector of neighbouring points at a time.
#ifndef STENCILC_CODEGEN_C_VECTOREMITTER_H
#define STENCILC_CODEGEN_C_VECTOREMITTER_H

#include "codegen/c/ScalarEmitter.h"

namespace stencilc::codegen {

/// Lane l is the point l further along the last axis, and does the source's
/// operations in the source's order. What is the same in all lanes stays
/// scalar. Loads along the last axis must be plain and contiguous. The text
/// needs `STENCILC_VECTORS(lanes)` from stencilc/vector.h.
///
/// Both arms of a selection run. The lanes that do not choose an arm compute it
/// on quiet NaNs, and compare and truncate zeros, so they raise no flag.
class VectorEmitter : public ScalarEmitter {
public:
  /// The widest elements, of `WidestSize` bytes, fill a register.
  VectorEmitter(Writer &Out, const ir::Region &R, int WidestSize)
      : ScalarEmitter(Out, R), WidestSize(WidestSize) {}

  /// An emitted expression as a vector of its own type.
  std::string vectorOf(ir::Expr E);

  /// The address of the first lane's element.
  std::string addressOfLanes(const ir::Access &Element);

  std::string holdValue(ir::Expr E) override;
  std::string holdCondition(ir::Expr E) override;
  void store(const ir::Access &Element, const std::string &Value,
             const std::string &Condition) override;
  void addWidened(const std::string &Running, ir::Expr Term) override;

protected:
  std::vector<ir::Expr> inputsOf(ir::Expr E) const override;
  std::string typeOf(ir::Expr E) override;
  std::string spell(ir::Expr E) override;
  std::vector<std::string>
  branch(const std::vector<ir::Expr> &Selections) override;
  std::string armOf(ir::Expr Selection, int Arm) override;

private:
  bool isVector(ir::Expr E) const;
  std::string maskOf(ir::Expr E);
  std::string resized(const std::string &Mask, int Size) const;
  std::string blend(ir::Type T, const std::string &Mask,
                    const std::string &IfSet, const std::string &IfClear);
  std::string choose(ir::Expr E, const std::string &IfTrue,
                     const std::string &IfFalse);
  std::string operandOf(ir::Expr User, ir::Expr Operand);
  std::string spellLoad(ir::Expr E);
  std::string spellCall(ir::Expr E);
  std::string spellArithmetic(ir::Expr E);
  std::string laneByLane(ir::Expr E);

  int WidestSize;
  /// The lanes that evaluate the arm being written; empty for all.
  std::string Active;
  /// For a value that is a quiet NaN in idle lanes, the mask of the others.
  std::map<ir::Expr, std::string, ir::ById> NaNOutside;
  mutable std::map<ir::Expr, bool, ir::ById> Vectors;
};

/// The name of a vector type in `STENCILC_VECTORS`.
std::string vectorType(ir::Type T);

} // namespace stencilc::codegen

#endif
