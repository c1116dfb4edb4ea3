#include "warpfit/Vet/Rounding.h"

#include "Origins.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using llvm::StringRef;

/// Only an operand on the product's own line is named: one from earlier may arrive through a loop.
std::string describeProduct(const Operation &Product) {
  llvm::SmallVector<StringRef, 2> Factors;
  for (const Operation *Input : llvm::ArrayRef(Product.Inputs).take_front(2))
    Factors.push_back(Input && Input->isSum() && Input->Line == Product.Line ? "sum" : "value");
  llvm::sort(Factors);
  return llvm::join(Factors, "*");
}

/// The statements that use a statement's result, or a copy of it, other than as a factor of an fma.
class Users {
public:
  explicit Users(const std::deque<Operation> &Statements) : Statements(Statements) {
    for (auto [Number, Each] : llvm::enumerate(Statements))
      for (StringRef Register : Each.Operands)
        ByRegister[Register].push_back(Number);
  }

  llvm::SmallVector<size_t> of(size_t Number) const {
    llvm::SmallSetVector<size_t, 4> Copies;
    llvm::SmallVector<size_t> Found;
    Copies.insert(Number);
    for (size_t Next = 0; Next < Copies.size(); ++Next)
      for (StringRef Register : Statements[Copies[Next]].Outputs)
        for (size_t Each : ByRegister.lookup(Register))
          if (llvm::is_contained({"mov", "neg"}, Statements[Each].Name))
            Copies.insert(Each);
          else if (!Statements[Each].Opcode.starts_with("fma") ||
                   Statements[Each].Operands.back() == Register)
            Found.push_back(Each);
    return Found;
  }

private:
  const std::deque<Operation> &Statements;
  llvm::StringMap<llvm::SmallVector<size_t, 2>> ByRegister;
};

