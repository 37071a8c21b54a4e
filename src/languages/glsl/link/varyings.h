// What passes from one stage to the next. Only the components that are read or captured get a place.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "languages/glsl/link/stage.h"
#include "languages/glsl/lower/lower.h"

namespace tessera::glsl {

// The boundary behind a stage, or before the first.
class Varyings {
public:
    // The producer is null if it is not in the program.
    Varyings(Linker& linker, const LinkedStage* producer) : linker_(linker), producer_(producer) {}

    // Gives the Input instructions of the next stage's optimised code their true slots.
    void connect(const LinkedStage& consumer, pipeline::ShaderSource& source);
    // The component that carries a word of one of the producer's outputs.
    uint32_t componentOf(const Variable& output, uint32_t word);
    // Where another program may be on the far side: gives all the producer's outputs a component, or lists the inputs
    // of a stage that has been connected.
    std::vector<OuterVarying> expose(const LinkedStage& stage, StorageClass storage);
    // What the producer must write: all that was asked for, and the built-ins that it assigns.
    std::vector<ComponentBinding> outputs() const;
    // Without the built-ins.
    uint32_t wordsOfPatch(uint32_t vertices) const { return vertices * vertexCount_ + patchCount_; }

private:
    uint32_t genericComponent(const Variable* output, const Variable& variable, uint32_t word);

    Linker& linker_;
    const LinkedStage* producer_;
    std::map<std::pair<const Variable*, uint32_t>, uint32_t> components_;
    std::vector<ComponentBinding> bindings_;
    uint32_t vertexCount_ = 0, patchCount_ = 0;
};

void bindCapturedVaryings(Linker& linker, const LinkedStage& stage, const LinkRequest& request, Varyings& varyings);
// For a stage that has xfb layouts, which take the place of the request.
void checkDeclaredCapture(Linker& linker, const LinkedStage& stage);
void bindDeclaredCapture(Linker& linker, const LinkedStage& stage, Varyings& varyings);
// For a word of one vertex.
uint32_t builtinComponent(const Variable& variable, uint32_t word);
// Of the built-in outputs that a stage assigns.
void appendBuiltinOutputs(const LinkedStage& stage, std::vector<ComponentBinding>& bindings);

}  // namespace tessera::glsl
