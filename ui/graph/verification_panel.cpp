#include "ui/graph/verification_panel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QStyledItemDelegate>
#include <QTreeWidget>

#include "core/base/error.h"
#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace gw {
namespace {

constexpr int kIsDimRole = Qt::UserRole;
/// What shows while nothing is bound.
constexpr int kUnboundRole = Qt::UserRole + 1;

class SizeDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& option,
                        const QModelIndex& index) const override {
    return index.column() == 1 ? QStyledItemDelegate::createEditor(parent, option, index) : nullptr;
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    if (!option->text.isEmpty()) return;
    option->text = index.data(kUnboundRole).toString();
    option->palette.setColor(QPalette::Text, theme().mutedText);
  }
};

QString detailsOf(const Verification& verification) {
  QStringList sentences;
  if (verification.verdict == Verdict::Verified) {
    sentences << QObject::tr("The largest difference in %1 is %2.")
                     .arg(qt(formatCount(verification.runs, "run")),
                          qt(formatNumber(roundToDigits(verification.largestDifference, 1))));
  } else {
    const QString reason = qt(verification.reason);
    sentences << reason.left(1).toUpper() + reason.mid(1) + '.';
  }
  if (!verification.firstDifferingTensor.empty())
    sentences
        << QObject::tr("The first tensor to differ is '%1'.").arg(qt(verification.firstDifferingTensor));
  for (const std::string& note : verification.notes) sentences << qt(note);
  return sentences.join(' ');
}

}  // namespace

QString verdictText(const GraphDocument& document) {
  const Verification* verification = document.analysis().verification();
  if (!verification)
    return document.isReducing() || document.analysis().isVerifying() ? QObject::tr("Verifying…")
                                                                      : QObject::tr("Not verified");
  if (verification->verdict != Verdict::Verified)
    return verification->verdict == Verdict::Differs ? QObject::tr("Outputs differ")
                                                     : QObject::tr("Not verified");
  return QObject::tr("Verified, largest difference %1")
      .arg(qt(formatNumber(roundToDigits(verification->largestDifference, 1))));
}

VerificationPanel::VerificationPanel(GraphDocument& document)
    : document_(document),
      verdict_(plainLabel()),
      details_(plainLabel({}, "muted")),
      sizes_(new QTreeWidget),
      inputs_(new QPushButton) {
  verdict_->setObjectName("verdict");
  details_->setObjectName("verdictDetails");
  details_->setWordWrap(true);
  details_->setAlignment(Qt::AlignTop);
  details_->setMinimumWidth(1);
  details_->setContentsMargins(10, 6, 10, 6);
  details_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  sizes_->setObjectName("sizes");
  sizes_->setFrameShape(QFrame::NoFrame);
  sizes_->setRootIsDecorated(false);
  sizes_->setHeaderLabels({tr("Dimension or input"), tr("Bound to")});
  sizes_->setToolTip(
      tr("Click a size to bind it, for the shapes, the verification and the costs.\nThe saved model keeps "
         "its dynamic dimensions."));
  sizes_->header()->setSectionResizeMode(QHeaderView::Stretch);
  sizes_->setItemDelegate(new SizeDelegate(this));
  sizes_->setMinimumHeight(3 * fontMetrics().height() + 20);
  inputs_->setObjectName("inputsButton");
  inputs_->setProperty("role", "link");
  inputs_->setCursor(Qt::PointingHandCursor);
  inputs_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

  QHBoxLayout* header = nullptr;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Verification"), &header), details_, sizes_, inputs_}));
  header->addStretch();
  header->addWidget(verdict_);
  header->addSpacing(4);

  connect(&document.analysis(), &ModelAnalysis::verificationChanged, this, &VerificationPanel::showVerdict);
  connect(&document, &GraphDocument::modelChanged, this, &VerificationPanel::listSizes);
  connect(&document, &GraphDocument::recipeChanged, this, &VerificationPanel::showRecipe);
  connect(sizes_, &QTreeWidget::itemChanged, this, &VerificationPanel::bind);
  for (const auto signal : {&QTreeWidget::itemClicked, &QTreeWidget::itemActivated}) {
    connect(sizes_, signal, this, [this](QTreeWidgetItem* item) { sizes_->editItem(item, 1); });
  }
  connect(inputs_, &QPushButton::clicked, this,
          [this] { document_.recipe().inputsFile.empty() ? askForInputs() : setInputsFile({}); });
}

