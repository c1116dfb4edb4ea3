#include "warpfit/Layout/Search.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <optional>
#include <queue>

namespace warpfit {
namespace {

/// Offset bits below this one select a bank or a byte in it.
constexpr unsigned LineBits = 7;
constexpr unsigned LineBytes = 1U << LineBits;
/// Every layout is ranked on a sample of each profile, and the finalists on all of it.
constexpr size_t SampleSize = 96;
constexpr size_t FinalistsPerFamily = 6;
constexpr size_t FieldsToExtend = 4;

struct Scored {
  Layout Arrangement;
  Cost Total;
  /// Breaks the last ties.
  std::string Spelling = Arrangement.spelling();
};

/// Fewer wavefronts, with those of conflicts counted twice, then fewer instructions, then the layout
/// that is cheaper to compute and store.
auto rank(const Scored &Entry) {
  const Swizzle *Xor = Entry.Arrangement.swizzle();
  const Padding *Pad = Entry.Arrangement.padding();
  unsigned Bits = 0;
  for (const XorField &Field : Xor ? Xor->Fields : llvm::ArrayRef<XorField>())
    Bits += Field.Bits;
  // Padding that splits wide loads is there to save registers, which the narrowest does best.
  bool Splits = Pad && !Pad->keepsWhole(WidestAccess, WidestAccess);
  return std::tuple(Entry.Total.Wavefronts + Entry.Total.excess(), Entry.Total.excess(),
                    Splits ? UINT64_MAX : Entry.Total.Instructions,
                    Pad ? double(Pad->By) / Pad->Every : 0.0, Xor ? Xor->Fields.size() : 0, Bits,
                    Pad ? -int64_t(Pad->Every) : 0);
}

void sortByRank(std::vector<Scored> &Entries) {
  llvm::sort(Entries, [](const Scored &A, const Scored &B) {
    return rank(A) != rank(B) ? rank(A) < rank(B) : A.Spelling < B.Spelling;
  });
}

/// Layouts of one family compile to much the same code.
std::pair<bool, unsigned> familyOf(const SearchSpace &Space, const Layout &Arrangement) {
  bool IsSwizzle = Arrangement.swizzle() != nullptr;
  for (unsigned Granule : {Space.Widest, IsSwizzle ? Space.Widest / 2 : 1})
    if (Arrangement.keepsWhole(Granule, Granule))
      return {IsSwizzle, Granule};
  return {IsSwizzle, 1};
}

std::vector<XorField> xorFields(uint32_t Bytes) {
  std::vector<XorField> Fields;
  unsigned OffsetBits = llvm::Log2_32_Ceil(Bytes);
  for (unsigned To = 0; To < LineBits; ++To)
    for (unsigned Bits = 1; To + Bits <= LineBits; ++Bits)
      for (unsigned From = To + Bits; From + Bits <= OffsetBits; ++From)
        if (From + Bits > LineBits)
          Fields.push_back({To, From, Bits});
  return Fields;
}

std::vector<Layout> paddings(const SearchSpace &Space) {
  llvm::SmallVector<unsigned> Periods = Space.Strides;
  for (unsigned Every = LineBytes; Every < Space.Bytes; Every *= 2)
    if (!llvm::is_contained(Periods, Every))
      Periods.push_back(Every);
  std::vector<Layout> Layouts;
  for (unsigned Every : Periods)
    for (unsigned By : {1, 2, 4, 8, 12, 16, 20, 24, 32, 48, 64})
      if (Every < Space.Bytes && 2 * By <= Every)
        Layouts.emplace_back(Padding{Every, By});
  // A warp that spans several short rows needs them to start half a line apart, or less.
  for (unsigned Row : Space.Strides)
    for (unsigned Apart : {16, 32, 64})
      if (Padding Wide{Row, (Apart - Row) % LineBytes};
          Row < Space.Bytes && Wide.By <= 2 * Row && !llvm::is_contained(Layouts, Wide))
        Layouts.emplace_back(Wide);
  return Layouts;
}

/// Accesses come in regular runs, so an even stride could miss a whole kind of them.
Profile sampleOf(const SearchSpace &Space) {
  constexpr size_t Scatter = 2654435761U;
  Profile Sample;
  for (const Profile *Accesses : Space.Profiles) {
    size_t Stride = llvm::divideCeil(Accesses->size(), SampleSize);
    for (size_t First = 0; First < Accesses->size(); First += Stride) {
      size_t Run = std::min(Stride, Accesses->size() - First);
      Sample.push_back((*Accesses)[First + ((First * Scatter >> 16) % Run)]);
      Sample.back().Count *= Run;
    }
  }
  auto Weight = [](const ProfiledAccess &Each) {
    return costOf(Each.Access).excess() * Each.Count;
  };
  std::ranges::sort(Sample, std::greater(), Weight);
  return Sample;
}

std::vector<Scored> rankOnSample(const SearchSpace &Space,
                                 llvm::function_ref<bool(const Layout &)> IsLegal) {
  Profile Sample = sampleOf(Space);
  std::vector<Scored> Entries;
  std::map<std::pair<bool, unsigned>, std::priority_queue<uint64_t>> BestScores;
  auto Consider = [&](const Layout &Arrangement) {
    if (!Arrangement.isValid() || !IsLegal(Arrangement))
      return;
    // Most layouts fall behind the finalists of their family after a few accesses.
    std::priority_queue<uint64_t> &Best = BestScores[familyOf(Space, Arrangement)];
    Cost Total;
    for (const ProfiledAccess &Each : Sample) {
      Total.add(costOf(Each, Arrangement), Each.Count);
      if (Best.size() == FinalistsPerFamily && Total.Wavefronts + Total.excess() > Best.top())
        return;
    }
    Best.push(Total.Wavefronts + Total.excess());
    if (Best.size() > FinalistsPerFamily)
      Best.pop();
    Entries.push_back({Arrangement, Total});
  };
  std::vector<XorField> Fields = xorFields(Space.Bytes);
  for (const XorField &Field : Fields)
    Consider(Swizzle{{Field}});
  sortByRank(Entries);

  // Strides that double can need more bits than one field holds.
  size_t Seeds = Entries.empty() || Entries.front().Total.excess() == 0 ? 0 : FieldsToExtend;
  for (size_t Seed = 0, Singles = Entries.size(); Seed < std::min(Seeds, Singles); ++Seed) {
    XorField First = Entries[Seed].Arrangement.swizzle()->Fields.front();
    for (const XorField &Second : Fields)
      if (Second.From != First.From || Second.To != First.To)
        Consider(Swizzle{{First, Second}});
  }
  for (unsigned To = 0; To + 1 < LineBits; ++To)
    Consider(Swizzle{{{To, LineBits, LineBits - To}}, /*Mirrors=*/true});
  llvm::for_each(paddings(Space), Consider);
  sortByRank(Entries);
  return Entries;
}

std::optional<Cost> costIfBetter(const SearchSpace &Space, llvm::ArrayRef<Cost> Declared,
                                 const Layout &Arrangement) {
  Cost Total;
  bool Better = false;
  for (auto [Accesses, Before] : llvm::zip(Space.Profiles, Declared)) {
    Cost After = costOf(*Accesses, Arrangement);
    if (After.Wavefronts > Before.Wavefronts)
      return std::nullopt;
    Better |= After.Wavefronts < Before.Wavefronts;
    Total.add(After);
  }
  return Better ? std::optional(Total) : std::nullopt;
}

} // namespace

std::vector<Layout> searchLayouts(const SearchSpace &Space,
                                  llvm::function_ref<bool(const Layout &)> IsLegal) {
  auto Declared = llvm::map_to_vector(
      Space.Profiles, [](const Profile *Accesses) { return costOf(*Accesses, Layout()); });

  std::vector<Scored> Finalists;
  std::map<std::pair<bool, unsigned>, size_t> Tried;
  for (const Scored &Entry : rankOnSample(Space, IsLegal))
    if (++Tried[familyOf(Space, Entry.Arrangement)] <= FinalistsPerFamily)
      if (std::optional<Cost> Total = costIfBetter(Space, Declared, Entry.Arrangement))
        Finalists.push_back({Entry.Arrangement, *Total});
  sortByRank(Finalists);

  std::vector<Layout> Best;
  for (const Scored &Entry : Finalists) {
    auto SameFamily = [&](const Layout &Other) {
      return familyOf(Space, Other) == familyOf(Space, Entry.Arrangement);
    };
    if (llvm::none_of(Best, SameFamily))
      Best.push_back(Entry.Arrangement);
  }
  return Best;
}

} // namespace warpfit
