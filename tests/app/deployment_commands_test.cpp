#include <QTest>

#include "core/base/json.h"
#include "core/base/subprocess.h"
#include "core/data/dataset.h"
#include "core/onnx/model_file.h"
#include "core/tensor/convert.h"
#include "tests/support/networks.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/support/tflite_files.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

class DeploymentCommandsTest : public QObject {
  Q_OBJECT

  Finished graphwright(const QString& arguments, const QString& launcher = {}) {
    return Program(*scratch_, arguments, launcher).finish();
  }

  std::unique_ptr<Scratch> scratch_;

 private slots:
  void init() {
    scratch_ = std::make_unique<Scratch>();
    const Model model = modelOf("g (float[1,1,16,16] x) => (float[1,4,8,8] y) <" +
                                weightText("v", {16, 1, 3, 3}) + ", " + weightText("w", {4, 16, 2, 2}) +
                                "> { [wide] a = Conv<pads=[1,1,1,1]>(x, v) [cut] r = Relu(a) [narrow] y = "
                                "Conv<strides=[2,2]>(r, w) }");
    saveModel(model, scratch_->path("net.onnx"));
    randomCalibration(model, *scratch_);
  }

  void quantizeSaysWhatItMeasured() {
    const Finished done = graphwright(
        "quantize net.onnx --to INT8 --data samples.npz --keep-float cut -o small.onnx --report report.json");
    QVERIFY2(done.code == 0, qPrintable(done.err));
    for (const char* part : {"1 layer converted, 1 kept in float", "Conv 'wide': you keep it in float",
                             "measured on 20 samples", "file ", "arena "})
      VERIFY_CONTAINS(done.out, part);
    const Json report = parseJson(scratch_->read("report.json"));
    QCOMPARE(report["verification"]["verdict"].get<std::string>(), "measured");
    QCOMPARE(report["quantization"]["sensitivity"].size(), 2U);
    QVERIFY(report["measurement"]["outputs"][0]["snr_db"] > 30);

    QCOMPARE(graphwright("compare net.onnx small.onnx --data samples.npz").code, 0);
    const Finished strict = graphwright("compare net.onnx small.onnx --data samples.npz --max-error 0.001");
    QCOMPARE(strict.code, 4);
    VERIFY_CONTAINS(strict.err, "misses the bar");
  }

  void wrongRequestsWriteNothing_data() {
    QTest::addColumn<QString>("arguments");
    QTest::addColumn<int>("code");
    QTest::addColumn<QString>("message");
    QTest::newRow("no data") << "quantize net.onnx --to int8 -o out.onnx" << 2 << "int8 needs data";
    QTest::newRow("no type") << "quantize net.onnx -o out.onnx" << 2 << "--to is needed";
    QTest::newRow("no such layer") << "quantize net.onnx --to float16 --keep-float wode -o out.onnx" << 2
                                   << "wide";
    QTest::newRow("over its original") << "quantize net.onnx --to float16 -o net.onnx" << 2 << "net.onnx";
    QTest::newRow("too small") << "fit net.onnx --capacity 512 -o out.c" << 4 << "The least is";
    QTest::newRow("no capacity") << "fit net.onnx -o out.onnx" << 2 << "--capacity is needed";
    QTest::newRow("other ending") << "fit net.onnx --capacity 1M -o out.h" << 2 << "must end in .onnx or .c";
    QTest::newRow("no tflite") << "memory net.onnx --runtime tflite-micro -o out.json" << 2
                               << "only .tflite files";
  }

  void wrongRequestsWriteNothing() {
    QFETCH(QString, arguments);
    QFETCH(int, code);
    QFETCH(QString, message);
    const Finished done = graphwright(arguments);
    VERIFY_CONTAINS(done.err, message);
    QCOMPARE(done.code, code);
    QCOMPARE(scratch_->contents(), "net.onnx samples.npz");
  }

  void aFittedModelFitsWhenItIsPlannedAgain() {
    QCOMPARE(graphwright("memory net.onnx --capacity 8K").code, 4);
    VERIFY_CONTAINS(graphwright("fit net.onnx --capacity 8K -o fitted.onnx").out, "model    verified");
    QCOMPARE(graphwright("memory fitted.onnx --capacity 8K").code, 0);
  }

