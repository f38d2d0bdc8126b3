#include "driver/Record.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/xxhash.h>

namespace stencilc::driver {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

constexpr const char *CompilersVariables[] = {
    "CPATH",    "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OMPI_CC",
    "OMPI_CXX", "MPICH_CC",       "MPICH_CXX",          "SOURCE_DATE_EPOCH"};
constexpr StringRef PrefixMap = "-ffile-prefix-map=";

Words currentEnvironment() {
  Words Settings;
  for (const char *Name : CompilersVariables)
    if (const char *Value = std::getenv(Name))
      Settings.push_back(std::string(Name) + "=" + Value);
  return Settings;
}

void setEnvironment(const Words &Settings) {
  for (const char *Name : CompilersVariables)
    unsetenv(Name);
  for (StringRef Setting : Settings) {
    const auto [Name, Value] = Setting.split('=');
    setenv(Name.str().c_str(), Value.str().c_str(), /*overwrite=*/1);
  }
}

/// The files that the record's command reads now.
std::vector<RecordedFile> filesOf(const CompileRecord &Compiled,
                                  ScannedSource Scanned, Scratch &Files) {
  // Beyond this, the headers are those of a library, which seldom change.
  constexpr size_t MostText = 1 << 20;
  const Command Line = Compiled.command();
  if (Scanned.HasComputedInclude)
    for (const std::string &Path : filesRead(Compiled.Compiler + Compiled.Flags,
                                             Line.Arguments.back(), Files))
      if (auto Text = readFile(Path))
        Scanned.Files.push_back({Path, std::move(*Text)});
  std::vector<RecordedFile> Recorded;
  size_t Total = 0;
  for (ScannedFile &File : Scanned.Files) {
    Total += File.IsSystem ? 0 : File.Text.size();
    const bool IsKept =
        Recorded.empty() || (!File.IsSystem && Total < MostText);
    Recorded.push_back({File.Path, llvm::xxh3_64bits(File.Text),
                        IsKept ? std::move(File.Text) : ""});
  }
  return Recorded;
}

bool readsRecordedText(const CompileRecord &Compiled) {
  if (std::error_code Missing; !fs::is_directory(Compiled.Directory, Missing))
    return false;
  const Surroundings Inside(Compiled);
  Scratch Files;
  return std::ranges::equal(
      filesOf(Compiled, scan(Compiled.Source, flagsOf(Compiled.command())),
              Files),
      Compiled.Files, {}, &RecordedFile::Hash, &RecordedFile::Hash);
}

/// Where the path starts in a word that names a file or a folder: after `-I`,
/// or after `=` and a quote.
size_t startOfPath(StringRef Word) {
  if (!Word.starts_with("-"))
    return 0;
  if (const size_t Equals = Word.find('='); Equals < Word.find('/'))
    return Word.find_first_not_of('"', Equals + 1);
  return Word.find_first_of("./");
}

/// The record with its folder, source and headers moved under `Root`.
CompileRecord movedUnder(const std::string &Root, CompileRecord Compiled) {
  const auto Move = [&](std::string &Word) {
    const size_t At = startOfPath(Word);
    const StringRef Path = StringRef(Word).substr(At);
    // A compiler treats its own folders specially, so they stay.
    if (Path.starts_with("/") && !matches(Path, "/usr/include* /usr/lib*"))
      Word.insert(At, Root);
  };
  Words Moved = {PrefixMap.str() + Root + "="};
  for (Argument A : parseCommand(Compiled.Flags, false).Arguments) {
    if ((classify(A.Text).Uses & NamesHeaderFolder) ||
        matches(A.Text[0], "-include* -imacros* -ffile-prefix-map=* "
                           "-fdebug-prefix-map=* -fmacro-prefix-map=*"))
      Move(A.Text.back());
    llvm::append_range(Moved, A.Text);
  }
  Compiled.Flags = Moved;
  Compiled.Directory.insert(0, Root);
  Move(Compiled.Source);
  return Compiled;
}

constexpr StringRef Version = "stencilc record 2";

/// Calls `Visit` on each field of a record, to write it or to read it.
template <typename Fields, typename Visitor>
void forEachField(Fields &R, Visitor &Visit) {
  Visit(R.AwaitsLink, R.IsSource, R.Object, R.Obstacle, R.Compiler, R.Directory,
        R.Environment, R.Source, R.Language, R.Flags, R.Options, R.Files,
        R.Symbols.AreKnown, R.Symbols.Strong, R.Symbols.Weak,
        R.Symbols.Undefined, R.Symbols.ListBytes);
}

/// A number is written in decimal and ended by a colon. A string or a list is
/// its length and then its elements.
struct Encoder {
  std::string Bytes;

  void operator()(const auto &...Fields) { (write(Fields), ...); }
  void write(uint64_t Number) { Bytes += std::to_string(Number) + ":"; }
  void write(const std::string &Text) {
    write(Text.size());
    Bytes += Text;
  }
  void write(const RecordedFile &File) {
    (*this)(File.Path, File.Hash, File.Text);
  }
  template <typename Element> void write(const std::vector<Element> &List) {
    write(List.size());
    for (const Element &Each : List)
      write(Each);
  }
};

struct Decoder {
  StringRef Rest;
  bool Failed = false;

