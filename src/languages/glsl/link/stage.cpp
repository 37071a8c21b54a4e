// Merges the globals, layouts and functions of a stage's shaders.
#include "languages/glsl/link/stage.h"

#include <algorithm>

#include "languages/glsl/builtin/variables.h"
#include "languages/glsl/check/declarations.h"

namespace tessera::glsl {
namespace {

const Type* commonArray(Arena& arena, const Type& a, const Type& b, Leeway leeway) {
    const Type* element = commonType(arena, a.element, b.element, leeway);
    if (element && (a.runtimeSized || b.runtimeSized))
        return a.runtimeSized == b.runtimeSized ? runtimeArrayType(arena, element) : nullptr;
    const auto needed = [](const Type& array) { return array.isUnsized() ? *array.usedLength : array.length; };
    const uint32_t length = std::max(needed(a), needed(b));
    const auto admits = [&](const Type& array) { return array.isUnsized() || array.length == length; };
    if (!element || !admits(a) || !admits(b)) return nullptr;
    const Type* array = arrayType(arena, element, std::max(a.length, b.length));
    if (array->isUnsized()) *array->usedLength = length;
    return array;
}

bool areQualifiedAlike(const Field& a, const Field& b, Leeway leeway) {
    const VaryingQualifiers &x = a.varying, &y = b.varying;
    const bool orderMatters = a.type->withoutArray().isMatrix() || a.type->contains(Type::kStructs);
    return (a.rowMajor == b.rowMajor || !orderMatters) && a.memory == b.memory && a.location == b.location &&
           a.component == b.component && a.givenOffset == b.givenOffset && a.givenAlignment == b.givenAlignment &&
           (a.captureOffset == b.captureOffset || leeway.capture) && x.patch == y.patch &&
           (orSmooth(x.interpolation) == orSmooth(y.interpolation) || leeway.interpolation) &&
           ((x.centroid == y.centroid && x.sample == y.sample) || leeway.sampling);
}

const Type* commonRecord(Arena& arena, const Type& a, const Type& b, Leeway leeway) {
    if ((a.name != b.name && !leeway.name) || a.fields.size() != b.fields.size()) return nullptr;
    std::vector<Field> fields(a.fields.begin(), a.fields.end());
    for (size_t i = 0; i < fields.size(); ++i) {
        const Field &x = a.fields[i], &y = b.fields[i];
        const bool alike = x.name == y.name && areQualifiedAlike(x, y, leeway);
        fields[i].type = alike ? commonType(arena, x.type, y.type, leeway) : nullptr;
        if (!fields[i].type) return nullptr;
    }
    return a.isBlock() && a.explicitWords == 0 ? recordType(arena, a.kind, a.name, fields) : &a;
}

size_t namespaceOf(StorageClass storage, bool isBlock) {
    if (!isBlock) return 0;
    return storage == StorageClass::In ? 1 : storage == StorageClass::Out ? 2 : storage == StorageClass::Buffer ? 3 : 4;
}

bool isSharedByStages(const Variable& global) {
    return global.isInterface(StorageClass::Uniform) || global.isInterface(StorageClass::Buffer);
}

void mergeLayout(Linker& linker, LayoutQualifiers& merged, const LayoutQualifiers& other, LayoutId id,
                 std::string_view what) {
    linker.require(!merged.has(id) || !other.has(id) || merged[id] == other[id], {},
                   "shaders give '{}' different layouts", what);
    merged[id] = std::max(merged[id], other[id]);
}

void mergeInitializer(Linker& linker, Variable& merged, const Variable& other) {
    const Node a = merged.initializer, b = other.initializer;
    const bool agree =
        !a || !b ||
        (a->isConstant() && b->isConstant() && std::equal(a->words.begin(), a->words.end(), b->words.begin()));
    linker.require(agree, other.location, "shaders initialize '{}' differently", merged.name);
    if (!a) merged.initializer = b;
}

void mergeWithinStage(Linker& linker, Variable& merged, const Variable& other) {
    const std::string_view name = merged.linkName();
    const Qualifiers &a = merged.qualifiers, &b = other.qualifiers;
    linker.require(a.storage == b.storage && a.isConst == b.isConst, other.location,
                   "shaders give '{}' different storage", name);
    const bool instancesAgree =
        isSharedByStages(merged) ? merged.name.empty() == other.name.empty() : merged.name == other.name;
    linker.require(instancesAgree, other.location, "shaders give the block '{}' different instance names", name);
    linker.require(merged.builtin || a.varying == b.varying, other.location, "shaders give '{}' different qualifiers",
                   name);
    if (name == "gl_FragCoord") {
        linker.require(merged.redeclared == other.redeclared && a.layout == b.layout, other.location,
                       "all shaders that name gl_FragCoord must redeclare it alike");
    }
    if (name == "gl_FragDepth") {
        const Variable& plain = merged.redeclared ? other : merged;
        linker.require(merged.redeclared == other.redeclared ? a.layout == b.layout : !plain.usage.assigned(),
                       other.location, "all shaders that write gl_FragDepth must redeclare it alike");
    }
    if (other.redeclared) merged.qualifiers.varying = b.varying;
    merged.redeclared |= other.redeclared;
    mergeDeclaration(linker, merged, other);
}

void addGlobals(Linker& linker, LinkedStage& stage, const Shader& shader) {
    for (const Variable* variable : shader.globals) {
        auto& names = stage.names[namespaceOf(variable->qualifiers.storage, variable->isBlock())];
        const auto [entry, isNew] = names.emplace(variable->linkName(), stage.globals.size());
        if (isNew) {
            stage.globals.push_back(*variable);
        } else {
            mergeWithinStage(linker, stage.globals[entry->second], *variable);
        }
        stage.globalIndices.emplace(variable, entry->second);
    }
}

void joinPerVertexOutputs(Linker& linker, LinkedStage& stage, std::span<const Shader* const> shaders) {
    const auto isMember = [](const Variable* global) { return isPerVertexOutput(*global); };
    bool usesOriginal = false, agree = true;
    for (const Shader* shader : shaders) {
        const Type* block = shader->perVertexOutputs;
        usesOriginal |= !block && std::any_of(shader->globals.begin(), shader->globals.end(), isMember);
        agree &= !block || !stage.perVertexOutputs || commonType(linker.arena, block, stage.perVertexOutputs);
        if (block) stage.perVertexOutputs = block;
    }
    linker.require(agree && !(usesOriginal && stage.perVertexOutputs), {},
                   "all {} shaders that use gl_PerVertex must redeclare it alike", stageName(stage.stage));
}

void mergeStageLayout(Linker& linker, LayoutQualifiers& merged, const LayoutQualifiers& other, std::string_view what) {
    for (size_t i = 0; i < kLayoutIdCount; ++i) {
        const auto id = static_cast<LayoutId>(i);
        if (!other.has(id) || id == LayoutId::Stream) continue;
        if (id == LayoutId::BlendSupport) {
            merged[id] = std::max(merged[id], 0) | other[id];
        } else {
            mergeLayout(linker, merged, other, id, what);
        }
    }
}

void mergeCaptureStrides(Linker& linker, LinkedStage& stage, const Shader& shader) {
    stage.describesCapture |= shader.describesCapture;
    for (size_t i = 0; i < stage.captureStrides.size(); ++i) {
        const std::optional<uint32_t> stride = shader.captureStrides[i];
        if (!stride) continue;
        linker.require(stage.captureStrides[i].value_or(*stride) == *stride, {},
                       "shaders give the xfb_buffer {} different strides", i);
        stage.captureStrides[i] = stride;
    }
}

void requireStageLayouts(Linker& linker, const LinkedStage& stage) {
    struct Requirement {
        Stage stage;
        LayoutQualifiers LinkedStage::*layout;
        LayoutId id;
        std::string_view what;
    };
    static constexpr Requirement kRequirements[] = {
        {Stage::TessControl, &LinkedStage::outputLayout, LayoutId::Vertices, "the vertices of its patch"},
        {Stage::TessEvaluation, &LinkedStage::inputLayout, LayoutId::Domain, "its primitive"},
        {Stage::Geometry, &LinkedStage::inputLayout, LayoutId::Primitive, "its input primitive"},
        {Stage::Geometry, &LinkedStage::outputLayout, LayoutId::Primitive, "its output primitive"},
        {Stage::Geometry, &LinkedStage::outputLayout, LayoutId::MaxVertices, "max_vertices"},
        {Stage::Compute, &LinkedStage::inputLayout, LayoutId::LocalSizeX, "its local size"},
    };
    for (const Requirement& each : kRequirements) {
        linker.require(each.stage != stage.stage || (stage.*each.layout).has(each.id), {}, "no {} shader declares {}",
                       stageName(stage.stage), each.what);
    }
}

// The length that a layout gives to an array of vertices, or 0.
uint32_t verticesFor(const LinkedStage& stage, const Variable& global) {
    if (!global.isPerVertex(stage.stage)) return 0;
    if (stage.stage == Stage::Geometry)
        return verticesOf(static_cast<pipeline::Topology>(stage.inputLayout[LayoutId::Primitive]));
    return global.isInterface(StorageClass::Out) ? stage.outputLayout[LayoutId::Vertices] : 0;
}

void sizeArrays(Linker& linker, LinkedStage& stage) {
    for (Variable& global : stage.globals) {
        if (const uint32_t vertices = verticesFor(stage, global)) {
            global.type =
                commonType(linker.arena, global.type, arrayType(linker.arena, global.type->element, vertices));
            linker.require(global.type != nullptr, global.location, "'{}' does not suit a primitive of {} vertices",
                           global.name, vertices);
        }
        if (!isSharedByStages(global)) global.type = withImpliedLengths(linker.arena, global.type);
    }
}

class CallGraph {
public:
    CallGraph(Linker& linker, LinkedStage& stage, std::span<const Shader* const> shaders)
        : linker_(linker), stage_(stage) {
        std::vector<const Function*> subroutines;
        for (const Shader* shader : shaders) {
            for (const Function* function : shader->functions) {
                linker.require(shaders.size() == 1 || !findDefinition(*function), function->location,
                               "two shaders define '{}'", function->name);
                byName_.emplace(function->name, function);
                if (function->name == "main") stage.main = function;
                if (!function->subroutineTypes.empty()) subroutines.push_back(function);
            }
        }
        for (const Function* function : subroutines) {
            linker.require(byName_.count(function->name) == 1, function->location,
                           "the subroutine '{}' has more than one definition", function->name);
        }
        numberSubroutines(linker, stage, subroutines);
        linker.require(stage.main != nullptr, {}, "no {} shader defines main", stageName(stage.stage));
    }

