// The signatures of the texture functions, which follow from the kind of sampler, and their requests.
#include <algorithm>

#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/texture_shape.h"

namespace tessera::glsl {
namespace {

using enum ir::TextureOp;

// Beyond those of ARB_texture_gather: of other channels, with comparisons, and from rectangles.
constexpr Availability kWiderGathers = {400, 310, extension::kGpuShader5};

constexpr Availability kShadowLevels = {.extensions = extension::named("EXT_texture_shadow_lod")};

bool acceptsByName(const TextureFunction& function, const BasicType& sampler, const Language& language) {
    const bool isShadow = function.has(TextureFunction::kWideShadow);
    return sampler.texture == function.only && (sampler.shadow == isShadow || function.op == Size) &&
           (sampler.scalar == Scalar::Float || language.has({.extensions = extension::kGpuShader4}));
}

bool accepts(const TextureFunction& function, const BasicType& sampler, const Language& language) {
    const bool isPlain = function.op == Sample || function.op == Fetch || function.op == Size;
    if (sampler.isExternal() && (!isPlain || function.has(TextureFunction::kOffset))) return false;
    if (function.only != TextureKind::None) return acceptsByName(function, sampler, language);
    const TextureShape& shape = shapeOf(sampler.texture);
    if (function.has(TextureFunction::kOffset) && (shape.isCube || !shape.filters)) return false;
    if (function.has(TextureFunction::kProjective) && (shape.isCube || shape.layered)) return false;
    const unsigned reference = sampler.shadow ? shape.reference() : 0;
    switch (function.op) {
    case Size: return true;
    case Levels: return shape.hasLevels;
    case Samples: return shape.multisampled;
    case QueryLod: return shape.hasLevels && language.stage == Stage::Fragment;
    case Fetch: return !sampler.shadow && !shape.isCube;
    case Gather:
        return shape.filters && (shape.dimensions == 2 || shape.isCube) &&
               ((shape.hasLevels && !sampler.shadow) || language.has(kWiderGathers));
    case SampleLod: return shape.hasLevels && (reference < 3 || language.has(kShadowLevels));
    case SampleGrad: return shape.filters && reference < 4;
    // GLSL ES has no textureOffset for a sampler2DArrayShadow.
    default:
        return shape.filters && !(language.es && function.has(TextureFunction::kOffset) && reference == 3 &&
                                  !language.has(kShadowLevels));
    }
}

bool hasReferenceArgument(const TextureFunction& function, const BasicType& sampler) {
    return sampler.shadow && function.op != QueryLod &&
           (function.op == Gather || shapeOf(sampler.texture).reference() == 4);
}

// How many arguments lie between the coordinates and the offset.
size_t levelArguments(const TextureFunction& function, const BasicType& sampler) {
    const TextureShape& shape = shapeOf(sampler.texture);
    if (function.op == Fetch) return shape.hasLevels || shape.multisampled ? 1 : 0;
    return (function.op == SampleGrad  ? 2
            : function.op == SampleLod ? 1
                                       : 0) +
           (hasReferenceArgument(function, sampler) ? 1 : 0);
}

const Type* resultType(const TextureFunction& function, const BasicType& sampler) {
    switch (function.op) {
    case Size: return numericType(Scalar::Int, shapeOf(sampler.texture).extents());
    case Levels:
    case Samples: return numericType(Scalar::Int);
    case QueryLod: return numericType(Scalar::Float, 2);
    case Gather: return numericType(sampler.scalar, 4);
    default: return numericType(sampler.scalar, sampler.shadow && !function.has(TextureFunction::kWideShadow) ? 1 : 4);
    }
}

void offerLookups(Overload overload, unsigned coordinates, ArgumentTypes arguments, const Language& language,
                  OverloadVisitor visit) {
    const TextureFunction& function = *overload.texture;
    const BasicType& sampler = overload.parameters[0]->basic;
    const TextureShape& shape = shapeOf(sampler.texture);
    const Scalar scalar = function.op == Fetch ? Scalar::Int : Scalar::Float;
    overload.add(numericType(scalar, coordinates));
    for (size_t i = 0; i < levelArguments(function, sampler); ++i) {
        overload.add(numericType(scalar, function.op == SampleGrad ? shape.dimensions : 1));
    }
    const Type* offset = numericType(Scalar::Int, shape.dimensions);
    if (function.has(TextureFunction::kFourOffsets)) {
        const Type* given = arguments[std::min(overload.parameterCount, arguments.size() - 1)];
        if (given->element != offset || given->length != 4) return;
        offset = given;
    }
    if (function.has(TextureFunction::kOffset)) overload.add(offset);
    visit(overload);

    const bool takesChannel = function.op == Gather && !sampler.shadow && language.has(kWiderGathers);
    const bool lacksBias =
        sampler.isExternal() ? function.only != TextureKind::None
                             : sampler.shadow && shape.layered && shape.dimensions > 1 && !language.has(kShadowLevels);
    const bool takesBias = function.op == Sample && language.stage == Stage::Fragment && shape.hasLevels && !lacksBias;
    if (!takesChannel && !takesBias) return;
    overload.add(numericType(takesChannel ? Scalar::Int : Scalar::Float));
    visit(overload);
}

template <class T>
void copyInto(std::array<T, 3>& target, std::span<const Component> source) {
    for (size_t i = 0; i < source.size(); ++i) target[i] = ir::as<T>(source[i].id);
}

void setCoordinates(ir::TextureRequest& request, const TextureFunction& function, Arguments arguments) {
    const BasicType& sampler = arguments[0].type->basic;
    const Components& given = arguments[1].value;
    const auto coordinate = [&](size_t i) {
        if (i >= given.size()) return ir::Float(0.f);  // a query names no layer
        const ir::Float value = given[i].asFloat();
        return function.has(TextureFunction::kProjective) ? value / given.back().asFloat() : value;
    };
    const TextureShape& shape = shapeOf(sampler.texture);
    for (size_t i = 0; i < shape.coordinates(); ++i) request.coordinates[i] = coordinate(i);
    if (!sampler.shadow || function.op == QueryLod) return;
    request.reference =
        hasReferenceArgument(function, sampler) ? arguments[2].value[0].asFloat() : coordinate(shape.reference());
}

ir::TextureRequest makeRequest(const TextureFunction& function, Arguments arguments, uint8_t texture) {
    ir::TextureRequest request = {.op = function.op, .sampler = texture};
    if (function.op == Levels || function.op == Samples) return request;
    if (function.op == Size) {
        request.lod = arguments.size() > 1 ? arguments[1].value[0].asFloat() : ir::Float(0.f);
        return request;
    }
    setCoordinates(request, function, arguments);
    size_t next = offsetArgument(function, arguments[0].type->basic);
    if (function.op == SampleGrad) {
        copyInto(request.dx, arguments[2].value);
        copyInto(request.dy, arguments[3].value);
    } else if (function.op == SampleLod || function.op == Fetch) {
        request.lod = next > 2 ? arguments[next - 1].value[0].asFloat() : ir::Float(0.f);
    }
    if (function.has(TextureFunction::kOffset) && !function.has(TextureFunction::kFourOffsets))
        copyInto(request.offset, arguments[next].value);
    next += function.has(TextureFunction::kOffset) ? 1 : 0;
    if (next == arguments.size()) return request;
    if (function.op == Gather) {
        request.channel = static_cast<uint8_t>(constantBits(arguments[next].value[0]).value_or(0));
    } else {
        request.lod = arguments[next].value[0].asFloat();
    }
    return request;
}

}  // namespace

void forEachOverload(const TextureFunction& function, ArgumentTypes arguments, const Language& language,
                     OverloadVisitor visit) {
    if (arguments.empty() || !arguments[0]->isSampler() || !accepts(function, arguments[0]->basic, language)) return;
    const BasicType& sampler = arguments[0]->basic;
    const TextureShape& shape = shapeOf(sampler.texture);
    Overload overload = {.result = resultType(function, sampler), .texture = &function};
    overload.add(arguments[0]);
    if (function.op == Size || function.op == Levels || function.op == Samples) {
        // EXT_gpu_shader4 gives textureSize2DRect a level, which its users often leave out.
        const bool mayHaveLevel = function.only == TextureKind::Rectangle && arguments.size() > 1;
        if (function.op == Size && (shape.hasLevels || mayHaveLevel)) overload.add(numericType(Scalar::Int));
        return visit(overload);
    }
    const auto offer = [&](unsigned coordinates) { offerLookups(overload, coordinates, arguments, language, visit); };
    if (function.op == QueryLod) return offer(shape.dimensions);
    const bool holdsReference = sampler.shadow && !hasReferenceArgument(function, sampler);
    const unsigned coordinates = holdsReference ? shape.reference() + 1 : shape.coordinates();
    if (!function.has(TextureFunction::kProjective)) return offer(coordinates);
    if (coordinates < 3) offer(coordinates + 1);
    offer(4);
}

size_t offsetArgument(const TextureFunction& function, const BasicType& sampler) {
    return 2 + levelArguments(function, sampler);
}

Components accessTexture(const TextureFunction& function, Arguments arguments, uint8_t texture) {
    const BasicType& sampler = arguments[0].type->basic;
    ir::TextureRequest request = makeRequest(function, arguments, texture);
    if (!function.has(TextureFunction::kFourOffsets)) {
        const ir::Word4 texel = ir::texture(request);
        return {texel.begin(), texel.begin() + resultType(function, sampler)->components};
    }
    // Each offset selects the lower left texel of its footprint, which a gather gives last.
    return generate(4, [&](size_t i) {
        copyInto(request.offset, std::span(arguments[offsetArgument(function, sampler)].value).subspan(2 * i, 2));
        return ir::texture(request)[3];
    });
}

}  // namespace tessera::glsl
