// A program's uniforms, with an entry for each element of an array.
#pragma once

#include <array>
#include <span>

#include "tools/workbench/material.h"
#include "tools/workbench/meaning.h"

namespace tessera::workbench {

struct UniformType {
    enum class Kind : uint8_t { Float, Double, Int, Uint, Bool, Sampler, Image };
    GLenum token = 0;
    const char* name = "";
    Kind kind = Kind::Sampler;
    int rows = 1, columns = 1;
    GLenum target = GL_NONE;  // of a sampler or an image that can be given a texture

    bool isNumeric() const { return kind < Kind::Sampler; }
};

struct Uniform {
    std::string name;
    GLint location = -1;  // in the program that listed it
    UniformType type;
    int elementsLeft = 1;                // in its array, itself included
    std::optional<Meaning> meaning;      // if it is fed automatically
    std::optional<Material::Part> part;  // if a model's materials give it
    bool chosen = false;                 // by the user, so that it outlives a reload
    std::array<double, 16> value = {};   // column by column
    std::optional<vec2> range;           // of its control
    bool isColor = false, hasDefault = false;

    bool isZero() const { return value == decltype(value){}; }
    int components() const { return type.rows * type.columns; }
    // Each takes as much as its type holds.
    void assign(vec4 vector);
    void assign(const mat4& matrix);
    // To the current program.
    void upload(GLint at) const;
};

// With their initial values. Those of blocks and of built-in state are left out.
std::vector<Uniform> listUniforms(GLuint program);

// An array's name finds its first element. Null if there is none.
Uniform* findUniform(std::span<Uniform> uniforms, const std::string& name);
// Such as "vec3 tint, float speed".
std::string describe(std::span<const Uniform> uniforms);

// Parses what follows "--set name=": numbers separated by commas, true, false, or a colour as #rrggbb.
void setFromText(std::span<Uniform> uniforms, const std::string& name, const std::string& text);

}  // namespace tessera::workbench
