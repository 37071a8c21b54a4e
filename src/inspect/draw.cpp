// Names a draw and its programs.
#include "inspect/draw.h"

#include "support/text.h"

namespace tessera::inspect {

TracedProgram& ProgramNotes::traced(const gl::ObservedProgram& program, const Draw* producer) {
    std::unique_ptr<TracedProgram>& traced = traced_[producer ? producer->notes->serial : 0];
    if (!traced)
        traced = std::make_unique<TracedProgram>(program, producer ? &producer->linked().reflection() : nullptr);
    return *traced;
}

TracedProgram* Draw::program() const { return notes ? &notes->traced(linked(), producer) : nullptr; }

std::span<const Draw> Draw::byProgram() const { return notes ? std::span(this, 1) : std::span(parts, partCount); }

const Draw& Draw::at(pipeline::Stage stage) const {
    for (const Draw& part : byProgram())
        if (part.linked().has(stage)) return part;
    return *this;
}

std::string Draw::shaderNames() const {
    if (isOfPixels) return "glDrawPixels, glCopyPixels or glBitmap";
    std::string names;
    for (const Draw& part : byProgram()) names += (names.empty() ? "" : " and ") + part.linked().name();
    if (!names.empty()) return names;
    return isOpaque ? "a program pipeline" : context.usesAssembly() ? "an assembly program" : "fixed function";
}

std::string Draw::title() const {
    const std::string_view group = context.debugGroup();
    const std::string plain = text("{} {}", isDispatch() ? "dispatch" : "draw", number);
    return group.empty() || group.starts_with(gl::kStoryGroup) ? plain : text("{} ({})", plain, group);
}

std::string Draw::when() const { return text("frame {}, {}", frame, title()); }

}  // namespace tessera::inspect
