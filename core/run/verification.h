#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/graph/bindings.h"
#include "core/reduce/driver.h"
#include "core/run/fidelity.h"
#include "core/tensor/npz.h"

namespace gw {

using ModelRun = std::function<NamedTensors(const NamedTensors& inputs)>;

struct VerifyOptions {
  Bindings bindings;
  /// The user's arrays, in place of made-up ones.
  std::optional<NamedTensors> inputs;
  /// By default it follows the narrowest float type in the model.
  std::optional<double> tolerance;
  int threads = 1;
  /// For a second model with other ports: what it makes of the first one's inputs and outputs, under the
  /// first one's names. Outputs that it leaves out are not compared.
  std::function<NamedTensors(const ModelRun& second, const NamedTensors& inputs, const NamedTensors& outputs)>
      runSecond;
};

/// A model that is not meant to be exact is measured.
enum class Verdict : std::uint8_t { Verified, Differs, NotVerified, Measured };

struct Verification {
  Verdict verdict = Verdict::NotVerified;
  /// Why it is not verified, or which output differs and how.
  std::string reason;
  /// Whether the reason is something that the engine lacks.
  bool isUnsupported = false;
  double largestDifference = 0;
  int runs = 0;
  /// Each set of sizes that both models were run at.
  std::vector<Bindings> sizes;
  /// Sentences on what the verdict does not cover.
  std::vector<std::string> notes;

  /// On a difference: the earliest tensor of both models that differs, and for a reduction the journal's
  /// index of the rewrite that made the outputs differ.
  std::string firstDifferingTensor;
  std::optional<std::size_t> culprit;
  std::optional<Fidelity> measured;

  /// "verified, largest difference 2e-6 in 4 runs"
  std::string summary() const;
};

/// Matches inputs, outputs and inner tensors by name. Throws if the models' inputs or outputs are not the
/// same, or the options do not fit them.
Verification compareModels(const Model& expected, const Model& actual, const VerifyOptions& options = {},
                           const Progress& progress = {});

/// Also bisects the journal for the rewrite behind a difference.
Verification verifyReduction(const Model& original, const Derivation& reduction,
                             const VerifyOptions& options = {}, const Progress& progress = {});

}  // namespace gw
