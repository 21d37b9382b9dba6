#include "ui/shell/welcome_page.h"

#include <QBoxLayout>
#include <QDir>
#include <QLabel>
#include <QPushButton>

#include "core/samples/samples.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"

namespace gw {
namespace {

constexpr int kContentWidth = 840;
constexpr int kMostRecentShown = 5;

QPushButton* cardFor(const QString& name, const QString& title, const QString& text) {
  auto* card = new QPushButton;
  card->setObjectName(name);
  card->setAccessibleName(title);
  card->setProperty("role", "card");
  card->setCursor(Qt::PointingHandCursor);
  card->setAutoDefault(true);
  card->setMinimumSize(190, 5 * card->fontMetrics().height() + 22);
  QLabel* description = plainLabel(text, "muted");
  description->setWordWrap(true);
  description->setAlignment(Qt::AlignTop);
  auto* layout = new QVBoxLayout(card);
  layout->setContentsMargins(14, 12, 14, 10);
  layout->addWidget(plainLabel(title, "heading"));
  layout->addWidget(description, 1);
  return card;
}

}  // namespace

WelcomePage::WelcomePage() : recent_(new QVBoxLayout) {
  setProperty("role", "page");
  auto* logo = new QLabel;
  logo->setPixmap(icon("graphwright").pixmap(QSize(56, 56), devicePixelRatio()));
  auto* words = new QVBoxLayout;
  words->setSpacing(2);
  words->addWidget(plainLabel("Graphwright", "title"));
  words->addWidget(plainLabel(
      tr("Edit, reduce, quantize and fit a neural network, or train one, and see every change."), "muted"));
  auto* heading = new QHBoxLayout;
  heading->setSpacing(14);
  heading->addWidget(logo);
  heading->addLayout(words, 1);

  auto* open = new QPushButton(tr("Open Model…"));
  open->setObjectName("openButton");
  open->setProperty("role", "primary");
  open->setMinimumSize(140, 34);
  open->setAutoDefault(true);
  connect(open, &QPushButton::clicked, this, &WelcomePage::openRequested);
  auto* opening = new QHBoxLayout;
  opening->setSpacing(12);
  opening->addWidget(open);
  opening->addWidget(
      plainLabel(tr("or drop an ONNX or TensorFlow Lite model, a project or a schedule here"), "muted"), 1);

  auto* content = new QWidget;
  content->setMaximumWidth(kContentWidth);
  auto* layout = new QVBoxLayout(content);
  layout->setSpacing(8);
  layout->addStretch(2);
  layout->addLayout(heading);
  layout->addSpacing(16);
  layout->addLayout(opening);
  layout->addSpacing(22);
  layout->addWidget(plainLabel(tr("Try a sample"), "heading"));
  layout->addLayout(createSampleCards());
  layout->addSpacing(10);
  layout->addWidget(plainLabel(tr("See a stage at work"), "heading"));
  layout->addLayout(createTourCards());
  layout->addSpacing(18);
  layout->addWidget(plainLabel(tr("Recent files"), "heading"));
  recent_->setSpacing(0);
  layout->addLayout(recent_);
  layout->addStretch(3);
  (new QHBoxLayout(this))->addWidget(content);
}

QLayout* WelcomePage::createSampleCards() {
  auto* cards = new QHBoxLayout;
  cards->setSpacing(12);
  for (const Sample& sample : samples()) {
    QPushButton* card = cardFor(qt(sample.name), qt(sample.title), qt(sample.description));
    connect(card, &QPushButton::clicked, this, [this, name = qt(sample.name)] { emit sampleChosen(name); });
    cards->addWidget(card, 1);
  }
  return cards;
}

QLayout* WelcomePage::createTourCards() {
  auto* cards = new QHBoxLayout;
  cards->setSpacing(12);
  for (const Tour& tour : tours()) {
    QPushButton* card = cardFor(tour.name, tour.title, tour.description);
    connect(card, &QPushButton::clicked, this, [this, &tour] { emit tourChosen(tour); });
    cards->addWidget(card, 1);
  }
  return cards;
}

void WelcomePage::setRecentFiles(const QStringList& paths) {
  while (const QLayoutItem* item = recent_->takeAt(0)) {
    item->widget()->hide();
    item->widget()->deleteLater();
    delete item;
  }
  if (paths.isEmpty())
    recent_->addWidget(plainLabel(tr("Files that you open will be listed here."), "muted"));
  for (const QString& path : paths.mid(0, kMostRecentShown)) {
    auto* link = new QPushButton(
        fontMetrics().elidedText(path, Qt::ElideMiddle, kContentWidth - 60).replace('&', "&&"));
    link->setObjectName("recentFile");
    link->setProperty("role", "link");
    link->setCursor(Qt::PointingHandCursor);
    link->setAutoDefault(true);
    connect(link, &QPushButton::clicked, this, [this, path] { emit fileChosen(path); });
    recent_->addWidget(link);
  }
}

}  // namespace gw
