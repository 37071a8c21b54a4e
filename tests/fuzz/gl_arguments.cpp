#include "gl_arguments.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>
#include <limits>
#include <map>
#include <random>

#include "gl/dispatch/tables.h"
#include "gl/vertex/vertex_array.h"
#include "gl_scene.h"

namespace tessera::fuzz {
namespace {

using gl::Argument;
using Text = std::string_view;

// Whatever sizes client memory stays below kSmall, so an image with every skip and stride at its largest fits.
constexpr int kSmall = 34;
constexpr size_t kClientWords = 1 << 22, kFilledWords = 256;

constexpr float kInfinity = std::numeric_limits<float>::infinity(), kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kFloats[] = {0,  1,   -1,     0.5f,  -0.5f, 0.25f,  0.9f,  2,         3,          7.5f, 16,
                             90, 300, 1e-40f, 1e-9f, 1e9f,  -1e30f, 3e38f, kInfinity, -kInfinity, kNan};
constexpr int32_t kExtremes[] = {-1, -2, -40, 64, 255, 256, 16385, 1 << 20, 1 << 30, INT_MAX - 1, INT_MAX, INT_MIN};
constexpr int32_t kCommonSizes[] = {1, 1, 2, 3, 4, 4, 6, 8, 12, 16, 16, 32};
constexpr Text kExtentNames[] = {"bufSize",        "count",         "drawcount", "i1",           "i2",
                                 "imageSize",      "instancecount", "j1",        "j2",           "len",
                                 "length",         "mapsize",       "maxCount",  "maxLength",    "n",
                                 "numAttachments", "primcount",     "range",     "num_groups_x", "num_groups_y",
                                 "num_groups_z",   "propCount",     "size",      "stride",       "uniformCount",
                                 "ustride",        "vstride"};

struct Groups {
    std::map<Text, std::vector<GLenum>> members;
    std::map<std::pair<Text, Text>, Text> ofParameter;
};

const Groups& groups() {
    struct Row {
        const char *command, *parameter, *group;
    };
#define TESSERA_ENUM_GROUP(group, ...)
#define TESSERA_ENUM_PARAMETER(command, parameter, group) {#command, #parameter, #group},
    static constexpr Row kRows[] = {
#include "gl/enum_groups.def"
    };
#undef TESSERA_ENUM_GROUP
#undef TESSERA_ENUM_PARAMETER
#define TESSERA_ENUM_GROUP(group, ...) {#group, {__VA_ARGS__}},
#define TESSERA_ENUM_PARAMETER(command, parameter, group)
    static const Groups kGroups = [] {
        Groups made = {{
#include "gl/enum_groups.def"
        }};
        for (const Row& row : kRows) made.ofParameter[{row.command, row.parameter}] = row.group;
        return made;
    }();
    return kGroups;
}

bool contains(Text text, Text part) { return text.find(part) != Text::npos; }

GLenum anyEnumerant(Input& input) { return input.pick(gl::enumerants()).value; }

int32_t smallInteger(Input& input) {
    return input.below(4) != 0 ? input.pick(kCommonSizes) : static_cast<int32_t>(input.below(kSmall + 1)) - 1;
}

int32_t anyInteger(Input& input) {
    const size_t style = input.below(16);
    if (style < 12) return static_cast<int32_t>(style < 5 ? 0 : input.below(8));
    return style < 15 ? smallInteger(input) : input.pick(kExtremes);
}

// The values of parameters such as glTexParameteri's.
GLenum likelySetting(Input& input) {
    constexpr Text kLikely[] = {"TextureMinFilter",   "TextureWrapMode", "TextureEnvParameter",
                                "TextureEnvMode",     "TextureGenMode",  "TextureSwizzle",
                                "TextureCompareMode", "FogMode",         "DrawBufferMode"};
    return input.below(4) == 0 ? anyEnumerant(input) : input.pick(groups().members.at(input.pick(kLikely)));
}

uint32_t* clientMemory(size_t index) {
    static std::array<std::vector<uint32_t>, 2> memory = {std::vector<uint32_t>(kClientWords),
                                                          std::vector<uint32_t>(kClientWords)};
    return memory[index].data();
}

// `wild` allows values that are no small sizes.
const void* filledMemory(Input& input, Text type, bool wild, size_t argument) {
    std::array<uint8_t, 4 * kFilledWords> bytes;
    std::minstd_rand random(static_cast<uint32_t>(input.below(1 << 16)));
    std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<uint8_t>(random() >> 8); });
    Input source(bytes);
    const size_t style = contains(type, "float") ? 0 : contains(type, "enum") ? 1 : wild ? input.below(4) : 4;
    uint32_t* words = clientMemory(0) + argument * kFilledWords;
    if (contains(type, "double")) {
        std::generate_n(reinterpret_cast<double*>(words), kFilledWords / 2, [&] { return source.pick(kFloats); });
        return words;
    }
    std::generate_n(words, kFilledWords, [&]() -> uint32_t {
        switch (style) {
        case 0: return std::bit_cast<uint32_t>(source.pick(kFloats));
        case 1: return likelySetting(source);
        case 2: return static_cast<uint32_t>(random());
        default: return style == 3 ? anyInteger(source) : smallInteger(source);
        }
    });
    return words;
}

