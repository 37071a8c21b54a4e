// The commands for matrix stacks and clip planes.
#include "gl/fixed/fixed_state.h"
#include "gl/texture/units.h"

namespace tessera::gl {
namespace {

MatrixShape shapeOf(const MatrixStack& stack) {
    if (stack.group == StateGroup::Projection) return stack.shape;
    if (!stack.top.isAffine()) return MatrixShape::General;
    return stack.group != StateGroup::Modelview && stack.top == Matrix{} ? MatrixShape::Identity : MatrixShape::Affine;
}

// The vertex stage is chosen again only when the matrix changes its shape.
void noteChange(Context& context, MatrixStack& stack) {
    markChanged(context, stack.group);
    if (const MatrixShape shape = shapeOf(stack); shape != stack.shape) {
        stack.shape = shape;
        context.markDirty(dirty::kFixedVertex);
    }
}

void load(Context& context, const Matrix& matrix) {
    MatrixStack& stack = currentMatrixStack(context);
    stack.top = matrix;
    noteChange(context, stack);
}

void multiply(Context& context, const Matrix& matrix) {
    MatrixStack& stack = currentMatrixStack(context);
    stack.top = stack.top * matrix;
    noteChange(context, stack);
}

template <class Real>
Vector4 vectorAt(const Real* elements) {
    require(elements != nullptr, GL_INVALID_VALUE, "the pointer is null");
    return {static_cast<float>(elements[0]), static_cast<float>(elements[1]), static_cast<float>(elements[2]),
            static_cast<float>(elements[3])};
}

template <class Real>
Matrix matrixAt(const Real* elements) {
    return {{vectorAt(elements), vectorAt(elements + 4), vectorAt(elements + 8), vectorAt(elements + 12)}};
}

void requireVolume(const ViewVolume& volume) {
    require(volume.left != volume.right && volume.bottom != volume.top && volume.near != volume.far, GL_INVALID_VALUE,
            "the view volume has no width, height or depth");
}

Vector4& clipPlane(Context& context, GLenum plane) {
    requireEnum(plane - GL_CLIP_PLANE0 < pipeline::kMaxClipDistances, plane, "clip plane");
    return context.fixed->transform.clipPlanes[plane - GL_CLIP_PLANE0];
}

}  // namespace

unsigned activeFixedUnit(const Context& context) {
    const unsigned unit = context.texture->activeUnit;
    require(unit < kMaxFixedTextureUnits, GL_INVALID_OPERATION, "the active texture unit, {}, has no coordinates",
            unit);
    return unit;
}

MatrixStack& currentMatrixStack(Context& context) {
    FixedState& fixed = *context.fixed;
    switch (fixed.transform.matrixMode) {
    case GL_MODELVIEW: return fixed.modelview;
    case GL_PROJECTION: return fixed.projection;
    case GL_TEXTURE: return fixed.textureMatrices[activeFixedUnit(context)];
    default: return fixed.programMatrices[fixed.transform.matrixMode - GL_MATRIX0_ARB];
    }
}

void MatrixMode(Context& context, GLenum mode) {
    const bool isProgramMatrix = mode >= GL_MATRIX0_ARB && mode <= GL_MATRIX31_ARB;
    requireEnum(isOneOf(mode, GL_MODELVIEW, GL_PROJECTION, GL_TEXTURE) || isProgramMatrix, mode, "matrix mode");
    require(!isProgramMatrix || mode - GL_MATRIX0_ARB < kMaxProgramMatrices, GL_INVALID_OPERATION,
            "there are only {} program matrices", kMaxProgramMatrices);
    context.fixed->transform.matrixMode = mode;
}

void PushMatrix(Context& context) {
    MatrixStack& stack = currentMatrixStack(context);
    require(stack.depth() < kMaxMatrixStackDepth, GL_STACK_OVERFLOW, "the matrix stack is full");
    stack.saved.push_back(stack.top);
}

void PopMatrix(Context& context) {
    MatrixStack& stack = currentMatrixStack(context);
    require(!stack.saved.empty(), GL_STACK_UNDERFLOW, "no matrix has been pushed");
    stack.top = stack.saved.back();
    stack.saved.pop_back();
    noteChange(context, stack);
}

void LoadIdentity(Context& context) { load(context, {}); }
void LoadMatrixf(Context& context, const GLfloat* m) { load(context, matrixAt(m)); }
void LoadMatrixd(Context& context, const GLdouble* m) { load(context, matrixAt(m)); }
void LoadTransposeMatrixf(Context& context, const GLfloat* m) { load(context, transposed(matrixAt(m))); }
void LoadTransposeMatrixd(Context& context, const GLdouble* m) { load(context, transposed(matrixAt(m))); }
void MultMatrixf(Context& context, const GLfloat* m) { multiply(context, matrixAt(m)); }
void MultMatrixd(Context& context, const GLdouble* m) { multiply(context, matrixAt(m)); }
void MultTransposeMatrixf(Context& context, const GLfloat* m) { multiply(context, transposed(matrixAt(m))); }
void MultTransposeMatrixd(Context& context, const GLdouble* m) { multiply(context, transposed(matrixAt(m))); }

void Translatef(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    MatrixStack& stack = currentMatrixStack(context);
    stack.top.columns[3] = stack.top * Vector4{x, y, z, 1};
    noteChange(context, stack);
}

void Scalef(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    MatrixStack& stack = currentMatrixStack(context);
    const Vector3 factors = {x, y, z};
    for (unsigned column = 0; column < 3; ++column)
        for (float& element : stack.top.columns[column]) element *= factors[column];
    noteChange(context, stack);
}

void Rotatef(Context& context, GLfloat angle, GLfloat x, GLfloat y, GLfloat z) {
    multiply(context, rotation(angle, {x, y, z}));
}

void Translated(Context& context, GLdouble x, GLdouble y, GLdouble z) {
    Translatef(context, static_cast<float>(x), static_cast<float>(y), static_cast<float>(z));
}

void Scaled(Context& context, GLdouble x, GLdouble y, GLdouble z) {
    Scalef(context, static_cast<float>(x), static_cast<float>(y), static_cast<float>(z));
}

void Rotated(Context& context, GLdouble angle, GLdouble x, GLdouble y, GLdouble z) {
    Rotatef(context, static_cast<float>(angle), static_cast<float>(x), static_cast<float>(y), static_cast<float>(z));
}

void Frustum(Context& context, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top, GLdouble zNear,
             GLdouble zFar) {
    const ViewVolume volume = {left, right, bottom, top, zNear, zFar};
    requireVolume(volume);
    require(zNear > 0 && zFar > 0, GL_INVALID_VALUE, "the distances {} and {} are not both positive", zNear, zFar);
    multiply(context, perspectiveProjection(volume));
}

void Ortho(Context& context, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top, GLdouble zNear,
           GLdouble zFar) {
    const ViewVolume volume = {left, right, bottom, top, zNear, zFar};
    requireVolume(volume);
    multiply(context, parallelProjection(volume));
}

void ClipPlane(Context& context, GLenum plane, const GLdouble* equation) {
    Vector4& stored = clipPlane(context, plane);
    stored = vectorAt(equation) * inverse(context.fixed->modelview.top);
    markChanged(context, StateGroup::Environment);
    context.markDirty(dirty::kRaster);
}

void GetClipPlane(Context& context, GLenum plane, GLdouble* equation) {
    Value(clipPlane(context, plane)).store(equation);
}

}  // namespace tessera::gl
