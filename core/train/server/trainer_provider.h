#pragma once

#include <map>

#include "core/train/server/training_driver.h"

namespace gw {

using TrainingDrivers = std::vector<std::unique_ptr<TrainingDriver>>;

/// Routes each training message to the driver for its type. Each worker has its own.
class TrainerProvider {
 public:
  /// Throws if there are none, or two for one type of message.
  explicit TrainerProvider(TrainingDrivers drivers);

  /// Hands all drivers the same four, which must outlive this.
  void initialize(const ServerConfiguration& configuration, Transport& transport, Storage& storage,
                  Clipboard& clipboard);

  /// Throws if no driver takes that type, or before `initialize`.
  TrainingResult dispatch(const TrainingMessage& message);

 private:
  std::map<std::string, std::unique_ptr<TrainingDriver>, std::less<>> drivers_;
  bool isInitialized_ = false;
};

}  // namespace gw
