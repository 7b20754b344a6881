//! What users are told: each fault's cause and cure, in the editor and in a running game.
//!
//! A message runs every Logger. One that arises while a node is borrowed, or while the tree is
//! busy, is given later.

use godot::classes::MultiplayerSynchronizer;
use godot::classes::scene_replication_config::ReplicationMode;
use godot::prelude::*;

use smooth_core::net::packet::LONGEST_PATH;
use smooth_core::replication::{Notice, Problem};

use crate::engine::{Dimension, defer, find, report};
use crate::sources::scene::id_of;

/// The properties that move a node, also with `global_` in front.
const MOVING: [&str; 9] = [
    "transform",
    "position",
    "basis",
    "quaternion",
    "rotation",
    "rotation_degrees",
    "scale",
    "skew",
    "origin",
];

pub fn error_later(node: InstanceId, member: &'static str, problem_and_cure: String) {
    if let Some(subject) = describe(node) {
        defer(move || report::error(&subject, member, &problem_and_cure));
    }
}

pub fn warn_later(node: InstanceId, member: &'static str, problem_and_cure: String) {
    if let Some(subject) = describe(node) {
        defer(move || report::warning(&subject, member, &problem_and_cure));
    }
}

pub(super) fn tell_later(notice: Notice) {
    if let Some(tell) = word(notice) {
        defer(tell);
    }
}

/// Runs every Logger.
pub(super) fn tell(notice: Notice) {
    word(notice).into_iter().for_each(|tell| tell());
}

fn word((node, problem): Notice) -> Option<impl Fn() + Send + Sync> {
    let subject = node.map_or(Some("SmoothSync".into()), |node| describe(id_of(node)))?;
    let (is_error, member, text) = explain(problem);
    Some(move || {
        if is_error {
            report::error(&subject, member, &text)
        } else {
            report::warning(&subject, member, &text)
        }
    })
}

/// Whether it is an error, the member that it is about, and its cause and cure.
fn explain(problem: Problem) -> (bool, &'static str, String) {
    let error = |member, text: &str| (true, member, text.into());
    let warning = |member, text: &str| (false, member, text.into());
    match problem {
        Problem::ClockTaken => error(
            "clock",
            "it serves another authority already, so the shared clock is used instead. Leave it \
             empty, or give each authority a SmoothClock of its own.",
        ),
        Problem::CannotSend => error(
            "replicate",
            "the multiplayer API is not a SceneMultiplayer, which needs the multiplayer module. \
             Turn replicate off, and send the node's state yourself.",
        ),
        Problem::TooManyBodies => {
            error("replicate", "too many bodies were sent lately. Reuse them from a pool.")
        }
        Problem::LongPath => error(
            "replicate",
            &format!("a path is longer than {LONGEST_PATH} bytes. Use shorter names."),
        ),
        Problem::PlayedTwice => error(
            "replicate",
            "another SmoothSync node plays this body back already. Remove one of them.",
        ),
        Problem::IsAuthority(member) => error(
            member,
            "this peer is the node's authority, so it sends and does not play. Turn replicate off to \
             play snapshots of your own.",
        ),
        Problem::BadSnapshot(member, why) => warning(
            member,
            &format!("a snapshot was dropped: {why}. This node will not warn again."),
        ),
        Problem::OtherProperties => warning(
            "properties",
            "the sender has another list, so no values are played. Use the same list on every peer.",
        ),
        Problem::Slipping(peer) => warning(
            "clock",
            &format!(
                "the time of peer {peer} runs faster or slower than ours by more than playback can \
                 follow, so its bodies jump. Run no connected peer with --fixed-fps or in Movie Maker \
                 mode."
            ),
        ),
        Problem::MissingReference(peer, path) => warning(
            "relative_to",
            &format!(
                "peer {peer} sends this body relative to \"{path}\", which is not here, so it stands \
                 still. Give that node the same path on every peer that sees the body."
            ),
        ),
        Problem::OtherPath(peer, path) => warning(
            "replicate",
            &format!(
                "no snapshots come for this body, while peer {peer} sends \"{path}\", which is not \
                 here. Give each body the same path on every peer: name it yourself, or use \
                 add_child(node, true)."
            ),
        ),
        Problem::BadPacket(peer, why) => warning(
            "replicate",
            &format!(
                "a packet from peer {peer} was dropped: {why}. This peer will not be warned of again."
            ),
        ),
        Problem::FullQueue(peer) => warning(
            "send_rate",
            &format!(
                "the WebSocket's queue to peer {peer} is full, so snapshots are left out. Lower \
                 send_rate, set a precision, or raise the multiplayer peer's outbound_buffer_size."
            ),
        ),
    }
}

fn describe(node: InstanceId) -> Option<String> {
    find(node).map(|node| report::describe(&node))
}

pub fn wrong_parent<D: Dimension>() -> String {
    format!(
        "it moves its parent, which has to be a Node{0}. Make it a child of the body.",
        D::SUFFIX
    )
}

pub fn configuration_warnings<D: Dimension>(node: &Gd<Node>) -> PackedStringArray {
    let Some(body) =
        node.get_parent().filter(|parent| parent.clone().try_cast::<D::Node>().is_ok())
    else {
        return [GString::from(&format!("This node cannot work here: {}", wrong_parent::<D>()))]
            .into();
    };
    let mut warnings = PackedStringArray::new();
    for synchronizer in synchronizers_of(&body) {
        if let Some(property) = replicated_motion(&synchronizer, &body) {
            warnings.push(&format!(
                "\"{}\" also replicates the body's {property}, and the two will fight over it. \
                 Remove that property from its list, or set it to replicate \"Never\".",
                synchronizer.get_name()
            ));
        }
    }
    let replicates = |sync: &Gd<Node>| {
        sync.get_class() == node.get_class() && sync.get("replicate").booleanize()
    };
    let twin = body.get_children().iter_shared().find(|child| child != node && replicates(child));
    if let Some(twin) = twin.filter(|_| replicates(node)) {
        let name = twin.get_name();
        warnings.push(&format!("\"{name}\" replicates the same body. Remove one of the two."));
    }
    warnings
}

/// The body's children that synchronize it.
fn synchronizers_of(body: &Gd<Node>) -> impl Iterator<Item = Gd<MultiplayerSynchronizer>> {
    let children = (0..body.get_child_count()).filter_map(|index| body.get_child(index));
    children
        .filter_map(|child| child.try_cast::<MultiplayerSynchronizer>().ok())
        .filter(move |found| found.get_node_or_null(&found.get_root_path()).as_ref() == Some(body))
}

/// A part of the body's transform that the synchronizer keeps sending after the spawn.
fn replicated_motion(
    synchronizer: &Gd<MultiplayerSynchronizer>,
    body: &Gd<Node>,
) -> Option<String> {
    let mut config = synchronizer.get_replication_config()?;
    config.get_properties().iter_shared().find_map(|path| {
        let text = path.to_string();
        let (node, property) = text.split_once(':')?;
        let property = property.split(':').next()?;
        let moves = MOVING.contains(&property.trim_start_matches("global_"))
            && (node.is_empty() || body.get_node_or_null(node).as_ref() == Some(body));
        (moves && config.property_get_replication_mode(&path) != ReplicationMode::NEVER)
            .then(|| property.to_owned())
    })
}
