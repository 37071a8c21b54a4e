// libwayland-client, and owners for its objects. The headers' inline requests would link to it, so requests are sent
// by their opcodes.
#pragma once

#include <wayland-client.h>

#include <memory>
#include <new>

#include "winsys/handles.h"
#include "winsys/platform/shared_library.h"

namespace tessera::wayland {

struct Client : winsys::SharedLibrary {
    Client() : SharedLibrary("libwayland-client.so.0") {}

    TESSERA_IMPORT(wl_buffer_interface);
    TESSERA_IMPORT(wl_callback_interface);
    TESSERA_IMPORT(wl_registry_interface);
    TESSERA_IMPORT(wl_shm_interface);
    TESSERA_IMPORT(wl_shm_pool_interface);

    TESSERA_IMPORT(wl_display_cancel_read);
    TESSERA_IMPORT(wl_display_connect);
    TESSERA_IMPORT(wl_display_create_queue);
    TESSERA_IMPORT(wl_display_disconnect);
    TESSERA_IMPORT(wl_display_dispatch_queue_pending);
    TESSERA_IMPORT(wl_display_flush);
    TESSERA_IMPORT(wl_display_get_error);
    TESSERA_IMPORT(wl_display_get_fd);
    TESSERA_IMPORT(wl_display_prepare_read_queue);
    TESSERA_IMPORT(wl_display_read_events);
    TESSERA_IMPORT(wl_display_roundtrip_queue);
    TESSERA_IMPORT(wl_event_queue_destroy);
    TESSERA_IMPORT(wl_proxy_add_listener);
    TESSERA_IMPORT(wl_proxy_create_wrapper);
    TESSERA_IMPORT(wl_proxy_destroy);
    TESSERA_IMPORT(wl_proxy_get_version);
    TESSERA_IMPORT(wl_proxy_marshal);
    TESSERA_IMPORT(wl_proxy_marshal_constructor_versioned);
    TESSERA_IMPORT(wl_proxy_set_queue);
    TESSERA_IMPORT(wl_proxy_wrapper_destroy);
};

inline const Client& client() { return winsys::lasting<Client>(); }

struct DestroyProxy {
    void operator()(wl_proxy* proxy) const { client().wl_proxy_destroy(proxy); }
};
struct DestroyWrapper {
    void operator()(wl_proxy* wrapper) const { client().wl_proxy_wrapper_destroy(wrapper); }
};
using Proxy = std::unique_ptr<wl_proxy, DestroyProxy>;
// Another's object, through which what we create gets its events on a queue of ours.
using Wrapper = std::unique_ptr<wl_proxy, DestroyWrapper>;

// The library returns null only when memory runs out.
template <class Object>
Object* allocated(Object* object) {
    if (!object) throw std::bad_alloc();
    return object;
}

template <class... Arguments>
void send(wl_proxy* object, uint32_t opcode, Arguments... arguments) {
    client().wl_proxy_marshal(object, opcode, arguments...);
}

// Sends a request that makes an object, of the interface's first version. Among the arguments, null stands for it.
template <class... Arguments>
Proxy create(wl_proxy* parent, uint32_t opcode, const wl_interface* interface, Arguments... arguments) {
    return Proxy(
        allocated(client().wl_proxy_marshal_constructor_versioned(parent, opcode, interface, 1, arguments...)));
}

template <class Listener>
void listen(const Proxy& object, const Listener& listener, void* data) {
    client().wl_proxy_add_listener(object.get(), reinterpret_cast<void (**)()>(const_cast<Listener*>(&listener)), data);
}

}  // namespace tessera::wayland
