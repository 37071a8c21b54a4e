// Words for markers, and the output of debugPrintfEXT.
#include "inspect/trace/events.h"

#include "inspect/wording.h"
#include "languages/glsl/print_format.h"

namespace tessera::inspect {
namespace {

using SiteKind = glsl::TraceSite::Kind;

void logMessages(const Draw& draw, Probe& probe, const Invocation& invocation, uint32_t most) {
    std::string message;
    for (uint32_t i = 0; i < invocation.events && draw.notes->prints <= most; ++i) {
        const Event event = probe.event(invocation, i);
        if (event.kind != Event::Kind::Marker) return;
        const glsl::TraceSite& site = probe.code().trace->sites[event.index];
        message += printedPiece(site, event);
        if (site.kind != SiteKind::LastPrint) continue;
        if (draw.notes->prints++ == most) {
            return say(text("{} has printed {}, and prints no more. Print under a condition, or raise TESSERA_PRINTS",
                            draw.program()->name, counted(most, "message")));
        }
        const Spot spot = probe.spotAt(site.place);
        say(text("{}:{}: {}, {}: {}", spot ? spot.file() : "", spot ? spot.line->number : 0, draw.when(),
                 probe.whereIs(invocation), std::exchange(message, {})));
    }
}

}  // namespace

std::string describeMarker(const glsl::TraceSite& site, const Event& event) {
    const std::span words = std::span(event.words).first(site.words);
    if (site.kind == SiteKind::Input || site.kind == SiteKind::Assignment)
        return text("{} = {}", site.text, spellValue(site.scalar, words));
    const std::string first = spellValue(site.scalar, words.first(1)), last = spellValue(site.scalar, words.last(1));
    return formatArguments(site.text, fmt::make_format_args(first, last));
}

std::string printedPiece(const glsl::TraceSite& site, const Event& event) {
    if (site.kind == SiteKind::LastPrint) return site.text.substr(0, site.text.find_last_not_of('\n') + 1);
    return site.text + glsl::Conversion(site.conversion).apply(std::span(event.words).first(site.words));
}

void logPrints(const Draw& whole, uint32_t most) {
    for (unsigned index = 0; index < pipeline::kStageCount; ++index) {
        const auto stage = static_cast<pipeline::Stage>(index);
        const Draw& draw = whole.at(stage);
        if (!draw.state.shaders[index] || !draw.notes || draw.notes->prints > most) continue;
        const StageCode* code = draw.linked().reflection().prints ? draw.program()->stage(stage) : nullptr;
        if (!code || !code->hasEvents(Purpose::Prints)) continue;
        Probe probe(draw, stage, Purpose::Prints);
        for (const Invocation& invocation : probe.find(size_t{most} + 1 - draw.notes->prints))
            logMessages(draw, probe, invocation, most);
    }
}

}  // namespace tessera::inspect