  void operator()(auto &...Fields) { (read(Fields), ...); }
  void read(uint64_t &Number) {
    Failed |= Rest.consumeInteger(10, Number) || !Rest.consume_front(":");
  }
  size_t length() {
    uint64_t Number = 0;
    read(Number);
    Failed |= Number > Rest.size();
    return Failed ? 0 : Number;
  }
  void read(bool &Flag) { Flag = length(); }
  void read(std::string &Text) {
    const size_t Size = length();
    Text = Rest.take_front(Size);
    Rest = Rest.drop_front(Size);
  }
  void read(RecordedFile &File) { (*this)(File.Path, File.Hash, File.Text); }
  template <typename Element> void read(std::vector<Element> &List) {
    for (size_t Left = length(); Left && !Failed; --Left)
      read(List.emplace_back());
  }
};

} // namespace

Command CompileRecord::command() const {
  return parseCommand(Flags + Words{"-c", "-x", Language, Source}, false);
}

CompileRecord recordOf(const Words &Compiler, const Command &Line,
                       const Argument &Source, const ScannedSource &Scanned,
                       Scratch &Files) {
  CompileRecord Compiled{.Compiler = Compiler,
                         .Directory = fs::current_path(),
                         .Environment = currentEnvironment(),
                         .Source = Source.Text[0],
                         .Language = Source.Language,
                         .Flags = flagsWithoutSideFiles(Line),
                         .Options = Line.StencilcOptions};
  if (const auto Program = llvm::sys::findProgramByName(Compiler[0]))
    Compiled.Compiler[0] = fs::absolute(*Program);
  Compiled.Files = filesOf(Compiled, Scanned, Files);
  if (Scanned.UsesCompiledInput)
    Compiled.Obstacle = "it uses a module or a precompiled header";
  else if (const std::optional<Hindrance> Why = whyNoKernels(Line))
    Compiled.Obstacle = Why->Cause;
  return Compiled;
}

CompileRecord withoutMappedPrefixes(CompileRecord Compiled) {
  for (size_t Number = 0; Number < Compiled.Flags.size(); ++Number) {
    StringRef Flag = Compiled.Flags[Number];
    const bool IsForDebugger = Flag.consume_front("-fdebug-prefix-map=");
    if (!(IsForDebugger || Flag.consume_front(PrefixMap)) ||
        !Flag.starts_with("/"))
      continue;
    const std::string Old = Flag.rsplit('=').first.rtrim('/').str();
    // Unless that is mapped too, `__FILE__` must show such a path as it is.
    if (IsForDebugger &&
        !llvm::is_contained(Compiled.Flags,
                            "-fmacro-prefix-map=" + Flag.str()) &&
        llvm::any_of(Compiled.Files, [&](const RecordedFile &File) {
          return File.Path.starts_with(Old);
        }))
      continue;
    const auto Hide = [&](std::string &Word) {
      const size_t At = startOfPath(Word);
      if (!Old.empty() && StringRef(Word).substr(At).starts_with(Old))
        Word.replace(At, Old.size(), "/mapped" + std::to_string(Number));
    };
    Hide(Compiled.Directory);
    Hide(Compiled.Source);
    for (RecordedFile &File : Compiled.Files)
      Hide(File.Path);
    for (Argument A :
         parseCommand(std::exchange(Compiled.Flags, {}), false).Arguments) {
      // A macro's value is part of the program.
      if (!matches(A.Text[0], "-D* -Wp,*"))
        Hide(A.Text.back());
      llvm::append_range(Compiled.Flags, A.Text);
    }
  }
  return Compiled;
}

std::optional<CompileRecord> restore(const CompileRecord &Compiled,
                                     const fs::path &Folder) {
  if (Compiled.IsSource || readsRecordedText(Compiled))
    return Compiled;
  const CompileRecord Moved = movedUnder(Folder, Compiled);
  std::error_code Ignored;
  fs::create_directories(Moved.Directory, Ignored);
  for (const RecordedFile &File : Compiled.Files) {
    const fs::path Original = fs::path(Compiled.Directory) / File.Path;
    const fs::path Copy = Folder / Original.relative_path();
    if (!Copy.lexically_normal().string().starts_with((Folder / "").string()))
      return std::nullopt;
    fs::create_directories(Copy.parent_path(), Ignored);
    writeFile(Copy, llvm::xxh3_64bits(File.Text) == File.Hash
                        ? File.Text
                        : readFile(Original).value_or(""));
  }
  return readsRecordedText(Moved) ? std::optional(Moved) : std::nullopt;
}

std::string encode(const CompileRecord &Compiled) {
  Encoder Out{Version.str() + "\n"};
  forEachField(Compiled, Out);
  return std::move(Out.Bytes);
}

std::vector<CompileRecord> decodeRecords(std::string_view Bytes) {
  std::vector<CompileRecord> Records;
  for (Decoder In{Bytes}; !(In.Rest = In.Rest.ltrim('\0')).empty();) {
    if (!In.Rest.consume_front(Version) || !In.Rest.consume_front("\n"))
      return {};
    forEachField(Records.emplace_back(), In);
    if (In.Failed || Records.back().Compiler.empty())
      return {};
  }
  return Records;
}

Surroundings::Surroundings(const CompileRecord &Compiled)
    : Directory(fs::current_path()), Environment(currentEnvironment()) {
  fs::current_path(Compiled.Directory);
  setEnvironment(Compiled.Environment);
}

Surroundings::~Surroundings() {
  std::error_code Ignored;
  fs::current_path(Directory, Ignored);
  setEnvironment(Environment);
}

} // namespace stencilc::driver
