#include "cpu/pass.h"

namespace tessera::cpu {

void Pass::close() {
    pipeline::Pass::close();
    arena_.reset();
    draws_.clear();
    storages_.clear();
}

const pipeline::Program& Pass::useProgram(const pipeline::Shaders& shaders, const pipeline::Variant& variant) {
    const std::shared_ptr<const Program> program = Program::find(shaders, variant);
    keepProgram(program);
    program_ = program.get();
    return *program_;
}

std::byte* Pass::keep(pipeline::Buffer& anyBuffer) {
    Buffer& buffer = Buffer::of(anyBuffer);
    std::byte* data = buffer.data();
    if (keepStorage(buffer, data)) data = use(buffer).storage = storages_.emplace_back(buffer.storage())->data();
    return data;
}

std::byte* Pass::keepForWriting(pipeline::Buffer& buffer, size_t end) {
    Buffer::of(buffer).noteWriteUpTo(end);
    return keep(buffer);
}

void Pass::append(const pipeline::Draw& draw, const pipeline::DrawCall& /*call*/) {
    draws_.push_back(new (arena_.allocateArray<Draw>(1)) Draw{draw, program_});
}

}  // namespace tessera::cpu
