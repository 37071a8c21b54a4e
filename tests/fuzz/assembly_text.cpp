// Any text, as a vertex and as a fragment program: the assembler gives a program or an error inside the text.
#include <cstdlib>

#include "choices.h"
#include "languages/arb/assemble.h"

namespace {

constexpr std::string_view kSamples[] = {
    R"(!!ARBvp1.0
ATTRIB normal = vertex.normal; ADDRESS a; TEMP t, u; ALIAS sum = t; OUTPUT color = result.color.back.secondary;
PARAM rows[] = { state.matrix.texture[1].invtrans.row[0..2], program.env[3..5], {1, -2.5e1}, state.lightprod[2].front.diffuse };
ARL a.x, vertex.attrib[7].w; DPH sum.xz, -normal, rows[a.x + 2]; LIT u, t.wzyx; EXP t, u.y; SWZ u, t, -x, 0, +1, w;
MAD color, t, program.local[9], u; XPD result.texcoord[3], u, state.clip[0].plane; MOV result.position, vertex.position;
END)",
    R"(!!ARBfp1.0
OPTION ARB_fog_exp2; OPTION ARB_draw_buffers; OPTION ARB_fragment_program_shadow; TEMP t, u; PARAM k = state.texenv[1].color;
TXP t, fragment.texcoord[2], texture[3], SHADOW2D; TXB_SAT u.rg, t, texture, CUBE; KIL -u.a; SCS t.xy, fragment.position.z;
CMP u, t, k, 0.5; LRP result.color[1], u, t, fragment.color.secondary; POW result.depth.z, t.x, state.depth.range.y; # done
END)",
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace tessera;
    const std::string text = fuzz::programText({data, size}, kSamples);
    for (const pipeline::Stage stage : {pipeline::Stage::Vertex, pipeline::Stage::Fragment}) {
        try {
            const pipeline::Shader shader(arb::assemble(text, {stage}).shader);
        } catch (const arb::LoadError& error) {
            if (error.position > text.size() || error.message.empty()) std::abort();
        }
    }
    return 0;
}
