"""The framebuffer that the camera draws to, and the ways of reading it."""

SIZES = [(71, 67)] * 4 + [(84, 84), (84, 84), (24, 20), (150, 40), (136, 130)]
SPARSE_SIZES = [(24, 20), (41, 35), (41, 35), (52, 48), (70, 21), (21, 67)]
COVER = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"
EACH_SAMPLE = """uniform sampler2DMS image; void main() {
    for (int i = 0; i < 4; ++i) gl_FragColor[i] = dot(texelFetch(image, ivec2(gl_FragCoord), i), vec4(0.25)); }"""


class Picture:
    def __init__(self, scene):
        self.scene, self.size = scene, scene.one_of(SPARSE_SIZES if scene.is_sparse else SIZES)
        self.width, self.height = self.size
        self.samples = scene.one_of([0, 4])
        colour = scene.one_of("RGBA8 RGBA8 RGBA8 RGBA8 RGB8 SRGB8_ALPHA8 RGB10_A2 RGB565 RGBA16")
        depth = scene.one_of("DEPTH24_STENCIL8 DEPTH24_STENCIL8 DEPTH32F_STENCIL8")
        self.texture = scene.new_name() if self.samples and scene.chance(0.3) else None
        self.resolved = self.drawn = self.new_framebuffer(colour, depth, 0)
        if self.samples:
            self.drawn = self.new_framebuffer(colour, depth, self.samples)
        if self.texture:
            scene.BindTexture("TEXTURE_2D_MULTISAMPLE", self.texture)
            scene.TexImage2DMultisample("TEXTURE_2D_MULTISAMPLE", 4, colour, *self.size, True)
            scene.FramebufferTexture("FRAMEBUFFER", "COLOR_ATTACHMENT0", self.texture, 0)

    def new_framebuffer(self, colour, depth, samples):
        name = self.scene.generate("Framebuffers")
        self.scene.BindFramebuffer("FRAMEBUFFER", name)
        self.scene.attach_renderbuffer("COLOR_ATTACHMENT0", colour, self.size, samples)
        self.scene.attach_renderbuffer("DEPTH_STENCIL_ATTACHMENT", depth, self.size, samples)
        return name

    def read(self):
        """Often the colours alone, so that depth need never be stored."""
        scene, whole, with_depth = self.scene, (0, 0, *self.size), self.scene.chance(0.4)
        scene.switch("SCISSOR_TEST", False)
        scene.BindFramebuffer("DRAW_FRAMEBUFFER", self.resolved)
        if self.samples:
            scene.BindFramebuffer("READ_FRAMEBUFFER", self.drawn)
            buffers = "COLOR_BUFFER_BIT" + "|DEPTH_BUFFER_BIT|STENCIL_BUFFER_BIT" * with_depth
            scene.BlitFramebuffer(*whole, *whole, buffers, "NEAREST")
        scene.BindFramebuffer("READ_FRAMEBUFFER", self.resolved)
        pixels = self.width * self.height
        scene.ReadPixels(*whole, "RGBA", "UNSIGNED_BYTE", f"@{4 * pixels}")
        if with_depth:
            scene.ReadPixels(*whole, "DEPTH_STENCIL", "FLOAT_32_UNSIGNED_INT_24_8_REV", f"@{8 * pixels}")
        if self.texture and scene.chance():
            scene.use(COVER, EACH_SAMPLE)
            scene.BindVertexArray(0)
            scene.Viewport(*whole)
            scene.set_faces(None, None)
            scene.DepthFunc("ALWAYS")
            scene.DrawArrays("TRIANGLES", 0, 3)
            scene.ReadPixels(*whole, "RGBA", "UNSIGNED_BYTE", f"@{4 * pixels}")