    // Depth first, on a stack of its own. A function that nobody defines is an error only if lowering reaches a call.
    void visit(const Function& root) {
        if (!finished_.emplace(&root, false).second) return;
        std::vector<std::pair<const Function*, size_t>> path = {{&root, 0}};
        while (!path.empty()) {
            auto& [caller, next] = path.back();
            if (next == (caller->isSignature ? stage_.subroutines.size() : caller->calls.size())) {
                finished_[caller] = true;
                path.pop_back();
                continue;
            }
            const auto [callee, location] = calleeOf(*caller, next++);
            if (!callee) continue;
            const auto [entry, isNew] = finished_.emplace(callee, false);
            linker_.require(isNew || entry->second, location, "'{}' calls itself, and GLSL has no recursion",
                            callee->name);
            if (isNew) path.emplace_back(callee, 0);
        }
    }

private:
    // A subroutine type counts as a function that calls all those that can stand for it.
    std::pair<const Function*, Location> calleeOf(const Function& caller, size_t index) {
        if (!caller.isSignature) return {resolve(*caller.calls[index]->function), caller.calls[index]->location};
        const Function* function = stage_.subroutines[index].second;
        return {canStandFor(*function, caller.name) ? function : nullptr, function->location};
    }

    const Function* findDefinition(const Function& wanted) const {
        const auto agree = [&](const Variable* a, const Variable* b) {
            return commonType(linker_.arena, a->type, b->type) != nullptr;
        };
        for (auto [entry, end] = byName_.equal_range(wanted.name); entry != end; ++entry) {
            const auto parameters = entry->second->parameters;
            if (std::equal(parameters.begin(), parameters.end(), wanted.parameters.begin(), wanted.parameters.end(),
                           agree))
                return entry->second;
        }
        return nullptr;
    }

