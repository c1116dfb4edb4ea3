// The part of a finding that only its pass understands, and all that reports and editors ask of it.
#pragma once

#include "warpfit/Support/Location.h"

#include <functional>
#include <memory>

namespace warpfit {

struct Finding;

struct Remark {
  Location Where;
  std::string Text;
};

struct Waste {
  uint64_t Count = 0;
  /// Such as "wavefront".
  llvm::StringRef Unit;
};

struct Drawing {
  std::string Text;
  /// How to read it.
  std::string Legend;
};

/// One place in the source that accesses a finding's array.
struct AccessNote {
  Location Where;
  bool IsWasteful = false;
  /// How many times the ideal it costs, and that as an editor shows it beside the access, if it does.
  unsigned Degree = 1;
  std::string Hint;
  /// What takes the place of the finding's first remark there.
  std::string Headline;
  /// A clause on its cost, before and after the fix.
  std::string Description;
  /// Unset where there is nothing to draw.
  std::function<Drawing(size_t MaxRows)> Draw;
};

/// One way to fix a finding.
struct FixOffer {
  std::string Title;
  /// What the pass then gets in `Focus::Option`. Nothing for the best way.
  std::optional<unsigned> Option;
};

/// It does not change, so copies of a finding share it.
class Detail {
public:
  virtual ~Detail() = default;

  /// What is wrong, and then the notes on it.
  virtual std::vector<Remark> remarks(const Finding &Found) const = 0;
  /// Those that can be stored in the source, the best first.
  virtual std::vector<FixOffer> fixes(const Finding & /*Found*/) const { return {}; }

  /// Adds its fields to the finding's.
  virtual void writeJson(llvm::json::OStream & /*Json*/) const {}
  /// A copy with other places. Null if it has none.
  virtual std::shared_ptr<const Detail>
  withPlaces(llvm::function_ref<void(Location &)> /*Change*/) const {
    return nullptr;
  }
  virtual Waste waste() const { return {}; }
  /// The most wasteful first.
  virtual std::vector<AccessNote> accesses(const Finding & /*Found*/) const { return {}; }
  /// A sentence on what the figures leave out, if they do.
  virtual llvm::StringRef caveat() const { return ""; }
  /// Whether accesses are missing, so that a clean finding may hide a problem.
  virtual bool isPartial() const { return false; }
  /// What `explain` ends with.
  virtual void printComparison(const Finding & /*Found*/, llvm::raw_ostream & /*Out*/) const {}
  /// Adds to what page.mustache is given for the finding.
  virtual void addToPage(const Finding & /*Found*/, llvm::json::Object & /*Section*/) const {}
};

} // namespace warpfit
