#include "base/Machine.h"

#include "base/Once.h"

#include <algorithm>
#include <array>
#include <atomic>

#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <hwloc.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

namespace stencilc::runtime {

static void readCaches(hwloc_topology_t Topology, Machine &M) {
  M.Cores = std::max(1, hwloc_get_nbobjs_by_type(Topology, HWLOC_OBJ_CORE));
  M.CoresPerLastCache = M.Cores;
  if (hwloc_obj_t Package =
          hwloc_get_obj_by_type(Topology, HWLOC_OBJ_PACKAGE, 0))
    for (const char *Name : {"CPUModel", "CPUFamilyNumber", "CPUModelNumber"})
      if (const char *Part = hwloc_obj_get_info_by_name(Package, Name))
        M.Processor += (M.Processor.empty() ? "" : " / ") + std::string(Part);
  std::vector<hwloc_obj_t> Caches;
  for (hwloc_obj_t Up = hwloc_get_obj_by_type(Topology, HWLOC_OBJ_PU, 0); Up;
       Up = Up->parent)
    if (hwloc_obj_type_is_dcache(Up->type) && Up->attr->cache.size > 0)
      Caches.push_back(Up);
  if (Caches.empty())
    return;
  auto CoresUnder = [&](hwloc_obj_t Cache) {
    return std::max(1, hwloc_get_nbobjs_inside_cpuset_by_type(
                           Topology, Cache->cpuset, HWLOC_OBJ_CORE));
  };
  hwloc_obj_t Second = Caches[Caches.size() > 1], Last = Caches.back();
  M.CacheLevels = Caches.size();
  M.FirstCache = Caches[0]->attr->cache.size;
  M.SecondCache =
      static_cast<double>(Second->attr->cache.size) / CoresUnder(Second);
  M.LastCache = Last->attr->cache.size;
  M.CoresPerLastCache = CoresUnder(Last);
  for (hwloc_obj_t Unit = nullptr;
       (Unit = hwloc_get_next_obj_by_type(Topology, HWLOC_OBJ_PU, Unit));) {
    hwloc_obj_t Cache =
        hwloc_get_ancestor_obj_by_type(Topology, Last->type, Unit);
    if (M.LastCacheOf.size() <= Unit->os_index)
      M.LastCacheOf.resize(Unit->os_index + 1);
    M.LastCacheOf[Unit->os_index] = Cache ? Cache->logical_index : 0;
  }
}

static Machine describeMachine() {
  Machine M;
#ifdef __x86_64__
  M.VectorBytes = __builtin_cpu_supports("avx512f") ? 64
                  : __builtin_cpu_supports("avx")   ? 32
                                                    : 16;
#endif
  hwloc_topology_t Topology = nullptr;
  if (hwloc_topology_init(&Topology) != 0)
    return M;
  // Discovery would otherwise move the user's thread from core to core.
  hwloc_topology_set_flags(Topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(Topology) == 0)
    readCaches(Topology, M);
  hwloc_topology_destroy(Topology);
  return M;
}

static std::atomic<bool> IsDescribed = false;

const Machine &thisMachine() {
  const Machine &M = madeOnce<describeMachine>();
  IsDescribed = true;
  return M;
}

int currentLastCache() {
  if (!IsDescribed)
    return 0;
  const std::vector<int> &Caches = thisMachine().LastCacheOf;
  const int Processor = sched_getcpu();
  return Processor >= 0 && Processor < std::ssize(Caches) ? Caches[Processor]
                                                          : 0;
}

static bool Forked = false;

[[gnu::constructor]] static void watchForks() {
  pthread_atfork(nullptr, nullptr, [] { Forked = true; });
}

/// For a library that is loaded after the fork. Linux marks such a process
/// until it calls exec.
static bool startedByFork() {
  constexpr unsigned ForkedWithoutExec = 0x40;
  std::array<char, 512> Text{};
  const int File = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return false;
  const bool WasRead = read(File, Text.data(), Text.size() - 1) > 0;
  close(File);
  const char *AfterName = WasRead ? std::strrchr(Text.data(), ')') : nullptr;
  unsigned Flags = 0;
  return AfterName &&
         std::sscanf(AfterName, ") %*c %*d %*d %*d %*d %*d %u", &Flags) == 1 &&
         (Flags & ForkedWithoutExec);
}

bool isForkedChild() {
  static std::atomic<int> Started = -1;
  if (Started < 0)
    Started = startedByFork();
  return Forked || Started;
}

} // namespace stencilc::runtime
