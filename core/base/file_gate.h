#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gw {

/// What a file is to a command.
enum class FileRole : std::uint8_t {
  Model,
  ModelData,
  SecondModel,
  DerivedModel,
  Inputs,
  TrainingData,
  BufferList,
  Schedule,
  Dl4jNetwork,
  Project,
  Checkpoint,
  Metrics,
  Report,
  EditList,
  EditSource,
  Export,
};

/// Hears of every file that a command reads or will write, in any order, before the work starts. A file may
/// give way only to a newer one in the same role, as when a model is reduced in place. Anything else throws,
/// whatever links or spellings lead to the file. Empty paths are passed over.
class FileGate {
 public:
  void reads(const std::filesystem::path& path, FileRole role) { add({path, role, false}); }
  /// Also throws if it cannot be written. For a model, it counts PATH.data in.
  void writes(const std::filesystem::path& path, FileRole role);

 private:
  struct Use {
    std::filesystem::path path;
    FileRole role;
    bool isWritten;
  };

  void add(const Use& use);

  std::map<std::string, std::vector<Use>> usesByFile_;
};

/// "run.2.gwcheckpoint" for "run.gwcheckpoint".
std::filesystem::path numberedPath(const std::filesystem::path& path, int number);

}  // namespace gw
