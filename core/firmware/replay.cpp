#include <map>

#include "core/base/error.h"
#include "core/firmware/firmware.h"

namespace gw::firmware {
namespace {

/// Knows for each byte of the arena whose it is. It shares nothing with the planner but the views.
class ByteReplay {
 public:
  explicit ByteReplay(const Firmware& firmware)
      : firmware_(firmware), arenaBytes_(firmware.plan.arenaBytes()) {}

  void run() {
    const Program& program = firmware_.program;
    for (const FirmwarePort& input : program.inputs) write(input.view);
    for (const FirmwarePort& input : program.inputs) read(input.view);
    for (const KernelCall& call : program.calls)
      explainFailure([&] { return fmt::format("call {}, of {}", &call - program.calls.data(), call.kernel); },
                     [&] { runCall(call); });
    for (const FirmwarePort& output : program.outputs) read(output.view);
  }

 private:
  std::pair<std::int64_t, std::int64_t> bytesOf(const View& view) const {
    const std::int64_t start = firmware_.storageOffsets[view.storage];
    if (start + view.bytes().first < 0 || start + view.bytes().second > arenaBytes_ ||
        start % view.elementBytes() != 0)
      fail("a tensor is misaligned or outside the arena");
    return {start + view.bytes().first, start + view.bytes().second};
  }

  int ownerOf(const View& view) const { return firmware_.program.rootOf(view.storage).first; }

  void write(const View& view) {
    const auto [low, high] = bytesOf(view);
    const int beyond = std::prev(owners_.upper_bound(high))->second;
    owners_.erase(owners_.lower_bound(low), owners_.upper_bound(high));
    owners_[low] = ownerOf(view);
    owners_[high] = beyond;
  }

  void read(const View& view) {
    const auto [low, high] = bytesOf(view);
    const auto isOthers = [owner = ownerOf(view)](const auto& stretch) { return stretch.second != owner; };
    if (low < high && std::any_of(std::prev(owners_.upper_bound(low)), owners_.lower_bound(high), isOthers))
      fail("what it reads has been overwritten");
  }

  void runCall(const KernelCall& call) {
    const auto isIn = [](const Argument& argument, Argument::Use other) {
      return argument.view.storage >= 0 && argument.use != other;
    };
    for (const Argument& input : call.arguments) {
      if (isIn(input, Argument::Use::Writes)) read(input.view);
    }
    for (const Argument& result : call.arguments) {
      if (!isIn(result, Argument::Use::Reads)) continue;
      const auto [low, high] = bytesOf(result.view);
      for (const Argument& other : call.arguments) {
        if (&other == &result || other.view.storage < 0) continue;
        const auto [otherLow, otherHigh] = bytesOf(other.view);
        if (low < otherHigh && otherLow < high && (!other.lead || otherLow - low < *other.lead))
          fail("its result lies too close to an input");
      }
      write(result.view);
    }
  }

  const Firmware& firmware_;
  std::int64_t arenaBytes_;
  /// By the first byte of each stretch, which reaches to the next.
  std::map<std::int64_t, int> owners_{{0, -1}};
};

}  // namespace

std::optional<std::string> faultIn(const Firmware& firmware) {
  try {
    ByteReplay(firmware).run();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace gw::firmware
