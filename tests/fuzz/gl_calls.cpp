// Fuzzes sequences of GL calls, in two contexts that share their objects, while allocations fail now and then.
// With GL_CALLS_TRACE set, it prints each call.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <regex>
#include <utility>

#include "devices/cpu/device.h"
#include "failing_allocator.h"
#include "gl/dispatch/tables.h"
#include "gl_arguments.h"
#include "gl_scene.h"

namespace tessera::fuzz {
namespace {

using Caller = void (*)(gl::EntryPoint function, const gl::Argument* arguments);

template <class Function>
constexpr Caller kCaller = nullptr;

template <class Result, class... Arguments>
constexpr Caller kCaller<Result(Arguments...)> = [](gl::EntryPoint function, const gl::Argument* arguments) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        reinterpret_cast<Result (*)(Arguments...)>(function)(arguments[kIndex].template as<Arguments>()...);
    }
    (std::index_sequence_for<Arguments...>());
};

struct Declaration {
    const char *name, *parameters;
    Caller call;
};

constexpr Declaration kDeclarations[] = {
#define TESSERA_ENTRY_POINT(Result, name, parameters, arguments) {#name, #parameters, kCaller<Result parameters>},
#include "gl/entry_points.def"
#undef TESSERA_ENTRY_POINT
};

struct Command {
    Signature signature;
    gl::EntryPoint function;
    Caller call;
};

// How often a command is picked: those that do work or change what a draw does come up most.
size_t weightOf(const char* name) {
    static const std::regex kBusy(
        "gl(Draw(Arrays|Elements|Pixels)|DispatchCompute|Enable|End|EndList|CallList|ReadPixels|Clear|Vertex4f)"),
        kUseful(
            "gl(Bind.*|(Multi)?Draw.*|Dispatch.*|Patch.*|Tex(Sub)?Image.D|Framebuffer.*|Blit.*|Copy.*|Begin.*|"
            "UseProgram.*|P(ush|op)Attrib)"),
        kRepetitive("gl(Vertex|.*Color|.*TexCoord|.*Pos|VertexAttrib|(Program)?Uniform(Matrix)?)[ILP]?[1-4].*");
    return std::regex_match(name, kBusy)         ? 60
           : std::regex_match(name, kUseful)     ? 8
           : std::regex_match(name, kRepetitive) ? 1
                                                 : 3;
}

// One for each wrapper, under the name that has no suffix.
const std::vector<Command>& commands() {
    static const std::vector<Command> kWeighted = [] {
        std::vector<Command> list;
        for (const auto& [name, parameters, call] : kDeclarations) {
            const gl::EntryPoint function = gl::findEntryPoint(name);
            if (list.empty() || list.back().function != function)
                list.insert(list.end(), weightOf(name), {{name, parameters}, function, call});
        }
        return list;
    }();
    return kWeighted;
}

class Surface final : public gl::Drawable {
public:
    explicit Surface(uint32_t samples) {
        visual = {pipeline::kRgba8, pipeline::kDepth24Stencil8, samples, 16, true};
        width = 70, height = 33;
        for (size_t i = 0; i < images_.size(); ++i) {
            const pipeline::Format format =
                static_cast<Buffer>(i) == Buffer::DepthStencil ? visual.depthStencil : visual.color;
            images_[i] = cpu::device().createImage({format, width, height, 1, samples});
        }
    }

    std::shared_ptr<pipeline::Image> image(Buffer buffer) override { return images_[static_cast<size_t>(buffer)]; }
    void checkSize(gl::Context&) override {}
    void presentFront(gl::Context&) override {}

private:
    std::array<std::shared_ptr<pipeline::Image>, 3> images_;
};

void trace(const Signature& signature, std::span<const gl::Argument> arguments) {
    std::fprintf(stderr, "%s(", signature.name.data());
    for (const gl::Argument& argument : arguments) std::fprintf(stderr, " %#zx", argument.as<size_t>());
    std::fputs(" )\n", stderr);
}

void callOne(gl::Context& context, Input& input) {
    static const bool kTraces = std::getenv("GL_CALLS_TRACE") != nullptr;
    const Command& command = commands()[input.below(commands().size())];
    const std::vector<gl::Argument> arguments = makeArguments(context, command.signature, input);
    if (command.signature.name.find("Indirect") != std::string_view::npos) supplyIndirectCommands(context, input);
    if (kTraces) trace(command.signature, arguments);
    if (input.below(16) == 1) failAllocation(1 + static_cast<int>(input.below(size_t{1} << input.below(12))));
    command.call(command.function, arguments.data());
    failAllocation(0);
}

// Left to chance, most calls would fall inside glBegin or a display list.
void leaveModes(const gl::Context& context) {
    if (context.gate & gl::gate::kInsideBegin) gl::findEntryPoint("glEnd")();
    if (context.gate & gl::gate::kCompiling) gl::findEntryPoint("glEndList")();
}

void run(Input input) {
    constexpr gl::Api kApis[] = {gl::Api::Compatibility, gl::Api::Compatibility, gl::Api::Core, gl::Api::Es};
    gl::ContextRequest request = {input.pick(kApis), 3};
    if (request.api == gl::Api::Core) request.minor = 3;
    if (request.api == gl::Api::Es && input.below(3) == 1) request.major = 1;
    const auto surface = std::make_shared<Surface>(input.below(4) == 1 ? pipeline::kGroupSamples : 1);
    const gl::ContextPointer first = gl::createContext(cpu::device(), request).context;
    request.shareWith = first.get();
    const gl::ContextPointer second = gl::createContext(cpu::device(), request).context;

    gl::makeCurrent(first.get(), surface, surface);
    using enum ScenePrograms;
    buildScene(*first, input.pick(std::array{Plain, Plain, Plain, Compute, Tessellation, Pipeline}));
    while (!input.isEmpty()) {
        const size_t action = input.below(256);
        if (action < 8) gl::makeCurrent(action == 1 ? second.get() : first.get(), surface, surface);
        if (action >= 232) leaveModes(*gl::currentContext());
        callOne(*gl::currentContext(), input);
    }
    gl::makeCurrent(nullptr, nullptr, nullptr);
}

}  // namespace
}  // namespace tessera::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    tessera::fuzz::run(tessera::fuzz::Input({data, size}));
    return 0;
}
