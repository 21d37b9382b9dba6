#include "ui/train/results/words_pane.h"

#include <QLineEdit>
#include <QMouseEvent>
#include <QSplitter>

#include "ui/common/check_list.h"
#include "ui/common/painting.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {
namespace {

QList<WordMap::Mark> marksOf(const WordVectors& vectors, const std::string& query,
                             const std::vector<WordVectors::Neighbour>& nearest) {
  constexpr std::int64_t kMostMarks = 100;
  Ints indices;
  const auto add = [&](std::optional<std::int64_t> index) {
    if (index && std::ranges::count(indices, *index) == 0) indices.push_back(*index);
  };
  for (const WordVectors::Term& term : WordVectors::termsOf(query)) add(vectors.indexOf(term.word));
  for (const WordVectors::Neighbour& neighbour : nearest) add(vectors.indexOf(neighbour.word));
  const std::size_t asked = indices.size();
  for (std::int64_t common = 0; common < std::ssize(vectors.words) && std::ssize(indices) < kMostMarks;
       ++common)
    add(common);
  QList<WordMap::Mark> marks;
  for (const auto& [x, y] : vectors.mapOf(indices))
    marks << WordMap::Mark{
        qt(vectors.words[indices[marks.size()]]), {x, y}, std::cmp_less(marks.size(), asked)};
  return marks;
}

}  // namespace

WordMap::WordMap() {
  setAccessibleName(tr("Map of words"));
  setMinimumHeight(200);
}

void WordMap::setMarks(QList<Mark> marks) {
  marks_ = std::move(marks);
  QPolygonF places;
  for (const Mark& mark : marks_) places << mark.place;
  bounds_ = places.boundingRect().adjusted(-1e-6, -1e-6, 1e-6, 1e-6);
  update();
}

QPointF WordMap::pixelOf(const Mark& mark) const {
  const QRectF room = QRectF(rect()).adjusted(28, 20, -28, -10);
  const QPointF offset = mark.place - bounds_.topLeft();
  return room.topLeft() +
         QPointF(offset.x() / bounds_.width() * room.width(), offset.y() / bounds_.height() * room.height());
}

void WordMap::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(smallFont());
  QRegion written;
  for (const Mark& mark : marks_) {
    const QColor color = mark.isAsked ? theme().accent : theme().mutedText;
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawEllipse(pixelOf(mark), 2, 2);
    const int length = std::min(painter.fontMetrics().horizontalAdvance(mark.word) + 4, 120);
    const QRect label(
        std::max(std::min(static_cast<int>(pixelOf(mark).x()) - length / 2, width() - length), 0),
        static_cast<int>(pixelOf(mark).y()) - 16, length, 13);
    if (written.intersects(label)) continue;
    written += label;
    writeLine(painter, mark.word, label, Qt::AlignHCenter, color);
  }
}

void WordMap::mousePressEvent(QMouseEvent* event) {
  const auto distance = [&](const Mark& mark) {
    return (pixelOf(mark) - event->position()).manhattanLength();
  };
  const auto nearest = std::ranges::min_element(marks_, {}, distance);
  if (nearest != marks_.end() && distance(*nearest) < 30) emit wordClicked(QString(nearest->word));
}

QWidget* wordsPane(const RunControl& runs) {
  constexpr std::size_t kShown = 20;
  auto* word = new QLineEdit;
  word->setObjectName("lookUp");
  word->setPlaceholderText(QObject::tr("A word, or king - man + woman"));
  auto* list = new CheckList("nearestWords", {QObject::tr("Nearest"), QObject::tr("Cosine")}, {});
  auto* map = new WordMap;
  const auto show = [=, &runs] {
    const WordVectors* vectors = runs.selected() ? runs.selected()->readings.vectors.get() : nullptr;
    const std::string query = word->text().toStdString();
    const std::vector<WordVectors::Neighbour> nearest =
        (vectors ? vectors->nearestTo(query, kShown) : std::nullopt)
            .value_or(std::vector<WordVectors::Neighbour>());
    list->setHint(vectors ? QObject::tr("Type a word to see those nearest to it.")
                          : QObject::tr("Words can be looked up once a run has paused or ended."));
    for (const WordVectors::Term& term : WordVectors::termsOf(query)) {
      if (vectors && !vectors->indexOf(term.word))
        list->setHint(QObject::tr("'%1' is not in the vocabulary.").arg(qt(term.word)));
    }
    list->setRowCount(nearest.size());
    for (int row = 0; row < list->topLevelItemCount(); ++row)
      list->setCells(row, {qt(nearest[row].word), QString::number(nearest[row].similarity, 'f', 3)});
    map->setMarks(vectors ? marksOf(*vectors, query, nearest) : QList<WordMap::Mark>());
  };
  show();
  QObject::connect(&runs, &RunControl::listChanged, list, show);
  QObject::connect(word, &QLineEdit::textChanged, list, show);
  QObject::connect(map, &WordMap::wordClicked, word, &QLineEdit::setText);
  QObject::connect(list, &QTreeWidget::itemActivated, word,
                   [word](QTreeWidgetItem* item) { word->setText(item->text(0)); });
  QSplitter* parts = splitter("trainWords", Qt::Vertical, {list, map});
  parts->setSizes({1000, 1500});
  parts->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Expanding);
  return column({word, parts});
}

}  // namespace gw
