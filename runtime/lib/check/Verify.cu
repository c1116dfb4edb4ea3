#include "Verify.h"

#include "device/ForEach.h"

namespace warpfit::runtime {

static void compareElements(const ListView &Old, const ListView &New, unsigned Threads,
                            uint32_t *First, Workspace &Work) {
  forEach(
      Work.Stream, Threads, WARPFIT_LAMBDA(size_t Thread) {
        for (unsigned Row = 0; Row < Old.rows(Thread); ++Row)
          if (Old.at(Thread, Row) != New.at(Thread, Row))
            lowerTo(First, uint32_t(Thread));
      });
}

static void compareValues(const SlotView &Served, const char *Values, const ListView &Names,
                          const Array &Of, const Request &Launch, uint32_t *First,
                          Workspace &Work) {
  const auto *Original = reinterpret_cast<const char *>(Of.in(Launch).Begin);
  size_t Bytes = Of.ElementBytes, Alignment = Of.Alignment;
  forEach(
      Work.Stream, Launch.threads(), WARPFIT_LAMBDA(size_t Thread) {
        size_t Job = Served.job(Thread);
        for (unsigned Row = 0; Served.isServed(Thread) && Row < Names.rows(Job); ++Row)
          for (size_t Byte = 0, Name = Names.at(Job, Row); Name != Gap && Byte < Bytes; ++Byte)
            if (Values[(Served.slot(Thread, Row) * Bytes) + Byte] !=
                Original[(Name * Alignment) + Byte])
              lowerTo(First, uint32_t(Job));
      });
}

std::optional<Difference> compare(const Plan &Made, const Reads &Recorded, const Reads &Actual,
                                  const Request &Launch, Workspace &Work) {
  const Geometry &Shape = Recorded.Shape;
  Words First = Work.gaps(1);
  for (const Array &Of : Recorded.Arrays)
    for (unsigned Site : Of.Sites) {
      std::optional<unsigned> Part = Made.Sites[Site].Part;
      if (!Part)
        continue;
      ListView Names = Recorded.Sites[Site].view(Shape);
      compareElements(Names, Actual.Sites[Site].view(Shape), Shape.Threads, First.data(), Work);
      if (!Of.isDeferrable())
        compareValues(SlotView(Made, Site, Recorded), Made.Copies[*Part].Values.data(), Names, Of,
                      Launch, First.data(), Work);
      if (uint32_t Thread = First.read(0, Work.Stream); Thread != Gap)
        return Difference{Site, Thread};
    }
  return std::nullopt;
}

} // namespace warpfit::runtime
