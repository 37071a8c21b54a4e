// Sets and reads the uniforms of the default block.
#include <bit>
#include <cstring>

#include "gl/debug/views.h"
#include "gl/program/pipeline.h"
#include "gl/program/program_state.h"
#include "gl/texture/image_units.h"

namespace tessera::gl {
namespace {

using glsl::Scalar;
using Status = UniformLocation::Status;

static_assert(static_cast<Scalar>(UniformData::Type::Float) == Scalar::Float &&
              static_cast<Scalar>(UniformData::Type::Int) == Scalar::Int &&
              static_cast<Scalar>(UniformData::Type::Uint) == Scalar::Uint);

inline const UniformLocation& locationIn(const Executable& executable, GLint location) {
    const auto index = static_cast<uint32_t>(location);
    require(index < executable.locations.size() && executable.locations[index].status != Status::Unused,
            GL_INVALID_OPERATION, "{} is not a uniform location of the program", location);
    return executable.locations[index];
}

bool accepts(const glsl::BasicType& type, const UniformData& data) {
    const Scalar scalar = data.type == UniformData::Type::Double ? Scalar::Double : static_cast<Scalar>(data.type);
    if (type.hasTexture()) return scalar == Scalar::Int && data.rows == 1;
    return type.rows == data.rows && type.columns == data.columns &&
           (type.scalar == scalar || (type.scalar == Scalar::Bool && scalar != Scalar::Double));
}

[[noreturn, gnu::cold]] void failUniform(const Executable& executable, const UniformLocation& location,
                                         const char* cause) {
    fail(GL_INVALID_OPERATION, "uniform {} {}", executable.reflection.uniforms[location.uniform].name, cause);
}

void setSamplers(Context& context, std::span<TextureUse> samplers, const GLint* units) {
    const bool areImages = samplers.front().isImage;
    require(!areImages || !context.isEs(), GL_INVALID_OPERATION,
            "in OpenGL ES, only the shader chooses an image's unit");
    for (const GLint unit : std::span(units, samplers.size())) {
        require(static_cast<GLuint>(unit) < (areImages ? kMaxImageUnits : kMaxTextureUnits), GL_INVALID_VALUE,
                "there is no {} unit {}", areImages ? "image" : "texture", unit);
    }
    for (TextureUse& sampler : samplers) {
        const auto unit = static_cast<uint8_t>(*units++);
        if (std::exchange(sampler.unit, unit) != unit) context.markDirty(dirty::kProgram);
    }
}

uint32_t wordAt(const UniformData& data, size_t index) {
    uint32_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(data.values) + 4 * index, 4);
    return word;
}

void setBooleans(std::span<uint32_t> words, const UniformData& data) {
    const uint32_t significant = data.type == UniformData::Type::Float ? 0x7fffffff : ~0u;
    for (size_t i = 0; i < words.size(); ++i) words[i] = (wordAt(data, i) & significant) != 0;
}

void setTransposed(std::span<uint32_t> words, const UniformData& data) {
    const size_t rows = data.rows, columns = data.columns;
    const size_t width = data.type == UniformData::Type::Double ? 2 : 1;
    for (size_t matrix = 0; matrix < words.size(); matrix += width * rows * columns) {
        for (size_t column = 0; column < columns; ++column) {
            for (size_t word = 0; word < width * rows; ++word) {
                words[matrix + width * column * rows + word] =
                    wordAt(data, matrix + width * (word / width * columns + column) + word % width);
            }
        }
    }
}

// Returns whether any word changed.
bool setWords(std::span<uint32_t> words, const UniformData& data) {
    if (std::memcmp(words.data(), data.values, words.size_bytes()) == 0) return false;
    std::memcpy(words.data(), data.values, words.size_bytes());
    return true;
}

Value readUniform(Context& context, GLuint program, GLint location) {
    const Executable& executable = getLinked(context, program);
    const UniformLocation& found = locationIn(executable, location);
    require(found.status == Status::Active, GL_INVALID_OPERATION, "the uniform at location {} is not active", location);
    if (found.type.hasTexture()) return executable.samplers[found.start].unit;

    const auto as = [&]<class T>(T) {
        std::array<T, 16> values;
        std::memcpy(values.data(), &executable.words[found.start], sizeof(T) * found.type.components());
        return Value(std::span<const T>(values.data(), found.type.components()));
    };
    if (found.type.scalar == Scalar::Float) return as(GLfloat());
    if (found.type.isDouble()) return as(GLdouble());
    return found.type.scalar == Scalar::Int ? as(GLint()) : as(GLuint());
}

template <class T>
void readUniform(Context& context, GLuint program, GLint location, T* destination, GLsizei bytes = 16 * sizeof(T)) {
    const Value value = readUniform(context, program, location);
    require(bytes >= 0 && value.size() * sizeof(T) <= static_cast<size_t>(bytes), GL_INVALID_OPERATION,
            "{} bytes cannot hold the uniform's {} components", bytes, value.size());
    value.store(destination);
}

[[gnu::always_inline]] inline void setUniform(Context& context, const Program* program, GLint location,
                                              const UniformData& data) {
    require(data.count >= 0, GL_INVALID_VALUE, "the count {} is negative", data.count);
    require(program != nullptr, GL_INVALID_OPERATION, "no program is in use");
    Executable* executable = program->executable.get();
    require(!data.transpose || !context.isEs() || context.version >= 30, GL_INVALID_VALUE,
            "OpenGL ES 2.0 cannot transpose a matrix");
    if (location == -1) return;
    const UniformLocation& target = locationIn(*executable, location);
    if (target.status == Status::Inactive) return;
    if (!accepts(target.type, data)) failUniform(*executable, target, "has another type than this command sets");
    if (data.count > 1 && !target.isArray) failUniform(*executable, target, "is not an array");
    if (data.count == 0) return;
    require(data.values != nullptr, GL_INVALID_VALUE, "the values are null");
    if (Observer* watcher = observer()) [[unlikely]]
        watcher->setUniform(ProgramView(context, *program), target.uniform);

    const uint32_t elements = std::min(static_cast<uint32_t>(data.count), target.elements);
    if (target.type.hasTexture()) {
        return setSamplers(context, std::span(executable->samplers).subspan(target.start, elements),
                           static_cast<const GLint*>(data.values));
    }
    const std::span words = std::span(executable->words).subspan(target.start, elements * target.type.words());
    if (target.type.scalar == Scalar::Bool) {
        setBooleans(words, data);
    } else if (data.transpose) {
        setTransposed(words, data);
    } else if (!setWords(words, data)) {
        return;  // so that the next draw need not copy the block
    }
    context.markDirty(dirty::kUniforms);
}

}  // namespace

