// Checks declarations and enters them into their scope.
#pragma once

#include <initializer_list>
#include <span>

#include "languages/glsl/check/unit.h"

namespace tessera::glsl {

struct Declaration {
    Qualifiers qualifiers;
    const Type* type = nullptr;
    Identifier identifier;
};

// ---- Layouts

struct LayoutName {
    std::string_view name;
    LayoutId id;
    int32_t value;  // negative if the source gives it
    Availability available;
    uint8_t stages = kInAllStages;
};

std::span<const LayoutName> layoutNames();
std::string_view imageFormatName(int32_t format);
void allowLayouts(Unit& unit, const LayoutQualifiers& layout, std::initializer_list<LayoutId> allowed, Location at,
                  std::string_view where);
int32_t checkedStream(Unit& unit, int32_t stream, Location at);
void inheritPacking(LayoutQualifiers& layout, const LayoutQualifiers& defaults);
void checkPacking(Unit& unit, const Qualifiers& qualifiers, Location at);
// Such as "layout(triangles) in;".
void declareDefaults(Unit& unit, Location at, const Qualifiers& qualifiers);
// Whether such a global is an array with an element for each vertex.
bool isSizedByVertices(Stage stage, const Qualifiers& qualifiers);
// Checks that it is an array as long as the others, and sizes it if it can.
void sizePerVertex(Unit& unit, Variable& variable, Location at);
uint32_t verticesOf(pipeline::Topology inputPrimitive);

// ---- Qualifiers

// For what may have a precision and nothing else.
void forbidQualifiers(Unit& unit, const Qualifiers& qualifiers, Location at, std::string_view what);
// Turns attribute and varying into in or out.
StorageClass resolveStorage(Unit& unit, StorageClass given, Location at);
void checkVaryingQualifiers(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, Location at);
void checkInterfaceType(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, const Type& type,
                        Location at);
void allowVaryingLayouts(Unit& unit, const LayoutQualifiers& layout, StorageClass storage, Location at);
// Of a variable or block that passes between stages. A geometry shader's output gets the default stream.
void checkVaryingLayout(Unit& unit, Qualifiers& qualifiers, Location at);
void checkMemoryQualifiers(Unit& unit, const Qualifiers& qualifiers, const Type& type, Location at);
// With lengths from the outermost array in.
const Type* nestArrays(Unit& unit, const Type* element, std::span<const uint32_t> lengths, Location at);
void checkBinding(Unit& unit, const LayoutQualifiers& layout, const Type& type, int32_t available, Location at);

// ---- Variables

// Null if it only adds to an earlier declaration.
Variable* declareVariable(Unit& unit, const Declaration& declaration, Node initializer);
// As in "invariant x;" and "precise x;".
void requalify(Unit& unit, const Qualifiers& qualifiers, const Identifier& identifier);
void checkUniform(Unit& unit, Variable& uniform);
// As in "layout(binding = 1, offset = 8) uniform atomic_uint;".
void declareCounterOffset(Unit& unit, Location at, LayoutQualifiers layout);
void declarePrecision(Unit& unit, Location at, Precision precision, const Type& type);
// Gives an unsized array the length that a later declaration states.
void resizeArray(Unit& unit, Variable& variable, const Type* type, Location at);

// ---- Structures and blocks

const Type* declareStruct(Unit& unit, const Identifier& name, std::span<const Declaration> members);

struct BlockDeclaration {
    Qualifiers qualifiers;
    Identifier name, instance;
    std::span<const Declaration> members;
    std::vector<uint32_t> lengths;  // of its arrays, from the outermost; 0 for one without a size
};

void declareBlock(Unit& unit, const BlockDeclaration& block);

// ---- Components, offsets and transform feedback

void checkComponent(Unit& unit, const LayoutQualifiers& layout, const Type& type, bool hasLocation, Location at);
// Gives the field of a uniform or storage block its offset and alignment.
void placeInBlock(Unit& unit, const LayoutQualifiers& block, const Declaration& member, Field& field);
void checkMemberOffsets(Unit& unit, const Type& block, Layout layout, std::span<const Declaration> members);
// As in "layout(xfb_buffer = 1) out;". Takes what it obeys out of the layout.
void declareCaptureDefaults(Unit& unit, LayoutQualifiers& layout, Location at);
// These give the layout its buffer, and the fields their offsets.
void declareCapturedVariable(Unit& unit, LayoutQualifiers& layout, const Type& type, Location at);
void declareCapturedBlock(Unit& unit, LayoutQualifiers& layout, const BlockDeclaration& block, std::span<Field> fields);
// In a transform feedback buffer, where whatever holds a double begins and ends at a multiple of 8 bytes.
uint32_t capturedBytes(const Type& type);
uint32_t capturedOffset(const Type& type, uint32_t word);

// ---- Functions

Variable* makeParameter(Unit& unit, const Declaration& declaration);
// The header's type is the result's.
Function* declareFunction(Unit& unit, const Declaration& header, std::span<Variable* const> parameters, bool hasBody);

// As in "subroutine vec4 Shading(vec3 normal);".
void declareSubroutineType(Unit& unit, const Declaration& header, std::span<Variable* const> parameters);

// The rules that only the whole shader can break.
void checkWholeShader(Unit& unit);

}  // namespace tessera::glsl
