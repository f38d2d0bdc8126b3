// The sources of a program that stencil-cc links, as their records give them.
// A source is restored, and its compiler is asked about, only when it is
// needed.
#ifndef STENCILC_DRIVER_TOOL_LINKEDSOURCES_H
#define STENCILC_DRIVER_TOOL_LINKEDSOURCES_H

#include "driver/Compiler.h"
#include "driver/Record.h"
#include "frontend/Frontend.h"

namespace stencilc::driver {

class LinkedSources {
public:
  /// Reads the records from the folder of --handover.
  explicit LinkedSources(const std::filesystem::path &Folder);

  size_t size() const { return Records.size(); }
  /// Once `source` has been called, it names the files to read.
  const CompileRecord &record(size_t Number) const { return Records[Number]; }
  const frontend::Source &source(size_t Number);
  /// The number of the source with that `frontend::Source::Key`.
  static size_t numberOf(const std::string &Key) { return std::stoul(Key); }

  /// The sources that may define a function, given its names in the source and
  /// for the linker.
  std::vector<frontend::Source> definers(const std::string &Name,
                                         const std::string &LinkName);

  /// Has the source's own compiler confirm the macro checks. If they fail, the
  /// source is unreadable from now on.
  bool confirm(size_t Number, const std::string &Checks);

private:
  const CompilerInfo &compilerOf(const CompileRecord &Compiled);

  std::filesystem::path Folder;
  std::vector<CompileRecord> Records;
  std::multimap<std::string, size_t> BySymbol;
  std::map<size_t, frontend::Source> Sources;
  std::map<Words, CompilerInfo> Compilers;
  std::set<Words> Confirmed;
  Scratch Files;
};

} // namespace stencilc::driver

#endif
