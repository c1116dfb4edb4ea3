// The plans of <warpfit/plan.h>.
#include "Strategy.h"
#include "device/ForEach.h"

#include "warpfit/plan.h"

namespace warpfit {

using namespace runtime;

struct detail::ManualPlan::Parts {
  Array Table;
  Plan Made;
};

static List listOf(const detail::ManualRequest &Wanted, const Geometry &Shape, Workspace &Work) {
  List Elements = List::withRows(std::vector<uint32_t>(Shape.warps(), Wanted.ReadsPerThread),
                                 Shape.Lanes, Work.Stream);
  Elements.Items = Work.gaps(Elements.Positions);
  Words Faults = Work.zeros(1);
  uint32_t *IsBeyond = Faults.data();
  ListView Names = Elements.view(Shape);
  forEach(
      Work.Stream, Shape.Threads, WARPFIT_LAMBDA(size_t Thread) {
        for (unsigned Row = 0; Row < Wanted.ReadsPerThread; ++Row) {
          int Index = Wanted.Indices[(size_t(Row) * Wanted.Threads) + Thread];
          if (Index >= 0 && size_t(Index) >= Wanted.TableLength)
            *IsBeyond = 1;
          else if (Index >= 0)
            Names.at(Thread, Row) = Index * (Wanted.ElementBytes / Wanted.ElementAlignment);
        }
      });
  if (Faults.read(0, Work.Stream) != 0)
    throw std::runtime_error("an index is beyond the table");
  return Elements;
}

detail::ManualPlan::ManualPlan(const ManualRequest &Wanted, cudaStream_t Stream)
    : Made(std::make_shared<Parts>()) {
  const Strategy *Chosen = strategyNamed(Wanted.Strategy);
  if (!Chosen || Chosen->Kernel == Variant::Staged || !Chosen->needsIndices())
    throw std::runtime_error("the strategy is not duplicate, reposition, pad or bin");
  if (Wanted.Threads == 0 || Wanted.ReadsPerThread == 0 || Wanted.TableLength == 0 ||
      Wanted.TableLength >= MaxPositions / (Wanted.ElementBytes / Wanted.ElementAlignment))
    throw std::runtime_error("there is nothing to read, or the table is too long");

  Made->Table = {0,
                 Role::Gather,
                 Wanted.ElementBytes,
                 Wanted.ElementAlignment,
                 0,
                 Wanted.TableLength * Wanted.ElementBytes,
                 {0}};
  Workspace Work(Stream);
  Geometry Shape{Wanted.Threads, Wanted.Threads};
  Shape.IsForced = true;
  Reads Lists{Shape, {Made->Table}, {listOf(Wanted, Shape, Work)}, Wanted.Threads};
  Made->Made = makePlan(*Chosen, Lists, arrange(*Chosen, Lists, Work), Work);
  if (!Made->Made.Unserved.empty())
    throw std::runtime_error("a plan would exceed the memory budget");
}

void detail::ManualPlan::refresh(const void *Table, cudaStream_t Stream) {
  enqueue({Made->Made.Copies.front().refresh(Made->Table, reinterpret_cast<uint64_t>(Table), {})},
          {}, Stream);
}

GatherView<char> detail::ManualPlan::view() const {
  const List &Slots = Made->Made.Sites.front().Slots;
  return {Made->Made.Order.data(), Slots.Items.data(), Made->Made.Copies.front().Values.data(),
          Slots.PerWarp};
}

size_t detail::ManualPlan::bytes() const { return Made->Made.bytes(); }

} // namespace warpfit
