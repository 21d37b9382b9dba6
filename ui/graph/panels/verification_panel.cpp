#include "ui/graph/panels/verification_panel.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/panels/sizes_table.h"

namespace gw {
namespace {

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
      sizes_(new SizesTable(document)),
      inputs_(new QPushButton) {
  verdict_->setObjectName("verdict");
  details_->setObjectName("verdictDetails");
  details_->setWordWrap(true);
  details_->setAlignment(Qt::AlignTop);
  details_->setMinimumWidth(1);
  details_->setContentsMargins(10, 6, 10, 6);
  details_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  sizes_->setObjectName("sizes");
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
  connect(&document, &GraphDocument::recipeChanged, this, &VerificationPanel::showRecipe);
  connect(sizes_, &SizesTable::refused, this, &VerificationPanel::refused);
  connect(inputs_, &QPushButton::clicked, this,
          [this] { document_.recipe().inputsFile.empty() ? askForInputs() : setInputsFile({}); });
}

void VerificationPanel::editSizes() {
  sizes_->editFirst();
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
  QString details = verification ? detailsOf(*verification) : tr("Both models are run on the same inputs.");
  if (!document_.isComparing() && !document_.recipe().edits.empty())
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
  inputs_->setText(
      recipe.inputsFile.empty()
          ? tr("Verify with your own inputs…")
          : tr("Stop using %1").arg(qt(recipe.inputsFile.filename().string()).replace('&', "&&")));
}

}  // namespace gw
