#pragma once

#include "core/base/file_gate.h"
#include "core/firmware/c_source.h"
#include "core/run/verification.h"

namespace gw::firmware {

struct FirmwareCheck {
  Verification verification;
  /// One sample that it was run on, and what the compiled code gave. Empty unless it is verified.
  NamedTensors inputs;
  NamedTensors outputs;
};

/// Compiles the code with `cc`, and runs it beside the engine. Fixed point may round an integer to its other
/// neighbour; the engine then goes on from that one, so that each layer is held to one step and the outputs
/// to none. Without a compiler it is not verified.
FirmwareCheck check(const Model& model, const Firmware& firmware, const CSource& code,
                    const Progress& progress = {});

/// NAME.h, and perhaps NAME_test.c.
std::vector<std::filesystem::path> companionsOf(const std::filesystem::path& source, bool hasSelfTest);

/// Tells the gate of NAME.c and of the files that come with it.
void declareWriting(FileGate& gate, const std::filesystem::path& source, bool hasSelfTest);

/// Checks the code, and writes NAME.c, NAME.h and perhaps NAME_test.c. Throws, writing nothing, if it
/// differs.
Verification exportFirmware(const Model& model, const Firmware& firmware, const std::string& title,
                            const std::filesystem::path& source, bool hasSelfTest,
                            const Progress& progress = {});

}  // namespace gw::firmware
