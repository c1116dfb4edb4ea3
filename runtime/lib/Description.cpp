#include "Description.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

namespace warpfit::runtime {
namespace {

using Names = std::initializer_list<std::string_view>;

size_t positionIn(Names All, std::string_view Name) {
  return std::find(All.begin(), All.end(), Name) - All.begin();
}

Field parseField(std::string Text) {
  std::replace(Text.begin(), Text.end(), '.', ' ');
  Field Parsed;
  std::istringstream(Text) >> Parsed.Argument >> Parsed.Offset >> Parsed.Bytes;
  return Parsed;
}

} // namespace

Description::Description(std::string_view Text) {
  std::istringstream Clauses{std::string(Text)};
  for (std::string Line; std::getline(Clauses, Line, ';');) {
    std::istringstream Items(Line);
    std::string Clause;
    Items >> Clause;
    for (std::string Item; Items >> Item;) {
      if (Clause == "moves")
        Moves = Mobility(positionIn({"nothing", "blocks", "warps", "threads"}, Item) % 4);
      else
        add(Clause, parseField(Item));
    }
  }
}

Description::Pointer &Description::pointerAt(const Field &At) {
  for (Pointer &Known : Pointers)
    if (Known.At.Argument == At.Argument && Known.At.Offset == At.Offset)
      return Known;
  return Pointers.emplace_back(Pointer{At});
}

void Description::add(std::string_view Clause, const Field &At) {
  constexpr std::array Flags = {&Pointer::IsWritten, &Pointer::IsRestrict, &Pointer::IsStable,
                                &Pointer::IsUnseen};
  size_t Flag = positionIn({"writes", "restrict", "stable", "unseen"}, Clause);
  size_t Does = positionIn({"gather", "index", "guard", "companion", "output", "reach"}, Clause);
  if (Clause == "shaping" || Clause == "placing") {
    (Clause == "shaping" ? Shaping : Placing).push_back(At);
  } else if (Flag < Flags.size()) {
    pointerAt(At).*Flags[Flag] = true;
  } else if (Does <= size_t(Role::Reach)) {
    const Pointer *Through = &pointerAt(At);
    Sites.push_back({Role(Does), unsigned(Through - Pointers.data())});
  } else {
    throw std::runtime_error("a later release of warpfit rewrote this kernel");
  }
}

} // namespace warpfit::runtime
