// The open files, and when each is analyzed.
#pragma once

#include "Worker.h"

#include "llvm/Support/LSP/Protocol.h"

#include <chrono>

namespace warpfit {

struct Document {
  llvm::lsp::URIForFile Uri;
  int64_t Version = 0;
  std::string Text;

  Analysis Latest;
  /// Whether `Latest` is about the texts as they are now.
  bool IsCurrent = false;

  std::optional<Worker> Analyst;
  /// The other open files that have changed since the worker got their texts.
  std::set<std::string> Outdated;
  std::chrono::steady_clock::time_point Touched;
  std::chrono::steady_clock::time_point NotBefore;
};

/// All paths are real ones.
class Workspace {
public:
  const std::map<std::string, Document> &documents() const { return Documents; }
  /// Null for a file that is not open.
  const Document *find(const std::string &Path) const;
  FileContents texts() const;

  /// Opens the file if need be.
  void update(const std::string &Path, const llvm::lsp::URIForFile &Uri, int64_t Version,
              std::string Text);
  void close(const std::string &Path);
  /// A file on disk may have changed.
  void recheck();

  /// Returns the milliseconds until more work falls due, or -1.
  int startDueWork(const Settings &Given);
  std::vector<int> sockets() const;
  /// Takes what a worker has sent. Returns the path of the file that it made current, if any.
  std::optional<std::string> collect(int Socket);

private:
  void noteChange(const std::string &Path);
  void start(const Settings &Given, const std::string &Path, Document &Subject);

  std::map<std::string, Document> Documents;
};

} // namespace warpfit
