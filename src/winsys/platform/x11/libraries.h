// The functions of XCB that the driver uses.
#pragma once

#include <xcb/shm.h>
#include <xcb/xcb.h>
#include <xcb/xcbext.h>

#include "winsys/platform/shared_library.h"

namespace tessera::x11 {

using winsys::SharedLibrary;

struct Xcb : SharedLibrary {
    Xcb() : SharedLibrary("libxcb.so.1") {}

    TESSERA_IMPORT(xcb_connect);
    TESSERA_IMPORT(xcb_connection_has_error);
    TESSERA_IMPORT(xcb_create_gc_checked);
    TESSERA_IMPORT(xcb_depth_next);
    TESSERA_IMPORT(xcb_depth_visuals);
    TESSERA_IMPORT(xcb_discard_reply);
    TESSERA_IMPORT(xcb_disconnect);
    TESSERA_IMPORT(xcb_flush);
    TESSERA_IMPORT(xcb_free_gc_checked);
    TESSERA_IMPORT(xcb_generate_id);
    TESSERA_IMPORT(xcb_get_extension_data);
    TESSERA_IMPORT(xcb_get_file_descriptor);
    TESSERA_IMPORT(xcb_get_geometry);
    TESSERA_IMPORT(xcb_get_geometry_reply);
    TESSERA_IMPORT(xcb_get_image);
    TESSERA_IMPORT(xcb_get_image_data);
    TESSERA_IMPORT(xcb_get_image_data_length);
    TESSERA_IMPORT(xcb_get_image_reply);
    TESSERA_IMPORT(xcb_get_maximum_request_length);
    TESSERA_IMPORT(xcb_get_setup);
    TESSERA_IMPORT(xcb_get_window_attributes);
    TESSERA_IMPORT(xcb_get_window_attributes_reply);
    TESSERA_IMPORT(xcb_poll_for_reply);
    TESSERA_IMPORT(xcb_put_image_checked);
    TESSERA_IMPORT(xcb_request_check);
    TESSERA_IMPORT(xcb_screen_allowed_depths_iterator);
    TESSERA_IMPORT(xcb_screen_next);
    TESSERA_IMPORT(xcb_setup_pixmap_formats);
    TESSERA_IMPORT(xcb_setup_roots_iterator);
};

struct XcbShm : SharedLibrary {
    XcbShm() : SharedLibrary("libxcb-shm.so.0") {}

    TESSERA_IMPORT(xcb_shm_attach_fd_checked);
    TESSERA_IMPORT(xcb_shm_detach_checked);
    TESSERA_IMPORT(xcb_shm_id);
    TESSERA_IMPORT(xcb_shm_put_image_checked);
    TESSERA_IMPORT(xcb_shm_query_version);
    TESSERA_IMPORT(xcb_shm_query_version_reply);
};

const Xcb& xcb();
const XcbShm& xcbShm();

}  // namespace tessera::x11
