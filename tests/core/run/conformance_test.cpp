// Runs ONNX's own cases from Debian's libonnx-testdata: each is computed correctly, unless refused_cases.txt
// lists it as unsupported.

#include <onnx/onnx_pb.h>

#include <QTest>

#include "core/base/mapped_file.h"
#include "core/graph/traversal.h"
#include "core/onnx/model_file.h"
#include "core/onnx/tensor_proto.h"
#include "core/ops/fact_table.h"
#include "core/run/difference.h"
#include "core/run/engine.h"
#include "core/run/executor.h"
#include "core/tensor/sequence.h"
#include "tests/support/edits.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;
namespace fs = std::filesystem;

class ConformanceTest : public QObject {
  Q_OBJECT

  static NamedTensors tensorsIn(const fs::path& folder, const char* prefix, const Model& model,
                                const std::vector<Port>& ports) {
    NamedTensors tensors;
    for (std::size_t index = 0; index < ports.size(); ++index) {
      const fs::path file = folder / "test_data_set_0" / fmt::format("{}_{}.pb", prefix, index);
      if (!exists(file)) break;
      if (ports[index].declared.element == ElementType::Undefined) failUnsupported("not a tensor");
      onnx::TensorProto proto;
      proto.ParseFromString(std::string(MappedFile(file).bytes()));
      ExternalDataReader none;
      tensors[model.value(ports[index].value).name] = importTensor(proto, none)->tensor;
    }
    return tensors;
  }

  /// Empty if the inferred facts hold for the computed tensor.
  static std::string contradictionBetween(const Facts& inferred, const Tensor& computed) {
    const auto allows = [](const Dim& size, std::int64_t actual) { return !size.differsFrom(actual); };
    const bool holds =
        (inferred.type == ElementType::Undefined || inferred.type == computed.type()) &&
        (!inferred.shape || std::ranges::equal(*inferred.shape, computed.shape(), allows)) &&
        (!inferred.constant || differenceOf(*inferred.constant, computed, 1e-5).complaint.empty());
    return holds ? ""
                 : inferred.tensorType().toString() + " was inferred for " + describe(computed).toStdString();
  }

  /// Empty if the case holds, as it is, reduced, and converted to the newest opset.
  std::string faultIn(const fs::path& folder) {
    const Model model = loadModel(folder / "model.onnx");
    const NamedTensors inputs = tensorsIn(folder, "input", model, model.graph().inputs);
    const NamedTensors expected = tensorsIn(folder, "output", model, model.graph().outputs);
    FactTable facts(model);
    facts.inferAll();
    std::string fault = undeclaredAttributesIn(model);
    const auto checkShapes = [&](NodeId id, const std::vector<Tensor>& results, double) {
      const std::vector<ValueId>& outputs = model.node(id).outputs;
      for (std::size_t index = 0; index < outputs.size(); ++index) {
        if (!outputs[index]) continue;
        if (isSequence(results[index])) continue;
        fault += contradictionBetween(facts.of(outputs[index]), results[index]);
        ++tensors_;
        if (facts.of(outputs[index]).byteSize()) ++fullyInferred_;
      }
    };
    const NamedTensors actual = Executor(model).run(inputs, {.afterNode = checkShapes});
    const Model smaller =
        versionOf(model.header().opsets, "").value_or(0) >= kOldestOpset ? reduced(model) : model;
    const NamedTensors inSteps = Engine(model).run(inputs);
    const NamedTensors afterReduction = Executor(smaller).run(inputs);
    const Derivation newest = applyEdits({model}, {editIn("opset|" + std::to_string(kNewestOpset))});
    converted_ += newest.skippedEdits.empty() ? 1 : 0;
    const NamedTensors afterConversion = Executor(newest.model).run(inputs);
    fault += undeclaredAttributesIn(newest.model);
    for (const auto& [name, tensor] : expected) {
      fault += differenceOf(tensor, actual.at(name), 1e-3).complaint +
               differenceOf(tensor, inSteps.at(name), 1e-3).complaint +
               differenceOf(tensor, afterReduction.at(name), 1e-3).complaint +
               differenceOf(tensor, afterConversion.at(name), 1e-3).complaint;
    }
    return fault;
  }

  /// Empty if the operators' definitions know every attribute.
  static std::string undeclaredAttributesIn(const Model& model) {
    std::string fault;
    for (const NodeId id : sortedNodes(model)) {
      const BoundOperator op = operatorOf(model, model.node(id));
      if (!op.definition || op.opset < kOldestOpset) continue;
      for (const Attribute& attribute : model.node(id).attributes) {
        const AttributeSpec* spec = op.definition->attributes.find(attribute.name, op.opset);
        if (!spec || !spec->existsAt(op.opset)) fault += " the definition lacks " + attribute.name;
      }
    }
    return fault;
  }

  int converted_ = 0;
  int tensors_ = 0;
  int fullyInferred_ = 0;

 private slots:
  void everyCaseIsRightOrRefused() {
    QVERIFY2(fs::is_directory(GRAPHWRIGHT_ONNX_CASES),
             "install libonnx-testdata, or set GRAPHWRIGHT_ONNX_CASES in CMake");
    int all = 0;
    int computed = 0;
    QStringList faults;
    QFile list(GRAPHWRIGHT_STORED_SAMPLES "/../core/run/refused_cases.txt");
    QVERIFY(list.open(QFile::ReadOnly));
    const QStringList refused = QString(list.readAll()).split('\n');
    for (const char* suite : {"node", "pytorch-converted", "pytorch-operator", "simple"}) {
      for (const fs::directory_entry& entry :
           fs::directory_iterator(fs::path(GRAPHWRIGHT_ONNX_CASES) / suite)) {
        const QString name = QString::fromStdString(entry.path().filename().string());
        // Their expected values are one draw of NumPy's generator.
        if (name.contains("bernoulli") || (name.contains("training_dropout") && !name.contains("zero_ratio")))
          continue;
        // These predate bfloat16 in NumPy, and store uint16 tensors that do not fit their own models.
        if (name.contains("BFLOAT16")) continue;
        ++all;
        std::string fault;
        try {
          fault = faultIn(entry.path());
          ++computed;
          if (refused.contains(name)) fault += " it is computed now, so take it out of refused_cases.txt";
        } catch (const Error& error) {
          if (error.kind() != ErrorKind::Unsupported || !refused.contains(name)) fault = error.what();
        }
        if (!fault.empty()) faults << name + ": " + QString::fromStdString(fault);
      }
    }
    qInfo("%d of %d cases computed, %d converted; %d of %d tensors fully inferred", computed, all, converted_,
          fullyInferred_, tensors_);
    for (const QString& fault : faults) qWarning("%s", qPrintable(fault));
    QVERIFY(faults.isEmpty() && computed > 0);
    QVERIFY(converted_ >= 883);
    QVERIFY(fullyInferred_ >= tensors_ * 0.85);
  }
};

TEST_SUITE(ConformanceTest)
#include "conformance_test.moc"
