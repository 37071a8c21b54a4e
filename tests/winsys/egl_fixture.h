#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <vector>

#include "api/harness.h"

namespace tessera::test {

// An attribute list, which is ended where it is passed.
class EglList {
public:
    EglList(std::initializer_list<EGLint> items = {}) : items_(items) { items_.push_back(EGL_NONE); }
    operator const EGLint*() const { return items_.data(); }

private:
    std::vector<EGLint> items_;
};

class EglTest : public testing::Test {
protected:
    void open(EGLenum platform, void* native) {
        display = eglGetPlatformDisplay(platform, native, nullptr);
        ASSERT_TRUE(eglInitialize(display, nullptr, nullptr));
        ASSERT_STREQ(eglQueryString(display, EGL_VENDOR), "Tessera");
        eglBindAPI(EGL_OPENGL_API);
    }
    void TearDown() override {
        eglReleaseThread();
        eglTerminate(display);
    }

    // The best match, or null.
    EGLConfig choose(const EglList& wanted) const {
        EGLConfig config = nullptr;
        EGLint count = 0;
        EXPECT_TRUE(eglChooseConfig(display, wanted, &config, 1, &count));
        return config;
    }
    EGLint attribute(EGLConfig config, EGLint name) const {
        EGLint value = -1;
        EXPECT_TRUE(eglGetConfigAttrib(display, config, name, &value));
        return value;
    }
    EGLint query(EGLSurface surface, EGLint name) const {
        EGLint value = -1;
        EXPECT_TRUE(eglQuerySurface(display, surface, name, &value));
        return value;
    }
    EGLContext createContext(const EglList& attributes = {}, EGLContext share = EGL_NO_CONTEXT) const {
        return eglCreateContext(display, EGL_NO_CONFIG_KHR, share, attributes);
    }
    // Makes a new context current.
    EGLContext drawTo(EGLSurface surface) const {
        EGLContext context = createContext();
        EXPECT_TRUE(eglMakeCurrent(display, surface, surface, context));
        return context;
    }

    template <class Result>
    static testing::AssertionResult failsWith(EGLint expected, Result result) {
        const EGLint error = eglGetError();
        if (!result && error == expected) return testing::AssertionSuccess();
        return testing::AssertionFailure() << "the result is " << result << ", and the error " << error;
    }

    EGLDisplay display = EGL_NO_DISPLAY;
};

}  // namespace tessera::test
