#include "codegen/verilog/Mapping.h"

#include "ir/Affine.h"
#include "ir/Obstacles.h"
#include "ir/Text.h"

#include <bit>
#include <cmath>
#include <set>

namespace stencilc::verilog {

using namespace ir;

std::vector<int> Mapping::pars() const {
  std::set<int> All;
  for (const fpga::Node &N : design().Nodes)
    All.insert(N.par);
  return {All.begin(), All.end()};
}

std::string Mapping::moduleFor(int Par) const { return cat(Name, "_par", Par); }

namespace {

constexpr int MostPar = 1024;

/// The extent of the stages' points and their neighbours, if it is constant.
std::optional<int64_t> constantExtent(const Region &R, const fpga::Design &D,
                                      int Axis) {
  int64_t Lo = INT64_MAX, Hi = INT64_MIN;
  for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage) {
    const Range &Along = R.Stages[Stage].Domain[Axis];
    Expr Origin = R.Stages[0].Domain[Axis].Lo.Start;
    const auto From = constantDifference(Along.Lo.Start, Origin),
               To = constantDifference(Along.Hi.Start, Origin);
    if (!From || !To)
      return std::nullopt;
    Lo = std::min<int64_t>(Lo, *From + D.Passes[Stage].Shift[Axis]);
    Hi = std::max<int64_t>(Hi, *To + D.Passes[Stage].Shift[Axis]);
  }
  return Hi - Lo + D.Before[Axis] + D.After[Axis];
}

fpga::Point gridOf(const Region &R, const fpga::Design &D,
                   const std::vector<int64_t> &Requested) {
  constexpr std::array<int64_t, MaxAxes> Usual = {1 << 20, 4096, 256};
  fpga::Point Grid = {1, 1, 1};
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    const int64_t Extent =
        Requested.empty()
            ? constantExtent(R, D, Axis).value_or(Usual[R.Axes - 1])
            : Requested[std::min<size_t>(Axis, Requested.size() - 1)];
    // The extent is capped so that products in the performance model cannot
    // overflow.
    Grid[Axis] = std::max<int64_t>(
        std::min<int64_t>(Extent, R.Axes == 3 ? 1 << 18 : 1 << 26 << 4 * !Axis),
        D.Before[Axis] + D.After[Axis] + 1);
  }
  return Grid;
}

/// The narrowest word that keeps the fastest link busy.
int linkWordOf(const Cluster &C) {
  double Fastest = 0;
  for (size_t Id = 0; Id + 1 < C.Devices.size(); ++Id)
    Fastest = std::max(Fastest, C.Devices[Id].Ports.link_bandwidth);
  return Fastest ? std::bit_ceil<unsigned>(
                       std::ceil(std::clamp(Fastest, 8.0, 256.0)))
                 : 0;
}

const Resource *shortage(const Resources &Used, const Resources &Capacity) {
  for (const Resource &Each : AllResources)
    if (Used.*Each.Amount > Capacity.*Each.Amount * (1 + 1e-9))
      return &Each;
  return nullptr;
}

Obstacle obstacleOf(const Resource &Scarce, int Par) {
  if (Scarce.Amount == &Resources::Channels)
    return Obstacle::FpgaChannels;
  if (Scarce.Amount == &Resources::BlockRams)
    return Obstacle::FpgaWindows;
  return Par > 1 ? Obstacle::FpgaDataPaths : Obstacle::FpgaDevice;
}

} // namespace

std::variant<Mapping, RejectReason> mapRegion(const Region &R,
                                              const Request &Requested) {
  std::variant<Dataflow, RejectReason> Flow = findDataflow(R);
  if (const auto *Rejection = std::get_if<RejectReason>(&Flow))
    return *Rejection;
  Mapping M{R, "", Requested.Target, std::get<Dataflow>(std::move(Flow))};
  fpga::Design &D = M.Flow.Design;
  D.Grid = gridOf(R, D, Requested.Grid);
  D.LinkWord = linkWordOf(Requested.Target);

  for (const Device &Each : Requested.Target.Devices) {
    const auto Lacks = [&](int Par) {
      return shortage(resourcesOf(M.Flow, Par), Each.Capacity);
    };
    // Block RAM is allocated in whole blocks, so a Par may fit where a smaller
    // one does not. The search is therefore linear.
    int Par = Requested.Par ? Requested.Par
                            : std::min<fpga::Int>(MostPar, D.Grid[D.inner()]);
    const Resource *Scarce = nullptr;
    for (; !Requested.Par && Par > 1 && Lacks(Par); --Par)
      Scarce = Lacks(Par);
    const Resources Used = resourcesOf(M.Flow, Par);
    if (const Resource *Missing = Lacks(Par))
      return refusal(
          obstacleOf(*Missing, Par), R.Where,
          cat("with ", Par, Par > 1 ? " data paths" : " data path",
              " the design needs ", std::llround(Used.*Missing->Amount), " ",
              Missing->Name, ", and device '", Each.Name, "' has ",
              static_cast<long long>(Each.Capacity.*Missing->Amount)));
    M.Fits.push_back({Used, Scarce           ? Scarce->Key
                            : Requested.Par  ? ""
                            : Par == MostPar ? "most"
                                             : "row"});
    D.Nodes.push_back(Each.Ports);
    D.Nodes.back().par = Par;
  }
  return M;
}

} // namespace stencilc::verilog
