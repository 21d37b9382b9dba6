#include "tests/fuzz/targets.h"

#include <fstream>

#include "core/base/mapped_file.h"
#include "core/base/zip_archive.h"
#include "core/edit/edit_list.h"
#include "core/edit/editing.h"
#include "core/firmware/c_source.h"
#include "core/memory/buffer_list.h"
#include "core/onnx/model_file.h"
#include "core/ops/fact_table.h"
#include "core/project/project_json.h"
#include "core/run/verification.h"
#include "core/schedule/handles.h"
#include "core/schedule/schedule_file.h"
#include "core/schedule/trace.h"
#include "core/stages/analysis.h"
#include "core/stages/fitting.h"
#include "core/stages/memory_study.h"
#include "core/stages/runtime_profile.h"
#include "core/train/loop/metrics_file.h"
#include "tests/support/networks.h"
#include "tests/support/profiles.h"
#include "tests/support/random_graphs.h"
#include "tests/support/schedules.h"
#include "tests/support/stored_samples.h"
#include "tests/support/tflite_files.h"
#include "tests/support/training.h"

namespace gw::testing {
namespace {

using Seeds = std::vector<std::string>;

constexpr std::string_view kEntryMark = "\n==entry==";

std::filesystem::path fileOf(std::string_view content) {
  static const Scratch scratch;
  return scratch.write("input", std::string(content));
}

std::string bytesOf(const std::filesystem::path& path) {
  return std::string(MappedFile(path).bytes());
}

/// For what was accepted once and must be accepted again.
void mustWork(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

void readModel(std::string_view content) {
  const Model model = parseModel(content);
  statisticsOf(model);
  mustWork([&] { parseModel(serializeModel(model)); });
}

Seeds graphSeeds() {
  Seeds seeds;
  for (std::uint64_t seed = 0; seed < 8; ++seed) seeds.push_back(serializeModel(randomGraph(seed, 4)));
  return seeds;
}

Seeds modelSeeds() {
  Seeds seeds = graphSeeds();
  seeds.push_back(withHeader(R"(g (bool c, float[n,2] x) => (float[n,2] y) <float[2] w = {1, -2e3}> {
      y = If <then_branch = t () => (float[n,2] a) { a = local.f <k = 3> (x) },
              else_branch = e () => (float[n,2] b) { [named] b = Add(x, w) }> (c) }
      <domain: "local", opset_import: ["" : 18]>
      f <k> (p) => (q) { q = Softmax <axis: int = @k> (p) })"));
  seeds.emplace_back(R"(ir_version: 8 opset_import { version: 18 } graph { name: "g"
      node { input: "x" output: "y" op_type: "Relu" } output { name: "y" }
      initializer { name: "x" data_type: 1 dims: 2 float_data: [1, 2] } })");
  return seeds;
}

void inferShapes(std::string_view content) {
  const auto opened =
      openModel({.sample = "fuzzed", .made = std::make_shared<const Model>(parseModel(content))});
  FactTable(opened->model).inferAll();
  const auto reduced = runStages(opened, {});
  mustWork([&] { parseModel(serializeModel(reduced->model)); });
  planFor({.model = opened->source.made}, {});
}

void runModel(std::string_view content) {
  const Model model = parseModel(content);
  compareModels(model, model);
}

void deployModel(std::string_view content) {
  const Model model = parseModel(content);
  const Fitter fitter = fitterFor(model, {.memory = {{.placement = Placement::Greedy}}});
  const Model tiled = fitter.within(0).model;
  mustWork([&] { parseModel(serializeModel(tiled)); });
  const firmware::Firmware code(tiled, *gw::inferShapes(std::make_shared<const Model>(tiled), {}),
                                {.placement = Placement::Greedy});
  firmware::CSource(tiled, code, "net", "fuzzed").source();
}

Seeds networkSeeds() {
  return {serializeModel(randomNetwork(1)), serializeModel(randomNetwork(4)),
          serializeModel(inInt8(randomNetwork(2), true))};
}

void readNpy(std::string_view content) {
  const Tensor array = parseNpy(content);
  mustWork([&] { parseNpy(formatNpy(array)); });
}

Seeds npySeeds() {
  return {formatNpy(Tensor::of<float>({2, 2}, {1, 2, 3, 4})), formatNpy(Tensor::scalar<std::int64_t>(7)),
          formatNpy(Tensor::list<std::string>({"cat", "été"}))};
}

Seeds npzSeeds() {
  ZipArchive archive;
  archive.put("x.npy", npySeeds().front(), ZipArchive::Method::Deflate);
  archive.put("y.npy", npySeeds().back(), ZipArchive::Method::Store);
  const std::filesystem::path path = fileOf({});
  std::move(archive).saveAs(path);
  return {bytesOf(path)};
}

Seeds idxSeeds() {
  using namespace std::string_literals;
  return {"\0\0\x08\x02\0\0\0\x02\0\0\0\x02wxyz"s, "\0\0\x0B\x01\0\0\0\x02wxyz"s};
}

void readBuffers(std::string_view content) {
  const BufferList list = parseBufferList(content);
  formatBufferList(planBuffers(list, {.placement = Placement::Greedy}));
}

void readSchedules(std::string_view content) {
  const ScheduleSet set = parseSchedules(content).set;
  for (const NamedSchedule& entry : set.entries) {
    trace(entry.schedule, set.run, 0, static_cast<double>(set.run.steps), 10);
    std::string saved;
    writeSchedule(entry, set.run, ScheduleExport::Own, [&](std::string_view piece) { saved += piece; });
    mustWork([&] { parseSchedules(saved); });
  }
}

Seeds scheduleSeeds() {
  return {bytesOf(storedSample("schedules.json")),
          bytesOf(storedSample("schedules.json", 2)),
          trainedDl4jConfiguration(),
          "SequentialLR(opt, [LinearLR(opt, 0.1), OneCycleLR(opt, max_lr=1, total_steps=9)], [5])  # lr=0.1",
          "new RampSchedule(new StepSchedule(ScheduleType.EPOCH, 0.1, 0.5, 10), 5);",
          "step;lr\n0;0,1\n10;0,01\n",
          R"({"class": "SequentialLR", "base_lr": 0.1, "args": {"milestones": [5], "schedulers": [
              {"class": "LinearLR", "args": {"total_iters": 5}}, {"class": "CosineAnnealingWarmRestarts",
               "args": {"T_0": 4, "T_mult": 2}}]}})",
          R"({"confs": [{"layer": {"learningRateSchedule": {"0": 0.1}, "iupdater": {"learningRateSchedule":
              {"@class": "org.nd4j.linalg.schedule.StepSchedule", "scheduleType": "EPOCH", "initialValue": 0.1,
               "decayRate": 0.5, "step": 3}}}}]})"};
}

