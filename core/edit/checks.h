#pragma once

#include "core/edit/edit.h"
#include "core/run/verification.h"

namespace gw {

/// What running the model before and after an edit showed.
struct EditCheck {
  enum class State : std::uint8_t {
    Verified,
    /// It is meant to change the outputs.
    Changes,
    NotVerified,
    /// It should have kept the outputs, and does not.
    Fails,
  };

  State state = State::NotVerified;
  /// "verified, largest difference 0 in 4 runs"
  std::string summary;
  /// The one that is in the way, if that is known.
  NodeId node;
  /// It failed alone, and was checked again together with the edits after it.
  bool restsOnLaterEdits = false;

  static EditCheck of(const Verification& verification);
};

/// Ids mean the same in both models.
struct EditTrial {
  const Edit& edit;
  const Model& before;
  const Model& after;
  int threads = 1;
  Progress progress;
};

/// Made-up inputs that a model accepts, and its outputs for them.
struct TrialRun {
  /// Throws if it runs at none of the sizes that are tried.
  TrialRun(const Model& model, int threads, const Progress& progress);

  NamedTensors inputs;
  NamedTensors outputs;
};

namespace checks {

using Check = EditCheck(const EditTrial& trial);
Check difference, otherSizes, pixels, samePorts, sameTensors;

}  // namespace checks
}  // namespace gw
