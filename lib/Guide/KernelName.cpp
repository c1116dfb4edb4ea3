#include "warpfit/Guide/KernelName.h"

#include "warpfit/Support/Symbols.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

namespace warpfit {
namespace {

using llvm::StringRef;

bool isInWord(char Letter) { return llvm::isAlnum(Letter) || Letter == '_'; }

std::string withoutUnnamedScopes(std::string Name) {
  for (StringRef Scope : {"(anonymous namespace)::", "<unnamed>::"})
    for (size_t At = 0; (At = Name.find(Scope, At)) != std::string::npos;)
      Name.erase(At, Scope.size());
  return Name;
}

/// The length of the name if it has none.
size_t startOfParameters(StringRef Name) {
  int Depth = 0;
  for (size_t At = Name.size(); Name.ends_with(")") && At-- > 0;)
    if (Depth += int(Name[At] == ')') - int(Name[At] == '('); Depth == 0)
      return At;
  return Name.size();
}

/// `(unsigned int)32` and `32u` are one argument, as are `(bool)1` and `true`, or `const T` and `T const`.
std::string normalized(StringRef Text) {
  std::string Result;
  for (bool IsConst = false; !Text.empty();) {
    StringRef AfterCast = Text.starts_with("(") ? Text.split(')').second : "";
    if (StringRef Value = AfterCast.ltrim('-'); !Value.empty() && llvm::isDigit(Value.front()))
      Text = AfterCast;
    StringRef Word = Text.take_front(std::max<size_t>(Text.take_while(isInWord).size(), 1));
    Text = Text.drop_front(Word.size());
    if (StringRef(",>)*&").contains(Word) && std::exchange(IsConst, false))
      Result += " const";
    IsConst |= Word == "const";
    if (Word == "true" || Word == "false")
      Result += Word == "true" ? "1" : "0";
    else if (Word != " " && Word != "const")
      Result += llvm::isDigit(Word.front()) ? Word.rtrim("uUlL") : Word;
  }
  return Result;
}

/// Each compiler makes up its own name for a closure, and a profile may have only short names.
bool isVague(const KernelName &Name) {
  return (Name.Instance == Name.Plain && Name.Parameters.empty()) ||
         llvm::any_of(std::array{"lambda", "$_", "__nv_"},
                      [&](StringRef Part) { return StringRef(Name.Instance).contains(Part); });
}

} // namespace

KernelName::KernelName(StringRef Given) {
  std::string Demangled = withoutUnnamedScopes(demangledSignature(Given));
  StringRef Whole = StringRef(Demangled).trim();
  Whole.consume_front("void ");
  Shown = Whole.take_front(startOfParameters(Whole));
  Parameters = Whole.drop_front(Shown.size());
  Instance = normalized(Shown);
  Signature = Instance + normalized(Parameters);
  IsExact = Given.contains("_Z") && !StringRef(Shown).contains('<') &&
            !StringRef(Parameters).contains("lambda");
  StringRef Template = StringRef(Instance).split('<').first;
  Plain = Template.substr(Template.rfind(':') + 1);
}

std::vector<std::vector<size_t>> matchNames(llvm::ArrayRef<KernelName> Kernels,
                                            llvm::ArrayRef<KernelName> Others) {
  std::vector<std::vector<size_t>> Matches(Kernels.size());
  std::vector<bool> IsTaken(Others.size());
  for (auto Key : {&KernelName::Signature, &KernelName::Instance, &KernelName::Plain}) {
    std::map<StringRef, std::vector<size_t>> Free;
    for (auto [Number, Each] : llvm::enumerate(Others))
      if (!IsTaken[Number] && (Key != &KernelName::Plain || isVague(Each)))
        Free[Each.*Key].push_back(Number);
    for (auto [Each, Own] : llvm::zip(Kernels, Matches))
      for (size_t Number : Own.empty() ? Free[Each.*Key] : std::vector<size_t>())
        if (Key == &KernelName::Signature || !Each.IsExact || !Others[Number].IsExact)
          IsTaken[Own.emplace_back(Number)] = true;
  }
  return Matches;
}

} // namespace warpfit
