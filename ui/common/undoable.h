#pragma once

#include <functional>
#include <utility>

#include <QUndoStack>

namespace gw {

/// A number that no other gesture has.
inline int newGesture() {
  static int last = 0;
  return ++last;
}

/// A small value whose every change is a step on an undo stack. Undo and redo are the same swap.
template <class T>
class Undoable {
 public:
  Undoable(T value, std::function<void()> onChange)
      : value_(std::move(value)), onChange_(std::move(onChange)) {}

  const T& get() const { return value_; }
  QUndoStack& history() { return history_; }
  const QUndoStack& history() const { return history_; }

  /// Consecutive changes with the same `gesture`, such as the moves of one drag, make one step.
  void set(T value, const QString& description, int gesture = -1) {
    if (!(value == value_)) history_.push(new Swap(*this, std::move(value), description, gesture));
  }

  /// Starts afresh, without telling anyone.
  void reset(T value) {
    value_ = std::move(value);
    history_.clear();
  }

 private:
  class Swap : public QUndoCommand {
   public:
    Swap(Undoable& owner, T other, const QString& description, int gesture)
        : QUndoCommand(description), owner_(owner), other_(std::move(other)), gesture_(gesture) {}

    void undo() override { redo(); }
    void redo() override {
      std::swap(owner_.value_, other_);
      owner_.onChange_();
    }

    int id() const override { return gesture_; }
    bool mergeWith(const QUndoCommand* /*next*/) override {
      setObsolete(other_ == owner_.value_);
      return true;
    }

   private:
    Undoable& owner_;
    T other_;
    int gesture_;
  };

  T value_;
  std::function<void()> onChange_;
  QUndoStack history_;
};

}  // namespace gw
