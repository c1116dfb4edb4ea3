#include "Workspace.h"

#include "llvm/Support/Threading.h"

namespace warpfit {
namespace {

using Clock = std::chrono::steady_clock;

/// A file that includes the edited one has to be parsed from its start, so it waits for a pause.
constexpr std::chrono::milliseconds IncluderDelay(700);
/// Each holds a parse of the CUDA headers in memory.
constexpr size_t MaxIdleWorkers = 4;

void markStale(Document &Subject) {
  Subject.IsCurrent = false;
  if (Subject.Analyst)
    Subject.Analyst->cancel();
}

/// After a failure, nobody knows what the file includes.
bool readOutdatedText(const Document &Subject) {
  return llvm::any_of(Subject.Outdated, [&](const std::string &Path) {
    return Subject.Latest.Failure || Subject.Latest.Inputs.contains(Path);
  });
}

void restartLater(Document &Subject) {
  Subject.IsCurrent = false;
  Subject.Analyst.reset();
  Subject.NotBefore = Clock::now() + IncluderDelay;
}

bool differsFromDisk(const std::string &Path, const std::string &Text) {
  return llvm::expectedToOptional(readFile(Path)) != Text;
}

} // namespace

const Document *Workspace::find(const std::string &Path) const {
  auto Found = Documents.find(Path);
  return Found == Documents.end() ? nullptr : &Found->second;
}

FileContents Workspace::texts() const {
  FileContents Texts;
  for (const auto &[Path, Each] : Documents)
    Texts[Path] = Each.Text;
  return Texts;
}

void Workspace::noteChange(const std::string &Path) {
  for (auto &[Other, Each] : Documents)
    if (Other != Path) {
      Each.Outdated.insert(Path);
      if (readOutdatedText(Each))
        restartLater(Each);
    }
}

void Workspace::update(const std::string &Path, const llvm::lsp::URIForFile &Uri, int64_t Version,
                       std::string Text) {
  if (find(Path) || differsFromDisk(Path, Text))
    noteChange(Path);
  Document &Subject = Documents[Path];
  Subject.Uri = Uri;
  Subject.Version = Version;
  Subject.Text = std::move(Text);
  Subject.Touched = Subject.NotBefore = Clock::now();
  markStale(Subject);
}

void Workspace::close(const std::string &Path) {
  if (!Documents.extract(Path))
    return;
  // Workers that hold the editor's text would miss a later change on disk.
  noteChange(Path);
}

void Workspace::recheck() { llvm::for_each(llvm::make_second_range(Documents), markStale); }

void Workspace::start(const Settings &Given, const std::string &Path, Document &Subject) {
  if (Subject.Analyst)
    return Subject.Analyst->analyze(Subject.Text);
  Subject.Outdated.clear();
  if (llvm::Error Failure = Worker::start(Given, Path, texts()).moveInto(Subject.Analyst)) {
    llvm::errs() << "warpfit-lsp: " << llvm::toString(std::move(Failure)) << '\n';
    Subject.NotBefore = Clock::now() + IncluderDelay;
  }
}

int Workspace::startDueWork(const Settings &Given) {
  auto Recent = llvm::to_vector(llvm::make_pointer_range(Documents));
  llvm::sort(Recent, [](auto *A, auto *B) { return A->second.Touched > B->second.Touched; });
  auto IsBusy = [](const Document &Each) { return Each.Analyst && Each.Analyst->isBusy(); };
  size_t Busy = llvm::count_if(llvm::make_second_range(Documents), IsBusy), Idle = 0;
  std::optional<Clock::duration> Wait;
  for (auto *Entry : Recent) {
    auto &[Path, Each] = *Entry;
    if (Each.IsCurrent && Each.Analyst && ++Idle > MaxIdleWorkers)
      Each.Analyst.reset();
    if (Each.IsCurrent || IsBusy(Each))
      continue;
    // The file that is being typed in never queues behind others.
    bool HasCore =
        Entry == Recent.front() || Busy < llvm::hardware_concurrency().compute_thread_count();
    if (HasCore && Each.NotBefore <= Clock::now()) {
      start(Given, Path, Each);
      ++Busy;
    }
    if (HasCore && !IsBusy(Each))
      Wait = std::clamp(Each.NotBefore - Clock::now(), Clock::duration(),
                        Wait.value_or(IncluderDelay));
  }
  return Wait ? int(std::chrono::ceil<std::chrono::milliseconds>(*Wait).count()) : -1;
}

std::vector<int> Workspace::sockets() const {
  std::vector<int> Sockets;
  for (const Document &Each : llvm::make_second_range(Documents))
    if (Each.Analyst)
      Sockets.push_back(Each.Analyst->socket());
  return Sockets;
}

std::optional<std::string> Workspace::collect(int Socket) {
  for (auto &[Path, Each] : Documents) {
    if (!Each.Analyst || Each.Analyst->socket() != Socket)
      continue;
    std::optional<Analysis> Result = Each.Analyst->collect();
    if (Each.Analyst->hasEnded())
      Each.Analyst.reset();
    if (!Result)
      break;
    Each.Latest = std::move(*Result);
    Each.IsCurrent = !readOutdatedText(Each);
    if (Each.IsCurrent)
      return Path;
    Each.Analyst.reset();
  }
  return std::nullopt;
}

} // namespace warpfit
