#include "ui/graph/panels/verification_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "core/base/text.h"
#include "core/run/difference.h"
#include "ui/common/text.h"
#include "ui/common/typed_numbers.h"
#include "ui/common/widgets.h"

namespace gw {
namespace {

QString detailsOf(const Verification& verification, const QualityBar& bar) {
  QStringList sentences;
  if (verification.verdict == Verdict::Measured) {
    const Fidelity& measured = *verification.measured;
    sentences << QObject::tr("%1 on %2.")
                     .arg(qt(measured.summary()), qt(formatCount(measured.samples, "unseen sample")));
    if (!measured.scoreBefore.empty())
      sentences
          << QObject::tr("Before: %1. After: %2.").arg(qt(measured.scoreBefore), qt(measured.scoreAfter));
    if (const std::string shortfall = measured.damage.shortfallAt(bar); !shortfall.empty())
      sentences << QObject::tr("It misses the bar: %1.").arg(qt(shortfall));
  } else if (verification.verdict == Verdict::Verified) {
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
  if (verification->verdict == Verdict::Measured)
    return QObject::tr("Measured: %1").arg(qt(verification->measured->summary()));
  if (verification->verdict != Verdict::Verified)
    return verification->verdict == Verdict::Differs ? QObject::tr("Outputs differ")
                                                     : QObject::tr("Not verified");
  return QObject::tr("Verified, largest difference %1")
      .arg(qt(formatNumber(roundToDigits(verification->largestDifference, 1))));
}

VerificationPanel::VerificationPanel(GraphDocument& document, QAction* chooseSample, QWidget* dataChoice)
    : document_(document),
      verdict_(plainLabel()),
      details_(plainLabel({}, "muted")),
      tolerance_(new QLineEdit),
      inputs_(new QPushButton),
      data_(dataChoice) {
  verdict_->setObjectName("verdict");
  details_->setObjectName("verdictDetails");
  details_->setWordWrap(true);
  details_->setAlignment(Qt::AlignTop);
  details_->setMinimumWidth(1);
  details_->setContentsMargins(10, 6, 10, 6);
  details_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  tolerance_->setObjectName("tolerance");
  tolerance_->setAccessibleName(tr("Tolerance"));
  tolerance_->setToolTip(tr("How far a value may be off, as a share of itself plus the tensor's largest"));
  tolerance_->setFixedWidth(fontMetrics().horizontalAdvance("0.00001") + 12);
  auto* choices = new QWidget;
  auto* row = new QHBoxLayout(choices);
  row->setContentsMargins(4, 0, 9, 0);
  row->addWidget(inputs_, 1);
  row->addWidget(plainLabel(tr("Tolerance"), "muted"));
  row->addWidget(tolerance_);
  inputs_->setObjectName("inputsButton");
  inputs_->setProperty("role", "link");
  inputs_->setCursor(Qt::PointingHandCursor);
  inputs_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

  QHBoxLayout* header = nullptr;
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({headerBar(tr("Verification"), &header), details_, choices, data_}));
  data_->hide();
  header->addStretch();
  header->addWidget(verdict_);
  header->addSpacing(4);

  connect(&document.analysis(), &ModelAnalysis::verificationChanged, this, &VerificationPanel::showVerdict);
  connect(&document, &GraphDocument::reductionChanged, this, &VerificationPanel::showVerdict);
  connect(&document, &GraphDocument::recipeChanged, this, &VerificationPanel::showRecipe);
  connect(&document, &GraphDocument::reductionChanged, this, &VerificationPanel::showRecipe);
  connect(tolerance_, &QLineEdit::editingFinished, this, &VerificationPanel::takeTolerance);
  connect(inputs_, &QPushButton::clicked, this, [this, chooseSample] {
    Recipe recipe = document_.recipe();
    if (std::exchange(recipe.inputsFile, {}).empty()) return chooseSample->trigger();
    document_.setRecipe(std::move(recipe), tr("Stop Using the Sample"));
  });
}

void VerificationPanel::takeTolerance() {
  if (!tolerance_->isModified()) return;
  tolerance_->setModified(false);
  Recipe recipe = document_.recipe();
  try {
    recipe.tolerance = tolerance_->text().trimmed().isEmpty()
                           ? std::nullopt
                           : std::optional(typedNumber(tolerance_->text()));
    if (!isTolerance(recipe.tolerance.value_or(0))) fail("it must be from 0 to below 1");
    document_.setRecipe(std::move(recipe), tr("Set Tolerance"));
  } catch (const Error& error) {
    emit refused(tr("The tolerance stays as it was: %1.").arg(qt(error.what())));
  }
  showRecipe();
}

void VerificationPanel::showVerdict() {
  const Verification* verification = document_.analysis().verification();
  const Verdict verdict = verification ? verification->verdict : Verdict::NotVerified;
  verdict_->setText(verdict == Verdict::Verified ? tr("✓ Verified") : verdictText(document_));
  setRole(*verdict_, !verification ? "muted"
                                   : (verdict == Verdict::Verified
                                          ? "added"
                                          : (verdict == Verdict::Differs ? "removed" : "changed")));
  const QualityBar& bar = document_.recipe().quantize.bar;
  if (verdict == Verdict::Measured) {
    const bool isWithin = verification->measured->damage.strainOn(bar) <= 1;
    verdict_->setText(isWithin ? tr("✓ Within the bar") : tr("Misses the bar"));
    setRole(*verdict_, isWithin ? "added" : "changed");
  }
  const bool isMeasured = verdict == Verdict::Measured || document_.shownStage() == StageId::Quantized;
  tolerance_->parentWidget()->setVisible(!isMeasured);
  data_->setVisible(isMeasured && document_.isComparing());
  constexpr int kLongest = 400;
  QString details =
      verification ? detailsOf(*verification, bar) : tr("Both models are run on the same inputs.");
  if (document_.shownStage() == StageId::Reduced && !document_.recipe().edits.empty())
    details = tr("The reduction is checked against the edited model.") + ' ' + details;
  details_->setText(details.size() > kLongest ? details.left(kLongest) + "…" : details);
  QStringList sizes;
  for (const Bindings& tried : verification ? verification->sizes : std::vector<Bindings>())
    sizes << qt(formatBindings(tried));
  details_->setToolTip(sizes.join("").isEmpty() ? QString()
                                                : plainToolTip(tr("Run with\n") + sizes.join('\n')));
}

void VerificationPanel::showRecipe() {
  const Recipe& recipe = document_.recipe();
  if (!tolerance_->isModified())
    tolerance_->setText(recipe.tolerance ? qt(formatNumber(*recipe.tolerance)) : QString());
  if (document_.before()) tolerance_->setPlaceholderText(qt(formatNumber(document_.tolerance())));
  inputs_->setToolTip(
      recipe.inputsFile.empty()
          ? tr("A picture, a table's first row or an .npz, to verify with and to see values for")
          : plainToolTip(qt(recipe.inputsFile.string())));
  inputs_->setText(recipe.inputsFile.empty()
                       ? tr("Use a sample…")
                       : tr("× %1").arg(qt(recipe.inputsFile.filename().string()).replace('&', "&&")));
}

}  // namespace gw
