// The passes, in order, from a source file to generated text.
#ifndef STENCILC_DRIVER_TOOL_PIPELINE_H
#define STENCILC_DRIVER_TOOL_PIPELINE_H

#include "codegen/Kernels.h"
#include "driver/Settings.h"
#include "frontend/Frontend.h"

namespace stencilc::driver {

struct TranslationUnit;

/// A function that a loop reaches in another source, as analysed there.
struct CalleeAtHome {
  const TranslationUnit *Home = nullptr;
  const frontend::MarkedLoop *Body = nullptr;
};

/// What became of one loop.
struct Loop {
  ir::Location Where;
  plan::Options Asked{};
  bool Strict = false; ///< Leaving it as written would be an error.
  /// One for each of its regions; none if it stays as written.
  std::vector<plan::Plan> Plans{};
  std::optional<ir::RejectReason> Refused{};
  /// Why it is divided into chains, if it is. Each of those is a Loop too.
  std::optional<ir::RejectReason> Split{};
  std::vector<CalleeAtHome> Callees{}; ///< See CalleeHomes.h.
  /// One for each plan, if the target is a cluster of FPGAs.
  std::vector<verilog::Mapping> Mappings{};
  std::vector<codegen::CompiledRegion> Kernels{}; ///< One for each plan.

  bool isDivided() const { return Split && !Refused; }
  /// Why `S` does not apply to every one of the plans.
  std::optional<ir::NotApplicable> whyNot(const tiling::Strategy &S) const;
};

struct Diagnostic {
  ir::Location Where;
  std::string Text;
};

struct TranslationUnit {
  frontend::ParsedFile Parsed;
  std::vector<Loop> Loops{}; ///< One for each of `Parsed.Loops`.
  /// Bad clauses, and requests that cannot be met.
  std::vector<Diagnostic> Diagnostics{};

  std::vector<plan::Plan> plans() const;
  /// A marked loop, with the plans of its chains if it is divided. The chain
  /// with most stages comes first.
  Loop withChains(size_t Number) const;
  std::vector<verilog::Mapping> mappings() const;
};

/// The passes that --dump-ir-after can name, in the order in which they run.
std::vector<std::string> passNames();

TranslationUnit analyze(const frontend::Request &Input,
                        const Settings &Options);

struct Generated {
  std::string Text;    ///< The user's, with call sites.
  std::string Kernels; ///< Empty if every loop stays as written.
  std::string Whole;   ///< Both, as one file.
};

/// A comment that says how a generated file was made.
std::string heading(const TranslationUnit &Analyzed, const Settings &Options);

/// `IsKept` says that the user keeps the generated source. It then gets checks
/// that fail to compile if a macro in the user's headers changes later.
Generated generate(const TranslationUnit &Analyzed, bool IsKept);

} // namespace stencilc::driver

#endif
