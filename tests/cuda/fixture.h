// A context on the first GPU, in a process that may have others on the CPU.
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <optional>

#include "cuda/clients.h"
#include "devices/cuda/runtime/driver.h"

namespace tessera::test {

// The first EGL device that is on this GPU, or null.
inline EGLDeviceEXT deviceOn(EGLAttrib ordinal) {
    const auto list = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(eglGetProcAddress("eglQueryDeviceAttribEXT"));
    std::vector<EGLDeviceEXT> devices(64);
    EGLint count = 0;
    list(static_cast<EGLint>(devices.size()), devices.data(), &count);
    for (EGLint i = 0; i < count; ++i)
        if (EGLAttrib found = -1; query(devices[i], EGL_CUDA_DEVICE_NV, &found) && found == ordinal) return devices[i];
    return nullptr;
}

class CudaDevice : public testing::Test {
protected:
    void SetUp() override {
        if (cuda::gpuCount() == 0) GTEST_SKIP() << "no GPU";
        ASSERT_NE(deviceOn(0), nullptr);
        gpu.emplace(0);
        context.emplace(Api::Core, ContextOptions{.device = deviceOn(0)});
        ASSERT_EQ(renderer(), "Tessera (CUDA, " + gpu->name() + ")");
    }

    std::optional<cuda::Gpu> gpu;
    std::optional<Context> context;
};

}  // namespace tessera::test
