// The symbolic values that evaluation computes with. They are IR expressions in
// which a Parameter node stands for a `Symbol`, a Lookup node for a read of
// memory at an address, and a pointer is an I64.
//
// Memory is of two kinds. A *scalar* is a location at a constant offset from a
// pointer, such as `n`, `grid->rows` or `w[2]`; its value is followed through
// every assignment. All else is an *array element*, whose reads and stores are
// only recorded. The pointer from which an offset counts is its *root*.
#ifndef STENCILC_FRONTEND_EVAL_SYMBOLS_H
#define STENCILC_FRONTEND_EVAL_SYMBOLS_H

#include "frontend/source/Refusals.h"
#include "frontend/source/Tree.h"
#include "ir/Region.h"

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

namespace stencilc::frontend {

using ir::Expr;
using ir::Op;
using ir::Type;
using ExprMap = std::map<Expr, Expr, ir::ById>;
using ExprSet = std::set<Expr, ir::ById>;

constexpr int MaxLoopDepth = 8;

/// The kinds of symbol that a value depends on, as a set of bits.
enum Depends : unsigned {
  OnCounter0 = 1,
  OnCounters = (1 << MaxLoopDepth) - 1,
  OnStep = 1 << MaxLoopDepth,
  OnScalar = OnStep << 1,
  OnRead = OnStep << 2,
  OnReduction = OnStep << 3,
  OnUnknown = OnStep << 4,
  OnPrevious = OnStep << 5,
  OnCarried = OnStep << 6,
  OnPeriodic = OnStep << 7,
  OnInvariantLoad = OnStep << 8,
  /// In a resolved value (model/Recurrences.h), the bits that make it differ
  /// from one point or step to another.
  Varying = ~(OnScalar | OnInvariantLoad),
};

struct Symbol {
  enum class Form {
    Address, ///< The address of Var.
    Member,  ///< The address Root + Offset of a member array.
    /// The value of the scalar at Root + Offset, at the top of the step. The
    /// symbol also names that location.
    Scalar,
    /// An element that nothing writes, at the invariant address Root.
    InvariantLoad,
    Counter, ///< The counter of the sweep at depth Offset.
    /// What the previous iteration of the sweep at depth Offset left in the
    /// scalar Root.
    Previous,
    /// The scalar Root in the current step, where it has no closed form.
    Carried,
    /// The value of the periodic induction variable numbered Offset.
    Periodic,
    /// The number that the call Origin, the step's Offset-th, reads from a
    /// file.
    Input,
    /// A value that is not modelled. Using it is refused, for the reason Why.
    /// Origin, Root and Offset tell it from other unknown values.
    Unknown,
  };
  Form Kind = Form::Unknown;
  Type ValueType = Type::I64; ///< May be Pointer.
  const Variable *Var = nullptr;
  Expr Root = nullptr;
  int64_t Offset = 0;
  const Layout *TypeLayout = nullptr;
  ir::RejectReason Why{};
  const Node *Origin = nullptr;
};

/// When and where memory was read.
struct ReadInfo {
  size_t EffectsBefore = 0; ///< How many effects came before.
  int Loop = -1;            ///< The innermost sweep round the read, or -1.
  Type ValueType = Type::F64;
  ir::Location Where{};
};

/// An address as a root plus an offset, if that is constant.
struct RootedAddress {
  Expr Root = nullptr; ///< Null if there is no single one.
  std::optional<int64_t> Offset;
};

class SetUp;

/// Makes each symbol once, so that equal symbols are equal pointers.
class SymbolTable {
public:
  Expr address(const Variable &Var);
  Expr member(Expr Root, int64_t Offset, const Layout *TypeLayout);
  Expr scalar(Expr Root, int64_t Offset, Type T);
  Expr invariantLoad(Expr Address, Type T);
  Expr counter(int Depth);
  Expr previous(Expr Scalar, int Depth);
  Expr carried(Expr Scalar);
  Expr periodic(int Number);
  Expr input(const Node &Call, int64_t Serial);
  /// The value that `Origin` gives to `Target`. `Serial` tells apart several
  /// evaluations of one node.
  Expr unknown(Type T, const ir::RejectReason &Why, const Node *Origin,
               Expr Target = nullptr, int64_t Serial = 0);
  Expr read(Expr Address, const ReadInfo &Info);
  /// A new state of a loop within a point. It counts as a read.
  Expr local(Type T) { return ir::local(LocalCount++, T); }
  /// A new variable that the source does not have.
  const Variable &newVariable(const std::string &Name);
  /// The address of a new array whose storage the runtime provides.
  Expr workArray(const std::string &Name);
  /// The number of such an array, from 1; or 0 for any other root.
  int workArrayOf(Expr Root) const;

