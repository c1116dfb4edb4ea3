#include "Experiment.h"

#include "warpfit/Banks/BankDetail.h"
#include "warpfit/Banks/Banks.h"
#include "warpfit/Strides/Strides.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

namespace warpfit {
namespace {

using Choices = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;

bool isDeclinedFor(const Finding &Found, std::initializer_list<Reason> Causes) {
  return Found.Declined && llvm::is_contained(Causes, Found.Declined->Why);
}

/// What a build has done.
std::string choiceIn(const Finding &Found) {
  if (Found.Outcome != Status::Fixable)
    return choice::Off;
  return Found.FoundBy == &BanksPass
             ? BankDetail::of(Found).Layouts.front().Arrangement.annotation()
             : choice::On;
}

/// The likeliest first, and without off. What only the estimate declined is worth a timing too.
std::vector<std::string> choicesFor(const Finding &Found) {
  bool IsFixed = Found.Outcome == Status::Fixable;
  std::vector<std::string> All;
  if (Found.FoundBy != &BanksPass && IsFixed)
    All = {choice::On};
  else if (Found.FoundBy == &StridesPass &&
           isDeclinedFor(Found, {Reason::NoGain, Reason::Resources, Reason::Loop}))
    All = {choice::AnyGain};
  else if (Found.FoundBy == &BanksPass && !BankDetail::of(Found).IsDictated &&
           (IsFixed || isDeclinedFor(Found, {Reason::NoGain, Reason::Resources, Reason::Guess})))
    for (const Remedy &Each : BankDetail::of(Found).Layouts)
      All.push_back(Each.Arrangement.annotation());
  return All;
}

/// Knobs that turn together: all instantiations of one declaration, or of one kernel's text.
struct Dimension {
  std::vector<Knob> Knobs;
  /// By knob: warpfit's own choice, and all that are open.
  Combination Usual;
  std::vector<Choices> Open;

  void add(const Finding &Found) {
    Knob Own = Knob::of(Found);
    size_t At = llvm::find_if(Knobs, [&](const Knob &Each) { return Each.key() == Own.key(); }) -
                Knobs.begin();
    if (At == Knobs.size()) {
      Knobs.push_back(Own);
      Usual.emplace_back(choice::Off);
      Open.emplace_back();
    }
    Usual[At] = Found.Outcome == Status::Fixable ? choiceIn(Found) : Usual[At];
    Open[At].insert_range(choicesFor(Found));
  }

