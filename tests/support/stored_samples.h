#pragma once

#include <filesystem>
#include <string>

namespace gw::testing {

/// A file as a release wrote it. These never change: a new version of a format gets a folder beside them.
inline std::filesystem::path storedSample(const std::string& name, int version = 1) {
  return std::filesystem::path(GRAPHWRIGHT_STORED_SAMPLES) / ("v" + std::to_string(version)) / name;
}

}  // namespace gw::testing
