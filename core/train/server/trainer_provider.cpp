#include "core/train/server/trainer_provider.h"

#include "core/base/text.h"

namespace gw {

TrainerProvider::TrainerProvider(TrainingDrivers drivers) {
  if (drivers.empty()) fail("there are no training drivers");
  for (std::unique_ptr<TrainingDriver>& driver : drivers) {
    const std::string type(driver->messageType());
    if (!drivers_.emplace(type, std::move(driver)).second)
      fail("two training drivers take the message '{}'", type);
  }
}

void TrainerProvider::initialize(const ServerConfiguration& configuration, Transport& transport,
                                 Storage& storage, Clipboard& clipboard) {
  for (const auto& entry : drivers_) entry.second->initialize(configuration, transport, storage, clipboard);
  isInitialized_ = true;
}

TrainingResult TrainerProvider::dispatch(const TrainingMessage& message) {
  if (!isInitialized_) fail("the training drivers have not been initialized");
  const auto found = drivers_.find(message.type());
  if (found == drivers_.end()) {
    fail("no training driver takes the message '{}'; there are drivers for {}", message.type(),
         join(drivers_, ", ", [](const auto& entry) { return entry.first; }));
  }
  return found->second->train(message);
}

}  // namespace gw