void readProject(std::string_view content) {
  Notes notes;
  const Project project = parseProject(content, "/projects", notes);
  mustWork([&] { parseProject(formatProject(project, "/projects"), "/projects", notes); });
}

void replayEdits(std::string_view content) {
  static const Model model = loadModel(storedSample("net.onnxtxt"));
  const Edits edits = parseEdits(content, "/lists");
  mustWork([&] { parseEdits(formatEdits(edits, "/lists"), "/lists"); });
  mustWork([&] { parseModel(serializeModel(applyEdits({model}, edits).model)); });
}

/// The entries lie open, each after a mark and its name, or checksums would stop nearly every mutation.
void readCheckpoint(std::string_view content) {
  ZipArchive archive;
  archive.put("empty", "", ZipArchive::Method::Store);
  for (std::size_t at = content.find(kEntryMark); at != std::string_view::npos;) {
    const std::size_t start = at + kEntryMark.size();
    at = content.find(kEntryMark, start);
    const std::string_view entry = content.substr(start, at - start);
    const std::size_t nameEnd = entry.find('\n');
    archive.put(std::string(entry.substr(0, nameEnd)), std::string(entry.substr(nameEnd + 1)),
                ZipArchive::Method::Store);
  }
  const std::filesystem::path path = fileOf({});
  std::move(archive).saveAs(path);
  Checkpoint checkpoint = loadCheckpoint(path);
  if (!checkpoint.model || checkpoint.settings.workers * checkpoint.settings.threads > 4) return;
  static const Dataset data = randomData(24, {2}, 2);
  checkpoint.dataFingerprint = 0;
  TrainingLoop loop(taskOf(*checkpoint.model, data, checkpoint.settings), checkpoint.schedules, {},
                    &checkpoint);
  if (!loop.isFinished()) loop.advance();
}

Seeds checkpointSeeds() {
  const std::string content = bytesOf(storedSample("network.gwcheckpoint"));
  const ZipArchive archive(content);
  std::string open;
  for (const ZipArchive::Entry& entry : archive.entries())
    open += fmt::format("{}{}\n{}", kEntryMark, entry.name, archive.read(entry));
  return {open};
}

}  // namespace

const std::vector<FuzzTarget>& fuzzTargets() {
  using Text = std::string_view;
  static const std::vector<FuzzTarget> targets{
      {"model", readModel, modelSeeds},
      {"shapes", inferShapes, graphSeeds, true},
      {"tflite", inferShapes, [] { return Seeds{smallInt8Tflite()}; }},
      {"deployment", deployModel, networkSeeds, true},
      {"engine", runModel, graphSeeds, true},
      {"npy", readNpy, npySeeds},
      {"npz", [](Text content) { parseNpz(content); }, npzSeeds},
      {"idx", [](Text content) { loadIdx(fileOf(content)); }, idxSeeds},
      // Each row takes a feature for every category, of which a column may have 1,000.
      {"table",
       [](Text content) {
         parseTableDataset(content);
         parseTableDataset(content, {}, {.input = {2}, .isForPrediction = true});
       },
       [] { return Seeds{flowerTable(9), "Sizes\n\n;A;Class\n1;1.000,5;2\n2;3;4\n3;5;2\nTotal;1008,5\n"}; },
       false, 16 << 20},
      {"buffers", readBuffers,
       [] {
         return Seeds{"id,lower,upper,size,alignment,offset,gaps\na,0,9,32,4,,3-5@0:16\nb,2,4,8,1,64,\n"};
       }},
      {"schedules", readSchedules, scheduleSeeds},
      {"project", readProject,
       [] {
         return Seeds{bytesOf(storedSample("study.gwproject")), bytesOf(storedSample("edited.gwproject", 2)),
                      bytesOf(storedSample("quantized.gwproject", 3))};
       }},
      {"edits", replayEdits, [] { return Seeds{bytesOf(storedSample("net.edits.json", 2))}; }},
      {"profile",
       [](Text content) {
         matchProfile(parseRuntimeProfile(content), loadModel(storedSample("net.onnxtxt")));
       },
       [] { return Seeds{'[' + profileEvent("MatMul_2", "MatMul", 4) + ']'}; }},
      {"checkpoint", readCheckpoint, checkpointSeeds},
      {"metrics", [](Text content) { MetricsFollower(fileOf(content)).readMore(); },
       [] { return Seeds{bytesOf(storedSample("metrics.csv"))}; }},
      {"text", [](Text content) { parseCorpus(content, {.leastCount = 1}); },
       [] { return Seeds{"The cat, the été.\r\nA cat!\n"}; }}};
  return targets;
}

}  // namespace gw::testing
