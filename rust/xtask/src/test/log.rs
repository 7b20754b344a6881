//! Judges a run of the engine by its log.
//!
//! The runner prints `@test NAME` and `@done` around each test, `@fail REASON`,
//! `@expect-error TEXT` and `@expect-warning TEXT` inside one, and `@end` last of all. `@allow TEXT`
//! lets any number of such messages pass in a test, as a random one needs. `@no-3d` says that the
//! engine was built without 3D.

use std::fmt;
use std::process::ExitStatus;

/// Of a failed test's log, no more than this is shown.
const MAX_LINES: usize = 60;

/// The only messages that are let pass. They speak of the machine, not of what is tested.
const HARMLESS: [&str; 2] = [
    // A virtual screen has no V-Sync to switch on or off.
    "WARNING: Could not set V-Sync mode",
    // On a busy machine unthrottled ticks outrun Jolt's threads. It waits for them and goes on.
    "WARNING: Jolt Physics job system exceeded the maximum number of jobs",
];

#[derive(Default)]
pub struct Report {
    pub passed: usize,
    pub failures: Vec<Section>,
    pub lacks_3d: bool,
}

/// How the engine's process ended.
pub enum Ending {
    Success,
    Failure(String),
    Hung,
}

impl From<Option<ExitStatus>> for Ending {
    fn from(status: Option<ExitStatus>) -> Self {
        match status {
            Some(status) if status.success() => Self::Success,
            Some(status) => Self::Failure(status.to_string()),
            None => Self::Hung,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Severity {
    Warning,
    Error,
    /// What no test may expect: a script error, a panic, a leak or a crash.
    Fault,
}

fn severity(line: &str) -> Option<Severity> {
    const FAULTS: [&str; 8] = [
        "SCRIPT ERROR:",
        "SHADER ERROR:",
        "[panic",
        "panicked at",
        "handle_crash:",
        "Leaked instance:",
        "leaked at exit",
        "still in use at exit",
    ];
    if HARMLESS.iter().any(|message| line.contains(message)) {
        None
    } else if FAULTS.iter().any(|sign| line.contains(sign)) {
        Some(Severity::Fault)
    } else if line.contains("ERROR:") {
        Some(Severity::Error)
    } else if line.contains("WARNING:") {
        Some(Severity::Warning)
    } else {
        None
    }
}

/// The log of one test, or of all that happened outside tests.
#[derive(Default)]
pub struct Section {
    pub title: String,
    has_failed: bool,
    expected: Vec<(Severity, String)>,
    allowed: Vec<String>,
    lines: Vec<String>,
    omitted: usize,
}

impl Section {
    fn read(&mut self, line: &str) {
        let Some(severity) = severity(line) else {
            return self.keep(format!("    {line}"));
        };
        if severity != Severity::Fault && self.allowed.iter().any(|text| line.contains(text)) {
            return;
        }
        // The longest, so that a vague expectation cannot take a precise one's message.
        let expectation = (self.expected.iter().enumerate())
            .filter(|(_, (kind, text))| *kind == severity && line.contains(text))
            .max_by_key(|(_, (_, text))| text.len());
        match expectation {
            Some((index, _)) => {
                self.expected.remove(index);
                self.keep(format!("    (expected) {line}"));
            }
            None => self.fail(line),
        }
    }

    fn keep(&mut self, line: String) {
        if self.lines.len() < MAX_LINES {
            self.lines.push(line);
        } else {
            self.omitted += 1;
        }
    }

    fn fail(&mut self, reason: &str) {
        if !self.has_failed && self.lines.len() > MAX_LINES / 2 {
            // Make room for the first failure and for what follows it.
            self.omitted += self.lines.drain(..self.lines.len() - MAX_LINES / 4).count();
        }
        self.has_failed = true;
        self.keep(format!("  ! {reason}"));
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        match self.omitted {
            0 => Ok(()),
            count => writeln!(f, "    ({count} lines left out; --verbose shows all)"),
        }
    }
}

#[derive(Default)]
pub struct Scanner {
    report: Report,
    test: Option<Section>,
    outside: Section,
    has_ended: bool,
    tolerated: &'static [&'static str],
}

impl Scanner {
    /// For messages that a configuration provokes on purpose while the engine starts.
    pub fn tolerate_outside_tests(&mut self, messages: &'static [&'static str]) {
        self.tolerated = messages;
    }

    /// Takes the log's next line, and says whether the run has moved on to another test.
    pub fn read(&mut self, line: &str) -> bool {
        if self.test.is_none() && self.tolerated.iter().any(|message| line.contains(message)) {
            return false;
        }
        let (marker, text) = line.split_once(' ').unwrap_or((line, ""));
        let section = self.test.as_mut().unwrap_or(&mut self.outside);
        match marker {
            "@test" => {
                self.abort_test("the next test began before this one was done");
                self.test = Some(Section { title: text.to_owned(), ..Section::default() });
            }
            "@done" => self.close_test(),
            "@end" => self.has_ended = true,
            "@no-3d" => self.report.lacks_3d = true,
            "@allow" => section.allowed.push(text.to_owned()),
            "@fail" => section.fail(text),
            "@expect-error" => section.expected.push((Severity::Error, text.to_owned())),
            "@expect-warning" => section.expected.push((Severity::Warning, text.to_owned())),
            _ => section.read(line),
        }
        matches!(marker, "@test" | "@done")
    }

    pub fn finish(mut self, ending: Ending) -> Report {
        let has_failures = self.outside.has_failed || !self.report.failures.is_empty();
        let problem = match ending {
            Ending::Hung => Some("the engine hung and was killed".to_owned()),
            // The runner itself exits with 1 after a failed check.
            Ending::Failure(status) if !(self.has_ended && has_failures) => {
                Some(format!("the engine stopped ({status})"))
            }
            _ if !self.has_ended || self.test.is_some() => {
                Some("the engine quit before the end marker".to_owned())
            }
            _ => None,
        };
        match problem {
            Some(problem) if self.test.is_some() => self.abort_test(&problem),
            Some(problem) => self.outside.fail(&problem),
            None => {}
        }
        if self.outside.has_failed {
            self.outside.title = "outside any test".to_owned();
            self.report.failures.push(self.outside);
        }
        self.report
    }

    fn abort_test(&mut self, reason: &str) {
        if let Some(test) = &mut self.test {
            test.fail(reason);
        }
        self.close_test();
    }

    fn close_test(&mut self) {
        let Some(mut test) = self.test.take() else { return };
        for (severity, text) in std::mem::take(&mut test.expected) {
            test.fail(&format!("{severity:?} \"{text}\" was expected and did not come"));
        }
        if test.has_failed {
            self.report.failures.push(test);
        } else {
            self.report.passed += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan(log: &str, ending: Ending) -> Report {
        let mut scanner = Scanner::default();
        log.lines().for_each(|line| _ = scanner.read(line));
        scanner.finish(ending)
    }

    fn titles(report: &Report) -> Vec<&str> {
        report.failures.iter().map(|failure| failure.title.as_str()).collect()
    }

    fn passes(test_log: &str) -> bool {
        let report = scan(&format!("@test a\n{test_log}\n@done\n@end"), Ending::Success);
        assert_eq!(report.passed + report.failures.len(), 1);
        report.passed == 1
    }

    #[test]
    fn a_failure_belongs_to_its_own_test() {
        let log = "Godot Engine\n@test a\nhello\n@done\n@test b\n@fail got 1\n@done\n@end";
        let report = scan(log, Ending::Failure("1".into()));
        assert_eq!((report.passed, titles(&report)), (1, vec!["b"]));
        assert_eq!(report.failures[0].to_string(), "  ! got 1\n");
    }

    #[test]
    fn every_kind_of_trouble_fails_a_test() {
        for line in [
            "ERROR: x",
            "WARNING: x",
            "\x1b[1;31mERROR:\x1b[0;91m x",
            "SCRIPT ERROR: Invalid call.",
            "thread '<unnamed>' panicked at src/lib.rs:1:1:",
            "handle_crash: Program crashed with signal 11",
        ] {
            assert!(!passes(line), "{line}");
        }
    }

    #[test]
    fn an_expectation_takes_exactly_one_later_message_of_its_kind() {
        assert!(passes("@expect-error bad\nERROR: too bad\n   at: f (a.cpp:1)"));
        assert!(passes("@expect-warning bad\nWARNING: too bad"));
        assert!(passes("@expect-error a\n@expect-error a b\nERROR: a b\nERROR: a c"));
        assert!(!passes("@expect-error bad"));
        assert!(!passes("@expect-error bad\nERROR: other"));
        assert!(!passes("@expect-error bad\nWARNING: bad"));
        assert!(!passes("@expect-error bad\nERROR: bad\nERROR: bad"));
        assert!(!passes("ERROR: bad\n@expect-error bad"));
    }

    #[test]
    fn panics_and_script_errors_cannot_be_expected() {
        assert!(!passes("@expect-error bad\nERROR: [panic src/lib.rs:1] bad"));
        assert!(!passes("@expect-error bad\nSCRIPT ERROR: bad"));
    }

    #[test]
    fn a_leak_after_the_end_fails_the_run() {
        let log = "@test a\n@done\n@end\nWARNING: ObjectDB instances leaked at exit";
        assert_eq!(titles(&scan(log, Ending::Success)), ["outside any test"]);
    }

    #[test]
    fn a_run_must_reach_its_end_and_exit_well() {
        assert_eq!(titles(&scan("@test a\n@done", Ending::Success)), ["outside any test"]);
        assert_eq!(titles(&scan("@test a", Ending::Success)), ["a"]);
        assert_eq!(titles(&scan("@test a", Ending::Hung)), ["a"]);
        assert_eq!(titles(&scan("@end", Ending::Hung)), ["outside any test"]);
        assert_eq!(titles(&scan("@end", Ending::Failure("11".into()))), ["outside any test"]);
    }

    #[test]
    fn a_long_log_is_cut_but_keeps_the_failure() {
        let chatter = "chatter\n".repeat(500);
        let log = format!("@test a\n{chatter}@fail the reason\n{chatter}@done\n@end");
        let shown = scan(&log, Ending::Success).failures[0].to_string();
        assert!(shown.contains("the reason"));
        assert_eq!(shown.lines().count(), MAX_LINES + 1);
    }
}
