#include "core/Settings.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace stencilc::runtime {

using tiling::TileSizes;

static std::optional<int> parseCount(std::string_view Text) {
  int Count = 0;
  const auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Count);
  if (Error != std::errc() || End != Text.end() || Count < 0)
    return std::nullopt;
  return Count;
}

std::optional<TileSizes> parseTileSizes(std::string_view Text) {
  TileSizes Sizes{};
  for (Int &Size : Sizes) {
    const size_t Comma = Text.find(',');
    const std::optional<int> Count = parseCount(Text.substr(0, Comma));
    if (!Count)
      break;
    Size = *Count;
    if (Comma == Text.npos)
      return Sizes;
    Text.remove_prefix(Comma + 1);
  }
  return std::nullopt;
}

template <typename Parser>
static auto readSetting(const char *Name, Parser Parse, const char *Expected) {
  const char *Text = std::getenv(Name);
  const auto Value = Parse(Text ? Text : "");
  if (Text && *Text && !Value)
    std::fprintf(stderr, "stencilc: warning: ignoring %s=%s: expected %s\n",
                 Name, Text, Expected);
  return Value;
}

static bool readSwitch(const char *Name, bool Default = false) {
  return readSetting(Name, parseCount, "0 or 1").value_or(Default) > 0;
}

static const char *readPath(const char *Name) {
  const char *Text = std::getenv(Name);
  return Text && *Text ? Text : nullptr;
}

static const tiling::Strategy *readStrategySetting() {
  const char *Text = std::getenv("STENCILC_STRATEGY");
  const tiling::Strategy *Named = Text ? tiling::findStrategy(Text) : nullptr;
  if (!Text || !*Text || Named)
    return Named;
  const auto All = tiling::strategies();
  std::fprintf(stderr,
               "stencilc: warning: ignoring STENCILC_STRATEGY=%s: expected ",
               Text);
  for (size_t Place = 0; Place < All.size(); ++Place)
    std::fprintf(stderr, "%s%s", All[Place]->Name,
                 Place + 1 == All.size()   ? "\n"
                 : Place + 2 == All.size() ? " or "
                                           : ", ");
  return nullptr;
}

static Settings readSettings() {
  const tiling::Strategy *Strategy = readStrategySetting();
  return {.Log = readSwitch("STENCILC_LOG"),
          .Strategy = Strategy,
          .Tile = readSetting("STENCILC_TILE", parseTileSizes,
                              "up to four sizes, such as 16,32")
                      .value_or(TileSizes{}),
          .Group =
              readSetting("STENCILC_GROUP", parseCount, "a number of threads")
                  .value_or(0),
          .Verify = readSwitch("STENCILC_VERIFY"),
          .Summary = readSwitch("STENCILC_SUMMARY"),
          .Progress = readSwitch("STENCILC_PROGRESS"),
          .Tune = readSwitch("STENCILC_TUNE"),
          .Probe = readSwitch("STENCILC_PROBE", true),
          .ModelFile = readPath("STENCILC_MODEL"),
          .TuningFile = readPath("STENCILC_TUNING")};
}

const Settings &settings() {
  static const Settings Read = readSettings();
  return Read;
}

} // namespace stencilc::runtime
