#include "predict/Tunings.h"

#include "predict/Files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace stencilc::runtime {

static constexpr Format TuningFormat = {"stencilc-tuning", 1};

static TuningKey keyOf(const Json &Entry) {
  return {Entry.at("kernel"), Entry.at("vector_bytes"), Entry.at("threads"),
          Entry.at("grid")};
}

/// A job may be given any number of a machine's cores.
static bool isFor(const Json &Entry, const Machine &M) {
  const Machine Saved = readMachine(Entry.at("machine"));
  return Saved.Processor == M.Processor && Saved.SecondCache == M.SecondCache &&
         Saved.LastCache == M.LastCache;
}

Tunings parseTunings(std::string_view Text, const Machine &M) {
  Tunings ForMachine;
  readDocument(Text, TuningFormat, [&](const Json &File) {
    for (const Json &Entry :
         File.at("entries").get_ref<const Json::array_t &>()) {
      const std::pair Pair(keyOf(Entry), readConfiguration(Entry.at("winner")));
      if (isFor(Entry, M))
        ForMachine.insert(Pair);
    }
  });
  return ForMachine;
}

std::string withTuning(const std::optional<std::string> &Text, const Machine &M,
                       const TuningKey &Key, const Configuration &Winner) {
  Json File = newDocument(TuningFormat);
  File["entries"] = Json::array();
  if (Text) {
    parseTunings(*Text, M);
    readDocument(*Text, TuningFormat, [&](const Json &Old) { File = Old; });
  }
  auto &Entries = File["entries"].get_ref<Json::array_t &>();
  std::erase_if(Entries, [&](const Json &Entry) {
    return keyOf(Entry) == Key && isFor(Entry, M);
  });
  Entries.push_back({{"kernel", Key.Kernel},
                     {"vector_bytes", Key.VectorBytes},
                     {"threads", Key.Threads},
                     {"grid", Key.Grid},
                     {"machine", toJson(M)},
                     {"winner", toJson(Winner)}});
  return printDocument(File);
}

Tunings loadTunings() {
  const std::filesystem::path Path = tuningPath();
  try {
    if (const std::optional<std::string> Text = readFile(Path))
      return parseTunings(*Text, thisMachine());
  } catch (const FileError &Error) {
    warn("ignoring the tuning file", Path, Error);
  }
  return {};
}

namespace {

/// Programs that tune at once take turns at the file. The lock is on its
/// folder, since the file itself is replaced.
class FolderLock {
public:
  explicit FolderLock(const std::filesystem::path &Folder)
      : Handle(open(Folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(Handle, LOCK_EX);
  }
  FolderLock(const FolderLock &) = delete;
  ~FolderLock() { close(Handle); }

private:
  int Handle;
};

} // namespace

void saveTuning(const TuningKey &Key, const Configuration &Winner) {
  const std::filesystem::path Path = tuningPath();
  try {
    if (Path.empty())
      throw FileError("set HOME or STENCILC_TUNING");
    const FolderLock Turn(prepareFolder(Path));
    replaceFile(Path, withTuning(readFile(Path), thisMachine(), Key, Winner));
  } catch (const FileError &Error) {
    warn("cannot save the tuning in", Path, Error);
  }
}

} // namespace stencilc::runtime
