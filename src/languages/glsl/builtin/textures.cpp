// The texture functions. Their signatures follow from the kind of sampler.
#include <algorithm>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/name_table.h"

namespace tessera::glsl {
namespace {

using ir::TextureOp;
using enum ir::TextureOp;
using enum pipeline::TextureKind;

constexpr uint8_t kProjective = TextureFunction::kProjective, kOffset = TextureFunction::kOffset;
constexpr uint8_t kWideShadow = TextureFunction::kWideShadow;
constexpr Availability kVolumes = {110, kNever, extension::kTexture3D};
constexpr Availability kRectangles = {140, kNever, extension::kTextureRectangle};
constexpr Availability kArrays = {.extensions = extension::kTextureArray};
constexpr Availability kGradients = {.extensions = extension::kTextureLod};
constexpr Availability kEsLevels = {.extensions = extension::kTextureLodEs};

constexpr auto kTextureFunctions = sortedByName<TextureFunction>({
    {"texture", Sample},
    {"textureOffset", Sample, kOffset},
    {"textureLod", SampleLod},
    {"textureLodOffset", SampleLod, kOffset},
    {"textureGrad", SampleGrad},
    {"textureGradOffset", SampleGrad, kOffset},
    {"textureProj", Sample, kProjective},
    {"textureProjOffset", Sample, kProjective | kOffset},
    {"textureProjLod", SampleLod, kProjective},
    {"textureProjLodOffset", SampleLod, kProjective | kOffset},
    {"textureProjGrad", SampleGrad, kProjective},
    {"textureProjGradOffset", SampleGrad, kProjective | kOffset},
    {"texelFetch", Fetch},
    {"texelFetchOffset", Fetch, kOffset},
    {"textureSize", Size},

    {"texture1D", Sample, 0, kDesktop, Line},
    {"texture1DLod", SampleLod, 0, kDesktop, Line},
    {"texture1DGradARB", SampleGrad, 0, kGradients, Line},
    {"texture1DProj", Sample, kProjective, kDesktop, Line},
    {"texture1DProjLod", SampleLod, kProjective, kDesktop, Line},
    {"texture1DProjGradARB", SampleGrad, kProjective, kGradients, Line},
    {"texture2D", Sample, 0, kBeforeEs300, Plane},
    {"texture2DLod", SampleLod, 0, kBeforeEs300, Plane},
    {"texture2DGradARB", SampleGrad, 0, kGradients, Plane},
    {"texture2DProj", Sample, kProjective, kBeforeEs300, Plane},
    {"texture2DProjLod", SampleLod, kProjective, kBeforeEs300, Plane},
    {"texture2DProjGradARB", SampleGrad, kProjective, kGradients, Plane},
    {"texture2DLodEXT", SampleLod, 0, kEsLevels, Plane},
    {"texture2DGradEXT", SampleGrad, 0, kEsLevels, Plane},
    {"texture2DProjLodEXT", SampleLod, kProjective, kEsLevels, Plane},
    {"texture2DProjGradEXT", SampleGrad, kProjective, kEsLevels, Plane},
    {"texture3D", Sample, 0, kVolumes, Volume},
    {"texture3DLod", SampleLod, 0, kVolumes, Volume},
    {"texture3DGradARB", SampleGrad, 0, kGradients, Volume},
    {"texture3DProj", Sample, kProjective, kVolumes, Volume},
    {"texture3DProjLod", SampleLod, kProjective, kVolumes, Volume},
    {"texture3DProjGradARB", SampleGrad, kProjective, kGradients, Volume},
    {"textureCube", Sample, 0, kBeforeEs300, Cube},
    {"textureCubeLod", SampleLod, 0, kBeforeEs300, Cube},
    {"textureCubeGradARB", SampleGrad, 0, kGradients, Cube},
    {"textureCubeLodEXT", SampleLod, 0, kEsLevels, Cube},
    {"textureCubeGradEXT", SampleGrad, 0, kEsLevels, Cube},
    {"shadow1D", Sample, kWideShadow, kDesktop, Line},
    {"shadow1DLod", SampleLod, kWideShadow, kDesktop, Line},
    {"shadow1DGradARB", SampleGrad, kWideShadow, kGradients, Line},
    {"shadow1DProj", Sample, kProjective | kWideShadow, kDesktop, Line},
    {"shadow1DProjLod", SampleLod, kProjective | kWideShadow, kDesktop, Line},
    {"shadow1DProjGradARB", SampleGrad, kProjective | kWideShadow, kGradients, Line},
    {"shadow2D", Sample, kWideShadow, kDesktop, Plane},
    {"shadow2DLod", SampleLod, kWideShadow, kDesktop, Plane},
    {"shadow2DGradARB", SampleGrad, kWideShadow, kGradients, Plane},
    {"shadow2DProj", Sample, kProjective | kWideShadow, kDesktop, Plane},
    {"shadow2DProjLod", SampleLod, kProjective | kWideShadow, kDesktop, Plane},
    {"shadow2DProjGradARB", SampleGrad, kProjective | kWideShadow, kGradients, Plane},
    {"texture2DRect", Sample, 0, kRectangles, Rectangle},
    {"texture2DRectGradARB", SampleGrad, 0, kGradients, Rectangle},
    {"texture2DRectProj", Sample, kProjective, kRectangles, Rectangle},
    {"texture2DRectProjGradARB", SampleGrad, kProjective, kGradients, Rectangle},
    {"shadow2DRect", Sample, kWideShadow, kRectangles, Rectangle},
    {"shadow2DRectGradARB", SampleGrad, kWideShadow, kGradients, Rectangle},
    {"shadow2DRectProj", Sample, kProjective | kWideShadow, kRectangles, Rectangle},
    {"shadow2DRectProjGradARB", SampleGrad, kProjective | kWideShadow, kGradients, Rectangle},
    {"texture1DArray", Sample, 0, kArrays, LineArray},
    {"texture1DArrayLod", SampleLod, 0, kArrays, LineArray},
    {"texture2DArray", Sample, 0, kArrays, PlaneArray},
    {"texture2DArrayLod", SampleLod, 0, kArrays, PlaneArray},
    {"shadow1DArray", Sample, kWideShadow, kArrays, LineArray},
    {"shadow1DArrayLod", SampleLod, kWideShadow, kArrays, LineArray},
    {"shadow2DArray", Sample, kWideShadow, kArrays, PlaneArray},
});

struct Shape {
    unsigned dimensions;
    bool layered = false, hasLevels = true, filters = true;

