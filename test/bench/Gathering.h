// Times a gathering kernel with the runtime and without it, in one process.
#pragma once

#include "Random.h"

constexpr int Million = 1 << 20;

struct Workload {
  /// Changes the input, before each launch.
  Work Change;
  Work Original;
  Work Rewritten;
  int Launches = 1000;
};

/// `whole` is the mean of the first launches, with planning and trials. Then come steady batches.
template <class Item>
void compare(const Workload &Kernel, const DeviceArray<Item> &Out, Row &Times) {
  auto WholeRun = [&](const Work &Launch) {
    auto Step = [&] {
      Kernel.Change();
      Launch();
    };
    return timeOf(Kernel.Launches, Step) / Kernel.Launches;
  };
  timeOf(3, Kernel.Original);
  Times.add("whole original", WholeRun(Kernel.Original));
  Times.add("whole warpfit", WholeRun(Kernel.Rewritten));
  expect(haveSameBits(resultOf(Kernel.Rewritten, Out), resultOf(Kernel.Original, Out)), "warpfit");
  Times.measure(std::max(Kernel.Launches / 50, 1),
                {{"original", Kernel.Original}, {"warpfit", Kernel.Rewritten}}, Kernel.Change);
}
