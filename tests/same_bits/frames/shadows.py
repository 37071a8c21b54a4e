"""A shadow map: how a pass into it begins, how it is sampled, and what else can happen to it."""

from ..stream import floats

FORMATS = ["DEPTH_COMPONENT16", "DEPTH_COMPONENT24", "DEPTH_COMPONENT24", "DEPTH_COMPONENT32F", "DEPTH24_STENCIL8",
           "DEPTH32F_STENCIL8"]
SIZES = [(256, 256)] * 14 + [(259, 301), (259, 301), (384, 256), (512, 512), (512, 512), (1024, 1024)]
SPARSE_SIZES = [(512, 512)] * 4 + [(523, 601), (523, 601), (1300, 256), (1024, 1024)]
TARGETS = {"2D": "TEXTURE_2D", "2DArray": "TEXTURE_2D_ARRAY", "Cube": "TEXTURE_CUBE_MAP"}
WRAPS = "CLAMP_TO_EDGE CLAMP_TO_EDGE CLAMP_TO_BORDER CLAMP_TO_BORDER REPEAT MIRRORED_REPEAT CLAMP"


class ShadowMap:
    def __init__(self, scene, sampler, compares):
        self.scene, self.sampler, self.compares, self.target = scene, sampler, compares, TARGETS[sampler]
        self.format = scene.one_of(FORMATS)
        self.attachment = "DEPTH_STENCIL_ATTACHMENT" if "STENCIL" in self.format else "DEPTH_ATTACHMENT"
        self.size = scene.one_of(SPARSE_SIZES if scene.is_sparse else SIZES) if sampler == "2D" else (256, 256)
        self.texture, self.framebuffer = scene.new_name(), scene.generate("Framebuffers")
        self.filter, self.wrap = scene.one_of("NEAREST LINEAR"), scene.one_of(WRAPS)
        self.is_reversed = scene.chance(0.2)
        self.test = scene.one_of("GREATER GEQUAL" if self.is_reversed else "LESS LEQUAL " * 5 + "ALWAYS NOTEQUAL")
        self.offset = scene.one_of([None, (1.5, 4), (3, 40), (-1, -2)])
        self.culled = scene.one_of([None, None, "FRONT", "BACK"])
        self.layer, self.copy = 0, None
        self.define()
        self.has_colour = scene.chance(0.2)
        scene.BindFramebuffer("FRAMEBUFFER", self.framebuffer)
        if self.has_colour:
            scene.attach_renderbuffer("COLOR_ATTACHMENT0", "RGBA8", self.size)
        else:
            scene.DrawBuffer("NONE")
            scene.ReadBuffer("NONE")

    def define(self):
        scene, self.has_mipmaps = self.scene, False
        scene.BindTexture(self.target, self.texture)
        if self.sampler == "2DArray":
            scene.TexStorage3D(self.target, 2, self.format, *self.size, 3)
        elif self.sampler == "Cube" or scene.chance():
            scene.TexStorage2D(self.target, 2, self.format, *self.size)
        else:
            has_stencil = "STENCIL" in self.format
            layout = ("DEPTH_STENCIL", "UNSIGNED_INT_24_8") if has_stencil else ("DEPTH_COMPONENT", "FLOAT")
            scene.TexImage2D(self.target, 0, self.format, *self.size, 0, *layout, 0)
        for name, value in {"MIN_FILTER": self.filter, "MAG_FILTER": self.filter, "WRAP_S": self.wrap,
                            "WRAP_T": self.wrap, "COMPARE_FUNC": "GEQUAL" if self.is_reversed else "LEQUAL",
                            "COMPARE_MODE": "COMPARE_REF_TO_TEXTURE" if self.compares else "NONE"}.items():
            scene.TexParameteri(self.target, f"TEXTURE_{name}", value)
        scene.TexParameterfv(self.target, "TEXTURE_BORDER_COLOR", floats(*[scene.one_of([1, 0, 0.9])] * 4))

    def bind(self, target):
        scene = self.scene
        scene.BindFramebuffer(target, self.framebuffer)
        if self.sampler == "2DArray":
            scene.FramebufferTextureLayer(target, self.attachment, self.texture, 0, self.layer)
        else:
            face = ("POSITIVE_Z", "POSITIVE_X", "NEGATIVE_Y")[self.layer]
            image = f"TEXTURE_CUBE_MAP_{face}" if self.sampler == "Cube" else self.target
            scene.FramebufferTexture2D(target, self.attachment, image, self.texture, 0)

    def begin_pass(self, layer, clears):
        scene, (width, height) = self.scene, self.size
        self.layer = layer
        self.bind("FRAMEBUFFER")
        inset = scene.one_of([0, 0, 1, 1, 37, -50])
        scene.Viewport(inset, inset, width - 2 * inset, height - 2 * inset)
        scene.DepthRange(*((1, 0) if self.is_reversed else (0, 1)))
        scene.ColorMask(*[self.has_colour and scene.chance(0.1)] * 4)
        scene.Scissor(*scene.box(self.size))
        scene.switch("SCISSOR_TEST", scene.chance(0.04))
        if clears:
            scene.ClearDepth(scene.one_of([1, 1, 1, 0.93]) * (not self.is_reversed))
            scene.Clear("DEPTH_BUFFER_BIT" + scene.one_of(["", "|STENCIL_BUFFER_BIT|COLOR_BUFFER_BIT"]))
        scene.switch("SCISSOR_TEST", scene.chance(0.15))
        scene.DepthFunc(self.test)
        scene.set_faces(self.culled, self.offset)

    def disturb(self):
        """One of the things that need more of the map than lookups have asked for, or that make it void."""
        scene = self.scene
        scene.switch("SCISSOR_TEST", False)
        scene.BindTexture(self.target, self.texture)
        ways = [self.read, self.read, self.blit, self.copy_image, self.copy_texels, self.clear_part, self.replace]
        ways += [self.download] * (self.sampler == "2D" and self.size[0] < 512)
        ways += [self.mipmap, self.mipmap, self.upload] * (self.sampler == "2D" and "STENCIL" not in self.format)
        scene.one_of(ways)()

    def read(self):
        self.bind("READ_FRAMEBUFFER")
        self.read_part()
        if self.has_colour:
            self.scene.ReadPixels(100, 100, 32, 32, "RGBA", "UNSIGNED_BYTE", "@4096")

    def read_part(self):
        box = self.scene.box(self.size)
        self.scene.ReadPixels(*box, "DEPTH_COMPONENT", "FLOAT", f"@{4 * box[2] * box[3]}")

    def download(self):
        self.scene.GetTexImage(self.target, 0, "DEPTH_COMPONENT", "FLOAT", f"@{4 * self.size[0] * self.size[1]}")

    def bind_copy(self):
        """A second texture of the same format, in the framebuffer that is drawn to."""
        self.copy = self.copy or ShadowMap(self.scene, "2D", self.compares).resembling(self)
        self.copy.bind("DRAW_FRAMEBUFFER")
        self.bind("READ_FRAMEBUFFER")
        self.scene.BindTexture("TEXTURE_2D", self.copy.texture)

    def resembling(self, other):
        self.format, self.attachment, self.size = other.format, other.attachment, other.size
        self.replace()
        return self

    def read_copy(self):
        self.copy.bind("READ_FRAMEBUFFER")
        self.scene.ReadPixels(64, 64, 128, 128, "DEPTH_COMPONENT", "FLOAT", "@65536")

    def blit(self):
        self.bind_copy()
        self.scene.BlitFramebuffer(0, 0, *self.size, 0, 0, *self.scene.one_of([self.size, (200, 230)]),
                                   "DEPTH_BUFFER_BIT", "NEAREST")
        self.read_copy()

    def copy_image(self):
        self.bind_copy()
        layer = (4, 0, 3)[self.layer] if self.sampler == "Cube" else self.layer
        self.scene.CopyImageSubData(self.texture, self.target, 0, 0, 0, layer, self.copy.texture, "TEXTURE_2D", 0,
                                    0, 0, 0, *self.size, 1)
        self.read_copy()

    def copy_texels(self):
        self.bind_copy()
        self.scene.CopyTexSubImage2D("TEXTURE_2D", 0, 64, 64, *self.scene.box(self.size)[:2], 100, 100)
        self.read_copy()

    def clear_part(self):
        self.bind("DRAW_FRAMEBUFFER")
        self.scene.Scissor(*self.scene.box(self.size))
        self.scene.switch("SCISSOR_TEST", True)
        self.scene.ClearBufferfv("DEPTH", 0, floats(self.scene.real()))
        self.scene.switch("SCISSOR_TEST", False)

    def upload(self):
        self.scene.TexSubImage2D(self.target, 0, self.size[0] // 2 - 9, self.size[1] // 2 - 7, 21, 18,
                                 "DEPTH_COMPONENT", "FLOAT", floats(self.scene.real()) * 21 * 18)

    def mipmap(self):
        self.scene.GenerateMipmap(self.target)
        self.scene.TexParameteri(self.target, "TEXTURE_MIN_FILTER", f"{self.filter}_MIPMAP_{self.filter}")
        self.has_mipmaps = True

    def replace(self):
        self.scene.DeleteTextures(1, self.texture.to_bytes(4, "little"))
        self.define()
        self.bind("DRAW_FRAMEBUFFER")
