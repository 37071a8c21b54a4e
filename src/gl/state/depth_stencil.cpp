// The state of the stencil and depth tests: its commands, its queries and its form for draws.
#include <algorithm>

#include "gl/draw/update.h"
#include "gl/state/render_state.h"
#include "gl/state/tables.h"
#include "gl/state/translation.h"

namespace tessera::gl {
namespace {

constexpr Translation<pipeline::StencilOp, 8> kStencilOp = {
    "stencil operation", {GL_KEEP, GL_ZERO, GL_REPLACE, GL_INCR, GL_DECR, GL_INVERT, GL_INCR_WRAP, GL_DECR_WRAP}};

pipeline::StencilFace stencilFaceOf(const StencilFaceState& face) {
    return {{compareOf(face.function), kStencilOp(face.fail), kStencilOp(face.depthFail), kStencilOp(face.pass)},
            static_cast<uint8_t>(std::clamp(face.reference, 0, 0xff)),
            static_cast<uint8_t>(face.readMask),
            static_cast<uint8_t>(face.writeMask)};
}

// The faces that a command without a face sets.
std::span<StencilFaceState> activeFaces(Context& context) {
    StencilState& stencil = context.render->stencil;
    return std::span(stencil.faces).subspan(stencil.activeFace, stencil.activeFace == StencilState::kFront ? 2 : 1);
}

std::span<StencilFaceState> namedFaces(Context& context, GLenum face) {
    requireEnum(isOneOf(face, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK), face, "face");
    return std::span(context.render->stencil.faces).subspan(face == GL_BACK ? 1 : 0, face == GL_FRONT_AND_BACK ? 2 : 1);
}

void setStencilFunction(Context& context, std::span<StencilFaceState> faces, GLenum function, GLint reference,
                        GLuint mask) {
    compareOf(function);
    for (StencilFaceState& face : faces) {
        change(context, face.function, function, dirty::kOutput);
        change(context, face.reference, reference, dirty::kOutput);
        change(context, face.readMask, mask, dirty::kOutput);
    }
}

void setStencilOperations(Context& context, std::span<StencilFaceState> faces, GLenum onFail, GLenum onDepthFail,
                          GLenum onPass) {
    for (const GLenum operation : {onFail, onDepthFail, onPass}) kStencilOp(operation);
    for (StencilFaceState& face : faces) {
        change(context, face.fail, onFail, dirty::kOutput);
        change(context, face.depthFail, onDepthFail, dirty::kOutput);
        change(context, face.pass, onPass, dirty::kOutput);
    }
}

void setStencilMask(Context& context, std::span<StencilFaceState> faces, GLuint mask) {
    for (StencilFaceState& face : faces) change(context, face.writeMask, mask, dirty::kOutput);
}

GLint queriedReference(Context& context, const StencilFaceState& face) {
    GLint bits = 0;
    queryTextureState(context, GL_STENCIL_BITS).store(&bits);
    return std::clamp(face.reference, 0, (1 << bits) - 1);
}

}  // namespace

void updateDepthStencil(const RenderState& state, pipeline::OutputState& output) {
    output.stencilTest = state.stencil.test;
    if (state.stencil.test) {
        const auto back = state.stencil.twoSided ? StencilState::kTwoSideBack : StencilState::kBack;
        output.stencil = {stencilFaceOf(state.stencil.faces[StencilState::kFront]),
                          stencilFaceOf(state.stencil.faces[back])};
    }
    output.depthTest = compareOf(state.depth.test ? state.depth.function : GL_ALWAYS);
    output.depthWrite = state.depth.test && state.depth.write;
}

void ActiveStencilFaceEXT(Context& context, GLenum face) {
    requireEnum(isOneOf(face, GL_FRONT, GL_BACK), face, "face");
    context.render->stencil.activeFace = face == GL_FRONT ? StencilState::kFront : StencilState::kTwoSideBack;
}

void StencilFunc(Context& context, GLenum func, GLint ref, GLuint mask) {
    setStencilFunction(context, activeFaces(context), func, ref, mask);
}

void StencilFuncSeparate(Context& context, GLenum face, GLenum func, GLint ref, GLuint mask) {
    setStencilFunction(context, namedFaces(context, face), func, ref, mask);
}

void StencilOp(Context& context, GLenum fail, GLenum zfail, GLenum zpass) {
    setStencilOperations(context, activeFaces(context), fail, zfail, zpass);
}

void StencilOpSeparate(Context& context, GLenum face, GLenum sfail, GLenum dpfail, GLenum dppass) {
    setStencilOperations(context, namedFaces(context, face), sfail, dpfail, dppass);
}

void StencilMask(Context& context, GLuint mask) { setStencilMask(context, activeFaces(context), mask); }

void StencilMaskSeparate(Context& context, GLenum face, GLuint mask) {
    setStencilMask(context, namedFaces(context, face), mask);
}

void DepthFunc(Context& context, GLenum func) {
    compareOf(func);
    change(context, context.render->depth.function, func, dirty::kOutput);
}

void DepthMask(Context& context, GLboolean flag) {
    change(context, context.render->depth.write, flag != 0, dirty::kOutput);
}

Value queryDepthStencilState(Context& context, GLenum name) {
    const StencilState& stencil = context.render->stencil;
    const StencilFaceState &front = stencil.faces[stencil.activeFace], &back = stencil.faces[StencilState::kBack];
    switch (name) {
    case GL_ACTIVE_STENCIL_FACE_EXT: return stencil.activeFace == StencilState::kFront ? GL_FRONT : GL_BACK;
    case GL_DEPTH_FUNC: return context.render->depth.function;
    case GL_DEPTH_WRITEMASK: return context.render->depth.write;
    case GL_STENCIL_BACK_FAIL: return back.fail;
    case GL_STENCIL_BACK_FUNC: return back.function;
    case GL_STENCIL_BACK_PASS_DEPTH_FAIL: return back.depthFail;
    case GL_STENCIL_BACK_PASS_DEPTH_PASS: return back.pass;
    case GL_STENCIL_BACK_REF: return queriedReference(context, back);
    case GL_STENCIL_BACK_VALUE_MASK: return Value::mask(back.readMask);
    case GL_STENCIL_BACK_WRITEMASK: return Value::mask(back.writeMask);
    case GL_STENCIL_FAIL: return front.fail;
    case GL_STENCIL_FUNC: return front.function;
    case GL_STENCIL_PASS_DEPTH_FAIL: return front.depthFail;
    case GL_STENCIL_PASS_DEPTH_PASS: return front.pass;
    case GL_STENCIL_REF: return queriedReference(context, front);
    case GL_STENCIL_VALUE_MASK: return Value::mask(front.readMask);
    case GL_STENCIL_WRITEMASK: return Value::mask(front.writeMask);
    default: return {};
    }
}

}  // namespace tessera::gl
