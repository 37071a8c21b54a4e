// The program interface queries: the names, indices, locations and properties of any resource.
#include <algorithm>
#include <utility>

#include "gl/program/executable.h"
#include "gl/program/resources.h"

namespace tessera::gl {
namespace {

// A bit for each kind of interface.
enum InterfaceKind : uint16_t {
    kOfUniforms = 1 << 0,
    kOfBufferVariables = 1 << 1,
    kOfInputs = 1 << 2,
    kOfOutputs = 1 << 3,
    kOfCaptured = 1 << 4,
    kOfBlocks = 1 << 5,
    kOfCounterBuffers = 1 << 6,
    kOfSubroutines = 1 << 7,
    kOfSubroutineUniforms = 1 << 8,
    kOfCaptureBuffers = 1 << 9,
    kOfCapturedPlaces = 1 << 10,  // the captured varyings, where the context tells their offsets
};
constexpr uint16_t kInMemory = kOfUniforms | kOfBufferVariables, kOfPorts = kOfInputs | kOfOutputs;
constexpr uint16_t kOfBuffers = kOfBlocks | kOfCounterBuffers, kTyped = kInMemory | kOfPorts | kOfCaptured;
constexpr uint16_t kNamed = kTyped | kOfBlocks | kOfSubroutines | kOfSubroutineUniforms;
constexpr uint16_t kLocated = kOfUniforms | kOfPorts | kOfSubroutineUniforms,
                   kReferenced = kInMemory | kOfPorts | kOfBuffers;
constexpr uint16_t kOfAllBuffers = kOfBuffers | kOfCaptureBuffers;

uint16_t interfaceKind(const Context& context, GLenum interface) {
    const bool placesCaptured = context.knows(GL_TRANSFORM_FEEDBACK_BUFFER_INDEX);
    if (interface == GL_TRANSFORM_FEEDBACK_BUFFER && placesCaptured) return kOfCaptureBuffers;
    switch (interface) {
    case GL_UNIFORM: return kOfUniforms;
    case GL_BUFFER_VARIABLE: return kOfBufferVariables;
    case GL_PROGRAM_INPUT: return kOfInputs;
    case GL_PROGRAM_OUTPUT: return kOfOutputs;
    case GL_TRANSFORM_FEEDBACK_VARYING: return placesCaptured ? kOfCaptured | kOfCapturedPlaces : int{kOfCaptured};
    case GL_UNIFORM_BLOCK:
    case GL_SHADER_STORAGE_BLOCK: return kOfBlocks;
    case GL_ATOMIC_COUNTER_BUFFER: return kOfCounterBuffers;
    default:
        requireEnum(interface >= GL_VERTEX_SUBROUTINE && interface <= GL_COMPUTE_SUBROUTINE_UNIFORM && !context.isEs(),
                    interface, "program interface");
        return interface < GL_VERTEX_SUBROUTINE_UNIFORM ? kOfSubroutines : kOfSubroutineUniforms;
    }
}

void requireInterface(const Context& context, GLenum interface, uint16_t kinds) {
    requireEnum((interfaceKind(context, interface) & kinds) != 0, interface, "interface for this query");
}

struct Property {
    GLenum name;
    uint16_t interfaces;
    GLint ProgramResource::*member = nullptr;
};

constexpr Property kProperties[] = {
    {GL_TYPE, kTyped, &ProgramResource::type},
    {GL_ARRAY_SIZE, kTyped | kOfSubroutineUniforms, &ProgramResource::arraySize},
    {GL_OFFSET, kInMemory | kOfCapturedPlaces, &ProgramResource::offset},
    {GL_BLOCK_INDEX, kInMemory, &ProgramResource::block},
    {GL_ARRAY_STRIDE, kInMemory, &ProgramResource::arrayStride},
    {GL_MATRIX_STRIDE, kInMemory, &ProgramResource::matrixStride},
    {GL_IS_ROW_MAJOR, kInMemory, &ProgramResource::isRowMajor},
    {GL_ATOMIC_COUNTER_BUFFER_INDEX, kOfUniforms, &ProgramResource::counterBuffer},
    {GL_TOP_LEVEL_ARRAY_SIZE, kOfBufferVariables, &ProgramResource::topLevelSize},
    {GL_TOP_LEVEL_ARRAY_STRIDE, kOfBufferVariables, &ProgramResource::topLevelStride},
    {GL_LOCATION, kLocated, &ProgramResource::location},
    {GL_LOCATION_INDEX, kOfOutputs, &ProgramResource::locationIndex},
    {GL_LOCATION_COMPONENT, kOfPorts, &ProgramResource::component},
    {GL_TRANSFORM_FEEDBACK_BUFFER_INDEX, kOfCapturedPlaces, &ProgramResource::captureBuffer},
    {GL_TRANSFORM_FEEDBACK_BUFFER_STRIDE, kOfCaptureBuffers, &ProgramResource::captureStride},
    {GL_IS_PER_PATCH, kOfPorts, &ProgramResource::isPerPatch},
    {GL_BUFFER_DATA_SIZE, kOfBuffers, &ProgramResource::dataSize},
    {GL_NAME_LENGTH, kNamed},
    {GL_BUFFER_BINDING, kOfAllBuffers},
    {GL_NUM_ACTIVE_VARIABLES, kOfAllBuffers},
    {GL_ACTIVE_VARIABLES, kOfAllBuffers},
    {GL_NUM_COMPATIBLE_SUBROUTINES, kOfSubroutineUniforms},
    {GL_COMPATIBLE_SUBROUTINES, kOfSubroutineUniforms},
    {GL_REFERENCED_BY_VERTEX_SHADER, kReferenced},
    {GL_REFERENCED_BY_TESS_CONTROL_SHADER, kReferenced},
    {GL_REFERENCED_BY_TESS_EVALUATION_SHADER, kReferenced},
    {GL_REFERENCED_BY_GEOMETRY_SHADER, kReferenced},
    {GL_REFERENCED_BY_FRAGMENT_SHADER, kReferenced},
    {GL_REFERENCED_BY_COMPUTE_SHADER, kReferenced},
};

const Property& propertyNamed(GLenum name) {
    const Property* found = std::ranges::find(kProperties, name, &Property::name);
    requireEnum(found != std::end(kProperties), name, "property of a resource");
    return *found;
}

void appendValues(const Program& program, const ProgramResource& resource, GLenum name, std::vector<GLint>& values) {
    const auto append = [&](size_t value) { values.push_back(static_cast<GLint>(value)); };
    if (const auto member = propertyNamed(name).member) return values.push_back(resource.*member);
    switch (name) {
    case GL_NAME_LENGTH: return append(resource.name.size() + 1);
    case GL_BUFFER_BINDING:
        return append(resource.captureStride != 0 ? resource.binding
                                                  : program.executable->blockBindings[resource.binding]);
    case GL_NUM_ACTIVE_VARIABLES:
    case GL_NUM_COMPATIBLE_SUBROUTINES: return append(resource.members.size());
    case GL_ACTIVE_VARIABLES:
    case GL_COMPATIBLE_SUBROUTINES:
        values.insert(values.end(), resource.members.begin(), resource.members.end());
        return;
    default: return append(resource.stages >> (name - GL_REFERENCED_BY_VERTEX_SHADER) & 1);
    }
}

bool isArrayNamed(const ProgramResource& resource, std::string_view name) {
    return resource.name.size() == name.size() + 3 && resource.name.starts_with(name) && resource.name.ends_with("[0]");
}

// With the element of it that the name selects.
std::pair<const ProgramResource*, GLint> findElement(std::span<const ProgramResource> resources,
                                                     std::string_view name) {
    if (name.empty()) return {nullptr, 0};
    const auto [base, element] = splitSubscript(name);
    for (const ProgramResource& resource : resources) {
        if (resource.name == name || isArrayNamed(resource, name)) return {&resource, 0};
        if (element && isArrayNamed(resource, base) && std::cmp_less(*element, resource.arraySize))
            return {&resource, static_cast<GLint>(*element)};
    }
    return {nullptr, 0};
}

}  // namespace

void storeProperty(const Program& program, GLenum interface, GLuint index, GLenum property, GLint* values) {
    std::vector<GLint> found;
    appendValues(program, resourceAt(program, interface, index), property, found);
    if (values) std::ranges::copy(found, values);
}

GLenum propertyFor(const Context& context, std::span<const PropertyAlias> aliases, GLenum name) {
    const auto found = std::ranges::find(aliases, name, &PropertyAlias::name);
    requireEnum(found != aliases.end() && context.knows(name), name, "parameter of this query");
    return found->property;
}

void GetProgramInterfaceiv(Context& context, GLuint program, GLenum programInterface, GLenum pname, GLint* params) {
    const Program& object = getProgram(context, program);
    const uint16_t kind = interfaceKind(context, programInterface);
    const std::span resources = resourcesOf(object, programInterface);
    const auto requireKind = [&](uint16_t kinds) {
        require((kind & kinds) != 0, GL_INVALID_OPERATION, "{} has no {}", Enum{programInterface}, Enum{pname});
    };
    switch (context.knows(pname) ? pname : GL_NONE) {
    case GL_ACTIVE_RESOURCES: return Value(resources.size()).store(params);
    case GL_MAX_NAME_LENGTH: requireKind(kNamed); return Value(longestName(resources)).store(params);
    case GL_MAX_NUM_ACTIVE_VARIABLES: requireKind(kOfAllBuffers); break;
    case GL_MAX_NUM_COMPATIBLE_SUBROUTINES: requireKind(kOfSubroutineUniforms); break;
    default: failEnum(pname, "parameter of an interface");
    }
    size_t most = 0;
    for (const ProgramResource& resource : resources) most = std::max(most, resource.members.size());
    Value(most).store(params);
}

GLuint GetProgramResourceIndex(Context& context, GLuint program, GLenum programInterface, const GLchar* name) {
    const Program& object = getProgram(context, program);
    requireInterface(context, programInterface, kNamed);
    const std::string_view wanted = name ? name : "";
    if (programInterface == GL_UNIFORM && object.linked)
        return static_cast<GLuint>(object.executable->uniformIndex(wanted));
    const bool isCaptured = programInterface == GL_TRANSFORM_FEEDBACK_VARYING;
    if (wanted.empty() || (isCaptured && glsl::captureGap(wanted))) return GL_INVALID_INDEX;
    const std::span resources = resourcesOf(object, programInterface);
    for (GLuint index = 0; index < resources.size(); ++index) {
        if (resources[index].name == wanted || (!isCaptured && isArrayNamed(resources[index], wanted))) return index;
    }
    return GL_INVALID_INDEX;
}

void GetProgramResourceName(Context& context, GLuint program, GLenum programInterface, GLuint index, GLsizei bufSize,
                            GLsizei* length, GLchar* name) {
    const Program& object = getProgram(context, program);
    requireInterface(context, programInterface, kNamed);
    returnString(resourceAt(object, programInterface, index).name, bufSize, length, name);
}

void GetProgramResourceiv(Context& context, GLuint program, GLenum programInterface, GLuint index, GLsizei propCount,
                          const GLenum* props, GLsizei count, GLsizei* length, GLint* params) {
    const Program& object = getProgram(context, program);
    const uint16_t kind = interfaceKind(context, programInterface);
    require(propCount > 0 && props != nullptr, GL_INVALID_VALUE, "there is no property to ask for");
    const std::span<GLint> room = nameList(count, params);
    const ProgramResource& resource = resourceAt(object, programInterface, index);
    std::vector<GLint> values;
    for (const GLenum name : nameList(propCount, props)) {
        requireEnum(context.knows(name), name, "property of a resource");
        require((propertyNamed(name).interfaces & kind) != 0, GL_INVALID_OPERATION, "{} has no {}",
                Enum{programInterface}, Enum{name});
        appendValues(object, resource, name, values);
    }
    values.resize(std::min(values.size(), room.size()));
    std::ranges::copy(values, room.begin());
    Value(values.size()).store(length);
}

GLint GetProgramResourceLocation(Context& context, GLuint program, GLenum programInterface, const GLchar* name) {
    const Program& object = getProgram(context, program);
    const Executable& executable = getLinked(context, program);
    requireInterface(context, programInterface, kLocated);
    if (programInterface == GL_UNIFORM) return executable.uniformLocation(nameArgument(name));
    const auto [resource, element] = findElement(resourcesOf(object, programInterface), nameArgument(name));
    return resource && resource->location >= 0 ? resource->location + element * resource->locationStride : -1;
}

GLint GetProgramResourceLocationIndex(Context& context, GLuint program, GLenum programInterface, const GLchar* name) {
    const Program& object = getProgram(context, program);
    getLinked(context, program);
    requireInterface(context, programInterface, kOfOutputs);
    const ProgramResource* resource = findElement(resourcesOf(object, programInterface), nameArgument(name)).first;
    return resource ? resource->locationIndex : -1;
}

}  // namespace tessera::gl
