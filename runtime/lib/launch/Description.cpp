#include "Description.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

namespace warpfit::runtime {
namespace {

constexpr const char *FlagNames[] = {"writes", "restrict", "stable", "unseen"};

template <class Names> size_t positionIn(const Names &All, std::string_view Name) {
  return std::find(std::begin(All), std::end(All), Name) - std::begin(All);
}

Field parseField(std::string Text) {
  std::replace(Text.begin(), Text.end(), '.', ' ');
  Field Parsed;
  std::istringstream(Text) >> Parsed.Argument >> Parsed.Offset >> Parsed.Bytes;
  return Parsed;
}

Field moved(Field At, const std::vector<Field> &Tails, const protocol::Argument *Arguments) {
  for (const Field &Each : Tails)
    if (Each.Argument == At.Argument && At.Offset >= Each.Offset)
      At.Offset += Arguments[At.Argument].Bytes - Each.Offset - Each.Bytes;
  return At;
}

} // namespace

Description::Description(std::string_view Text, const protocol::Argument *Arguments) {
  std::vector<Field> Tails;
  std::istringstream Clauses{std::string(Text)};
  for (std::string Line; std::getline(Clauses, Line, ';');) {
    std::istringstream Items(Line);
    std::string Clause;
    Items >> Clause;
    Records += Clause == "together" ? 1 : 0;
    for (std::string Item; Items >> Item;) {
      if (Clause == "moves")
        Moves = Mobility(positionIn(protocol::MobilityNames, Item) % 4);
      else if (Clause == "tail")
        Tails.push_back(parseField(Item));
      else
        add(Clause, moved(parseField(Item), Tails, Arguments));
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
  size_t Flag = positionIn(FlagNames, Clause);
  size_t Does = positionIn(protocol::RoleNames, Clause);
  if (Clause == "shaping" || Clause == "placing") {
    (Clause == "shaping" ? Shaping : Placing).push_back(At);
  } else if (Flag < Flags.size()) {
    pointerAt(At).*Flags[Flag] = true;
  } else if (Clause == "together") {
    pointerAt(At).Record = Records;
  } else if (Does < std::size(protocol::RoleNames)) {
    const Pointer *Through = &pointerAt(At);
    Sites.push_back({Role(Does), unsigned(Through - Pointers.data())});
  } else {
    throw std::runtime_error("a later release of warpfit rewrote this kernel");
  }
}

} // namespace warpfit::runtime
