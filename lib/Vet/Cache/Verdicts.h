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
  void keep(const Evidence &Found, const std::set<std::string> &Headers) const;

private:
  const Unit &Original;
  Recall Entry;
};

} // namespace warpfit
