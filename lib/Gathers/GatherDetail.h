// What the gathers pass has to say about an array that is accessed irregularly.
#pragma once

#include "warpfit/Report/Finding.h"
#include "warpfit/Report/WarpMap.h"

namespace warpfit {

struct GatherDetail final : Detail {
  /// One warp's access if its indices are random. Missing where the trace did not reach it.
  std::optional<WarpMap> Sampled;
  /// The arrays that the indices come from.
  std::vector<std::string> Indices;

  static std::shared_ptr<const Detail> read(const llvm::json::Value &Json, llvm::json::Path At);

  std::vector<Remark> remarks(const Finding &Found) const override;
  void writeJson(llvm::json::OStream &Json) const override;
  std::vector<AccessNote> accesses(const Finding &Found) const override;
  void printComparison(const Finding &Found, llvm::raw_ostream &Out) const override;
  void addToPage(const Finding &Found, llvm::json::Object &Section) const override;
};

} // namespace warpfit
