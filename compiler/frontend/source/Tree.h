// The user's code as a small tree that knows nothing of Clang. Addresses,
// conversions and temporaries are explicit, and C++ has become C. With
// `double *v` and `int i`, the statement `v[i] += 1` is:
//
//   Assign(Binary+(Load(Address v), Binary*(Convert(Load(Address i)), 8)),
//          Binary+(Old, Convert(1)))
//
// TreePrinter.h prints it for --dump-ir-after=lower.
#ifndef STENCILC_FRONTEND_SOURCE_TREE_H
#define STENCILC_FRONTEND_SOURCE_TREE_H

#include "ir/Diagnostic.h"
#include "ir/Expr.h"

#include <deque>
#include <memory>
#include <set>

namespace stencilc::frontend {

/// Byte offsets [Begin, End) in the main file.
struct Span {
  size_t Begin = 0;
  size_t End = 0;
  bool operator==(const Span &) const = default;
  bool holds(size_t Offset) const { return Begin <= Offset && Offset < End; }
  bool meets(Span Other) const {
    return Begin < Other.End && Other.Begin < End;
  }
};

/// How a range-based time loop is written out, so that a call site can name its
/// iterators: see ast/RangeLoops.cpp.
struct RangeLoopText {
  Span Head;        ///< From `for` up to the range.
  size_t Close = 0; ///< The offset of the `)` after the range.
  std::string BeforeRange, AfterRange; ///< What replaces those two.
  std::string Element; ///< The declaration that is to start each step.
};

/// The text of a statement or a full expression, which a call site can put code
/// round. It starts before any pragmas that belong to it.
struct TextSite {
  Span Text;
  size_t FirstToken = 0; ///< The offset after those pragmas.
  /// The values of `__LINE__` at its start and at its end.
  unsigned Line = 0, EndLine = 0;
  /// It stands directly in a block, so several statements can take its place.
  bool IsInBlock = false;
  /// Of a block: the offset of the first thing in it, if that is a statement
  /// that neither declares anything nor starts with a macro.
  std::optional<size_t> FirstInnerStatement{};
  std::string TypeName{}; ///< Of an expression; empty for a statement.
  /// Of the body of a range-based time loop.
  std::shared_ptr<const RangeLoopText> RangeLoop{};
};

/// How a type lies in memory.
struct Layout {
  enum class Form { Scalar, Array, Record, Other };
  struct Field {
    std::string Name; ///< Empty for a base class or an anonymous member.
    int64_t Offset = 0;
    const Layout *TypeLayout = nullptr;
    /// A call site can write its name: it is public, and no reference.
    bool Nameable = true;
  };
  Form Kind = Form::Other;
  int64_t Size = 0; ///< 0 if it is not a constant.
  ir::Type Scalar = ir::Type::I64;
  const Layout *Inner = nullptr; ///< The element, or what is pointed to.
  std::vector<Field> Fields;
  bool IsRestrict = false;
  /// Compilers agree on the order of a closure's members only if the lambda
  /// lists its captures. For one that does not, this holds the list to write in
  /// place of the `=` or `&` at `CaptureDefault`; if that is empty, it cannot
  /// be done.
  std::optional<std::string> CaptureList;
  Span CaptureDefault;
};

struct Node;
struct Function;
struct SourceLoop;

struct Variable {
  std::string Name;
  const Layout *TypeLayout = nullptr;
  ir::Location Where;
  /// The C text that names it in the main file. It is valid within `Scope`,
  /// unless another declaration hides the identifier `Name`.
  std::string Spelling;
  Span Scope;
  /// For a variable at file scope: its symbol for the linker. For a static one,
  /// instead its name in its own file, and that file's path.
  std::string GlobalName;
  std::string StaticIn;
  bool IsReference = false;  ///< Its value is the address of what it names.
  bool Escapes = false;      ///< Code that `Reads` does not list may read it.
  bool MayBeAliased = false; ///< It may change, and a pointer may reach it.
  bool IsThreadLocal = false;
  /// If an OpenMP team runs the marked loop, each thread has its own.
  bool IsThreadsOwn = false;
  bool IsTemporary = false; ///< The source gives it no name.
  /// For a scalar that never changes, its value. For an aggregate, code that
  /// initialises those of its parts that never change.
  const Node *Constant = nullptr;
  /// The value of an integer that never changes, but stays a parameter.
  std::optional<int64_t> KnownValue;
  /// If it counts a short loop, the values that it is likely to take.
  std::vector<int64_t> CountedValues;
  /// Set if it is a reference to a function's static variable that is
  /// initialised at run time, and is null until then: the offset at which that
  /// declaration ends.
  std::optional<size_t> InitialisedAt;
  /// Set if it stands for a function, whose symbol is then `GlobalName`.
  Function *Code = nullptr;
  const Node *Bytes = nullptr; ///< Of a variable-length array.
  /// A read of the variable in the main file. An assignment can reach it only
  /// from within the text `Sees`.
  struct Read {
    size_t Offset = 0;
    Span Sees;
  };
  std::vector<Read> Reads;
};

struct Function {
  std::string Name;
  /// The address of an aggregate result and `this` come first. An aggregate is
  /// passed as the address of a copy.
  std::vector<const Variable *> Parameters;
  const Node *Body = nullptr; ///< Null if no definition can be seen.
  /// Fills `Parameters` and `Body`. It is called once, when evaluation first
  /// reaches a call of the function.
  std::function<void(Function &)> Define;
  /// Set if there is a definition, but the build may use another.
  std::string WhyUndefined;
  /// It stands for the callee of an indirect call. The last child of such a
  /// call is a Sequence: the addresses of the likely callees, and then the
  /// pointer.
  bool IsIndirect = false;
  bool IsVariadic = false;
  ir::Location Where; ///< Of the definition.
  /// Lowers the body again, as text that can take call sites. Empty if it is
  /// not the main file's to change.
  std::function<SourceLoop()> LowerWithSites;
};

/// Gives programs that may lead to a place in the source, likeliest first. They
/// share no node or variable with any other tree. See eval/SetUp.h.
using SetUpSource =
    std::function<std::vector<const Node *>(const ir::Location &)>;

/// What an OpenMP construct means for the statement inside it.
enum class Construct {
  Parallel, ///< A new team starts, and each of its threads runs it.
  /// Like Parallel, for the tasks that one thread of a team creates.
  Task,
  Loop,      ///< Its outermost loop's iterations are divided among the team.
  Single,    ///< One thread of the team runs it.
  Exclusive, ///< The threads that reach it run it in turn.
  Barrier,   ///< It only orders the team's threads or tasks.
};

/// A statement or an expression. In the list of forms, a number stands for the
/// child with that index, and a capitalised word for a field.
struct Node {
  enum class Form {
    Constant,   ///< The number Value.
    Address,    ///< The address of Var.
    Member,     ///< The member array at address 0, as an array of its own.
    Load,       ///< The scalar at address 0.
    Assign,     ///< Stores 1 at address 0.
    Old,        ///< What the enclosing Assign is about to replace.
    Unary,      ///< Operator applied to 0.
    Binary,     ///< 0 Operator 1. A pointer counts bytes, as an I64.
    Convert,    ///< 0 converted to Type.
    Sequence,   ///< Yields its last child.
    Call,       ///< Callee applied to the children.
    Math,       ///< The function Name of <math.h>.
    IoCall,     ///< Prints or reads the time, and cannot touch the grids.
    Unknown,    ///< A value that only the running program knows.
    Copy,       ///< Copies an object from address 1 to 0, or clears it.
    Swap,       ///< Exchanges the objects at addresses 0 and 1.
    MoveBytes,  ///< memmove(0, 1, 2), on elements of Type.
    ClearBytes, ///< memset(0, 0, 1), on elements of Type.
    /// The address of three pointers, as in a vector, to a new block of 0
    /// bytes.
    Allocate,
    Free,      ///< Frees the block at address 0.
    Exit,      ///< Ends the program.
    Opaque,    ///< Code that is not modelled. Reaching it is refused.
    Fatal,     ///< The same, and no part of the loop may be optimised.
    OpenMP,    ///< Runs 0 as Directive says.
    Block,     ///< A Sequence that is a scope.
    Declare,   ///< Declares Var, with the value 0 if there is one.
    If,        ///< 0 ? 1 : 2, as a statement or an expression.
    Loop,      ///< Test 0, body 1, increment 2.
    Breakable, ///< A Sequence that a Break leaves: a `switch`.
    Break,
    Continue,
    Return,
  };
  Form Kind = Form::Sequence;
  ir::Type Type = ir::Type::I32;
  std::vector<const Node *> Children;
  ir::Location Where;
  ir::Op Operator = ir::Op::Add;
  ir::Expr Value = nullptr;
  const Variable *Var = nullptr;
  Function *Callee = nullptr;
  const Layout *TypeLayout = nullptr;
  std::string Name; ///< Of the function that a Math or an IoCall calls.
  /// Of an Opaque, a Fatal or an Unknown: the refusal's kind and its cause.
  ir::Obstacle Obstacle{};
  std::string Cause;
  /// Of an Opaque or a Fatal: the parts of it that could be lowered. Only the
  /// search for further obstacles enters them.
  std::vector<const Node *> HiddenParts;
  /// Of an Assign: it yields the value that it replaces, as `i++` does.
  bool YieldsOldValue = false;
  bool TestsAfterBody = false; ///< Of a Loop: it is a `do` loop.
  /// Of a Call: the callee is in a system header, so a refusal of its code is
  /// reported at this call.
  bool CallsSystemHeader = false;
  /// Of a Copy with no source: a library fills the object, and not with zeros.
  bool FillsWithUnknown = false;
  /// Of an IoCall: it reads a string, which may be any bytes of the program's.
  bool ReadsText = false;
  std::optional<TextSite> Site;
  /// Its children are whole statements or full expressions of the source, so a
  /// call site can replace each of them separately.
  bool Structural = false;
  // What the search for chains needs to know of text that has sites.
  bool IsStatement = false; ///< A block could stand in its place.
  bool IsCompound = false;  ///< Its children are the statements of a block.
  bool IsDeclaration = false;
  bool HasLabel = false;     ///< A jump from outside it may land in it.
  bool HasDirective = false; ///< It is under a pragma of OpenMP or OpenACC.
  /// A declaration has no `Site`, since it cannot be replaced as a whole.
  std::optional<TextSite> DeclarationSite;
  /// Statements that `Children` do not show as the text has them: those of a
  /// `try`, or a Sequence for each run between the labels of a `switch`.
  std::vector<const Node *> InnerBlocks;
  /// Functions that it may call, though no Call node says so.
  std::vector<Function *> MayCall;
  /// Of an `omp parallel`: lowers its statement again, as each thread sees it.
  std::function<SourceLoop()> LowerForTeam;
  /// Of an `if` that only a team's first thread enters: the `omp master` that
  /// it amounts to where all the threads reach it.
  const Node *AsMaster = nullptr;
  /// Of an IoCall: the index of the child that points to a C++ stream or a
  /// FILE.
  std::optional<size_t> Stream;
  bool StreamIsFile = false;
  /// Of an IoCall: what it moves besides the values of its children.
  enum class Transfer {
    None,
    FromMemory, ///< Writes out 1 * 2 bytes from address 0.
    ToVector,   ///< Appends to the vector whose storage is [0, 1).
    FromFile,   ///< Yields a number from its stream, by `Format` if it has one.
  } Moves = Transfer::None;
  std::string Format;
  /// Of an IoCall that a call site can make itself: its text before, between
  /// and after the values of its children. Otherwise empty.
  std::vector<std::string> Respelling;
  Construct Directive = Construct::Parallel;
  /// Of an OpenMP construct: an `omp parallel` in the lowered text holds it.
  bool IsInParallel = false;
  bool AllocatesVector = false; ///< Of an Allocate: a vector gets the block.
  /// Of a Free: only a block that the same step has allocated is modelled.
  bool FreesOnlyTemporary = false;
  /// Of an Assign: the value is evaluated before the address, as in C++17.
  /// Otherwise the operands of an operator or a call come in any order.
  bool ValueFirst = false;
  /// Of a floating-point sum or difference: which products the compiler may
  /// contract it with, into a fused multiply-add.
  enum class Contraction { None, Operands, Any } Contracts = Contraction::Any;
  /// Of floating-point arithmetic or a conversion: what allows the program to
  /// change the rounding mode. The kernels are compiled with the same flags,
  /// but a pragma does not reach them.
  enum class Rounding {
    ToNearest,
    ByFlag,
    ByPragma
  } Rounds = Rounding::ToNearest;
  /// Of a Loop in the marked loop's text: how many of its tests and exits may
  /// depend on the grids' values, as a convergence test does, and whether an
  /// enclosing loop has such an exit.
  int DataExits = 0;
  bool InStoppingLoop = false;
  /// Of the marked loop: a function that it calls may exit, throw or `longjmp`.
  bool CallsMayExit = false;
  const SetUpSource *SetUp = nullptr; ///< That of the node's file.
};

/// Owns the trees of all the files that one parse reads.
struct Program {
  std::deque<Node> Nodes;
  std::deque<Variable> Variables;
  std::deque<Layout> Layouts;
  std::deque<Function> Functions;
};

/// A local name or a macro, and where it is in scope.
struct Declaration {
  std::string Name;
  Span Scope;
  bool IsMacro = false;
};

/// A marked loop or a function's body as a tree, or else why it has none.
struct SourceLoop {
  const Node *Loop = nullptr;
  std::vector<Declaration> Locals; ///< The names that may hide others there.
  std::optional<ir::RejectReason> Refused;
  /// Clang lets no such jump leave the scope of a variable with a clean-up.
  bool HasComputedJump = false;
};

/// Calls `Visit` once on a node and on each below it, without entering callees.
inline void forEachNode(const Node &Root,
                        const std::function<void(const Node &)> &Visit) {
  std::set<const Node *> Seen;
  for (std::vector Pending = {&Root}; !Pending.empty();) {
    const Node *Next = Pending.back();
    Pending.pop_back();
    if (!Seen.insert(Next).second)
      continue;
    Visit(*Next);
    Pending.insert(Pending.end(), Next->Children.rbegin(),
                   Next->Children.rend());
  }
}

} // namespace stencilc::frontend

#endif
