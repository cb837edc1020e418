// `pillion demo` sets `globalThis.demoHost` here, to the name of its own native host.