    unsigned coordinates() const { return dimensions + (layered ? 1 : 0); }
    // Where a comparison's reference lies among the coordinates.
    unsigned reference() const { return std::max(coordinates(), 2u); }
};

Shape shapeOf(TextureKind kind) {
    switch (kind) {
    case Line: return {1};
    case LineArray: return {1, true};
    case PlaneArray: return {2, true};
    case Volume:
    case Cube: return {3};
    case Rectangle: return {2, false, false};
    case Multisample: return {2, false, false, false};
    case MultisampleArray: return {2, true, false, false};
    case Buffer: return {1, false, false, false};
    default: return {2};
    }
}

bool isMultisampled(TextureKind kind) { return kind == Multisample || kind == MultisampleArray; }
unsigned sizeComponents(TextureKind kind) { return kind == Cube ? 2 : shapeOf(kind).coordinates(); }

bool accepts(const TextureFunction& function, const BasicType& sampler) {
    const Shape shape = shapeOf(sampler.texture);
    if (function.only != None) {
        return sampler == BasicType{Scalar::Float, 1, 1, function.only, function.has(TextureFunction::kWideShadow)};
    }
    const bool isCube = sampler.texture == Cube, fillsVector = sampler.shadow && shape.reference() == 3;
    if (function.has(TextureFunction::kOffset) && (isCube || !shape.filters)) return false;
    if (function.has(TextureFunction::kProjective) && (isCube || shape.layered)) return false;
    switch (function.op) {
    case Size: return true;
    case Fetch: return !sampler.shadow && !isCube;
    case SampleLod: return shape.hasLevels && !fillsVector;
    default: return shape.filters;
    }
}

// How many arguments lie between the coordinates and the offset.
size_t levelArguments(const TextureFunction& function, TextureKind kind) {
    if (function.op == Fetch) return shapeOf(kind).hasLevels || isMultisampled(kind) ? 1 : 0;
    return function.op == SampleGrad ? 2 : function.op == SampleLod ? 1 : 0;
}

const Type* resultType(const TextureFunction& function, const BasicType& sampler) {
    if (function.op == Size) return numericType(Scalar::Int, sizeComponents(sampler.texture));
    return numericType(sampler.scalar, sampler.shadow && !function.has(TextureFunction::kWideShadow) ? 1 : 4);
}

void offerLookups(Overload overload, unsigned coordinates, Stage stage, OverloadVisitor visit) {
    const TextureFunction& function = *overload.texture;
    const BasicType& sampler = overload.parameters[0]->basic;
    const Shape shape = shapeOf(sampler.texture);
    const Scalar scalar = function.op == Fetch ? Scalar::Int : Scalar::Float;
    overload.add(numericType(scalar, coordinates));
    for (size_t i = 0; i < levelArguments(function, sampler.texture); ++i) {
        overload.add(numericType(scalar, function.op == SampleGrad ? shape.dimensions : 1));
    }
    if (function.has(TextureFunction::kOffset)) overload.add(numericType(Scalar::Int, shape.dimensions));
    visit(overload);

    const bool isShadowArray = sampler.shadow && sampler.texture == PlaneArray;
    if (function.op != Sample || stage != Stage::Fragment || !shape.hasLevels || isShadowArray) return;
    overload.add(numericType(Scalar::Float));
    visit(overload);
}

template <class T>
void copyInto(std::array<T, 3>& target, const Components& source) {
    for (size_t i = 0; i < source.size(); ++i) target[i] = ir::as<T>(source[i].id);
}

void setCoordinates(ir::TextureRequest& request, const TextureFunction& function, const BasicType& sampler,
                    const Components& given) {
    const auto coordinate = [&](size_t i) {
        const ir::Float value = given[i].asFloat();
        return function.has(TextureFunction::kProjective) ? value / given.back().asFloat() : value;
    };
    const Shape shape = shapeOf(sampler.texture);
    for (size_t i = 0; i < shape.coordinates(); ++i) request.coordinates[i] = coordinate(i);
    if (sampler.shadow) request.reference = coordinate(shape.reference());
}

}  // namespace

std::span<const TextureFunction> textureFunctions() { return kTextureFunctions; }
std::span<const TextureFunction> textureFunctionsNamed(std::string_view name) {
    return rowsNamed(kTextureFunctions, name);
}

void forEachOverload(const TextureFunction& function, const Type& sampler, Stage stage, OverloadVisitor visit) {
    if (!sampler.isSampler() || !accepts(function, sampler.basic)) return;
    const Shape shape = shapeOf(sampler.basic.texture);
    Overload overload = {.result = resultType(function, sampler.basic), .texture = &function};
    overload.add(&sampler);
    if (function.op == Size) {
        if (shape.hasLevels) overload.add(numericType(Scalar::Int));
        return visit(overload);
    }
    const unsigned coordinates = sampler.basic.shadow ? shape.reference() + 1 : shape.coordinates();
    if (!function.has(TextureFunction::kProjective)) return offerLookups(overload, coordinates, stage, visit);
    if (coordinates < 3) offerLookups(overload, coordinates + 1, stage, visit);
    offerLookups(overload, 4, stage, visit);
}

size_t offsetArgument(const TextureFunction& function, const BasicType& sampler) {
    return 2 + levelArguments(function, sampler.texture);
}

ir::TextureRequest textureRequest(const TextureFunction& function, Arguments arguments) {
    const BasicType& sampler = arguments[0].type->basic;
    ir::TextureRequest request = {.op = function.op};
    if (function.op == Size) {
        request.lod = arguments.size() > 1 ? arguments[1].value[0].asFloat() : ir::Float(0.f);
        return request;
    }
    setCoordinates(request, function, sampler, arguments[1].value);
    size_t next = offsetArgument(function, sampler);
    if (function.op == SampleGrad) {
        copyInto(request.dx, arguments[2].value);
        copyInto(request.dy, arguments[3].value);
    } else if (function.op != Sample) {
        request.lod = next > 2 ? arguments[2].value[0].asFloat() : ir::Float(0.f);
    }
    if (function.has(TextureFunction::kOffset)) copyInto(request.offset, arguments[next++].value);
    if (next < arguments.size()) request.lod = arguments[next].value[0].asFloat();
    return request;
}

Components textureResult(const TextureFunction& function, const BasicType& sampler, const ir::Word4& texel) {
    return {texel.begin(), texel.begin() + resultType(function, sampler)->components};
}

}  // namespace tessera::glsl
