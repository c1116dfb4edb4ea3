#include "warpfit/Vet/Rounding.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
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
  /// For a label, and for a branch.
  StringRef Label, Target;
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
    if (Opcode.ends_with(":"))
      Statements.push_back({.Label = Opcode.drop_back()});
    if (Opcode.starts_with("bra") || Operands.starts_with("bra")) {
      Statements.push_back(
          {.Opcode = Opcode, .Target = Operands.substr(Operands.find('$')).rtrim("; \r")});
      continue;
    }
    if (Opcode.empty() || !llvm::isAlpha(Opcode.front()) || Operands.starts_with("["))
      continue;
    auto [Outputs, Inputs] = Operands.split(Operands.starts_with("{") ? '}' : ',');
    Statements.push_back({Opcode, Line, wordsOfPtx(Outputs), wordsOfPtx(Inputs)});
  }
  return Statements;
}

/// One for each statement.
std::deque<Operation> operationsOf(llvm::ArrayRef<Statement> Statements) {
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

/// A product that is an operand of a sum and, if it meets another, whether its data was loaded first.
std::string describeAddend(const Operation *Addend, std::optional<size_t> OtherLoad) {
  if (!Addend || !Addend->isProduct())
    return "";
  StringRef Order = Addend->LastLoad < OtherLoad ? "earlier" : "later";
  return (Addend->Line + ":" + describeProduct(*Addend) + ":" +
          (!OtherLoad || Addend->LastLoad == OtherLoad ? "" : Order))
      .str();
}

size_t lastLoadOf(llvm::ArrayRef<const Operation *> Inputs) {
  size_t Last = 0;
  for (const Operation *Input : Inputs)
    Last = std::max(Last, Input ? Input->LastLoad : 0);
  return Last;
}

/// The statements that use a statement's result, or a copy of it, other than as a factor of an fma.
class Users {
public:
  explicit Users(llvm::ArrayRef<Statement> Statements) : Statements(Statements) {
    for (auto [Number, Each] : llvm::enumerate(Statements))
      for (StringRef Register : Each.Inputs)
        ByRegister[Register].push_back(Number);
  }

  llvm::SmallVector<size_t> of(size_t Number) const {
    llvm::SmallSetVector<size_t, 4> Copies;
    llvm::SmallVector<size_t> Found;
    Copies.insert(Number);
    for (size_t Next = 0; Next < Copies.size(); ++Next)
      for (StringRef Register : Statements[Copies[Next]].Outputs)
        for (size_t Each : ByRegister.lookup(Register))
          if (llvm::is_contained({"mov", "neg"}, Statements[Each].Opcode.split('.').first))
            Copies.insert(Each);
          else if (!Statements[Each].Opcode.starts_with("fma") ||
                   Statements[Each].Inputs.back() == Register)
            Found.push_back(Each);
    return Found;
  }

private:
  llvm::ArrayRef<Statement> Statements;
  llvm::StringMap<llvm::SmallVector<size_t, 2>> ByRegister;
};

/// Whether control can get from one statement to another.
bool leadsTo(llvm::ArrayRef<Statement> Statements, size_t From, size_t To) {
  llvm::SetVector<size_t> Starts;
  Starts.insert(From);
  for (size_t Next = 0; Next < Starts.size(); ++Next)
    for (size_t At = Starts[Next]; At < Statements.size(); ++At) {
      const Statement &Own = Statements[At];
      if (At == To)
        return true;
      if (!Own.Target.empty())
        Starts.insert(std::ranges::find(Statements, Own.Target, &Statement::Label) -
                      Statements.begin());
      if (Own.Opcode.starts_with("bra") || Own.Opcode.starts_with("ret"))
        break;
    }
  return false;
}

/// A product that the next round of a loop adds to is fused between the copies of an unrolled body,
/// but not from the last to the first. So the number of copies decides the bits.
size_t fusedCopiesOf(const Operation &Product, const Operation &Sum,
                     const std::deque<Operation> &All) {
  auto TakesProduct = [&](const Operation *Input) {
    return Input && Input->isProduct() && Input->Line == Product.Line;
  };
  if (!Sum.isSum() && !Sum.isFused())
    return 0;
  return llvm::count_if(All, [&](const Operation &Each) {
    return (Each.Line == Sum.Line || Each.Line == Product.Line) &&
           (Each.isFused() || (Each.isSum() && llvm::any_of(Each.Inputs, TakesProduct)));
  });
}

/// What one operation fuses, or leaves for ptxas to fuse.
llvm::SmallVector<std::string> fusionsOf(const Operation &Each) {
  llvm::SmallVector<std::string> Facts;
  auto NoteAddend = [&](const char *Word, const Operation *Addend,
                        std::optional<size_t> OtherLoad) {
    if (std::string Described = describeAddend(Addend, OtherLoad); !Described.empty())
      Facts.push_back(Word + Described);
  };
  llvm::ArrayRef<const Operation *> Inputs = Each.Inputs;
  if (Each.isProduct() || Each.isFused())
    Facts.push_back(describeProduct(Each));
  if (Each.isFused() && Inputs.size() == 3)
    NoteAddend("onto ", Inputs[2], lastLoadOf(Inputs.take_front(2)));
  if (Each.isSum() && Inputs.size() == 2)
    for (auto [Own, Other] : {std::pair(Inputs[0], Inputs[1]), std::pair(Inputs[1], Inputs[0])})
      NoteAddend("of ", Own,
                 Other && Other->isProduct() ? std::optional(Other->LastLoad) : std::nullopt);
  return Facts;
}

void addFacts(llvm::ArrayRef<Statement> Statements, Rounding &Facts) {
  std::deque<Operation> Operations = operationsOf(Statements);
  Users Uses(Statements);
  for (auto [Number, Each] : llvm::enumerate(Operations)) {
    auto Later = Each.isProduct() ? Uses.of(Number) : llvm::SmallVector<size_t>();
    // Nothing is fused into a quotient.
    if (!Later.empty() &&
        llvm::all_of(Later, [&](size_t User) { return Operations[User].Name == "div"; }))
      continue;
    llvm::SmallVector<std::string> Own = fusionsOf(Each);
    for (size_t User : Later)
      if (size_t Copies = User < Number ? fusedCopiesOf(Each, Operations[User], Operations) : 0;
          Copies != 0 && leadsTo(Statements, User, Number) && leadsTo(Statements, Number, User))
        Own.push_back("carried past " + std::to_string(Copies));
    for (const std::string &What : Own)
      Facts.insert((Each.Line + " " + Each.Opcode + " " + What).str());
  }
}

} // namespace

Rounding roundingOf(const PtxModule &Ptx, StringRef Symbol) {
  Rounding Facts;
  StringRef Header = assigningHeaderIn(Ptx);
  for (StringRef Body : Ptx.bodiesOf(Symbol))
    addFacts(readStatements(Body, Header), Facts);
  return Facts;
}

unsigned firstDifference(const Rounding &Old, const Rounding &New) {
  std::vector<std::string> Differing;
  std::ranges::set_symmetric_difference(Old, New, std::back_inserter(Differing));
  unsigned Line = 0;
  if (!Differing.empty())
    StringRef(Differing.front()).consumeInteger(10, Line);
  return Line;
}

} // namespace warpfit
