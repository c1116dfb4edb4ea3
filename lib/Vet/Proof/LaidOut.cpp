#include "LaidOut.h"

#include "Model.h"

#include "warpfit/Gpu/MemoryAccess.h"

#include "llvm/ADT/SmallVectorExtras.h"

#include "llvm/Demangle/Demangle.h"

namespace warpfit {

using namespace llvm;

std::optional<LaidOutArray> LaidOutArray::startedBy(const CallBase &Start) {
  APInt Offset(Terms::MaxBits, 0);
  const auto *Variable =
      dyn_cast<GlobalVariable>(Start.getArgOperand(0)->stripAndAccumulateConstantOffsets(
          Start.getDataLayout(), Offset, /*AllowNonInbounds=*/true));
  const auto *Bytes = dyn_cast<ConstantInt>(Start.getArgOperand(1));
  std::string Tag = layoutOf(Start);
  StringRef Type = Tag;
  bool StaysInside = Type.consume_front("warpfit::Dynamic<") && Type.consume_back(">");
  if (Type = Type.rtrim(); Type.consume_front("warpfit::Whole<"))
    Type = Type.drop_back().rtrim();
  std::optional<Layout> Arrangement = Layout::fromSpelling(Type);
  if (!Variable || Variable->getAddressSpace() != SharedAddressSpace || !Bytes || !Arrangement ||
      !Arrangement->isValid() || Offset.isNegative())
    return std::nullopt;
  LaidOutArray Array{Variable, Offset.getSExtValue(), Bytes->getZExtValue(), Tag, *Arrangement};
  bool Fits =
      isDynamicMemory(Variable)
          ? StaysInside && Offset.isZero() && Arrangement->traits().StaysInLine
          : !StaysInside && Arrangement->storage(Array.Bytes) >= Array.Bytes &&
                Offset.getZExtValue() + Arrangement->storage(Array.Bytes) <= bytesOf(*Variable) &&
                (!Array.hasNeighbours() || Arrangement->storage(Array.Bytes) == Array.Bytes);
  return Fits ? std::optional(Array) : std::nullopt;
}

bool LaidOutArray::liesIn(const GlobalVariable &Other) const {
  return Variable == &Other || (isDynamicMemory(Variable) && isDynamicMemory(&Other));
}

bool LaidOutArray::hasNeighbours() const {
  // A `warpfit::Array` holds its bytes, and what its alignment adds.
  const auto *Holder = dyn_cast<StructType>(Variable->getValueType());
  bool IsOwnType =
      Holder && Holder->hasName() && Holder->getName().starts_with("class.warpfit::Array");
  return !isDynamicMemory(Variable) && !IsOwnType && !IsWidened && Bytes != bytesOf(*Variable);
}

bool LaidOutArray::overlaps(const LaidOutArray &Other) const {
  return liesIn(*Other.Variable) &&
         (!hasNeighbours() ||
          (Offset < int64_t(Other.Offset + Other.Bytes) && Other.Offset < int64_t(Offset + Bytes)));
}

bool LaidOutArray::isSameAs(const LaidOutArray &Other) const {
  return liesIn(*Other.Variable) && Offset == Other.Offset && Bytes == Other.Bytes &&
         Tag == Other.Tag;
}

static uint64_t declaredBytes(const GlobalVariable &Variable, ArrayRef<LaidOutArray> Arrays) {
  for (const LaidOutArray &Each : Arrays)
    if (Each.liesIn(Variable) && !Each.hasNeighbours())
      return Each.Bytes;
  return bytesOf(Variable);
}

/// Without that of its function.
static std::string ownNameOf(const GlobalVariable &Variable) {
  return StringRef(demangle(Variable.getName())).rsplit("::").second.str();
}

std::vector<std::pair<const GlobalVariable *, const GlobalVariable *>>
partnersOf(const Reach &Old, const Reach &New) {
  auto Namesake = [](const Reach &Among, const GlobalVariable *Variable) {
    auto Found = std::ranges::find(Among.Shared, Variable->getName(), &Value::getName);
    return Found == Among.Shared.end() ? nullptr : *Found;
  };
  auto Unpaired = filter_to_vector(Old.Shared, [&](const GlobalVariable *Each) {
    return !isDynamicMemory(Each) && !Namesake(New, Each);
  });
  std::vector<std::pair<const GlobalVariable *, const GlobalVariable *>> Pairs;
  for (const GlobalVariable *Each : make_filter_range(New.Shared, std::not_fn(isDynamicMemory))) {
    const GlobalVariable *Partner = Namesake(Old, Each);
    auto HasSameName = [&](const GlobalVariable *Other) {
      return ownNameOf(*Other) == ownNameOf(*Each);
    };
    if (auto *Found = find_if(Unpaired, HasSameName); !Partner && Found != Unpaired.end()) {
      Partner = *Found;
      Unpaired.erase(Found);
    }
    Pairs.emplace_back(Partner, Each);
  }
  return Pairs;
}

SharedIdentities pairSharedVariables(const Reach &Old, ArrayRef<LaidOutArray> OldArrays,
                                     const Reach &New, ArrayRef<LaidOutArray> NewArrays) {
  auto HasLayout = [&](const GlobalVariable &Variable) {
    return any_of(NewArrays, [&](const LaidOutArray &Each) { return Each.liesIn(Variable); });
  };
  SharedIdentities Identities;
  for (const Reach *Side : {&Old, &New})
    for (const GlobalVariable *Each : make_filter_range(Side->Shared, isDynamicMemory))
      Identities[Each] = {"dynamic", HasLayout(*Each)};

  for (auto [Partner, Each] : partnersOf(Old, New)) {
    if (Partner && declaredBytes(*Partner, OldArrays) == declaredBytes(*Each, NewArrays) &&
        Partner->getAlign().valueOrOne() <= Each->getAlign().valueOrOne())
      for (const GlobalVariable *Either : {Partner, Each})
        Identities[Either] = {Partner->getName().str(), HasLayout(*Each)};
    else
      Identities[Each] = {"new " + Each->getName().str()};
  }
  return Identities;
}

} // namespace warpfit
