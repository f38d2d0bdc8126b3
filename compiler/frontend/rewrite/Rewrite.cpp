#include "frontend/rewrite/Rewrite.h"

#include "frontend/rewrite/Instantiations.h"
#include "frontend/rewrite/Lines.h"
#include "frontend/rewrite/Splice.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {

using ir::cat;

/// As adjacent string literals, between which a long line can be broken.
static std::string quotedInParts(const std::string &Text) {
  constexpr size_t LongestPart = 72;
  Lines Parts = {stringLiteral(Text.substr(0, LongestPart))};
  for (size_t At = LongestPart; At < Text.size(); At += LongestPart)
    Parts.push_back(stringLiteral(Text.substr(At, LongestPart)));
  return ir::join(Parts, " ");
}

std::string macroChecks(const std::vector<MacroInput> &Inputs, bool IsCxx) {
  std::string Text;
  for (const MacroInput &Each : Inputs) {
    const std::string Message = "stencilc saw " + Each.Name +
                                (Each.Value         ? " as " + *Each.Value
                                 : Each.IsCondition ? " hold"
                                 : Each.Defined     ? " defined"
                                                    : " undefined") +
                                "; generate this file again";
    if (Each.IsCondition)
      Text += cat("#if !(", Each.Name, ")\n#error ", stringLiteral(Message),
                  "\n#endif\n");
    else if (!Each.IsInText)
      Text += cat(Each.Defined ? "#ifndef " : "#ifdef ",
                  Each.Name.substr(0, Each.Name.find('(')), "\n#error ",
                  stringLiteral(Message), "\n#endif\n");
    if (Each.Value)
      Text += cat(IsCxx ? "static_assert" : "__extension__ _Static_assert",
                  "(__builtin_strcmp(STENCILC_VALUE(", Each.Name, "), ",
                  quotedInParts(*Each.Value), ") == 0, ",
                  quotedInParts(Message), ");\n");
  }
  if (std::ranges::any_of(Inputs, [](const MacroInput &Each) {
        return Each.Value.has_value();
      }))
    Text = cat("#define STENCILC_TEXT(...) #__VA_ARGS__\n"
               "#define STENCILC_VALUE(...) STENCILC_TEXT(__VA_ARGS__)\n",
               "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "
               "\"-Wpedantic\"\n",
               Text,
               "#pragma GCC diagnostic pop\n#undef STENCILC_TEXT\n#undef "
               "STENCILC_VALUE\n");
  return breakLongLines(Text);
}

/// What precedes the user's text. It includes no header, since the user's
/// feature macros must come before the first.
static std::string prologue(const ParsedFile &File,
                            const std::set<std::string> &Declarations) {
  return cat(
      "/* The loops were analysed for this target and these macros. */\n",
      File.MacroChecks,
      "\n/* What the call sites use. See <stencilc/kernel.h>. */\n"
      "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
      "union stencilc_passed { long long stencilc_i; double stencilc_f; "
      "void *stencilc_p; };\n"
      "void stencilc_hold(void *), stencilc_resume(void *), "
      "stencilc_swept(void *), stencilc_leave(void *);\n",
      breakLongLines(ir::join(Declarations, "")),
      "#ifdef __cplusplus\n}\n#endif\n\n");
}

/// Puts back the main file's `#include` directives, up to the first whose text
/// is changed. A later header could include that one again, so it stays too.
static void restoreIncludes(const ParsedFile &File, std::vector<Edit> &Edits,
                            const std::vector<Wrapper> &Wrappers) {
  std::set<size_t> Changed;
  for (const Edit &Each : Edits)
    Changed.insert(Each.Offset);
  for (const Wrapper &Each : Wrappers)
    Changed.insert({Each.Begin, Each.End});
  for (const Edit &Include : File.Includes) {
    const auto Next = Changed.upper_bound(Include.Offset);
    if (Next != Changed.end() && *Next < Include.Offset + Include.Length)
      return;
    Edits.push_back(Include);
  }
}

std::string rewrite(const ParsedFile &File, const std::vector<bool> &Accepted) {
  std::vector<Edit> Edits = File.Edits;
  std::vector<Wrapper> Wrappers;
  std::set<std::string> Declarations, Definitions;
  std::vector<const MarkedLoop *> InSharedText;
  for (size_t Number = 0; Number < File.Loops.size(); ++Number) {
    const MarkedLoop &Loop = File.Loops[Number];
    if (!Accepted[Number])
      continue;
    std::vector<Edit> Own = Loop.Edits;
    if (const std::optional<Instantiation> &Instance = Loop.Instance) {
      Declarations.insert(Instance->Declarations.begin(),
                          Instance->Declarations.end());
      Definitions.insert(Instance->Definitions.begin(),
                         Instance->Definitions.end());
      // This fails to compile if the compiler makes another instantiation.
      if (!Instance->IsShared)
        Own.push_back(
            {Instance->End - 1, 0,
             cat("(void)sizeof(char[", Instance->Test, " ? 1 : -1]); ")});
    }
    // Several loops may make the same replacement, as in a lambda's captures.
    for (const Edit &Each : Own)
      if (std::ranges::count(Edits, Each) == 0)
        Edits.push_back(Each);
    if (Loop.Instance && Loop.Instance->IsShared)
      InSharedText.push_back(&Loop);
    else
      Wrappers.insert(Wrappers.end(), Loop.Wrappers.begin(),
                      Loop.Wrappers.end());
    Declarations.insert(Loop.Declarations.begin(), Loop.Declarations.end());
    Definitions.insert(Loop.Definitions.begin(), Loop.Definitions.end());
  }
  std::erase_if(Edits, [&](const Edit &Each) {
    if (Each.Offset > File.Text.size())
      Definitions.insert(Each.Text);
    return Each.Offset > File.Text.size();
  });
  copyTemplateBodies(File.Text, InSharedText, Edits, Wrappers);
  restoreIncludes(File, Edits, Wrappers);
  const size_t ByteOrderMark = File.Text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  std::string Text = File.Text.substr(0, ByteOrderMark);
  if (!Declarations.empty())
    Text += prologue(File, Declarations);
  Text += cat("#line 1 ", stringLiteral(File.Path), "\n",
              splice(File.Text, ByteOrderMark, Edits, Wrappers));
  if (!Text.ends_with('\n'))
    Text += '\n';
  // The user's last line may end in a backslash.
  if (!Definitions.empty())
    Text += '\n';
  return Text + breakLongLines(ir::join(Definitions, ""));
}

} // namespace stencilc::frontend
