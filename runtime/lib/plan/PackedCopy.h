// A copy of several arrays that are read at the same index, with a record for each index.
#pragma once

#include "Reads.h"

namespace warpfit::runtime {

struct PackedCopy {
  static constexpr unsigned MaxRecordBytes = 64;

  struct Column {
    /// All sites that read elements of one size through one pointer.
    Array Of;
    /// The record of its first element, and its place in each record.
    size_t FirstRecord = 0;
    unsigned Offset = 0;
  };

  /// Enqueues the filling of `Values`, and points the sites at it. Throws if the launch could write
  /// one of the arrays.
  void refresh(const Request &Launch, std::vector<protocol::PackedSite> &Sites) const;

  std::vector<Column> Columns;
  /// A power of two.
  unsigned RecordBytes = 0;
  Buffer<uint4> Values;
};

} // namespace warpfit::runtime
