#pragma once

#include "app/command.h"
#include "core/quantize/options.h"

namespace gw {

/// The data that a model is judged on, and the bar that it should meet.
struct MeasuringArguments {
  std::string data;
  std::string target;
  std::string mean;
  std::string deviation;
  std::string mostLoss;
  std::string leastAgreement;
  std::string mostError;

  /// `own`, followed by all of these.
  std::vector<Command::Argument> after(std::vector<Command::Argument> own);

  /// Those that are given go before a project's. It tells the gate of the data.
  QuantizeOptions over(QuantizeOptions options, FileGate& gate) const;
};

}  // namespace gw
