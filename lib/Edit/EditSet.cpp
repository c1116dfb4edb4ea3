#include "warpfit/Edit/EditSet.h"

#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

void EditSet::add(Edit Added) {
  const Span &At = Added.Target;
  if (Seen.emplace(At.Path, At.Begin, At.End, Added.Kind, Added.Reach, Added.Text, Added.Partner)
          .second)
    Edits.push_back(std::move(Added));
}

void EditSet::replace(const Span &Old, const llvm::Twine &New) {
  // Line breaks in the old text stay, so that every line keeps its number.
  std::string Text = New.str();
  for (size_t Lines = llvm::StringRef(Text).count('\n'); Lines < Old.text().count('\n'); ++Lines)
    Text += Old.newline();
  add({Old, Role::Replacement, 0, Text});
}

void EditSet::wrap(const Span &Inner, const llvm::Twine &Prefix, const llvm::Twine &Suffix) {
  add({Inner.before(), Role::Prefix, Inner.End - Inner.Begin, Prefix.str(), Suffix.str()});
  add({Inner.after(), Role::Suffix, Inner.End - Inner.Begin, Suffix.str(), Prefix.str()});
}

void EditSet::append(const Span &Previous, const llvm::Twine &Text) {
  add({Previous.after(), Role::Appended, 0, Text.str()});
}

void EditSet::merge(const EditSet &Other) {
  for (const Edit &Each : Other.Edits)
    add(Each);
}

void EditSet::mergeInside(const EditSet &Other, const Span &Declaration) {
  for (const Edit &Each : Other.Edits)
    if (Declaration.contains(Each.Target) && Each.Target.Begin < Declaration.End &&
        Each.Target.End > Declaration.Begin)
      add(Each);
}

bool EditSet::replaces(const Span &Old) const {
  return llvm::any_of(Edits, [&](const Edit &Each) { return Each.Target.contains(Old); });
}

std::vector<Span> EditSet::files() const {
  std::vector<Span> Files;
  for (const Edit &Each : Edits)
    if (llvm::none_of(Files, [&](const Span &File) { return File.Path == Each.Target.Path; }))
      Files.push_back(Each.Target);
  return Files;
}

llvm::Expected<std::string> EditSet::render(const Unit &Parsed, const Span &Range) const {
  std::vector<const Edit *> Ordered;
  for (const Edit &Each : Edits)
    if (Each.Target.Path == Range.Path)
      Ordered.push_back(&Each);
  auto Order = [&](const Edit *Each) {
    int64_t Age = Each - Edits.data(), Outward = Each->Kind == Role::Prefix ? -1 : 1;
    return std::tuple(Each->Target.Begin, Each->Kind, Outward * Each->Reach, Outward * Age);
  };
  llvm::sort(Ordered, [&](const Edit *A, const Edit *B) { return Order(A) < Order(B); });

  std::string Text;
  unsigned Copied = Range.Begin;
  for (const Edit *Each : Ordered) {
    const Span &At = Each->Target;
    if (At.Begin < Copied || At.End > Range.End)
      return refuse(Parsed.refusal(Reason::Conflict, "this code", At.Start));
    Text += Range.Bytes.slice(Copied, At.Begin);
    Text += Each->Text;
    Copied = At.End;
  }
  return Text + Range.Bytes.slice(Copied, Range.End).str();
}

llvm::Expected<FileContents> EditSet::apply(const Unit &Parsed) const {
  FileContents Contents;
  for (const Span &File : files())
    if (llvm::Error Failure =
            render(Parsed, File.between(0, File.Bytes.size())).moveInto(Contents[File.Path.str()]))
      return Failure;
  return Contents;
}

static std::string lineDirective(const Unit &Parsed, const Span &At) {
  return llvm::formatv("{0}#line {1}{0}", At.newline(), Parsed.locate(At.Start).Line);
}

std::string numberedLike(const Unit &Parsed, const Span &Original, llvm::StringRef Copy) {
  return lineDirective(Parsed, Original) + Copy.str();
}

std::string resumeAfter(const Unit &Parsed, const Span &Previous) {
  return lineDirective(Parsed, Previous.after());
}

} // namespace warpfit
