// stencilc's options and the pragma's clauses, which come from one table.
#ifndef STENCILC_DRIVER_SETTINGS_H
#define STENCILC_DRIVER_SETTINGS_H

#include "ir/PassDumps.h"
#include "plan/Explain.h"

#include <string>

namespace stencilc::driver {

enum class Language { C, Verilog, Dot };

struct Settings {
  plan::Options Region; ///< What a loop's clauses start from.
  bool Strict = false;

  /// The command line without its outputs, for the heading of generated files.
  std::vector<std::string> Command;
  std::vector<std::string> Sources;
  std::vector<std::string> FurtherSources; ///< From --with.
  std::string Database; ///< The folder of compile_commands.json.
  std::vector<std::string> CompilerFlags;

  std::string Output;
  std::string Kernels;
  std::string Plot;
  /// A folder for the files that stencil-cc asks for; see Handover.h.
  std::string Handover;
  bool Link = false; ///< From stencil-cc: optimise the program that it links.
  /// From stencil-cc: the words that run the user's compiler.
  std::vector<std::string> Compiler;
  plan::AssumedRun Predicted; ///< The run that --explain speaks of.
  bool Quiet = false;         ///< Print no verdicts, unless they are errors.
  bool Explain = false;
  bool ExplainAll = false;
  bool Report = false;
  bool Suggest = false;
  ir::PassDumps Dumps;
  bool Help = false;
  bool Version = false;

  Language Emit = Language::C;
  std::string Cluster; ///< The file of --fpga.
  bool FpgaSim = false;
  int FpgaNodes = 0, FpgaPar = 0; ///< 0 if not given.

  bool targetsFpga() const {
    return Emit != Language::C || FpgaSim || !Cluster.empty() || FpgaNodes ||
           FpgaPar;
  }
};

/// What is wrong with an option or a clause, if anything is.
using UsageError = std::optional<std::string>;

/// Applies stencilc's command line, without the program's name.
UsageError applyArguments(const std::vector<std::string> &Words, Settings &To);

UsageError applyClause(const std::string &Name,
                       const std::vector<std::string> &Arguments, Settings &To);

/// Whether the options contradict each other, once all are applied.
UsageError checkCombination(const plan::Options &Options);

/// Says that `Typed` is none of the valid names of its kind, and suggests one.
std::string unknownName(const std::string &Kind, const std::string &Typed,
                        const std::vector<std::string> &Valid);

/// The table of options, for --help.
std::string describeOptions();

} // namespace stencilc::driver

#endif
