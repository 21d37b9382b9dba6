// The entry points for libFuzzer, which scripts/fuzz starts. Without FUZZ_TARGET it lists the targets.
#include <cstdlib>
#include <filesystem>

#include <onnx/onnx_pb.h>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/tensor/allocation_meter.h"
#include "core/tensor/tensor.h"
#include "tests/fuzz/graph_mutation.h"
#include "tests/fuzz/targets.h"

namespace {

namespace fs = std::filesystem;

const gw::testing::FuzzTarget* chosen = nullptr;

template <class Proto>
Proto protoIn(const fs::path& path) {
  Proto proto;
  proto.ParseFromString(std::string(gw::MappedFile(path).bytes()));
  return proto;
}

/// Each of ONNX's operator cases, with all inputs but the first made constant, as exporters leave them.
void addOperatorCases(std::vector<std::string>& seeds) {
  for (const fs::path& folder : fs::directory_iterator(fs::path(GRAPHWRIGHT_ONNX_CASES) / "node")) {
    if (folder.filename().string().find("expanded") != std::string::npos) continue;
    auto model = protoIn<onnx::ModelProto>(folder / "model.onnx");
    onnx::GraphProto& graph = *model.mutable_graph();
    for (int input = graph.input_size() - 1; input > 0 && graph.input(input).type().has_tensor_type();
         --input) {
      *graph.add_initializer() =
          protoIn<onnx::TensorProto>(folder / "test_data_set_0" / fmt::format("input_{}.pb", input));
      graph.mutable_input()->RemoveLast();
    }
    seeds.push_back(model.SerializeAsString());
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("FUZZ_TARGET");
  for (const gw::testing::FuzzTarget& target : gw::testing::fuzzTargets()) {
    if (!name) fmt::print("{}\n", target.name);
    if (name && target.name == name) chosen = &target;
  }
  if (!chosen) std::exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
  if (chosen->takesGraphs) gw::Tensor::lowerLimitTo(std::int64_t{1} << 16U);
  const char* corpus = std::getenv("FUZZ_CORPUS");
  if (!corpus || !fs::create_directories(corpus)) return 0;
  std::vector<std::string> seeds = chosen->seeds();
  if (chosen->takesGraphs) addOperatorCases(seeds);
  for (std::size_t index = 0; index < seeds.size(); ++index)
    gw::writeFileAtomically(fs::path(corpus) / fmt::format("seed-{}", index), seeds[index]);
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned int seed) {
  if (!chosen->takesGraphs) return LLVMFuzzerMutate(data, size, room);
  const std::string changed = gw::testing::mutateGraph({reinterpret_cast<const char*>(data), size}, seed);
  if (changed.size() > room) return size;
  std::ranges::copy(changed, data);
  return changed.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gw::AllocationMeter tensors;
  try {
    chosen->read({reinterpret_cast<const char*>(data), size});
  } catch (const gw::Error&) {  // NOLINT(bugprone-empty-catch): refusing is no finding.
  }
  if (!chosen->takesGraphs && tensors.takePeak() > chosen->mostTensorBytes)
    throw std::length_error("a small file made large tensors");
  return 0;
}
// NOLINTEND(readability-identifier-naming)
