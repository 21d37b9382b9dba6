#include "tests/support/graph_driver.h"

#include <QContextMenuEvent>
#include <QTest>
#include <QTextBrowser>

namespace gw::testing {

QString GraphDriver::inspector() {
  return find<QTextBrowser>("inspector").toPlainText();
}

void GraphDriver::follow(const QString& text) {
  auto& browser = find<QTextBrowser>("inspector");
  QTextCursor cursor = browser.document()->find(text, 0, QTextDocument::FindCaseSensitively);
  while (!cursor.isNull() && !cursor.charFormat().isAnchor())
    cursor = browser.document()->find(text, cursor, QTextDocument::FindCaseSensitively);
  if (cursor.isNull()) throw std::runtime_error("there is no link " + text.toStdString());
  cursor.setPosition(cursor.selectionStart() + 1);
  browser.setTextCursor(cursor);
  QTest::mouseClick(browser.viewport(), Qt::LeftButton, {}, browser.cursorRect(cursor).center());
  waitUntilIdle();
}

void GraphDriver::chooseAt(GraphCanvas& canvas, QPoint at, const QString& action) {
  QTest::mouseClick(&canvas, Qt::RightButton, {}, at);
  QContextMenuEvent request(QContextMenuEvent::Mouse, at, canvas.mapToGlobal(at));
  QCoreApplication::sendEvent(&canvas, &request);
  chooseInMenu(action);
}

QPoint edgeInto(const GraphCanvas& canvas, const std::string& title) {
  const Layout& layout = canvas.scene().drawing->layout;
  const Point middle =
      layout.bendOf(*std::ranges::find(layout.links, boxTitled(canvas, title), &Link::reader)).at(0.5);
  return canvas.toPixel({middle.x, middle.y}).toPoint();
}

int boxTitled(const GraphCanvas& canvas, const std::string& title) {
  const std::vector<Box>& boxes = canvas.scene().drawing->boxes;
  return static_cast<int>(std::ranges::find(boxes, title, &Box::title) - boxes.begin());
}

QPoint centerOf(const GraphCanvas& canvas, const std::string& title) {
  return canvas.toPixel(canvas.boxRect(boxTitled(canvas, title)).center()).toPoint();
}

void clickBox(GraphCanvas& canvas, const std::string& title, Qt::KeyboardModifiers modifiers) {
  QTest::mouseClick(&canvas, Qt::LeftButton, modifiers, centerOf(canvas, title));
}

QString boxesIn(const GraphCanvas& canvas) {
  QStringList titles;
  for (const Box& box : canvas.scene().drawing->boxes) titles << QString::fromStdString(box.title);
  return titles.join(' ');
}

QString selectedIn(const GraphCanvas& canvas) {
  QStringList titles;
  for (const int box : canvas.scene().selected)
    titles << QString::fromStdString(canvas.scene().drawing->boxes[box].title);
  return titles.join(' ');
}

}  // namespace gw::testing