// Padded, since a length may come with it.
const char* paddedString(Input& input) {
    static const std::vector<std::string> kPadded = [] {
        std::vector<std::string> strings;
        for (const char* string : sceneStrings()) strings.push_back(string + std::string(kSmall, '\0'));
        return strings;
    }();
    return kPadded[input.below(kPadded.size())].c_str();
}

// Whether the pointer is taken as an offset into a bound buffer. Arrays are never left in client memory, where no
// index could be trusted.
bool isOffset(const gl::Context& context, const Signature& signature, const Parameter& parameter) {
    if (parameter.name == "indices" && contains(parameter.type, "void"))
        return context.vertex->array->elements != nullptr;
    if (parameter.name == "indirect") return true;
    if (parameter.name == "pixels")
        return (contains(parameter.type, "const") ? context.buffer->pixelUnpack : context.buffer->pixelPack) != nullptr;
    return parameter.type.starts_with("const") &&
           (contains(signature.name, "Pointer") || contains(signature.name, "Interleaved"));
}

Argument pointerArgument(const gl::Context& context, const Signature& signature, size_t index, Input& input) {
    const Parameter& parameter = signature.parameters[index];
    const bool offset = isOffset(context, signature, parameter);
    const auto single = [&]() -> const void* {
        if (contains(parameter.type, "char")) return paddedString(input);
        if (!offset) return filledMemory(input, parameter.type, parameter.name != "count", index);
        const bool hasBuffer = parameter.name == "indices" || parameter.name == "indirect" ||
                               parameter.name == "pixels" || context.buffer->array;
        return reinterpret_cast<const void*>(hasBuffer ? intptr_t{anyInteger(input)} : 0);
    };
    if (parameter.type.ends_with("const*")) {
        static std::array<const void*, kSmall> list;
        for (size_t i = 0; i < list.size(); ++i) list[i] = i < 3 ? single() : list[i % 3];
        return Argument(list.data());
    }
    if (input.below(32) == 0 || (parameter.name == "length" && parameter.type.starts_with("const"))) return {};
    return offset || parameter.type.starts_with("const") ? Argument(single()) : Argument(clientMemory(1));
}

