// The symbolic values that evaluation computes with. They are IR expressions in
// which a Parameter stands for a symbol, a Lookup for a read of memory at an
// address, and a pointer is an I64.
#ifndef STENCILC_FRONTEND_EVAL_SYMBOLS_H
#define STENCILC_FRONTEND_EVAL_SYMBOLS_H

#include "frontend/source/Refusals.h"
#include "frontend/source/Tree.h"
#include "ir/Region.h"

#include <map>
#include <set>
#include <unordered_map>

namespace stencilc::frontend {

using ir::Expr;
using ir::Op;
using ir::Type;
using ExprMap = std::map<Expr, Expr, ir::ById>;
using ExprSet = std::set<Expr, ir::ById>;

constexpr int MaxLoopDepth = 8;

/// What a value is made from, as a set of bits.
enum Depends : unsigned {
  OnCounter0 = 1,
  OnCounters = (1 << MaxLoopDepth) - 1,
  OnStep = 1 << MaxLoopDepth,
  OnCell = OnStep << 1,
  OnRead = OnStep << 2,
  OnFold = OnStep << 3,
  OnUnknown = OnStep << 4,
  OnPrevious = OnStep << 5,
  OnCarried = OnStep << 6,
  OnPhase = OnStep << 7,
  OnHeld = OnStep << 8,
  /// Once cells stand for their values in step 0, the rest is what varies.
  Varying = ~(OnCell | OnHeld),
};

struct Symbol {
  enum class Form {
    Address,  ///< Of Var.
    Member,   ///< The address Root + Offset of a member array.
    Cell,     ///< The scalar at Root + Offset, at the top of the step.
    Held,     ///< The scalar at the address Root, which nothing writes.
    Counter,  ///< Of the loop at depth Offset.
    Previous, ///< Cell Root, at the top of an iteration at depth Offset.
    Carried,  ///< Cell Root, which has no closed form.
    Phase,    ///< Of the clock numbered Offset.
    /// Using it is refused, for the reason Why. Origin, Root and Offset tell it
    /// from other unknown values.
    Unknown,
  };
  Form Kind = Form::Unknown;
  Type ValueType = Type::I64; ///< May be Pointer.
  const Variable *Var = nullptr;
  Expr Root = nullptr;
  int64_t Offset = 0;
  const Layout *Of = nullptr;
  ir::RejectReason Why{};
  const Node *Origin = nullptr;
};

/// When and where memory was read.
struct Reading {
  size_t Stamp = 0; ///< How many effects came before.
  int Loop = -1;    ///< The innermost loop then open.
  Type ValueType = Type::F64;
  ir::Location Where{};
};

struct RootedAddress {
  Expr Root = nullptr; ///< Null if there is no single one.
  std::optional<int64_t> Offset;
};

class Symbols {
public:
  Expr address(const Variable &Var);
  Expr member(Expr Root, int64_t Offset, const Layout *Of);
  Expr cell(Expr Root, int64_t Offset, Type T);
  Expr held(Expr Address, Type T);
  Expr counter(int Depth);
  Expr previous(Expr Cell, int Depth);
  Expr carried(Expr Cell);
  Expr phase(int Clock);
  /// The value that `Origin` gives to `Place` at its run number `Serial`.
  Expr unknown(Type T, const ir::RejectReason &Why, const Node *Origin,
               Expr Place = nullptr, int64_t Serial = 0);
  Expr read(Expr Address, const Reading &How);

  /// Null if `E` is no symbol, or not of that kind.
  const Symbol *symbol(Expr E, std::optional<Symbol::Form> Kind = {}) const;
  const Reading &reading(Expr Read) const { return Readings[Read->Number]; }
  bool isPointer(Expr E) const;
  unsigned depends(Expr E);
  RootedAddress rooted(Expr Address) const;
  /// The pointer from which an element is reached, through any tables of rows.
  Expr baseOf(Expr Address) const;
  /// The root and offset of a cell or an address, seen through member arrays.
  std::pair<Expr, int64_t> outermost(Expr E) const;
  /// The variable that holds it, or null if it lies behind a pointer.
  const Variable *variableOf(Expr E) const;
  /// Throws the refusal of the first unknown in `E`, if there is one.
  void requireKnown(Expr E);

private:
  Expr intern(const Symbol &S);

  std::deque<Symbol> All;
  std::map<std::tuple<Symbol::Form, Type, const Variable *, Expr, int64_t,
                      const Node *, std::string>,
           Expr>
      Interned;
  std::deque<Reading> Readings;
  std::map<std::tuple<Expr, size_t, int, Type>, Expr> Reads;
  std::unordered_map<Expr, unsigned> Dependence;
};

inline Type asArithmetic(Type T) { return T == Type::Pointer ? Type::I64 : T; }

/// An I64 that is known to fit in `T`, as a `T`.
Expr exactly(Expr Value, Type T);
/// `Value`, which is right provided that `Fact`, an I64, is not negative.
Expr assuming(Expr Fact, Expr Value);
/// The result of the fold numbered `Id`, started from `Initial`.
Expr folded(int Id, Expr Initial);
std::optional<int> foldOf(Expr E);

/// Whether the node is a call, or another operation that C has no operator for.
bool isCallLike(Expr E);
/// Whether it is an absolute value in a type that holds any subscript exactly.
bool isIndexAbs(Expr E);
/// Maximum for a call of `fmax`, and Minimum for one of `fmin`.
std::optional<ir::Reduction::Operator> extremeTakenBy(Expr E);

Expr zero(Type T);
/// The number that changes nothing when added: -0 for a real.
Expr neutralOfSum(Type T);
/// `Test` without the conversions and double negations that keep its truth.
Expr bareTest(Expr Test);
Expr negation(Expr Test);
/// Tests that all hold exactly when `Test` does.
std::vector<Expr> conjunctsOf(Expr Test);
/// Null for an empty list.
Expr allOf(const std::vector<Expr> &Tests);

/// Rewrites expressions from the top, each shared node once. `Change` returns a
/// node's replacement, or null to have its operands rewritten.
class Rewriter {
public:
  using Rule = std::function<Expr(Expr, Rewriter &)>;
  explicit Rewriter(Rule Change) : Change(std::move(Change)) {}
  explicit Rewriter(ExprMap Replacements);
  Expr operator()(Expr E);
  /// `E` with its operands rewritten.
  Expr inside(Expr E);

private:
  Rule Change;
  std::unordered_map<Expr, Expr> Done;
};

Expr substitute(Expr E, Expr Old, Expr New);
bool contains(Expr E, Expr Part);

} // namespace stencilc::frontend

#endif
