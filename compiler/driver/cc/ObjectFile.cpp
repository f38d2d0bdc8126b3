#include "driver/cc/ObjectFile.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>

namespace stencilc::driver::cc {
namespace {

namespace elf = llvm::ELF;
using llvm::StringRef;
using Section = elf::Elf64_Shdr;

constexpr StringRef PayloadSection = ".stencilc";
constexpr StringRef BitcodeMagic = "BC\xC0\xDE";
/// The first word of a block of bitcode: ENTER_SUBBLOCK, a block id that LLVM
/// does not know and so skips, and a width for abbreviations.
constexpr uint32_t PayloadBlock = 1 | 115 << 2 | 2 << 10;

/// Bytes beyond the end read as zeros.
template <typename Plain> Plain readAt(StringRef Bytes, uint64_t Offset) {
  Plain Value{};
  const StringRef Part = Bytes.substr(Offset, sizeof Value);
  if (!Part.empty())
    std::memcpy(&Value, Part.data(), Part.size());
  return Value;
}

template <typename Plain> std::string bytesOf(const Plain &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof Value};
}

void padTo(size_t Alignment, std::string &Bytes) {
  Bytes.resize((Bytes.size() + Alignment - 1) / Alignment * Alignment);
}

/// A relocatable ELF file. Any other file has no sections.
struct ElfObject {
  StringRef Bytes;
  elf::Elf64_Ehdr Header;
  std::vector<Section> Sections;
  size_t Names = 0; ///< The section that holds the names of all.

  explicit ElfObject(StringRef Bytes)
      : Bytes(Bytes), Header(readAt<elf::Elf64_Ehdr>(Bytes, 0)) {
    constexpr bool IsLittle = std::endian::native == std::endian::little;
    if (!Header.checkMagic() || Header.getFileClass() != elf::ELFCLASS64 ||
        (Header.getDataEncoding() == elf::ELFDATA2LSB) != IsLittle ||
        Header.e_type != elf::ET_REL)
      return;
    // Numbers too large for the header are in the first section's.
    const auto First = readAt<Section>(Bytes, Header.e_shoff);
    const uint64_t Count = Header.e_shnum ? Header.e_shnum : First.sh_size;
    Names = Header.e_shstrndx == elf::SHN_XINDEX ? First.sh_link
                                                 : Header.e_shstrndx;
    if (Count > Bytes.size() / sizeof(Section) || Names >= Count)
      return;
    for (uint64_t Number = 0; Number < Count; ++Number)
      Sections.push_back(
          readAt<Section>(Bytes, Header.e_shoff + Number * sizeof(Section)));
  }

  StringRef contents(const Section &S) const {
    return Bytes.substr(S.sh_offset, S.sh_size);
  }

  StringRef stringAt(size_t Table, size_t Offset) const {
    return Table < Sections.size()
               ? contents(Sections[Table]).substr(Offset).split('\0').first
               : "";
  }

  StringRef nameOf(const Section &S) const {
    return stringAt(Names, S.sh_name);
  }
};

void addSymbols(const ElfObject &File, const Section &Table,
                ObjectSymbols &Into) {
  const StringRef Entries = File.contents(Table);
  for (size_t At = 0; At < Entries.size(); At += sizeof(elf::Elf64_Sym)) {
    const auto Symbol = readAt<elf::Elf64_Sym>(Entries, At);
    if (Symbol.getBinding() == elf::STB_LOCAL)
      continue;
    const bool IsStrong = Symbol.getBinding() == elf::STB_GLOBAL &&
                          Symbol.st_shndx != elf::SHN_COMMON;
    Words &List = Symbol.st_shndx == elf::SHN_UNDEF ? Into.Undefined
                  : IsStrong                        ? Into.Strong
                                                    : Into.Weak;
    List.push_back(File.stringAt(Table.sh_link, Symbol.st_name).str());
  }
}

} // namespace

ObjectSymbols symbolsOf(std::string_view Object) {
  const ElfObject File(Object);
  ObjectSymbols Symbols;
  for (const Section &S : File.Sections)
    if (S.sh_type == elf::SHT_SYMTAB)
      addSymbols(File, S, Symbols);
    else if ((S.sh_flags & elf::SHF_ALLOC) && !(S.sh_flags & elf::SHF_GROUP) &&
             !matches(File.nameOf(S),
                      ".text* .data* .bss* .rodata* .tdata* .tbss* .ldata* "
                      ".lbss* .lrodata* .eh_frame .sframe .note* "
                      ".gcc_except_table*"))
      Symbols.ListBytes += S.sh_size;
  for (Words *List : {&Symbols.Strong, &Symbols.Weak, &Symbols.Undefined})
    std::ranges::sort(*List);
  Symbols.AreKnown =
      !File.Sections.empty() &&
      !std::ranges::binary_search(Symbols.Weak, "__gnu_lto_slim");
  return Symbols;
}

