// Lists, parses and uploads uniforms.
#include "tools/workbench/uniforms.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>
#include <stdexcept>

#include "tools/workbench/stages.h"

namespace tessera::workbench {
namespace {

using Kind = UniformType::Kind;

constexpr UniformType kTypes[] = {
    {GL_FLOAT, "float", Kind::Float},
    {GL_FLOAT_VEC2, "vec2", Kind::Float, 2},
    {GL_FLOAT_VEC3, "vec3", Kind::Float, 3},
    {GL_FLOAT_VEC4, "vec4", Kind::Float, 4},
    {GL_INT, "int", Kind::Int},
    {GL_INT_VEC2, "ivec2", Kind::Int, 2},
    {GL_INT_VEC3, "ivec3", Kind::Int, 3},
    {GL_INT_VEC4, "ivec4", Kind::Int, 4},
    {GL_UNSIGNED_INT, "uint", Kind::Uint},
    {GL_UNSIGNED_INT_VEC2, "uvec2", Kind::Uint, 2},
    {GL_UNSIGNED_INT_VEC3, "uvec3", Kind::Uint, 3},
    {GL_UNSIGNED_INT_VEC4, "uvec4", Kind::Uint, 4},
    {GL_BOOL, "bool", Kind::Bool},
    {GL_BOOL_VEC2, "bvec2", Kind::Bool, 2},
    {GL_BOOL_VEC3, "bvec3", Kind::Bool, 3},
    {GL_BOOL_VEC4, "bvec4", Kind::Bool, 4},
    {GL_FLOAT_MAT2, "mat2", Kind::Float, 2, 2},
    {GL_FLOAT_MAT2x3, "mat2x3", Kind::Float, 3, 2},
    {GL_FLOAT_MAT2x4, "mat2x4", Kind::Float, 4, 2},
    {GL_FLOAT_MAT3x2, "mat3x2", Kind::Float, 2, 3},
    {GL_FLOAT_MAT3, "mat3", Kind::Float, 3, 3},
    {GL_FLOAT_MAT3x4, "mat3x4", Kind::Float, 4, 3},
    {GL_FLOAT_MAT4x2, "mat4x2", Kind::Float, 2, 4},
    {GL_FLOAT_MAT4x3, "mat4x3", Kind::Float, 3, 4},
    {GL_FLOAT_MAT4, "mat4", Kind::Float, 4, 4},
    {GL_DOUBLE, "double", Kind::Double},
    {GL_DOUBLE_VEC2, "dvec2", Kind::Double, 2},
    {GL_DOUBLE_VEC3, "dvec3", Kind::Double, 3},
    {GL_DOUBLE_VEC4, "dvec4", Kind::Double, 4},
    {GL_SAMPLER_1D, "sampler1D", Kind::Sampler, 1, 1, GL_TEXTURE_1D},
    {GL_SAMPLER_2D, "sampler2D", Kind::Sampler, 1, 1, GL_TEXTURE_2D},
    {GL_SAMPLER_2D_ARRAY, "sampler2DArray", Kind::Sampler, 1, 1, GL_TEXTURE_2D_ARRAY},
    {GL_SAMPLER_3D, "sampler3D", Kind::Sampler, 1, 1, GL_TEXTURE_3D},
    {GL_SAMPLER_CUBE, "samplerCube", Kind::Sampler, 1, 1, GL_TEXTURE_CUBE_MAP},
    {GL_IMAGE_2D, "image2D", Kind::Image, 1, 1, GL_TEXTURE_2D},
    {GL_INT_IMAGE_2D, "iimage2D", Kind::Image, 1, 1, GL_TEXTURE_2D},
    {GL_UNSIGNED_INT_IMAGE_2D, "uimage2D", Kind::Image, 1, 1, GL_TEXTURE_2D},
};

UniformType typeOf(GLenum token) {
    const auto* found =
        std::find_if(std::begin(kTypes), std::end(kTypes), [&](auto& type) { return type.token == token; });
    if (found != std::end(kTypes)) return *found;
    const bool isImage = token >= GL_IMAGE_1D && token <= GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY;
    return isImage ? UniformType{token, "image", Kind::Image} : UniformType{token, "sampler"};
}

// Empty if the text is not a value.
std::vector<double> parseNumbers(const std::string& text) {
    std::vector<double> numbers;
    if (text.starts_with('#') && (text.size() == 7 || text.size() == 9)) {
        for (const char* digits = &text[1]; *digits != '\0'; digits += 2) {
            uint8_t level = 0;
            if (std::from_chars(digits, digits + 2, level, 16).ptr != digits + 2) return {};
            numbers.push_back(level / 255.0);
        }
        return numbers;
    }
    std::istringstream items(text);
    for (std::string item; std::getline(items >> std::ws, item, ',');) {
        double number = item == "true" ? 1 : 0;
        const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), number);
        const bool isNumber = error == std::errc{} && end == item.data() + item.size();
        if (!isNumber && item != "true" && item != "false") return {};
        numbers.push_back(number);
    }
    return numbers;
}

bool fits(double number, Kind kind) {
    if (kind != Kind::Int && kind != Kind::Uint) return true;
    const bool isInRange =
        kind == Kind::Int ? number >= INT32_MIN && number <= INT32_MAX : number >= 0 && number <= UINT32_MAX;
    return isInRange && number == std::floor(number);
}

}  // namespace

