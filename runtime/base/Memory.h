// How much more memory the process may use.
#ifndef STENCILC_RUNTIME_BASE_MEMORY_H
#define STENCILC_RUNTIME_BASE_MEMORY_H

namespace stencilc::runtime {

/// The bytes that the machine and the process's control groups have to spare,
/// or infinity if that is unknown. Linux grants larger requests too, but may
/// end the process once it uses them.
double spareMemory();

} // namespace stencilc::runtime

#endif