  void firmwareIsNotVerifiedWithoutACompiler() {
    VERIFY_CONTAINS(graphwright("fit net.onnx --capacity 8K -o net.c").out, "code     verified");
    VERIFY_CONTAINS(graphwright("fit net.onnx --capacity 8K -o net.c", "PATH=/nowhere").out,
                    "code     not verified: there is no C compiler");
    QCOMPARE(scratch_->contents(), "net.c net.h net.onnx samples.npz");
  }

  void aTfliteFileServesAsAModel() {
    scratch_->write("small.tflite", smallInt8Tflite());
    QCOMPARE(graphwright("reduce small.tflite -o small.onnx").code, 0);
    VERIFY_CONTAINS(graphwright("memory small.tflite --runtime tflite-micro -o plan.json").out,
                    "of bookkeeping, an estimate");
    QCOMPARE(parseJson(scratch_->read("plan.json"))["arena_bytes"].get<int>(), 1536);
  }

  void aTrainedSampleKeepsItsAccuracyAsInt8CInABudget() {
    constexpr std::int64_t kSamples = 300;
    for (const char* line : {"sample channels_last_cnn -o sample.onnx",
                             "train sample.onnx --data built-in --epochs 3 --lr 0.01 -o trained.onnx",
                             "quantize trained.onnx --to int8 --data built-in --integer-ports -o small.onnx",
                             "fit small.onnx --capacity 3000 -o net.c"}) {
      const Finished done = graphwright(line);
      QVERIFY2(done.code == 0, qPrintable(done.err));
    }
    const Dataset data = loadDataset({}, {.input = {28, 28, 1}, .output = {10}});
    Ints samples(kSamples);
    std::iota(samples.begin(), samples.end(), data.size() - kSamples);
    std::vector<float> pixels = toVector<float>(data.inputs[0].rows(samples));
    for (float& pixel : pixels) pixel /= data.inputs[0].divisor;
    scratch_->write("pixels", std::string(Tensor::list(pixels).bytes()));
    scratch_->write("main.c", R"(#include <math.h>
#include <stdio.h>
#include "net.h"
int main(int count, char** paths) {
  static float arena[NET_ARENA_BYTES / 4 + 1], pixels[NET_INPUT_0_BYTES];
  int8_t* input = (int8_t*)arena + NET_INPUT_0_OFFSET;
  const int8_t* scores = (int8_t*)arena + NET_OUTPUT_0_OFFSET;
  FILE* file = fopen(paths[count - 1], "rb");
  while (fread(pixels, sizeof pixels, 1, file) == 1) {
    int best = 0;
    for (int at = 0; at < NET_INPUT_0_BYTES; ++at) input[at] = (int8_t)fmaxf(fminf(rintf(pixels[at] / NET_INPUT_0_SCALE) + NET_INPUT_0_ZERO_POINT, 127), -128);
    net_run(arena);
    for (int at = 0; at < NET_OUTPUT_0_BYTES; ++at) best = scores[at] > scores[best] ? at : best;
    putchar('0' + best);
  }
  return NET_ARENA_BYTES > 3000;
}
)");
    QVERIFY(runProgram({"cc", "-O1", scratch_->path("main.c"), scratch_->path("net.c"), "-lm", "-o",
                        scratch_->path("main")},
                       scratch_->path("log"))
                .hasSucceeded);
    QVERIFY(runProgram({scratch_->path("main"), scratch_->path("pixels")}, scratch_->path("answers"))
                .hasSucceeded);
    const std::string answers = scratch_->read("answers");
    const Ints truths = toVector<std::int64_t>(rowsOf(data.targets, samples));
    const Model trained = loadModel(scratch_->path("trained.onnx"));
    std::int64_t rightInC = 0;
    std::int64_t rightInFloat = 0;
    for (std::int64_t at = 0; at < kSamples; ++at) {
      const std::vector<float> scores = toVector<float>(
          run(trained, {rowsOf(Tensor::of({kSamples, 28, 28, 1}, pixels), Ints{at})}).front());
      rightInFloat += std::ranges::max_element(scores) - scores.begin() == truths[at] ? 1 : 0;
      rightInC += answers.at(at) - '0' == truths[at] ? 1 : 0;
    }
    QVERIFY2(rightInFloat > kSamples * 8 / 10 && rightInC >= rightInFloat - 3,
             fmt::format("{} against {}", rightInC, rightInFloat).c_str());
  }
};

TEST_SUITE(DeploymentCommandsTest)
#include "deployment_commands_test.moc"
