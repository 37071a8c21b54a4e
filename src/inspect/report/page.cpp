// Lays out a report.
#include "inspect/report/page.h"

#include <algorithm>

#include "inspect/wording.h"
#include "support/text.h"

namespace tessera::inspect {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --ink: #1c2230; --faint: #667085; --rule: #e3e6ec;
        --accent: #2a6fd6; --warn: #c2410c }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151b; --card: #1b2029; --ink: #e4e8f0; --faint: #97a1b4; --rule: #2c3340; --accent: #6aa5ff;
          --warn: #fb923c } }
* { box-sizing: border-box }
body { max-width: 1180px; margin: 0 auto; padding: 28px 20px; background: var(--page); color: var(--ink);
       font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums }
h1 { margin: 0; font-size: 24px } h2 { margin: 0 0 14px; font-size: 17px } h3 { margin: 14px 0 6px; font-size: 14px }
h1, h2, h3, td { overflow-wrap: anywhere }
a { color: var(--accent); text-decoration: none }
small, figcaption, th, .faint { color: var(--faint); font-size: 13px; font-weight: normal }
section { margin-top: 18px; padding: 18px 20px; background: var(--card); border: 1px solid var(--rule);
          border-radius: 10px; overflow-x: auto }
.totals, .pictures, .inside { display: flex; flex-wrap: wrap; gap: 14px 20px }
.totals { gap: 10px 44px } .totals b { display: block; font-size: 22px }
nav { margin-top: 12px; padding-top: 10px; border-top: 1px solid var(--rule) } nav a { display: block }
figure { flex: 0 1 calc((100% - 40px) / 3); min-width: 220px; margin: 0 }
figure b { color: var(--ink) }
img { display: block; width: 100%; margin-bottom: 5px; border-radius: 6px; background: #000 }
.key { display: inline-block; width: 22px; color: #000; font-size: 11px; text-align: center }
.key:nth-of-type(-n+3) { color: #fff }
.row { display: grid; grid-template-columns: minmax(170px, 1fr) repeat(9, 82px) 90px; align-items: center;
       padding: 5px 0; border-top: 1px solid var(--rule); text-align: right }
.row > :first-child { overflow: hidden; text-align: left; text-overflow: ellipsis; white-space: nowrap }
.head { margin-top: 14px; border: 0; align-items: end } .sum { font-weight: bold } .zero { opacity: .35 }
.wide { grid-column: span 9 }
summary { cursor: pointer } summary:hover { background: var(--page) }
summary > :first-child::before { content: "\25B8\A0"; color: var(--faint) }
details[open] > summary > :first-child::before { content: "\25BE\A0" }
.time { margin-left: 10px; border-bottom: 3px solid; border-image: linear-gradient(to left, var(--accent) var(--share),
        transparent 0) 1 }
.inside { padding: 8px 0 16px 14px } .inside figure { flex: 0 0 260px } .inside table { flex: 1 1 300px; align-self: start }
th, td { padding: 1px 12px 1px 0; text-align: left; vertical-align: top } th { white-space: nowrap }
pre, td { font: 12.5px/1.5 ui-monospace, monospace; white-space: pre-wrap } pre { margin: 0; tab-size: 4 }
.finding { margin-top: 10px; padding-left: 12px; border-left: 3px solid var(--warn) }
pre i { display: inline-block; width: 3.5em; padding-right: 1em; color: var(--faint); font-style: normal;
        text-align: right; user-select: none }
</style>
)";

struct Column {
    std::string_view heading;
    uint64_t StageCounts::*count;
};

constexpr Column kColumns[] = {{"Vertices", &StageCounts::vertices},
                               {"Primitives", &StageCounts::primitives},
                               {"Clipped", &StageCounts::clipped},
                               {"Culled", &StageCounts::culled},
                               {"Fragments", &StageCounts::fragments},
                               {"Discarded", &StageCounts::discarded},
                               {"Stencil rejected", &StageCounts::stencilRejected},
                               {"Depth rejected", &StageCounts::depthRejected},
                               {"Written", &StageCounts::written}};

std::string escaped(std::string_view plain) {
    std::string html;
    for (const char c : plain) {
        const bool isMarkup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
        html += isMarkup ? text("&#{};", int{c}) : std::string(1, c == '\0' ? ' ' : c);
    }
    return html;
}

StageCounts sumOf(const PassReport& pass) {
    StageCounts sum;
    for (const StepReport& step : pass.steps) sum += step.counts;
    return sum;
}

size_t drawsIn(const PassReport& pass) {
    return std::ranges::count(pass.steps, StepReport::Kind::Draw, &StepReport::kind);
}
bool isOfDispatches(const PassReport& pass) { return pass.target.empty(); }

std::string summaryOf(const PassReport& pass) {
    if (isOfDispatches(pass)) return counted(pass.steps.size(), "dispatch");
    return text("{} into {}", drawsIn(pass) != 0 ? counted(drawsIn(pass), "draw") : "clears or blits", pass.target);
}

class Page {
public:
    explicit Page(const FrameReport& frame) : frame_(frame) {}

    std::string write() {
        add("{}<title>{}</title></head><body>\n<h1>{}</h1><small>{}</small>\n", kHead, escaped(frame_.title),
            escaped(frame_.title), escaped(frame_.renderer));
        addOverview();
        if (!frame_.findings.empty()) {
            add("<section><h2>Findings <small>up to the end of this frame</small></h2>\n");
            for (const std::string& finding : frame_.findings) add("<pre class=finding>{}</pre>\n", escaped(finding));
            add("</section>\n");
        }
        for (size_t i = 0; i < frame_.passes.size(); ++i) addPass(i);
        if (!frame_.story.empty()) add("<section><h2>One pixel</h2><pre>{}</pre></section>\n", escaped(frame_.story));
        for (const auto& [key, program] : frame_.programs) addProgram(key, program);
        add("<p class=faint>Clipped primitives lie wholly outside the view. Fragments are those inside the scissor, "
            "and "
            "discarded ones include those that fail the alpha test. Each draw is timed alone, which takes longer than "
            "it does in a whole frame.</p></body></html>\n");
        return std::move(html_);
    }

private:
    template <class... Arguments>
    void add(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
        html_ += text(pattern, std::forward<Arguments>(arguments)...);
    }

    void addOverview() {
        StageCounts sum;
        size_t draws = 0;
        for (const PassReport& pass : frame_.passes) {
            sum += sumOf(pass);
            draws += drawsIn(pass);
        }
        const Fact totals[] = {
            {frame_.passes.size() == 1 ? "pass" : "passes", grouped(frame_.passes.size())},
            {draws == 1 ? "draw" : "draws", grouped(draws)},
            {"vertices", grouped(sum.vertices)},
            {"primitives", grouped(sum.primitives)},
            {"samples written", grouped(sum.written)},
            {std::ranges::any_of(frame_.passes, isOfDispatches) ? "in draws and dispatches" : "in draws",
             text("{:.2f} ms", sum.milliseconds)}};
        add("<section><div class=totals>");
        for (const auto& [name, value] : totals) add("<div><b>{}</b><small>{}</small></div>", value, name);
        add("</div><nav>");
        for (size_t i = 0; i < frame_.passes.size(); ++i)
            add("<a href=#pass{}>Pass {}: <small>{}</small></a>", i, i, escaped(summaryOf(frame_.passes[i])));
        add("</nav></section>\n");
    }

    void addFigure(const Picture& picture, std::string_view name, std::string_view legend = {}) {
        if (picture.png.empty()) return;
        add("<figure><img alt=\"{}\" src=\"data:image/png;base64,{}\"><figcaption><b>{}</b> "
            "{}{}</figcaption></figure>\n",
            name, picture.png, name, escaped(picture.caption), legend);
    }

    void addCounts(const StageCounts& counts, double longest) {
        for (const auto& [heading, count] : kColumns)
            add("<span{}>{}</span>", counts.*count == 0 ? " class=zero" : "", grouped(counts.*count));
        addTime(counts.milliseconds, longest);
    }

    void addTime(double milliseconds, double longest) {
        add("<span class=time style=\"--share:{:.0f}%\">{:.2f} ms</span>",
            longest > 0 ? 100 * milliseconds / longest : 0, milliseconds);
    }

    void addFacts(const std::vector<Fact>& facts) {
        for (const auto& [name, value] : facts) add("<tr><th>{}<td>{}</tr>", escaped(name), escaped(value));
    }

    void addStep(const StepReport& step, double longest) {
        if (step.kind == StepReport::Kind::Fill)
            return add("<div class=\"row faint\"><span>{}</span></div>\n", escaped(step.title));
        add("<details><summary class=row><span>{} <small>{}</small></span>", escaped(step.title),
            escaped(step.shaders));
        if (step.kind == StepReport::Kind::Dispatch) {
            add("<span class=wide>{}</span>", escaped(step.work));
            addTime(step.counts.milliseconds, longest);
        } else {
            addCounts(step.counts, longest);
        }
        add("</summary><div class=inside>");
        addFigure(step.picture, step.kind == StepReport::Kind::Draw ? "After this draw" : "After this dispatch");
        add("<table>");
        if (step.program != 0)
            add("<tr><th>Shaders<td><a href=#program{}>{}</a></tr>", step.program, escaped(step.shaders));
        addFacts(step.state);
        addFacts(step.uniforms);
        add("</table></div></details>\n");
    }

    void addPass(size_t index) {
        const PassReport& pass = frame_.passes[index];
        double longest = 0;
        for (const StepReport& step : pass.steps) longest = std::max(longest, step.counts.milliseconds);
        if (isOfDispatches(pass)) {
            add("<section id=pass{}><h2>Pass {} <small>of compute shaders</small></h2>\n", index, index);
        } else {
            addTargets(pass, index);
        }
        for (const StepReport& step : pass.steps) addStep(step, longest);
        add("</section>\n");
    }

    void addTargets(const PassReport& pass, size_t index) {
        add("<section id=pass{}><h2>Pass {} <small>into {}</small></h2><div class=pictures>\n", index, index,
            escaped(pass.target));
        for (const Picture& color : pass.colors) addFigure(color, "Colour");
        addFigure(pass.depth, "Depth");
        std::string legend = "<br>";
        for (size_t i = 0; i < kOverdrawColors.size(); ++i)
            legend += text("<span class=key style=\"background:#{:06x}\">{}{}</span>", kOverdrawColors[i], i,
                           i + 1 == kOverdrawColors.size() ? "+" : "");
        addFigure(pass.overdraw, "Overdraw", legend);

        add("</div><div class=\"row head faint\"><span>{}</span>",
            pass.multisampled ? "Fragments count by samples" : "");
        for (const Column& column : kColumns) add("<span>{}</span>", column.heading);
        add("<span>Time</span></div>\n");
        if (drawsIn(pass) > 1) {
            add("<div class=\"row sum\"><span>All {}</span>", counted(drawsIn(pass), "draw"));
            addCounts(sumOf(pass), 0);
            add("</div>\n");
        }
    }

    void addProgram(uint64_t key, const ProgramReport& program) {
        add("<section id=program{}><h2>Shaders <small>of {}</small></h2>\n", key, escaped(program.name));
        for (const Listing& listing : program.listings) {
            add("<h3>{}</h3><pre>", escaped(listing.name()));
            uint32_t file = 0;
            for (const std::vector<SourceLine>& lines : listing.strings) {
                for (const SourceLine& line : lines) {
                    if (line.number == 0) continue;
                    if (std::exchange(file, line.file) != line.file) add("<b>{}</b>\n", escaped(listing.files[file]));
                    add("<i>{}</i>{}\n", line.number, escaped(line.text));
                }
            }
            add("</pre>\n");
        }
        add("</section>\n");
    }

    const FrameReport& frame_;
    std::string html_;
};

}  // namespace

StageCounts& StageCounts::operator+=(const StageCounts& other) {
    for (const Column& column : kColumns) this->*column.count += other.*column.count;
    milliseconds += other.milliseconds;
    return *this;
}

std::string pageOf(const FrameReport& frame) { return Page(frame).write(); }

}  // namespace tessera::inspect
