#include "core/run/values_provider.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <new>

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/memory/buffer.h"

namespace gw {
namespace {

std::int64_t elementAlignmentOf(ElementType type) {
  return std::max(bitsOf(type) / 8, 1);
}

}  // namespace

/// Offsets run on from one chunk to the next. Each chunk is as large as all before it, so growth takes linear
/// time and copies nothing.
class ValuesProvider::Arena {
 public:
  explicit Arena(std::int64_t alignment) : chunkAlignment_(std::max<std::int64_t>(alignment, 64)) {}

  std::int64_t size() const { return size_; }

  std::int64_t append(std::int64_t bytes, std::int64_t alignment) {
    const std::int64_t offset = roundUp(size_, alignment);
    const std::int64_t end = checkedAdd(offset, bytes);
    if (chunks_.empty() || end > chunks_.back().end) {
      // Skipping some bytes keeps an address as aligned as its offset.
      const std::int64_t skipped = offset % chunkAlignment_;
      const std::int64_t capacity = std::max(bytes, offset);
      const std::align_val_t aligned{static_cast<std::size_t>(chunkAlignment_)};
      const std::shared_ptr<char> memory(
          static_cast<char*>(::operator new(checkedAdd(capacity, skipped), aligned)),
          [aligned](char* block) { ::operator delete(block, aligned); });
      if (!chunks_.empty()) chunks_.back().end = size_;
      chunks_.push_back({offset, offset + capacity, {memory, memory.get() + skipped}});
    }
    size_ = end;
    return offset;
  }

  Tensor tensorAt(ElementType type, Shape shape, std::int64_t offset) const {
    const std::int64_t bytes = byteCount(type, shape);
    const auto after = std::ranges::upper_bound(chunks_, offset, {}, &Chunk::start);
    if (after == chunks_.begin() || checkedAdd(offset, bytes) > std::min(std::prev(after)->end, size_))
      fail("{} at the offset {} lie outside the reserved arena", formatCount(bytes, "byte"), offset);
    const Chunk& chunk = *std::prev(after);
    return {type,
            std::move(shape),
            chunk.memory,
            {chunk.memory.get() + (offset - chunk.start), static_cast<std::size_t>(bytes)}};
  }

  std::optional<std::int64_t> offsetOf(const char* address) const {
    for (const Chunk& chunk : chunks_) {
      const char* first = chunk.memory.get();
      if (std::greater_equal()(address, first) && std::less()(address, first + (chunk.end - chunk.start)))
        return chunk.start + (address - first);
    }
    return std::nullopt;
  }

 private:
  struct Chunk {
    std::int64_t start;
    std::int64_t end;
    std::shared_ptr<char> memory;
  };

  std::int64_t chunkAlignment_;
  std::vector<Chunk> chunks_;
  std::int64_t size_ = 0;
};

ValuesProvider::ValuesProvider(Storage storage, std::int64_t alignment)
    : storage_(storage), alignment_(alignment), arena_(std::make_shared<Arena>(alignment)) {
  if (alignment < 1 || !std::has_single_bit(static_cast<std::uint64_t>(alignment)))
    fail("the alignment {} is not a power of two", alignment);
}

ValuesProvider ValuesProvider::sibling() const {
  ValuesProvider other(storage_, alignment_);
  other.arena_ = arena_;
  return other;
}

Tensor ValuesProvider::add(Key key, ElementType type, Shape shape, Aliasing aliasing) {
  if (aliasing == Aliasing::SameSize) {
    std::vector<Tensor>& own = tensors_[key];
    const auto source = std::ranges::find_if(own, [&, count = elementCount(shape)](const Tensor& tensor) {
      return tensor.type() == type && tensor.count() == count;
    });
    if (source != own.end()) return own.emplace_back(source->reshaped(std::move(shape)));
  }
  Tensor tensor = addUninitialized(key, type, std::move(shape));
  std::fill_n(static_cast<char*>(tensor.writableData()), tensor.bytes().size(), 0);
  return tensor;
}

Tensor ValuesProvider::addUninitialized(Key key, ElementType type, Shape shape) {
  if (storage_ == Storage::Separate || bitsOf(type) == 0) {
    Tensor tensor = Tensor::allocate(type, std::move(shape));
    adopt(key, tensor);
    return tensor;
  }
  const std::int64_t offset =
      arena_->append(byteCount(type, shape), std::max(alignment_, elementAlignmentOf(type)));
  return addAt(key, type, std::move(shape), offset);
}

std::int64_t ValuesProvider::reserve(std::int64_t bytes) {
  if (bytes < 0) fail("cannot reserve {} bytes", bytes);
  return arena_->append(bytes, std::max(alignment_, elementAlignmentOf(ElementType::Complex128)));
}

Tensor ValuesProvider::addAt(Key key, ElementType type, Shape shape, std::int64_t offset) {
  if (bitsOf(type) == 0) failUnsupported("{} elements cannot lie in an arena", nameOf(type));
  if (offset % elementAlignmentOf(type) != 0)
    fail("the offset {} is not aligned for {}", offset, nameOf(type));
  Tensor tensor = arena_->tensorAt(type, std::move(shape), offset);
  adopt(key, tensor);
  return tensor;
}

void ValuesProvider::adopt(Key key, Tensor tensor) {
  tensors_[key].push_back(std::move(tensor));
}

void ValuesProvider::remove(Key key) {
  // The entry stays, since a run fills and empties the same keys again and again.
  if (const auto own = tensors_.find(key); own != tensors_.end()) own->second.clear();
}

std::optional<Tensor> ValuesProvider::find(Key key) const {
  const auto own = tensors_.find(key);
  if (own == tensors_.end() || own->second.empty()) return std::nullopt;
  if (own->second.size() > 1) {
    fail("the key {} has {} tensors ({}), so it takes a shape to choose one", key, own->second.size(),
         join(own->second, ", ", [](const Tensor& tensor) { return formatShape(tensor.shape()); }));
  }
  return own->second.front();
}

std::optional<Tensor> ValuesProvider::find(Key key, const Shape& shape) const {
  const auto own = tensors_.find(key);
  if (own == tensors_.end()) return std::nullopt;
  const auto found = std::ranges::find(own->second, shape, &Tensor::shape);
  return found == own->second.end() ? std::nullopt : std::optional(*found);
}

std::int64_t ValuesProvider::arenaBytes() const {
  return arena_->size();
}

std::optional<std::int64_t> ValuesProvider::offsetOf(const Tensor& tensor) const {
  return arena_->offsetOf(static_cast<const char*>(tensor.data()));
}

}  // namespace gw
