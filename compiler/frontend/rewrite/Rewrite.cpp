#include "frontend/rewrite/Rewrite.h"

#include "ir/Text.h"

#include "llvm/Support/raw_ostream.h"

#include <algorithm>

namespace stencilc::frontend {

using ir::cat;

/// As a string literal. A question mark could start a trigraph.
static std::string quoted(const std::string &Text) {
  std::string Literal = "\"";
  llvm::raw_string_ostream Out(Literal);
  for (const char &C : Text)
    C == '?' ? Out << "\\?" : Out.write_escaped({&C, 1});
  return Literal + "\"";
}

std::string macroChecks(const std::vector<MacroInput> &Inputs, bool IsCxx) {
  std::string Text;
  for (const MacroInput &Each : Inputs) {
    const std::string Message = quoted("stencilc saw " + Each.Name +
                                       (Each.Value ? " as " + *Each.Value
                                        : Each.IsCondition ? " hold"
                                        : Each.Defined     ? " defined"
                                                           : " undefined") +
                                       "; generate this file again");
    if (Each.IsCondition)
      Text += cat("#if !(", Each.Name, ")\n#error ", Message, "\n#endif\n");
    else if (!Each.IsInText)
      Text += cat(Each.Defined ? "#ifndef " : "#ifdef ",
                  Each.Name.substr(0, Each.Name.find('(')), "\n#error ",
                  Message, "\n#endif\n");
    if (Each.Value)
      Text += cat(IsCxx ? "static_assert" : "__extension__ _Static_assert",
                  "(__builtin_strcmp(STENCILC_VALUE(", Each.Name, "), ",
                  quoted(*Each.Value), ") == 0, ", Message, ");\n");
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
  return Text;
}

std::string rewrite(const ParsedFile &File, const std::vector<bool> &Accepted) {
  std::vector<Edit> Edits = File.Edits;
  std::set<std::string> Declarations, Definitions;
  for (size_t Number = 0; Number < File.Loops.size(); ++Number) {
    const MarkedLoop &Loop = File.Loops[Number];
    if (!Accepted[Number])
      continue;
    // Several loops may make the same replacement, as in a lambda's captures.
    for (const Edit &Each : Loop.Edits)
      if (Each.Length == 0 || std::ranges::count(Edits, Each) == 0)
        Edits.push_back(Each);
    Declarations.insert(Loop.Declarations.begin(), Loop.Declarations.end());
    Definitions.insert(Loop.Definitions.begin(), Loop.Definitions.end());
  }
  // At one place, what ends comes before what starts, and a pragma comes last.
  std::ranges::stable_sort(Edits, {}, [](const Edit &Each) {
    return std::tuple(Each.Offset, Each.Length, !Each.Text.starts_with(")"),
                      !Each.Text.starts_with(" }"));
  });
  size_t Done = File.Text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  std::string Text = File.Text.substr(0, Done);
  if (!Declarations.empty())
    Text +=
        cat(File.MacroChecks, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
            "union stencilc_passed { long long stencilc_i; double stencilc_f; "
            "void *stencilc_p; };\n"
            "void stencilc_leave(void *), stencilc_swept(void *),\n"
            "    stencilc_hold(void *), stencilc_resume(void *);\n",
            ir::join(Declarations, ""), "#ifdef __cplusplus\n}\n#endif\n");
  Text += cat("#line 1 ", quoted(File.Path), "\n");
  for (const Edit &Each : Edits) {
    Text += File.Text.substr(Done, Each.Offset - Done) + Each.Text;
    Done = Each.Offset + Each.Length;
  }
  Text += File.Text.substr(Done);
  if (!Text.ends_with('\n'))
    Text += '\n';
  return Text + ir::join(Definitions, "");
}

} // namespace stencilc::frontend
