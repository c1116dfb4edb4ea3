// Holds a client's message to the protocol, before any handler sees it.
#pragma once

#include "llvm/Support/LSP/Protocol.h"

namespace warpfit {

enum class Phase : uint8_t { Starting, Serving, ShutDown };

struct Screened {
  llvm::json::Value Id = nullptr;
  bool IsAdmitted = false;
  /// What to answer with. A notification that comes at the wrong time gets no answer.
  std::optional<llvm::lsp::ErrorCode> Error;
  std::string Problem;
};

Screened screen(llvm::StringRef Text, Phase Now);

} // namespace warpfit
