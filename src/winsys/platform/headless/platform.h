// The platform without a window system, whose only surfaces are pbuffers.
#pragma once

#include "winsys/platform/platform.h"

namespace tessera::headless {

class Platform final : public winsys::Platform {
public:
    std::vector<winsys::NativeVisual> visuals() const override { return {}; }

    std::unique_ptr<winsys::Target> createTarget(EGLint type, uintptr_t, const winsys::Config&) override {
        winsys::fail(winsys::badNativeError(type), "this display has no window system: use a pbuffer");
    }
};

}  // namespace tessera::headless
