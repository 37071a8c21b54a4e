// What passes from one stage to the next. Only the components that are read or captured get a place.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "languages/glsl/link/stage.h"
#include "languages/glsl/lower/lower.h"

namespace tessera::glsl {

void checkInterface(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer);

// `code` is the consumer's, before it is optimised.
void checkInputsAreDeclared(Linker& linker, const LinkedStage& producer, const LinkedStage& consumer,
                            const ir::Function& code);

// The boundary behind a vertex or geometry stage.
class Varyings {
public:
    // The producer is null if it is fixed function.
    Varyings(Linker& linker, const LinkedStage* producer) : linker_(linker), producer_(producer) {}

    // Gives the Input instructions of the next stage's optimised code their true slots.
    void connect(const LinkedStage& consumer, pipeline::ShaderSource& source);
    // The component that carries a word of one of the producer's outputs.
    uint32_t componentOf(const Variable& output, uint32_t word);
    // What the producer must write: all that was asked for, and the built-ins that it assigns.
    std::vector<ComponentBinding> outputs() const;

private:
    uint32_t genericComponent(const Variable* output, const Variable& variable, uint32_t word);

    Linker& linker_;
    const LinkedStage* producer_;
    std::map<std::pair<const Variable*, uint32_t>, uint32_t> components_;
    std::vector<ComponentBinding> bindings_;
};

void bindCapturedVaryings(Linker& linker, const LinkedStage& stage, const LinkRequest& request, Varyings& varyings);
// Of the built-in outputs that a stage assigns.
void appendBuiltinOutputs(const LinkedStage& stage, std::vector<ComponentBinding>& bindings);

}  // namespace tessera::glsl
