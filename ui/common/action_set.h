#pragma once

#include <functional>

#include <QAction>

#include "ui/common/widgets.h"

namespace gw {

struct MenuActions {
  QList<QAction*> file;
  QList<QAction*> edit;
  QList<QAction*> view;
  QList<QAction*> run;
};

/// Actions by menu, each with the condition under which it is enabled.
class ActionSet : public MenuActions {
 public:
  using Condition = std::function<bool()>;

  /// `usual` is for the actions that have no condition of their own.
  explicit ActionSet(
      QWidget& owner, Condition usual = [] { return true; })
      : owner_(owner), usual_(std::move(usual)) {}

  QAction* add(QList<QAction*>& menu, const char* name, const QString& text, const QKeySequence& keys,
               const std::function<void()>& onTrigger, const Condition& isEnabled = {}) {
    menu << makeAction(&owner_, name, text, keys, onTrigger);
    conditions_.emplace_back(menu.back(), isEnabled ? isEnabled : usual_);
    return menu.back();
  }

  void update() const {
    for (const auto& [action, isEnabled] : conditions_) action->setEnabled(isEnabled());
  }

 private:
  QWidget& owner_;
  Condition usual_;
  std::vector<std::pair<QAction*, Condition>> conditions_;
};

}  // namespace gw
