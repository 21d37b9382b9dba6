#pragma once

#include <QScrollArea>

#include "ui/graph/document/graph_document.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QPushButton;

namespace gw {

/// What the model is converted to, on which data, and the bar that it should meet.
class QuantizeSettings : public QScrollArea {
  Q_OBJECT

 public:
  /// Takes over `dataChoice`.
  QuantizeSettings(GraphDocument& document, QWidget* dataChoice);

 signals:
  void refused(const QString& reason);

 private:
  struct Field {
    QLineEdit* edit;
    std::function<QString(const QuantizeOptions&)> textOf;
  };

  void addField(const char* name, const QString& label, const QString& help,
                std::function<QString(const QuantizeOptions&)> textOf,
                const std::function<void(QuantizeOptions&, const QString&)>& take);
  void addShare(const char* name, const QString& label, const QString& help, double QualityBar::* share);
  void addChannelNumbers(const char* name, const QString& label, const QString& help,
                         std::vector<double> ImageSettings::* numbers);
  void showRecipe();

  GraphDocument& document_;
  QFormLayout* form_;
  QComboBox* precision_;
  QCheckBox* integerPorts_;
  QPushButton* automatic_;
  std::vector<Field> fields_;
};

}  // namespace gw
