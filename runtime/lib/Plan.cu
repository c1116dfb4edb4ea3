#include "Plan.h"

#include "ForEach.h"
#include "warpfit/inline.h"

#include <algorithm>

namespace warpfit::runtime {
namespace {

/// Enough to fill a large GPU. More would cost time whenever there is nothing to refresh.
constexpr size_t MaxWorkers = size_t(1) << 19;

template <class Word> struct Refresher {
  const uint32_t *Offsets;
  size_t Count;
  size_t WordsPerElement;
  size_t WordsPerOffset;
  const Word *Source;
  Word *Copy;
  size_t Workers;
  const uint64_t *When;
  uint64_t Now;

  WARPFIT_INLINE void operator()(size_t Worker) const {
    if (When && *When != Now)
      return;
    for (size_t Slot = Worker; Slot < Count; Slot += Workers) {
      uint32_t Offset = Offsets[Slot];
      for (size_t Part = 0; Offset != protocol::NoElement && Part < WordsPerElement; ++Part)
        Copy[(Slot * WordsPerElement) + Part] = Source[(Offset * WordsPerOffset) + Part];
    }
  }
};

} // namespace

void SitePlan::refresh(uint64_t Source, const uint64_t *When, uint64_t Now,
                       cudaStream_t Stream) const {
  size_t Workers = std::min(Elements.Count, MaxWorkers);
  auto InWordsOf = [&](auto Sample) {
    using Word = decltype(Sample);
    forEach(Stream, Workers,
            Refresher<Word>{Elements.Offsets.as<uint32_t>(), Elements.Count,
                            Elements.Bytes / sizeof(Word), Elements.Alignment / sizeof(Word),
                            reinterpret_cast<const Word *>(Source), Copy.as<Word>(), Workers, When,
                            Now});
  };
  if (Elements.Alignment >= sizeof(uint4))
    InWordsOf(uint4());
  else if (Elements.Alignment == sizeof(uint64_t))
    InWordsOf(uint64_t());
  else if (Elements.Alignment == sizeof(uint32_t))
    InWordsOf(uint32_t());
  else
    InWordsOf(uint8_t());
}

size_t Plan::bytes() const {
  size_t Total = Order.bytes();
  for (const SitePlan &Site : Sites)
    Total += Site.Elements.Offsets.bytes() + Site.Slots.bytes() + Site.Copy.bytes();
  return Total;
}

} // namespace warpfit::runtime
