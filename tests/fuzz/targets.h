#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gw::testing {

/// A reader, and what the program goes on to do with whatever it accepts.
struct FuzzTarget {
  std::string_view name;
  /// Bad input must throw `Error` and nothing else.
  void (*read)(std::string_view content);
  /// Inputs that it accepts.
  std::vector<std::string> (*seeds)();
  /// Whether it is about graphs rather than bytes, so that mutations should keep the protobuf well formed.
  bool takesGraphs = false;
  /// Unless it takes graphs: holding more, it has believed a size that its file only claims.
  std::int64_t mostTensorBytes = 256 << 10;
};

const std::vector<FuzzTarget>& fuzzTargets();

}  // namespace gw::testing
