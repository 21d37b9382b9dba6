#include "core/layout/geometry_json.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

namespace gw {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kGeometryVersion = 1;

Json pointsOf(const Layout& layout, int last) {
  std::vector<Point> backwards{layout.links[last].to};
  const auto add = [&](Point point) {
    const std::size_t count = backwards.size();
    if (count > 1 && backwards[count - 2].x == point.x && backwards.back().x == point.x) backwards.pop_back();
    if (backwards.back().x != point.x || backwards.back().y != point.y) backwards.push_back(point);
  };
  for (int index = last; index >= 0; index = layout.links[index].previous) {
    const Link& link = layout.links[index];
    if (link.from.x != link.to.x) {
      for (const double along : {1.0, 0.75, 0.25, 0.0}) add(layout.bendOf(link).at(along));
    }
    add(link.from);
  }
  std::ranges::reverse(backwards);
  Json points = Json::array();
  for (const Point point : backwards)
    points.push_back({std::round(point.x * 10) / 10, std::round(point.y * 10) / 10});
  return points;
}

}  // namespace

std::string formatGeometry(const Drawing& drawing, const Model& original) {
  const Layout& layout = drawing.layout;
  Json boxes = Json::array();
  for (std::size_t index = 0; index < drawing.boxes.size(); ++index) {
    const Box& box = drawing.boxes[index];
    const Rect& rect = layout.boxes[index];
    Json& entry = boxes.emplace_back(Json{
        {"title", box.title}, {"x", rect.x}, {"y", rect.y}, {"width", rect.width}, {"height", rect.height}});
    if (original.has(box.node)) entry["node"] = original.node(box.node).position;
    if (!box.group.empty()) entry["group"] = box.group;
  }
  Json edges = Json::array();
  for (int index = 0; index < std::ssize(layout.links); ++index) {
    const Link& link = layout.links[index];
    if (link.reader >= 0)
      edges.push_back({{"from", drawing.nets[link.net].source},
                       {"to", link.reader},
                       {"points", pointsOf(layout, index)}});
  }
  Json frames = Json::array();
  for (std::size_t index = 0; index < layout.frames.size(); ++index) {
    const Group& group = drawing.open[index];
    const Rect& rect = layout.frames[index];
    frames.push_back({{"title", group.title},
                      {"group", group.path},
                      {"depth", group.depth},
                      {"x", rect.x},
                      {"y", rect.y},
                      {"width", rect.width},
                      {"height", rect.height}});
  }
  const Json geometry{{"format", "graphwright-geometry"},
                      {"version", kGeometryVersion},
                      {"boxes", std::move(boxes)},
                      {"edges", std::move(edges)},
                      {"frames", std::move(frames)}};
  // Names in a model need not be valid UTF-8.
  return geometry.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace gw