void VerificationPanel::editSizes() {
  if (sizes_->topLevelItemCount() == 0) return;
  sizes_->setFocus();
  sizes_->setCurrentItem(sizes_->topLevelItem(0), 1);
  sizes_->editItem(sizes_->topLevelItem(0), 1);
}

void VerificationPanel::askForInputs() {
  askToOpen(this, tr("Verify With Inputs"), tr("NumPy archives (*.npz)"),
            [this](const QString& path) { setInputsFile(path); });
}

void VerificationPanel::setInputsFile(const QString& path) {
  Recipe recipe = document_.recipe();
  recipe.inputsFile = toPath(path);
  document_.setRecipe(std::move(recipe), tr("Choose Inputs"));
}

void VerificationPanel::showVerdict() {
  const Verification* verification = document_.analysis().verification();
  const Verdict verdict = verification ? verification->verdict : Verdict::NotVerified;
  verdict_->setText(verdict == Verdict::Verified ? tr("✓ Verified") : verdictText(document_));
  setRole(*verdict_, !verification ? "muted"
                                   : (verdict == Verdict::Verified
                                          ? "added"
                                          : (verdict == Verdict::Differs ? "removed" : "changed")));
  constexpr int kLongest = 400;
  const QString details =
      verification ? detailsOf(*verification) : tr("Both models are run on the same inputs.");
  details_->setText(details.size() > kLongest ? details.left(kLongest) + "…" : details);
  QStringList sizes;
  for (const Bindings& tried : verification ? verification->sizes : std::vector<Bindings>())
    sizes << qt(formatBindings(tried));
  details_->setToolTip(sizes.join("").isEmpty() ? QString()
                                                : plainToolTip(tr("Run with\n") + sizes.join('\n')));
}

void VerificationPanel::listSizes() {
  const QSignalBlocker quiet(sizes_);
  sizes_->clear();
  if (!document_.opened()) return;
  const auto add = [this](const std::string& name, bool isDim, const QString& unbound) {
    auto* item = new QTreeWidgetItem(sizes_, {qt(name), QString()});
    item->setFlags(item->flags() | Qt::ItemIsEditable);
    item->setData(0, kIsDimRole, isDim);
    item->setData(1, kUnboundRole, unbound);
  };
  const Model& model = document_.opened()->model;
  for (const std::string& name : namedDims(inputTypes(model))) add(name, true, tr("any"));
  for (const Port& input : model.graph().inputs) {
    const std::optional<Dims>& shape = input.declared.shape;
    if (!model.value(input.value).weight)
      add(model.value(input.value).name, false, shape ? qt(formatDims(*shape)) : tr("any"));
  }
}

void VerificationPanel::showRecipe() {
  const QSignalBlocker quiet(sizes_);
  const Recipe& recipe = document_.recipe();
  for (int row = 0; row < sizes_->topLevelItemCount(); ++row) {
    QTreeWidgetItem* item = sizes_->topLevelItem(row);
    const std::string name = item->text(0).toStdString();
    const auto& [inputs, dims] = recipe.bindings;
    if (item->data(0, kIsDimRole).toBool()) {
      item->setText(1, dims.contains(name) ? QString::number(dims.at(name)) : QString());
    } else {
      item->setText(1, inputs.contains(name) ? qt(formatShape(inputs.at(name))) : QString());
    }
  }
  inputs_->setText(
      recipe.inputsFile.empty()
          ? tr("Verify with your own inputs…")
          : tr("Stop using %1").arg(qt(recipe.inputsFile.filename().string()).replace('&', "&&")));
}

void VerificationPanel::bind(const QTreeWidgetItem* item) {
  const std::string name = item->text(0).toStdString();
  const std::string text = item->text(1).trimmed().toStdString();
  Recipe recipe = document_.recipe();
  try {
    if (item->data(0, kIsDimRole).toBool()) {
      recipe.bindings.dims.erase(name);
      if (!text.empty() && !parseInteger(text))
        fail("the size of {} must be a whole number, not '{}'", name, text);
      if (!text.empty()) recipe.bindings.dims[name] = *parseInteger(text);
    } else {
      recipe.bindings.inputs.erase(name);
      if (!text.empty()) recipe.bindings.inputs[name] = parseShape(text);
    }
    inputTypes(document_.opened()->model, recipe.bindings);
    document_.setRecipe(std::move(recipe), tr("Bind Size"));
  } catch (const Error& error) {
    emit refused(tr("Nothing was bound: %1.").arg(qt(error.what())));
  }
  showRecipe();
}

}  // namespace gw
