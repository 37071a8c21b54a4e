// Transform feedback: its objects, its begin and end, and its part of a draw.
#include "gl/draw/capture.h"

#include <utility>

#include "gl/buffer/bindings.h"
#include "gl/draw/update.h"
#include "gl/state/tables.h"

namespace tessera::gl {
namespace {

TransformFeedback* findObject(Context& context, GLuint name) {
    return name == 0 ? context.capture->defaultObject.get() : context.transformFeedbacks.find(name);
}

TransformFeedback& namedObject(Context& context, GLuint name) {
    return name == 0 ? *context.capture->defaultObject
                     : context.transformFeedbacks.get(name, "transform feedback object");
}

TransformFeedback& activeObject(Context& context) {
    require(context.capture->bound->active, GL_INVALID_OPERATION, "transform feedback is not active");
    return *context.capture->bound;
}

// Unlike the other commands that attach by name, these have GL_INVALID_VALUE for a wrong one.
std::shared_ptr<Buffer> captureBuffer(Context& context, GLuint name) {
    require(name == 0 || context.shared->buffers.find(name) != nullptr, GL_INVALID_VALUE,
            "{} is not the name of a buffer", name);
    return bufferToAttach(context, name);
}

void attach(TransformFeedback& object, GLuint index, IndexedBinding binding) {
    requireInactive(object);
    captureBinding(object, index) = std::move(binding);
}

}  // namespace

void requireInactive(const TransformFeedback& object) {
    require(!object.active, GL_INVALID_OPERATION, "transform feedback object {} is active", object.name);
}

IndexedBinding& captureBinding(TransformFeedback& object, GLuint index) {
    require(index < object.bindings.size(), GL_INVALID_VALUE, "index {} is beyond the {} transform feedback buffers",
            index, object.bindings.size());
    return object.bindings[index];
}

bool isCapturedFrom(const Context& context, const Object& program) {
    bool found = context.capture->defaultObject->program == &program;
    context.transformFeedbacks.forEach([&](const TransformFeedback& object) { found |= object.program == &program; });
    return found;
}

uint32_t capturedVertexCount(Context& context, GLuint name, GLuint stream) {
    const TransformFeedback* object = findObject(context, name);
    require(object != nullptr, GL_INVALID_VALUE, "{} is not the name of a transform feedback object", name);
    require(stream < pipeline::kMaxVertexStreams, GL_INVALID_VALUE, "stream {} is beyond GL_MAX_VERTEX_STREAMS",
            stream);
    require(object->completed[0] != nullptr, GL_INVALID_OPERATION, "transform feedback object {} has never ended",
            name);
    return object->completed[stream] ? static_cast<uint32_t>(context.queue->read(*object->completed[stream])) : 0;
}

void updateCapture(Context& context) {
    pipeline::CaptureState& capture = context.drawState.capture;
    if (!capture.vertices && !isCapturing(context)) return;
    auto& furtherStreams = context.drawState.furtherStreams;
    capture = {};
    for (pipeline::StreamCounters& stream : furtherStreams) stream.vertices = nullptr;
    context.changes.parts |= pipeline::Changes::kCounting;
    if (!isCapturing(context)) return;

    const TransformFeedback& object = *context.capture->bound;
    const CaptureLayout layout = currentCaptureLayout(context);
    for (size_t i = 0; i < layout.strides.size(); ++i) {
        if (layout.strides[i] == 0 || !object.bindings[i].buffer) continue;
        requireUnblocked(*object.bindings[i].buffer);
        capture.buffers[i] = object.bindings[i].range();
    }
    capture.components = layout.components;
    capture.strides = layout.strides;
    capture.vertices = object.written[0].get();
    for (size_t i = 0; i < furtherStreams.size(); ++i) furtherStreams[i].vertices = object.written[i + 1].get();
}

void GenTransformFeedbacks(Context& context, GLsizei n, GLuint* ids) { context.transformFeedbacks.generate(n, ids); }

void CreateTransformFeedbacks(Context& context, GLsizei n, GLuint* ids) {
    NameTable<TransformFeedback>& table = context.transformFeedbacks;
    for (GLuint& name : nameList(n, ids)) name = table.create(table.reserve())->name;
}

void DeleteTransformFeedbacks(Context& context, GLsizei n, const GLuint* ids) {
    CaptureState& state = *context.capture;
    for (const GLuint name : nameList(n, ids)) {
        if (const TransformFeedback* object = context.transformFeedbacks.find(name)) requireInactive(*object);
    }
    for (const GLuint name : nameList(n, ids)) {
        if (name == state.bound->name) state.bound = state.defaultObject;
        context.transformFeedbacks.erase(name);
    }
    context.markDirty(dirty::kCounting);
}

GLboolean IsTransformFeedback(Context& context, GLuint id) { return context.transformFeedbacks.find(id) != nullptr; }

void BindTransformFeedback(Context& context, GLenum target, GLuint id) {
    NameTable<TransformFeedback>& table = context.transformFeedbacks;
    requireEnum(target == GL_TRANSFORM_FEEDBACK, target, "transform feedback target");
    require(!isCapturing(context), GL_INVALID_OPERATION, "transform feedback is active and not paused");
    require(id == 0 || table.isReserved(id), GL_INVALID_OPERATION, "{} is not a name from glGenTransformFeedbacks", id);
    context.capture->bound = id == 0          ? context.capture->defaultObject
                             : table.find(id) ? table.share(id)
                                              : table.create(id);
    context.markDirty(dirty::kCounting);
}

void BeginTransformFeedback(Context& context, GLenum primitiveMode) {
    TransformFeedback& object = *context.capture->bound;
    requireEnum(isOneOf(primitiveMode, GL_POINTS, GL_LINES, GL_TRIANGLES), primitiveMode, "primitive to capture");
    requireInactive(object);
    const CaptureLayout layout = currentCaptureLayout(context);
    require(layout.program != nullptr, GL_INVALID_OPERATION, "no program with varyings to capture is in use");

    StreamCounts written = {context.device.createCounter()};
    for (size_t i = 0; i < layout.strides.size(); ++i) {
        if (layout.strides[i] == 0) continue;
        require(object.bindings[i].buffer != nullptr, GL_INVALID_OPERATION,
                "no transform feedback buffer is bound at index {}", i);
        if (auto& counter = written[layout.streams[i]]; !counter) counter = context.device.createCounter();
    }
    object.written = std::move(written);
    object.active = true;
    object.mode = primitiveMode;
    object.program = layout.program;
    context.markDirty(dirty::kCounting);
}

void EndTransformFeedback(Context& context) {
    TransformFeedback& object = activeObject(context);
    object.active = object.paused = false;
    object.program = nullptr;
    object.completed = std::exchange(object.written, {});
    context.markDirty(dirty::kCounting);
}

void PauseTransformFeedback(Context& context) {
    TransformFeedback& object = activeObject(context);
    require(!object.paused, GL_INVALID_OPERATION, "transform feedback is already paused");
    object.paused = true;
    context.markDirty(dirty::kCounting);
}

void ResumeTransformFeedback(Context& context) {
    TransformFeedback& object = activeObject(context);
    require(object.paused, GL_INVALID_OPERATION, "transform feedback is not paused");
    require(object.program == currentCaptureLayout(context).program, GL_INVALID_OPERATION,
            "the program in use is not the one that transform feedback began with");
    object.paused = false;
    context.markDirty(dirty::kCounting);
}

void TransformFeedbackBufferBase(Context& context, GLuint xfb, GLuint index, GLuint buffer) {
    TransformFeedback& object = namedObject(context, xfb);
    attach(object, index, {captureBuffer(context, buffer)});
}

void TransformFeedbackBufferRange(Context& context, GLuint xfb, GLuint index, GLuint buffer, GLintptr offset,
                                  GLsizeiptr size) {
    TransformFeedback& object = namedObject(context, xfb);
    attach(object, index, rangeBinding(GL_TRANSFORM_FEEDBACK_BUFFER, captureBuffer(context, buffer), offset, size));
}

void GetTransformFeedbackiv(Context& context, GLuint xfb, GLenum pname, GLint* param) {
    const TransformFeedback& object = namedObject(context, xfb);
    requireEnum(isOneOf(pname, GL_TRANSFORM_FEEDBACK_ACTIVE, GL_TRANSFORM_FEEDBACK_PAUSED), pname,
                "transform feedback parameter");
    Value(pname == GL_TRANSFORM_FEEDBACK_ACTIVE ? object.active : object.paused).store(param);
}

void GetTransformFeedbacki_v(Context& context, GLuint xfb, GLenum pname, GLuint index, GLint* param) {
    const IndexedBinding& binding = captureBinding(namedObject(context, xfb), index);
    requireEnum(pname == GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, pname, "indexed transform feedback parameter");
    queryIndexedBinding(binding, pname).store(param);
}

void GetTransformFeedbacki64_v(Context& context, GLuint xfb, GLenum pname, GLuint index, GLint64* param) {
    const IndexedBinding& binding = captureBinding(namedObject(context, xfb), index);
    requireEnum(isOneOf(pname, GL_TRANSFORM_FEEDBACK_BUFFER_START, GL_TRANSFORM_FEEDBACK_BUFFER_SIZE), pname,
                "64-bit transform feedback parameter");
    queryIndexedBinding(binding, pname).store(param);
}

Value queryCaptureState(Context& context, GLenum name) {
    const TransformFeedback& object = *context.capture->bound;
    switch (name) {
    case GL_MAX_TRANSFORM_FEEDBACK_BUFFERS: return pipeline::kMaxCaptureBuffers;
    case GL_TRANSFORM_FEEDBACK_ACTIVE: return object.active;
    case GL_TRANSFORM_FEEDBACK_BINDING: return Value::mask(object.name);
    case GL_TRANSFORM_FEEDBACK_PAUSED: return object.paused;
    default: return {};
    }
}

}  // namespace tessera::gl
