// Translates what a module says as a whole: its capabilities, its declarations, and the entry point with its modes.
#include "languages/spirv/translator.h"

#include <algorithm>

#include "support/float_mode.h"

namespace tessera::spirv {
namespace {

constexpr const char* kExtensionNames[] = {
    "SPV_EXT_shader_stencil_export",  "SPV_EXT_shader_viewport_index_layer",  "SPV_KHR_shader_atomic_counter_ops",
    "SPV_KHR_shader_draw_parameters", "SPV_KHR_storage_buffer_storage_class", "SPV_KHR_subgroup_vote"};

constexpr uint32_t kCapabilities[] = {
    spv::CapabilityMatrix,
    spv::CapabilityShader,
    spv::CapabilityGeometry,
    spv::CapabilityTessellation,
    spv::CapabilityFloat64,
    spv::CapabilityAtomicStorage,
    spv::CapabilityTessellationPointSize,
    spv::CapabilityGeometryPointSize,
    spv::CapabilityImageGatherExtended,
    spv::CapabilityStorageImageMultisample,
    spv::CapabilityUniformBufferArrayDynamicIndexing,
    spv::CapabilitySampledImageArrayDynamicIndexing,
    spv::CapabilityStorageBufferArrayDynamicIndexing,
    spv::CapabilityStorageImageArrayDynamicIndexing,
    spv::CapabilityClipDistance,
    spv::CapabilityCullDistance,
    spv::CapabilityImageCubeArray,
    spv::CapabilitySampleRateShading,
    spv::CapabilityImageRect,
    spv::CapabilitySampledRect,
    spv::CapabilitySampled1D,
    spv::CapabilityImage1D,
    spv::CapabilitySampledCubeArray,
    spv::CapabilitySampledBuffer,
    spv::CapabilityImageBuffer,
    spv::CapabilityImageMSArray,
    spv::CapabilityStorageImageExtendedFormats,
    spv::CapabilityImageQuery,
    spv::CapabilityDerivativeControl,
    spv::CapabilityInterpolationFunction,
    spv::CapabilityTransformFeedback,
    spv::CapabilityGeometryStreams,
    spv::CapabilityStorageImageReadWithoutFormat,
    spv::CapabilityStorageImageWriteWithoutFormat,
    spv::CapabilityMultiViewport,
    spv::CapabilityStencilExportEXT,
    spv::CapabilityShaderViewportIndexLayerEXT,
    spv::CapabilityAtomicStorageOps,
    spv::CapabilityDrawParameters,
    spv::CapabilitySubgroupVoteKHR,
};

struct ModeLayout {
    uint32_t mode;
    Stage stage;
    bool isOfOutputs;
    LayoutId id;
    int32_t value = -1;  // negative if the instruction gives it
};

template <class Value>
constexpr ModeLayout tessellationMode(uint32_t mode, LayoutId id, Value value) {
    return {mode, Stage::TessEvaluation, false, id, static_cast<int32_t>(value)};
}

constexpr ModeLayout primitiveMode(uint32_t mode, bool isOfOutputs, pipeline::Topology topology) {
    return {mode, Stage::Geometry, isOfOutputs, LayoutId::Primitive, static_cast<int32_t>(topology)};
}

// The other modes promise something that the pipeline has no use for.
constexpr ModeLayout kModeLayouts[] = {
    {spv::ExecutionModeOutputVertices, Stage::TessControl, true, LayoutId::Vertices},
    tessellationMode(spv::ExecutionModeTriangles, LayoutId::Domain, pipeline::TessDomain::Triangles),
    tessellationMode(spv::ExecutionModeQuads, LayoutId::Domain, pipeline::TessDomain::Quads),
    tessellationMode(spv::ExecutionModeIsolines, LayoutId::Domain, pipeline::TessDomain::Isolines),
    tessellationMode(spv::ExecutionModeSpacingEqual, LayoutId::Spacing, pipeline::TessSpacing::Equal),
    tessellationMode(spv::ExecutionModeSpacingFractionalEven, LayoutId::Spacing, pipeline::TessSpacing::FractionalEven),
    tessellationMode(spv::ExecutionModeSpacingFractionalOdd, LayoutId::Spacing, pipeline::TessSpacing::FractionalOdd),
    tessellationMode(spv::ExecutionModeVertexOrderCcw, LayoutId::Clockwise, 0),
    tessellationMode(spv::ExecutionModeVertexOrderCw, LayoutId::Clockwise, 1),
    tessellationMode(spv::ExecutionModePointMode, LayoutId::PointMode, 1),
    primitiveMode(spv::ExecutionModeInputPoints, false, pipeline::Topology::Points),
    primitiveMode(spv::ExecutionModeInputLines, false, pipeline::Topology::Lines),
    primitiveMode(spv::ExecutionModeInputLinesAdjacency, false, pipeline::Topology::LinesAdjacency),
    primitiveMode(spv::ExecutionModeTriangles, false, pipeline::Topology::Triangles),
    primitiveMode(spv::ExecutionModeInputTrianglesAdjacency, false, pipeline::Topology::TrianglesAdjacency),
    primitiveMode(spv::ExecutionModeOutputPoints, true, pipeline::Topology::Points),
    primitiveMode(spv::ExecutionModeOutputLineStrip, true, pipeline::Topology::LineStrip),
    primitiveMode(spv::ExecutionModeOutputTriangleStrip, true, pipeline::Topology::TriangleStrip),
    {spv::ExecutionModeInvocations, Stage::Geometry, false, LayoutId::Invocations},
    {spv::ExecutionModeOutputVertices, Stage::Geometry, true, LayoutId::MaxVertices},
    {spv::ExecutionModeEarlyFragmentTests, Stage::Fragment, false, LayoutId::EarlyFragmentTests, 1},
};

// A layout's number is signed. What saturates here lies beyond every limit.
int32_t saturated(uint32_t literal) { return static_cast<int32_t>(std::min(literal, 1u << 29)); }

}  // namespace

Translator::Translator(const Module& module, glsl::Unit& unit, const Specialization& specialization)
    : module_(module),
      unit_(unit),
      arena_(unit.arena),
      stage_(unit.language.stage),
      entryPoint_(specialization.entryPoint) {
    for (const ConstantValue& constant : specialization.constants) specialized_[constant.id] = constant.bits;
}

void Translator::begin(const Instruction& instruction) {
    at_ = instruction.at;
    spend(instruction.operands.size());
}

void Translator::spend(size_t steps) { unit_.enforce(kStepBound, steps_ += steps, at_); }

// Negative if there is no such decoration.
int32_t Translator::number(Target target, spv::Decoration kind) const {
    const std::optional<uint32_t> given = module_.decoration(target, kind);
    return given ? saturated(*given) : -1;
}

void Translator::declare(const Instruction& instruction) {
    const uint32_t op = instruction.op;
    at_ = instruction.at;
    if (op == spv::OpCapability) {
        require(std::ranges::count(kCapabilities, instruction[0]) != 0, "the capability {} is not supported",
                instruction[0]);
    } else if (op == spv::OpExtension) {
        const std::string name = instruction.string(0);
        require(std::ranges::count(kExtensionNames, name) != 0, "the extension {} is not supported", name);
    } else if (op == spv::OpExtInstImport) {
        const std::string name = instruction.string(0);
        require(name == "GLSL.std.450", "the instruction set {} is not supported", name);
        standardSet_ = instruction.result;
    } else if (op == spv::OpMemoryModel) {
        require(instruction[0] == spv::AddressingModelLogical, "the addressing model must be Logical");
    } else if (op >= spv::OpTypeVoid && op <= spv::OpTypeForwardPointer && op != spv::OpTypeFunction) {
        begin(instruction);
        types_[instruction.result] = translateType(instruction);
    } else if (op == spv::OpUndef || (op >= spv::OpConstantTrue && op <= spv::OpSpecConstantOp)) {
        begin(instruction);
        const Node constant = translateConstant(instruction);
        require(constant->isConstant(), "%{} is not constant", instruction.result);
        values_[instruction.result] = {constant};
        if (number({instruction.result}, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize)
            groupSize_ = fit(constant, numericType(Scalar::Uint, 3));
    }
}

void Translator::applyMode(const Instruction& mode, Qualifiers& inputs, Qualifiers& outputs) {
    at_ = mode.at;
    for (const ModeLayout& row : kModeLayouts) {
        if (row.mode == mode[1] && row.stage == stage_)
            (row.isOfOutputs ? outputs : inputs).layout[row.id] = row.value < 0 ? saturated(mode[2]) : row.value;
    }
    if (mode[1] == spv::ExecutionModeXfb) unit_.shader.describesCapture = true;
    if (mode[1] == spv::ExecutionModeOriginUpperLeft) fragCoordLayout_[LayoutId::OriginUpperLeft] = 1;
    if (mode[1] == spv::ExecutionModePixelCenterInteger) fragCoordLayout_[LayoutId::PixelCenterInteger] = 1;
    for (size_t i = 0; i < 3 && stage_ == Stage::Compute && mode[1] == spv::ExecutionModeLocalSize; ++i)
        inputs.layout[glsl::kLocalSizes[i]] = saturated(mode[2 + i]);
}

void Translator::applyModes(Id entryPoint) {
    Qualifiers inputs = {StorageClass::In}, outputs = {StorageClass::Out};
    for (const Instruction& instruction : module_.instructions()) {
        if (instruction.op == spv::OpExecutionMode && instruction[0] == entryPoint)
            applyMode(instruction, inputs, outputs);
    }
    for (size_t i = 0; i < 3 && stage_ == Stage::Compute && groupSize_; ++i)
        inputs.layout[glsl::kLocalSizes[i]] = saturated(groupSize_->words[i]);
    for (const Qualifiers& qualifiers : {inputs, outputs}) {
        if (qualifiers.layout != glsl::LayoutQualifiers()) declareDefaults(unit_, at_, qualifiers);
    }
}

void Translator::run() {
    const Instruction* entry = nullptr;
    size_t entryPoints = 0;
    std::vector<Id> uniforms;
    findComparisons();
    for (const Instruction& instruction : module_.instructions()) {
        if (instruction.op == spv::OpFunction) break;
        declare(instruction);
        if (instruction.op == spv::OpVariable && instruction[0] == spv::StorageClassUniformConstant)
            uniforms.push_back(instruction.result);
        if (instruction.op != spv::OpEntryPoint) continue;
        ++entryPoints;
        if (stageOf(instruction) == stage_ && instruction.string(2) == entryPoint_) entry = &instruction;
    }
    if (!entry) unit_.fail({}, "the module has no {} entry point '{}'", stageName(stage_), entryPoint_);
    applyModes((*entry)[1]);

    // Other variables are declared by their first use, since they may belong to another entry point.
    begin(*entry);
    for (const Id id : entry->from(2 + wordsOf(entryPoint_))) find(id);
    for (const Id id : entryPoints == 1 ? Words(uniforms) : Words()) find(id);

    Function& main = *functionAt((*entry)[1]);
    require(main.result->isVoid() && main.parameters.empty(), "an entry point has no result and no parameters");
    main.name = "main";
    for (; !untranslated_.empty(); untranslated_.pop_front())
        translateFunction(*module_.definition(untranslated_.front()), *functions_.at(untranslated_.front()));
}

glsl::CompileResult compile(std::string_view bytes, Stage stage, const Specialization& specialization,
                            const glsl::Options& options) {
    const FloatModeScope floatMode;
    auto shader = std::make_shared<glsl::Shader>();
    shader->language = {
        .stage = stage, .version = 460, .compatibility = false, .enabled = ~glsl::ExtensionSet{0}, .spirv = true};
    glsl::Unit unit(*shader, options.limits);
    glsl::attempt([&] {
        const Module module(bytes, unit);
        Translator(module, unit, specialization).run();
    });
    return {unit.failed() ? nullptr : std::move(shader), unit.take()};
}

std::span<const char* const> extensionNames() { return kExtensionNames; }

}  // namespace tessera::spirv