    const Function* resolve(const Function& called) {
        if (called.body || called.isSignature) return &called;
        const auto [entry, isNew] = stage_.definitions.emplace(&called, nullptr);
        if (!isNew) return entry->second;
        const Function* definition = entry->second = findDefinition(called);
        if (!definition) return nullptr;
        const auto sameDirection = [](const Variable* a, const Variable* b) {
            return a->qualifiers.storage == b->qualifiers.storage;
        };
        linker_.require(commonType(linker_.arena, called.result, definition->result) &&
                            std::equal(called.parameters.begin(), called.parameters.end(),
                                       definition->parameters.begin(), sameDirection),
                        called.location, "this prototype of '{}' does not match its definition", called.name);
        return definition;
    }

    Linker& linker_;
    LinkedStage& stage_;
    std::unordered_multimap<std::string_view, const Function*> byName_;
    std::unordered_map<const Function*, bool> finished_;
};

}  // namespace

const Variable* LinkedStage::find(StorageClass storage, std::string_view linkName) const {
    for (const bool isBlock : {false, true}) {
        const auto& map = names[namespaceOf(storage, isBlock)];
        const auto found = map.find(linkName);
        if (found != map.end() && globals[found->second].isInterface(storage)) return &globals[found->second];
    }
    return nullptr;
}

bool LinkedStage::assigns(std::string_view output) const {
    const Variable* global = find(StorageClass::Out, output);
    return global && global->usage.assigned();
}

bool isPerVertexOutput(const Variable& global) {
    return global.builtin && global.isInterface(StorageClass::Out) &&
           (global.builtin->has(BuiltinVariable::kPerVertex) || global.isBlock());
}

const Type* commonType(Arena& arena, const Type* a, const Type* b, Leeway leeway) {
    if (a == b) return a;
    if (a->kind != b->kind) return nullptr;
    if (a->isSubroutine()) return a->name == b->name ? a : nullptr;
    if (a->isArray()) return commonArray(arena, *a, *b, leeway);
    return a->hasFields() ? commonRecord(arena, *a, *b, leeway) : nullptr;
}

void mergeDeclaration(Linker& linker, Variable& merged, const Variable& other) {
    const std::string_view name = merged.linkName();
    const Type* type = commonType(linker.arena, merged.type, other.type);
    linker.require(type || !merged.type->withoutArray().hasFields(), other.location,
                   "shaders disagree on the members or size of '{}'", name);
    linker.require(type != nullptr, other.location, "'{}' is {} in one shader and {} in another", name, *merged.type,
                   *other.type);
    merged.type = type;
    for (const LayoutId id :
         {LayoutId::Location, LayoutId::Index, LayoutId::Binding, LayoutId::Packing, LayoutId::Offset, LayoutId::Format,
          LayoutId::Stream, LayoutId::Depth, LayoutId::Component, LayoutId::CaptureBuffer, LayoutId::CaptureOffset})
        mergeLayout(linker, merged.qualifiers.layout, other.qualifiers.layout, id, name);
    linker.require(merged.isBlock() || merged.qualifiers.memory == other.qualifiers.memory, other.location,
                   "shaders give '{}' different memory qualifiers", name);
    mergeInitializer(linker, merged, other);
    merged.usage.referenced |= other.usage.referenced;
    merged.usage.otherUses += other.usage.otherUses;
    merged.usage.reachedElements = std::max(merged.usage.reachedElements, other.usage.reachedElements);
    merged.usage.dynamicallyIndexed |= other.usage.dynamicallyIndexed;
    merged.usage.assignedElements |= other.usage.assignedElements;
}

LinkedStage joinShaders(Linker& linker, std::span<const Shader* const> shaders) {
    LinkedStage stage = {shaders[0]->language.stage, shaders[0]->language};
    for (const Shader* shader : shaders) {
        if (shader->language.version > stage.language.version) stage.language = shader->language;
        stage.discards |= shader->discards;
        addGlobals(linker, stage, *shader);
        stage.streams |= shader->streams;
        mergeCaptureStrides(linker, stage, *shader);
        mergeStageLayout(linker, stage.inputLayout, shader->inputLayout, "in");
        mergeStageLayout(linker, stage.outputLayout, shader->outputLayout, "out");
    }
    joinPerVertexOutputs(linker, stage, shaders);
    requireStageLayouts(linker, stage);
    sizeArrays(linker, stage);

    CallGraph calls(linker, stage, shaders);
    for (const Shader* shader : shaders) {
        for (const Function* function : shader->functions) calls.visit(*function);
    }
    return stage;
}

}  // namespace tessera::glsl
