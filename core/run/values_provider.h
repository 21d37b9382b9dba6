#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/tensor/tensor.h"

namespace gw {

/// Holds tensors by key, each key with any number of shapes. A tensor never moves, and keeps its memory alive
/// after its key or its provider is gone. Not for use from two threads at once.
class ValuesProvider {
 public:
  using Key = std::int64_t;

  enum class Storage : std::uint8_t {
    Separate,  ///< Each tensor has memory of its own.
    Shared,  ///< Tensors follow each other in one arena. Strings, which have no fixed size, stay outside it.
  };
  enum class Aliasing : std::uint8_t { Never, SameSize };

  /// Offsets are multiples of the alignment, a power of two, and of the element size.
  explicit ValuesProvider(Storage storage = Storage::Separate, std::int64_t alignment = 64);

  /// Has no keys yet, and adds to the same arena.
  ValuesProvider sibling() const;

  /// A tensor of zeros. With aliasing, a view of the key's first tensor of that type and count, if it has
  /// one.
  Tensor add(Key key, ElementType type, Shape shape, Aliasing aliasing = Aliasing::Never);
  /// For a caller that fills it at once.
  Tensor addUninitialized(Key key, ElementType type, Shape shape);
  /// Adds bytes to the arena for a plan to divide up, and returns their offset.
  std::int64_t reserve(std::int64_t bytes);
  /// A tensor over bytes that were reserved together, with whatever they hold.
  Tensor addAt(Key key, ElementType type, Shape shape, std::int64_t offset);
  /// Holds a tensor that was made elsewhere, such as a weight.
  void adopt(Key key, Tensor tensor);
  /// Forgets the key's tensors. Their part of the arena is not reused.
  void remove(Key key);

  /// The key's only tensor. Throws if it has several.
  std::optional<Tensor> find(Key key) const;
  /// Its first of that shape.
  std::optional<Tensor> find(Key key, const Shape& shape) const;

  std::int64_t arenaBytes() const;
  /// Nothing for a tensor outside the arena.
  std::optional<std::int64_t> offsetOf(const Tensor& tensor) const;

 private:
  class Arena;

  Storage storage_;
  std::int64_t alignment_;
  std::shared_ptr<Arena> arena_;
  std::unordered_map<Key, std::vector<Tensor>> tensors_;
};

}  // namespace gw
