//! The settings under which the suites run. Physics ticks 60 times a second in all of them.

pub struct Config {
    pub name: &'static str,
    /// The folder of suites under `tests/`.
    pub group: &'static str,
    /// A fixed frame rate, which makes a run deterministic. `None` is real time.
    pub fps: Option<u32>,
    /// A feature tag that selects overrides in `project.godot`.
    pub feature: &'static str,
}

impl Config {
    const fn new(name: &'static str, group: &'static str, fps: u32) -> Self {
        Self { name, group, fps: Some(fps), feature: "" }
    }

    const fn with(self, feature: &'static str) -> Self {
        Self { feature, ..self }
    }

    pub fn is_rendered(&self) -> bool {
        self.group == "pixels"
    }
}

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
    Config::new("pixels-144", "pixels", 144),
    Config::new("pixels-45", "pixels", 45),
    Config { name: "realtime", group: "realtime", fps: None, feature: "" },
];
