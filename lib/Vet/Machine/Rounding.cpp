#include "warpfit/Vet/Rounding.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Regex.h"

#include <deque>

namespace warpfit {
namespace {

using llvm::StringRef;

struct Operation {
  /// Such as "fma", without modifiers.
  StringRef Name;
  StringRef Opcode;
  StringRef Line;
  /// Null for an operand that is a constant, or is set in several places.
  llvm::SmallVector<const Operation *, 3> Inputs;
  /// The position of the latest load that the value comes from, or 0.
  size_t LastLoad = 0;
  bool IsFloating = false;

  bool isProduct() const { return IsFloating && Name == "mul"; }
  bool isSum() const { return IsFloating && (Name == "add" || Name == "sub"); }
  bool isFused() const { return IsFloating && (Name == "fma" || Name == "mad"); }
};

struct Statement {
  StringRef Opcode, Line;
  llvm::SmallVector<StringRef> Outputs, Inputs;
};

/// The number of the header whose operators do the arithmetic of `+=` for their callers.
StringRef assigningHeaderIn(const PtxModule &Ptx) {
  static const llvm::Regex File(R"(\.file[[:space:]]+([0-9]+) "[^"]*warpfit/swizzled\.h")");
  llvm::SmallVector<StringRef> Match;
  return File.match(Ptx.text().substr(Ptx.text().find("\t.file")), &Match) ? Match[1] : "";
}

std::vector<Statement> readStatements(StringRef Body, StringRef Header) {
  std::vector<Statement> Statements;
  StringRef Line;
  for (StringRef Text : llvm::split(Body, '\n')) {
    auto [Opcode, Operands] = llvm::getToken(Text.ltrim(" \t{"));
    if (Opcode == ".loc") {
      // The file, line and column, and perhaps those of the call.
      llvm::SmallVector<StringRef> Words = wordsOfPtx(Operands);
      Line = Words[0] == Header ? Words.end()[-2] : Words[1];
    }
    Operands = Operands.ltrim();
    if (Opcode.empty() || !llvm::isAlpha(Opcode.front()) || Operands.starts_with("["))
      continue;
    auto [Outputs, Inputs] = Operands.split(Operands.starts_with("{") ? '}' : ',');
    Statements.push_back({Opcode, Line, wordsOfPtx(Outputs), wordsOfPtx(Inputs)});
  }
  return Statements;
}

std::deque<Operation> readOperations(StringRef Body, StringRef Header) {
  std::vector<Statement> Statements = readStatements(Body, Header);
  llvm::StringMap<unsigned> Assignments;
  for (const Statement &Each : Statements)
    for (StringRef Register : Each.Outputs)
      ++Assignments[Register];

  std::deque<Operation> Operations;
  llvm::StringMap<const Operation *> Definitions;
  for (const Statement &Each : Statements) {
    Operation &Next = Operations.emplace_back(Each.Opcode.split('.').first, Each.Opcode, Each.Line);
    Next.IsFloating = Each.Opcode.contains(".f") || Each.Opcode.contains(".bf");
    Next.LastLoad = Next.Name == "ld" && !Each.Opcode.contains("param") ? Operations.size() : 0;
    for (StringRef Register : Each.Inputs) {
      const Operation *Input = Next.Inputs.emplace_back(Definitions.lookup(Register));
      Next.LastLoad = std::max(Next.LastLoad, Input ? Input->LastLoad : 0);
    }
    bool OnlyCopies = (Next.Name == "mov" || Next.Name == "neg") && Next.Inputs.size() == 1;
    for (StringRef Register : Each.Outputs)
      if (Assignments[Register] == 1)
        Definitions[Register] = OnlyCopies ? Next.Inputs.front() : &Next;
  }
  return Operations;
}

/// Only an operand on the product's own line is named: one from earlier may arrive through a loop.
std::string describeProduct(const Operation &Product) {
  llvm::SmallVector<StringRef, 2> Factors;
  for (const Operation *Input : llvm::ArrayRef(Product.Inputs).take_front(2))
    Factors.push_back(Input && Input->isSum() && Input->Line == Product.Line ? "sum" : "value");
  llvm::sort(Factors);
  return llvm::join(Factors, "*");
}

/// A product that is an operand of a sum, and whether its data was loaded before the other's.
std::string describeAddend(const Operation *Addend, size_t OtherLoad) {
  if (!Addend || !Addend->isProduct())
    return "";
  StringRef Order = Addend->LastLoad < OtherLoad ? "earlier" : "later";
  return (Addend->Line + ":" + describeProduct(*Addend) + ":" +
          (Addend->LastLoad == OtherLoad ? "" : Order))
      .str();
}

size_t lastLoadOf(llvm::ArrayRef<const Operation *> Inputs) {
  size_t Last = 0;
  for (const Operation *Input : Inputs)
    Last = std::max(Last, Input ? Input->LastLoad : 0);
  return Last;
}

} // namespace

Rounding roundingOf(const PtxModule &Ptx, StringRef Symbol) {
  Rounding Facts;
  StringRef Header = assigningHeaderIn(Ptx);
  for (StringRef Body : Ptx.bodiesOf(Symbol)) {
    for (const Operation &Each : readOperations(Body, Header)) {
      auto Note = [&](const llvm::Twine &What) {
        Facts.insert((Each.Line + " " + Each.Opcode + " " + What).str());
      };
      llvm::ArrayRef<const Operation *> Inputs = Each.Inputs;
      if (Each.isProduct() || Each.isFused())
        Note(describeProduct(Each));
      if (Each.isFused() && Inputs.size() == 3)
        if (std::string Addend = describeAddend(Inputs[2], lastLoadOf(Inputs.take_front(2)));
            !Addend.empty())
          Note("onto " + Addend);
      // ptxas may still fuse these.
      if (Each.isSum() && Inputs.size() == 2)
        for (auto [Own, Other] : {std::pair(0, 1), std::pair(1, 0)})
          if (std::string Addend = describeAddend(Inputs[Own], lastLoadOf(Inputs[Other]));
              !Addend.empty())
            Note("of " + Addend);
    }
  }
  return Facts;
}

} // namespace warpfit