void Uniform(Context& context, GLint location, const UniformData& data) {
    const ProgramState& state = *context.program;
    setUniform(context, state.current || !state.pipeline ? state.current.get() : state.pipeline->active.get(), location,
               data);
}

void ProgramUniform(Context& context, GLuint program, GLint location, const UniformData& data) {
    getLinked(context, program);
    setUniform(context, &getProgram(context, program), location, data);
}

void GetUniformdv(Context& context, GLuint program, GLint location, GLdouble* params) {
    readUniform(context, program, location, params);
}

void GetnUniformdv(Context& context, GLuint program, GLint location, GLsizei bufSize, GLdouble* params) {
    readUniform(context, program, location, params, bufSize);
}

void GetUniformfv(Context& context, GLuint program, GLint location, GLfloat* params) {
    readUniform(context, program, location, params);
}

void GetUniformiv(Context& context, GLuint program, GLint location, GLint* params) {
    readUniform(context, program, location, params);
}

void GetUniformuiv(Context& context, GLuint program, GLint location, GLuint* params) {
    readUniform(context, program, location, params);
}

void GetnUniformfv(Context& context, GLuint program, GLint location, GLsizei bufSize, GLfloat* params) {
    readUniform(context, program, location, params, bufSize);
}

void GetnUniformiv(Context& context, GLuint program, GLint location, GLsizei bufSize, GLint* params) {
    readUniform(context, program, location, params, bufSize);
}

void GetnUniformuiv(Context& context, GLuint program, GLint location, GLsizei bufSize, GLuint* params) {
    readUniform(context, program, location, params, bufSize);
}

}  // namespace tessera::gl
