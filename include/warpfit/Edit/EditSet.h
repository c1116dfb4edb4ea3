// Edits that apply together or not at all.
#pragma once

#include "warpfit/Edit/Span.h"

#include <set>

namespace warpfit {

/// An edit that is made twice counts once, since instantiations share their text.
class EditSet {
public:
  void replace(const Span &Old, const llvm::Twine &New);
  /// Wraps nest. Of two around the same text, the later is the outer one.
  void wrap(const Span &Inner, const llvm::Twine &Prefix, const llvm::Twine &Suffix);
  /// Adds a declaration after the one that ends where `Previous` does.
  void append(const Span &Previous, const llvm::Twine &Text);

  void merge(const EditSet &Other);
  /// Takes over the edits that `Other` makes within a declaration that is being copied.
  void mergeInside(const EditSet &Other, const Span &Declaration);
  /// Includes a runtime header in the main file and in each that `Users` edits, on a blank line if
  /// one comes before the code.
  void include(const Unit &Parsed, llvm::StringRef Header, const EditSet &Users);

  bool empty() const { return Edits.empty(); }
  bool replaces(const Span &Old) const;
  /// One span in each file that changes.
  std::vector<Span> files() const;

  /// The edited text of `Range`. Refuses if two edits collide, or one lies elsewhere in its file.
  llvm::Expected<std::string> render(const Unit &Parsed, const Span &Range) const;
  llvm::Expected<FileContents> apply(const Unit &Parsed) const;

private:
  /// The order of edits that start at the same byte.
  enum class Role : uint8_t { Suffix, Appended, Prefix, Replacement };

  struct Edit {
    Span Target;
    Role Kind;
    /// The length of the wrapped text.
    unsigned Reach;
    std::string Text;
    /// The other half of a wrap, which tells two equal halves apart.
    std::string Partner;
  };

  void add(Edit Added);

  std::vector<Edit> Edits;
  std::set<
      std::tuple<llvm::StringRef, unsigned, unsigned, Role, unsigned, std::string, std::string>>
      Seen;
};

/// `Copy` on lines of its own that are numbered like `Original`'s, for `EditSet::append`.
std::string numberedLike(const Unit &Parsed, const Span &Original, llvm::StringRef Copy);

/// Returns the numbering to the line that `Previous` ends on.
std::string resumeAfter(const Unit &Parsed, const Span &Previous);

} // namespace warpfit
