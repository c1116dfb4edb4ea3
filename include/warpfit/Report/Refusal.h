// Why, and where, warpfit leaves something alone.
#pragma once

#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace warpfit {

struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;

  bool isKnown() const { return Line != 0; }
  auto operator<=>(const Location &) const = default;
};

enum class Reason : uint8_t {
#define REASON(Enumerator, Name, Message) Enumerator,
#include "warpfit/Report/Reasons.def"
};

extern const unsigned ReasonCount;

llvm::StringRef nameOf(Reason Why);

struct Refusal {
  Reason Why{};
  std::string Subject;
  Location Where;

  /// The sentence for reports, with the place.
  std::string message() const;
};

/// Carries a refusal through code that returns `llvm::Expected`.
class RefusalError : public llvm::ErrorInfo<RefusalError> {
public:
  static char ID;

  explicit RefusalError(Refusal Cause) : Cause(std::move(Cause)) {}
  const Refusal &cause() const { return Cause; }
  void log(llvm::raw_ostream &Out) const override { Out << Cause.message(); }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

private:
  Refusal Cause;
};

llvm::Error refuse(Refusal Cause);

/// `Failure` must hold a refusal.
Refusal takeRefusal(llvm::Error Failure);

} // namespace warpfit
