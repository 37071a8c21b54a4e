// The PTX that Clang made of kernels/*.cu. All are empty in a build without it.
#pragma once

#include <string_view>

namespace tessera::cuda::kernel_text {

extern const std::string_view kSupport, kSetup, kCapture, kTransfer;
// Each has one kernel, `run`, with marks where generated code goes.
extern const std::string_view kVertex, kGeometry, kPixels, kListed;

}  // namespace tessera::cuda::kernel_text
