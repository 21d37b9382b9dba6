#pragma once

#include <QWidget>

#include "ui/schedule/schedule_document.h"

class QComboBox;
class QFormLayout;

namespace gw {

/// The current schedule's role, unit and kind, and a field for each parameter that the kind declares.
class ScheduleForm : public QWidget {
  Q_OBJECT

 public:
  explicit ScheduleForm(ScheduleDocument& document);

 protected:
  /// Entering a field selects its handle.
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void listKinds();
  void listParts(const Schedule& part, const PartPath& path);
  void createFields();
  QWidget* createField(std::size_t index);
  void setNumber(std::size_t index, const std::function<double()>& number);
  void showDocument();
  void showFields();

  ScheduleDocument& document_;
  QFormLayout* form_;
  QComboBox* role_;
  QComboBox* unit_;
  QComboBox* part_;
  QComboBox* kind_;
  std::vector<PartPath> partPaths_;
  /// Whose parameters the fields are.
  const ScheduleKind* fieldKind_ = nullptr;
  std::vector<QWidget*> fields_;
};

}  // namespace gw
