#include <memory>

#include "app/command.h"
#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/project/report.h"

namespace gw {
namespace {

struct Arguments {
  std::string model;
  std::string output;
  std::string report;
  std::vector<std::string> skip;
  std::string level = "normal";
  std::int64_t foldLimit = ReduceOptions().foldLimitBytes;
  bool noVerify = false;
};

void requireOwnFile(const Arguments& arguments) {
  const auto resolved = [](const std::string& path) {
    return weakly_canonical(std::filesystem::absolute(path));
  };
  for (const std::string& other : {arguments.model, arguments.output, arguments.output + ".data"}) {
    if (resolved(arguments.report) == resolved(other)) failUsage("--report would replace {}", other);
  }
}

void run(const Arguments& arguments) {
  const std::optional<Level> level = levelNamed(arguments.level);
  if (!level) failUsage("--level is essential, normal or expensive, not '{}'", arguments.level);
  if (!arguments.report.empty()) requireOwnFile(arguments);
  const ReduceOptions options{*level, {arguments.skip.begin(), arguments.skip.end()}, arguments.foldLimit};

  const auto reduced = reduceModel(openModel({.path = arguments.model}), options);
  for (const std::string& warning : reduced->reduction.warnings) fmt::print(stderr, "warning: {}\n", warning);
  saveModel(reduced->reduction.model, arguments.output);
  if (!arguments.report.empty()) writeFileAtomically(arguments.report, formatReport(*reduced));

  const ModelStatistics& before = reduced->original->statistics;
  fmt::print(stderr, "{} -> {}, weights {} -> {}, {}\n", formatCount(before.nodes),
             formatCount(reduced->statistics.nodes, "node"), formatBytes(before.weightBytes),
             formatBytes(reduced->statistics.weightBytes),
             formatCount(std::ssize(reduced->reduction.journal), "rewrite"));
  if (!arguments.noVerify) fmt::print(stderr, "not verified: this version cannot run models\n");
}

}  // namespace

Command reduceCommand() {
  const auto arguments = std::make_shared<Arguments>();
  return {"reduce",
          "Rewrite a model into a smaller one that computes the same",
          {{"MODEL", &arguments->model, "", "The ONNX model", true},
           {"-o,--output", &arguments->output, "OUT.onnx",
            "Where to write it; external data goes to OUT.onnx.data", true},
           {"--report", &arguments->report, "FILE.json", "Also write the counts and every rewrite"},
           {"--skip", &arguments->skip, "RULE", "Leave a rule out; may be repeated"},
           {"--level", &arguments->level, "LEVEL", "essential, normal (the default) or expensive"},
           {"--fold-limit", &arguments->foldLimit, "BYTES",
            "How much folding one node may add to the file (16384)"},
           {"--no-verify", &arguments->noVerify, "", "Do not compare the two models' outputs"}},
          [arguments] { run(*arguments); }};
}

}  // namespace gw
