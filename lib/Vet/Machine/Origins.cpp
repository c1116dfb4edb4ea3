#include "Origins.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace warpfit {
namespace {

using llvm::StringRef;

/// The operands that an instruction only passes on. None for one that computes.
llvm::ArrayRef<StringRef> passedOnBy(const Operation &Step) {
  if (Step.Name == "selp")
    return llvm::ArrayRef(Step.Operands).take_front(2);
  return Step.Name == "mov" || Step.Name == "neg" ? Step.Operands : llvm::ArrayRef<StringRef>();
}

} // namespace

Origins::Origins(const std::deque<Operation> &All, bool IsKernel) : All(All), IsKernel(IsKernel) {
  for (const Operation &Each : All) {
    for (StringRef Register : Each.Outputs)
      Definitions[Register].push_back(&Each);
    if (!Each.Target.empty())
      Branches[Each.Target].push_back(&Each);
  }
}

/// nvcc lets a merged value share its register with those that flow into it.
llvm::SmallVector<const Operation *> Origins::settersOf(const Operand &Read) const {
  llvm::SmallVector<const Operation *> Setters = Definitions.lookup(Read.second);
  if (Setters.size() < 2)
    return Setters;
  Setters.clear();
  llvm::SmallSetVector<const Operation *, 8> Ends;
  Ends.insert(Read.first);
  for (size_t Next = 0; Next < Ends.size(); ++Next)
    for (size_t At = Ends[Next]->Position - 1; At-- > 0;) {
      const Operation &Earlier = All[At];
      if (Earlier.endsPath())
        break;
      if (llvm::is_contained(Earlier.Outputs, Read.second)) {
        Setters.push_back(&Earlier);
        break;
      }
      if (!Earlier.Label.empty()) {
        Ends.insert_range(Branches.lookup(Earlier.Label));
        Ends.insert(&Earlier);
        break;
      }
    }
  return Setters;
}

const std::vector<Origins::Source> &Origins::sourcesOf(const Operation &User, StringRef Word) {
  auto [Known, IsNew] = Sources.try_emplace({&User, Word});
  llvm::SetVector<Operand> Reads, Setters;
  if (IsNew)
    Reads.insert({&User, Word});
  for (size_t Next = 0; Next < Reads.size(); ++Next) {
    Operand Own = Reads[Next];
    if (!Definitions.contains(Own.second))
      Setters.insert({nullptr, Own.second});
    for (const Operation *Each : settersOf(Own)) {
      if (passedOnBy(*Each).empty())
        Setters.insert({Each, Own.second});
      for (StringRef Passed : passedOnBy(*Each))
        Reads.insert({Each, Passed});
    }
  }
  for (auto [By, Register] : Setters)
    Known->second.push_back({By, Register});
  return Known->second;
}

/// The parameter's number from 1, above 32 bits for the offset. Nothing unless both are constant.
std::optional<uint64_t> Origins::parameterAt(const Operation &User, StringRef Address) {
  auto [Base, Distance] = Address.split('+');
  const std::vector<Source> &Bases = sourcesOf(User, Base);
  int64_t Offset = 0, Added = 0;
  llvm::to_integer(Distance, Offset);
  if (Bases.size() != 1)
    return std::nullopt;
  const Operation *Step = Bases.front().By;
  if (uint64_t Number = 0;
      !Step && llvm::to_integer(Bases.front().Word.rsplit("_param_").second, Number))
    return ((Number + 1) << 32) + Offset;
  if (!Step || Step->Name != "add" || Step->Position >= User.Position ||
      !llvm::to_integer(Step->Operands.back(), Added))
    return std::nullopt;
  std::optional<uint64_t> Start = parameterAt(*Step, Step->Operands.front());
  return Start ? std::optional(*Start + Added + Offset) : std::nullopt;
}

Origins::Leaf Origins::leafOf(const Source &Start) {
  // A sign moves freely between a constant and a sum.
  if (uint64_t Bits = 0; !Start.By && !Start.Word.substr(2).getAsInteger(16, Bits))
    return {llvm::utohexstr(Bits << (Start.Word.starts_with("0f") ? 33 : 1))};
  if (!Start.By || Start.By->Name != "ld")
    return {};
  const Operation &Load = *Start.By;
  uint64_t Part = llvm::find(Load.Outputs, Start.Word) - Load.Outputs.begin();
  if (!Load.Opcode.starts_with("ld.param"))
    return {("line " + Load.Line).str(), (uint64_t(1) << 62) + (Load.Position << 8) + Part};
  std::optional<uint64_t> Address = parameterAt(Load, Load.Operands.front().trim("[]"));
  uint64_t Bits = 0;
  if (!IsKernel || !Address || !llvm::to_integer(Load.Opcode.rsplit('.').second.drop_front(), Bits))
    return {};
  uint64_t Place = *Address + (Bits / 8 * Part);
  return {"parameter " + std::to_string(Place), Place};
}

const Origins::Found &Origins::follow(const Operand &Read, unsigned Depth) {
  auto [Known, IsNew] = Followed.try_emplace({Read, Depth});
  Found &Own = Known->second;
  if (!IsNew)
    return Own;
  for (const Source &Each : sourcesOf(*Read.first, Read.second)) {
    if (!Each.By || !Each.By->isFloating() || Each.By->Name == "ld") {
      Leaf End = leafOf(Each);
      Own.All.insert(llvm::hash_value(End.Name));
      Own.Ranks[0] = std::max(Own.Ranks[0], End.Rank);
      continue;
    }
    StringRef Name = Each.By->isSum() ? "add" : Each.By->Name;
    if (Depth == 0) {
      Own.All.insert(llvm::hash_value(Name));
      continue;
    }
    for (auto [Position, Word] : llvm::enumerate(Each.By->Operands)) {
      const Found &Earlier = follow({Each.By, Word}, Depth - 1);
      for (unsigned Distance = 0; Distance < Depth; ++Distance)
        Own.Ranks[Distance + 1] = std::max(Own.Ranks[Distance + 1], Earlier.Ranks[Distance]);
      for (size_t Path : Earlier.All)
        Own.All.insert(llvm::hash_combine(Name, Position == 2, Path));
    }
  }
  return Own;
}

Origins::Paths Origins::ofFactors(const Operation &Product) {
  Paths Both;
  for (StringRef Each : llvm::ArrayRef(Product.Operands).take_front(2)) {
    const Paths &Own = follow({&Product, Each}, MaxDepth).All;
    Both.insert(Own.begin(), Own.end());
  }
  return Both;
}

std::strong_ordering Origins::compare(const Operation &Product, const Operation &Other) {
  auto RanksOf = [&](const Operation &Own) {
    const Found &A = follow({&Own, Own.Operands[0]}, MaxDepth),
                &B = follow({&Own, Own.Operands[1]}, MaxDepth);
    std::vector<uint64_t> Ranks;
    for (auto [Left, Right] : llvm::zip(A.Ranks, B.Ranks))
      Ranks.insert(Ranks.end(), {std::max(Left, Right), std::min(Left, Right)});
    for (const Operation *Input : llvm::ArrayRef(Own.Inputs).take_front(2))
      Ranks.push_back(Input ? Input->LastLoad : 0);
    std::sort(Ranks.end() - 2, Ranks.end(), std::greater());
    return Ranks;
  };
  return RanksOf(Product) <=> RanksOf(Other);
}

} // namespace warpfit
