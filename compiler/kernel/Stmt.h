// The statements of the kernel IR.
#ifndef STENCILC_KERNEL_STMT_H
#define STENCILC_KERNEL_STMT_H

#include "kernel/Expr.h"

#include <variant>

namespace stencilc::kernel {

struct Stmt;

/// Statements in order. Its special members are defined out of line, since
/// statements hold blocks before `Stmt` is a complete type.
struct Block : std::vector<Stmt> {
  using std::vector<Stmt>::vector;
  Block();
  Block(const Block &);
  Block(Block &&) noexcept;
  Block &operator=(const Block &);
  Block &operator=(Block &&) noexcept;
  ~Block();
};

/// Binds a variable for the rest of its block. It is a constant unless the
/// variable is Mutable, and only then may it lack a value.
struct Let {
  Expr Variable = nullptr;
  Expr Value = nullptr;
  /// If not 0, it is an array of that many values of the variable's type.
  size_t ArraySize = 0;
};

/// Stores to an element, a Mutable variable or a member of a structure.
struct Assign {
  Expr Target = nullptr;
  Expr Value = nullptr;
  /// If set: only where it holds. For a vector, a scalar has a bit for each
  /// lane.
  Expr Condition = nullptr;
  /// Adds `Value`, a `float`, to a sum that is kept in `double`.
  bool Accumulates = false;
};

/// The work at one point of a grid, or at a vector of points. Every expression
/// is evaluated first, in any order, and the assignments then happen in order.
/// `placeValues` replaces it by ordinary statements.
struct Point {
  std::vector<Assign> Assignments{};
  /// Evaluated only for their flags and for what they leave in `errno`.
  std::vector<Expr> Discarded{};
};

/// Runs its body for Counter = Begin, Begin + Step, ... while that is below
/// End.
struct For {
  enum class Form {
    Ascending,
    Descending,  ///< From End - 1 down to Begin.
    Independent, ///< The C compiler may run iterations side by side.
    Narrow,      ///< The same, but four at a time, for a short row.
    /// At most one vector, whose lanes from End on are idle.
    /// `predicateBranches` replaces it.
    Partial,
    /// Vectors that together cover [Begin, End) and may overlap. `alignRows`
    /// replaces it.
    Overlapping,
    /// Aligned vectors of a row that goes on for one more vector after End.
    Aligned,
    /// Aligned vectors of a packed row.
    Padded,
  };
  Expr Counter = nullptr;
  Expr Begin = nullptr, End = nullptr, Step = nullptr;
  Block Body{};
  Form Kind = Form::Ascending;
  int Axis = -1;  ///< Of the grid, if the counter is a coordinate.
  int Unroll = 0; ///< Copies of the body; 0 leaves it to the C compiler.
  /// It may visit no point even in a box that has some, so nothing that can
  /// trap is moved out of it.
  bool SkipsPoints = false;
};

/// Runs its body once, and again while the condition holds.
struct Repeat {
  Block Body{};
  Expr Condition = nullptr;
};

struct If {
  Expr Condition = nullptr;
  Block Then{}, Else{};
  bool IsStatic = false; ///< It tests the target, in the preprocessor.
};

/// Binds `Results` to the values of one of two arms, and runs only that arm.
/// Under a mask each lane chooses for itself, until `predicateBranches`.
struct Choose {
  struct Arm {
    Block Body{};
    std::vector<Expr> Values{};
    /// It can raise a floating-point flag, so the C compiler must not run it
    /// ahead of the test.
    bool IsGuarded = false;
  };
  Expr Condition = nullptr;
  std::vector<Expr> Results{};
  std::array<Arm, 2> Arms{}; ///< If the condition holds, and if it does not.
};

struct Evaluate {
  Expr Value = nullptr;
};

struct Return {
  Expr Value = nullptr;
};

struct Comment {
  std::string Text;
};

struct Stmt : std::variant<Let, Assign, Point, For, Repeat, If, Choose,
                           Evaluate, Return, Comment> {
  using variant::variant;

  template <typename T> T *as() { return std::get_if<T>(this); }
  template <typename T> const T *as() const { return std::get_if<T>(this); }
  template <typename Visitor> auto visit(Visitor &&Visit) const {
    return std::visit(Visit, static_cast<const variant &>(*this));
  }
  template <typename Visitor> auto visit(Visitor &&Visit) {
    return std::visit(Visit, static_cast<variant &>(*this));
  }
};

/// The blocks directly inside a statement.
std::vector<Block *> blocksOf(Stmt &S);

/// The expressions of a statement, without the variables that it binds and
/// without those of its blocks and arms. None is null.
std::vector<Expr *> expressionsOf(Stmt &S);
std::vector<Expr *> expressionsOf(Point &Work);

/// What a point evaluates: its values and conditions, and not its targets.
std::vector<Expr> valuesOf(const Point &Work);

/// Applies `Change` to every expression in a block, however deep.
void rewrite(Block &Body, Rewriter &Change);
Point rewritten(Point Work, Rewriter Change);

/// Calls `Visit` on every statement of a kind, inner ones first.
template <typename T, typename Visitor>
void forEach(Block &Body, const Visitor &Visit) {
  for (Stmt &S : Body) {
    for (Block *Inner : blocksOf(S))
      forEach<T>(*Inner, Visit);
    if (T *Match = S.as<T>())
      Visit(*Match);
  }
}

/// Replaces each loop for which `Replace` gives statements, outer ones first.
/// The replacement is not searched.
void replaceLoops(Block &Body,
                  const std::function<std::optional<Block>(For &)> &Replace);

/// Appends a Let unless `Value` is a variable or a constant already, and
/// returns what stands for it.
Expr hold(Block &Into, Expr Value, std::string Name = "");

void append(Block &To, Block More);

} // namespace stencilc::kernel

#endif
