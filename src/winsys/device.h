// Which device renders: the one that TESSERA_DEVICE names, unless an EGL device says otherwise.
#pragma once

#include <optional>
#include <vector>

#include "pipeline/device.h"

namespace tessera::winsys {

struct DeviceChoice {
    std::optional<unsigned> gpu;  // CUDA's number for it; empty for the CPU
    bool operator==(const DeviceChoice&) const = default;
};

DeviceChoice defaultChoice();
// What eglQueryDevicesEXT lists. A device may come more than once.
std::vector<DeviceChoice> offeredChoices();
// As TESSERA_DEVICE would name it, and then the GPU's model. It lasts as long as the process.
const char* nameOf(DeviceChoice choice);

// Lines about the servers that are running for the GPUs, each with its clients.
std::string describeServers();

// If the device does not start, or TESSERA_DEVICE names none, this logs why and throws a std::runtime_error.
pipeline::Device& openDevice(DeviceChoice choice = defaultChoice());

}  // namespace tessera::winsys
