// Keeps the evidence on a rewritten text, so that a later run neither parses nor builds that text.
#pragma once

#include "Recall.h"

#include "warpfit/Vet/Evidence.h"

namespace warpfit {

class KeptEvidence {
public:
  /// `Question` is what else decides the pass's measurements.
  KeptEvidence(const Unit &Original, const DeviceIdentity &Identity, const FileContents &Text,
               llvm::StringRef Question);

  std::optional<Evidence> find() const;
  /// Without `SuitsAnyHostCode`, it is found again only for this very host code.
  void keep(const Evidence &Found, const std::set<std::string> &Headers,
            bool SuitsAnyHostCode) const;

private:
  const Unit &Original;
  Recall Entry;
  std::string HostCode;
};

} // namespace warpfit
