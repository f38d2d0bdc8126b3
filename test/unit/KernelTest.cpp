// The kernel IR's verifier, printer and passes, on functions made by hand.
#include "codegen/c/Printer.h"
#include "kernel/Verifier.h"
#include "kernel/passes/PlaceValues.h"
#include "kernel/passes/StrideLoops.h"

#include <gtest/gtest.h>

#include <sstream>

namespace stencilc::kernel {
namespace {

class KernelIR : public testing::Test {
protected:
  Expr A = variable("a", Double), B = variable("b", Double);
  Expr N = variable("n", Long), X = variable("x", Long);
  Expr U = variable("u", pointerTo(ir::Type::F64));
  Expr V = variable("v", pointerTo(ir::Type::F64));

  Function functionOf(Block Body) const {
    return {.Name = symbol("f"),
            .Parameters = {A, B, N, U, V},
            .Body = std::move(Body)};
  }

  /// The lines of the body, without their indentation.
  static std::string bodyOf(const Function &F) {
    std::istringstream Lines(codegen::print({F}, ""));
    std::string Body;
    for (std::string Line; std::getline(Lines, Line);)
      if (Line.starts_with("  "))
        Body += Line.substr(Line.find_first_not_of(' ')) + '\n';
    return Body;
  }

  std::string textOf(Expr E) const { return bodyOf(functionOf({Evaluate{E}})); }

