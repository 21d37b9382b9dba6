#include <onnx/onnx_pb.h>

#include <QTest>

#include "core/onnx/model_file.h"
#include "core/onnx/text_parser.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/samples/samples.h"
#include "core/train/loop/checkpoint.h"
#include "tests/support/models.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

namespace {

const char* const kEverything = R"(
<ir_version: 10, opset_import: ["": 21, "local": 1, "com.vendor": 3], producer_name: "maker", doc_string: "about",
 metadata_props: ["licence": "MIT"]>
everything (float[batch, ?, 3] "in/put", bool c, float[2] gain = {1, 2}, seq(map(int64, float)) maps) => (float[] y)
  <int4[3] packed = {33, 3}, string[2] labels = {"a", "b\\c"}, float16[1] half = {15360}, uint32[1] big = {4000000000},
   double[1] wide = {1e-300}, float[batch, 7] noted, float stale> {
  ["/block/Scale:0"] noted = local.Scale:v2 <factor = 2.0> ("in/put")
  kept, , third = com.vendor.Odd <kind: type_proto = float[2], none: ints = [], ts = [float[1] {1}], mixed = [1, 2.5]> (noted, , packed)
  y = If (c) <then_branch = yes () => (float[] a) { a = Relu(kept) }, else_branch = no () => (float[] b) { b = Neg(third) }>
}
<domain: "local", overload: "v2", opset_import: ["": 21]>
Scale <factor, bias: float = 0.5> (float[n] x) => (y) {
  k = Constant <value_float: float = @factor> ()
  y = Mul(x, k)
})";

onnx::ModelProto protoOf(const std::string& text) {
  onnx::ModelProto proto;
  parseOnnxText(text, proto);
  return proto;
}

std::string withExternalWeight(const std::string& entries) {
  return withHeader("g (float[2] x) => (float[2] y) <float[2] w = [" + entries + "]> { y = Add(x, w) }");
}

std::string bytesOf(const std::vector<float>& values) {
  return std::string(Tensor::list(values).bytes());
}

QString weightOf(const Model& model, const std::string& name) {
  return describe(model.value(valueNamed(model, name)).weight->tensor);
}

}  // namespace

class RoundTripTest : public QObject {
  Q_OBJECT

