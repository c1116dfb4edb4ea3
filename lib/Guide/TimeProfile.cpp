#include "Entries.h"

#include "warpfit/Support/Files.h"
#include "warpfit/Support/Json.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

#include <cmath>
#include <set>

namespace warpfit {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

constexpr int ProfileVersion = 1;
constexpr double ColdShare = 0.01;
/// Of one launch, where a profile does not say.
constexpr double UsualNoise = 0.03;

bool readEntry(const json::Value &Json, ProfileEntry &Read, json::Path At) {
  json::ObjectMapper Fields(Json, At);
  KernelTime &Time = Read.Time;
  std::optional<double> Noise;
  if (!Fields || !Fields.map("symbol", Read.Symbol) || !Fields.mapOptional("serves", Read.Served) ||
      !Fields.map("launches", Time.Launches) || !Fields.map("total_us", Time.Total) ||
      !Fields.map("noise_us", Noise) || !readShapes(Json, Time.Shapes, At))
    return false;
  Time.Noise =
      Noise.value_or(UsualNoise * Time.Total / std::sqrt(std::max(double(Time.Launches), 1.0)));
  if (Time.Total >= 0 && Time.Noise >= 0 && Time.Total + Time.Noise < 1e18)
    return true;
  At.report("a time is out of range");
  return false;
}

llvm::Expected<std::vector<ProfileEntry>> entriesOf(StringRef Text) {
  std::optional<std::vector<ProfileEntry>> Entries;
  if (!withoutByteOrderMark(Text).ltrim().starts_with("{")) {
    if (llvm::Error Failure = parseKernelSummary(withoutByteOrderMark(Text)).moveInto(Entries))
      return Failure;
    if (!Entries)
      return llvm::createStringError(
          "not a profile: expected UTF-8 from 'warpfit profile', or from "
          "'nsys stats --report cuda_gpu_kern_sum --format csv'");
    return *Entries;
  }
  std::vector<ProfileEntry> Read;
  if (llvm::Error Failure = readStoredList(Text, "a profile", "kernels", ProfileVersion,
                                           [&](const json::Value &Each, json::Path At) {
                                             return readEntry(Each, Read.emplace_back(), At);
                                           }))
    return Failure;
  return Read;
}

/// The name of the kernel that this is a variant of, whose template arguments lack the last one.
std::optional<std::string> originalOf(const KernelName &Name) {
  auto [Template, Arguments] = StringRef(Name.Shown).split('<');
  size_t Suffix = Template.rfind("_warpfit"), Variant = Arguments.find("warpfit::");
  if (Suffix == StringRef::npos || Variant == StringRef::npos)
    return std::nullopt;
  StringRef Own = Arguments.take_front(Variant).rtrim(", ");
  return Template.take_front(Suffix).str() + (Own.empty() ? "" : "<" + Own.str() + ">");
}

class Folder {
public:
  /// Adds each kernel of the program once, and all else to the kernel that it serves.
  TimeProfile fold(llvm::ArrayRef<ProfileEntry> Entries) {
    std::vector<std::pair<KernelName, const ProfileEntry *>> Helpers;
    for (const ProfileEntry &Each : Entries)
      if (KernelName Name(Each.Symbol);
          !Each.Served.empty() || originalOf(Name) || Name.Shown.starts_with("warpfit::"))
        Helpers.emplace_back(Name, &Each);
      else
        Result.Times[rowOf(Name)].add(Each.Time);

    KernelTime Unowned;
    std::set<size_t> Owners;
    for (const auto &[Name, Each] : Helpers) {
      KernelTime Own = {0, Each->Time.Total, Each->Time.Noise};
      std::optional<std::string> Original = originalOf(Name);
      // The original follows a rehearsal.
      if (Original && !StringRef(Name.Shown).contains("Rehears")) {
        Own.Launches = Each->Time.Launches;
        Own.Shapes.Blocks = Each->Time.Shapes.Blocks;
      }
      if (Each->Served.empty() && !Original) {
        Unowned.add(Own);
        continue;
      }
      size_t Owner = Each->Served.empty() ? closestRowTo(KernelName(Original.value_or("")))
                                          : rowOf(KernelName(Each->Served));
      Result.Times[*Owners.insert(Owner).first].add(Own);
    }
    if (Unowned.Total > 0) {
      size_t Owner = Owners.size() == 1 ? *Owners.begin() : rowOf(KernelName("warpfit's runtime"));
      Result.Times[Owner].add(Unowned);
    }
    return Result;
  }

private:
  size_t rowOf(const KernelName &Name) {
    auto [Known, IsNew] = Rows.try_emplace(Name.Signature, Rows.size());
    if (IsNew) {
      Result.Names.push_back(Name);
      Result.Times.emplace_back();
    }
    return Known->second;
  }

  size_t closestRowTo(const KernelName &Name) {
    std::vector<size_t> Alike = matchNames(Name, Result.Names).front();
    return Alike.empty() ? rowOf(Name) : Alike.front();
  }

  TimeProfile Result;
  llvm::StringMap<size_t> Rows;
};

} // namespace

void SeenLaunches::add(const SeenLaunches &Further) {
  auto Join = [](auto &Own, const auto &Others) {
    for (const auto &Each : Others)
      if (!llvm::is_contained(Own, Each))
        Own.push_back(Each);
  };
  Join(Blocks, Further.Blocks);
  Join(DynamicBytes, Further.DynamicBytes);
}

void KernelTime::add(const KernelTime &Further) {
  Launches += Further.Launches;
  Total += Further.Total;
  Noise = std::hypot(Noise, Further.Noise);
  Shapes.add(Further.Shapes);
}

double TimeProfile::total() const {
  double Sum = 0;
  for (const KernelTime &Each : Times)
    Sum += Each.Total;
  return Sum;
}

std::vector<KernelTime> TimeProfile::timesOf(llvm::ArrayRef<KernelName> Kernels) const {
  std::vector<KernelTime> All(Kernels.size());
  for (auto [Own, Rows] : llvm::zip(All, matchNames(Kernels, Names)))
    for (size_t Each : Rows)
      Own.add(Times[Each]);
  return All;
}

double TimeProfile::coldTime() const {
  std::map<double, double> Sums;
  for (const KernelTime &Each : Times)
    Sums[Each.Total] += Each.Total;
  double Left = ColdShare * total(), Longest = 0;
  for (auto [Time, Sum] : Sums) {
    Left -= Sum;
    Longest = Left > 0 ? Time : Longest;
  }
  return Longest;
}

llvm::Expected<TimeProfile> readProfile(const std::string &File) {
  llvm::Expected<std::string> Text = readFile(File);
  if (!Text)
    return Text.takeError();
  llvm::Expected<std::vector<ProfileEntry>> Entries = entriesOf(*Text);
  if (!Entries)
    return llvm::createFileError(File, Entries.takeError());
  if (Entries->empty())
    return llvm::createFileError(File, llvm::createStringError("the profile has no kernel"));
  return Folder().fold(*Entries);
}

} // namespace warpfit
