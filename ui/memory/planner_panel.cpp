#include "ui/memory/planner_panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QStandardItemModel>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/memory/memory_text.h"

namespace gw {
namespace {

constexpr std::array kStrategies{Strategy::Best, Strategy::GreedyBySize, Strategy::AppendOnly};

/// With a unit only if that loses nothing.
QString exactBytes(std::int64_t bytes) {
  return parseBytes(formatBytes(bytes)) == bytes ? qt(formatBytes(bytes)) : QString::number(bytes);
}

}  // namespace

PlannerPanel::PlannerPanel(MemoryDocument& document)
    : document_(document),
      form_(new QFormLayout(this)),
      model_(new QComboBox),
      runtime_(new QComboBox),
      strategy_(new QComboBox),
      keepsOffsets_(new QCheckBox(tr("Keep the file's offsets"))),
      alignment_(new QComboBox),
      budget_(new QLineEdit) {
  model_->setObjectName("plannedModel");
  runtime_->setObjectName("runtime");
  for (const RuntimeKind runtime : {RuntimeKind::Any, RuntimeKind::TfliteMicro, RuntimeKind::Firmware})
    runtime_->addItem(titleOf(runtime));
  runtime_->setToolTip(
      tr("TFLite Micro: its own plan for the opened .tflite file.\nFirmware: the C that File > Export "
         "Firmware writes."));
  strategy_->setObjectName("strategy");
  keepsOffsets_->setObjectName("keepsOffsets");
  alignment_->setObjectName("alignment");
  budget_->setObjectName("budget");
  model_->addItems({QString(), QString()});
  strategy_->setPlaceholderText(tr("Your runtime"));
  for (const Strategy strategy : kStrategies) strategy_->addItem(titleOf(strategy));
  for (qint64 bytes = 1; bytes <= 4096; bytes *= 2) alignment_->addItem(qt(formatBytes(bytes)), bytes);
  budget_->setPlaceholderText(tr("such as 256 KiB"));

  form_->setContentsMargins(10, 10, 10, 10);
  form_->addRow(tr("Model"), model_);
  form_->addRow(tr("Runtime"), runtime_);
  form_->addRow(tr("Budget"), budget_);
  form_->addRow(tr("Strategy"), strategy_);
  addIngredient(Alternative::Views, "views", tr("Views"),
                tr("Reshape, Flatten, Squeeze, Unsqueeze and Identity leave the elements where they are."));
  addIngredient(Alternative::InPlace, "inPlace", tr("In-place operators"),
                tr("Elementwise operators and norms write over an input that nothing reads later."));
  addIngredient(Alternative::Reordering, "reorders", tr("Reorder nodes"),
                tr("Nodes run in an order that lowers the peak. Export the model to get that order."));
  addIngredient(Alternative::Search, "searches", tr("Exact search"),
                tr("Looks for a tighter packing than largest-first gives."));
  addIngredient(Alternative::KeptInputs, "keepsInputs", tr("Keep inputs intact"),
                tr("The inputs' bytes are not reused, so they can be read after the run."));
  addIngredient(Alternative::IntegerSteps, "runsIntegers", tr("Integer layers"),
                tr("A layer between DequantizeLinear and QuantizeLinear runs on integers, so its floats take "
                   "no room."));
  form_->addRow(keepsOffsets_);
  form_->addRow(tr("Alignment"), alignment_);

  connect(model_, &QComboBox::activated, this, [this](int index) {
    change(tr("Choose Model"), [index](MemoryRecipe& recipe) { recipe.plansOriginal = index == 1; });
  });
  connect(runtime_, &QComboBox::activated, this, [this](int index) {
    change(tr("Choose Runtime"), [index](MemoryRecipe& recipe) {
      recipe.options.runtime = static_cast<RuntimeKind>(index);
      recipe.shownBeside = recipe.options.runtime == RuntimeKind::TfliteMicro
                               ? std::optional(Alternative::OtherRuntime)
                               : std::nullopt;
    });
  });
  connect(strategy_, &QComboBox::activated, this, [this](int index) {
    change(tr("Choose Strategy"), [index](MemoryRecipe& recipe) {
      recipe.options = recipe.options.following(kStrategies.at(index));
    });
  });
  connect(alignment_, &QComboBox::activated, this, [this] {
    change(tr("Set Alignment"), [this](MemoryRecipe& recipe) {
      recipe.options.alignment = alignment_->currentData().toLongLong();
    });
  });
  connect(keepsOffsets_, &QCheckBox::clicked, this, [this](bool isOn) {
    change(keepsOffsets_->text(), [isOn](MemoryRecipe& recipe) { recipe.keepsOffsets = isOn; });
  });
  connect(budget_, &QLineEdit::editingFinished, this, &PlannerPanel::takeBudget);
  connect(&document.graph(), &GraphDocument::recipeChanged, this, &PlannerPanel::showRecipe);
  connect(&document, &MemoryDocument::plansChanged, this, &PlannerPanel::showRecipe);
  showRecipe();
}

void PlannerPanel::editBudget() {
  budget_->setFocus();
  budget_->selectAll();
}

void PlannerPanel::addIngredient(Alternative ingredient, const char* name, const QString& text,
                                 const QString& help) {
  QCheckBox* box = ingredients_[ingredient] = new QCheckBox(text);
  box->setObjectName(name);
  box->setToolTip(plainToolTip(help));
  form_->addRow(box);
  connect(box, &QCheckBox::clicked, this,
          [this, ingredient, text] { document_.setRecipe(document_.recipe().varied(ingredient), text); });
}

void PlannerPanel::change(const QString& description, const std::function<void(MemoryRecipe&)>& edit) {
  MemoryRecipe recipe = document_.recipe();
  edit(recipe);
  document_.setRecipe(recipe, description);
}

void PlannerPanel::takeBudget() {
  const QString text = budget_->text().trimmed();
  const std::optional<std::int64_t> bytes = parseBytes(text.toStdString());
  budget_->setModified(false);
  if (bytes || text.isEmpty()) {
    change(tr("Set Budget"), [bytes](MemoryRecipe& recipe) { recipe.budget = bytes; });
  } else {
    emit refused(tr("'%1' is not a size such as 65536, 64 KiB or 1.5 MiB.").arg(text));
  }
  showRecipe();
}

void PlannerPanel::showRecipe() {
  const MemoryRecipe& recipe = document_.recipe();
  const PlanOptions& options = recipe.options;
  const BufferList* list = document_.list();
  for (const int index : {0, 1})
    model_->setItemText(index, titleOfModel(index == 1, document_.graph().shownStage()));
  const bool hasChoice = document_.hasOtherModel() || document_.graph().isReducing();
  model_->setCurrentIndex(recipe.plansOriginal || !hasChoice ? 1 : 0);
  model_->setEnabled(hasChoice);
  const auto* strategy = std::ranges::find_if(kStrategies, [&](Strategy one) {
    return list ? options.following(one).placement == options.placement : options.strategy() == one;
  });
  strategy_->setCurrentIndex(
      strategy == kStrategies.end() ? -1 : static_cast<int>(strategy - kStrategies.begin()));
  ingredients_[Alternative::Views]->setChecked(options.views);
  ingredients_[Alternative::InPlace]->setChecked(options.inPlace);
  ingredients_[Alternative::Reordering]->setChecked(options.reorders);
  ingredients_[Alternative::Search]->setChecked(options.placement == Placement::Search);
  ingredients_[Alternative::KeptInputs]->setChecked(options.keepsInputs);
  ingredients_[Alternative::IntegerSteps]->setChecked(options.runsIntegers);
  keepsOffsets_->setChecked(recipe.keepsOffsets);
  alignment_->setCurrentIndex(alignment_->findData(static_cast<qint64>(options.alignment)));
  if (!budget_->isModified()) budget_->setText(recipe.budget ? exactBytes(*recipe.budget) : QString());

  runtime_->setCurrentIndex(static_cast<int>(options.runtime));
  const StagedModel* opened = document_.graph().opened();
  qobject_cast<QStandardItemModel*>(runtime_->model())
      ->item(static_cast<int>(RuntimeKind::TfliteMicro))
      ->setEnabled(opened && isFromTflite(opened->model));
  const bool isOpenToChoices = !list && options.runtime == RuntimeKind::Any;
  for (const auto& [ingredient, box] : ingredients_)
    form_->setRowVisible(box, isOpenToChoices || (!list && ingredient == Alternative::KeptInputs &&
                                                  options.runtime == RuntimeKind::Firmware));
  form_->setRowVisible(model_, !list && options.runtime != RuntimeKind::TfliteMicro);
  form_->setRowVisible(runtime_, !list);
  form_->setRowVisible(strategy_, list || isOpenToChoices);
  form_->setRowVisible(alignment_, isOpenToChoices);
  form_->setRowVisible(keepsOffsets_, list && list->hasPinnedOffsets());
}

}  // namespace gw
