#include "ui/memory/figures_panel.h"

#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/memory/memory_text.h"

namespace gw {

FiguresPanel::FiguresPanel(MemoryDocument& document)
    : document_(document),
      grid_(new QGridLayout(this)),
      arena_(addFigure("arenaBytes", tr("Arena"),
                       tr("Holds the inputs, the outputs and every computed tensor."))),
      bound_(addFigure("lowerBound", tr("Bound"),
                       tr("The peak of live bytes, for this order and sharing. No packing can be lower."))),
      bookkeeping_(addFigure(
          "bookkeepingBytes", tr("Beside it"),
          tr("TFLite Micro keeps records of tensors and operators in the same arena. Their size depends on "
             "its kernels and on the width of pointers, so this is an estimate for 32 bits."))),
      weights_(addFigure("weightBytes", tr("Weights"),
                         tr("Initializers and Constant nodes, which stay outside the arena."))),
      scratch_(addFigure("scratchBytes", tr("Scratch"),
                         tr("The most that Graphwright's own kernels held outside the arena at once, "
                            "subgraphs and unplanned "
                            "tensors included. Another runtime's kernels need other amounts."))),
      run_(addFigure("arenaRun", tr("Run"),
                     tr("The model is run in the arena and on separate buffers, and the outputs are compared "
                        "bit for bit."))),
      verdict_(addFigure("budgetVerdict", tr("Budget"),
                         tr("Drag the line in the map, or type a size on the left."))),
      searchHarder_(new QPushButton(tr("Search for a Fit"))) {
  grid_->setContentsMargins(10, 10, 10, 10);
  grid_->setHorizontalSpacing(12);
  searchHarder_->setObjectName("searchHarder");
  searchHarder_->setToolTip(tr("Runs the exact search with the budget as its capacity, and for longer."));
  grid_->setColumnStretch(1, 1);
  grid_->addWidget(searchHarder_, grid_->rowCount(), 1);
  connect(searchHarder_, &QPushButton::clicked, this, [this] {
    MemoryRecipe recipe = document_.recipe();
    recipe.options.placement = Placement::Search;
    recipe.options.capacity = recipe.budget;
    document_.setRecipe(recipe, searchHarder_->text());
  });
  connect(&document, &MemoryDocument::plansChanged, this, &FiguresPanel::showPlan);
  connect(&document, &MemoryDocument::arenaRunChanged, this, &FiguresPanel::showRun);
  connect(&document, &MemoryDocument::arenaRunChanged, this, &FiguresPanel::showBudget);
  connect(&document.graph(), &GraphDocument::recipeChanged, this, &FiguresPanel::showBudget);
  showPlan();
}

QLabel* FiguresPanel::addFigure(const char* name, const QString& title, const QString& help) {
  QLabel* caption = plainLabel(title, "muted");
  QLabel* figure = plainLabel();
  figure->setObjectName(name);
  figure->setWordWrap(true);
  figure->setMinimumWidth(1);
  figure->setTextInteractionFlags(Qt::TextSelectableByMouse);
  for (QLabel* label : {caption, figure}) {
    label->setToolTip(plainToolTip(help));
    label->setAlignment(Qt::AlignTop);
  }
  const int row = grid_->count() / 2;
  grid_->addWidget(caption, row, 0);
  grid_->addWidget(figure, row, 1);
  return figure;
}

QLabel* FiguresPanel::captionOf(QLabel* figure) const {
  return qobject_cast<QLabel*>(grid_->itemAt(grid_->indexOf(figure) - 1)->widget());
}

void FiguresPanel::showPlan() {
  const Plan* plan = document_.planned() ? &document_.planned()->plan() : nullptr;
  const bool isKnown = plan && plan->dimsToBind().empty();
  for (QLabel* label : {arena_, bound_, weights_}) label->setText(tr("unknown"));
  const RuntimeKind runtime = document_.recipe().options.runtime;
  const bool isOfModel = !document_.list() && runtime != RuntimeKind::TfliteMicro;
  for (const auto& [label, isShown] : {std::pair(weights_, isOfModel),
                                       {run_, isOfModel},
                                       {scratch_, isOfModel && runtime == RuntimeKind::Any},
                                       {bookkeeping_, plan && plan->bookkeepingBytes}}) {
    label->setVisible(isShown);
    captionOf(label)->setVisible(isShown);
  }
  captionOf(weights_)->setText(runtime == RuntimeKind::Firmware ? tr("Flash") : tr("Weights"));
  if (plan && plan->bookkeepingBytes)
    bookkeeping_->setText(
        tr("About %1 of bookkeeping").arg(qt(formatBytes(*plan->bookkeepingBytes))) +
        (plan->unknownScratch.empty()
             ? QString()
             : tr(", and unknown scratch for %1").arg(qt(join(plan->unknownScratch, ", ")))));
  if (plan && plan->weightBytes) weights_->setText(qt(formatBytes(*plan->weightBytes)));
  if (isKnown) {
    arena_->setText(
        tr("%1 (%2)").arg(qt(formatBytes(plan->arenaBytes())), qt(formatCount(plan->arenaBytes(), "byte"))) +
        (plan->unplanned.empty() ? QString() : tr(", without the unplanned")) +
        (plan->declaredCount() == 0 ? QString() : tr(", by declared shapes")));
    bound_->setText(plan->arenaBytes() == plan->packing.lowerBound
                        ? tr("%1, reached").arg(qt(formatBytes(plan->arenaBytes())))
                        : tr("The arena is %1").arg(qt(describeGap(*plan))));
  }
  showRun();
  showBudget();
}

void FiguresPanel::showRun() {
  const std::optional<ArenaRun> run = document_.arenaRun();
  scratch_->setText(tr("unknown"));
  if (run && run->scratchBytes) {
    const QString bytes = qt(formatBytes(*run->scratchBytes));
    scratch_->setText(
        run->scratchNode
            ? tr("%1, in %2")
                  .arg(bytes, qt(document_.planned()->subject.model->node(run->scratchNode).opType))
            : bytes);
  }
  constexpr int kLongest = 160;
  const bool isVerified = run && run->verdict == Verdict::Verified;
  const QString summary = run ? qt(run->summary()) : QString(document_.planned() ? "…" : "");
  run_->setText(isVerified ? (run->isCompiled ? tr("✓ Compiled, and agrees with the engine")
                                              : tr("✓ Same bits in the arena"))
                           : summary.left(kLongest) + (summary.size() > kLongest ? "…" : ""));
  setRole(*run_, isVerified ? "added" : (run && run->verdict == Verdict::Differs ? "removed" : "muted"));
}

void FiguresPanel::showBudget() {
  const MemoryRecipe& recipe = document_.recipe();
  const Plan* plan = document_.planned() ? &document_.planned()->plan() : nullptr;
  const Fit fit = plan && recipe.budget ? fitOf(*plan, *recipe.budget) : Fit::Unknown;
  const bool wasSearched =
      recipe.options.placement == Placement::Search && recipe.options.capacity == recipe.budget;
  searchHarder_->setVisible(fit == Fit::NotFound && !wasSearched &&
                            recipe.options.runtime == RuntimeKind::Any);
  QString text = plan && recipe.budget
                     ? verdictOn(*plan, *recipe.budget,
                                 plan->bookkeepingBytes.value_or(
                                     document_.arenaRun().value_or(ArenaRun()).scratchBytes.value_or(0)))
                     : tr("none set");
  if (fit == Fit::Impossible) text += tr(". No packing of these tensors fits.");
  if (fit == Fit::NotFound) text += tr(". A tighter packing may exist.");
  verdict_->setText(text);
  setRole(*verdict_, fit == Fit::Unknown ? "muted" : (fit == Fit::Fits ? "added" : "removed"));
}

}  // namespace gw