  Stmt storeAtX(Expr Value) const {
    return Point{{{load(V, X, Mutable), Value}}};
  }
  For overX(Stmt Body) const {
    return {X, integer(0), N, integer(1), {std::move(Body)}};
  }
};

TEST_F(KernelIR, PrintsOnlyTheParenthesesThatMatter) {
  EXPECT_EQ(textOf(add(add(A, B), multiply(A, B))), "a + b + a * b;\n");
  EXPECT_EQ(textOf(add(A, add(B, A))), "a + (b + a);\n");
  EXPECT_EQ(textOf(multiply(A, multiply(B, A))), "a * (b * a);\n");
  EXPECT_EQ(textOf(unary(ir::Op::Negate, unary(ir::Op::Negate, A))),
            "-(-a);\n");
  EXPECT_EQ(textOf(load(U, add(N, -1))), "u[n - 1];\n");
  EXPECT_EQ(textOf(binary(ir::Op::BitAnd, add(N, 1), N)), "(n + 1) & n;\n");
  EXPECT_EQ(textOf(binary(ir::Op::ShiftLeft, integer(1), N)), "1LL << n;\n");
  EXPECT_EQ(textOf(select(less(A, B), less(B, A), integer(0, Int))),
            "a < b && b < a;\n");
  EXPECT_EQ(textOf(multiply(select(N, integer(1), integer(2)), integer(3))),
            "(n ? 1LL : 2LL) * 3;\n");
}

TEST_F(KernelIR, KeepsUsersNamesWhereCAllows) {
  Block Body;
  for (const char *Name :
       {"grid->rows", "new", "NX", "a", "lanes", "2d", "\xc3\xa9"})
    Body.emplace_back(Let{variable(Name, Long), N});
  EXPECT_EQ(bodyOf(functionOf(Body)), "const long long grid_rows_ = n;\n"
                                      "const long long new_ = n;\n"
                                      "const long long NX_ = n;\n"
                                      "const long long a_2 = n;\n"
                                      "const long long lanes_ = n;\n"
                                      "const long long value_2d = n;\n"
                                      "const long long value = n;\n");
}

TEST_F(KernelIR, BreaksEveryLongLine) {
  Expr Sum = A, Nested = A;
  for (int Term = 0; Term < 200; ++Term) {
    Sum = add(Sum, load(U, add(N, Term)));
    Nested = intrinsic("__builtin_fabs", {Nested}, Double);
  }
  const std::string Long(500, 'x');
  std::istringstream Lines(
      codegen::print({functionOf({Evaluate{Sum}, Evaluate{Nested},
                                  Evaluate{string(Long)}, Comment{Long}})},
                     ""));
  int Count = 0;
  for (std::string Line; std::getline(Lines, Line); ++Count)
    EXPECT_LE(Line.size(), 120U) << Line;
  EXPECT_GT(Count, 40);
}

TEST_F(KernelIR, KeepsTextInsideItsComment) {
  EXPECT_EQ(codegen::print({Comment{"a/*b*/c"}}, ""), "\n/* a/ *b* /c */\n");
}

TEST_F(KernelIR, VerifierNamesWhatIsBroken) {
  const auto Verdict = [&](Block Body, bool IsFinal = false) {
    return verify(functionOf(std::move(Body)), IsFinal).value_or("sound");
  };
  EXPECT_EQ(Verdict({overX(storeAtX(A))}), "sound");
  EXPECT_EQ(Verdict({overX(storeAtX(A))}, true),
            "a point's values were not placed");
  EXPECT_EQ(Verdict({overX(Comment{}), storeAtX(A)}),
            "'x' is used where it is not bound");
  EXPECT_EQ(Verdict({overX(overX(Comment{}))}), "'x' is bound twice");
  EXPECT_EQ(Verdict({Assign{A, B}}),
            "something that is not mutable is assigned");
  EXPECT_EQ(Verdict({overX(storeAtX(N))}),
            "a target and its value differ in type");
  EXPECT_EQ(Verdict({Evaluate{add(A, N)}}),
            "the operands of an operator differ in type");
  EXPECT_EQ(Verdict({Evaluate{splat(A)}}),
            "a function without lanes has a vector");
}

TEST_F(KernelIR, HoistsInvariantsAndSharesValues) {
  Expr Cell = load(U, X);
  Function F =
      functionOf({overX(storeAtX(add(multiply(multiply(A, B), Cell), Cell)))});
  placeValues(F);
  EXPECT_EQ(verify(F, true), std::nullopt);
  EXPECT_EQ(bodyOf(F), "const double t0 = a * b;\n"
                       "for (long long x = 0; x < n; ++x) {\n"
                       "const double t1 = u[x];\n"
                       "v[x] = t0 * t1 + t1;\n"
                       "}\n");
}

TEST_F(KernelIR, LeavesWhatCanTrapUnderItsCondition) {
  Function F = functionOf({overX(storeAtX(select(less(X, N), load(U, N), A)))});
  placeValues(F);
  EXPECT_EQ(bodyOf(F), "for (long long x = 0; x < n; ++x) {\n"
                       "double t0;\n"
                       "if (x < n) {\nt0 = u[n];\n} else {\nt0 = a;\n}\n"
                       "v[x] = t0;\n"
                       "}\n");
}

TEST_F(KernelIR, ReadsAnArrayAgainAfterAStore) {
  Expr First = load(V, integer(0), Mutable);
  Function F = functionOf({overX(storeAtX(First))});
  placeValues(F);
  EXPECT_EQ(bodyOf(F),
            "for (long long x = 0; x < n; ++x) {\nv[x] = v[0];\n}\n");
}

TEST_F(KernelIR, StridesOverOneColour) {
  Expr IsRed = equal(remainder(add(N, X), integer(2)), integer(0));
  Function F = functionOf({overX(If{IsRed, {storeAtX(multiply(A, B))}})});
  strideLoops(F);
  placeValues(F);
  const std::string Body = bodyOf(F);
  EXPECT_TRUE(Body.starts_with("const long long t0 = stencilc_modulo(-n, 2);"));
  EXPECT_NE(Body.find("for (long long x = t0; x < n; x += 2) {\n"), Body.npos)
      << Body;
  // The row may have no red point, so the product is only taken early if it
  // raises no flag.
  EXPECT_NE(Body.find("STENCILC_LIKELY(known) ? t1 : a * b"), Body.npos)
      << Body;
}

} // namespace
} // namespace stencilc::kernel
