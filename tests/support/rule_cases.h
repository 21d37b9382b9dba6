#pragma once

#include <QTest>

#include "tests/support/models.h"

/// Tables of graphs, each with the outline that reducing it gives.
namespace gw::testing {

inline constexpr const char* kStays = "(stays)";

inline void addRuleColumns() {
  QTest::addColumn<QString>("graph");
  QTest::addColumn<QString>("expected");
  QTest::addColumn<int>("opset");
}

inline void addRuleCase(const char* name, const std::string& graph, const QString& expected, int opset = 18) {
  QTest::newRow(name) << QString::fromStdString(graph) << expected << opset;
}

inline void checkRuleCase() {
  QFETCH(QString, graph);
  QFETCH(QString, expected);
  QFETCH(int, opset);
  const Model model = modelOf("g " + graph.toStdString(), opset);
  QCOMPARE(outline(reduced(model)), expected == kStays ? outline(model) : expected);
}

}  // namespace gw::testing
