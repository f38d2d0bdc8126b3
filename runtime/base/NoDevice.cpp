// The static library of hwloc may call libudev to describe disks, and not every
// system has a static libudev. stencil-cc then has the linker put this function
// in place of those. hwloc takes its result to mean that udev is not running.

extern "C" void *stencilc_no_device() { return nullptr; }
