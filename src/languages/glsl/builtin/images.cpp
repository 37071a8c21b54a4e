// The image functions as IR.
#include "languages/glsl/builtin/functions.h"
#include "languages/glsl/builtin/texture_shape.h"

namespace tessera::glsl {

ir::AtomicOp atomicOpFor(const BuiltinFunction& function, Scalar scalar) {
    using enum ir::AtomicOp;
    if (scalar != Scalar::Uint) return function.atomic;
    return function.atomic == IMin ? UMin : function.atomic == IMax ? UMax : function.atomic;
}

Components accessImage(const BuiltinFunction& function, Arguments arguments, uint8_t texture) {
    using Form = BuiltinFunction::Form;
    const BasicType& image = arguments[0].type->basic;
    const TextureShape& shape = shapeOf(image.texture);
    if (function.form == Form::ImageSize) {
        const ir::Word4 size = ir::texture({.op = ir::TextureOp::Size, .sampler = texture, .lod = 0.f});
        return {size.begin(), size.begin() + shape.extents()};
    }
    if (function.form == Form::ImageSamples)
        return {ir::texture({.op = ir::TextureOp::Samples, .sampler = texture})[0]};
    ir::ImageRequest request = {.image = texture};
    for (size_t i = 0; i < arguments[1].value.size(); ++i) request.coordinates[i] = arguments[1].value[i].asInt();
    if (shape.multisampled) request.sample = arguments[2].value[0].asInt();
    if (function.form == Form::ImageLoad) {
        const ir::Word4 texel = ir::image(request);
        return {texel.begin(), texel.end()};
    }
    const Components& data = arguments.back().value;
    for (size_t i = 0; i < data.size(); ++i) request.value[i] = data[i].asInt();
    if (function.form == Form::ImageStore) {
        request.op = ir::ImageOp::Store;
        ir::image(request);
        return {};
    }
    request.op = ir::ImageOp::Atomic;
    request.atomic = atomicOpFor(function, image.scalar);
    if (request.atomic == ir::AtomicOp::CompareExchange)
        request.value[1] = arguments[arguments.size() - 2].value[0].asInt();
    return {ir::image(request)[0]};
}

}  // namespace tessera::glsl
