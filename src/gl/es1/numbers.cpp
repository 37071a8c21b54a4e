// Matrices, planes and state as fixed-point numbers and floats. The generator writes the commands that take scalars.
#include <cmath>

#include "gl/dispatch/families.h"
#include "gl/es1/es1.h"

namespace tessera::gl {
namespace {

using Elements = std::array<GLfloat, 16>;

Elements matrixFromFixed(const GLfixed* values) {
    Elements matrix = {};
    std::transform(notNull(values), values + matrix.size(), matrix.begin(), fromFixed);
    return matrix;
}

Elements matrixState(Context& context, GLenum name) {
    Elements matrix = {};
    GetState(context, name).store(matrix.data());
    return matrix;
}

Value planeState(Context& context, GLenum plane) {
    std::array<GLdouble, 4> equation = {};
    GetClipPlane(context, plane, equation.data());
    return equation;
}

bool isAnsweredByEnumerant(GLenum name) {
    return isOneOf(name, GL_ACTIVE_TEXTURE, GL_ALPHA_TEST_FUNC, GL_BLEND_DST, GL_BLEND_DST_ALPHA, GL_BLEND_DST_RGB,
                   GL_BLEND_EQUATION_ALPHA, GL_BLEND_EQUATION_RGB, GL_BLEND_SRC, GL_BLEND_SRC_ALPHA, GL_BLEND_SRC_RGB,
                   GL_CLIENT_ACTIVE_TEXTURE, GL_COLOR_ARRAY_TYPE, GL_COMPRESSED_TEXTURE_FORMATS, GL_CULL_FACE_MODE,
                   GL_DEPTH_FUNC, GL_FOG_HINT, GL_FOG_MODE, GL_FRONT_FACE, GL_GENERATE_MIPMAP_HINT,
                   GL_IMPLEMENTATION_COLOR_READ_FORMAT, GL_IMPLEMENTATION_COLOR_READ_TYPE, GL_LINE_SMOOTH_HINT,
                   GL_LOGIC_OP_MODE, GL_MATRIX_MODE, GL_NORMAL_ARRAY_TYPE, GL_PERSPECTIVE_CORRECTION_HINT,
                   GL_POINT_SIZE_ARRAY_TYPE_OES, GL_POINT_SMOOTH_HINT, GL_SHADE_MODEL, GL_STENCIL_FAIL, GL_STENCIL_FUNC,
                   GL_STENCIL_PASS_DEPTH_FAIL, GL_STENCIL_PASS_DEPTH_PASS, GL_TEXTURE_COORD_ARRAY_TYPE,
                   GL_VERTEX_ARRAY_TYPE);
}

constexpr std::array kEs1CompressedFormats = {
    GL_PALETTE4_RGB8_OES,    GL_PALETTE4_RGBA8_OES,   GL_PALETTE4_R5_G6_B5_OES, GL_PALETTE4_RGBA4_OES,
    GL_PALETTE4_RGB5_A1_OES, GL_PALETTE8_RGB8_OES,    GL_PALETTE8_RGBA8_OES,    GL_PALETTE8_R5_G6_B5_OES,
    GL_PALETTE8_RGBA4_OES,   GL_PALETTE8_RGB5_A1_OES, GL_ETC1_RGB8_OES};

}  // namespace

Value queryEs1State(Context& context, GLenum name) {
    if (!context.isEs1()) return {};
    const auto bitsOf = [&](GLenum matrix) {
        return std::bit_cast<std::array<GLint, 16>>(matrixState(context, matrix));
    };
    switch (name) {
    case GL_COMPRESSED_TEXTURE_FORMATS: return kEs1CompressedFormats;
    case GL_MAX_CLIP_PLANES: return GL_CLIP_PLANE5 - GL_CLIP_PLANE0 + 1;  // it has no names for more
    case GL_MODELVIEW_MATRIX_FLOAT_AS_INT_BITS_OES: return bitsOf(GL_MODELVIEW_MATRIX);
    case GL_NUM_COMPRESSED_TEXTURE_FORMATS: return kEs1CompressedFormats.size();
    case GL_PROJECTION_MATRIX_FLOAT_AS_INT_BITS_OES: return bitsOf(GL_PROJECTION_MATRIX);
    case GL_TEXTURE_MATRIX_FLOAT_AS_INT_BITS_OES: return bitsOf(GL_TEXTURE_MATRIX);
    default: return {};
    }
}

void GetFixedv(Context& context, GLenum pname, GLfixed* params) {
    const Value value = GetState(context, pname);
    if (isAnsweredByEnumerant(pname)) return value.store(params);
    std::array<double, Value::kCapacity> reals = {};
    value.store(reals.data());
    Value(std::span<const double>(reals).first(value.size())).storeFixed(params);
}

void LoadMatrixx(Context& context, const GLfixed* m) { LoadMatrixf(context, matrixFromFixed(m).data()); }
void MultMatrixx(Context& context, const GLfixed* m) { MultMatrixf(context, matrixFromFixed(m).data()); }

// The result has a bit for each element that is not finite.
GLbitfield QueryMatrixxOES(Context& context, GLfixed* mantissa, GLint* exponent) {
    require(mantissa && exponent, GL_INVALID_VALUE, "an array is null");
    GLenum mode = GL_NONE;
    GetState(context, GL_MATRIX_MODE).store(&mode);
    const Elements matrix = matrixState(context, GL_MODELVIEW_MATRIX + (mode - GL_MODELVIEW));
    GLbitfield invalid = 0;
    for (size_t i = 0; i < matrix.size(); ++i) {
        const bool isFinite = std::isfinite(matrix[i]);
        mantissa[i] = toFixed(std::frexp(isFinite ? matrix[i] : 0, &exponent[i]));
        invalid |= isFinite ? 0 : 1u << i;
    }
    return invalid;
}

void ClipPlanef(Context& context, GLenum p, const GLfloat* eqn) {
    ClipPlane(context, p, std::array<GLdouble, 4>{*notNull(eqn), eqn[1], eqn[2], eqn[3]}.data());
}

void ClipPlanex(Context& context, GLenum plane, const GLfixed* equation) {
    const Vector4 floats = Parameter(notNull(equation), Parameter::Type::Fixed, true).asVector();
    ClipPlanef(context, plane, floats.data());
}

void GetClipPlanef(Context& context, GLenum plane, GLfloat* equation) { planeState(context, plane).store(equation); }
void GetClipPlanex(Context& context, GLenum plane, GLfixed* equation) {
    planeState(context, plane).storeFixed(equation);
}

}  // namespace tessera::gl
