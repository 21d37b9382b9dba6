#pragma once

#include <QWidget>

#include "ui/train/train_setup.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;

namespace gw {

/// Rows that each show and edit one of the choices. An accessor gives the choice within all of them.
class ChoiceForm : public QWidget {
  Q_OBJECT

 public:
  template <class T>
  using Accessor = std::function<T&(TrainChoices&)>;

  explicit ChoiceForm(TrainSetup& setup);

  QFormLayout& rows() { return *rows_; }
  const TrainSetup& setup() const { return setup_; }

  QLineEdit* addLine(const char* name, const QString& label, const std::function<QString(TrainChoices)>& read,
                     const std::function<void(TrainChoices&, const QString&)>& write);
  QLineEdit* addCount(const char* name, const QString& label, const Accessor<std::int64_t>& field);
  /// Zero is shown as an empty field with that placeholder.
  QLineEdit* addNumber(const char* name, const QString& label, const QString& none,
                       const Accessor<double>& field);
  QLineEdit* addOptional(const char* name, const QString& label,
                         const Accessor<std::optional<double>>& field);
  QCheckBox* addFlag(const char* name, const QString& label, const Accessor<bool>& field);
  QComboBox* addList(const char* name, const QString& label, const QStringList& items,
                     const std::function<int(const TrainChoices&)>& read,
                     const std::function<void(TrainChoices&, int)>& write);

  /// Calls it now, and whenever the setup changes.
  void follow(const std::function<void()>& show);

 private:
  TrainSetup& setup_;
  QFormLayout* rows_;
};

/// One that never asks for the width of its longest item.
QComboBox* narrowComboBox(const char* name);

}  // namespace gw
