// The parts of Clang's interface that differ between versions 19 and 22.
#ifndef STENCILC_FRONTEND_AST_CLANGVERSION_H
#define STENCILC_FRONTEND_AST_CLANGVERSION_H

#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/VirtualFileSystem.h"

#if LLVM_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#else
#include "clang/Frontend/Utils.h"
#endif

namespace stencilc::frontend {

inline clang::QualType recordType(const clang::RecordDecl &Record) {
#if LLVM_VERSION_MAJOR >= 22
  return Record.getASTContext().getCanonicalTagType(&Record);
#else
  return Record.getASTContext().getRecordType(&Record);
#endif
}

/// The options in the form that Clang's constructors take.
inline decltype(auto) asArgument(clang::DiagnosticOptions &Options) {
#if LLVM_VERSION_MAJOR >= 21
  return Options;
#else
  return &Options;
#endif
}

/// Gives a compiler, whose invocation is set, its files and a stream for its
/// diagnostics.
inline void connect(clang::CompilerInstance &Compiler,
                    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
                    llvm::raw_ostream &Errors) {
  auto *Printer = new clang::TextDiagnosticPrinter(
      Errors, asArgument(Compiler.getDiagnosticOpts()));
#if LLVM_VERSION_MAJOR >= 22
  Compiler.setVirtualFileSystem(std::move(Files));
  Compiler.createDiagnostics(Printer);
  Compiler.createFileManager();
#elif LLVM_VERSION_MAJOR >= 20
  Compiler.createDiagnostics(*Files, Printer);
  Compiler.createFileManager(std::move(Files));
#else
  Compiler.createDiagnostics(Printer);
  Compiler.createFileManager(std::move(Files));
#endif
}

} // namespace stencilc::frontend

#endif
