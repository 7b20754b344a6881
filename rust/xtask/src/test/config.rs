//! The settings under which the suites run. Physics ticks 60 times a second in all of them.

/// What the suites run in. All but the first two get a scratch project with the zip unpacked into it.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    Headless,
    /// With this rendering method.
    Rendered(&'static str),
    /// A game exported with the release template.
    Exported,
    /// The same, with a copy of the template that lacks these classes.
    Trimmed(&'static [&'static str]),
    Editor,
    EditorWithoutLibrary,
}

pub struct Config {
    pub name: &'static str,
    /// The folder of suites under `tests/`.
    pub group: &'static str,
    pub host: Host,
    /// A fixed frame rate, which makes a run deterministic. `None` is real time.
    pub fps: Option<u32>,
    /// A feature tag that selects overrides in `project.godot`.
    pub feature: &'static str,
}

impl Config {
    const fn new(name: &'static str, group: &'static str, fps: u32) -> Self {
        Self { name, group, host: Host::Headless, fps: Some(fps), feature: "" }
    }

    const fn with(self, feature: &'static str) -> Self {
        Self { feature, ..self }
    }

    const fn real_time(group: &'static str) -> Self {
        Self { fps: None, ..Self::new(group, group, 0) }
    }

    const fn inside(self, host: Host) -> Self {
        Self { host, ..self }
    }
}

/// Renaming a class that a method of another one takes or returns would change that method.
const OPTIONAL_CLASSES: &[&str] = &[
    "EngineDebugger",
    "NavigationServer2D",
    "NavigationServer3D",
    "PhysicsServer3D",
    "RigidBody3D",
    "SceneMultiplayer",
    "SkeletonModifier3D",
    "XRServer",
];

const NAVIGATION: &[&str] = &["NavigationServer2D", "NavigationServer3D"];

pub const CONFIGS: &[Config] = &[
    Config::new("once", "once", 144),
    Config::new("144", "timed", 144),
    Config::new("45", "timed", 45),
    Config::new("25", "timed", 25),
    Config::new("7", "timed", 7),
    Config::new("jolt-144", "timed", 144).with("test_jolt"),
    Config::new("jolt-25", "timed", 25).with("test_jolt"),
    Config::new("builtin-144", "timed", 144).with("test_builtin"),
    Config::new("builtin-25", "timed", 25).with("test_builtin"),
    // The suites read this name, and put every node in place.
    Config::new("in-place-144", "timed/follow", 144),
    Config::new("in-place-25", "timed/follow", 25),
    Config::new("in-place-jolt-45", "timed/follow", 45).with("test_jolt"),
    Config::new("in-place-builtin-45", "timed/follow", 45).with("test_builtin"),
    Config::new("threaded", "threaded", 144).with("test_threaded"),
    Config::new("game-25", "game", 25),
    Config::new("game-60", "game", 60),
    Config::new("game-144", "game", 144),
    Config::new("game-jolt-25", "game", 25).with("test_jolt"),
    Config::new("game-jolt-60", "game", 60).with("test_jolt"),
    Config::new("game-jolt-144", "game", 144).with("test_jolt"),
    Config::new("game-builtin-25", "game", 25).with("test_builtin"),
    Config::new("game-builtin-144", "game", 144).with("test_builtin"),
    Config::new("pixels-144", "pixels", 144).inside(Host::Rendered("gl_compatibility")),
    Config::new("pixels-45", "pixels", 45).inside(Host::Rendered("gl_compatibility")),
    Config::new("forward-144", "pixels", 144).inside(Host::Rendered("forward_plus")),
    Config::new("mobile-45", "pixels", 45).inside(Host::Rendered("mobile")),
    // Only this renderer has them.
    Config::new("motion-vectors", "motion_vectors", 144).inside(Host::Rendered("forward_plus")),
    Config::real_time("realtime"),
    Config::new("exported", "exported", 144).inside(Host::Exported),
    // A release engine leaves out the checks that make a debug one refuse bad maths.
    Config::new("release-45", "timed/follow", 45).inside(Host::Exported),
    Config::new("trimmed-144", "trimmed", 144).inside(Host::Trimmed(OPTIONAL_CLASSES)),
    Config::new("trimmed-25", "trimmed", 25).inside(Host::Trimmed(&["Node3D", "VehicleWheel3D"])),
    Config::new("no-navigation-45", "timed/follow", 45).inside(Host::Trimmed(NAVIGATION)),
    Config::real_time("editor").inside(Host::Editor),
    Config::real_time("no_library").inside(Host::EditorWithoutLibrary),
];
