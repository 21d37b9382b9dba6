#pragma once

#include "core/base/error.h"
#include "core/tensor/npz.h"

namespace gw {

/// A worker's parameters and whatever else a checkpoint needs. Unlike other tensors, these change in place.
class Storage {
 public:
  /// Arrays whose keys start with this differ from worker to worker. The others are the same for all.
  static constexpr std::string_view kOwnPrefix = "own/";

  bool contains(const std::string& key) const { return arrays_.contains(key); }
  void set(const std::string& key, Tensor array) { arrays_[key] = std::move(array); }

  const Tensor& get(const std::string& key) const {
    const auto found = arrays_.find(key);
    if (found == arrays_.end()) fail("the storage holds no array '{}'", key);
    return found->second;
  }

  /// Sets a new array of floats that all have one value.
  std::span<float> add(const std::string& key, Shape shape, float value = 0) {
    set(key, Tensor::allocate(ElementType::Float32, std::move(shape)));
    std::ranges::fill(floatsAt(key), value);
    return floatsAt(key);
  }

  std::span<float> floatsAt(const std::string& key) const { return get(key).writable<float>(); }
  const NamedTensors& arrays() const { return arrays_; }

 private:
  NamedTensors arrays_;
};

}  // namespace gw
