// nvcc decides what to unroll before it has simplified a layout's arithmetic. A loop that it then
// leaves rolled, with strides that are no longer constants, can cost more than the conflict did.
#include "Group.h"

namespace warpfit {

using namespace clang;

/// Null if there is none, or it has a pragma of its own.
static const Stmt *innermostLoopAt(const Unit &Parsed, const FunctionDecl &Function,
                                   unsigned Line) {
  const Stmt *Found = nullptr;
  forEachStatement(*Function.getBody(), [&](const Stmt &Each) {
    if (isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(Each) &&
        Parsed.locate(Each.getBeginLoc()).Line <= Line &&
        Line <= Parsed.locate(Each.getEndLoc()).Line)
      Found = &Each;
  });
  return Found && !isa_and_nonnull<AttributedStmt>(Parsed.index().bodyOf(Function).parentOf(*Found))
             ? Found
             : nullptr;
}

bool Group::keepUnrolled(const Unit &Parsed, const std::set<unsigned> &Lines) {
  std::map<std::pair<CallPath, const FunctionDecl *>, Change> Scopes;
  std::set<std::pair<CallPath, const Stmt *>> Unrolled;
  for (const Change &Each : Found.Changes) {
    Scopes.try_emplace({Each.Path, Each.Function}, Each);
    Unrolled.emplace(Each.Path, Each.Loop);
  }
  size_t Before = Found.Changes.size();
  for (Change &Added : llvm::make_second_range(Scopes))
    for (unsigned Line : Lines) {
      Added.Kind = ChangeKind::Unroll;
      Added.Loop = innermostLoopAt(Parsed, *Added.Function, Line);
      if (Added.Loop && Unrolled.emplace(Added.Path, Added.Loop).second)
        Found.Changes.push_back(Added);
    }
  return Found.Changes.size() > Before;
}

} // namespace warpfit
