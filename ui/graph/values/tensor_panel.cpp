#include "ui/graph/values/tensor_panel.h"

#include <QAction>
#include <QHBoxLayout>
#include <QSplitter>
#include <QToolButton>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace gw {

TensorPanel::TensorPanel(QAction* chooseSample)
    : name_(new ElidedLabel("muted")),
      remark_(new ElidedLabel("muted")),
      sample_(toolButton(chooseSample)),
      numbers_(makeAction(this, "showNumbers", tr("Numbers"), {}, [] {})),
      views_{new TensorView, new TensorView} {
  setObjectName("tensorPanel");
  views_[0]->setObjectName("firstTensor");
  views_[1]->setObjectName("secondTensor");
  remark_->setObjectName("tensorRemark");
  numbers_->setCheckable(true);
  numbers_->setToolTip(tr("Show the numbers in place of the feature maps"));
  QSplitter* body = splitter("tensors", Qt::Horizontal, {views_[0], views_[1]});
  body->setSizes({1000, 1000});
  body->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  auto* footer = new QWidget;
  (new QHBoxLayout(footer))->addWidget(remark_);
  footer->layout()->setContentsMargins(10, 0, 10, 4);

  QHBoxLayout* header = nullptr;
  QWidget* bar = headerBar({}, &header);
  title_ = bar->findChild<QLabel*>();
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(column({bar, body, footer}));
  header->addWidget(name_, 1);
  header->addWidget(sample_);
  header->addWidget(toolButton(numbers_));
  QAction* close = makeAction(this, "closeTensor", tr("Close"), {}, [this] { dismiss(); });
  close->setIcon(icon("close"));
  header->addWidget(toolButton(close));
  for (TensorView* view : views_) connect(numbers_, &QAction::toggled, view, &TensorView::preferNumbers);
  connect(&loading_, &Job::cancelled, this, [this] { showFindings({{{.text = tr("It was cancelled.")}}}); });
  connect(&loading_, &Job::failed, this, &TensorPanel::dismiss);
  hide();
}

void TensorPanel::load(const QString& title, const QString& name, const Fetch& fetch, bool dependsOnSample) {
  title_->setText(title);
  name_->setText(name);
  sample_->setVisible(dependsOnSample);
  showFindings({std::vector<Exhibit>(dependsOnSample && !views_[1]->isHidden() ? 2 : 1,
                                     {.text = dependsOnSample ? tr("Running…") : tr("Reading…")})});
  show();
  loading_.start(dependsOnSample ? tr("Running the sample") : tr("Reading the weight"),
                 [this, fetch](const Progress& progress) {
                   return [this, findings = fetch(progress)] { showFindings(findings); };
                 });
}

void TensorPanel::showFindings(const Findings& findings) {
  for (std::size_t index = 0; index < views_.size(); ++index) {
    views_.at(index)->showExhibit(index < findings.exhibits.size() ? findings.exhibits[index] : Exhibit());
    views_.at(index)->preferNumbers(numbers_->isChecked());
    views_.at(index)->setVisible(index < findings.exhibits.size());
  }
  remark_->setText(findings.remark);
}

void TensorPanel::dismiss() {
  loading_.discard();
  showFindings({});
  hide();
}

}  // namespace gw
