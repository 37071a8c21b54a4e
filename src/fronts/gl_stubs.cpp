// The GL functions of libOSMesa.so.8, libGL.so.1, libOpenGL.so.0 and both libraries of OpenGL ES.
#include "fronts/stub.h"
#include "gl/enums.h"

// These use both of the above. Programs link functions that they call only if a version or extension is there.
#include "gl/absent_entry_points.def"
#include "gl/entry_points.def"
