#include "driver/tool/ClusterFile.h"

#include "driver/Files.h"
#include "ir/Text.h"

#include <llvm/Support/JSON.h>

#include <cmath>
#include <set>

namespace stencilc::driver {
namespace {

namespace json = llvm::json;
using ir::cat;

/// An object with known keys.
class Record {
public:
  Record(const json::Value &Value, std::string Place,
         const std::vector<std::string> &Known)
      : Members(Value.getAsObject()), Place(std::move(Place)) {
    if (!Members)
      fail("expected an object");
    for (const auto &Member : *Members)
      if (Member.first != "description" &&
          !llvm::is_contained(Known, Member.first.str()))
        fail(cat("unknown key '", Member.first.str(), "'; the keys are ",
                 ir::join(Known), " and description"));
  }

  [[noreturn]] void fail(const std::string &Why) const {
    throw FatalError(Place + ": " + Why);
  }

  /// A `Default` below 0 means that there is none.
  double number(const char *Key, double Least, double Most, bool Whole,
                double Default = -1) const {
    if (!Members->get(Key) && Default >= 0)
      return Default;
    const std::optional<double> Value = member(Key).getAsNumber();
    if (!Value || *Value < Least || *Value > Most ||
        (Whole && *Value != std::floor(*Value)))
      fail(cat("'", Key, "' must be a ", Whole ? "whole " : "", "number from ",
               Least, " to ", std::llround(Most)));
    return *Value;
  }

  std::string text(const char *Key) const {
    const auto Value = member(Key).getAsString();
    if (!Value || Value->empty())
      fail(cat("'", Key, "' must be a name in quotes"));
    return Value->str();
  }

  json::Array list(const char *Key) const {
    const json::Value *Value = Members->get(Key);
    if (Value && !Value->getAsArray())
      fail(cat("'", Key, "' must be a list"));
    return Value ? *Value->getAsArray() : json::Array();
  }

  /// In bytes a cycle.
  double bandwidth(const char *Key, double Megahertz) const {
    return number(Key, 0.001, 1e6, false) * 1000 / Megahertz;
  }

private:
  const json::Value &member(const char *Key) const {
    if (!Members->get(Key))
      fail(cat("'", Key, "' is missing"));
    return *Members->get(Key);
  }

  const json::Object *Members;
  std::string Place;
};

void addDevice(const json::Value &Value, const std::string &Path,
               verilog::Cluster &To) {
  const Record Read(Value, cat(Path, ": device ", To.Devices.size() + 1),
                    {"name", "luts", "flip_flops", "dsps", "block_rams",
                     "memory_gb_per_s", "memory_latency_cycles", "channels"});
  const auto Count = [&](const char *Key) {
    return Read.number(Key, 0, 1e9, true);
  };
  verilog::Device D{
      Read.text("name"),
      {Count("luts"), Count("flip_flops"), Count("dsps"), Count("block_rams"),
       Read.bandwidth("memory_gb_per_s", To.Megahertz), Count("channels")}};
  D.Ports.memory_bandwidth = D.Capacity.Bandwidth;
  D.Ports.memory_latency =
      Read.number("memory_latency_cycles", 1, 1e6, true, 20);
  for (const verilog::Device &Other : To.Devices)
    if (Other.Name == D.Name)
      Read.fail("another device is named '" + D.Name + "' too");
  To.Devices.push_back(D);
}

void addLinks(const json::Array &Links, const std::string &Path,
              verilog::Cluster &To) {
  std::set<std::pair<size_t, size_t>> Seen;
  for (const json::Value &Value : Links) {
    const Record Read(Value, cat(Path, ": link ", Seen.size() + 1),
                      {"from", "to", "gb_per_s", "latency_cycles"});
    const auto End = [&](const char *Key) -> size_t {
      const auto Match =
          std::ranges::find(To.Devices, Read.text(Key), &verilog::Device::Name);
      if (Match == To.Devices.end())
        Read.fail("no device is named '" + Read.text(Key) + "'");
      return Match - To.Devices.begin();
    };
    const std::pair<size_t, size_t> Ends =
        std::minmax({End("from"), End("to")});
    if (Ends.first == Ends.second)
      Read.fail("it joins a device to itself");
    if (!Seen.insert(Ends).second)
      Read.fail("an earlier link joins the same devices, both ways");
    const double Bandwidth = Read.bandwidth("gb_per_s", To.Megahertz);
    const int Latency = Read.number("latency_cycles", 1, 1e6, true);
    if (Ends.first + 1 == Ends.second) {
      To.Devices[Ends.first].Ports.link_bandwidth = Bandwidth;
      To.Devices[Ends.first].Ports.link_latency = Latency;
    }
  }
}

} // namespace

verilog::Cluster readCluster(const std::string &Path, size_t Count) {
  const std::optional<std::string> Text = readFile(Path);
  if (!Text)
    throw FatalError("cannot read the cluster file '" + Path + "'");
  llvm::StringRef Content = *Text;
  Content.consume_front("\xEF\xBB\xBF");
  llvm::Expected<json::Value> Parsed = json::parse(Content);
  if (!Parsed)
    throw FatalError(Path + ": not JSON: " + toString(Parsed.takeError()));

  const Record Read(*Parsed, Path, {"clock_mhz", "devices", "links"});
  verilog::Cluster C{Read.number("clock_mhz", 1, 1e4, false, 100), {}};
  for (const json::Value &Value : Read.list("devices"))
    addDevice(Value, Path, C);
  if (C.Devices.empty())
    Read.fail("'devices' must list at least one");
  addLinks(Read.list("links"), Path, C);
  if (Count > C.Devices.size())
    Read.fail(cat("--fpga-nodes asks for ", Count, " devices, and it has ",
                  C.Devices.size()));
  if (Count)
    C.Devices.resize(Count);
  for (size_t Place = 0; Place + 1 < C.Devices.size(); ++Place)
    if (!C.Devices[Place].Ports.link_latency)
      Read.fail(cat("no link joins '", C.Devices[Place].Name, "' and '",
                    C.Devices[Place + 1].Name,
                    "'; each device needs one to the next in the list"));
  return C;
}

} // namespace stencilc::driver
