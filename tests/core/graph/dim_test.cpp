#include "core/graph/dim.h"

#include <QTest>

#include "core/base/random.h"
#include "tests/support/suite.h"

using namespace gw;

namespace {

/// The same random expression of a and b, whether they are names or numbers.
Dim expression(Random& random, const Dim& a, const Dim& b, int depth) {
  if (depth == 0) return random.pick(Dims{a, b, random.integer(-3, 8)});
  const Dim left = expression(random, a, b, depth - 1);
  const Dim right = expression(random, a, b, depth - 1);
  const Dim divisor = random.integer(1, 6);
  return random.pick(Dims{left + right, left - right, left * divisor, floorDiv(left, divisor),
                          ceilDiv(left, divisor), minOf(left, right), maxOf(left, right), left * right});
}

}  // namespace

class DimTest : public QObject {
  Q_OBJECT

  const Dim n_ = Dim::named("n");
  const Dim m_ = Dim::named("m");

 private slots:
  void simplifiesArithmetic() {
    QCOMPARE((n_ * 4 + 2 - n_).toString(), "3*n+2");
    QCOMPARE(floorDiv(n_ * m_ * 64, m_ * 16).toString(), "4*n");
    QCOMPARE(ceilDiv(n_, 2).toString(), "(n+1)/2");
    QCOMPARE(ceilDiv(ceilDiv(n_, 2), 2).toString(), "(n+3)/4");
    QVERIFY((n_ - n_).is(0));
  }

  void unknownStaysUnknown() {
    QVERIFY(!(Dim() * 0).isKnown());
    QVERIFY(!Dim().equals(Dim()));
    QVERIFY(!(Dim(INT64_MAX) + 1).isKnown());
    QVERIFY(!broadcast(n_, m_).isKnown());
  }

  void aNameThatLooksLikeASumIsOnlyAName() {
    QVERIFY(!Dim::named("m+n").equals(m_ + n_));
    QCOMPARE(Dim::named("m+n").name(), "m+n");
  }

  void provesOnlyWhatHoldsForEverySize() {
    QVERIFY(n_.differsFrom(-1));
    QVERIFY(!n_.differsFrom(0));
    QVERIFY(!n_.isAtLeast(m_));
    QVERIFY(broadcast(minOf(n_, 512), n_).equals(n_));
  }

  void whatIsProvenForNamesHoldsForNumbers() {
    int proofs = 0;
    for (std::uint64_t seed = 0; seed < 3000; ++seed) {
      const auto pairFor = [seed](const Dim& a, const Dim& b) {
        Random random(seed);
        const Dim first = expression(random, a, b, 1 + static_cast<int>(seed % 3));
        return std::pair(first, expression(random, a, b, static_cast<int>(seed % 2)));
      };
      const auto [x, y] = pairFor(n_, m_);
      if (!x.isAtLeast(y) && !x.number()) continue;
      ++proofs;
      for (const auto& [a, b] : {std::pair(0, 0), {1, 0}, {2, 7}, {13, 5}, {40, 41}}) {
        const auto [xAt, yAt] = pairFor(a, b);
        if (x.number()) QVERIFY2(xAt == x, qPrintable(QString::number(seed)));
        if (x.isAtLeast(y))
          QVERIFY2(*xAt.number() >= *yAt.number(), (x.toString() + " >= " + y.toString()).c_str());
      }
    }
    QVERIFY(proofs > 300);
  }
};

TEST_SUITE(DimTest)
#include "dim_test.moc"
