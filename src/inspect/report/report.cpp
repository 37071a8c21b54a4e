// Counts, describes and photographs each draw and dispatch.
#include "inspect/report/report.h"

#include <algorithm>

#include "inspect/checks/check.h"
#include "inspect/checks/funnel.h"
#include "inspect/wording.h"
#include "pipeline/stages/variant.h"

namespace tessera::inspect {
namespace {

using namespace pipeline;

// These keep the page to some tens of megabytes.
constexpr uint32_t kPassSide = 640, kDrawSide = 260;
constexpr size_t kMostIllustratedDraws = 500, kMostIllustratedPasses = 64, kMostDescribedDraws = 5000;
constexpr uint32_t kMostElements = 8;

std::vector<Fact> describeState(const Draw& draw) {
    const RasterState& raster = draw.state.raster;
    const OutputState& output = draw.state.output;
    const Viewport& view = raster.viewport;
    const std::string blending = describeBlending(output.colors[0]);
    std::vector<Fact> facts = {
        {"Geometry", text("{} as {}{}{}", counted(draw.call.count, "vertex"), nameOf(draw.call.topology),
                          draw.call.indices ? ", indexed" : "",
                          draw.call.instances > 1 ? ", " + counted(draw.call.instances, "instance") : "")},
        {"Viewport", text("{}x{} at {},{}", view.width, view.height, view.x, view.y)},
        {"Culling", raster.cullFront  ? (raster.cullBack ? "all faces" : "front faces")
                    : raster.cullBack ? "back faces"
                                      : "off"},
        {"Depth", text("{}, {}", nameOf(output.depthTest), output.depthWrite ? "written" : "not written")},
        {"Blending", blending.empty() ? "off" : blending}};
    if (const Shader* evaluation = draw.state.shaders[kEvaluation]) {
        constexpr std::string_view kDomains[] = {"triangles", "quads", "isolines"};
        constexpr std::string_view kSpacings[] = {"equal", "fractional even", "fractional odd"};
        const TessMode& mode = evaluation->source().layout.tessellation;
        facts.push_back(
            {"Tessellation",
             text("{} of {}, as {} with {} spacing", counted(draw.call.count / draw.state.patches.vertices, "patch"),
                  counted(draw.state.patches.vertices, "vertex"), kDomains[static_cast<size_t>(mode.domain)],
                  kSpacings[static_cast<size_t>(mode.spacing)])});
    }
    if (const Rect& box = raster.scissor; box != RasterState().scissor)
        facts.push_back({"Scissor", text("{}x{} at {},{}", box.width, box.height, box.x, box.y)});
    if (const StencilFace& face = output.stencil[0]; output.stencilTest)
        facts.push_back({"Stencil", text("{} {}", nameOf(face.mode.compare), face.reference)});
    if (output.colors[0].writeMask != 0xf)
        facts.push_back({"Colour mask", text("{:04b} (ABGR)", output.colors[0].writeMask)});
    return facts;
}

// The words of a uniform in its block, which for one of the application's is a buffer.
std::span<const std::byte> bytesOf(const Draw& draw, const glsl::Uniform& uniform) {
    const glsl::Reflection& reflection = draw.linked().reflection();
    const size_t firstCounters = reflection.blockCount() - reflection.counterBuffers.size();
    const bool isCounter = uniform.type.isCounter();
    const ConstantBlock& block =
        draw.state.constants[isCounter ? firstCounters + uniform.counterBuffer : uniform.block + 1];
    Buffer* buffer = block.range.buffer;
    if (uniform.block < 0 && !isCounter) return std::as_bytes(std::span(draw.linked().defaultBlock()));
    if (!buffer || block.range.offset >= buffer->size()) return {};
    const size_t size = std::min(block.range.size, buffer->size() - block.range.offset);
    return {draw.replayer.queue.access(*buffer, block.range.offset, size, Access::Read), size};
}

std::string describeElement(const Draw& draw, const glsl::Uniform& uniform, uint32_t element) {
    if (uniform.type.hasTexture())
        return draw.context.describeTexture(draw.linked().textureOf(uniform.sampler + element));
    const std::span<const std::byte> bytes = bytesOf(draw, uniform);
    std::string columns;
    for (uint32_t column = 0; column < uniform.type.columns; ++column) {
        const uint32_t size = uniform.type.isDouble() ? 8 : 4;
        std::vector<uint32_t> words(uniform.type.columnWords());
        for (uint32_t row = 0; row < uniform.type.rows; ++row) {
            const size_t offset = uniform.offset + element * uniform.arrayStride +
                                  (uniform.rowMajor ? row * uniform.matrixStride + size * column
                                                    : column * uniform.matrixStride + size * row);
            if (offset + size <= bytes.size())
                std::copy_n(&bytes[offset], size, reinterpret_cast<std::byte*>(&words[row * size / 4]));
        }
        columns += (column == 0 ? "" : "\n") + spellValue(uniform.type.scalar, words);
    }
    return columns;
}

void describeUniforms(const Draw& draw, std::vector<Fact>& facts) {
    for (const glsl::Uniform& uniform : draw.linked().reflection().uniforms) {
        std::string value;
        for (uint32_t i = 0; i < std::clamp(uniform.arraySize, 1u, kMostElements); ++i)
            value += (i == 0 ? "" : "\n") + describeElement(draw, uniform, i);
        facts.push_back({text("{} {}", nameOfType(uniform), uniform.name),
                         value + (uniform.arraySize > kMostElements ? "\n..." : "")});
    }
    size_t index = 1 + draw.linked().reflection().blocks.size();
    for (const glsl::UniformBlock& block : draw.linked().reflection().storageBlocks) {
        const BufferRange& range = draw.state.constants[index++].range;
        facts.push_back(
            {"buffer " + block.name,
             range.buffer ? text("{} from offset {}", counted(range.size, "byte"), range.offset) : "no buffer"});
    }
}

}  // namespace

void Report::enterPass(Replayer& replayer, std::string_view framebuffer, const Framebuffer& targets) {
    if (!frame_.passes.empty() && !frame_.passes.back().target.empty() && targets == targets_) return;
    closePass(replayer);
    frame_.passes.push_back({nameOfTarget(framebuffer, targets), targets.samples > 1});
    if (targets.width != targets_.width || targets.height != targets_.height) reached_ = {};
    targets_ = targets;
    std::vector<Attachment> attachments(targets.colors.begin(), targets.colors.end());
    attachments.insert(attachments.end(), {targets.depth, targets.stencil});
    for (const Attachment& each : attachments) {
        if (each.image) images_.push_back(each.image->shared_from_this());
    }
}

void Report::closePass(Replayer& replayer) {
    if (!frame_.passes.empty() && !frame_.passes.back().target.empty() &&
        frame_.passes.size() <= kMostIllustratedPasses) {
        PassReport& pass = frame_.passes.back();
        for (unsigned i = 0; i < kMaxColorTargets; ++i) {
            if (!targets_.colors[i].image) continue;
            pass.colors.push_back(pictureOf({replayer, targets_.colors[i], corner(), kPassSide}));
            if (i > 0) pass.colors.back().caption = text("of output {}", i);
        }
        if (targets_.depth.image) pass.depth = pictureOf({replayer, targets_.depth, corner(), kPassSide});
        if (overdraw_) pass.overdraw = overdrawPicture({replayer, {overdraw_.get(), 0, kOneByte}, corner(), kPassSide});
    }
    overdraw_ = nullptr;
    images_.clear();
}

// Programs such as MuJoCo use only a corner of a large target.
Pixel Report::corner() const {
    const auto limit = [](float reached, uint32_t size) {
        return static_cast<int32_t>(reached >= 1 ? std::min(reached, static_cast<float>(size))
                                                 : static_cast<float>(size));
    };
    return {limit(reached_[0], targets_.width), limit(reached_[1], targets_.height)};
}

Snapshot Report::thumbnail(Replayer& replayer) const {
    const auto* color = std::ranges::find_if(targets_.colors, &Attachment::image);
    const Attachment& shown = color != targets_.colors.end() ? *color : targets_.depth;
    return shown.image && draws_ < kMostIllustratedDraws ? Snapshot(replayer, shown, corner(), kDrawSide) : Snapshot();
}

// A rehearsal, so that a draw's time is not the compiler's.
void Report::compileKernels(const Draw& draw) {
    Digester digester;
    for (const Shader* shader : draw.state.shaders) {
        if (shader) digester.add(shader->identity());
    }
    if (!draw.isDispatch()) digester.add(modesOf(draw.state, kindOf(tessellatedTopology(draw.state, draw.call))));
    if (!compiled_.insert(digester.finish()).second) return;
    DrawState state = draw.state;
    stopCounting(state);
    draw.replayer.undoing(state.framebuffer,
                          {0, 0, static_cast<int32_t>(targets_.width), static_cast<int32_t>(targets_.height)},
                          [&] { draw.replayer.countSamples(state, draw.call); });
}

void Report::describeShaders(const Draw& draw) {
    const bool describes = draws_ < kMostDescribedDraws;
    for (const gl::TexturePlace place : draw.context.fixedTextures())
        if (describes) step_.uniforms.push_back({"Texture", draw.context.describeTexture(place)});
    for (const Draw& part : draw.byProgram()) {
        if (describes) describeUniforms(part, step_.uniforms);
        step_.program = part.notes->serial;
        if (!frame_.programs.contains(step_.program))
            frame_.programs[step_.program] = {part.program()->name, part.program()->listings};
    }
}

void Report::beforeDispatch(const Draw& draw) {
    if (frame_.passes.empty() || !frame_.passes.back().target.empty()) {
        closePass(draw.replayer);
        frame_.passes.emplace_back();
    }
    const ShaderLayout& layout = draw.state.shaders[kCompute]->source().layout;
    const auto [columns, rows, layers] = draw.call.groups;
    const auto [width, height, depth] = layout.groupSize;
    step_ = {StepReport::Kind::Dispatch, draw.title(), draw.shaderNames(),
             text("{}x{}x{} work groups of {}x{}x{}: {}", columns, rows, layers, width, height, depth,
                  counted(uint64_t{columns} * rows * layers * layout.groupInvocations(), "invocation"))};
    if (layout.sharedBytes != 0) step_.state = {{"Shared memory", counted(layout.sharedBytes, "byte")}};
    describeShaders(draw);
    compileKernels(draw);
}

// Its picture is the first image that it writes.
void Report::afterDispatch(const Draw& draw) {
    for (const uint8_t index : draw.state.shaders[kCompute]->usage().writtenImages) {
        const TextureBinding& binding = draw.state.textures[index];
        if (binding.mode.kind == TextureKind::None || binding.mode.kind == TextureKind::Buffer) continue;
        if (draws_ >= kMostIllustratedDraws) return;
        Image& image = *binding.chain->levels().front();
        const Pixel size = {static_cast<int32_t>(image.shape().width), static_cast<int32_t>(image.shape().height)};
        step_.picture =
            pictureOf({draw.replayer, {&image, binding.chain->layers().first, binding.mode.format}, size, kDrawSide});
        step_.picture.caption = draw.notes ? draw.context.describeTexture(draw.linked().textureOf(index)) : "";
        return;
    }
}

void Report::beforeDraw(const Draw& draw) {
    if (draw.isDispatch()) return beforeDispatch(draw);
    Replayer& replayer = draw.replayer;
    enterPass(replayer, draw.context.drawFramebuffer(), draw.state.framebuffer);
    const PrimitiveCounts primitives = countPrimitives(replayer, draw.state, draw.call);
    const SampleCounts samples = countStages(replayer, draw.state, draw.call);
    step_ = {StepReport::Kind::Draw, draw.title(), draw.shaderNames()};
    step_.counts = {.vertices = uint64_t{draw.call.count} * draw.call.instances,
                    .primitives = primitives.assembled,
                    .clipped = primitives.clipped,
                    .culled = primitives.culled,
                    .fragments = samples.afterScissor,
                    .discarded = samples.afterScissor - samples.afterAlpha,
                    .stencilRejected = samples.afterAlpha - samples.afterStencil};
    if (draws_ < kMostDescribedDraws) step_.state = describeState(draw);
    describeShaders(draw);
    if (targets_.width == 0 || targets_.height == 0) return;
    if (!overdraw_) overdraw_ = replayer.device.createImage({kOneByte, targets_.width, targets_.height});
    replayer.addFragments(draw.state, draw.call, {overdraw_.get(), 0, kOneByte});
    const Viewport& view = draw.state.raster.viewport;
    reached_ = {std::max(reached_[0], view.x + view.width), std::max(reached_[1], view.y + view.height)};
    before_ = thumbnail(replayer);
    compileKernels(draw);
}

// The stencil test was counted against the values from before the draw, which the draw itself may change.
void Report::countWritten(const Draw& draw, uint64_t passed) {
    StageCounts& counts = step_.counts;
    const uint64_t rejected =
        counts.fragments - counts.discarded - std::min(passed, counts.fragments - counts.discarded);
    const bool testsDepth = targets_.depth.image && draw.state.output.depthTest != Compare::Always;
    counts.stencilRejected =
        testsDepth || !draw.state.output.stencilTest ? std::min(counts.stencilRejected, rejected) : rejected;
    (testsDepth ? counts.depthRejected : counts.discarded) += rejected - counts.stencilRejected;
    counts.written = passed;
}

void Report::afterDraw(const Draw& draw, uint64_t passed, double milliseconds) {
    draw.isDispatch() ? afterDispatch(draw) : countWritten(draw, passed);
    step_.counts.milliseconds = milliseconds;
    if (!before_.texels.empty())
        step_.picture = {pictureOf(thumbnail(draw.replayer), &before_).png, "with the rest dimmed"};
    before_ = {};
    ++draws_;
    frame_.passes.back().steps.push_back(std::move(step_));
}

void Report::afterFill(Replayer& replayer, std::string_view how, std::string_view framebuffer,
                       const Framebuffer& targets) {
    enterPass(replayer, framebuffer, targets);
    frame_.passes.back().steps.push_back({.title = std::string(how)});
}

FrameReport Report::finish(Replayer& replayer) {
    closePass(replayer);
    return std::move(frame_);
}

}  // namespace tessera::inspect