 private slots:
  void savesByteForByteWhatItRead() {
    onnx::ModelProto proto = protoOf(kEverything);
    onnx::GraphProto& graph = *proto.mutable_graph();
    onnx::TensorProto& future = *graph.add_initializer();
    future.set_name("future");
    future.set_data_type(99);
    future.add_dims(5);
    future.set_raw_data("xyz");
    onnx::TensorProto& large = *graph.add_initializer();  // It is written from where it lies.
    large.set_name("large");
    large.set_data_type(onnx::TensorProto::UINT8);
    large.add_dims(100'000);
    large.set_raw_data(std::string(100'000, 'w'));
    large.set_doc_string("after the data");
    graph.add_sparse_initializer()->mutable_values()->set_name("sparse");
    graph.mutable_node(2)->set_domain("");
    graph.mutable_node(2)->set_doc_string("a note");
    graph.mutable_node(1)->mutable_attribute(1)->set_doc_string("empty on purpose");
    for (auto* unknown : {proto.mutable_unknown_fields(), graph.mutable_unknown_fields(),
                          future.mutable_unknown_fields(), graph.mutable_node(0)->mutable_unknown_fields(),
                          graph.mutable_input(0)->mutable_unknown_fields()}) {
      unknown->AddLengthDelimited(77, "from a later ONNX");
    }
    const std::string bytes = proto.SerializeAsString();
    QVERIFY(serializeModel(parseModel(bytes)) == bytes);
  }

  void readsTextAsTodaysPrinterWritesIt() {
    const Model model = parseModel(kEverything);
    QCOMPARE(listing(model),
             "noted = Scale(in/put); kept, , third = Odd(noted, , packed); y = If(c) {a = Relu(kept)} {b = "
             "Neg(third)}");
    QCOMPARE(model.graph().inputs[0].declared.toString(), "float32 batch×?×3");
    QCOMPARE(weightOf(model, "half"), "float16 1 [1]");
    QCOMPARE(weightOf(model, "big"), "uint32 1 [4000000000]");
    QCOMPARE(weightOf(model, "labels"), R"(string 2 ["a", "b\c"])");
    const Node& call = model.node(model.value(valueNamed(model, "noted")).producer);
    QCOMPARE(call.name, "/block/Scale:0");
    QCOMPARE(model.calledFunction(call)->defaults.size(), 1U);
  }

  void dimensionNamesNeedNoQuotes() {
    const Model model = modelOf("g (float[/a/b_dim_0, 2*past + 1] x) => (x) {}");
    QCOMPARE(model.graph().inputs[0].declared.toString(), "float32 '/a/b_dim_0'×'2*past + 1'");
  }

  void textMayBeSavedAsEditorsSaveIt() {
    QString windows = QString("# a title\n\n") + kEverything;
    const std::string saved = "\xEF\xBB\xBF" + windows.replace("\n", " \r\n").toStdString();
    QVERIFY(serializeModel(parseModel(saved)) == serializeModel(parseModel(kEverything)));
  }

  void readsProtobufText() {
    const std::string text = protoOf(withHeader("g (float x) => (float y) { y = Relu(x) }")).DebugString();
    QCOMPARE(listing(parseModel(text)), "y = Relu(x)");
  }

  void sortsNodesAlsoByWhatSubgraphsRead() {
    const Model model = modelOf(R"(g (bool c, float x) => (float y) {
      y = If (c) <then_branch = t () => (float a) { a = Neg(late) }, else_branch = e () => (float b) { b = Abs(x) }>
      late = Relu(early)
      early = Sin(x) })");
    QCOMPARE(listing(parseModel(serializeModel(model))),
             "early = Sin(x); late = Relu(early); y = If(c) {a = Neg(late)} {b = Abs(x)}");
  }

  void oldModelsKeepListingTheirWeightsAsInputs() {
    const std::string text = "g (float[1] w = {2}, float[1] x) => (float[1] y) { n = Neg(w) y = Add(x, n) }";
    const std::string bytes = protoOf(withHeader(text, 8, 3)).SerializeAsString();
    QVERIFY(serializeModel(parseModel(bytes)) == bytes);

    onnx::ModelProto saved;
    QVERIFY(saved.ParseFromString(serializeModel(reduced(parseModel(bytes)))));
    QCOMPARE(saved.graph().input_size(), 2);
    QCOMPARE(saved.graph().input(1).name(), "n");
  }

  void externalDataIsWrittenBesideTheOutput() {
    const Scratch scratch;
    scratch.write("in/weights.bin", "x" + bytesOf({3, 4}));
    const Model model = loadModel(
        scratch.write("in/model.onnx", withExternalWeight(R"("location": "weights.bin", "offset": "1")")));
    saveModel(model, scratch.path("out.onnx"));
    remove_all(scratch.path("in"));
    QCOMPARE(scratch.contents(), "out.onnx out.onnx.data");
    QCOMPARE(weightOf(loadModel(scratch.path("out.onnx")), "w"), "float32 2 [3, 4]");
  }

  void aModelCanBeSavedOverItself() {
    const Scratch scratch;
    scratch.write("m.onnx.data", bytesOf({9, 3, 4}));
    const auto path =
        scratch.write("m.onnx", withExternalWeight(R"("location": "m.onnx.data", "offset": "4")"));
    const Model model = loadModel(path);
    saveModel(model, path);
    saveModel(model, path);
    QCOMPARE(scratch.contents(), "m.onnx m.onnx.data");
    QCOMPARE(weightOf(loadModel(path), "w"), "float32 2 [3, 4]");
  }

  void savingNeverReplacesTheOriginalsData() {
    const Scratch scratch;
    scratch.write("a.onnx.data", bytesOf({3, 4}));
    const Model model =
        loadModel(scratch.write("renamed.onnx", withExternalWeight(R"("location": "a.onnx.data")")));
    QCOMPARE(saveModel(model, scratch.path("a.onnx")),
             "The weights are in a.onnx.1.data, because renamed.onnx reads a.onnx.data.");
    QCOMPARE(scratch.read("a.onnx.data"), bytesOf({3, 4}));
  }

  void aBackupKeepsItsWeights_data() {
    QTest::addColumn<QString>("backup");
    QTest::addColumn<bool>("isHardLink");
    QTest::newRow("copy") << "backup.onnx" << false;
    QTest::newRow("other ending") << "m.onnx.bak" << false;
    QTest::newRow("hard link") << "backup.onnx" << true;
  }

  void aBackupKeepsItsWeights() {
    QFETCH(const QString, backup);
    QFETCH(const bool, isHardLink);
    const Scratch scratch;
    const auto path = scratch.path("m.onnx");
    scratch.write("in/w.bin", bytesOf({3, 4}));
    saveModel(loadModel(scratch.write("in/m.onnx", withExternalWeight(R"("location": "w.bin")"))), path);
    copy(path, scratch.path(backup.toStdString()),
         isHardLink ? std::filesystem::copy_options::create_hard_links : std::filesystem::copy_options::none);

    scratch.write("in/w.bin", bytesOf({5, 6}));
    for (int time = 0; time < 2; ++time)
      VERIFY_CONTAINS(QString::fromStdString(saveModel(loadModel(scratch.path("in/m.onnx")), path)),
                      "in m.onnx.1.data");
    QCOMPARE(weightOf(loadModel(path), "w"), "float32 2 [5, 6]");
    QCOMPARE(weightOf(loadModel(scratch.path(backup.toStdString())), "w"), "float32 2 [3, 4]");
  }

  void dataRewrittenSinceOpeningIsNotSaved() {
    const Scratch scratch;
    scratch.write("w.bin", bytesOf({3, 4}));
    const Model model = loadModel(scratch.write("m.onnx", withExternalWeight(R"("location": "w.bin")")));
    scratch.write("w.bin", "");
    VERIFY_CONTAINS(errorOf([&] { saveModel(model, scratch.path("out.onnx")); }),
                    "w.bin changed after the model was opened");
    const Checkpoint checkpoint{.model = std::make_shared<const Model>(model)};
    VERIFY_CONTAINS(errorOf([&] { saveCheckpoint(checkpoint, scratch.path("run")); }),
                    "w.bin changed after the model was opened");
  }

  void aCacheMayLinkModelAndDataIntoOneStore() {
    const Scratch scratch;
    scratch.write("snapshot/README", "");
    create_symlink(scratch.write("blobs/1", bytesOf({3, 4})), scratch.path("snapshot/w.bin"));
    create_symlink(scratch.write("blobs/2", withExternalWeight(R"("location": "w.bin")")),
                   scratch.path("snapshot/m.onnx"));
    QCOMPARE(weightOf(loadModel(scratch.path("snapshot/m.onnx")), "w"), "float32 2 [3, 4]");
  }

  void samplesSaveAndShrink() {
    for (const Sample& sample : samples()) {
      const std::string bytes = serializeModel(sample.build());
      QVERIFY(serializeModel(parseModel(bytes)) == bytes);
      QVERIFY(reduced(sample.build()).nodeIdCount() < sample.build().nodeIdCount() * 2 / 3);
    }
  }
};

TEST_SUITE(RoundTripTest)
#include "round_trip_test.moc"
