#include "predict/Files.h"

#include "core/Settings.h"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <sys/syscall.h>
#include <unistd.h>

namespace stencilc::runtime {

namespace fs = std::filesystem;

static fs::path userFile(const char *Setting, const char *Name) {
  if (Setting)
    return Setting;
  // The XDG Base Directory Specification says to ignore a relative path.
  if (const char *Data = std::getenv("XDG_DATA_HOME"); Data && *Data == '/')
    return fs::path(Data) / "stencilc" / Name;
  const char *Home = std::getenv("HOME");
  return Home && *Home ? fs::path(Home) / ".local/share/stencilc" / Name : "";
}

fs::path modelPath() { return userFile(settings().ModelFile, "model.json"); }
fs::path tuningPath() { return userFile(settings().TuningFile, "tuning.json"); }

[[noreturn]] static void failWith(int Code) {
  throw FileError(std::generic_category().message(Code));
}

std::optional<std::string> readFile(const fs::path &Path) {
  std::error_code Error;
  const uintmax_t Size = fs::file_size(Path, Error);
  if (Error == std::errc::no_such_file_or_directory ||
      Error == std::errc::not_a_directory)
    return std::nullopt;
  if (Error)
    failWith(Error.value());
  std::ifstream File(Path, std::ios::binary);
  if (!File)
    failWith(errno);
  std::ostringstream Text;
  if (Size && !(Text << File.rdbuf()))
    failWith(errno);
  return Text.str();
}

/// A link keeps pointing at the file.
static fs::path targetOf(const fs::path &Path) {
  return fs::weakly_canonical(fs::absolute(Path));
}

fs::path prepareFolder(const fs::path &Path) try {
  fs::path Folder = targetOf(Path).parent_path();
  fs::create_directories(Folder);
  return Folder;
} catch (const fs::filesystem_error &Error) {
  failWith(Error.code().value());
}

void replaceFile(const fs::path &Path, std::string_view Text) {
  prepareFolder(Path);
  const fs::path Target = targetOf(Path);
  const fs::path Draft =
      Target.string() + ".new" + std::to_string(syscall(SYS_gettid));
  FILE *File = std::fopen(Draft.c_str(), "we");
  if (!File)
    failWith(errno);
  const bool Written =
      std::fwrite(Text.data(), 1, Text.size(), File) == Text.size() &&
      std::fflush(File) == 0 && fsync(fileno(File)) == 0;
  if (std::fclose(File) != 0 || !Written ||
      std::rename(Draft.c_str(), Target.c_str()) != 0) {
    const int Code = errno;
    std::remove(Draft.c_str());
    failWith(Code);
  }
}

Json newDocument(const Format &Kind) {
  return {{"format", Kind.Name}, {"version", Kind.Version}};
}

/// An entry of a list on each line, so that two versions can be compared.
std::string printDocument(const Json &File) {
  std::string Text;
  for (const auto &[Key, Value] : File.items()) {
    Text += (Text.empty() ? "{" : ",\n") + Json(Key).dump() + ": ";
    if (!Value.is_array() || Value.empty()) {
      Text += Value.dump();
      continue;
    }
    for (const Json &Entry : Value)
      Text += (&Entry == &Value.front() ? "[\n" : ",\n") + Entry.dump();
    Text += "]";
  }
  return Text + "}\n";
}

/// Copying and printing recurse, and none of our files is half as deep.
static constexpr int Deepest = 16;

static void requireShallow(const Json &Value, int Levels) {
  if (Levels < 0)
    throw FileError("it is nested too deeply");
  if (Value.is_structured())
    for (const Json &Part : Value)
      requireShallow(Part, Levels - 1);
}

namespace {

/// The destructor of a list or an object allocates, unless that is empty, and
/// so would end a program that is out of memory.
struct Document {
  Json Root;

