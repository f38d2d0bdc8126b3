#include "core/Settings.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace stencilc::runtime {

static constexpr std::array StrategyNames = {
    "original", "sweep",     "rect", "partial-diamond", "diamond",
    "mwd",      "nonconvex", "fft",  "chebyshev"};

const char *nameOf(stencilc_strategy Strategy) {
  return StrategyNames[Strategy];
}

std::optional<stencilc_strategy> parseStrategy(std::string_view Text) {
  const auto *Found = std::ranges::find(StrategyNames, Text);
  if (Found == StrategyNames.end())
    return std::nullopt;
  return static_cast<stencilc_strategy>(Found - StrategyNames.begin());
}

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

static bool readSwitch(const char *Name) {
  return readSetting(Name, parseCount, "0 or 1") > 0;
}

static const char *readPath(const char *Name) {
  const char *Text = std::getenv(Name);
  return Text && *Text ? Text : nullptr;
}

static Settings readSettings() {
  const auto Strategy =
      readSetting("STENCILC_STRATEGY", parseStrategy,
                  "original, sweep, rect, partial-diamond, diamond, mwd, "
                  "nonconvex, fft or chebyshev");
  return {.Log = readSwitch("STENCILC_LOG"),
          .Strategy = Strategy.value_or(STENCILC_ORIGINAL),
          .AsWritten = Strategy == STENCILC_ORIGINAL,
          .Tile = readSetting("STENCILC_TILE", parseTileSizes,
                              "up to four sizes, such as 16,32")
                      .value_or(TileSizes{}),
          .Group =
              readSetting("STENCILC_GROUP", parseCount, "a number of threads")
                  .value_or(0),
          .Verify = readSwitch("STENCILC_VERIFY"),
          .Progress = readSwitch("STENCILC_PROGRESS"),
          .Tune = readSwitch("STENCILC_TUNE"),
          .ModelFile = readPath("STENCILC_MODEL"),
          .TuningFile = readPath("STENCILC_TUNING")};
}

const Settings &settings() {
  static const Settings Read = readSettings();
  return Read;
}

} // namespace stencilc::runtime
