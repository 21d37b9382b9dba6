#include "core/firmware/export.h"

#include <deque>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/random.h"
#include "core/base/subprocess.h"
#include "core/base/text.h"
#include "core/run/difference.h"
#include "core/run/executor.h"
#include "core/tensor/strided.h"

namespace gw::firmware {
namespace {

std::filesystem::path besideSource(const std::filesystem::path& source, const char* ending) {
  return std::filesystem::path(source).replace_extension().string() + ending;
}

/// Noise, and then a slow wave, which gets further through pools and means.
Tensor trialInputFor(const FirmwarePort& port, int trial, Random& random) {
  const Tensor input = Tensor::allocate(port.type, port.view.shape);
  for (std::int64_t at = 0; at < input.count(); ++at) {
    const double noise = random.uniform(-1, 1);
    const double value =
        trial == 0
            ? noise
            : 0.7 * std::sin(9.0 * trial * static_cast<double>(at) / static_cast<double>(input.count())) +
                  0.3 * noise;
    if (port.type == ElementType::Float32) {
      input.writable<float>()[at] = static_cast<float>(trial == 2 ? (value + 1) / 2 : value);
    } else {
      static_cast<std::uint8_t*>(input.writableData())[at] =
          static_cast<std::uint8_t>(std::lround(127 * value) + (port.type == ElementType::UInt8 ? 128 : 0));
    }
  }
  return input;
}

/// One run of the compiled code, and the engine's after it.
class FirmwareTrial {
 public:
  FirmwareTrial(const Model& model, const Firmware& firmware, int trial)
      : model_(model), firmware_(firmware), arena_(std::max<std::int64_t>(firmware.plan.arenaBytes(), 1), 0) {
    Random random(trial);
    for (char& byte : arena_) byte = static_cast<char>(random.bits());
    for (const FirmwarePort& port : firmware.program.inputs) {
      const Tensor& input = inputs[model.value(port.value).name] = trialInputFor(port, trial, random);
      std::ranges::copy(input.bytes(), arena_.begin() + firmware.offsetOf(port.view));
    }
  }

  void runCompiled(const TemporaryFolder& folder, const Progress& progress) {
    writeFileAtomically(folder / "sample", arena_);
    if (!runProgram({folder / "probe", folder / "sample", folder / "trace"}, folder / "log", progress)
             .hasSucceeded)
      refuse("the compiled code did not run to its end");
    const MappedFile trace(folder / "trace");
    std::string_view rest = trace.bytes();
    for (const Milestone& milestone : firmware_.program.milestones) {
      const auto [low, high] = milestone.view.bytes();
      const Tensor& integers = milestones_[milestone.value] =
          Tensor::allocate(ElementType::Int8, milestone.view.shape);
      copyStrided(Tensor::copyOf(ElementType::Int8, {high - low}, rest.substr(0, high - low)),
                  milestone.view.offset - low, milestone.view.strides, milestone.view.shape, integers);
      rest.remove_prefix(high - low);
    }
    for (const FirmwarePort& port : firmware_.program.outputs)
      outputs[model_.value(port.value).name] = Tensor::copyOf(
          port.type, port.view.shape,
          rest.substr(firmware_.offsetOf(port.view), port.view.count() * port.view.elementBytes()));
  }

  /// Gives the largest difference, and throws on one that is too large.
  double compareWithEngine(const Progress& progress) const {
    RunOptions options{.progress = progress};
    options.afterNode = [this](NodeId id, const std::vector<Tensor>& results, double /*seconds*/) {
      if (const auto found = milestones_.find(model_.node(id).output(0)); found != milestones_.end())
        adopt(found->first, found->second, results[0]);
    };
    double largest = 0;
    for (const auto& [name, expected] : Executor(model_).run(inputs, options)) {
      const Difference difference = differenceOf(expected, outputs.at(name), 1e-4);
      if (!difference.complaint.empty()) refuse("the output '{}' {}", name, difference.complaint);
      largest = std::max(largest, difference.largest);
    }
    return largest;
  }

  NamedTensors inputs;
  NamedTensors outputs;

