#include "Arithmetic.h"

#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using llvm::StringRef;

/// The number of the header whose operators do the arithmetic of `+=` for their callers.
StringRef assigningHeaderIn(const PtxModule &Ptx) {
  for (const auto &[Number, Path] : Ptx.files())
    if (Path.ends_with("warpfit/swizzled.h"))
      return Number;
  return "";
}

std::deque<Operation> readOperations(StringRef Body, StringRef Header) {
  std::deque<Operation> All;
  StringRef File, Line;
  for (StringRef Text : llvm::split(Body, '\n')) {
    auto [Opcode, Operands] = llvm::getToken(Text.ltrim(" \t{"));
    if (Opcode == ".loc") {
      // The file, line and column, and perhaps those of the call.
      llvm::SmallVector<StringRef> Words = wordsOfPtx(Operands);
      const StringRef *Place = Words[0] == Header ? Words.end() - 3 : Words.begin();
      File = Place[0];
      Line = Place[1];
    }
    Operands = Operands.ltrim();
    if (Opcode.ends_with(":"))
      All.push_back({.Label = Opcode.drop_back()});
    if (Opcode.starts_with("bra") || Operands.starts_with("bra")) {
      All.push_back(
          {.Opcode = Opcode, .Target = Operands.substr(Operands.find('$')).rtrim("; \r")});
      continue;
    }
    if (Opcode.empty() || !llvm::isAlpha(Opcode.front()) || Operands.starts_with("["))
      continue;
    auto [Outputs, Inputs] = Operands.split(Operands.starts_with("{") ? '}' : ',');
    All.push_back(
        {Opcode, Opcode.split('.').first, File, Line, wordsOfPtx(Outputs), wordsOfPtx(Inputs)});
  }
  return All;
}

} // namespace

std::deque<Operation> operationsOf(const PtxModule &Ptx, StringRef Body) {
  std::deque<Operation> All = readOperations(Body, assigningHeaderIn(Ptx));
  llvm::StringMap<unsigned> Assignments;
  for (const Operation &Each : All)
    for (StringRef Register : Each.Outputs)
      ++Assignments[Register];

  llvm::StringMap<const Operation *> Definitions;
  for (auto [Number, Each] : llvm::enumerate(All)) {
    Each.Position = Number + 1;
    Each.LastLoad = Each.Name == "ld" && !Each.Opcode.contains("param") ? Each.Position : 0;
    for (StringRef Register : Each.Operands) {
      const Operation *Input = Each.Inputs.emplace_back(Definitions.lookup(Register));
      Each.LastLoad = std::max(Each.LastLoad, Input ? Input->LastLoad : 0);
    }
    bool OnlyCopies = (Each.Name == "mov" || Each.Name == "neg") && Each.Inputs.size() == 1;
    for (StringRef Register : Each.Outputs)
      if (Assignments[Register] == 1)
        Definitions[Register] = OnlyCopies ? Each.Inputs.front() : &Each;
  }
  return All;
}

} // namespace warpfit
