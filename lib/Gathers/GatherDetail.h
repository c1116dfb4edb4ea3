// What the gathers pass has to say about an array that is accessed irregularly.
#pragma once

#include "warpfit/Report/Finding.h"

namespace warpfit {

struct GatherDetail final : Detail {
  std::vector<Remark> remarks(const Finding &Found) const override {
    std::vector<Remark> All = {
        {Found.Where, "irregular access to '" + Found.Name + "' in '" + Found.Kernel + "'"}};
    if (!Found.Declined)
      All.emplace_back(Found.Where,
                       "the runtime can serve it from a plan, where that measures faster");
    return All;
  }

  static std::shared_ptr<const Detail> read(const llvm::json::Value & /*Json*/,
                                            llvm::json::Path /*At*/) {
    return std::make_shared<GatherDetail>();
  }
};

} // namespace warpfit
