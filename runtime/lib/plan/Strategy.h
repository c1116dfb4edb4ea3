// The ways of filling in a plan. Each is one file in strategies/.
#pragma once

#include "Plan.h"
#include "select/Forecast.h"

#include <array>

namespace warpfit::runtime {

/// Gives the order of the units of threads.
using Arrangement = Words (*)(const Reads &Recorded, Workspace &Work);

struct Strategy {
  const char *Name;
  Variant Kernel;
  /// Null for a strategy that leaves threads where they are.
  Arrangement Arrange;
  /// Gives the gathers their copies and slots. After `Arrange`, the lists are in the new order and
  /// are the strategy's to overwrite.
  void (*Fill)(Reads &Lists, Plan &Made, Workspace &Work);
  /// What a launch would spend on one gathered array, in `Forecast`'s units. Null for a strategy
  /// that runs only when it is forced.
  double (*Cost)(const Traffic &Gathered, const Forecast &Model);

  /// Whether its plans are made from lists of reads, and hold only while the indices do.
  bool needsIndices() const { return Kernel != Variant::Packed; }
};

extern const Strategy Duplicate, Reposition, Pad, Share, ShareBySeeds, Bin, Pack;

inline constexpr std::array Strategies = {&Duplicate,    &Reposition, &Pad, &Share,
                                          &ShareBySeeds, &Bin,        &Pack};

const Strategy *strategyNamed(std::string_view Name);

/// The two clusterings, which give threads that read the same elements neighbouring places.
Words clusterByWorkingSets(const Reads &Recorded, Workspace &Work);
Words clusterBySeeds(const Reads &Recorded, Workspace &Work);

/// The order of the threads, which is empty where the strategy or the kernel leaves them.
Words arrange(const Strategy &Chosen, const Reads &Recorded, Workspace &Work);

/// `Order` may have been made for earlier indices, since every order is legal.
Plan makePlan(const Strategy &Chosen, const Reads &Recorded, const Words &Order, Workspace &Work);

/// Lets the listed sites that are no gathers follow their threads, in a plan that has an order.
void addFollowers(const Reads &Recorded, Plan &Made, Workspace &Work);

/// The transactions of the gathers in one launch, without a plan and with one.
uint64_t transactions(const Reads &Recorded, Workspace &Work);
uint64_t transactions(const Reads &Recorded, const Plan &Made, Workspace &Work);

} // namespace warpfit::runtime
