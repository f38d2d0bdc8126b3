// The C for an expression of the kernel IR.
#ifndef STENCILC_CODEGEN_C_EXPRPRINTER_H
#define STENCILC_CODEGEN_C_EXPRPRINTER_H

#include "codegen/c/Layout.h"
#include "codegen/c/Names.h"
#include "kernel/Function.h"

namespace stencilc::codegen {

/// Prints with the parentheses that C needs, or that compilers warn without.
class ExprPrinter {
public:
  /// `Prefix` starts the names that the module defines.
  ExprPrinter(const Names &Variables, const std::string &Prefix,
              const std::map<int, kernel::Buffer> &Buffers)
      : Variables(Variables), Prefix(Prefix), Buffers(Buffers) {}

  /// For a place where C converts the value to the type that it should have.
  Phrase print(kernel::Expr E) const;
  Phrase printCondition(kernel::Expr E) const;
  /// For the operand of a comparison with a value of the same type.
  Phrase printBound(kernel::Expr E) const;

private:
  struct Printed;
  Printed printNode(kernel::Expr E, bool IsConverted) const;
  Printed printTruth(kernel::Expr E) const;
  Printed printBinary(kernel::Expr E) const;
  Printed printSelection(kernel::Expr E) const;
  Printed printConversion(kernel::Expr E) const;
  Printed printMemory(kernel::Expr E) const;
  Printed printVector(kernel::Expr E) const;
  Printed printCall(kernel::Expr E) const;
  Printed call(const std::string &Name, std::vector<Phrase> First,
               const std::vector<kernel::Expr> &Arguments) const;

  const Names &Variables;
  const std::string &Prefix;
  const std::map<int, kernel::Buffer> &Buffers;
};

} // namespace stencilc::codegen

#endif
