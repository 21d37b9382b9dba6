#include "ui/memory/offers_panel.h"

#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include "core/base/text.h"
#include "ui/common/choice_plot.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {
namespace {

/// With the model before it beside it, at the sizes that are shown.
void applyOffer(MemoryDocument& document, const QString& description,
                const std::function<void(Recipe&)>& apply) {
  Recipe recipe = document.graph().recipe();
  if (document.planned()) recipe.bindings = document.planned()->subject.sizes;
  recipe.memory.plansOriginal = false;
  recipe.memory.shownBeside = Alternative::OtherModel;
  apply(recipe);
  document.graph().setRecipe(std::move(recipe), description);
}

QString priceOf(const FitPoint& point) {
  return point.extraWork < 1e-4 ? QObject::tr("no more arithmetic")
                                : QObject::tr("%1 more arithmetic").arg(qt(formatShare(point.extraWork)));
}

}  // namespace

OffersPanel::OffersPanel(MemoryDocument& document)
    : document_(document), note_(plainLabel({}, "muted")), offers_(column({})) {
  note_->setObjectName("offersNote");
  note_->setWordWrap(true);
  note_->setMinimumWidth(1);
  note_->setContentsMargins(10, 4, 10, 6);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("To fit the budget")), offers_, note_}));
  connect(&document, &MemoryDocument::offersChanged, this, &OffersPanel::refresh);
  connect(&document, &MemoryDocument::plansChanged, this, &OffersPanel::refresh);
  hide();
}

void OffersPanel::refresh() {
  while (const std::unique_ptr<QLayoutItem> item{offers_->layout()->takeAt(0)}) {
    item->widget()->setParent(nullptr);
    item->widget()->deleteLater();
  }
  setVisible(document_.isFitting());
  const FitOffers* offers = document_.offers();
  note_->setVisible(true);
  if (!offers || !document_.isFitting())
    return note_->setText(document_.offersProblem().isEmpty() ? tr("Looking for ways…")
                                                              : document_.offersProblem());

  const std::int64_t budget = *document_.recipe().budget;
  const Recipe& recipe = document_.graph().recipe();
  const FitPoint& tiled = offers->tiled;
  const bool isTiled = recipe.capacity && document_.graph().reduced() && document_.graph().reduced()->fit;
  const bool fitsNow = isTiled && document_.graph().reduced()->fit->arenaBytes <= budget;
  if (tiled.arenaBytes <= budget && tiled.arenaBytes < offers->series.front().arenaBytes &&
      !(fitsNow && recipe.capacity == budget))
    offer("offerTiling", tr("Compute in tiles: %1").arg(qt(formatBytes(tiled.arenaBytes))),
          tr("Same outputs, %1").arg(priceOf(tiled)), true,
          [budget](Recipe& changed) { changed.capacity = budget; });
  if (offers->int8Bytes && *offers->int8Bytes < offers->series.front().arenaBytes && !fitsNow) {
    const bool fits = *offers->int8Bytes <= budget;
    offer("offerInt8", tr("Quantize to int8: %1").arg(qt(formatBytes(*offers->int8Bytes))),
          fits ? tr("Some accuracy, measured on your data") : tr("Some accuracy; it needs tiles too"), fits,
          [](Recipe& changed) {
            changed.capacity.reset();
            changed.quantize.isOn = true;
            changed.quantize.setPrecision(Precision::Int8);
            changed.quantize.settings.hasIntegerPorts =
                changed.memory.options.runtime == RuntimeKind::Firmware;
          });
  }
  if (const std::optional<FitPoint>& point = offers->withIntegerPorts)
    offer("offerIntegerPorts", tr("Take and give int8: %1").arg(qt(formatBytes(point->arenaBytes))),
          tr("Other port types, %1").arg(priceOf(*point)), true, [budget](Recipe& changed) {
            changed.quantize.settings.hasIntegerPorts = true;
            changed.capacity = budget;
          });
  if (const auto& smaller = offers->smallerInput; smaller && !fitsNow)
    offer("offerSmallerInput", tr("A smaller input: %1").arg(qt(formatBytes(smaller->arenaBytes))),
          tr("Takes %1, and may need training").arg(qt(formatShape(smaller->shape))), true,
          [edit = smaller->edit](Recipe& changed) {
            changed.edits.push_back(edit);
            changed.memory.shownBeside.reset();
          });
  if (fitsNow) return note_->setText(tr("Tiled, with %1.").arg(priceOf(*document_.graph().reduced()->fit)));
  note_->setText(tr("No tiling reaches it. %1.").arg(qt(describeLeast(tiled)).left(260)));
  note_->setVisible(tiled.arenaBytes > budget);
}

void OffersPanel::offer(const char* name, const QString& remedy, const QString& price, bool fits,
                        const std::function<void(Recipe&)>& apply) {
  auto* button = new QPushButton(remedy);
  button->setObjectName(name);
  button->setProperty("role", "link");
  button->setCursor(Qt::PointingHandCursor);
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* label = new ElidedLabel(fits ? "muted" : "changed");
  label->setText(price);
  label->setToolTip(plainToolTip(price));
  label->setContentsMargins(6, 0, 0, 0);
  connect(button, &QPushButton::clicked, this, [this, remedy, apply] {
    applyOffer(document_, remedy.section(':', 0, 0), apply);
    if (const QuantizeOptions& options = document_.graph().recipe().quantize;
        options.isOn && options.settings.needsData())
      emit dataNeeded();
  });
  QWidget* both = column({button, label});
  both->layout()->setContentsMargins(4, 2, 4, 2);
  offers_->layout()->addWidget(both);
}

TilingPlotPanel::TilingPlotPanel(MemoryDocument& document)
    : document_(document), plot_(new ChoicePlot("tilingPlot", tr("Arena against extra arithmetic"))) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Arena against extra arithmetic")), plot_}));
  connect(&document, &MemoryDocument::offersChanged, this, &TilingPlotPanel::refresh);
  connect(&document.graph(), &GraphDocument::reductionChanged, this, &TilingPlotPanel::refresh);
  connect(plot_, &ChoicePlot::chosen, this, [this](std::size_t index) {
    applyOffer(document_, tr("Compute in Tiles"), [&](Recipe& recipe) {
      recipe.capacity = index > 0 ? std::optional(series_.at(index).arenaBytes) : std::nullopt;
    });
  });
}

void TilingPlotPanel::refresh() {
  if (!document_.offers() || !document_.isFitting()) return plot_->suspend();
  series_ = document_.offers()->series;
  const auto largest = static_cast<double>(series_.front().arenaBytes);
  const double unit = byteUnitFor(largest);
  const StagedModel* shown = document_.graph().reduced();
  std::vector<ChoicePlot::Choice> choices;
  std::optional<std::size_t> present;
  double most = 1;
  for (const FitPoint& point : series_) {
    if (shown && point.arenaBytes >= (shown->fit ? *shown->fit : series_.front()).arenaBytes)
      present = choices.size();
    choices.push_back({{100 * point.extraWork, static_cast<double>(point.arenaBytes) / unit},
                       tr("%1, %2").arg(qt(formatBytes(point.arenaBytes)), priceOf(point))});
    most = std::max(most, 105 * point.extraWork);
  }
  plot_->setLimit(ChoicePlot::Limit{static_cast<double>(*document_.recipe().budget) / unit, tr("Budget")});
  plot_->setChoices({.bottom = {{-most / 50, most}, tr("More arithmetic, %"), false},
                     .left = {{0, 1.1 * largest / unit}, unitNameOf(unit)}},
                    std::move(choices), present);
}

}  // namespace gw
