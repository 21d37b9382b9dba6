#pragma once

#include <string>

#include <fmt/core.h>

namespace gw::testing {

/// One run of one node, as ONNX Runtime's profiler writes it.
inline std::string profileEvent(const std::string& name, const std::string& opType, int microseconds) {
  return fmt::format(R"({{"cat": "Node", "name": "{}_kernel_time", "dur": {}, "args": {{"op_name": "{}"}}}})",
                     name, microseconds, opType);
}

}  // namespace gw::testing
