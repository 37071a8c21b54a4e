// Writes and reads program binaries.
#include "gl/program/binary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "gl/program/compiler.h"
#include "gl/program/executable.h"
#include "gl/program/program_state.h"
#include "support/text.h"

namespace tessera::gl {
namespace {

constexpr std::string_view kMagic = "TESSPROG";
constexpr uint32_t kVersion = 3;
constexpr std::array kStoredStages = {pipeline::Stage::Vertex,         pipeline::Stage::Geometry,
                                      pipeline::Stage::Fragment,       pipeline::Stage::TessControl,
                                      pipeline::Stage::TessEvaluation, pipeline::Stage::Compute};

struct BadBinary {
    std::string cause;
};

class Writer {
public:
    void number(uint64_t value, unsigned size = 4) {
        for (unsigned i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
    }
    void write(const std::string& string) {
        number(string.size());
        bytes += string;
    }
    void write(const std::shared_ptr<const ShaderText>& source) {
        number(std::ranges::find(kStoredStages, source->stage) - kStoredStages.begin());
        write(source->strings);
        write(source->includes);
        write(source->module);
        write(source->specialization.entryPoint);
        write(source->specialization.constants);
    }
    void write(const spirv::ConstantValue& constant) {
        number(constant.id);
        number(constant.bits);
    }
    void write(const glsl::Includes& includes) {
        write(includes.searchPaths);
        number(includes.strings.size());
        for (const auto& [location, string] : includes.strings) {
            write(location);
            write(string);
        }
    }
    void write(const glsl::LocationBinding& binding) {
        write(binding.name);
        number(binding.location);
        number(binding.index);
    }
    template <class Item>
    void write(const std::vector<Item>& items) {
        number(items.size());
        for (const Item& item : items) write(item);
    }

    std::string bytes;
};

class Reader {
public:
    std::string_view take(size_t size) {
        if (size > rest.size()) throw BadBinary{"is cut short"};
        const std::string_view taken = rest.substr(0, size);
        rest.remove_prefix(size);
        return taken;
    }
    uint64_t number(unsigned size = 4) {
        uint64_t value = 0;
        for (unsigned shift = 0; const char byte : take(size))
            value |= uint64_t{static_cast<uint8_t>(byte)} << 8 * shift++;
        return value;
    }
    uint32_t numberBelow(uint32_t limit) {
        const uint64_t value = number();
        if (value >= limit) throw BadBinary{"holds a value that is out of range"};
        return static_cast<uint32_t>(value);
    }
    void read(std::string& string) { string = take(number()); }
    void read(std::shared_ptr<const ShaderText>& source) {
        ShaderText stored = {kStoredStages[numberBelow(kStoredStages.size())]};
        read(stored.strings);
        if (version >= 3) {
            read(stored.includes);
            read(stored.module);
            read(stored.specialization.entryPoint);
            read(stored.specialization.constants);
        }
        source = std::make_shared<const ShaderText>(std::move(stored));
    }
    void read(spirv::ConstantValue& constant) {
        constant.id = static_cast<uint32_t>(number());
        constant.bits = static_cast<uint32_t>(number());
    }
    void read(glsl::Includes& includes) {
        read(includes.searchPaths);
        for (uint64_t left = number(); left > 0; --left) read(includes.strings[std::string(take(number()))]);
    }
    void read(glsl::LocationBinding& binding) {
        read(binding.name);
        binding.location = numberBelow(kMaxVertexAttributes);
        binding.index = numberBelow(2);
    }
    // Every item takes bytes, so a false count runs out of them before it can use much memory.
    template <class Item>
    void read(std::vector<Item>& items) {
        for (uint64_t left = number(); left > 0; --left) read(items.emplace_back());
    }

    std::string_view rest;
    uint64_t version = 0;
};

uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

LinkInputs decodeBinary(std::string_view bytes) {
    if (!bytes.starts_with(kMagic)) throw BadBinary{"was not written by Tessera"};
    Reader reader = {bytes.substr(kMagic.size())};
    const uint64_t version = reader.version = reader.number();
    if (version == 0 || version > kVersion)
        throw BadBinary{text("has version {}, and this release reads versions 1 to {}", version, kVersion)};
    if (const uint64_t expected = reader.number(8); expected != checksum(reader.rest))
        throw BadBinary{"is damaged: its checksum is wrong"};
    LinkInputs inputs;
    reader.read(inputs.texts);
    reader.read(inputs.attributes);
    reader.read(inputs.outputs);
    reader.read(inputs.capturedVaryings);
    inputs.captureSeparately = reader.numberBelow(2) != 0;
    inputs.separable = version >= 2 && reader.numberBelow(2) != 0;
    return inputs;
}

}  // namespace

std::string encodeBinary(const LinkInputs& inputs) {
    Writer body;
    body.write(inputs.texts);
    body.write(inputs.attributes);
    body.write(inputs.outputs);
    body.write(inputs.capturedVaryings);
    body.number(inputs.captureSeparately ? 1 : 0);
    body.number(inputs.separable ? 1 : 0);

    Writer header = {std::string(kMagic)};
    header.number(kVersion);
    header.number(checksum(body.bytes), 8);
    return header.bytes + body.bytes;
}

void GetProgramBinary(Context& context, GLuint program, GLsizei bufSize, GLsizei* length, GLenum* binaryFormat,
                      void* binary) {
    Value(0).store(length);
    const std::string bytes = encodeBinary(getLinked(context, program).inputs);
    require(bufSize >= 0, GL_INVALID_VALUE, "the buffer size {} is negative", bufSize);
    require(binary && bytes.size() <= static_cast<size_t>(bufSize), GL_INVALID_OPERATION,
            "the buffer cannot hold the binary's {} bytes", bytes.size());
    bytes.copy(static_cast<char*>(binary), bytes.size());
    Value(bytes.size()).store(length);
    Value(kProgramBinaryFormat).store(binaryFormat);
}

void ProgramBinary(Context& context, GLuint program, GLenum binaryFormat, const void* binary, GLsizei length) {
    Program& object = getProgram(context, program);
    require(length >= 0, GL_INVALID_VALUE, "the length {} is negative", length);
    unlinkProgram(context, object);
    requireEnum(binaryFormat == kProgramBinaryFormat, binaryFormat, "program binary format");
    try {
        LinkInputs inputs = decodeBinary({static_cast<const char*>(binary), binary ? static_cast<size_t>(length) : 0});
        std::vector<LinkedShader> shaders;
        shaders.reserve(inputs.texts.size());
        for (const auto& source : inputs.texts) shaders.push_back({startCompile(context, source)});
        object.nextLink.separable = inputs.separable;
        linkProgram(context, object, std::move(inputs), std::move(shaders));
    } catch (const BadBinary& bad) {
        refuseLink(context, object, "the program binary " + bad.cause);
    }
}

}  // namespace tessera::gl
