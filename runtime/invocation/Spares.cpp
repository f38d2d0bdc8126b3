// The blocks that a call site keeps in place of those that each step allocates.
#include "core/Settings.h"
#include "stencilc/call_site.h"

#include <cerrno>
#include <cstdlib>
#include <malloc.h>
#include <new>

void stencilc_release(void *Kept) {
  auto *Spare = static_cast<stencilc_spare *>(Kept);
  if (Spare->is_vector)
    ::operator delete(Spare->first);
  else
    std::free(Spare->first);
  *Spare = {};
}

int stencilc_block_holds(void *Block, unsigned long long Bytes) {
  return Block && malloc_usable_size(Block) >= Bytes;
}

int stencilc_reserve(void *Kept, unsigned long long Bytes, int IsVector) {
  // The steps as written use other blocks, so there is nothing to compare.
  if (stencilc::runtime::settings().Verify)
    return 0;
  auto *Spare = static_cast<stencilc_spare *>(Kept);
  if (Spare->first && Spare->is_vector == IsVector &&
      (IsVector
           ? Spare->first + Bytes == Spare->last && Spare->last == Spare->limit
           : stencilc_block_holds(Spare->first, Bytes)))
    return 1;
  const int Error = errno;
  stencilc_release(Spare);
  auto *Block = static_cast<char *>(
      IsVector ? ::operator new(Bytes, std::nothrow) : std::calloc(Bytes, 1));
  errno = Error;
  if (Block)
    *Spare = {Block, Block + Bytes, Block + Bytes, IsVector};
  return Block != nullptr;
}
