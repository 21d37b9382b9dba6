#include "app/measuring_arguments.h"

#include "app/option_values.h"

namespace gw {

std::vector<Command::Argument> MeasuringArguments::after(std::vector<Command::Argument> own) {
  own.insert(
      own.end(),
      {{"--data", &data, "DATA", "What 'train' reads, with or without targets, or a plain folder of images"},
       {"--target", &target, "COLUMN", "A table's target, if it has another name than in training"},
       {"--mean", &mean, "R,G,B", "Subtracted from pixels that lie from 0 to 1"},
       {"--std", &deviation, "R,G,B", "What they are then divided by"},
       {"--max-loss", &mostLoss, "POINTS", "How much accuracy a classifier may lose (0.5)"},
       {"--min-agreement", &leastAgreement, "PERCENT", "How many of its answers must stay the same (98)"},
       {"--max-error", &mostError, "PERCENT", "How far other outputs may be off, against their range (1)"}});
  return own;
}

QuantizeOptions MeasuringArguments::over(QuantizeOptions options, FileGate& gate) const {
  if (!data.empty()) {
    options.settings.data = DataSource{dataOption(data), target};
    gate.reads(options.settings.data->path, FileRole::TrainingData);
  }
  setNumbers(options.settings.images.mean, mean, "--mean");
  setNumbers(options.settings.images.deviation, deviation, "--std");
  const auto setShare = [&](double QualityBar::* limit, const std::string& percent, std::string_view option) {
    if (const std::optional<double> given = numberOption(percent, option))
      options.setLimit(limit, *given / 100);
  };
  setShare(&QualityBar::mostLoss, mostLoss, "--max-loss");
  setShare(&QualityBar::leastAgreement, leastAgreement, "--min-agreement");
  setShare(&QualityBar::mostError, mostError, "--max-error");
  return options;
}

}  // namespace gw
