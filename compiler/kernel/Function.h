// The functions of the kernel IR, and the modules that hold them.
#ifndef STENCILC_KERNEL_FUNCTION_H
#define STENCILC_KERNEL_FUNCTION_H

#include "ir/Region.h"
#include "kernel/Stmt.h"

#include <map>

namespace stencilc::kernel {

/// Where the elements of an array lie: at Origin + sum(coordinate * Stride).
struct Buffer {
  struct Dimension {
    Expr Stride = nullptr; ///< In bytes.
    /// The address so far is that of a pointer, as in `double **`, and the
    /// later dimensions start from where that points.
    bool IsTable = false;
  };
  std::string Name; ///< The user's.
  Expr Origin = nullptr;
  std::vector<Dimension> Dimensions{};
  /// If set, the bytes to add to the pointer in the last table.
  Expr RowOffset = nullptr;
  /// If not 0, the last dimension is the grid's last axis, and its stride is
  /// this many elements.
  int64_t Spacing = 0;
};

/// [Lo, Hi)
struct Interval {
  Expr Lo = nullptr, Hi = nullptr;

  bool operator==(const Interval &) const = default;
};

/// The running value of a reduction.
struct Accumulator {
  Expr Running = nullptr; ///< The variable that points update.
  Expr Result = nullptr;  ///< Where the runtime keeps it between calls.
  ir::Reduction::Operator Operator = ir::Reduction::Operator::Sum;
  /// A NaN is kept, so that the runtime sees that the order would matter.
  bool KeepsNaN = false;
  bool Widens = false; ///< Its terms are `float`, and it is `double`.
};

/// The vectors beyond each end of an interleaved row.
struct Ghosts {
  int64_t Count = 0;
  int BoundaryBuffer = 0; ///< Whose ghosts hold the row's boundary cells.
};

/// What the loop passes are to do with a kernel. plan/KernelShape.h decides it,
/// and has checked that the dependences allow it.
struct Schedule {
  /// The scalar kernel of the same stage, which takes what is peeled off.
  Expr Fallback = nullptr;
  std::vector<Expr> Counters{}; ///< For each axis.
  std::vector<Interval> Box{};  ///< The points of the call, along each axis.
  std::vector<Accumulator> Accumulators{};
  bool SumsInOrder = false; ///< They must take their terms in the loops' order.

  /// Where the last coordinate is at least each of `InteriorLo` and below each
  /// of `InteriorHi`, a point only has to do `Interior`.
  std::vector<Expr> InteriorLo{}, InteriorHi{};
  Point Interior{};

  /// The rows along `JamAxis` to compute at once, on a target with 16 vector
  /// registers and on one with 32.
  int JamAxis = 0, JamRows = 1, JamRowsFor32 = 1;
  int64_t JamLag = 0; ///< The columns by which each trails the one before.

  enum class Vectors {
    None,
    ByCompiler, ///< The C compiler is told that a row is parallel.
    /// Whole vectors, and a partial one or the fallback for the rest of a row.
    ScalarTail,
    Overlapping, ///< Only vectors, so some points are computed twice.
    Short,       ///< The same, but with no effort to align them.
    Packed,      ///< The same, on rows that are padded and mostly aligned.
    Overrunning, ///< Aligned vectors, whose lanes beyond a row store nothing.
    Whole,       ///< The box's rows are whole vectors.
    Interleaved, ///< Each lane has a part of the row: see stencilc/packed.h.
  };
  Vectors Row = Vectors::None;
  /// If set, the stage's Short kernel, which takes boxes with short rows.
  Expr ForShortRows = nullptr;
  /// The steps that a point takes, and the buffer that the first of them reads.
  int Steps = 1, EvolvingBuffer = 0;
  /// For interleaved rows, by the buffer that is stored to.
  std::map<int, Ghosts> GhostsOf{};
  /// For those in three dimensions: the elements from one row to the next.
  Expr Pitch = nullptr;
  int WidestBytes = 8; ///< Of the values that vary along a row.
};

struct Function {
  enum class Linkage {
    Static,
    Kernel,      ///< Static, never inlined, and with full-width vectors.
    Constructor, ///< Runs before `main`.
  };
  Expr Name = nullptr; ///< A Symbol.
  Linkage Kind = Linkage::Static;
  Type Result = Void;
  std::vector<Expr> Parameters{};
  Block Body{};
  std::string Description{}; ///< The comment above it.

  std::map<int, Buffer> Buffers{}; ///< Those that its Elements name.
  std::optional<Schedule> Loops{};
  /// If it has vectors: the size of the elements that fill a register.
  int LaneBytes = 0;
  /// Its vectors may go to the C library's vector functions.
  bool UsesVectorLibrary = false;
  /// `placeValues` gave up because the code grew too long. It is incomplete.
  bool IsOverlong = false;
};

/// A constant at file scope. Without a value, another file defines it.
struct Global {
  Expr Name = nullptr; ///< A Symbol, which has the type.
  Expr Value = nullptr;
  bool IsArray = false;
  std::string Description{};
};

/// A line for the preprocessor, or a macro that stands for some.
struct Directive {
  std::string Text;
};

/// The function that the call site in the user's loop calls.
struct Entry {
  std::string Name;
  Expr Descriptor = nullptr;
};

using Definition = std::variant<Function, Global, Directive, Comment, Entry>;
using Module = std::vector<Definition>;

/// A call of the schedule's fallback on part of the box, which may be empty.
Stmt runFallback(const Function &F, const std::vector<Interval> &Part);

/// The part of the box that is some columns of the current row.
std::vector<Interval> partOfRow(const Schedule &Loops, Interval Columns);

/// Inserts, before the function's loops, a test that hands some columns of the
/// box to the fallback and returns.
void leaveToFallbackIf(Function &F, Expr Condition, Interval Columns);

/// Whether its schedule asks for explicit vectors.
bool hasVectorRows(const Function &F);

/// The first loop along the last axis.
For &rowLoopOf(Function &F);

/// The test of the preprocessor for a target with 32 vector registers.
Expr has32Registers();

/// `Value` joined to `Running`, where any order of the values will do.
Expr combine(const Accumulator &How, Expr Running, Expr Value);

} // namespace stencilc::kernel

#endif
