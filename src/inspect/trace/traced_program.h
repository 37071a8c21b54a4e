// A GLSL program linked a second time, with markers. The application's own link stays as it is, and does its drawing.
#pragma once

#include "gl/observer.h"
#include "inspect/trace/instrument.h"
#include "inspect/trace/listing.h"
#include "languages/glsl/diagnostics.h"

namespace tessera::glsl {
struct Variable;
}

namespace tessera::inspect {

class TracedProgram {
public:
    // `producer` is that of the program before it in a pipeline, or null.
    TracedProgram(const gl::ObservedProgram& original, const glsl::Reflection* producer);

    // Null if the program lacks the stage, or if markers take it beyond the compiler's limits.
    StageCode* stage(pipeline::Stage which) const { return stages_[static_cast<size_t>(which)].get(); }
    const glsl::Reflection& reflection() const { return linked_.reflection; }

    Spot spotAt(uint32_t place) const;
    Spot spotOf(const glsl::Variable* declaration) const;  // which may be null
    // With those that are not active, and with blocks.
    std::vector<const glsl::Variable*> declaredUniforms() const;
    // The declaration behind a name such as "lights[1].color", or null.
    const glsl::Variable* declarationOf(std::string_view uniform) const;

    // Gives a draw state, which is the application's, this link's layout. It then points into `words`.
    void adapt(const gl::ObservedProgram& original, pipeline::DrawState& state, std::vector<uint32_t>& words) const;

    std::string name;
    std::vector<Listing> listings;

private:
    void findWhatMatters();
    Spot spotAt(glsl::Location location) const;

    std::vector<std::shared_ptr<const glsl::Shader>> shaders_;
    glsl::Program linked_;
    std::array<std::unique_ptr<StageCode>, pipeline::kStageCount> stages_;
};

}  // namespace tessera::inspect
