// Rewritten copies of one source's files, which nvcc reads in place of those on disk by whatever
// route it reaches them. tools/redirect does that, and explains the folder.
#pragma once

#include "warpfit/Support/Files.h"

namespace warpfit {

class Overlay {
public:
  /// `Root` may hold the overlays of several sources.
  Overlay(const std::string &Root, const std::string &Source);

  llvm::Error write(const FileContents &Replaced) const;
  /// By the paths that `write` was given.
  llvm::Expected<FileContents> read() const;

  std::vector<std::string> copies() const;
  bool mentions(llvm::StringRef Text) const;
  /// Whether nvcc has read every copy. A library that fails to load is otherwise silent.
  bool wasRead() const;

  /// A place for what else there is to say about the source.
  std::string file(const llvm::Twine &Name) const { return (Folder + "/" + Name).str(); }
  std::string findingsFile() const { return file("findings.json"); }
  /// What the wrapper tells the user even when it does not log.
  std::string noticesFile() const { return file("notices"); }
  std::string fingerprintsFile() const { return file("fingerprints"); }

private:
  std::string Folder;
};

/// The variables under which nvcc uses the overlays in `Root`.
llvm::Expected<std::vector<std::string>> redirectionTo(const std::string &Root);

} // namespace warpfit
