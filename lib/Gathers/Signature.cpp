#include "Signature.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace warpfit {

size_t Signature::gathers() const {
  return llvm::count_if(Sites, [](const auto &Each) { return Each.second.Does == Role::Gather; });
}

unsigned Signature::packable() const {
  unsigned Bits = 0;
  for (auto [Number, Each] : llvm::enumerate(numbered()))
    Bits |= Each.second.Record != 0 ? 1U << Number : 0;
  return Bits;
}

bool Signature::canRehearse() const {
  return StoresLast && Moves == Mobility::Threads &&
         llvm::none_of(Written, [&](const Field &Each) { return Unseen.contains(Each); }) &&
         llvm::none_of(Sites, [](const auto &Each) {
           return Each.second.Does == Role::Reach || Each.second.Does == Role::Lookup;
         });
}

std::vector<std::pair<SiteText, Site>> Signature::numbered() const {
  std::vector<std::pair<SiteText, Site>> All(Sites.begin(), Sites.end());
  llvm::sort(All, [](const auto &A, const auto &B) {
    return std::tie(A.second.Does, A.first) < std::tie(B.second.Does, B.first);
  });
  return All;
}

std::set<Route> Signature::routes() const {
  std::set<Route> Ends = IdReaders, All;
  for (const SiteText &Each : llvm::make_first_range(Sites))
    Ends.insert(Each.Calls);
  for (const SiteText &Each : Rounded)
    Ends.insert(Each.Calls);
  for (Route Calls : Ends)
    for (; !Calls.empty(); Calls.pop_back())
      All.insert(Calls);
  return All;
}

static std::string clause(llvm::StringRef Name, llvm::ArrayRef<Field> Fields) {
  std::string Text;
  for (const Field &Each : Fields)
    Text += llvm::formatv(false, Each.Bytes == 0 ? " {0}" : " {0}.{1}.{2}", Each.Argument,
                          Each.Offset, Each.Bytes);
  return Fields.empty() ? "" : (Name + Text + "; ").str();
}

std::string Signature::description() const {
  std::array<std::vector<Field>, std::size(protocol::RoleNames)> ByRole;
  std::map<unsigned, std::set<Field>> ByRecord;
  for (const Site &Each : llvm::make_second_range(Sites)) {
    ByRole[size_t(Each.Does)].push_back(Each.Through);
    if (Each.Record != 0)
      ByRecord[Each.Record].insert(Each.Through);
  }
  std::string Text = clause("tail", llvm::to_vector(Tails));
  for (auto [Name, Pointers] : llvm::zip(protocol::RoleNames, ByRole))
    Text += clause(Name, Pointers);
  for (auto [Name, Fields] : {std::pair("writes", &Written), std::pair("restrict", &Restrict),
                              std::pair("stable", &Stable), std::pair("unseen", &Unseen),
                              std::pair("shaping", &Shaping), std::pair("placing", &Placing)})
    Text += clause(Name, llvm::to_vector(*Fields));
  for (const std::set<Field> &Each : llvm::make_second_range(ByRecord))
    Text += clause("together", llvm::to_vector(Each));
  return Text + "moves " + protocol::MobilityNames[size_t(Moves)];
}

Signature::Facts Signature::facts() const {
  std::vector<std::pair<unsigned, unsigned>> Places;
  for (const SiteText &Each : llvm::make_first_range(Sites))
    Places.push_back(Each.Position);
  return {description() + std::to_string(packable()), CanStage, StoresLast, IdReaders.size(),
          Places};
}

static void addFacts(const Signature &Own, Signature &Common) {
  for (auto Fields :
       {&Signature::Written, &Signature::Restrict, &Signature::Stable, &Signature::Unseen,
        &Signature::Shaping, &Signature::Placing, &Signature::Tails})
    (Common.*Fields).insert((Own.*Fields).begin(), (Own.*Fields).end());
  Common.Sites.insert(Own.Sites.begin(), Own.Sites.end());
  Common.IdReaders.insert(Own.IdReaders.begin(), Own.IdReaders.end());
  llvm::append_range(Common.Addends, Own.Addends);
  Common.Moves = std::min(Common.Moves, Own.Moves);
  Common.CanStage &= Own.CanStage;
  Common.StoresLast &= Own.StoresLast;
}

/// Fits the sites to one instantiation. A site that it never reaches does it no harm.
static bool reconcile(const Signature &Own, Signature &Common) {
  for (auto &[Where, Shared] : llvm::make_early_inc_range(Common.Sites)) {
    auto Found = Own.Sites.find(Where);
    bool IsPlain = Found == Own.Sites.end();
    const Site &Other = IsPlain ? Shared : Found->second;
    // One without gathers of its own never gets a plan, as long as it reaches none.
    bool IsHarmless =
        Own.Sites.empty() && Shared.Does != Role::Gather && Shared.Does != Role::Lookup;
    Shared.Record = Other.Record == 0 ? 0 : Shared.Record;
    if (IsPlain ? IsHarmless || !Own.Positions.contains(Where.Position) : Other == Shared)
      continue;
    if (!IsPlain && Shared.Through == Other.Through && Shared.isIndex() && Other.isIndex()) {
      Shared.Does = Role::Index;
    } else if (Shared.decidesPlan() || Other.decidesPlan()) {
      return false;
    } else {
      Common.Unseen.insert({Shared.Through, Other.Through});
      Common.Sites.erase(Common.Sites.find(Where));
    }
  }
  return true;
}

std::optional<Signature> commonSignature(llvm::ArrayRef<const Signature *> Instances) {
  Signature Common;
  for (const Signature *Each : Instances)
    if (!Each->Sites.empty())
      addFacts(*Each, Common);
  bool Fits = llvm::all_of(Instances, [&](const Signature *Each) {
    return reconcile(*Each, Common) && (Each->Sites.empty() || Each->Tails == Common.Tails);
  });
  return Fits && Common.Sites.size() <= MaxSites ? std::optional(Common) : std::nullopt;
}

} // namespace warpfit
