#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/progress.h"

namespace gw {

/// A folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct ProgramEnd {
  bool wasFound = false;
  bool hasSucceeded = false;
};

/// Runs a program without a shell, with all that it prints going to `log`. Cancelling kills it and its
/// children.
ProgramEnd runProgram(std::vector<std::string> arguments, const std::filesystem::path& log,
                      const Progress& progress = {});

}  // namespace gw
