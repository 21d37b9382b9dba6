#include "core/base/file_gate.h"

#include <array>
#include <sys/stat.h>

#include "core/base/atomic_file.h"
#include "core/base/error.h"

namespace gw {
namespace {

const char* nameOf(FileRole role) {
  constexpr std::array kNames{"the model",
                              "a model's external data",
                              "the second model",
                              "another model",
                              "the inputs",
                              "the training data",
                              "the buffer list",
                              "the schedule",
                              "the DL4J network",
                              "the project",
                              "the checkpoint",
                              "the metrics",
                              "the report",
                              "the list of edits",
                              "the model that the edits start from",
                              "the output"};
  static_assert(kNames.size() == static_cast<std::size_t>(FileRole::Export) + 1);
  return kNames.at(static_cast<std::size_t>(role));
}

/// The same for every way to one file. Empty for a device or a pipe, where writing replaces nothing.
std::string identityOf(const std::filesystem::path& path) {
  struct stat status{};
  std::error_code leftToTheWriter;
  if (::stat(path.c_str(), &status) != 0) return weakly_canonical(absolute(path), leftToTheWriter);
  return S_ISREG(status.st_mode) ? fmt::format("{}:{}", status.st_dev, status.st_ino) : "";
}

}  // namespace

void FileGate::add(const Use& use) {
  const std::string identity = use.path.empty() ? "" : identityOf(use.path);
  if (identity.empty()) return;
  for (const Use& other : usesByFile_[identity]) {
    if (other.role == use.role || !(other.isWritten || use.isWritten)) continue;
    const Use& written = use.isWritten ? use : other;
    const Use& lost = use.isWritten ? other : use;
    // The arguments alone do not show where a model keeps its weights, so that is no mistake of usage.
    throw Error(lost.role == FileRole::ModelData && !lost.isWritten ? ErrorKind::Invalid : ErrorKind::Usage,
                fmt::format("cannot write {} to {}: that would replace {}; choose another name",
                            nameOf(written.role), written.path.string(), nameOf(lost.role)));
  }
  usesByFile_[identity].push_back(use);
}

void FileGate::writes(const std::filesystem::path& path, FileRole role) {
  if (path.empty()) return;
  add({path, role, true});
  if (role == FileRole::Model || role == FileRole::DerivedModel)
    add({std::filesystem::path(path) += ".data", FileRole::ModelData, true});
  // Opening a pipe would end it for its reader.
  std::error_code leftToTheTrial;
  if (!is_other(path, leftToTheTrial)) const AtomicFile trial(path);
}

std::filesystem::path numberedPath(const std::filesystem::path& path, int number) {
  return path.parent_path() / fmt::format("{}.{}{}", path.stem().string(), number, path.extension().string());
}

}  // namespace gw
