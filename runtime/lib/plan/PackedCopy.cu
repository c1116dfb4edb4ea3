#include "PackedCopy.h"

#include "device/ForEach.h"

#include "warpfit/bits.h"

namespace warpfit::runtime {
namespace {

constexpr unsigned WordBytes = sizeof(uint32_t);

/// Where one word of each record comes from. Padding has no elements.
struct WordSource {
  uint64_t Begin;
  unsigned Stride, FirstRecord, Count;
};

/// A worker fills one vector, so that both the loads and the stores of a warp are contiguous.
struct Interleaver {
  WordSource Sources[PackedCopy::MaxRecordBytes / WordBytes];
  unsigned WordBits;
  uint4 *Values;

  WARPFIT_INLINE uint32_t word(size_t Number) const {
    const WordSource &From = Sources[Number & ((1U << WordBits) - 1)];
    unsigned Element = unsigned(Number >> WordBits) - From.FirstRecord;
    return Element < From.Count
               ? *reinterpret_cast<const uint32_t *>(From.Begin + (uint64_t(Element) * From.Stride))
               : 0;
  }

  WARPFIT_INLINE void operator()(size_t Vector) const {
    size_t First = Vector * (sizeof(uint4) / WordBytes);
    Values[Vector] = {word(First), word(First + 1), word(First + 2), word(First + 3)};
  }
};

} // namespace

void PackedCopy::refresh(const Request &Launch, std::vector<protocol::PackedSite> &Sites) const {
  Interleaver Work{{}, detail::shiftOf(RecordBytes / WordBytes), Values.data()};
  for (const auto &[Of, FirstRecord, Offset] : Columns) {
    uint64_t Begin = Of.in(Launch).Begin;
    if (Begin % Of.Alignment != 0 || !Footprint::canReadAlways(Of, Launch))
      throw std::runtime_error(
          "what a plan reads may overlap an output, or is not in one allocation");
    for (unsigned Part = 0; Part < Of.ElementBytes; Part += WordBytes)
      Work.Sources[(Offset + Part) / WordBytes] = {Begin + Part, Of.ElementBytes,
                                                   unsigned(FirstRecord), unsigned(Of.names())};
    char *First = reinterpret_cast<char *>(Values.data()) + (FirstRecord * RecordBytes) + Offset;
    for (unsigned Site : Of.Sites)
      Sites[Site] = {Begin, First, unsigned(Of.Bytes), RecordBytes / Of.ElementBytes};
  }
  forEach(Launch->Stream, Values.size(), Work);
}

} // namespace warpfit::runtime
