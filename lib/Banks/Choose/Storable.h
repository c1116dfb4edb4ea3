// The layouts that can be stored in source, where later edits must not make them wrong.
#pragma once

#include "Candidates.h"

namespace warpfit {

/// Notes in the lists of one group what can be stored. If that is the task, only that is left, and
/// the candidates of one number are spelled alike in all lists.
void markStorable(const PassInput &Input, llvm::MutableArrayRef<Shortlist> Lists);
/// The assignment for such a candidate of each list.
Assignment storedAssignmentOf(llvm::ArrayRef<Shortlist> Lists, llvm::ArrayRef<Layout> Layouts);

/// Whether an array has a stored layout, and another of that kind would be clearly better.
bool isOutgrown(const Shortlist &List);

} // namespace warpfit
