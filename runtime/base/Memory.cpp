#include "base/Memory.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <optional>
#include <string>

namespace stencilc::runtime {

/// The rest of the file's first line that starts with `Key`.
static std::optional<std::string> lineAfter(const std::string &Path,
                                            std::string_view Key) {
  std::FILE *File = std::fopen(Path.c_str(), "re");
  if (!File)
    return std::nullopt;
  std::array<char, 512> Line{};
  bool Matches = false;
  while (!Matches && std::fgets(Line.data(), Line.size(), File))
    Matches = std::string_view(Line.data()).starts_with(Key);
  std::fclose(File);
  if (!Matches)
    return std::nullopt;
  const std::string_view Rest = Line.data() + Key.size();
  return std::string(Rest.substr(0, Rest.find('\n')));
}

static double numberAfter(const std::string &Path, std::string_view Key,
                          double Otherwise) {
  long long Number = 0;
  const std::optional<std::string> Text = lineAfter(Path, Key);
  return Text && std::sscanf(Text->c_str(), "%lld", &Number) == 1
             ? static_cast<double>(Number)
             : Otherwise;
}

double spareMemory() {
  double Spare = 1024 * numberAfter("/proc/meminfo", "MemAvailable:", INFINITY);
  for (std::string Group = lineAfter("/proc/self/cgroup", "0::").value_or("");;
       Group.erase(Group.rfind('/'))) {
    const std::string Files = "/sys/fs/cgroup" + Group + "/memory.";
    Spare = std::min(Spare, numberAfter(Files + "max", "", INFINITY) -
                                numberAfter(Files + "stat", "anon ", 0));
    if (!Group.starts_with('/'))
      return Spare;
  }
}

} // namespace stencilc::runtime