  ~Document() { empty(Root, Deepest); }
  static void empty(Json &Value, int Levels) {
    if (auto *List = Value.get_ptr<Json::array_t *>(); List && Levels > 0)
      for (Json &Part : *List)
        empty(Part, Levels - 1);
    if (auto *Members = Value.get_ptr<Json::object_t *>();
        Members && Levels > 0)
      for (auto &[Key, Part] : *Members)
        empty(Part, Levels - 1);
    Value.clear();
  }
};

} // namespace

void readDocument(std::string_view Text, const Format &Kind,
                  const std::function<void(const Json &)> &Read) {
  try {
    Document Parsed;
    std::istringstream Stream{std::string(Text)};
    Stream >> Parsed.Root;
    if (char Further = 0; Stream >> Further)
      throw FileError("it is damaged: text follows its end");
    const Json &File = Parsed.Root;
    requireShallow(File, Deepest);
    // Comparing with the bare text would allocate where nothing may throw.
    if (!File.is_object() || File.value("format", Json()) != Json(Kind.Name))
      throw FileError(std::string("it is not a ") + Kind.Name + " file");
    if (const Json &Version = File.at("version"); Version != Kind.Version)
      throw FileError("it has format version " + Version.dump() +
                      ", and this release reads " +
                      std::to_string(Kind.Version));
    Read(File);
  } catch (const Json::exception &Error) {
    const std::string_view What = Error.what();
    throw FileError("it is damaged: " +
                    std::string(What.substr(What.find(' ') + 1, 200)));
  }
}

static Int readCount(const Json &From, Int Least, Int Most) {
  if (!From.is_number_integer() || From.get<Int>() < Least ||
      From.get<Int>() > Most)
    throw FileError("it is damaged: " + From.dump().substr(0, 40) +
                    " is no size or count");
  return From;
}

constexpr Int MostThreads = 1 << 16;

Json toJson(const Machine &M) {
  return {{"processor", M.Processor},
          {"cores", M.Cores},
          {"cores_per_last_cache", M.CoresPerLastCache},
          {"caches",
           {static_cast<Int>(M.FirstCache), static_cast<Int>(M.SecondCache),
            static_cast<Int>(M.LastCache)}}};
}

Machine readMachine(const Json &From) {
  auto Cache = [&](int Level) {
    return static_cast<double>(
        readCount(From.at("caches").at(Level), 1 << 10, 1LL << 40));
  };
  Machine M{
      .FirstCache = Cache(0), .SecondCache = Cache(1), .LastCache = Cache(2)};
  M.Cores = readCount(From.at("cores"), 1, MostThreads);
  M.CoresPerLastCache =
      readCount(From.at("cores_per_last_cache"), 1, MostThreads);
  M.Processor = From.at("processor");
  return M;
}

const Strategy &readStrategy(const std::string &Name) {
  const Strategy *Named = tiling::findStrategy(Name);
  if (!Named || !Named->computesEveryStep())
    throw FileError("it is damaged: " +
                    Json(Name.substr(0, 40))
                        .dump(-1, ' ', true, Json::error_handler_t::replace) +
                    " is no sweep or tiling");
  return *Named;
}

// In a file, 0 stands for a tile without a limit.
Json toJson(const Configuration &C) {
  TileSizes Tile = C.Tile;
  std::ranges::replace_if(Tile, [](Int Size) { return Size >= Unbounded; }, 0);
  Json Saved = {{"strategy", C.Strategy->Name}, {"threads", C.Threads},
                {"group", C.GroupSize},         {"tile", Tile},
                {"front", C.Wavefront},         {"divides", C.Divides}};
  if (C.Chained)
    Saved["chained"] = true;
  return Saved;
}

Configuration readConfiguration(const Json &From) {
  constexpr Int Widest = 1LL << 40;
  Configuration C{&readStrategy(From.at("strategy"))};
  C.Threads = readCount(From.at("threads"), 1, MostThreads);
  C.GroupSize = readCount(From.at("group"), 1,
                          C.Strategy->HasThreadGroups ? C.Threads : 1);
  for (int Place = 0; Place <= MaxAxes; ++Place)
    if (const Int Size = readCount(From.at("tile").at(Place), 0, Widest))
      C.Tile[Place] = Size;
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    C.Wavefront[Axis] = readCount(From.at("front").at(Axis), 0, Widest);
  C.Divides = From.at("divides");
  C.Chained = From.value("chained", false);
  return C;
}

void warn(const char *Consequence, const fs::path &Path,
          const FileError &Error) {
  std::fprintf(stderr, "stencilc: warning: %s '%s': %s\n", Consequence,
               Path.c_str(), Error.what());
}

} // namespace stencilc::runtime
