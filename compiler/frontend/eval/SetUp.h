// A trial run of the code that comes before a loop, on made-up inputs. It finds
// what the program's scalars and small tables are likely to hold at the loop:
//
//   n = atoi(argv[1]);                n is a, which is 40 in the trial
//   g->pitch = n + 2;            =>   g->pitch is a + 2
//   for (i...) left[i] = i - 1;       left holds -1, 0, 1, ...
//
// It skips whatever is not modelled, and takes both arms of a branch on an
// input. So its results are only guesses, for guards to check.
#ifndef STENCILC_FRONTEND_EVAL_SETUP_H
#define STENCILC_FRONTEND_EVAL_SETUP_H

#include "frontend/eval/Symbols.h"

namespace stencilc::frontend {

struct TrialValue {
  int64_t Number = 0;
  /// The number as a sum of products of inputs, each of which is a Carried
  /// node. Null if it depends on no input.
  Expr Formula = nullptr;
};

/// The integers and pointers that the trial has stored.
class SetUp {
public:
  /// Runs each of the programs in turn, until one reaches `Stop`.
  static std::optional<SetUp> run(const std::vector<const Node *> &Programs,
                                  const ir::Location &Stop);

  /// The value of a Scalar, InvariantLoad, Member or Address symbol.
  std::optional<TrialValue> valueOf(Expr Symbol, SymbolTable &Symbols) const;
  /// The value of an integer or a pointer that is computed from such symbols.
  std::optional<int64_t> numberOf(Expr E, SymbolTable &Symbols) const;
  std::optional<TrialValue> at(int64_t Address) const;

private:
  friend class SetUpRunner;
  /// The set-up has a tree of its own, so a variable is known by its name and,
  /// unless it is global, by its line.
  using VariableKey = std::pair<std::string, unsigned>;
  static VariableKey keyOf(const Variable &Var);

  std::map<VariableKey, int64_t> Addresses;
  std::unordered_map<int64_t, TrialValue> Memory;
};

} // namespace stencilc::frontend

#endif
