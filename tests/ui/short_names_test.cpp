#include "ui/common/short_names.h"

#include <QTest>

#include "tests/support/suite.h"

using namespace gw;

class ShortNamesTest : public QObject {
  Q_OBJECT

  static bool shortensTo(const QString& name, const QStringList& neighbours, const QString& expected) {
    const QFontMetrics metrics{QFont()};
    return shortenedAmong(name, neighbours, metrics, metrics.horizontalAdvance(expected) + 1) == expected;
  }

 private slots:
  void whatTellsANameApartStays() {
    const QString name = "/model/encoder/layer.10/attention/query/MatMul_output_0";
    QVERIFY(shortensTo(name, {"/model/encoder/layer.11/attention/query/MatMul_output_0"}, "…/layer.10…"));
    QVERIFY(shortensTo(name, {"/model/encoder/layer.10/attention/key/MatMul_output_0"}, "…/query/MatMul…"));
    QVERIFY(shortensTo("backbone.stage2.conv.weight", {"backbone.stage2.conv.bias"}, "….conv.weight"));
    QVERIFY(shortensTo(name, {name + "1"}, name));
  }

  void theMiddleStaysIfOnlyItDiffers() {
    const auto fused = [](int layer) {
      return QString("model/activation/Relu;model/conv2d_%1/BiasAdd;model/last/Conv2D").arg(layer);
    };
    const QStringList list{fused(1), fused(2), "input", "logits", "pool"};
    const QFontMetrics metrics{QFont()};
    const QString shown =
        shortenedAmong(fused(1), list, metrics, metrics.horizontalAdvance("…/conv2d_1/Bias…"));
    QVERIFY2(shown.startsWith("…/conv2d_1"), qPrintable(shown));
  }
};

TEST_SUITE(ShortNamesTest)
#include "short_names_test.moc"
