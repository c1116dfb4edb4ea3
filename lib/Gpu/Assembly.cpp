#include "warpfit/Gpu/Assembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace warpfit {
namespace {

using llvm::StringRef;

std::optional<unsigned> numberAfter(StringRef Text, StringRef Pattern) {
  llvm::SmallVector<StringRef> Match;
  unsigned Number = 0;
  if (llvm::Regex((Pattern + "([0-9]+)").str()).match(Text, &Match) &&
      llvm::to_integer(Match.back(), Number, 10))
    return Number;
  return std::nullopt;
}

unsigned mentions(StringRef Text, unsigned Operand) {
  unsigned Count = 0;
  for (StringRef Rest : llvm::drop_begin(llvm::split(Text, '$'))) {
    unsigned Number = 0;
    Rest.consume_front("{");
    Count += !Rest.consumeInteger(10, Number) && Number == Operand ? 1 : 0;
  }
  return Count;
}

} // namespace

std::optional<AssemblyAccess> sharedAccessIn(StringRef Text) {
  static const llvm::Regex Instruction(
      R"(((ld|st)matrix|cp\.async\.c[ag]|(ld|st)(\.volatile)?\.shared))"
      R"(([^ [:space:]]*)[^[;]*\[ *\$\{?([0-9]+)\}? *\]([^;]*))");
  llvm::SmallVector<StringRef> Match;
  AssemblyAccess Access;
  if (!Instruction.match(Text, &Match) || !llvm::to_integer(Match[6], Access.Operand, 10) ||
      mentions(Text, Access.Operand) != 1)
    return std::nullopt;

  StringRef Name = Match[1], Modifiers = Match[5], LaterOperands = Match[7];
  Access.Writes = !Name.starts_with("ld");
  Access.Kind = Access.Writes ? AccessKind::Store : AccessKind::Load;
  if (Name.ends_with("matrix")) {
    Access.Kind = AccessKind::Matrix;
    Access.Lanes = 8 * numberAfter(Modifiers, "\\.x").value_or(4);
    return Modifiers.contains(".m8n8") ? std::optional(Access) : std::nullopt;
  }
  if (Name.starts_with("cp")) {
    Access.Bytes = numberAfter(LaterOperands, "\\] *, *").value_or(WidestAccess);
    Access.BytesOperand = numberAfter(LaterOperands, R"(\] *, *\$\{?)");
    return Access;
  }
  Access.Bytes = numberAfter(Modifiers, "\\.v").value_or(1) *
                 numberAfter(Modifiers, "\\.[bsuf]").value_or(0) / 8;
  return Access.Bytes != 0 ? std::optional(Access) : std::nullopt;
}

std::optional<HintedLoad> hintedLoadIn(StringRef Text) {
  static const llvm::Regex Instruction(
      R"(^[[:space:]]*ld\.global((\.(c[ags]|lu|nc|L[12]::[A-Za-z0-9_]+))*(\.v[24])?\.[bsuf][0-9]+))"
      R"([[:space:]][^[;]*\[ *\$\{?([0-9]+)\}? *\] *;[[:space:]]*$)");
  llvm::SmallVector<StringRef> Match;
  HintedLoad Load;
  if (!Instruction.match(Text, &Match) || !llvm::to_integer(Match.back(), Load.Operand, 10))
    return std::nullopt;
  Load.Parts = numberAfter(Match[1], "\\.v").value_or(1);
  Load.PartBits = numberAfter(Match[1], "\\.[bsuf]").value_or(0);
  Load.PassesFirstCache = Match[1].contains(".cg");
  return Load.PartBits != 0 ? std::optional(Load) : std::nullopt;
}

bool convertsAddress(StringRef Text) {
  auto IsConversion = [](StringRef Statement) {
    Statement = Statement.trim("{} \t\r\n");
    return Statement.empty() || Statement.starts_with(".reg") ||
           Statement.starts_with("cvt.u32.u64") || Statement.starts_with("cvta.to.shared");
  };
  return Text.contains("cvta.to.shared") && mentions(Text, 2) == 0 &&
         llvm::all_of(llvm::split(Text, ';'), IsConversion);
}

StringRef descriptorIn(StringRef Text) {
  if (Text.contains("async.bulk") || Text.contains("async_bulk"))
    return "TMA";
  return Text.contains("wgmma") ? "wgmma" : "";
}

} // namespace warpfit