 private:
  void adopt(ValueId id, const Tensor& compiled, const Tensor& own) const {
    const int sign = own.type() == ElementType::UInt8 ? 0x80 : 0;
    auto* bytes = static_cast<std::uint8_t*>(own.writableData());
    for (const std::int8_t theirs : compiled.values<std::int8_t>()) {
      const int gap = std::abs(static_cast<std::int8_t>(*bytes ^ sign) - theirs);
      if (gap > 1) refuse("'{}' is off by {} steps", model_.value(id).name, gap);
      *bytes++ = static_cast<std::uint8_t>(theirs ^ sign);
    }
  }

  const Model& model_;
  const Firmware& firmware_;
  std::string arena_;
  std::unordered_map<ValueId, Tensor> milestones_;
};

}  // namespace

FirmwareCheck check(const Model& model, const Firmware& firmware, const CSource& code,
                    const Progress& progress) {
  constexpr int kTrials = 3;
  const TemporaryFolder folder;
  writeFileAtomically(folder / (code.stem() + ".h"), code.header());
  writeFileAtomically(folder / (code.stem() + ".c"), code.source());
  const std::filesystem::path probe = folder / (code.stem() + "_probe.c");
  writeFileAtomically(probe, code.probe());
  const ProgramEnd compiler =
      runProgram({"cc", "-std=c99", "-O1", "-ffp-contract=off", probe, "-lm", "-o", folder / "probe"},
                 folder / "log", progress);
  if (!compiler.wasFound) return {{.reason = "there is no C compiler called cc to run the code with"}};
  if (!compiler.hasSucceeded)
    return {{.reason = fmt::format("cc did not compile it: {}",
                                   trimmed(MappedFile(folder / "log").bytes().substr(0, 300)))}};

  FirmwareCheck result{{.verdict = Verdict::Verified, .runs = kTrials}};
  try {
    for (int index = 0; index < kTrials; ++index) {
      const Progress part = progress.slice(0.4 + 0.2 * index, 0.6 + 0.2 * index);
      FirmwareTrial trial(model, firmware, index);
      trial.runCompiled(folder, part);
      result.verification.largestDifference =
          std::max(result.verification.largestDifference, trial.compareWithEngine(part));
      std::tie(result.inputs, result.outputs) = std::tie(trial.inputs, trial.outputs);
    }
  } catch (const Error& error) {
    return {
        {.verdict = error.kind() == ErrorKind::RequirementNotMet ? Verdict::Differs : Verdict::NotVerified,
         .reason = error.what()}};
  }
  if (const std::vector<NodeId>& floats = firmware.program.inFloats; !floats.empty())
    result.verification.notes.push_back(
        fmt::format("Computed in floats, for want of an integer kernel: {}, such as {}.",
                    formatCount(std::ssize(floats), "quantized layer"), model.describe(floats.front())));
  return result;
}

std::vector<std::filesystem::path> companionsOf(const std::filesystem::path& source, bool hasSelfTest) {
  std::vector companions{besideSource(source, ".h")};
  if (hasSelfTest) companions.push_back(besideSource(source, "_test.c"));
  return companions;
}

void declareWriting(FileGate& gate, const std::filesystem::path& source, bool hasSelfTest) {
  gate.writes(source, FileRole::Export);
  for (const std::filesystem::path& companion : companionsOf(source, hasSelfTest))
    gate.writes(companion, FileRole::Export);
}

Verification exportFirmware(const Model& model, const Firmware& firmware, const std::string& title,
                            const std::filesystem::path& source, bool hasSelfTest, const Progress& progress) {
  const CSource code(model, firmware, source.stem(), title);
  const FirmwareCheck checked = check(model, firmware, code, progress);
  if (checked.verification.verdict == Verdict::Differs)
    refuse("nothing was written, since the compiled code {}", checked.verification.summary());
  if (hasSelfTest && checked.outputs.empty())
    failUnsupported("a self-test needs the code to run here first, but {}", checked.verification.reason);
  // None takes its place before all are whole.
  std::deque<AtomicFile> files;
  files.emplace_back(source).write(code.source());
  files.emplace_back(besideSource(source, ".h")).write(code.header());
  if (hasSelfTest)
    files.emplace_back(besideSource(source, "_test.c")).write(code.selfTest(checked.inputs, checked.outputs));
  progress.throwIfCancelled();
  for (AtomicFile& file : files) file.commit();
  return checked.verification;
}

}  // namespace gw::firmware
