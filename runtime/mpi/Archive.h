// Serialisation of values, between ranks that run the same program. A class
// takes part through a member `serialize(Archive &)` that passes its fields to
// the archive.
#ifndef STENCILC_RUNTIME_MPI_ARCHIVE_H
#define STENCILC_RUNTIME_MPI_ARCHIVE_H

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace stencilc::runtime::mpi {

class Archive {
public:
  template <typename T> static std::string save(T &Value) {
    Archive Out;
    Out(Value);
    return std::move(Out.Bytes);
  }

  template <typename T> static T load(std::string Bytes) {
    Archive In;
    In.Bytes = std::move(Bytes);
    In.Loading = true;
    T Value;
    In(Value);
    return Value;
  }

  template <typename... Types> void operator()(Types &...Values) {
    (pass(Values), ...);
  }

private:
  template <typename T> void pass(T &Value) {
    if constexpr (!std::is_trivially_copyable_v<T>) {
      Value.serialize(*this);
    } else if (Loading) {
      std::memcpy(&Value, &Bytes[Next], sizeof Value);
      Next += sizeof Value;
    } else {
      Bytes.append(reinterpret_cast<const char *>(&Value), sizeof Value);
    }
  }

  template <typename T> void pass(std::vector<T> &Values) {
    size_t Count = Values.size();
    pass(Count);
    Values.resize(Count);
    for (T &Value : Values)
      pass(Value);
  }

  std::string Bytes;
  size_t Next = 0;
  bool Loading = false;
};

} // namespace stencilc::runtime::mpi

#endif
