#pragma once

#include "core/base/error.h"

namespace gw {

/// Training produced a number that is not finite. The message names the first such tensor.
class Divergence : public Error {
 public:
  Divergence(std::int64_t step, const std::string& tensor)
      : Error(ErrorKind::RequirementNotMet,
              fmt::format("training diverged at step {}; the first tensor that is not finite is {}", step,
                          tensor)) {}
};

}  // namespace gw
