#include <QTest>

#include "core/train/server/threshold_encoding.h"
#include "tests/support/suite.h"
#include "tests/support/training.h"

using namespace gw;
using namespace gw::testing;

namespace {

struct NamedMessage : TrainingMessage {
  explicit NamedMessage(std::string_view given) : name(given) {}
  std::string_view type() const override { return name; }

  std::string_view name;
};

/// Answers with the sum of its number over all workers, unless it is the one to fail.
class CountingDriver : public TrainingDriver {
 public:
  CountingDriver(std::string_view type, double number, int failingRank = -1)
      : type_(type), number_(number), failingRank_(failingRank) {}

  std::string_view messageType() const override { return type_; }

  TrainingResult train(const TrainingMessage& message) override {
    if (transport().rank() == failingRank_) fail("worker {} broke down", failingRank_);
    storage().floatsAt("calls").front() += 1;
    return resultOverWorkers(message.key, {.loss = number_}, transport().rank(), 1);
  }

 private:
  void prepare() override { storage().add("calls", {1}); }

  std::string_view type_;
  double number_;
  int failingRank_;
};

TrainingDrivers driversFor(std::initializer_list<std::string_view> types, int failingRank = -1) {
  TrainingDrivers drivers;
  for (const std::string_view type : types)
    drivers.push_back(std::make_unique<CountingDriver>(type, drivers.size() + 1, failingRank));
  return drivers;
}

}  // namespace

class ServerTest : public QObject {
  Q_OBJECT

 private slots:
  void routesEachMessageToTheDriverForItsType() {
    WorkerGroup group(inProcessTransports(3), {}, [] { return driversFor({"one", "two"}); });
    QCOMPARE(group.dispatch(NamedMessage("one")).totals.loss, 3);
    const TrainingResult result = group.dispatch(NamedMessage("two"));
    QCOMPARE(result.totals.loss, 6);
    QCOMPARE(result.workers.at(2).samples, 2);
    // Both drivers were given the same storage.
    QCOMPARE(group.firstStorage().floatsAt("calls").front(), 2);
  }

  void noDriversADuplicateOrAnUnknownMessageIsAClearError() {
    QCOMPARE(errorOf([] { TrainerProvider(driversFor({})); }), "there are no training drivers");
    QCOMPARE(errorOf([] { TrainerProvider(driversFor({"one", "one"})); }),
             "two training drivers take the message 'one'");
    VERIFY_CONTAINS(errorOf([] { TrainerProvider(driversFor({"one"})).dispatch(NamedMessage("one")); }),
                    "not been initialized");
    WorkerGroup group(inProcessTransports(1), {}, [] { return driversFor({"one", "two"}); });
    QCOMPARE(errorOf([&] { group.dispatch(NamedMessage("three")); }),
             "no training driver takes the message 'three'; there are drivers for one, two");
    VERIFY_CONTAINS(errorOf([] { Storage().get("weights"); }), "holds no array 'weights'");
  }

  void aWorkerThatFailsEndsTheOthersWaiting() {
    for (int trial = 0; trial < 60; ++trial) {
      WorkerGroup group(inProcessTransports(3), {}, [&] { return driversFor({"one"}, trial % 3); });
      QCOMPARE(errorOf([&] { group.dispatch(NamedMessage("one")); }),
               QString("worker %1 broke down").arg(trial % 3));
    }
  }

  void theClipboardAssemblesPartsAndLetsStaleOnesExpire() {
    Clipboard clipboard(2, 10);
    QVERIFY(!clipboard.pin({1}, 1, {9, 9}));
    QVERIFY(!clipboard.pin({1}, 1, {1, 2}));
    QVERIFY(!clipboard.pin({1, 1}, 0, {5}));
    QVERIFY(!clipboard.unpin({1}));
    VERIFY_CONTAINS(errorOf([&] { clipboard.pin({1}, 0, {1}); }), "sent 1 numbers where another sent 2");
    QVERIFY(clipboard.pin({1}, 0, {10, 20}));
    QCOMPARE(clipboard.unpin({1}).value(), (std::vector<double>{11, 22}));
    clipboard.pin({10}, 0, {1});
    QCOMPARE(clipboard.pinnedCount(), 2);
    clipboard.pin({11}, 0, {1});
    QCOMPARE(clipboard.pinnedCount(), 2);
    QVERIFY(!clipboard.pin({1, 1}, 1, {5}));
  }

  void whatIsSentAndWhatWaitsAddUpToTheUpdate() {
    Random random(8);
    for (int trial = 0; trial < 200; ++trial) {
      const Tensor update = randomFloats({random.integer(1, 300)}, random);
      const auto threshold = static_cast<float>(random.uniform(0.7, 1.05));
      std::vector<float> residual(update.values<float>().begin(), update.values<float>().end());
      const EncodedUpdate sent = encodeUpdate(residual, threshold);
      QCOMPARE(sent.elements, std::ranges::count_if(update.values<float>(),
                                                    [&](float x) { return std::abs(x) >= threshold; }));
      QCOMPARE(std::ssize(sent.bytes), 5 + std::min(4 * sent.elements, (update.count() + 3) / 4));
      applyUpdate(sent.bytes, 1, residual);
      QVERIFY(largestGap(Tensor::list(residual), update) < 1e-6);
    }
    std::vector<float> longer(100);
    longer.back() = 1;
    std::vector<float> shorter(50);
    VERIFY_CONTAINS(errorOf([&] { applyUpdate(encodeUpdate(longer, 1).bytes, 1, shorter); }), "does not fit");
  }

  void theThresholdMovesTowardsItsBand() {
    QVERIFY(adaptedThreshold(1, 0.1) > 1);
    QCOMPARE(adaptedThreshold(1, 0.001), 1);
    QVERIFY(adaptedThreshold(1, 0) < 1);
  }

  void thresholdSharingLearnsOnFarFewerBytes() {
    const Dataset data = builtInDataset({});
    const auto lastStepWith = [&](UpdateSharing sharing) {
      TrainingLoop loop(
          taskOf(makeMlp(data, {64, 64}), data, {.epochs = 25, .workers = 2, .sharing = sharing}),
          atRate(0.005));
      return finish(loop);
    };
    const StepMetrics exact = lastStepWith(UpdateSharing::Exact);
    const StepMetrics encoded = lastStepWith(UpdateSharing::Threshold);
    QVERIFY(encoded.validation->accuracy > 0.95);
    QVERIFY(20 * encoded.workers[0].bytesSent < exact.workers[0].bytesSent);
  }
};

TEST_SUITE(ServerTest)
#include "server_test.moc"
