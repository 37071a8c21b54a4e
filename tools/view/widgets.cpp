#include "tools/view/widgets.h"

#include <imgui.h>

#include <algorithm>

namespace tessera::workbench {
namespace {

using Kind = UniformType::Kind;

bool editColor(const Uniform& uniform, const char* label, double* values) {
    vec4 color = {values[0], values[1], values[2], values[3]};
    const auto edit = uniform.type.rows == 3 ? ImGui::ColorEdit3 : ImGui::ColorEdit4;
    if (!edit(label, &color.r, ImGuiColorEditFlags_Float | ImGuiColorEditFlags_HDR)) return false;
    std::copy_n(&color.r, uniform.type.rows, values);
    return true;
}

bool editNumbers(const Uniform& uniform, const char* label, double* values) {
    const Kind kind = uniform.type.kind;
    const int rows = uniform.type.rows;
    const bool isReal = kind == Kind::Float || kind == Kind::Double;
    const char* format = isReal ? "%.3f" : "%.0f";
    if (uniform.range) {
        const double low = uniform.range->x, high = uniform.range->y;
        return ImGui::SliderScalarN(label, ImGuiDataType_Double, values, rows, &low, &high, format);
    }
    if (isReal) return ImGui::DragScalarN(label, ImGuiDataType_Double, values, rows, 0.005f, nullptr, nullptr, format);
    const double low = kind == Kind::Int ? INT32_MIN : 0, high = kind == Kind::Bool ? 1 : INT32_MAX;
    return ImGui::DragScalarN(label, ImGuiDataType_Double, values, rows, 0.1f, &low, &high, format,
                              ImGuiSliderFlags_AlwaysClamp);
}

bool editRange(Uniform& uniform, const char* label) {
    if (!ImGui::BeginPopupContextItem(label)) return false;
    vec2 range = uniform.range.value_or(vec2(0, 1));
    bool hasRange = uniform.range.has_value();
    const bool toggled = ImGui::Checkbox("Slider", &hasRange), typed = ImGui::InputFloat2("from, to", &range.x);
    if (toggled || typed)
        uniform.range = hasRange || typed ? std::optional(glm::clamp(range, -1e9f, 1e9f)) : std::nullopt;
    ImGui::EndPopup();
    return toggled || typed;
}

bool editColumn(Uniform& uniform, const char* label, double* values) {
    if (uniform.isColor) return editColor(uniform, label, values);
    if (uniform.type.kind == Kind::Bool && uniform.type.rows == 1) {
        bool truth = *values != 0;
        const bool toggled = ImGui::Checkbox(label, &truth);
        *values = truth;
        return toggled;
    }
    const bool edited = editNumbers(uniform, label, values);
    return editRange(uniform, label) || edited;
}

ImVec4 colorOfLine(const std::string& line) {
    const ImVec4 code = {0.62f, 0.66f, 0.72f, 1}, value = {0.55f, 0.9f, 1, 1}, trouble = {1, 0.45f, 0.4f, 1};
    const ImVec4 outcome = {1, 0.85f, 0.4f, 1}, plain = {1, 1, 1, 1};
    const size_t bar = line.find(" | "), start = line.find_first_not_of(' ');
    if (bar != std::string::npos && start < bar) return code;
    for (const char* sign : {"|     ! ", "NaN", "infinity", "rejected by"}) {
        if (line.find(sign) != std::string::npos) return trouble;
    }
    if (line.starts_with("in the end") || line.starts_with("      out ")) return outcome;
    return bar != std::string::npos ? value : plain;
}

void showLine(const std::string& line) {
    ImGui::PushStyleColor(ImGuiCol_Text, colorOfLine(line));
    ImGui::TextUnformatted(line.c_str());
    ImGui::PopStyleColor();
}

}  // namespace

bool showControl(Uniform& uniform) {
    bool changed = false;
    for (int column = 0; column < uniform.type.columns; ++column) {
        const std::string label = uniform.name + (uniform.type.columns > 1 ? "[" + std::to_string(column) + "]" : "");
        changed |= editColumn(uniform, label.c_str(), &uniform.value[static_cast<size_t>(column) * uniform.type.rows]);
    }
    uniform.chosen |= changed;
    return changed;
}

bool showStory(const std::vector<std::string>& lines) {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({10, display.y - 10}, ImGuiCond_Appearing, {0, 1});
    ImGui::SetNextWindowSize({std::min(0.8f * display.x, 760.0f), 0.36f * display.y}, ImGuiCond_Appearing);
    bool isOpen = true;
    if (ImGui::Begin("The pixel's story", &isOpen, ImGuiWindowFlags_HorizontalScrollbar)) {
        // The answer first, and then how it came about.
        showLine(lines.front());
        showLine(lines.back());
        bool isUnfolded = true;
        for (size_t i = 1; i + 1 < lines.size(); ++i) {
            if (lines[i].starts_with("in ")) {
                isUnfolded =
                    ImGui::TreeNodeEx(&lines[i], ImGuiTreeNodeFlags_CollapsingHeader | ImGuiTreeNodeFlags_DefaultOpen,
                                      "%s", lines[i].c_str());
            } else if (isUnfolded) {
                showLine(lines[i]);
            }
        }
    }
    ImGui::End();
    return isOpen;
}

}  // namespace tessera::workbench
