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

// ---- Qualifiers

struct LayoutName {
    std::string_view name;
    LayoutId id;
    int32_t value;  // negative if the source gives it
    Availability available;
};

std::span<const LayoutName> layoutNames();
void allowLayouts(Unit& unit, const LayoutQualifiers& layout, std::initializer_list<LayoutId> allowed, Location at,
                  std::string_view where);
// For what may have a precision and nothing else.
void forbidQualifiers(Unit& unit, const Qualifiers& qualifiers, Location at, std::string_view what);
// Turns attribute and varying into in or out.
StorageClass resolveStorage(Unit& unit, StorageClass given, Location at);
void checkVaryingQualifiers(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, Location at);
void checkInterfaceType(Unit& unit, StorageClass storage, const VaryingQualifiers& varying, const Type& type,
                        Location at);
void checkBinding(Unit& unit, const LayoutQualifiers& layout, const Type& type, int32_t available, Location at);

// ---- Variables

// Null if it only adds to an earlier declaration.
Variable* declareVariable(Unit& unit, const Declaration& declaration, Node initializer);
void declareInvariant(Unit& unit, const Identifier& identifier);
void declarePrecision(Unit& unit, Location at, Precision precision, const Type& type);
// Gives an unsized array the length that a later declaration states.
void resizeArray(Unit& unit, Variable& variable, const Type* type, Location at);

// ---- Structures, blocks and layouts

const Type* declareStruct(Unit& unit, const Identifier& name, std::span<const Declaration> members);

struct BlockDeclaration {
    Qualifiers qualifiers;
    Identifier name, instance;
    std::span<const Declaration> members;
    std::optional<uint32_t> length;  // 0 for an array without a size
};

void declareBlock(Unit& unit, const BlockDeclaration& block);
// Such as "layout(triangles) in;".
void declareDefaults(Unit& unit, Location at, const Qualifiers& qualifiers);
// Checks that a geometry shader's input is an array as long as the others, and sizes it if it can.
void sizeGeometryInput(Unit& unit, Variable& input, Location at);
uint32_t verticesOf(pipeline::Topology inputPrimitive);

// ---- Functions

Variable* makeParameter(Unit& unit, const Declaration& declaration);
// The header's type is the result's.
Function* declareFunction(Unit& unit, const Declaration& header, std::span<Variable* const> parameters, bool hasBody);

// The rules that only the whole shader can break.
void checkWholeShader(Unit& unit);

}  // namespace tessera::glsl
