#include "PackedCopy.h"

#include "device/ForEach.h"

#include "warpfit/bits.h"

namespace warpfit::runtime {
namespace {

constexpr unsigned WordBytes = sizeof(uint32_t);
constexpr unsigned WordsPerVector = sizeof(uint4) / WordBytes;
constexpr unsigned Batch = 4;
constexpr unsigned TileVectors = Batch * protocol::WarpLanes;

/// Where one word of each record comes from. Padding has no elements.
struct WordSource {
  uint64_t Begin;
  unsigned Stride, FirstRecord, Count;
};

/// A worker fills vectors that lie a warp apart, so that both the loads and the stores of a warp are
/// contiguous. They all hold the same words of their records.
struct Interleaver {
  WordSource Sources[PackedCopy::MaxRecordBytes / WordBytes];
  unsigned WordBits;
  uint4 *Values;
  size_t Vectors;

  WARPFIT_INLINE void operator()(size_t Worker) const {
    size_t First = (Worker / protocol::WarpLanes * TileVectors) + (Worker % protocol::WarpLanes);
    uint32_t Words[Batch][WordsPerVector] = {};
    for (unsigned Part = 0; Part < WordsPerVector; ++Part) {
      size_t Word = (First * WordsPerVector) + Part;
      WordSource From = Sources[Word & ((1U << WordBits) - 1)];
      unsigned Element = unsigned(Word >> WordBits) - From.FirstRecord;
      for (unsigned Each = 0; Each < Batch;
           ++Each, Element += protocol::WarpLanes * WordsPerVector >> WordBits)
        if (Element < From.Count)
          Words[Each][Part] =
              *reinterpret_cast<const uint32_t *>(From.Begin + (uint64_t(Element) * From.Stride));
    }
    for (unsigned Each = 0; Each < Batch; ++Each)
      if (size_t At = First + (size_t(Each) * protocol::WarpLanes); At < Vectors)
        Values[At] = {Words[Each][0], Words[Each][1], Words[Each][2], Words[Each][3]};
  }
};

} // namespace

void PackedCopy::refresh(const Request &Launch, std::vector<protocol::PackedSite> &Sites) const {
  Interleaver Work{{}, detail::shiftOf(RecordBytes / WordBytes), Values.data(), Values.size()};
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
  forEach(Launch->Stream, (Values.size() + TileVectors - 1) / TileVectors * protocol::WarpLanes,
          Work);
}

} // namespace warpfit::runtime
