// C text for expressions, one value at a time.
#ifndef STENCILC_CODEGEN_C_SCALAREMITTER_H
#define STENCILC_CODEGEN_C_SCALAREMITTER_H

#include "codegen/c/Writer.h"
#include "ir/Region.h"

#include <map>
#include <set>

namespace stencilc::codegen {

/// Declares what expressions share, and returns their text. The text uses
/// these names, as far as an expression needs them: `block` (a `const struct
/// stencilc_block *`), `step`, `x0`, `x1`, `x2` and `item` (`long long`), and
/// `reduced` (`const stencilc_value *`).
///
/// An emitter remembers what it has declared. For an inner block of C, use a
/// copy and drop it at the closing brace. Nothing that can trap, or raise a
/// floating-point flag, is evaluated unless the expression itself would
/// evaluate it.
class ScalarEmitter {
public:
  ScalarEmitter(Writer &Out, const ir::Region &R);
  virtual ~ScalarEmitter() = default;

  std::string emit(ir::Expr E);
  /// For expressions that are all evaluated.
  std::vector<std::string> emit(const std::vector<ir::Expr> &Roots);

  /// Declares now, for loops that follow, the parts of the expressions that
  /// vary with nothing in `Later` (of ir::Varies). `Sure` are evaluated in
  /// those loops, and `Possible` may be.
  void hoist(const std::vector<ir::Expr> &Sure,
             const std::vector<ir::Expr> &Possible, unsigned Later);

  /// Makes `Text` stand for `E` from here on.
  void bind(ir::Expr E, std::string Text) { Texts[E] = std::move(Text); }

  /// The element as an lvalue.
  std::string place(const ir::Access &Element);

  /// Prepares for the loops over a stage's points, before anything is emitted.
  void enterStage(const ir::Stage &S);

  /// Whether `E` may only be evaluated where the source evaluates it.
  virtual bool canTrap(ir::Expr E) const;

  /// Constants that hold an emitted value, or condition, as it is now.
  virtual std::string holdValue(ir::Expr E);
  virtual std::string holdCondition(ir::Expr E) { return holdValue(E); }

  /// Stores a held value where a held condition, unless it is empty, is true.
  virtual void store(const ir::Access &Element, const std::string &Value,
                     const std::string &Condition);

  /// Adds an emitted `float` to the `double` running value of a sum.
  virtual void addWidened(const std::string &Running, ir::Expr Term);

  /// Emits inside an inner block, and forgets what was declared for it.
  std::string emitLocally(ir::Expr E);

protected:
  /// The operands, and for a load the parts of its address.
  virtual std::vector<ir::Expr> inputsOf(ir::Expr E) const;
  unsigned variationOf(ir::Expr E) const;
  std::string freshName();
  /// Declares a constant, and returns its name.
  std::string declare(const std::string &Type, const std::string &Text);

  virtual std::string typeOf(ir::Expr E);
  /// The text of a node whose inputs all have texts.
  virtual std::string spell(ir::Expr E);
  /// The texts of selections on one condition, whose arms must wait for it.
  virtual std::vector<std::string>
  branch(const std::vector<ir::Expr> &Selections);
  /// An emitted arm, in the form of its selection.
  virtual std::string armOf(ir::Expr Selection, int Arm);
  /// Emits arm 1 or 2 of each selection, and forgets what was declared for it.
  std::vector<std::string> emitArms(const std::vector<ir::Expr> &Selections,
                                    int Arm);

  Writer &Out;
  const ir::Region &R;
  std::map<ir::Expr, std::string, ir::ById> Texts;

private:
  std::vector<ir::Expr> pendingNodes(const std::vector<ir::Expr> &Roots) const;
  std::set<ir::Expr, ir::ById>
  surelyEvaluated(const std::vector<ir::Expr> &Roots) const;
  void declareNodes(const std::vector<ir::Expr> &Sure,
                    const std::vector<ir::Expr> &Possible, unsigned Later);

  void precompute(const std::vector<ir::Expr> &Nodes);

  /// A value that was computed before the condition that it stands under, if a
  /// test showed that this raises no flag.
  struct Precomputed {
    std::string IsKnown, Value;
  };
  std::map<ir::Expr, Precomputed, ir::ById> Early;
  /// Loads that do no harm where the source skips them.
  std::set<ir::Expr, ir::ById> Harmless;
  /// Buffers that the stage stores to, whose loads are never hoisted.
  std::set<int> Changing;
  int Temporaries = 0;
};

/// Whether the node is an operator or a conversion that some real operands make
/// raise a flag other than FE_INEXACT and FE_UNDERFLOW.
bool mayRaiseFlag(ir::Expr N);

/// The member of a `stencilc_value` that holds a type.
const char *memberFor(ir::Type T);

/// A name from the source, made fit for an identifier or a comment.
std::string identifierFrom(const std::string &Name);

} // namespace stencilc::codegen

#endif
