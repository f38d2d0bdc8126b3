// The files that a compiler writes beside an object: profiles, split debug
// information, saved temporaries and reports. It names them after the command's
// output, so a source that is compiled apart from its link must be told.
#ifndef STENCILC_DRIVER_CC_SIDEFILES_H
#define STENCILC_DRIVER_CC_SIDEFILES_H

#include "driver/Compiler.h"

namespace stencilc::driver::cc {

/// How the user's own command would name the side files of one source.
struct SideFileNames {
  Words Compiling{}; ///< The flags that give those names to a `-c`.
  Words Linking{};   ///< Those that keep them for the link's other sources.
  std::string SavedObject{}; ///< Where -save-temps keeps the object.
};

/// Asks the compiler, if the command has any flag for side files or profiles.
SideFileNames sideFileNames(const Words &Compiler, const Command &Line,
                            const Argument &Source, Scratch &Files);

bool gathersProfile(const Command &Line);
bool usesProfile(const Command &Line);

/// A profile knows a static function by its file's path, which for rewritten
/// text differs in each build. These flags leave the path out.
Words stableProfileFlags(const Command &Line, const CompilerInfo &Info);

/// Has the compiler write what -MJ asks for, and removes that from the command.
/// The entry holds the command itself, so only the user's own will do.
void writeDatabaseEntry(const Words &Compiler, Command &Line, Scratch &Files);

/// The file that the command makes of the source.
std::string outputOf(const Command &Line, const Argument &Source);

} // namespace stencilc::driver::cc

#endif
