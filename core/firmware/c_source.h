#pragma once

#include "core/firmware/firmware.h"
#include "core/tensor/npz.h"

namespace gw::firmware {

/// Firmware as the text of NAME.h and NAME.c. The arguments must outlive it.
class CSource {
 public:
  /// Throws a usage error unless an #include line can name the file.
  CSource(const Model& model, const Firmware& firmware, std::string stem, std::string title);

  std::string header() const;
  std::string source() const;

  /// A third file with NAME_self_test, which runs on those inputs and compares with those outputs.
  std::string selfTest(const NamedTensors& inputs, const NamedTensors& outputs) const;

  /// A program around NAME.c. It runs on the arena in its first file, and writes to its second the bytes of
  /// each milestone and then the arena.
  std::string probe() const;

  const std::string& stem() const { return stem_; }

 private:
  std::string nameOfArray(const Tensor& array) const;
  std::string nameOfCall(std::size_t call) const;
  std::string parametersOf(std::size_t call) const;
  /// `after(call)` follows each line.
  std::string body(const std::function<std::string(std::size_t)>& after) const;
  std::string describePort(const FirmwarePort& port, const std::string& prefix) const;

  const Model& model_;
  const Firmware& firmware_;
  std::string stem_;
  std::string title_;
  std::string identifier_;
  std::string macro_;
  std::vector<Tensor> arrays_;
  std::map<std::pair<ElementType, std::string_view>, std::size_t> arrayNumbers_;
};

}  // namespace gw::firmware