bool refersTo(std::string_view Object, std::string_view Prefix) {
  if (Object.starts_with(BitcodeMagic)) {
    const std::string_view Payload = payloadOf(Object);
    return StringRef(Object).drop_back(Payload.size()).contains(Prefix);
  }
  const ElfObject File(Object);
  for (const Section &S : File.Sections) {
    const StringRef Entries = File.contents(S);
    if (File.nameOf(S).starts_with(".gnu.lto_.symtab") &&
        Entries.contains(Prefix))
      return true;
    if (S.sh_type != elf::SHT_SYMTAB)
      continue;
    for (size_t At = 0; At < Entries.size(); At += sizeof(elf::Elf64_Sym))
      if (const auto Symbol = readAt<elf::Elf64_Sym>(Entries, At);
          Symbol.st_shndx == elf::SHN_UNDEF &&
          File.stringAt(S.sh_link, Symbol.st_name).starts_with(Prefix))
        return true;
  }
  return false;
}

bool isForThisMachine(const std::string &Path) {
  const auto MachineOf = [](const std::string &File) {
    std::string Start(sizeof(elf::Elf64_Ehdr), '\0');
    std::ifstream(File).read(Start.data(), std::ssize(Start));
    const auto Header = readAt<elf::Elf64_Ehdr>(Start, 0);
    return Header.checkMagic() ? Header.e_machine : 0;
  };
  return MachineOf(Path) == MachineOf("/proc/self/exe");
}

std::optional<std::string> withPayload(std::string Object,
                                       const std::string &Payload) {
  if (Object.starts_with(BitcodeMagic) && Object.size() % 4 == 0) {
    std::string Block(8, '\0');
    Block += Payload;
    padTo(4, Block);
    llvm::support::endian::write32le(Block.data(), PayloadBlock);
    llvm::support::endian::write32le(&Block[4], Block.size() / 4 - 2);
    return Object + Block;
  }
  ElfObject File(Object);
  if (File.Sections.empty())
    return std::nullopt;
  // The payload, a longer table of names and new section headers follow the
  // old contents, which stay where they are.
  const std::string Names = File.contents(File.Sections[File.Names]).str();
  Section &Added = File.Sections.emplace_back();
  Added.sh_name = Names.size();
  Added.sh_type = elf::SHT_PROGBITS;
  Added.sh_flags = elf::SHF_EXCLUDE;
  Added.sh_offset = Object.size();
  Added.sh_size = Payload.size();
  Added.sh_addralign = 1;
  Object += Payload;
  Section &Table = File.Sections[File.Names];
  Table.sh_offset = Object.size();
  Object += Names + PayloadSection.str() + '\0';
  Table.sh_size = Object.size() - Table.sh_offset;
  padTo(alignof(Section), Object);
  const bool Overflows = File.Sections.size() >= elf::SHN_LORESERVE;
  File.Header.e_shoff = Object.size();
  File.Header.e_shnum = Overflows ? 0 : File.Sections.size();
  File.Sections[0].sh_size = Overflows ? File.Sections.size() : 0;
  for (const Section &S : File.Sections)
    Object += bytesOf(S);
  return Object.replace(0, sizeof File.Header, bytesOf(File.Header));
}

std::string_view payloadOf(std::string_view Object) {
  if (StringRef Rest = Object; Rest.consume_front(BitcodeMagic))
    while (Rest.size() >= 8) {
      const size_t Size =
          size_t{4} * llvm::support::endian::read32le(Rest.data() + 4);
      if (llvm::support::endian::read32le(Rest.data()) == PayloadBlock)
        return Rest.substr(8, Size);
      Rest = Rest.substr(8 + Size);
    }
  const ElfObject File(Object);
  for (const Section &S : File.Sections)
    if (!(S.sh_flags & elf::SHF_ALLOC) && File.nameOf(S) == PayloadSection)
      return File.contents(S);
  return {};
}

std::optional<std::vector<ArchiveMember>> membersOf(std::string_view Archive) {
  constexpr size_t HeaderSize = 60, NameSize = 16, SizeAt = 48, SizeSize = 10;
  StringRef Rest = Archive, LongNames;
  const bool IsThin = Rest.consume_front("!<thin>\n");
  if (!IsThin && !Rest.consume_front("!<arch>\n"))
    return std::nullopt;
  std::vector<ArchiveMember> Members;
  while (!Rest.empty()) {
    StringRef Name = Rest.take_front(NameSize).rtrim();
    size_t Size = 0, NameAt = 0;
    if (Rest.substr(SizeAt, SizeSize).rtrim().getAsInteger(10, Size) ||
        Name.starts_with("#1/"))
      return std::nullopt;
    const bool IsTable = Name == "/" || Name == "//" || Name == "/SYM64/";
    const bool HasBytes = IsTable || !IsThin;
    const StringRef Bytes = Rest.substr(HeaderSize, HasBytes ? Size : 0);
    Rest = Rest.substr(HeaderSize + Bytes.size() + Bytes.size() % 2);
    if (Name == "//")
      LongNames = Bytes;
    if (IsTable)
      continue;
    if (Name.consume_front("/")) {
      // In a thin archive, `/12:34` is a member of a nested archive.
      if (Name.split(' ').first.getAsInteger(10, NameAt))
        return std::nullopt;
      Name = LongNames.substr(NameAt).split('\n').first;
    }
    Members.push_back({Name.rtrim('/').str(), std::nullopt});
    if (HasBytes)
      Members.back().Bytes = Bytes;
  }
  return Members;
}

} // namespace stencilc::driver::cc
