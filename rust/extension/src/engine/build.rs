//! What an export template may have been built without.

use super::Dimension;
use super::raw::node::Class;

pub fn has_3d() -> bool {
    static NODE: Class = Class::new("Node3D");
    NODE.exists()
}

pub fn has_physics<D: Dimension>() -> bool {
    static SERVERS: [Class; 2] = [Class::new("PhysicsServer2D"), Class::new("PhysicsServer3D")];
    SERVERS[usize::from(D::IS_3D)].exists()
}

pub fn has_navigation() -> bool {
    static SERVERS: [Class; 2] =
        [Class::new("NavigationServer2D"), Class::new("NavigationServer3D")];
    SERVERS.iter().any(Class::exists)
}

pub fn has_xr() -> bool {
    static SERVER: Class = Class::new("XRServer");
    SERVER.exists()
}

pub fn has_monitors() -> bool {
    static PERFORMANCE: Class = Class::new("Performance");
    PERFORMANCE.exists()
}

pub fn has_debugger() -> bool {
    static DEBUGGER: Class = Class::new("EngineDebugger");
    DEBUGGER.exists()
}