void Uniform::assign(vec4 vector) { std::copy_n(&vector.x, 4, value.begin()); }

void Uniform::assign(const mat4& matrix) {
    for (int i = 0; i < components(); ++i) value[i] = matrix[i / type.rows][i % type.rows];
}

void Uniform::upload(GLint at) const {
    static const std::array kSetDoubles = {glUniform1dv, glUniform2dv, glUniform3dv, glUniform4dv};
    static const std::array kSetFloats = {glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv};
    static const std::array kSetInts = {glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv};
    static const std::array kSetUints = {glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv};
    static const std::array kSetMatrices = {glUniformMatrix2fv,   glUniformMatrix2x3fv, glUniformMatrix2x4fv,
                                            glUniformMatrix3x2fv, glUniformMatrix3fv,   glUniformMatrix3x4fv,
                                            glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv};
    const auto as = [&]<class T>(T) { return std::vector<T>(value.begin(), value.begin() + components()); };
    if (type.columns > 1) {
        kSetMatrices[3 * (type.columns - 2) + type.rows - 2](at, 1, GL_FALSE, as(GLfloat()).data());
    } else if (type.kind == Kind::Float || type.kind == Kind::Bool) {
        kSetFloats[type.rows - 1](at, 1, as(GLfloat()).data());
    } else if (type.kind == Kind::Double) {
        kSetDoubles[type.rows - 1](at, 1, value.data());
    } else if (type.kind == Kind::Uint) {
        kSetUints[type.rows - 1](at, 1, as(GLuint()).data());
    } else {
        kSetInts[type.rows - 1](at, 1, as(GLint()).data());
    }
}

std::vector<Uniform> listUniforms(GLuint program) {
    GLint count = 0, longest = 0;
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
    glGetProgramiv(program, GL_ACTIVE_UNIFORM_MAX_LENGTH, &longest);
    std::vector<char> buffer(static_cast<size_t>(longest));
    std::vector<Uniform> uniforms;
    for (GLint index = 0; index < count; ++index) {
        GLint size = 0;
        GLenum type = 0;
        glGetActiveUniform(program, index, longest, nullptr, &size, &type, buffer.data());
        std::string name = buffer.data();
        constexpr GLenum kLocation = GL_LOCATION;
        GLint location = -1;
        glGetProgramResourceiv(program, GL_UNIFORM, index, 1, &kLocation, 1, nullptr, &location);
        if (location < 0 || (type >= GL_DOUBLE_MAT2 && type <= GL_DOUBLE_MAT4x3)) continue;
        for (GLint element = 0; element < size; ++element) {
            if (element > 0) name = name.substr(0, name.rfind('[') + 1) + std::to_string(element) + "]";
            Uniform uniform = {name, glGetUniformLocation(program, name.c_str()), typeOf(type), size - element};
            glGetUniformdv(program, uniform.location, uniform.value.data());
            uniforms.push_back(uniform);
        }
    }
    return uniforms;
}

Uniform* findUniform(std::span<Uniform> uniforms, const std::string& name) {
    const auto found = std::find_if(uniforms.begin(), uniforms.end(), [&](const Uniform& uniform) {
        return uniform.name == name || uniform.name == name + "[0]";
    });
    return found != uniforms.end() ? &*found : nullptr;
}

std::string describe(std::span<const Uniform> uniforms) {
    std::string list;
    for (size_t i = 0; i < uniforms.size(); i += uniforms[i].elementsLeft) {
        const Uniform& uniform = uniforms[i];
        std::string name = uniform.name;
        if (name.starts_with(kGeneratedPrefix)) continue;
        if (name.ends_with(']'))
            name = name.substr(0, name.rfind('[') + 1) + std::to_string(uniform.elementsLeft) + "]";
        list += (list.empty() ? "" : ", ") + (uniform.type.name + (" " + name));
    }
    return list.empty() ? "none" : list;
}

void setFromText(std::span<Uniform> uniforms, const std::string& name, const std::string& text) {
    const auto refuse = [&](const std::string& cause) {
        throw std::runtime_error("--set " + name + "=" + text + ": " + cause);
    };
    Uniform* first = findUniform(uniforms, name);
    if (!first) refuse("the shaders use no such uniform. They use " + describe(uniforms));
    if (!first->type.isNumeric()) refuse("a sampler takes --texture " + name + "=FILE");
    std::vector<double> numbers = parseNumbers(text);
    if (numbers.empty()) refuse("write numbers with commas between them, true, false or #rrggbb");

    const auto components = static_cast<size_t>(first->components());
    if (text.starts_with('#') && components == 4) numbers.resize(4, 1);
    if (numbers.size() == 1 && first->type.columns == 1) numbers.resize(components, numbers.front());
    if (numbers.size() % components != 0 || numbers.size() > components * first->elementsLeft)
        refuse(std::to_string(numbers.size()) + " numbers do not fit " +
               describe({first, first + first->elementsLeft}));
    for (size_t i = 0; i < numbers.size(); ++i) {
        Uniform& element = first[i / components];
        if (!fits(numbers[i], element.type.kind))
            refuse(std::string("that is not a value of type ") + element.type.name);
        element.value[i % components] = numbers[i];
        element.meaning.reset();
        element.part.reset();
        element.chosen = true;
    }
}

}  // namespace tessera::workbench
