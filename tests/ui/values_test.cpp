#include <QComboBox>
#include <QLabel>
#include <QTest>

#include "core/tensor/npz.h"
#include "tests/support/graph_driver.h"
#include "tests/support/profiles.h"
#include "tests/support/suite.h"

using namespace gw;
using namespace gw::testing;

class ValuesTest : public QObject {
  Q_OBJECT

  static std::string roots(const std::string& offset) {
    return "g (float[1,3] x) => (float[1,3] y) <float k = {" + offset +
           "}> { [copy] i = Identity(x) [minus] a = Neg(i) [shift] b = Add(a, k) [root] c = Sqrt(b) y = "
           "Sin(c) }";
  }

  void chooseSample(const std::string& name) {
    user_->click("inputsButton");
    user_->chooseFile(user_->pathOf(name));
  }

  void clickEdgeInto(GraphCanvas& canvas, const std::string& box) {
    QTest::mouseClick(&canvas, Qt::LeftButton, {}, edgeInto(canvas, box));
    user_->waitUntilIdle();
  }

  QString statistics(const char* view) {
    return user_->find<QWidget>(view).findChild<QLabel*>("tensorStatistics")->text();
  }

  void openProfile(const std::string& node, const std::string& op) {
    user_->scratch().write("profile.json", "[" + profileEvent(node, op, 40) + "]");
    user_->chooseFromMenuBar("openProfile");
    user_->chooseFile(user_->pathOf("profile.json"));
  }

  std::unique_ptr<GraphDriver> user_;

 private slots:
  void init() {
    user_ = std::make_unique<GraphDriver>();
    user_->openText(roots("5"));
  }
  void cleanup() { user_.reset(); }

  void aClickedEdgeShowsItsValuesBeforeAndAfter() {
    user_->scratch().write("row.csv", "a;b;c\n1;2;6\n");
    chooseSample("row.csv");
    clickEdgeInto(user_->after(), "Sqrt");
    QCOMPARE(statistics("firstTensor"), "3 values, 0 zeros\nFrom -1 to 4\nMean 2, deviation 2.16");
    QCOMPARE(statistics("secondTensor"), statistics("firstTensor"));
    VERIFY_CONTAINS(user_->find<QLabel>("tensorRemark").text(), "On row.csv. The largest difference is 0");
    clickBox(user_->before(), "Identity");
    user_->waitUntilIdle();
    VERIFY_CONTAINS(statistics("secondTensor"), "no such tensor");
  }

  void aPictureGivesFeatureMaps() {
    user_->openText("g (float[n,3,h,w] x) => (y) { a = Neg(x) y = Sin(a) }");
    QImage picture(6, 4, QImage::Format_RGB32);
    picture.fill(Qt::red);
    QVERIFY(picture.save(user_->pathOf("red.PNG")));
    chooseSample("red.PNG");
    clickEdgeInto(user_->before(), "Sin");
    VERIFY_CONTAINS(statistics("firstTensor"), "72 values, 48 zeros\nFrom -1 to ");
    QCOMPARE(user_->find<QWidget>("featureMaps").accessibleDescription(), "3 maps of 4×6");
  }

  void theFirstNaNIsFound() {
    user_->press(Qt::Key_J, Qt::ControlModifier);
    VERIFY_CONTAINS(user_->banner(), "No tensor holds a NaN on made-up inputs");
    saveNpz({{"x", Tensor::of<float>({1, 3}, {1, 2, 6})}}, user_->scratch().path("x.npz"));
    chooseSample("x.npz");
    user_->press(Qt::Key_J, Qt::ControlModifier);
    QCOMPARE(selectedIn(user_->before()), "Sqrt");
    VERIFY_CONTAINS(statistics("firstTensor"), "1 NaN");
  }

  void theFirstTensorThatDepartsIsFoundAtTheChosenTolerance() {
    user_->scratch().write("other.onnxtxt", withHeader(roots("5.05")));
    user_->press(Qt::Key_D, Qt::ControlModifier);
    user_->chooseFile(user_->pathOf("other.onnxtxt"));
    user_->press(Qt::Key_J);
    QCOMPARE(selectedIn(user_->after()), "Add");
    QCOMPARE(user_->find<QComboBox>("coloring").currentText(), "Difference");
    const std::vector<std::optional<double>>& heat = user_->after().scene().heat;
    QVERIFY(heat.at(boxTitled(user_->after(), "Neg")) == 0.0 &&
            heat.at(boxTitled(user_->after(), "Add")) > 0.8);

    user_->typeInto("tolerance", "0,1");
    VERIFY_CONTAINS(user_->summary(), "Verified");
    user_->chooseFromMenuBar("firstDeparture");
    VERIFY_CONTAINS(user_->banner(), "within the tolerance");
    user_->typeInto("tolerance", "2");
    VERIFY_CONTAINS(user_->banner(), "from 0 to below 1");
  }

  void aProfileOpensLikeAnyFile() {
    user_->scratch().write("profile.json", "[" + profileEvent("copy", "Identity", 40) + "]");
    user_->open(user_->pathOf("profile.json"));
    QCOMPARE(user_->before().scene().heat.at(1), 1.0);
  }

  void aProfileColoursItsModelAndNoOther() {
    openProfile("conv1", "Conv");
    VERIFY_CONTAINS(user_->banner(), "the profile of another model");
    QVERIFY(user_->before().scene().heat.empty());
    openProfile("copy", "Identity");
    QCOMPARE(user_->before().scene().heat.at(1), 1.0);
    QVERIFY(!user_->before().scene().heat.at(2) && !user_->after().scene().heat.at(1));
  }
};

TEST_SUITE(ValuesTest)
#include "values_test.moc"