/// Whether control can get from one statement to another.
bool leadsTo(const std::deque<Operation> &Statements, size_t From, size_t To) {
  llvm::SetVector<size_t> Starts;
  Starts.insert(From);
  for (size_t Next = 0; Next < Starts.size(); ++Next)
    for (size_t At = Starts[Next]; At < Statements.size(); ++At) {
      const Operation &Own = Statements[At];
      if (At == To)
        return true;
      if (!Own.Target.empty())
        Starts.insert(std::ranges::find(Statements, Own.Target, &Operation::Label) -
                      Statements.begin());
      if (Own.endsPath())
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

class Describer {
public:
  Describer(const PtxModule &Ptx, StringRef Body, bool IsKernel, Rounding &Facts)
      : Files(Ptx.files()), All(operationsOf(Ptx, Body)), Flow(All, IsKernel), Facts(Facts) {}

  void run() {
    Users Uses(All);
    for (auto [Number, Each] : llvm::enumerate(All)) {
      if (Each.isSum() || Each.isFused())
        addSum(Each);
      auto Later = Each.isProduct() ? Uses.of(Number) : llvm::SmallVector<size_t>();
      // Nothing is fused into a quotient.
      if (!Later.empty() &&
          llvm::all_of(Later, [&](size_t User) { return All[User].Name == "div"; }))
        continue;
      Facts.HasChoice |= Each.isProduct() && Each.isLoose();
      if (Each.isProduct() || Each.isFused())
        addLine(describeProduct(Each), Each);
      for (size_t User : Later)
        if (size_t Copies = User < Number ? fusedCopiesOf(Each, All[User], All) : 0;
            Copies != 0 && leadsTo(All, User, Number) && leadsTo(All, Number, User)) {
          std::string Carried = "carried past " + std::to_string(Copies);
          addLine(Carried, Each);
          addFlow(Carried, Each, Each);
        }
    }
  }

private:
  Location placeOf(const Operation &Step) const {
    Location Place{Files.lookup(Step.File).str(), 0, 1};
    llvm::to_integer(Step.Line, Place.Line);
    return Place;
  }

  void addLine(const llvm::Twine &What, const Operation &At) {
    Facts.ByLine.try_emplace((At.Line + " " + At.Opcode + " " + What).str(), placeOf(At));
  }

  void addFlow(const std::string &Form, const Operation &Product, const Operation &At) {
    Location Place = placeOf(At);
    for (size_t Path : Flow.ofFactors(Product))
      Facts.ByFlow.try_emplace(llvm::hash_combine(Form, Path), Place);
  }

  void addForm(const std::string &Form, const Operation &Sum) {
    if (Location Place = placeOf(Sum); Place.isKnown())
      Facts.Forms[Place].insert(Form);
  }

  /// `Rival` is the other product of the sum, if it has two.
  void addAddend(const Operation &Sum, const Operation &Product, bool IsDirect,
                 const Operation *Rival) {
    std::string Way = Sum.isFused() ? "onto" : IsDirect ? "of" : "merged into", Order;
    if (auto Compared = Rival ? Flow.compare(Product, *Rival) : std::strong_ordering::equal;
        Compared != 0)
      Order = Compared < 0 ? Rounding::LeavesEarlier : Rounding::LeavesLater;
    if (IsDirect)
      addLine(Way + " " + Product.Line + ":" + describeProduct(Product) + ":" + Order, Sum);
    bool LooksAlike = Rival && Flow.ofFactors(Product) == Flow.ofFactors(*Rival);
    addFlow(Way + (LooksAlike ? Order : ""), Product, Sum);
    addForm(Way, Sum);
    if (Sum.isFused() && !Order.empty())
      addForm(Order, Sum);
  }

  const Operation *onlyProductIn(const Operation &Sum, size_t Operand) {
    const std::vector<Origins::Source> &Found = Flow.sourcesOf(Sum, Sum.Operands[Operand]);
    return Found.size() == 1 && Found.front().By && Found.front().By->isProduct() ? Found.front().By
                                                                                  : nullptr;
  }

  void addSum(const Operation &Sum) {
    if (Sum.isFused()) {
      addFlow("fused", Sum, Sum);
      addForm("fused", Sum);
    }
    for (size_t Own = Sum.isFused() ? 2 : 0; Own < Sum.Operands.size(); ++Own) {
      const Operation *Rival =
          Sum.isFused() ? &Sum : onlyProductIn(Sum, Sum.Operands.size() - 1 - Own);
      // ptxas may still fuse a product that nothing else can take the place of.
      bool IsDirect = onlyProductIn(Sum, Own) != nullptr;
      for (const Origins::Source &Each : Flow.sourcesOf(Sum, Sum.Operands[Own]))
        if (Each.By && Each.By->isProduct())
          addAddend(Sum, *Each.By, IsDirect, IsDirect ? Rival : nullptr);
    }
  }

  const llvm::StringMap<StringRef> &Files;
  std::deque<Operation> All;
  Origins Flow;
  Rounding &Facts;
};

/// Adds the places of the facts that only one of the two has.
template <class Facts>
void addLone(const Facts &Old, const Facts &New, std::vector<Location> &Places) {
  std::set<Location> Lone;
  for (auto [Own, Other] : {std::pair(&Old, &New), std::pair(&New, &Old)})
    for (const auto &[Fact, Place] : *Own)
      if (!Other->contains(Fact))
        Lone.insert(Place);
  llvm::append_range(Places, Lone);
}

} // namespace

bool Rounding::operator==(const Rounding &Other) const {
  auto Agrees = [&](const auto &Each) {
    auto Same = Other.Forms.find(Each.first);
    return Same == Other.Forms.end() || Same->second == Each.second;
  };
  // Where one line is fused in both ways, only the dataflow tells which way is used when.
  auto IsMixed = [](const auto &Each) {
    return Each.second.contains(LeavesEarlier) && Each.second.contains(LeavesLater);
  };
  return (!HasChoice && !Other.HasChoice) ||
         (llvm::equal(llvm::make_first_range(ByLine), llvm::make_first_range(Other.ByLine)) &&
          llvm::none_of(Forms, IsMixed)) ||
         (llvm::equal(llvm::make_first_range(ByFlow), llvm::make_first_range(Other.ByFlow)) &&
          llvm::all_of(Forms, Agrees));
}

Rounding roundingOf(const PtxModule &Ptx, StringRef Symbol) {
  Rounding Facts;
  for (auto [Number, Body] : llvm::enumerate(Ptx.bodiesOf(Symbol)))
    Describer(Ptx, Body, /*IsKernel=*/Number == 0, Facts).run();
  return Facts;
}

std::vector<Location> differences(const Rounding &Old, const Rounding &New) {
  std::vector<Location> Places;
  for (const auto &[Place, Own] : Old.Forms)
    if (auto Same = New.Forms.find(Place); Same != New.Forms.end() && Same->second != Own)
      Places.push_back(Place);
  addLone(Old.ByFlow, New.ByFlow, Places);
  addLone(Old.ByLine, New.ByLine, Places);
  return Places;
}

std::vector<Fusion> fusionsOf(const Rounding &Old, const Rounding &New) {
  std::vector<Fusion> All;
  for (const auto &[Place, Own] : Old.Forms) {
    bool LeavesLater = Own.contains(Rounding::LeavesLater);
    auto Same = New.Forms.find(Place);
    if (LeavesLater != Own.contains(Rounding::LeavesEarlier))
      All.push_back(
          {Place, LeavesLater,
           Same != New.Forms.end() && Same->second.contains(LeavesLater ? Rounding::LeavesEarlier
                                                                        : Rounding::LeavesLater)});
  }
  return All;
}

} // namespace warpfit