int64_t integerArgument(const Signature& signature, const Parameter& parameter, Input& input) {
    if (parameter.type == "GLbitfield" && !parameter.suggestions.empty())
        return input.pick(parameter.suggestions) | input.pick(parameter.suggestions);
    if (!parameter.suggestions.empty() && input.below(16) != 0) return input.pick(parameter.suggestions);
    if (parameter.type == "GLenum") return input.below(2) == 0 ? anyEnumerant(input) : likelySetting(input);
    if (signature.name.starts_with("glPixelStore")) return smallInteger(input);
    if (parameter.name == "stride" && input.below(2) == 0) return 0;
    if (parameter.name == "param" && input.below(2) == 0) return likelySetting(input);

    const auto isPointer = [](const Parameter& each) { return each.type.ends_with('*'); };
    const bool isDimension = parameter.name == "width" || parameter.name == "height" || parameter.name == "depth";
    if (isDimension && std::none_of(signature.parameters.begin(), signature.parameters.end(), isPointer) &&
        input.below(16) == 0)
        return input.pick(kExtremes) | 1 << 20;
    if (isDimension || std::count(std::begin(kExtentNames), std::end(kExtentNames), parameter.name) != 0)
        return smallInteger(input);
    const int64_t value = anyInteger(input);
    return parameter.type.ends_with("ptr") && value == INT_MAX ? INT64_MAX : value;
}

Argument makeArgument(const gl::Context& context, const Signature& signature, size_t index, Input& input) {
    const Parameter& parameter = signature.parameters[index];
    if (parameter.type.ends_with('*')) return pointerArgument(context, signature, index, input);
    if (parameter.type.starts_with("GLDEBUGPROC")) return {};
    const bool takesPatches = context.drawState.shaders[indexOf(pipeline::Stage::TessEvaluation)] != nullptr;
    if (takesPatches && parameter.name == "mode" && contains(signature.name, "Draw") && input.below(4) != 0)
        return Argument(GLenum{GL_PATCHES});
    if (parameter.type == "GLdouble") return Argument(double{input.pick(kFloats)});
    if (parameter.type != "GLfloat" && parameter.type != "GLclampf")
        return Argument(integerArgument(signature, parameter, input));
    return Argument(parameter.name == "param" && (signature.name == "glPixelStoref" || input.below(2) == 0)
                        ? static_cast<float>(integerArgument(signature, parameter, input))
                        : input.pick(kFloats));
}

}  // namespace

size_t Input::below(size_t limit) {
    size_t value = 0;
    for (size_t range = 1; range < limit && !bytes_.empty(); range <<= 8) {
        value += bytes_.front() * range;
        bytes_ = bytes_.subspan(1);
    }
    return value % limit;
}

Signature::Signature(Text commandName, Text declarations) : name(commandName) {
    for (Text rest = declarations.substr(1); rest.size() > 1;) {
        const Text declaration = rest.substr(0, rest.find_first_of(",)"));
        rest.remove_prefix(std::min(declaration.size() + 2, rest.size()));
        const size_t space = declaration.rfind(' ');
        Parameter& parameter =
            parameters.emplace_back(Parameter{declaration.substr(0, space), declaration.substr(space + 1)});
        if (const auto group = groups().ofParameter.find({name, parameter.name}); group != groups().ofParameter.end())
            parameter.suggestions = groups().members.at(group->second);
    }
}

std::vector<Argument> makeArguments(const gl::Context& context, const Signature& signature, Input& input) {
    std::vector<Argument> arguments;
    for (size_t i = 0; i < signature.parameters.size(); ++i)
        arguments.push_back(makeArgument(context, signature, i, input));
    return arguments;
}

void supplyIndirectCommands(gl::Context& context, Input& input) {
    std::array<int32_t, 64> words = {};
    for (size_t i = 0; i < words.size(); ++i) words[i] = i < 7 ? smallInteger(input) : words[i % 7];
    const gl::ShareLock lock(context);
    const auto buffer = std::make_shared<gl::Buffer>(0);
    buffer->storage = context.device.createBuffer(sizeof words);
    // Not through the queue, which would throw here for an allocation that failed in an earlier call.
    std::memcpy(buffer->storage->memory()->host(), words.data(), sizeof words);
    context.buffer->drawIndirect = context.buffer->dispatchIndirect = buffer;
}

}  // namespace tessera::fuzz
