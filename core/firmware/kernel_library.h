#pragma once

#include <string>
#include <string_view>

namespace gw::firmware {

/// The text of the files in kernels/, the header first.
std::string_view kernelSources();

/// The definitions that some code uses, directly or not, each once and before its first use. All are static.
std::string definitionsFor(std::string_view code);

}  // namespace gw::firmware