  /// Null if `E` is no symbol, or not of that kind.
  const Symbol *symbol(Expr E, std::optional<Symbol::Form> Kind = {}) const;
  const ReadInfo &readInfo(Expr Read) const { return ReadInfos[Read->Number]; }
  bool isPointer(Expr E) const;
  /// A set of `Depends` bits.
  unsigned depends(Expr E);
  RootedAddress rooted(Expr Address) const;
  /// The pointer from which an element is reached, through any tables of rows.
  Expr baseOf(Expr Address) const;
  /// The root and the offset of a scalar or an address. An offset within a
  /// member array counts from the object that holds the array.
  std::pair<Expr, int64_t> outermost(Expr E) const;
  /// The variable that holds it, or null if it lies behind a pointer.
  const Variable *variableOf(Expr E) const;
  /// Refuses `E` if it depends on an unknown value.
  void requireKnown(Expr E);

  /// What the symbols are likely to hold at each file and line (SetUp.h).
  std::map<std::pair<std::string, unsigned>, std::shared_ptr<const SetUp>>
      SetUps;

private:
  Expr intern(const Symbol &S);

  std::deque<Symbol> All;
  std::map<std::tuple<Symbol::Form, Type, const Variable *, Expr, int64_t,
                      const Node *, std::string>,
           Expr>
      Interned;
  std::deque<ReadInfo> ReadInfos;
  std::map<std::tuple<Expr, size_t, int, Type>, Expr> Reads;
  std::unordered_map<Expr, unsigned> Dependence;
  int LocalCount = 0;
  std::deque<Variable> NewVariables;
  std::unordered_map<Expr, int> WorkArrays;
};

inline Type asArithmetic(Type T) { return T == Type::Pointer ? Type::I64 : T; }

/// Op::Exactly: an I64 converted to `T`, where it is known to fit. Unlike a
/// plain conversion, it cannot wrap round.
Expr exactly(Expr Value, Type T);
/// Op::Assuming: `Value`, which is right only if the I64 `Check` is not
/// negative. Using it in a region adds that check to the guards.
Expr assuming(Expr Check, Expr Value);
/// Op::ReductionResult: the result of `Trace::Reductions[Id]`, started from
/// `Initial`.
Expr reductionResult(int Id, Expr Initial);
/// The `Id` of such a node.
std::optional<int> reductionIdOf(Expr E);

/// Whether the node is a call, or another operation that C has no operator for.
bool isCallLike(Expr E);
/// Whether it is an absolute value in a type that holds any subscript exactly.
bool isIndexAbs(Expr E);
/// Maximum for a call of `fmax`, and Minimum for one of `fmin`.
std::optional<ir::Reduction::Operator> extremeTakenBy(Expr E);

Expr zero(Type T);
/// The identity of addition. For floating point that is -0, since -0 + 0 is 0.
Expr neutralOfSum(Type T);
/// `Test` without the conversions and double negations that keep its truth.
Expr bareTest(Expr Test);
Expr negation(Expr Test);
/// Tests that all hold exactly when `Test` does.
std::vector<Expr> conjunctsOf(Expr Test);
/// The conjunction of the tests; null if there are none.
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
/// The nodes of `E`, without those that only the address of a read has.
ExprSet partsOutsideReads(Expr E);

} // namespace stencilc::frontend

#endif
