#pragma once

#include <vector>

#include <QString>

namespace gw {

/// Maps values onto an axis, from 0 at `low` to 1 at `high`.
struct Scale {
  double low = 0;
  double high = 1;
  bool isLog = false;

  /// On a log scale, zero and below lie at the start.
  double fractionOf(double value) const;
  double valueAt(double fraction) const;
  /// About that many round values, in ascending order.
  std::vector<double> ticks(double count, bool areWhole) const;
  /// Narrowed by a factor, keeping the value at one fraction in its place.
  Scale zoomed(double factor, double fraction) const;
  bool operator==(const Scale&) const = default;
};

/// What an axis of up to that many bytes counts in, and its name: "KiB" for 1024.
double byteUnitFor(double largest);
QString unitNameOf(double bytes);

/// From a round number to a round number, around those two. Any scale if they are no range of numbers.
Scale roundScale(double low, double high);

}  // namespace gw
