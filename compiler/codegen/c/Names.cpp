#include "codegen/c/Names.h"

#include "ir/Text.h"

#include <algorithm>

namespace stencilc::codegen {

/// Kernels are compiled as C or as C++, whichever the user wrote, and after the
/// system's headers. These are the keywords of either language, the macros of
/// those headers that could name a variable, and the names in vector.h.
static bool isReserved(const std::string &Word) {
  static constexpr std::string_view Words =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch"
      " char char8_t char16_t char32_t class co_await co_return co_yield compl"
      " concept const const_cast consteval constexpr constinit continue"
      " decltype default delete do double dynamic_cast else enum explicit"
      " export extern false float for friend goto if inline int long mutable"
      " namespace new noexcept not not_eq nullptr operator or or_eq private"
      " protected public register reinterpret_cast requires restrict return"
      " short signed sizeof static static_assert static_cast struct switch"
      " template this thread_local throw true try typedef typeid typename"
      " typeof typeof_unqual union unsigned using virtual void volatile wchar_t"
      " while xor xor_eq"
      " I complex errno i386 imaginary linux noreturn stderr stdin stdout unix"
      " lanes vf32 vf64 vi8 vi16 vi32 vi64 vu8 vu16 vu32 vu64 ";
  const bool LooksLikeMacro =
      Word.size() > 1 && std::ranges::none_of(Word, [](char Letter) {
        return Letter >= 'a' && Letter <= 'z';
      });
  return LooksLikeMacro || Words.find(' ' + Word + ' ') != Words.npos;
}

/// A name that is not the user's own identifier could be a macro, as `st_mtime`
/// is. So `st.mtime` becomes `st_mtime_`, and a keyword gets that ending too. A
/// long name keeps its end, which tells most.
static std::string identifierFrom(const std::string &Name) {
  constexpr size_t Longest = 32;
  std::string Word;
  for (const unsigned char Letter :
       Name.substr(Name.size() - std::min(Name.size(), Longest)))
    if (Letter < 128 && std::isalnum(Letter))
      Word += static_cast<char>(Letter);
    else if (!Word.empty() && Word.back() != '_')
      Word += '_';
  if (Word.ends_with('_'))
    Word.pop_back();
  if (Word.empty() || std::isdigit(Word[0]) || Word.starts_with("stencilc"))
    return "value" + (Word.empty() ? "" : "_" + Word);
  return isReserved(Word) || Word != Name ? Word + '_' : Word;
}

const std::string &Names::declare(kernel::Expr Variable) {
  const bool IsTemporary = Variable->Name.empty();
  const std::string Stem = IsTemporary ? "t" : identifierFrom(Variable->Name);
  std::string Name = IsTemporary ? ir::cat(Stem, Temporaries++) : Stem;
  while (!Taken.insert(Name).second)
    Name = IsTemporary ? ir::cat(Stem, Temporaries++)
                       : ir::cat(Stem, Stem.ends_with('_') ? "" : "_",
                                 1 + ++LastSuffix[Stem]);
  Declared.push_back(Name);
  return ByVariable[Variable] = Name;
}

const std::string &Names::of(kernel::Expr Variable) const {
  const auto Known = ByVariable.find(Variable);
  return Known == ByVariable.end() ? Variable->Name : Known->second;
}

void Names::leave(size_t Entered) {
  for (; Declared.size() > Entered; Declared.pop_back())
    Taken.erase(Declared.back());
  LastSuffix.clear();
}

} // namespace stencilc::codegen