  std::vector<Combination> options(bool SharesText) const {
    Choices Shared;
    size_t Ranks = 0;
    for (const Choices &Each : Open) {
      Shared.insert_range(Each);
      Ranks = std::max(Ranks, SharesText ? Shared.size() : Each.size());
    }
    std::vector<Combination> All(Ranks);
    for (auto [Rank, Option] : llvm::enumerate(All))
      for (const Choices &Each : Open)
        Option.push_back(SharesText ? Shared[Rank] : Each[std::min(Rank, Each.size() - 1)]);
    // Where the estimate has doubts about one array, the others may do better without it.
    Combination Off(Knobs.size(), choice::Off);
    All.insert(Usual == Off ? All.begin() + 1 : All.end(), Off);
    return All;
  }
};

/// After none and warpfit's own, those that stray least from the likeliest choices.
Experiment experimentOf(llvm::ArrayRef<const Dimension *> Parts, unsigned Most, bool SharesText) {
  Experiment Result;
  Combination Usual;
  std::vector<std::vector<Combination>> Options;
  for (const Dimension *Each : Parts) {
    llvm::append_range(Result.Knobs, Each->Knobs);
    llvm::append_range(Usual, Each->Usual);
    Options.push_back(Each->options(SharesText));
  }
  auto Add = [&](const Combination &Chosen) {
    if (!llvm::is_contained(Result.Combinations, Chosen))
      Result.Combinations.push_back(Chosen);
  };
  Add(Combination(Usual.size(), choice::Off));
  Add(Usual);
  std::set<std::pair<size_t, std::vector<size_t>>> Frontier = {
      {0, std::vector<size_t>(Parts.size())}};
  while (!Frontier.empty() && Result.Combinations.size() < Most) {
    auto [Distance, Ranks] = Frontier.extract(Frontier.begin()).value();
    Combination Chosen;
    for (auto [Rank, Offered] : llvm::zip(Ranks, Options)) {
      llvm::append_range(Chosen, Offered[Rank]);
      if (++Rank < Offered.size())
        Frontier.emplace(Distance + 1, Ranks);
      --Rank;
    }
    Add(Chosen);
  }
  return Result;
}

/// A shared array's line, or a pass with the name of a kernel's template.
std::string textOf(const Finding &Found) {
  if (Found.FoundBy == &BanksPass)
    return Found.Where.File + ":" + std::to_string(Found.Where.Line);
  return (Found.FoundBy->Name + " " + llvm::StringRef(Found.Kernel).split('<').first).str();
}

} // namespace

Knob Knob::of(const Finding &Found) {
  Knob Own{Found.Symbol, Found.Code, Found.FoundBy->Name.str(), "", Found.Where};
  if (Found.FoundBy == &BanksPass)
    Own.Array = BankDetail::of(Found).Label.empty() ? Found.Name : BankDetail::of(Found).Label;
  return Own;
}

std::vector<std::string> Experiment::symbols() const {
  Choices All;
  All.insert_range(llvm::map_range(Knobs, std::mem_fn(&Knob::Symbol)));
  return All.takeVector();
}

const Combination &Experiment::combinationIn(size_t Build) const {
  return Combinations[Build < Combinations.size() ? Build : 0];
}

void Experiment::correct(size_t Build, llvm::ArrayRef<Finding> Findings) {
  if (Build >= Combinations.size())
    return;
  for (auto [Own, Chosen] : llvm::zip(Knobs, Combinations[Build])) {
    auto Applied = llvm::find_if(Findings, [&](const Finding &Each) {
      return Each.Symbol == Own.Symbol && Each.Outcome == Status::Fixable &&
             Knob::of(Each).key() == Own.key();
    });
    if (Applied == Findings.end())
      Chosen = choice::Off;
    else if (!Own.Array.empty())
      Chosen = choiceIn(*Applied);
  }
}

std::string Experiment::describe(const Combination &Chosen) const {
  Choices Parts;
  for (auto [Own, Choice] : llvm::zip(Knobs, Chosen))
    Parts.insert((Own.Array.empty() ? Own.Pass : Own.Array) + ": " + Choice);
  return llvm::join(Parts, "; ");
}

size_t Agenda::builds() const {
  size_t Most = 1;
  for (const Experiment &Each : Experiments)
    Most = std::max(Most, Each.Combinations.size());
  return Most;
}

Agenda agendaFor(llvm::ArrayRef<Finding> Findings, unsigned MaxBuilds, bool SharesText) {
  Agenda Result;
  std::map<std::string, Dimension> ByText;
  for (const Finding &Each : Findings)
    if (!choicesFor(Each).empty())
      ByText[textOf(Each)].add(Each);
    else if (isDeclinedFor(Each, {Reason::Cold}))
      Result.Bystanders.push_back(Knob::of(Each));
    else
      Result.Bystanders.push_back({Each.Symbol, Each.Code});

  llvm::EquivalenceClasses<const Dimension *> Joined;
  std::map<std::string, const Dimension *> ByKernel;
  for (const Dimension &Each : llvm::make_second_range(ByText))
    for (const Knob &Own : Each.Knobs)
      Joined.unionSets(ByKernel.try_emplace(Own.Symbol, &Each).first->second, &Each);
  llvm::MapVector<const Dimension *, std::vector<const Dimension *>> Groups;
  for (const Dimension &Each : llvm::make_second_range(ByText))
    Groups[Joined.getLeaderValue(&Each)].push_back(&Each);
  for (const auto &Parts : llvm::make_second_range(Groups))
    Result.Experiments.push_back(experimentOf(Parts, MaxBuilds, SharesText));
  return Result;
}

} // namespace warpfit
