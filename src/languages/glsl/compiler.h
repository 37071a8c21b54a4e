// The GLSL compiler: source text to checked shaders, and shaders to a linked program in IR. Safe on any thread.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "languages/glsl/reflection.h"
#include "languages/glsl/trace.h"
#include "shader/module.h"
#include "support/function_ref.h"

namespace tessera::glsl {

// What the gl_Max* constants say, and what the linker enforces. glGet must agree with them.
struct Limits {
    int32_t vertexAttributes = 16, drawBuffers = 8, dualSourceDrawBuffers = 1, clipDistances = 8;
    int32_t lights = 8, textureUnits = 8, textureCoordinates = 8;
    int32_t stageTextureUnits = 32, combinedTextureUnits = 160;
    int32_t stageUniformComponents = 16384, uniformLocations = 16384;
    int32_t stageUniformBlocks = 14, combinedUniformBlocks = 70, uniformBufferBindings = 84, uniformBlockBytes = 65536;
    int32_t varyingComponents = 128;  // also each stage's inputs and outputs
    int32_t geometryOutputVertices = 256, geometryTotalOutputComponents = 1024;
    int32_t minTexelOffset = -32, maxTexelOffset = 31;  // for gathers too
    int32_t captureInterleavedComponents = 128, captureSeparateAttributes = 4, captureSeparateComponents = 32;
    int32_t stageStorageBlocks = 16, combinedStorageBlocks = 80, storageBufferBindings = 80;
    int32_t storageBlockBytes = 1 << 29;
    int32_t stageCounterBuffers = 8, combinedCounterBuffers = 40, counterBufferBindings = 16,
            counterBufferBytes = 16384;
    int32_t stageCounters = 4096, combinedCounters = 4096;
    int32_t stageImageUniforms = 16, combinedImageUniforms = 40, imageUnits = 40, imageSamples = 16;
    int32_t combinedOutputResources = 128;
    int32_t subroutines = 256, subroutineUniformLocations = 1024;
    int32_t patchComponents = 120, controlTotalOutputComponents = 4096;
    int32_t samples = 16;
    std::array<int32_t, 3> groupSize = {1024, 1024, 64};
};

enum class Api : uint8_t { Core, Compatibility, Es };

// A bit for each extension that the compiler knows.
using ExtensionSet = __uint128_t;
// Asks about each by its full name, such as "GL_ARB_texture_rectangle". Call it once for a context.
ExtensionSet findExtensions(FunctionRef<bool(std::string_view)> isAdvertised);

struct Options {
    Api api = Api::Compatibility;
    uint16_t maxVersion = 330;  // 100 to 320 for Api::Es. The ES languages on the desktop follow from extensions
    ExtensionSet extensions = ~ExtensionSet{0};
    Limits limits;
    bool lint = false;   // also warn of what is valid, but probably a mistake
    bool trace = false;  // link to code with markers, for a debugger
};

enum class Severity : uint8_t { Warning, Error };

struct Diagnostic {
    Severity severity = Severity::Error;
    uint32_t string = 0, line = 0, column = 0;  // line and column count from 1; the linker's may have neither
    std::string cause;
    std::string path;  // of an included string, which then stands for the number
};

// A line of "STRING:LINE(COLUMN): error: cause" for each.
std::string infoLog(std::span<const Diagnostic> diagnostics);

// Immutable, and free of pointers into the source text.
struct Shader;

struct CompileResult {
    std::shared_ptr<const Shader> shader;  // null after an error
    std::vector<Diagnostic> diagnostics;
};

// What #include can name, by tree location.
using NamedStrings = std::map<std::string, std::string>;
// A path from the root without "." and "..". Absent unless the path is valid and begins with a slash.
std::optional<std::string> treeLocation(std::string_view path);

struct Includes {
    NamedStrings strings;
    std::vector<std::string> searchPaths;  // tree locations
    bool operator==(const Includes&) const = default;
};

// The strings are read as one text, as glShaderSource joins them.
CompileResult compile(std::span<const std::string_view> strings, pipeline::Stage stage, const Options& options,
                      const Includes& includes = {});
// The part of a tree that compiles this shader as the whole would.
Includes gatherIncludes(std::span<const std::string_view> strings, pipeline::Stage stage, const Options& options,
                        const NamedStrings& tree, std::vector<std::string> searchPaths);

// From glBindAttribLocation or glBindFragDataLocationIndexed.
struct LocationBinding {
    std::string name;
    uint32_t location = 0, index = 0;
    bool operator==(const LocationBinding&) const = default;
};

struct LinkRequest {
    std::vector<std::shared_ptr<const Shader>> shaders;  // none is null
    std::vector<LocationBinding> attributes, outputs;
    std::vector<std::string> capturedVaryings;
    bool captureSeparately = false;
    bool separable = false;
};

struct Program {
    std::array<std::optional<pipeline::ShaderSource>, pipeline::kStageCount> stages;
    Reflection reflection;
    Trace trace;
};

struct LinkResult {
    std::optional<Program> program;  // absent after an error
    std::vector<Diagnostic> diagnostics;
};

LinkResult link(const LinkRequest& request, const Options& options);

// ---- Separable programs, when a draw runs one after another

// Empty if the outputs of the first are exactly the inputs of the second.
std::string findMismatch(const Reflection& producer, const Reflection& consumer);
// Makes the consumer's first stage read the producer's components. An input that matches no output reads zero.
void connectInputs(const Reflection& producer, const Reflection& consumer, pipeline::ShaderSource& first);
// Moves a program's blocks and textures behind those of the programs before it.
void renumberResources(ir::Function& code, uint32_t firstBlock, uint32_t firstTexture);

}  // namespace tessera::glsl
