#include <algorithm>
#include <unordered_map>

#include "core/layout/layers.h"

namespace gw {

void FrameGatherer::gather(Layers& layers, std::vector<int>& layer) {
  if (frames_.empty()) return;
  ++call_;
  gatherWithin(layers, layer, 0);
  for (int position = 0; position < std::ssize(layer); ++position)
    layers.vertices[layer[position]].position = position;
}

// Each frame of that depth goes to the mean place of its vertices.
void FrameGatherer::gatherWithin(const Layers& layers, std::span<int> vertices, int depth) {
  const auto frameOf = [&](int vertex) { return layers.vertices[vertex].frame; };
  if (std::ranges::all_of(vertices, [&](int vertex) { return frameOf(vertex) == frameOf(vertices[0]); }))
    return;
  struct Part {
    int frame;
    std::vector<int> vertices;
    double places = 0;
  };
  std::vector<Part> parts;
  std::unordered_map<int, std::size_t> partOfFrame;
  for (std::size_t place = 0; place < vertices.size(); ++place) {
    int frame = frameOf(vertices[place]);
    while (frame >= 0 && frames_[frame].depth > depth) frame = frames_[frame].parent;
    if (frame >= 0 && frames_[frame].depth < depth) frame = -1;
    const std::size_t index =
        frame < 0 ? parts.size() : partOfFrame.try_emplace(frame, parts.size()).first->second;
    if (index == parts.size()) parts.push_back({frame});
    parts[index].vertices.push_back(vertices[place]);
    parts[index].places += static_cast<double>(place);
  }
  std::ranges::stable_sort(
      parts, {}, [](const Part& part) { return part.places / static_cast<double>(part.vertices.size()); });

  const auto goesOn = [&](const Part& part) {
    return part.frame >= 0 && seen_[part.frame].call == call_ - 1;
  };
  std::vector<Part> continuing;
  std::ranges::copy_if(parts, std::back_inserter(continuing), goesOn);
  std::ranges::sort(continuing, {}, [&](const Part& part) { return seen_[part.frame].place; });
  auto next = continuing.begin();
  for (Part& part : parts) {
    if (goesOn(part)) part = std::move(*next++);
  }
  int place = 0;
  for (const Part& part : parts) {
    const std::span own = vertices.subspan(place, part.vertices.size());
    std::ranges::copy(part.vertices, own.begin());
    if (part.frame >= 0) seen_[part.frame] = {call_, place};
    if (part.frame >= 0) gatherWithin(layers, own, depth + 1);
    place += static_cast<int>(own.size());
  }
}

}  // namespace gw
